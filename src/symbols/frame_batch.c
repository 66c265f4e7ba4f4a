#include "symbols/frame_batch.h"

enum { LOOK_AHEAD = 8 };

struct frame_batch frame_batch_start(struct profile *profile, u32_vector *unnamed,
                                     const struct binary *binary) {
    SCOPED(vector_free) address_ranges order = {0};
    VECTOR_RESERVE(&order, unnamed->len);
    VECTOR_EACH (id, unnamed) {
        const struct frame *frame = &profile->frames.items[*id];
        uint64_t address = frame->address;
        if (binary ? binary_virtual_address(binary, frame->address_kind, &address)
                   : frame->address_kind == ADDRESS_RELATIVE)
            VECTOR_PUSH(&order, (struct address_range){.start = address, .value = *id});
    }
    ranges_sort(&order);
    struct frame_batch batch = {.profile = profile, .unnamed = unnamed};
    VECTOR_RESERVE(&batch.frames, order.len);
    VECTOR_RESERVE(&batch.lookup.addresses, order.len);
    VECTOR_RESERVE(&batch.lookup.answers, order.len);
    VECTOR_EACH (entry, &order) {
        code_lookup_add(&batch.lookup, entry->start);
        VECTOR_PUSH(&batch.frames, (frame_id)entry->value);
    }
    return batch;
}

// Answers share their functions and strings, so each is interned once and then known by address.
struct writer {
    struct profile *profile;
    struct id_map strings, functions;
    // Neighbouring addresses share most of their inlined calls. These were written last, outermost
    // first, and their rows end the profile's.
    VECTOR(const struct code_site *) chain;
};

static string_id intern_string(struct writer *writer, const char *string) {
    if (!string)
        return 0;
    uint32_t *id = id_map_at(&writer->strings, (uintptr_t)string);
    if (!*id)
        *id = profile_add_string(writer->profile, text_of(string));
    return *id;
}

// Whether the name alone cannot identify the function: the closures of one Rust function all have
// the same name, and so do gcc's inlined lambdas.
static bool is_anonymous(const struct code_function *function) {
    return function->is_local_method || text_ends_with(text_of(function->name), "{{closure}}");
}

static function_id intern_function(struct writer *writer, library_id library,
                                   const struct code_function *function) {
    uint32_t *id = id_map_at(&writer->functions, (uintptr_t)function);
    if (!*id) {
        struct function row = {.library = library, .line = function->line};
        row.by_position = function->line && is_anonymous(function);
        row.has_start = function->may_be_overload && !strchr(function->name, '(');
        row.name = intern_string(writer, function->name);
        row.file = intern_string(writer, function->file);
        *id = profile_add_function(writer->profile, row);
    }
    return *id;
}

static void write_inlined(struct writer *writer, struct frame *frame,
                          const struct code_site *site) {
    struct profile *profile = writer->profile;
    size_t count = 0, first = profile->inlined.len, last_count = writer->chain.len;
    for (const struct code_site *level = site; level->caller; level = level->caller)
        count++;
    frame->first_inlined = (uint32_t)first;
    frame->inlined_count = (uint32_t)count;
    if (!count)
        return;
    VECTOR_RESERVE(&profile->inlined, first + count);
    VECTOR_RESERVE(&writer->chain, count);
    profile->inlined.len += count;
    writer->chain.len = count;
    struct site *rows = profile->inlined.items + first;
    for (; count && (count > last_count || writer->chain.items[count - 1] != site);
         site = site->caller) {
        writer->chain.items[--count] = site;
        function_id function = intern_function(writer, frame->library, site->function);
        rows[count] = (struct site){
            .function = function, .file = intern_string(writer, site->file), .line = site->line};
    }
    memcpy(rows, rows - last_count, count * sizeof *rows);
}

static void write_answer(struct writer *writer, struct frame *frame, struct code_answer answer,
                         enum lookup_depth depth) {
    frame->site.function = intern_function(writer, frame->library, answer.function);
    if (answer.function->is_placeholder)
        frame->flags |= FRAME_UNRESOLVED;
    if (answer.is_partial && depth == LOOKUP_INLINED)
        frame->flags |= FRAME_PARTIAL;
    const struct code_site *site = answer.innermost;
    if (!site)
        return;
    if (depth == LOOKUP_INLINED)
        write_inlined(writer, frame, site);
    while (site->caller)
        site = site->caller;
    frame->site.file = intern_string(writer, site->file);
    frame->site.line = site->line;
}

bool frame_batch_finish(struct frame_batch *batch, enum lookup_depth depth) {
    struct frame *frames = batch->profile->frames.items;
    struct writer writer = {.profile = batch->profile};
    for (size_t i = 0; i < batch->frames.len; i++) {
        size_t ahead = MIN(i + LOOK_AHEAD, batch->frames.len - 1);
        cache_prefetch(&frames[batch->frames.items[ahead]]);
        cache_prefetch(batch->lookup.answers.items[ahead].innermost);
        if (batch->lookup.answers.items[i].function)
            write_answer(&writer, &frames[batch->frames.items[i]], batch->lookup.answers.items[i],
                         depth);
    }
    vector_free(&writer.chain);
    id_map_free(&writer.strings);
    id_map_free(&writer.functions);
    code_lookup_free(&batch->lookup);
    vector_free(&batch->frames);
    u32_vector *unnamed = batch->unnamed;
    size_t before = unnamed->len;
    unnamed->len = 0;
    for (size_t i = 0; i < before; i++)
        if (!frames[unnamed->items[i]].site.function)
            unnamed->items[unnamed->len++] = unnamed->items[i];
    return unnamed->len < before;
}
