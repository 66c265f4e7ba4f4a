#include "output/flame/flame.h"
#include "names/short_name.h"

#include "analysis/grouping.h"
#include "output/flame/palette.h"

// A level of a frame at which a function occurs.
struct occurrence {
    const struct subset *subset; // NULL if no sample holds it, and its name must not be written
    frame_id frame;
    uint32_t level;
};

// Of runs that have the same stacks. `found` is by function id.
static void find_occurrences(const struct flame *flame, const struct flame_run *first,
                             const struct flame_run *last, struct occurrence *found) {
    const struct subset *subset = first->subset;
    OWNED bool *stack_held = NEW_ZEROED(bool, subset->node_count);
    OWNED bool *frame_held = NEW_ZEROED(bool, subset->frame_count);
    for (const struct flame_run *run = first; run <= last; run++) {
        const struct subset *each = run->subset;
        // On a page, a row whose samples cancel out has weight in a part of the time.
        for (size_t i = 0; i < each->row_count; i++)
            stack_held[each->rows[i].stack] |= flame->page || each->weights[i] != 0;
        for (size_t i = 0; each->edge_weights && i < each->profile->edges.list.len; i++)
            frame_held[each->profile->edges.list.items[i].callee] |= each->edge_weights[i] != 0;
    }
    for (size_t id = subset->node_count - 1; id > 0; id--) {
        stack_held[subset->nodes[id].parent] |= stack_held[id];
        frame_held[subset->nodes[id].frame] |= stack_held[id];
    }
    for (frame_id frame = 1; frame < subset->frame_count; frame++)
        for (uint32_t level = 0; frame_held[frame] && level < subset_depth(subset, frame); level++)
            found[subset_site(subset, frame, level)->function] =
                (struct occurrence){subset, frame, level};
}

static void add_root(struct flame *flame) {
    VECTOR_PUSH(&flame->groups, (struct flame_group){"", COLOR_NEUTRAL});
    VECTOR_PUSH(&flame->functions,
                (struct flame_function){"all", "all", "all", "", "", .color = COLOR_NEUTRAL});
}

static uint32_t *begin_run(struct flame *flame, enum side side, const struct subset *subset) {
    uint32_t *numbers = NEW_ZEROED(uint32_t, subset->profile->functions.len);
    double scale = flame->diff ? flame->diff->scales[side] : 1;
    VECTOR_PUSH(&flame->runs, (struct flame_run){subset, numbers, side, .scale = scale});
    flame->unit = subset->weight->unit;
    return numbers;
}

static void set_label(struct flame *flame, struct flame_function *function, const char *label) {
    function->label = function->caption = label;
    if (flame->full_names)
        return;
    // Kernel frames have a mark of their own.
    if (text_starts_with(text_of(label), "[kernel") && strchr(label, '!')) {
        function->caption = strchr(label, '!') + 1;
    } else if (strchr(label, '<')) {
        LOCAL_BUFFER(caption);
        short_name_append(&caption, text_of(label));
        function->caption = arena_copy(&flame->text, buffer_text(&caption));
    }
}

// The flame numbers its groups as `names` does.
static uint32_t group_named(struct flame *flame, struct string_pool *names, const char *name) {
    if (strcmp(name, "[unknown]") == 0)
        return 0;
    uint32_t group = string_pool_intern(names, text_of(name));
    if (group == flame->groups.len)
        VECTOR_PUSH(&flame->groups, (struct flame_group){arena_copy(&flame->text, text_of(name)),
                                                         palette_group(name)});
    return group;
}

// Groups the functions that occur in this run.
static void assign_groups(struct flame *flame, const struct flame_run *run,
                          const struct occurrence *occurrences, const u32_vector *held,
                          struct string_pool *names) {
    SCOPED(totals_free) struct totals groups = {0};
    SCOPED(grouping_free) struct grouping grouping = grouping_begin(run->subset, BY_CRATE, &groups);
    VECTOR_EACH (id, held) {
        struct occurrence at = occurrences[*id];
        if (at.subset != run->subset)
            continue;
        struct flame_function *function = &flame->functions.items[run->numbers[*id]];
        uint32_t index = grouping_assign(&grouping, at.frame, at.level);
        function->group = group_named(flame, names, groups.groups.items[index].name);
        function->color = function->group ? flame->groups.items[function->group].color
                                          : palette_name(function->name);
    }
}

