#include "symbols/unwind/call_graph.h"

#include "base/hash.h"
#include "symbols/binary.h"
#include "symbols/elf/eh_frame.h"
#include "symbols/symbolizer.h"
#include "symbols/unwind/tables.h"
#include "symbols/unwind/unwind.h"

// x86-64's direct branches are an opcode and a distance: of one byte in a short jump, else of four.
enum { OPCODE_CALL = 0xE8, OPCODE_JUMP = 0xE9, OPCODE_SHORT_JUMP = 0xEB };
enum { BRANCH_BYTES = 5, SHORT_JUMP_BYTES = 2, FUNCTION_BYTES_MAX = 1 << 20 };

struct library_code {
    struct unwind_tables *tables; // NULL if the file was not found
    const struct elf_file *elf;
    address_ranges extents; // the value is the function's number, once it has one
    bool tried, has_extents;
};

struct branch {
    uint64_t end, target; // virtual addresses
    bool is_call;
};

struct code_function_entry {
    library_id library;
    uint64_t start, end;
    uint32_t first_branch, branch_count; // those that leave it
    bool scanned, knows_frame, has_frame;
    struct frame_run body; // its longest run so far with a frame, which saves asking the tables
};

struct call_graph {
    struct symbolizer *symbolizer;
    const struct profile *profile;
    enum unwind_machine machine;
    VECTOR(struct library_code) libraries;
    VECTOR(struct code_function_entry) functions; // from 1
    VECTOR(struct branch) branches;
    struct id_map calls; // by pair of functions: 1 for no, 2 for yes
    struct buffer code;
    bool found_code;
};

struct call_graph *call_graph_new(struct symbolizer *symbolizer, const struct profile *profile,
                                  enum unwind_machine machine) {
    struct call_graph *graph = NEW(struct call_graph);
    *graph = (struct call_graph){.symbolizer = symbolizer, .profile = profile, .machine = machine};
    VECTOR_EXTEND(&graph->functions, 1);
    return graph;
}

void call_graph_drop(struct call_graph **handle) {
    struct call_graph *graph = *handle;
    if (!graph)
        return;
    VECTOR_EACH (library, &graph->libraries) {
        unwind_tables_drop(&library->tables);
        vector_free(&library->extents);
    }
    vector_free(&graph->libraries);
    vector_free(&graph->functions);
    vector_free(&graph->branches);
    id_map_free(&graph->calls);
    buffer_free(&graph->code);
    memory_free(graph);
    *handle = NULL;
}

void call_graph_warn(const struct call_graph *graph, struct warnings *warnings) {
    if (!unwind_reads_tables && graph && graph->found_code)
        warnings_add(warnings, "no-elfutils",
                     "a profq built without elfutils cannot restore the caller that a walk by "
                     "frame pointers skips above a function without a frame; self weights are "
                     "right, but totals may be too low");
}

// NULL if the library's file was not found. Valid until another library is opened.
static struct library_code *code_of(struct call_graph *graph, library_id id) {
    VECTOR_EXTEND(&graph->libraries, (size_t)id + 1);
    struct library_code *library = &graph->libraries.items[id];
    const struct binary *binary =
        library->tried ? NULL : symbolizer_binary(graph->symbolizer, graph->profile, id);
    if (binary && (library->tables = unwind_tables_open(&binary->files, graph->machine)))
        library->elf = binary->files.code->elf;
    graph->found_code |= binary && binary->files.code;
    library->tried = true;
    return library->tables ? library : NULL;
}

static uint32_t function_at(struct call_graph *graph, library_id id, uint64_t address) {
    struct library_code *library = &graph->libraries.items[id];
    if (!library->has_extents) {
        library->has_extents = true;
        eh_frame_add_ranges(library->elf, &library->extents);
        ranges_flatten(&library->extents);
        VECTOR_EACH (extent, &library->extents) {
            extent->value = 0;
        }
    }
    const struct address_range *found = ranges_find(&library->extents, address);
    if (!found)
        return 0;
    struct address_range *extent = &library->extents.items[found - library->extents.items];
    if (!extent->value) {
        extent->value = graph->functions.len;
        VECTOR_PUSH(
            &graph->functions,
            (struct code_function_entry){.library = id, .start = found->start, .end = found->end});
    }
    return (uint32_t)extent->value;
}

static uint32_t function_starting_at(struct call_graph *graph, library_id id, uint64_t address) {
    uint32_t number = function_at(graph, id, address);
    return graph->functions.items[number].start == address ? number : 0;
}

