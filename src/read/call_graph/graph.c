#include "read/call_graph/graph.h"

#include "names/stable_name.h"

enum { NOTABLE_CYCLE_PERCENT = 1, NOTABLE_UNNAMED_PERCENT = 1 };

struct graph *graph_begin_file(struct builder *builder) {
    if (!builder->graph)
        builder->graph = NEW(struct graph);
    builder->graph->files++;
    VECTOR_EXTEND(&builder->graph->columns, builder->profile->weights.len);
    return builder->graph;
}

void graph_end_file(struct builder *builder, const double *sums) {
    bool has_calls = false;
    VECTOR_EACH (function, &builder->graph->functions) {
        has_calls |= function->calls > 0;
    }
    builder_note_weights(builder, sums);
    VECTOR_EACH (kept, &builder->kept) {
        struct weight_part *part = builder_part(builder, kept->column);
        part->has_samples = part->has_weight = sums[kept->offer] != 0;
        builder_set_count_kind(builder, kept->column, has_calls ? COUNT_CALLS : COUNT_ENTRIES);
    }
}

frame_id graph_frame(struct builder *builder, struct site site) {
    struct function *function = &builder->profile->functions.items[site.function];
    frame_id frame = profile_add_frame(builder->profile,
                                       (struct frame){.site = site, .library = function->library});
    struct graph_function *node = graph_function(builder->graph, site.function);
    if (site.file != function->file)
        return frame;
    node->entry = node->entry ? node->entry : frame;
    if (site.line && !function->has_start && (!function->line || site.line < function->line))
        function->line = site.line;
    return frame;
}

uint32_t graph_add_calls(struct builder *builder, frame_id site, function_id callee, double calls) {
    struct graph *graph = builder->graph;
    uint32_t *number = id_map_at(&graph->edge_numbers, id_pair(site, callee));
    if (!*number) {
        function_id caller = builder->profile->frames.items[site].site.function;
        VECTOR_PUSH(&graph->edges, (struct graph_edge){site, caller, callee, 0});
        *number = (uint32_t)graph->edges.len;
        graph_function(graph, callee);
    }
    graph->edges.items[*number - 1].calls += calls;
    return *number - 1;
}

// Some writers leave out a callee's library or file. A function that is only ever called is then
// the one of that name that has costs.
static void join_callees(struct graph *graph, struct profile *profile) {
    const function_id several = UINT32_MAX;
    OWNED bool *has_frames = NEW_ZEROED(bool, profile->functions.len);
    VECTOR_EACH (frame, &profile->frames) {
        has_frames[frame->site.function] = true;
    }
    OWNED function_id *of_name = NEW_ZEROED(function_id, string_pool_count(&profile->strings));
    for (function_id id = 1; id < graph->functions.len; id++) {
        function_id *known = &of_name[profile->functions.items[id].name];
        if (has_frames[id] && graph->functions.items[id].is_present)
            *known = *known ? several : id;
    }
    SCOPED(vector_free) u32_vector joined = {0};
    VECTOR_EACH (edge, &graph->edges) {
        function_id known = of_name[profile->functions.items[edge->callee].name];
        if (has_frames[edge->callee] || !known || known == several)
            continue;
        graph->functions.items[known].calls += graph->functions.items[edge->callee].calls;
        graph->functions.items[edge->callee] = (struct graph_function){0};
        VECTOR_PUSH(&joined, edge->callee);
        edge->callee = known;
    }
    VECTOR_EACH (id, &joined) {
        profile->functions.items[*id] = (struct function){0}; // or its label would collide
    }
}

static void add_missing_entries(struct builder *builder) {
    for (function_id id = 1; id < builder->graph->functions.len; id++) {
        const struct graph_function *node = &builder->graph->functions.items[id];
        const struct function *function = &builder->profile->functions.items[id];
        if (node->is_present && !node->entry)
            graph_frame(builder, (struct site){id, function->file, function->line});
    }
}

// No function of a cycle has more than the whole cycle: its self weights, and the calls that leave
// it. Returns the share of the heaviest cycle, in percent.
static double bound_totals(const struct builder *builder, struct graph_column *column) {
    const struct graph *graph = builder->graph;
    const struct graph_function *functions = graph->functions.items;
    OWNED double *self = NEW_ZEROED(double, builder->profile->functions.len);
    OWNED double *of_cycle = NEW_ZEROED(double, graph->functions.len);
    double whole = 0, heaviest = 0;
    for (size_t frame = 1; frame < column->self.len; frame++) {
        self[builder->profile->frames.items[frame].site.function] += column->self.items[frame];
        whole += fabs(column->self.items[frame]);
    }
    VECTOR_EACH (id, &graph->order) {
        of_cycle[functions[*id].cycle] += self[*id];
    }
    for (size_t at = 0; at < graph->edges.len; at++) {
        uint32_t cycle = functions[graph->edges.items[at].caller].cycle;
        if (cycle != functions[graph->edges.items[at].callee].cycle)
            of_cycle[cycle] += column->edges.items[at];
    }
    for (size_t start = 0, end; start < graph->order.len; start = end) {
        end = graph_cycle_end(graph, start);
        for (size_t at = start; at < end; at++) {
            function_id id = graph->order.items[at];
            double *total = &column->totals.items[id];
            if (end - start > 1 && graph->edges_repeat) {
                *total = fmin(*total, of_cycle[functions[id].cycle]);
                heaviest = fmax(heaviest, *total);
            }
            *total = fmax(fmin(*total, whole), *total < 0 ? -whole : self[id]);
        }
    }
    return whole > 0 ? fmin(100 * heaviest / whole, 100) : 0;
}