static int compare_functions(const void *a, const void *b, const void *profile) {
    return function_compare(profile, *(const function_id *)a, *(const function_id *)b);
}

// Once the runs, which are all of one profile, have begun. `own` is by function id, or NULL.
static void add_functions(struct flame *flame, const struct labels *labels, const bool *own) {
    const struct profile *profile = flame->runs.items[0].subset->profile;
    OWNED struct occurrence *occurrences = NEW_ZEROED(struct occurrence, profile->functions.len);
    const struct flame_run *first = flame->runs.items;
    VECTOR_EACH (run, &flame->runs) {
        if (run != &VECTOR_LAST(&flame->runs) && run[1].subset->nodes == run->subset->nodes)
            continue;
        find_occurrences(flame, first, run, occurrences);
        first = run + 1;
    }
    SCOPED(vector_free) u32_vector held = {0};
    for (function_id id = 1; id < profile->functions.len; id++)
        if (occurrences[id].subset || (own && id == profile->other_function))
            VECTOR_PUSH(&held, id);
    VECTOR_SORT(&held, compare_functions, profile);

    add_root(flame);
    VECTOR_EACH (id, &held) {
        const struct function *source = &profile->functions.items[*id];
        struct flame_function function = {.name = profile_string(profile, source->name),
                                          .library = profile_library_name(profile, source->library),
                                          .file = profile_string(profile, source->file),
                                          .line = source->line,
                                          .color = COLOR_NEUTRAL,
                                          .is_own = own && own[*id]};
        set_label(flame, &function, labels->of_function[*id]);
        VECTOR_EACH (run, &flame->runs) {
            run->numbers[*id] = (uint32_t)flame->functions.len;
        }
        VECTOR_PUSH(&flame->functions, function);
    }
    SCOPED(string_pool_free) struct string_pool group_names = {0};
    VECTOR_EACH (run, &flame->runs) {
        assign_groups(flame, run, occurrences, &held, &group_names);
    }
}

void flame_set_subset(struct flame *flame, const struct subset *subset,
                      const struct labels *labels) {
    begin_run(flame, SIDE_AFTER, subset);
    add_functions(flame, labels, NULL);
}

void flame_set_page(struct flame *flame, const struct page_result *page) {
    flame->page = page;
    VECTOR_EACH (weight, &page->weights) {
        begin_run(flame, SIDE_AFTER, weight->query->subset);
    }
    add_functions(flame, query_labels(page->query), page->mine == MINE_OFFERED ? page->own : NULL);
}

void flame_compare(struct flame *flame, const struct diff *diff, const struct labels *labels) {
    flame->diff = diff;
    add_root(flame);
    VECTOR_EACH (change, &diff->changes) {
        struct flame_function function = {.name = change->name,
                                          .library = change->library,
                                          .file = change->file,
                                          .line = change->line,
                                          .color = COLOR_NEUTRAL,
                                          .change = change};
        set_label(flame, &function, labels->of_function[change - diff->changes.items]);
        VECTOR_PUSH(&flame->functions, function);
    }
    VECTOR_EACH (caller, &diff->callers) {
        if (diff->changes.items[caller->place].estimate.verdict == VERDICT_SAME)
            flame->functions.items[caller->place + 1].change = &caller->change;
    }
}

void flame_add_run(struct flame *flame, enum side side, const struct subset *subset) {
    size_t run = flame->runs.len;
    uint32_t *numbers = begin_run(flame, side, subset);
    for (function_id id = 1; id < subset->profile->functions.len; id++) {
        const struct change *change = diff_change_of(flame->diff, run, id);
        numbers[id] = change ? (uint32_t)(change - flame->diff->changes.items) + 1 : 0;
    }
}

void flame_free(struct flame *flame) {
    VECTOR_EACH (run, &flame->runs) {
        memory_free(run->numbers);
    }
    vector_free(&flame->runs);
    vector_free(&flame->scope);
    vector_free(&flame->functions);
    vector_free(&flame->groups);
    arena_free(&flame->text);
}