uint32_t call_graph_function(struct call_graph *graph, struct code_place place) {
    const struct library_code *library = code_of(graph, place.library);
    uint64_t address;
    if (!library || !elf_offset_to_address(library->elf, place.offset, &address))
        return 0;
    return function_at(graph, place.library, address);
}

bool call_graph_is_frameless(struct call_graph *graph, struct code_place place) {
    const struct library_code *library = code_of(graph, place.library);
    uint64_t address;
    if (!library || !elf_offset_to_address(library->elf, place.offset, &address))
        return false;
    if (unwind_tables_is_stub(library->tables, place.offset))
        return true;
    uint32_t number = function_at(graph, place.library, address);
    struct code_function_entry *function = &graph->functions.items[number];
    if (number && address >= function->body.start && address < function->body.end)
        return false;
    struct frame_run run = unwind_tables_frame_run(library->tables, address);
    if (!run.is_frameless && run.end - run.start > function->body.end - function->body.start)
        function->body = run;
    return run.is_frameless;
}

// Whether it sets up a frame anywhere.
static bool has_frame(struct call_graph *graph, uint32_t number) {
    enum { RUNS_MAX = 64 };
    struct code_function_entry *function = &graph->functions.items[number];
    if (function->knows_frame)
        return function->has_frame;
    struct unwind_tables *tables = graph->libraries.items[function->library].tables;
    struct frame_run run = {.end = function->start, .is_frameless = !function->body.end};
    for (int i = 0; i < RUNS_MAX && run.is_frameless && run.end < function->end; i++)
        run = unwind_tables_frame_run(tables, run.end);
    function->knows_frame = true;
    return function->has_frame = !run.is_frameless;
}

void call_graph_symbol(struct call_graph *graph, struct code_place place, struct buffer *out) {
    uint32_t function = call_graph_function(graph, place);
    if (function)
        binary_describe_address(symbolizer_binary(graph->symbolizer, graph->profile, place.library),
                                graph->functions.items[function].start, out);
}

static uint64_t target_of(const char *instruction, uint64_t end) {
    struct cursor distance = cursor_over((struct text){instruction + 1, BRANCH_BYTES - 1}, false);
    return end + (uint64_t)(int64_t)(int32_t)cursor_u32(&distance);
}

// Tries every byte, with no decoding. A branch is believed only once its target proves to be the
// very start of a function, which stray bytes all but never give.
static void add_branches(struct call_graph *graph, const struct code_function_entry *function,
                         struct address_range binary_code) {
    const char *code = graph->code.data;
    for (size_t at = 0; at < graph->code.len; at++) {
        uint8_t opcode = (uint8_t)code[at];
        bool is_short = opcode == OPCODE_SHORT_JUMP;
        size_t size = is_short ? SHORT_JUMP_BYTES : BRANCH_BYTES;
        if ((opcode != OPCODE_CALL && opcode != OPCODE_JUMP && !is_short) ||
            size > graph->code.len - at)
            continue;
        uint64_t end = function->start + at + size;
        uint64_t target =
            is_short ? end + (uint64_t)(int8_t)code[at + 1] : target_of(code + at, end);
        struct branch branch = {end, target, opcode == OPCODE_CALL};
        bool stays = branch.target > function->start && branch.target < function->end;
        if (!stays && range_holds(binary_code, branch.target))
            VECTOR_PUSH(&graph->branches, branch);
    }
}

static struct code_function_entry scanned(struct call_graph *graph, uint32_t number) {
    struct code_function_entry *function = &graph->functions.items[number];
    if (function->scanned || !number || graph->machine != UNWIND_X86_64)
        return *function;
    const struct elf_file *elf = graph->libraries.items[function->library].elf;
    function->scanned = true;
    function->first_branch = (uint32_t)graph->branches.len;
    if (elf_read_code(elf, function->start,
                      MIN(function->end - function->start, FUNCTION_BYTES_MAX), &graph->code))
        add_branches(graph, function, elf->code);
    function->branch_count = (uint32_t)graph->branches.len - function->first_branch;
    return *function;
}

// Returns how many direct calls of `callee` there are, and sets `end` to where the last one ends.
static size_t count_calls(struct call_graph *graph, uint32_t caller, uint32_t callee,
                          uint64_t *end) {
    struct code_function_entry to = graph->functions.items[callee];
    if (!callee || to.library != graph->functions.items[caller].library)
        return 0;
    struct code_function_entry from = scanned(graph, caller);
    size_t count = 0;
    for (uint32_t i = 0; i < from.branch_count; i++) {
        const struct branch *branch = &graph->branches.items[from.first_branch + i];
        if (branch->is_call && branch->target == to.start) {
            *end = branch->end;
            count++;
        }
    }
    return count;
}

