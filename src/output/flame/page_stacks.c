#include "output/flame/page_stacks.h"

#include "io/protobuf.h"

enum { SHAPE_INLINED = 1, SHAPE_KERNEL = 2, SHAPE_HAS_ROWS = 4, SHAPE_RETURNS_SHIFT = 3 };
enum { LOOK_AHEAD = 16 };

static uint32_t find_series(struct page_stacks *stacks, struct id_map *known,
                            const struct subset *subset, size_t row) {
    const struct page_result *page = stacks->flame->page;
    struct page_series series = {
        .thread = page ? subset->rows[row].thread : 0,
        .evidence = page && page->evidence ? page->evidence[subset_origin(subset, row)] : 0,
        .is_negative = subset->weights[row] < 0};
    uint32_t *number = id_map_at(
        known, id_pair(series.thread, (uint32_t)series.evidence << 1 | series.is_negative));
    if (!*number) {
        VECTOR_PUSH(&stacks->series, series);
        *number = (uint32_t)stacks->series.len;
    }
    return *number - 1;
}

// A row of a run, whose entry in the tree's `node_of_row` is to become its row on the page.
struct run_row {
    uint32_t run, row, series;
};

// By node, in a counting sort. `ends` gets where each node's rows end.
static struct run_row *sort_run_rows(struct page_stacks *stacks, size_t *ends) {
    const struct flame *flame = stacks->flame;
    uint32_t *const *nodes = stacks->tree.node_of_row.items;
    for (size_t run = 0; run < flame->runs.len; run++)
        for (size_t row = 0; row < flame->runs.items[run].subset->row_count; row++)
            ends[nodes[run][row]]++;
    size_t count = 0;
    for (size_t node = 0; node < stacks->tree.nodes.len; node++) {
        count += ends[node];
        ends[node] = count - ends[node];
    }
    struct run_row *sorted = NEW_ARRAY(struct run_row, count);
    SCOPED(id_map_free) struct id_map known = {0};
    for (uint32_t run = 0; run < flame->runs.len; run++) {
        const struct subset *subset = flame->runs.items[run].subset;
        for (uint32_t row = 0; row < subset->row_count; row++) {
            size_t last = subset->row_count - 1;
            cache_prefetch(&ends[nodes[run][MIN(row + 2 * LOOK_AHEAD, last)]]);
            cache_prefetch(&sorted[ends[nodes[run][MIN(row + LOOK_AHEAD, last)]]]);
            sorted[ends[nodes[run][row]]++] =
                (struct run_row){run, row, find_series(stacks, &known, subset, row)};
        }
    }
    return sorted;
}

static void merge_rows(struct page_stacks *stacks) {
    OWNED size_t *ends = NEW_ZEROED(size_t, stacks->tree.nodes.len);
    OWNED struct run_row *sorted = sort_run_rows(stacks, ends);
    OWNED uint32_t *latest = NEW_ZEROED(uint32_t, stacks->series.len); // row of each, from 1
    size_t at = 0;
    for (uint32_t node = 0; node < stacks->tree.nodes.len; node++) {
        for (size_t first_row = stacks->rows.len; at < ends[node]; at++) {
            struct run_row each = sorted[at];
            if (latest[each.series] <= first_row) {
                VECTOR_PUSH(&stacks->rows, (struct page_row){node, each.series});
                latest[each.series] = (uint32_t)stacks->rows.len;
            }
            stacks->tree.node_of_row.items[each.run][each.row] = latest[each.series] - 1;
        }
    }
}

struct page_stacks page_stacks_make(const struct flame *flame, size_t max_frames) {
    struct page_stacks stacks = {flame, .tree = path_tree_make(flame)};
    bool will_be_pruned = pruning_is_needed(&stacks.tree, max_frames);
    for (size_t column = 0; column < flame_column_count(flame); column++)
        VECTOR_PUSH(&stacks.whole, whole_figures_find(flame, &stacks.tree, column, will_be_pruned));
    stacks.pruning = pruning_apply(&stacks.tree, flame, max_frames);
    merge_rows(&stacks);
    stacks.cells = (struct cell_question){
        .row_count = stacks.rows.len,
        .column_count = flame_column_count(flame),
        .jobs = flame->page ? flame->page->query->request.read.input.jobs : 1};
    VECTOR_EACH (run, &flame->runs) {
        const uint32_t *rows = stacks.tree.node_of_row.items[run - flame->runs.items];
        VECTOR_PUSH(
            &stacks.cells.sources,
            (struct cell_source){run->subset, rows, flame_column_of(flame, run), run->scale});
    }
    return stacks;
}

void page_stacks_free(struct page_stacks *stacks) {
    path_tree_free(&stacks->tree);
    VECTOR_EACH (figures, &stacks->whole) {
        whole_figures_free(figures);
    }
    vector_free(&stacks->whole);
    vector_free(&stacks->series);
    vector_free(&stacks->rows);
    vector_free(&stacks->cells.sources);
    vector_free(&stacks->cells.edges);
    vector_free(&stacks->columns);
    buffer_free(&stacks->encoded);
}

