#include "symbols/lookup.h"

#include "names/demangle.h"

void code_lookup_add(struct code_lookup *lookup, uint64_t address) {
    VECTOR_PUSH(&lookup->addresses, address);
    VECTOR_PUSH(&lookup->answers, (struct code_answer){0});
}

void code_lookup_free(struct code_lookup *lookup) {
    vector_free(&lookup->addresses);
    vector_free(&lookup->answers);
    for (size_t i = 0; i < COUNT_OF(lookup->memory); i++)
        arena_free(&lookup->memory[i]);
}

struct code_function *code_function_new(struct arena *memory, struct text symbol) {
    LOCAL_BUFFER(scratch);
    struct code_function *function = arena_alloc(memory, sizeof *function);
    *function = (struct code_function){.name = arena_copy(memory, demangle(symbol, &scratch))};
    return function;
}

const struct code_site *code_site_new(struct arena *memory, struct code_site site) {
    struct code_site *copy = arena_alloc(memory, sizeof *copy);
    *copy = site;
    return copy;
}
