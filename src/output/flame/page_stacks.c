#include "output/flame/page_stacks.h"

enum { LOOK_AHEAD = 16, FAR_AHEAD = 32 };

struct series_index {
    struct id_map numbers; // counted from 1
    struct recent_series {
        thread_id thread;
        uint32_t number;
    } recent[2 * (UINT8_MAX + 1)]; // by all else of a series: rows mostly come thread by thread
};

static void series_index_free(struct series_index *index) {
    id_map_free(&index->numbers);
}

static inline uint32_t find_series(struct page_stacks *stacks, struct series_index *index,
                                   const struct subset *subset, size_t row) {
    const struct page_result *page = stacks->flame->page;
    struct page_series series = {
        .thread = page ? subset->rows[row].thread : 0,
        .evidence = page && page->evidence ? page->evidence[subset_origin(subset, row)] : 0,
        .is_negative = subset->weights[row] < 0};
    uint32_t traits = (uint32_t)series.evidence << 1 | series.is_negative;
    struct recent_series *recent = &index->recent[traits];
    if (!recent->number || recent->thread != series.thread) {
        uint32_t *number = id_map_at(&index->numbers, id_pair(series.thread, traits));
        if (!*number) {
            VECTOR_PUSH(&stacks->series, series);
            *number = (uint32_t)stacks->series.len;
        }
        *recent = (struct recent_series){series.thread, *number};
    }
    return recent->number - 1;
}

// The weights of a page mostly have the same rows, or a few more at the end. The run that has the
// most of them stands for the others.
static size_t find_covering_run(const struct flame *flame, size_t run) {
    const struct subset *own = flame->runs.items[run].subset;
    size_t best = run;
    for (size_t other = 0; flame->page && other < flame->runs.len; other++) {
        const struct subset *each = flame->runs.items[other].subset;
        size_t most = flame->runs.items[best].subset->row_count;
        if (each->rows == own->rows && each->is_plain && own->is_plain &&
            (each->row_count > most || (each->row_count == most && other < best)))
            best = other;
    }
    return best;
}

static size_t rows_to_sort(const struct flame *flame, size_t run) {
    return find_covering_run(flame, run) == run ? flame->runs.items[run].subset->row_count : 0;
}

// The entries of the tree's `node_of_row`, by node, in a counting sort. Each entry gets its row's
// series instead, and `ends` where each node's entries end.
static uint32_t **sort_run_rows(struct page_stacks *stacks, size_t *ends) {
    const struct flame *flame = stacks->flame;
    uint32_t *const *nodes = stacks->tree.node_of_row.items;
    for (size_t run = 0; run < flame->runs.len; run++)
        for (size_t row = 0, len = rows_to_sort(flame, run); row < len; row++)
            ends[nodes[run][row]]++;
    size_t count = 0;
    for (size_t node = 0; node < stacks->node_count; node++) {
        count += ends[node];
        ends[node] = count - ends[node];
    }
    uint32_t **sorted = NEW_ARRAY(uint32_t *, count);
    SCOPED(series_index_free) struct series_index known = {0};
    for (size_t run = 0; run < flame->runs.len; run++) {
        const struct subset *subset = flame->runs.items[run].subset;
        for (size_t row = 0, len = rows_to_sort(flame, run); row < len; row++) {
            size_t last = len - 1;
            cache_prefetch(&ends[nodes[run][MIN(row + FAR_AHEAD, last)]]);
            cache_prefetch(&sorted[ends[nodes[run][MIN(row + LOOK_AHEAD, last)]]]);
            sorted[ends[nodes[run][row]]++] = &nodes[run][row];
            nodes[run][row] = find_series(stacks, &known, subset, row);
        }
    }
    return sorted;
}

