// DHAT's JSON, from valgrind or the Rust crate: sums for each stack, and then a table of frames.
#include "base/words.h"
#include "read/heaps/heap.h"
#include "read/json_values.h"
#include "read/reader.h"

enum { FILE_VERSION = 2 };

enum mode { MODE_HEAP, MODE_RUST_HEAP, MODE_COPY, MODE_AD_HOC };

struct point {
    struct heap_amounts amounts;
    size_t end; // of its run of `indexes`, which is innermost first
    uint64_t offset;
    stack_id stack;
    uint32_t depth; // without inlined functions
};

struct listed_frame {
    uint64_t address;
    frame_id frame, inlined; // the second is made when it is needed
};

struct dhat {
    struct json json;
    struct builder *builder;
    struct heap heap;
    enum mode mode;
    bool has_points;
    VECTOR(struct point) points;
    u32_vector indexes;
    VECTOR(struct listed_frame) frames;
};

static void dhat_free(struct dhat *dhat) {
    json_free(&dhat->json);
    heap_free(&dhat->heap);
    vector_free(&dhat->points);
    vector_free(&dhat->indexes);
    vector_free(&dhat->frames);
}

static void read_indexes(struct dhat *dhat) {
    for (json_enter_array(&dhat->json); json_next_item(&dhat->json);) {
        int64_t index = json_integer(&dhat->json);
        VECTOR_PUSH(&dhat->indexes, index < 0 || index > UINT32_MAX ? UINT32_MAX : (uint32_t)index);
    }
}

static void read_point(struct dhat *dhat) {
    static const char *const keys[] = {"tb", "tbk", "eb", "ebk", "gb", "gbk"}; // by heap_weight
    struct json *json = &dhat->json;
    struct point point = {.offset = input_offset(json->in)};
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        size_t which = 0;
        while (which < COUNT_OF(keys) && !text_is(key, keys[which]))
            which++;
        if (which < COUNT_OF(keys)) {
            double amount = json_amount(json);
            point.amounts.of[which] = isnan(amount) ? 0 : amount;
        } else if (text_is(key, "fs")) {
            read_indexes(dhat);
        } else {
            json_skip(json);
        }
    }
    point.end = dhat->indexes.len;
    VECTOR_PUSH(&dhat->points, point);
}

// Takes " (file:line)", " (file:line:column)" or " (in library)" off the end of a frame's text.
static void take_place(struct builder *builder, struct text *text, struct frame *frame) {
    const char *open = text_find_last_group(*text);
    if (!open || open == text->data || open[-1] != ' ')
        return; // a list of arguments
    struct text place = text_between(open + 1, text_end(*text) - 1);
    if (text_strip_prefix(&place, "in ")) {
        frame->library = heap_library(builder, place);
    } else if (text_strip_line_number(&place, &frame->site.line)) {
        text_strip_line_number(&place, &frame->site.line);
        frame->site.file = text_is(place, "???") ? 0 : builder_source_path(builder, place);
    } else {
        return;
    }
    *text = text_between(text->data, open - 1);
}

// "0xADDRESS: name (place)"
static void read_frame(struct dhat *dhat, struct text text) {
    struct frame frame = {0};
    const char *colon = text_find(text, ": ");
    if (colon && text_starts_with(text, "0x") &&
        text_to_hex(text_between(text.data, colon), &frame.address))
        text = text_between(colon + 2, text_end(text));
    struct listed_frame listed = {.address = frame.address};
    take_place(dhat->builder, &text, &frame);
    if (!text_is(text, "[root]"))
        listed.frame =
            heap_named_frame(dhat->builder, frame, text_is(text, "???") ? text_of("") : text);
    VECTOR_PUSH(&dhat->frames, listed);
}

static void read_mode(struct dhat *dhat) {
    struct text mode = json_string(&dhat->json);
    if (text_is(mode, "heap"))
        dhat->mode = MODE_HEAP;
    else if (text_is(mode, "rust-heap"))
        dhat->mode = MODE_RUST_HEAP;
    else if (text_is(mode, "copy"))
        dhat->mode = MODE_COPY;
    else if (text_ends_with(mode, "ad-hoc"))
        dhat->mode = MODE_AD_HOC;
    else
        json_fail(&dhat->json, "'%.*s' is not a mode of DHAT's", TEXT_ARG(text_head(mode, 100)));
}