static void encode_shapes(const struct page_stacks *stacks, struct buffer *out) {
    const struct path_node *nodes = stacks->tree.nodes.items;
    for (size_t i = 0, row = 0; i < stacks->tree.nodes.len; i++) {
        uint64_t returns = i ? nodes[i - 1].depth + 1 - nodes[i].depth : 0;
        size_t first_row = row;
        while (row < stacks->rows.len && stacks->rows.items[row].node == i)
            row++;
        protobuf_add_varint(out, returns << SHAPE_RETURNS_SHIFT |
                                     (row > first_row ? SHAPE_HAS_ROWS : 0U) |
                                     (nodes[i].flags & FRAME_KERNEL ? SHAPE_KERNEL : 0U) |
                                     (nodes[i].flags & FRAME_INLINED ? SHAPE_INLINED : 0U));
    }
}

static void encode_functions(const struct page_stacks *stacks, struct buffer *out) {
    OWNED uint32_t *callee_counts = NEW_ZEROED(uint32_t, stacks->flame->functions.len + 1);
    OWNED uint32_t *path = NEW_ZEROED(uint32_t, stacks->tree.nodes.len); // functions, by depth
    SCOPED(id_map_free) struct id_map places = {0};
    for (size_t i = 1; i < stacks->tree.nodes.len; i++) {
        const struct path_node *node = &stacks->tree.nodes.items[i];
        uint32_t caller = path[node->depth - 1];
        uint32_t *place = id_map_at(&places, id_pair(caller, node->function));
        path[node->depth] = node->function;
        protobuf_add_varint(out, *place);
        if (*place)
            continue;
        protobuf_add_varint(out, node->function);
        *place = ++callee_counts[caller];
    }
}

static void encode_rows(const struct page_stacks *stacks, struct buffer *out) {
    VECTOR_EACH (row, &stacks->rows) {
        bool has_more = row != &VECTOR_LAST(&stacks->rows) && row[1].node == row->node;
        protobuf_add_varint(out, (uint64_t)row->series << 1 | has_more);
    }
}

static void encode_slots(const struct slot_set *set, struct buffer *out) {
    uint64_t last = 0, gap = 0;
    bool is_first = true;
    for (size_t word = 0; word < COUNT_OF(set->words); word++) {
        for (uint64_t bits = set->words[word]; bits; bits &= bits - 1) {
            if (!is_first)
                protobuf_add_varint(out, gap << 1 | 1);
            is_first = false;
            gap = 64 * word + (uint64_t)__builtin_ctzll(bits) - last;
            last += gap;
        }
    }
    protobuf_add_varint(out, gap << 1);
}

static bool is_whole(double number) {
    return number >= 0 && number <= 0x1p52 && number == (double)(uint64_t)number;
}

static void encode_number(struct buffer *out, double number, double factor) {
    if (is_whole(number)) {
        protobuf_add_varint(out, (uint64_t)(number / factor) << 1);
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

static struct column_place encode_column(const struct cell_column *column,
                                         const struct cells *cells, struct buffer *out) {
    size_t count = column->is_sliced ? cells->count : cells->row_count;
    struct column_place place = {out->len, column->long_samples.len, column->is_sliced,
                                 common_factor(column->weights, count)};
    for (size_t cell = 0; cell < count; cell++)
        encode_number(out, column->weights[cell], place.factor);
    VECTOR_EACH (sample, &column->long_samples) {
        const double numbers[] = {sample->from, sample->to, sample->kept, sample->weight,
                                  sample->duration};
        protobuf_add_varint(out, sample->row);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            encode_number(out, numbers[i], 1);
    }
    return place;
}

struct encoding {
    struct page_stacks *stacks;
    struct cells cells;
};

static void prepare_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    struct encoding *encoding = context;
    struct page_stacks *stacks = encoding->stacks;
    if (part == 0) {
        encoding->cells = cells_compute(&stacks->cells);
    } else if (!stacks->tree_bytes) {
        encode_shapes(stacks, &stacks->encoded);
        encode_functions(stacks, &stacks->encoded);
        encode_rows(stacks, &stacks->encoded);
        stacks->tree_bytes = stacks->encoded.len;
    }
}

void page_stacks_encode(struct page_stacks *stacks, struct page_detail detail) {
    struct buffer *out = &stacks->encoded;
    buffer_truncate(out, stacks->tree_bytes);
    stacks->detail = detail;
    stacks->cells.sliced_columns = detail.slices_all ? SIZE_MAX : 1;
    vector_free(&stacks->cells.edges);
    if (detail.steps)
        stacks->cells.edges = strip_edges(&stacks->flame->page->strip, detail.steps, &stacks->step);
    struct encoding encoding = {.stacks = stacks};
    workers_run(stacks->cells.jobs, 2, prepare_part, &encoding);
    SCOPED(cells_free) struct cells cells = encoding.cells;
    stacks->cell_count = cells.count;
    for (size_t row = 0; cells.slots && row < cells.row_count; row++)
        encode_slots(&cells.slots[row], out);
    stacks->columns.len = 0;
    VECTOR_EACH (column, &cells.columns) {
        VECTOR_PUSH(&stacks->columns, encode_column(column, &cells, out));
    }
}
