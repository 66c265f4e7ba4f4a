#include "symbols/disasm/code_listing.h"

enum { LISTING_BYTES_MAX = 16 << 20, INSTRUCTION_SIZE_MAX = 15 };

static struct instruction_run run_from(const struct code_listing *listing, size_t first) {
    return (struct instruction_run){first, listing->instructions.len - first};
}

static bool has_room(const struct code_listing *listing, uint64_t start, uint64_t size) {
    return size <= LISTING_BYTES_MAX - listing->bytes_decoded && size <= UINT64_MAX - start;
}

// Each instruction starts as a copy of `model`, which has the address of the first.
static void decode(struct code_listing *listing, struct disassembler *disassembler,
                   struct text code, struct instruction model) {
    LOCAL_BUFFER(text);
    listing->bytes_decoded += code.len;
    for (; code.len; model.address += model.size) {
        buffer_truncate(&text, 0);
        struct decoded decoded = disassembler_decode(disassembler, code, model.address, &text);
        model.size = decoded.size;
        model.kind = decoded.kind;
        model.target = decoded.target;
        model.text = arena_copy(&listing->text, buffer_text(&text));
        VECTOR_PUSH(&listing->instructions, model);
        code = text_after(code, decoded.size);
    }
}

static bool is_wanted(const struct native_code *code, const struct code_function *function) {
    return function && strcmp(function->name, code->name) == 0 &&
           (!function->file || !*code->file || strcmp(function->file, code->file) == 0);
}

// Adds the function's cold parts and clones. A symbol of the same name may be a static function of
// another file, so each candidate is looked up first.
static void add_related_extents(struct native_code *code) {
    SCOPED(vector_free) address_ranges own = {0};
    VECTOR_EACH (extent, &code->extents) {
        if (extent->value == EXTENT_IS_FUNCTION)
            VECTOR_PUSH(&own, *extent);
    }
    SCOPED(vector_free) address_ranges related = binary_related_extents(code->binary, &own);
    SCOPED(code_lookup_free) struct code_lookup lookup = {0};
    VECTOR_EACH (extent, &related) {
        code_lookup_add(&lookup, extent->start);
    }
    if (related.len)
        binary_lookup(code->binary, &lookup, code->depth);
    for (size_t i = 0; i < related.len; i++)
        if (is_wanted(code, lookup.answers.items[i].function))
            VECTOR_PUSH(&code->extents,
                        (struct address_range){related.items[i].start, related.items[i].end,
                                               EXTENT_IS_FUNCTION});
}

static int compare_extents(const void *left, const void *right, const void *context) {
    (void)context;
    const struct address_range *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->value, a->value);
}

static void decode_extents(struct code_listing *listing, struct disassembler *disassembler,
                           struct native_code *code) {
    VECTOR_SORT(&code->extents, compare_extents, NULL);
    LOCAL_BUFFER(bytes);
    LOCAL_BUFFER(name);
    uint64_t covered = 0;
    VECTOR_EACH (extent, &code->extents) {
        uint64_t size = extent->end - extent->start;
        if (extent->start < covered || !has_room(listing, extent->start, size) ||
            !elf_read_code(code->binary->files.code->elf, extent->start, size, &bytes))
            continue;
        covered = extent->end;
        buffer_truncate(&name, 0);
        binary_describe_address(code->binary, extent->start, &name);
        decode(listing, disassembler, buffer_text(&bytes),
               (struct instruction){.address = extent->start,
                                    .part = arena_copy(&listing->text, buffer_text(&name)),
                                    .is_callers = extent->value != EXTENT_IS_FUNCTION});
    }
}

// A lookup's answers share their strings, so each is copied once.
struct string_copies {
    struct arena *text;
    struct id_map place_of_original;
    string_vector copies;
};

static const char *copy_once(struct string_copies *strings, const char *original) {
    if (!original)
        return NULL;
    uint32_t *place = id_map_at(&strings->place_of_original, (uintptr_t)original);
    if (!*place) {
        VECTOR_PUSH(&strings->copies, arena_copy(strings->text, text_of(original)));
        *place = (uint32_t)strings->copies.len;
    }
    return strings->copies.items[*place - 1];
}

static void set_line(struct instruction *instruction, const struct native_code *code,
                     const struct code_site *site, struct string_copies *strings) {
    bool inlines = code->depth == LOOKUP_INLINED;
    const char *callee = NULL;
    for (; site->caller && !(inlines && is_wanted(code, site->function)); site = site->caller)
        callee = site->function->name;
    if (instruction->is_callers && !site->caller)
        return;
    instruction->is_callers = false;
    instruction->file = copy_once(strings, site->file);
    instruction->line = site->line;
    instruction->inlined = inlines ? copy_once(strings, callee) : NULL;
}