static bool read_document(struct dhat *dhat) {
    struct json *json = &dhat->json;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "dhatFileVersion")) {
            if (json_integer(json) != FILE_VERSION)
                json_fail(json, "profq reads DHAT's file version 2, and this is another");
        } else if (text_is(key, "mode")) {
            read_mode(dhat);
        } else if (text_is(key, "cmd")) {
            heap_note_command(dhat->builder, json_string(json));
        } else if (text_is(key, "pps")) {
            dhat->has_points = true;
            for (json_enter_array(json); json_next_item(json);)
                read_point(dhat);
        } else if (text_is(key, "ftbl")) {
            for (json_enter_array(json); json_next_item(json);)
                read_frame(dhat, json_string(json));
        } else {
            json_skip(json);
        }
    }
    return json_finish(json) && (dhat->has_points || input_fail(json->in, "'pps' is missing"));
}

static frame_id as_inlined(struct builder *builder, struct listed_frame *listed) {
    if (!listed->inlined) {
        struct frame frame = builder->profile->frames.items[listed->frame];
        frame.flags |= FRAME_INLINED;
        listed->inlined = profile_add_frame(builder->profile, frame);
    }
    return listed->inlined;
}

// An inlined function has its caller's address. So has a recursive call, which is the same entry.
static bool find_stack(struct dhat *dhat, struct point *point, size_t start) {
    const struct listed_frame *physical = NULL;
    for (size_t at = point->end; at-- > start;) {
        if (dhat->indexes.items[at] >= dhat->frames.len)
            return input_fail_at(dhat->json.in, point->offset, "a frame is not in 'ftbl'");
        struct listed_frame *listed = &dhat->frames.items[dhat->indexes.items[at]];
        if (!listed->frame)
            continue;
        bool inlined = physical && physical != listed && listed->address &&
                       physical->address == listed->address;
        physical = inlined ? physical : listed;
        point->depth += !inlined;
        point->stack = builder_stack(dhat->builder, point->stack,
                                     inlined ? as_inlined(dhat->builder, listed) : listed->frame);
    }
    return true;
}

static bool offer_weights(struct dhat *dhat) {
    static const struct weight_offer copies[] = {{"bytes", UNIT_BYTES}, {"copies", UNIT_COUNT}};
    static const struct weight_offer events[] = {{"units", UNIT_COUNT}, {"events", UNIT_COUNT}};
    struct builder *builder = dhat->builder;
    if (dhat->mode == MODE_HEAP || dhat->mode == MODE_RUST_HEAP)
        return heap_offer_weights(&dhat->heap, ALLOC_SPACE, PEAK_SPACE, ALLOC_SPACE, 0);
    if (!builder_offer_weights(builder, dhat->mode == MODE_COPY ? copies : events, 2, 0))
        return false;
    VECTOR_EACH (kept, &builder->kept) {
        builder_part(builder, kept->column)->has_period = true;
        builder_set_count_kind(builder, kept->column, COUNT_ENTRIES);
    }
    return true;
}

// The file does not say where its stacks were cut. valgrind ends whole ones at these functions.
static bool reaches_start(const struct dhat *dhat, const struct point *point) {
    static const char *const starts[] = {"main", "(below main)", "clone", "clone3", "_start"};
    const struct profile *profile = dhat->builder->profile;
    frame_id root = dhat->frames.items[dhat->indexes.items[point->end - 1]].frame;
    const char *name = profile_function_name(profile, profile->frames.items[root].site.function);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strcmp(name, starts[i]) == 0)
            return true;
    return false;
}

static bool read_dhat(struct input *in, struct builder *builder) {
    enum { USUAL_DEPTH = 12 };
    SCOPED(dhat_free)
    struct dhat dhat = {.json = {.in = in}, .builder = builder, .heap = {.builder = builder}};
    if (!read_document(&dhat) || !offer_weights(&dhat))
        return false;
    builder_source(builder)->producer = builder_string(builder, text_of("DHAT"));
    builder_source(builder)->version = builder_number(builder, FILE_VERSION);
    size_t start = 0;
    uint32_t deepest = USUAL_DEPTH;
    VECTOR_EACH (point, &dhat.points) {
        if (!find_stack(&dhat, point, start))
            return false;
        start = point->end;
        deepest = MAX(deepest, point->depth);
    }
    VECTOR_EACH (point, &dhat.points) {
        bool is_cut =
            dhat.mode != MODE_RUST_HEAP && point->depth == deepest && !reaches_start(&dhat, point);
        heap_add(&dhat.heap, heap_without_allocator(&dhat.heap, point->stack), &point->amounts,
                 is_cut);
    }
    heap_warn_of_cut_stacks(&dhat.heap, "record with valgrind's --num-callers=100");
    return true;
}

static const char *const keys[] = {"dhatFileVersion", NULL};

const struct reader dhat_reader = {
    .name = "dhat",
    .description = "DHAT's JSON, from valgrind or the Rust crate",
    .json_keys = keys,
    .read = read_dhat,
};