// From here on, the tree's `node_of_row` gives rows of the page.
static void merge_rows(struct page_stacks *stacks) {
    OWNED size_t *ends = NEW_ZEROED(size_t, stacks->node_count);
    OWNED uint32_t **sorted = sort_run_rows(stacks, ends);
    OWNED uint32_t *latest = NEW_ZEROED(uint32_t, stacks->series.len); // row of each, from 1
    SCOPED(vector_free) page_rows rows = {0};
    size_t at = 0, count = ends[stacks->node_count - 1];
    for (uint32_t node = 0; node < stacks->node_count; node++) {
        for (size_t first_row = rows.len; at < ends[node]; at++) {
            cache_prefetch(sorted[MIN(at + LOOK_AHEAD, count - 1)]);
            uint32_t series = *sorted[at];
            if (latest[series] <= first_row) {
                VECTOR_PUSH(&rows, (struct page_row){node, series});
                latest[series] = (uint32_t)rows.len;
            }
            *sorted[at] = latest[series] - 1;
        }
    }
    uint32_t **of_run = stacks->tree.node_of_row.items;
    for (size_t run = 0; run < stacks->flame->runs.len; run++)
        memmove(of_run[run], of_run[find_covering_run(stacks->flame, run)],
                stacks->flame->runs.items[run].subset->row_count * sizeof **of_run);
    stacks->row_count = rows.len;
    encode_rows(&stacks->sections.items[SECTION_ROWS], &rows);
}

struct page_stacks page_stacks_make(const struct flame *flame, size_t max_frames) {
    struct page_stacks stacks = {flame, .tree = path_tree_make(flame)};
    size_t column_count = flame_column_count(flame);
    bool will_be_pruned = pruning_is_needed(&stacks.tree, max_frames);
    for (size_t column = 0; column < column_count; column++)
        VECTOR_PUSH(&stacks.whole, whole_figures_find(flame, &stacks.tree, column, will_be_pruned));
    stacks.pruning = pruning_apply(&stacks.tree, flame, max_frames);
    VECTOR_EXTEND(&stacks.columns, column_count);
    VECTOR_EXTEND(&stacks.slices, column_count);
    VECTOR_EXTEND(&stacks.sections, SECTION_COLUMNS + column_count);
    stacks.node_count = stacks.tree.nodes.len;
    return stacks;
}

void page_stacks_free(struct page_stacks *stacks) {
    task_join(&stacks->tree_packing);
    memory_free(stacks->has_rows);
    path_tree_free(&stacks->tree);
    VECTOR_EACH (figures, &stacks->whole) {
        whole_figures_free(figures);
    }
    VECTOR_EACH (slices, &stacks->slices) {
        slices_free(slices);
    }
    VECTOR_EACH (section, &stacks->sections) {
        buffer_free(&section->packed);
    }
    vector_free(&stacks->whole);
    vector_free(&stacks->series);
    vector_free(&stacks->all_edges);
    vector_free(&stacks->slices);
    vector_free(&stacks->edges);
    vector_free(&stacks->columns);
    vector_free(&stacks->sections);
}

static unsigned jobs_of(const struct page_stacks *stacks) {
    const struct page_result *page = stacks->flame->page;
    return page ? page->query->request.read.input.jobs : 1;
}

static bool slices_column(const struct page_stacks *stacks, size_t column) {
    return stacks->detail.steps && (column == 0 || stacks->detail.slices_all) &&
           strip_suits(stacks->flame->runs.items[column].subset);
}

static void pack_tree(void *context) {
    struct page_stacks *stacks = context;
    encode_tree(&stacks->sections.items[SECTION_TREE], &stacks->tree.nodes, stacks->has_rows,
                stacks->flame->functions.len);
    vector_free(&stacks->tree.nodes);
}

// What page_stacks_add_rows does at once, the longest first.
enum { PART_FIRST_SLICES, PART_ROWS, PART_OTHER_SLICES };

static void make_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    struct page_stacks *stacks = context;
    size_t column = part < PART_OTHER_SLICES ? 0 : part - PART_OTHER_SLICES + 1;
    if (part == PART_ROWS)
        merge_rows(stacks);
    else if (slices_column(stacks, column))
        stacks->slices.items[column] =
            slices_make(stacks->flame->runs.items[column].subset, &stacks->all_edges);
}

