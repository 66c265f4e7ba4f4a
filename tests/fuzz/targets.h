// A target feeds any bytes to one parser, and aborts if what was accepted is unsound. libFuzzer and
// the replay in the ordinary tests both call these.
#pragma once

#include "io/input.h"
#include "model/profile.h"
#include "symbols/options.h"

struct fuzz_target {
    const char *name;
    // Returns whether the bytes were accepted.
    bool (*run)(const char *name, struct text bytes);
};

// One for each row of the reader table, then the others. Past the last, the name is NULL.
struct fuzz_target fuzz_target_at(size_t index);
// Aborts if there is none.
struct fuzz_target fuzz_target_named(const char *name);

// For the targets.

extern const struct input_options fuzz_input_options;

// A file in memory: the only kind that a path in an input can lead to.
struct fuzz_file {
    int fd;
    char path[32];
};
struct fuzz_file fuzz_file_of(struct text bytes);
void fuzz_file_close(struct fuzz_file *file);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *what, const char *file, int line);

// Requires that the model's invariants hold, and that every analysis agrees on the total.
// What a load keeps must not change what a selection gives.
struct selection;
void fuzz_check_same_answers(const struct profile *spare, const struct profile *full,
                             const struct selection *selection);
// Nor must thinning change the samples that are kept beside the thinned ones.
void fuzz_check_same_times(const struct profile *thinned, const struct profile *full,
                           const char *weight);
void fuzz_check_profile(const struct profile *profile, uint64_t choices);
// Reads a profile with these symbols and checks it, unless the symbols are refused.
void fuzz_name_frames(struct text bytes, const struct symbol_options *symbols);

bool fuzz_reader(const char *name, struct text bytes);
bool fuzz_detection(const char *name, struct text bytes);
bool fuzz_sidecar(const char *name, struct text bytes);
bool fuzz_code_map(const char *name, struct text bytes);
bool fuzz_asm_dump(const char *name, struct text bytes);
bool fuzz_kallsyms(const char *name, struct text bytes);
bool fuzz_source_map(const char *name, struct text bytes);
bool fuzz_request(const char *name, struct text bytes);
bool fuzz_binary(const char *name, struct text bytes);
bool fuzz_dwarf(const char *name, struct text bytes);

// Takes a number below `count` out of a hash, which stands in for the user's choice of options.
static inline uint32_t fuzz_choose(uint64_t *choices, size_t count) {
    uint32_t chosen = (uint32_t)(*choices % count);
    *choices /= count;
    return chosen;
}
