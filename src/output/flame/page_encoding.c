#include "output/flame/page_encoding.h"

#include "io/protobuf.h"
#include "io/sink.h"

enum { SHAPE_INLINED = 1, SHAPE_KERNEL = 2, SHAPE_HAS_ROWS = 4, SHAPE_RETURNS_SHIFT = 3 };

static void pack(struct page_section *section, const struct buffer *bytes) {
    buffer_truncate(&section->packed, 0);
    section->unpacked_bytes = bytes->len;
    SCOPED(sink_drop) struct sink *sink = sink_to_buffer(&section->packed);
    sink_compress(sink);
    sink_write(sink, buffer_text(bytes));
    sink_commit(sink, &(struct error){0}); // writing to memory does not fail
}

static void add_shapes(const path_nodes *tree, const bool *has_rows, struct buffer *out) {
    const struct path_node *nodes = tree->items;
    for (size_t i = 0; i < tree->len; i++) {
        uint64_t returns = i ? nodes[i - 1].depth + 1 - nodes[i].depth : 0;
        protobuf_add_varint(out, returns << SHAPE_RETURNS_SHIFT |
                                     (has_rows[i] ? SHAPE_HAS_ROWS : 0U) |
                                     (nodes[i].flags & FRAME_KERNEL ? SHAPE_KERNEL : 0U) |
                                     (nodes[i].flags & FRAME_INLINED ? SHAPE_INLINED : 0U));
    }
}

static void add_functions(const path_nodes *tree, size_t function_count, struct buffer *out) {
    OWNED uint32_t *callee_counts = NEW_ZEROED(uint32_t, function_count);
    SCOPED(vector_free) u32_vector path = {0}; // functions, by depth
    SCOPED(id_map_free) struct id_map places = {0};
    VECTOR_PUSH(&path, 0);
    for (size_t i = 1; i < tree->len; i++) {
        const struct path_node *node = &tree->items[i];
        path.len = node->depth;
        uint32_t caller = VECTOR_LAST(&path);
        uint32_t *place = id_map_at(&places, id_pair(caller, node->function));
        VECTOR_PUSH(&path, node->function);
        protobuf_add_varint(out, *place);
        if (*place)
            continue;
        protobuf_add_varint(out, node->function);
        *place = ++callee_counts[caller];
    }
}

void encode_tree(struct page_section *section, const path_nodes *tree, const bool *has_rows,
                 size_t function_count) {
    LOCAL_BUFFER(bytes);
    add_shapes(tree, has_rows, &bytes);
    add_functions(tree, function_count + 1, &bytes); // with the one for pruned frames
    pack(section, &bytes);
}

void encode_rows(struct page_section *section, const page_rows *rows) {
    LOCAL_BUFFER(bytes);
    VECTOR_EACH (row, rows) {
        bool has_more = row != &VECTOR_LAST(rows) && row[1].node == row->node;
        protobuf_add_varint(&bytes, (uint64_t)row->series << 1 | has_more);
    }
    pack(section, &bytes);
}

void encode_slots(struct page_section *section, const struct cells *cells) {
    LOCAL_BUFFER(bytes);
    uint64_t last = 0;
    VECTOR_EACH (cell, &cells->list) {
        protobuf_add_varint(&bytes, (cell->slot - last) << 1 | cell->has_more);
        last = cell->has_more ? cell->slot : 0;
    }
    pack(section, &bytes);
}

static bool is_whole(double number) {
    return number >= 0 && number <= 0x1p52 && number == (double)(int64_t)number;
}

static void add_number(struct buffer *out, double number, double factor) {
    if (is_whole(number)) {
        protobuf_add_varint(out, (uint64_t)(int64_t)(number / factor) << 1);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    buffer_add_char(out, 1);
    for (int shift = 0; shift < 64; shift += 8)
        buffer_add_char(out, (char)(bits >> shift));
}

// Times are mostly multiples of a sampling interval or of a clock's tick.
static double common_factor(const double *numbers, size_t count) {
    uint64_t factor = 0;
    for (size_t i = 0; i < count && factor != 1; i++) {
        for (uint64_t rest = is_whole(numbers[i]) ? (uint64_t)numbers[i] : 0; rest;) {
            uint64_t next = factor % rest;
            factor = rest;
            rest = next;
        }
    }
    return (double)MAX(factor, 1);
}

double encode_column(struct page_section *section, const struct cell_column *column) {
    LOCAL_BUFFER(bytes);
    double factor = common_factor(column->weights.items, column->weights.len);
    VECTOR_EACH (weight, &column->weights) {
        add_number(&bytes, *weight, factor);
    }
    VECTOR_EACH (sample, &column->long_samples) {
        const double numbers[] = {sample->from, sample->to, sample->kept, sample->weight,
                                  sample->duration};
        protobuf_add_varint(&bytes, sample->row);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            add_number(&bytes, numbers[i], 1);
    }
    pack(section, &bytes);
    return factor;
}