static void encode_whole_column(struct page_stacks *stacks, size_t index) {
    const struct flame *flame = stacks->flame;
    SCOPED(vector_free)
    double_vector weights = {NEW_ZEROED(double, stacks->row_count), .len = stacks->row_count};
    VECTOR_EACH (run, &flame->runs) {
        const uint32_t *rows = stacks->tree.node_of_row.items[run - flame->runs.items];
        for (size_t i = 0; flame_column_of(flame, run) == index && i < run->subset->row_count; i++)
            weights.items[rows[i]] += run->subset->weights[i] * run->scale;
    }
    double factor = encode_column(&stacks->sections.items[SECTION_COLUMNS + index],
                                  &(struct cell_column){.weights = weights});
    stacks->columns.items[index] = (struct page_column){.factor = factor};
}

static void prepare_column(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct page_stacks *stacks = context;
    if (slices_column(stacks, index))
        slices_renumber(&stacks->slices.items[index], stacks->tree.node_of_row.items[index],
                        stacks->row_count);
    else
        encode_whole_column(stacks, index);
}

void page_stacks_add_rows(struct page_stacks *stacks, const struct page_detail *details,
                          size_t count) {
    for (size_t i = 0; i < count && details[i].steps; i++) {
        SCOPED(vector_free)
        double_vector edges =
            strip_edges(&stacks->flame->page->strip, details[i].steps, &stacks->step);
        VECTOR_EACH (edge, &edges) {
            VECTOR_PUSH(&stacks->all_edges, *edge);
        }
    }
    VECTOR_SORT(&stacks->all_edges, compare_doubles, NULL);
    stacks->detail = details[0];
    stacks->has_rows = path_tree_find_ends(&stacks->tree, stacks->flame);
    if (jobs_of(stacks) < 2 || !task_start(&stacks->tree_packing, pack_tree, stacks))
        pack_tree(stacks);
    workers_run(jobs_of(stacks), PART_OTHER_SLICES + stacks->columns.len - 1, make_part, stacks);
    workers_run(jobs_of(stacks), stacks->columns.len, prepare_column, stacks);
}

struct encoding {
    struct page_stacks *stacks;
    const struct cells *cells;
};

static void encode_section(void *context, size_t part, unsigned worker) {
    (void)worker;
    const struct encoding *encoding = context;
    struct page_stacks *stacks = encoding->stacks;
    struct page_section *section = &stacks->sections.items[SECTION_SLOTS + part];
    if (part == 0) {
        encode_slots(section, encoding->cells);
    } else if (slices_column(stacks, part - 1)) {
        const struct cell_column *column = &encoding->cells->columns.items[part - 1];
        stacks->columns.items[part - 1] =
            (struct page_column){column->long_samples.len, true, encode_column(section, column)};
    } else if (stacks->columns.items[part - 1].is_sliced) {
        encode_whole_column(stacks, part - 1);
    }
}

void page_stacks_encode(struct page_stacks *stacks, struct page_detail detail) {
    stacks->detail = detail;
    vector_free(&stacks->edges);
    SCOPED(cells_free) struct cells cells = {0};
    if (detail.steps) {
        stacks->edges = strip_edges(&stacks->flame->page->strip, detail.steps, &stacks->step);
        cells = cells_make(stacks->slices.items, detail.slices_all ? stacks->slices.len : 1,
                           stacks->row_count, &stacks->edges);
    }
    stacks->cell_count = cells.list.len;
    workers_run(jobs_of(stacks), 1 + stacks->columns.len, encode_section,
                &(struct encoding){stacks, &cells});
    task_join(&stacks->tree_packing);
}

size_t page_stacks_offset(const struct page_stacks *stacks, size_t section) {
    size_t offset = 0;
    for (size_t i = 0; i < section; i++)
        offset += stacks->sections.items[i].unpacked_bytes;
    return offset;
}
