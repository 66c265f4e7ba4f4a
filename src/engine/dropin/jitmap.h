// The question of `jitmap`: stacks with their JIT addresses named, and each instruction's weight.
#pragma once

#include "engine/dropin/jitmap_stacks.h"
#include "engine/request.h"

struct jitmap_question {
    const char *map_path;
    const char *stacks_path; // folded stacks, or any profile
    const char *dump_path;   // of assembly; NULL is none, and "" is MAP.asm if that exists
};

struct jitmap_result {
    struct code_map *map;
    struct asm_dump dump; // empty if none was read
    struct buffer dump_path;
    struct mapped_stacks stacks;
    bool was_folded;
    struct warnings warnings;
};

// Fills a zeroed result, which must not move, and must be freed even on failure.
bool jitmap_answer(struct jitmap_result *result, const struct request *request,
                   const struct jitmap_question *question, struct error *err);
void jitmap_result_free(struct jitmap_result *result);