static void add_lines(struct code_listing *listing, struct instruction_run run,
                      const struct native_code *code) {
    struct instruction *instructions = listing->instructions.items + run.first;
    SCOPED(code_lookup_free) struct code_lookup lookup = {0};
    for (size_t i = 0; i < run.count; i++)
        code_lookup_add(&lookup, instructions[i].address);
    binary_lookup(code->binary, &lookup, code->depth);
    struct string_copies strings = {.text = &listing->text};
    for (size_t i = 0; i < run.count; i++)
        if (lookup.answers.items[i].innermost)
            set_line(&instructions[i], code, lookup.answers.items[i].innermost, &strings);
    id_map_free(&strings.place_of_original);
    vector_free(&strings.copies);
}

static void name_targets(struct code_listing *listing, struct instruction_run run,
                         struct binary *binary) {
    LOCAL_BUFFER(name);
    for (size_t i = run.first; i < run.first + run.count; i++) {
        struct instruction *branch = &listing->instructions.items[i];
        if (!branch->target)
            continue;
        const struct instruction *reached = code_listing_find(listing, run, branch->target);
        buffer_truncate(&name, 0);
        if (branch->kind == INSTRUCTION_CALL || !reached || reached->part != branch->part)
            binary_describe_address(binary, branch->target, &name);
        branch->target_name = name.len ? arena_copy(&listing->text, buffer_text(&name)) : NULL;
    }
}

struct instruction_run code_listing_add_native(struct code_listing *listing,
                                               struct disassembler *disassembler,
                                               struct native_code *code) {
    size_t first = listing->instructions.len;
    add_related_extents(code);
    decode_extents(listing, disassembler, code);
    struct instruction_run run = run_from(listing, first);
    if (run.count) {
        add_lines(listing, run, code);
        name_targets(listing, run, code->binary);
    }
    return run;
}

struct instruction_run code_listing_add_jitdump(struct code_listing *listing,
                                                struct disassembler *disassembler,
                                                struct jit_code code) {
    const struct code_piece *piece = code.piece;
    size_t first = listing->instructions.len;
    if (has_room(listing, piece->start, piece->code.len))
        decode(listing, disassembler, piece->code,
               (struct instruction){.address = piece->start,
                                    .part = code_map_text(code.map, piece->name).data});
    for (size_t i = first; piece->line_count && i < listing->instructions.len; i++) {
        struct instruction *instruction = &listing->instructions.items[i];
        const struct code_line *place = code_piece_line(piece, instruction->address);
        place = place ? place : &piece->lines[0]; // the prologue precedes the first line entry
        instruction->file = code_map_text(code.map, place->file).data;
        instruction->line = place->line;
    }
    return run_from(listing, first);
}

static const char *copy_without_tabs(struct arena *arena, struct text text) {
    LOCAL_BUFFER(spaced);
    text = text_trim(text);
    for (struct text word; text_split(&text, '\t', &word);) {
        buffer_add(&spaced, word);
        buffer_add_string(&spaced, text.data ? " " : "");
    }
    return arena_copy(arena, buffer_text(&spaced));
}

struct instruction_run code_listing_add_dump(struct code_listing *listing,
                                             const struct asm_dump *dump,
                                             const struct asm_function *function, uint64_t size) {
    size_t first = listing->instructions.len;
    const char *part = arena_copy(&listing->text, function->name);
    for (size_t i = 0; i < function->count; i++) {
        const struct asm_instruction *listed = &dump->instructions.items[function->first + i];
        uint64_t end = i + 1 < function->count ? listed[1].offset : size;
        uint64_t length = end > listed->offset ? end - listed->offset : 1;
        const char *text = copy_without_tabs(&listing->text, listed->text);
        VECTOR_PUSH(&listing->instructions,
                    (struct instruction){.address = function->start + listed->offset,
                                         .size = (uint32_t)MIN(length, INSTRUCTION_SIZE_MAX),
                                         .kind = instruction_kind_of(text_of(text)),
                                         .text = text,
                                         .part = part});
    }
    return run_from(listing, first);
}

void code_listing_free(struct code_listing *listing) {
    vector_free(&listing->instructions);
    arena_free(&listing->text);
}

struct instruction *code_listing_find(const struct code_listing *listing,
                                      struct instruction_run run, uint64_t address) {
    size_t low = run.first;
    for (size_t high = run.first + run.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (listing->instructions.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct instruction *found = low > run.first ? &listing->instructions.items[low - 1] : NULL;
    return found && address - found->address < found->size ? found : NULL;
}
