// Unwinding by frame pointers alone, since only libdw reads call frame information.
#include "symbols/unwind/steps.h"
#include "symbols/unwind/tables.h"

const bool unwind_reads_tables = false;

struct unwinder {
    char unused; // frame pointers need nothing but the stack
};

struct unwinder *unwinder_new(struct symbolizer *symbolizer, const struct profile *profile) {
    (void)symbolizer, (void)profile;
    return NEW(struct unwinder);
}

void unwinder_drop(struct unwinder **unwinder) {
    memory_free(*unwinder);
    *unwinder = NULL;
}

enum unwind_result unwinder_step(struct unwinder *unwinder, frame_id frame,
                                 struct unwind_state *state) {
    (void)unwinder, (void)frame;
    const struct convention *convention = &conventions[state->machine];
    uint64_t old_stack_pointer = state->registers[convention->stack_pointer];
    state->ran_out_of_stack = false;
    return finish_step(state, step_by_frame_pointer(state, convention), old_stack_pointer, false);
}

// No library has tables, so the call graph asks nothing of them.
struct unwind_tables *unwind_tables_open(const struct object_set *files,
                                         enum unwind_machine machine) {
    (void)files, (void)machine;
    return NULL;
}

void unwind_tables_drop(struct unwind_tables **tables) {
    (void)tables;
}

struct frame_run unwind_tables_frame_run(struct unwind_tables *tables, uint64_t address) {
    (void)tables, (void)address;
    return (struct frame_run){0};
}

bool unwind_tables_is_stub(const struct unwind_tables *tables, uint64_t file_offset) {
    (void)tables, (void)file_offset;
    return false;
}