// valgrind writes an address or "???", and nothing from which profq could find the name.
static void warn_of_unnamed(struct builder *builder, weight_id id) {
    const struct profile *profile = builder->profile;
    const double_vector *self = &builder->graph->columns.items[id].self;
    double whole = 0, unnamed = 0;
    for (size_t frame = 1; frame < self->len; frame++) {
        function_id function = profile->frames.items[frame].site.function;
        struct text name = profile_text(profile, profile->functions.items[function].name);
        whole += fabs(self->items[frame]);
        if (name_is_address(name) || text_is(name, "???"))
            unnamed += fabs(self->items[frame]);
    }
    if (100 * unnamed > NOTABLE_UNNAMED_PERCENT * whole)
        warnings_add(&builder_weight(builder, id)->warnings, "unresolved",
                     "%.1f%% of all self weight is in code that the profiler did not name; record "
                     "again with an unstripped build, or with its debug symbols installed",
                     100 * unnamed / whole);
}

static void settle_column(struct builder *builder, weight_id id) {
    struct graph *graph = builder->graph;
    struct graph_column *column = &graph->columns.items[id];
    VECTOR_EXTEND(&column->self, builder->profile->frames.len);
    VECTOR_EXTEND(&column->edges, graph->edges.len);
    VECTOR_EXTEND(&column->totals, graph->functions.len);
    warn_of_unnamed(builder, id);
    double percent = bound_totals(builder, column);
    if (graph->totals_repeat && percent > NOTABLE_CYCLE_PERCENT)
        warnings_add(&builder_weight(builder, id)->warnings, "cycle-totals",
                     "functions that call each other in a cycle hold up to %.1f%%, and the file "
                     "counts nested calls again, so their totals may be too high (self weights "
                     "are right)",
                     percent);
}

// Each frame is a stack, with the same number.
static void add_single_frames(struct builder *builder) {
    const struct graph *graph = builder->graph;
    struct profile *profile = builder->profile;
    for (frame_id frame = 1; frame < profile->frames.len; frame++) {
        stack_id stack = stack_tree_append(&profile->stacks, 0, frame);
        const struct graph_function *function =
            &graph->functions.items[profile->frames.items[frame].site.function];
        struct sample sample = {.stack = stack,
                                .count = function->entry == frame ? function->calls : 0};
        for (; sample.column < graph->columns.len; sample.column++) {
            sample.weight = graph->columns.items[sample.column].self.items[frame];
            if (sample.weight != 0 || sample.count != 0)
                builder_add(builder, &sample);
        }
    }
}

static void hand_over_edges(struct graph *graph, struct edge_table *table) {
    const struct graph_function *functions = graph->functions.items;
    VECTOR_RESERVE(&table->list, graph->edges.len + graph->order.len);
    VECTOR_EACH (edge, &graph->edges) {
        bool in_cycle = functions[edge->caller].cycle == functions[edge->callee].cycle;
        VECTOR_PUSH(&table->list, (struct edge){edge->site, functions[edge->callee].entry,
                                                edge->calls, in_cycle && graph->edges_repeat});
    }
    VECTOR_EACH (id, &graph->order) {
        VECTOR_PUSH(&table->list,
                    (struct edge){.callee = functions[*id].entry, .calls = functions[*id].calls});
    }
    VECTOR_EACH (column, &graph->columns) {
        VECTOR_EACH (id, &graph->order) {
            VECTOR_PUSH(&column->edges, column->totals.items[*id]);
        }
        VECTOR_PUSH(&table->weights, column->edges);
        column->edges = (double_vector){0};
    }
}

static void fill_profile(struct builder *builder) {
    struct graph *graph = builder->graph;
    struct profile *profile = builder->profile;
    join_callees(graph, profile);
    add_missing_entries(builder);
    graph_find_cycles(graph);
    bool only_graphs = graph->files == profile->sources.len;
    bool spreads = !only_graphs || !builder_keeps(builder, KEEP_NO_STACKS);
    for (weight_id column = 0; column < graph->columns.len; column++) {
        settle_column(builder, column);
        if (spreads)
            graph_spread(builder, column);
    }
    if (!spreads)
        add_single_frames(builder);
    else
        warnings_add(&profile->warnings, "estimated-stacks",
                     "a call graph has no stacks, so these are estimates, made by sharing each "
                     "function's weight among its callers; 'top', 'calls' and 'annotate' give the "
                     "recorded figures%s",
                     only_graphs ? " when no filter is on stacks" : " of call graphs alone");
    if (only_graphs)
        hand_over_edges(graph, &profile->edges);
}

void graph_finish(struct builder *builder, bool read) {
    struct graph *graph = builder->graph;
    if (!graph)
        return;
    id_map_free(&graph->edge_numbers);
    id_map_free(&graph->first_spellings);
    if (read && graph->functions.len)
        fill_profile(builder);
    VECTOR_EACH (column, &graph->columns) {
        vector_free(&column->self);
        vector_free(&column->edges);
        vector_free(&column->totals);
    }
    vector_free(&graph->functions);
    vector_free(&graph->edges);
    vector_free(&graph->columns);
    vector_free(&graph->by_caller);
    vector_free(&graph->order);
    memory_free(graph);
    builder->graph = NULL;
}
