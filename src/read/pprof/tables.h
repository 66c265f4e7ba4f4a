// Everything in a pprof file but its samples. Fields come in any order, so the whole file is held
// and indexed first; rows are decoded when a sample first needs them.
#pragma once

#include "io/pprof_schema.h"
#include "io/protobuf.h"
#include "read/builder.h"

struct pprof_row {
    struct text message;
    uint32_t result, result_count; // for whoever decodes it; 0 until then
};

// Messages by their ids, which are usually small but may be any number.
struct pprof_table {
    VECTOR(struct pprof_row) rows;
    u32_vector dense; // like `sparse`, gives a row's number counted from 1
    struct id_map sparse;
    size_t without_id; // rows; the first of them answers to the id 0
};

struct pprof_file {
    struct input *in;
    struct text bytes;
    uint64_t numbers[PROFILE_FIELDS]; // the profile's own varint fields
    VECTOR(struct text) strings;
    VECTOR(struct text) sample_types;
    struct text period_type;
    u64_vector comments;
    struct pprof_table mappings, locations, functions;
    struct text first_string; // should be empty, as `strings` has it
    const char *bend;         // a departure from the format that leaves the meaning clear; or NULL
};

// `file` must be zeroed, and freed even if this fails.
bool pprof_file_index(struct pprof_file *file, struct input *in);
void pprof_file_free(struct pprof_file *file);

// Of the row with this id, counted from 1; 0 if there is none.
static inline uint32_t pprof_table_number(const struct pprof_table *table, uint64_t id) {
    uint32_t number = id < table->dense.len ? table->dense.items[id] : 0;
    return LIKELY(number) ? number : id_map_get(&table->sparse, id);
}

// NULL if there is none.
static inline struct pprof_row *pprof_table_find(const struct pprof_table *table, uint64_t id) {
    uint32_t number = pprof_table_number(table, id);
    return number ? &table->rows.items[number - 1] : NULL;
}

// Sets the error at the start of `where`, a part of the file. Always returns false.
bool pprof_fail(const struct pprof_file *file, struct text where, const char *format, ...)
    PRINTF_LIKE(3, 4);

// These two set the error on bad input, and give values that are safe to go on with.
struct text pprof_string(const struct pprof_file *file, uint64_t index, struct text where);
bool pprof_numbers(const struct pprof_file *file, struct text message, uint64_t *numbers,
                   size_t count);

// For a name that a message must have, so that index 0 does not stand for none.
static inline struct text pprof_name(const struct pprof_file *file, uint64_t index,
                                     struct text where) {
    return index || !where.len ? pprof_string(file, index, where) : file->first_string;
}

bool pprof_has_comment(const struct pprof_file *file, const char *comment);

static inline bool pprof_ok(const struct pprof_file *file) {
    return !error_is_set(file->in->err);
}

// Whether `head` starts like a pprof file. Text never does.
bool pprof_sniff(struct text head, bool whole);