bool call_graph_calls(struct call_graph *graph, uint32_t caller, uint32_t callee) {
    uint32_t *known = id_map_at(&graph->calls, id_pair(caller, callee));
    uint64_t end;
    if (!*known)
        *known = 1 + (count_calls(graph, caller, callee, &end) > 0);
    return *known == 2;
}

// The function that a direct call which ends at `address` leads to, or 0.
static uint32_t called_before(struct call_graph *graph, library_id library, uint64_t address) {
    struct code_function_entry caller = scanned(graph, function_at(graph, library, address - 1));
    for (uint32_t i = 0; i < caller.branch_count; i++) {
        struct branch branch = graph->branches.items[caller.first_branch + i];
        if (branch.is_call && branch.end == address)
            return function_starting_at(graph, library, branch.target);
    }
    return 0;
}

// The size of the call through a register or memory that starts `code`, or 0 if there is none.
static size_t indirect_call_size(const uint8_t *code, size_t len) {
    enum { OPCODE = 0xFF, OPERATION_CALL = 2, MODE_REGISTER = 3, HAS_INDEX = 4, NO_BASE = 5 };
    unsigned mode = code[1] >> 6, base = code[1] & 7;
    bool has_index = mode != MODE_REGISTER && base == HAS_INDEX;
    if (code[0] != OPCODE || (code[1] >> 3 & 7) != OPERATION_CALL || (has_index && len < 3))
        return 0;
    base = has_index ? code[2] & 7 : base;
    size_t displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == NO_BASE) ? 4 : 0;
    return 2 + has_index + displacement;
}

bool call_graph_follows_call(struct call_graph *graph, struct code_place place) {
    enum { CALL_BYTES_MAX = 7 };
    const struct library_code *library = code_of(graph, place.library);
    uint64_t address;
    if (!library || !elf_offset_to_address(library->elf, place.offset, &address) ||
        !elf_read_code(library->elf, address - CALL_BYTES_MAX, CALL_BYTES_MAX, &graph->code))
        return false;
    const char *end = graph->code.data + CALL_BYTES_MAX;
    for (size_t len = 2; len <= CALL_BYTES_MAX; len++)
        if (indirect_call_size((const uint8_t *)end - len, len) == len)
            return true;
    return (uint8_t)end[-BRANCH_BYTES] == OPCODE_CALL &&
           range_holds(library->elf->code, target_of(end - BRANCH_BYTES, address));
}

// The frame that the walk began with is that of `entered`, or of a function that it jumped to in a
// tail call. Returns the one of these that calls the leaf, or 0 unless there is just one.
static uint32_t only_caller(struct call_graph *graph, uint32_t entered, uint32_t leaf) {
    uint32_t found = call_graph_calls(graph, entered, leaf) ? entered : 0;
    struct code_function_entry function = scanned(graph, entered);
    for (uint32_t i = 0; i < function.branch_count; i++) {
        struct branch branch = graph->branches.items[function.first_branch + i];
        uint32_t next =
            branch.is_call ? 0 : function_starting_at(graph, function.library, branch.target);
        if (next == found || !call_graph_calls(graph, next, leaf))
            continue;
        if (found)
            return 0;
        found = next;
    }
    return found;
}

// A function that has a frame is without one only for the few instructions at its ends. Reading the
// callers of all such would slow every large recording, for a sample or two each.
struct skipped_caller call_graph_skipped(struct call_graph *graph, struct code_place leaf,
                                         struct code_place return_address) {
    uint32_t callee = leaf.library == return_address.library ? call_graph_function(graph, leaf) : 0;
    uint64_t address;
    if (!callee || has_frame(graph, callee) ||
        !elf_offset_to_address(graph->libraries.items[leaf.library].elf, return_address.offset,
                               &address))
        return (struct skipped_caller){.kind = SKIPPED_UNKNOWN};
    uint32_t entered = called_before(graph, leaf.library, address);
    // Some assembly sets up a frame and leaves that out of its table.
    if (entered == callee)
        return (struct skipped_caller){.kind = SKIPPED_NOTHING};
    uint32_t caller = only_caller(graph, entered, callee);
    if (!caller)
        return (struct skipped_caller){.kind = SKIPPED_UNKNOWN};
    uint64_t start = graph->functions.items[caller].start, end = 0;
    uint64_t call = count_calls(graph, caller, callee, &end) == 1 ? end - 1 : start;
    return (struct skipped_caller){SKIPPED_FOUND, caller, call - address + return_address.offset};
}
