#include "analysis/diff/run_totals.h"

#include "analysis/edge_totals.h"

// A link is an entry, or past their number a nested total. A family is the entries that matching
// may put in one row.
static const uint32_t NO_LINK = UINT32_MAX;

struct opening {
    uint32_t family, outer, end;
};

struct walk {
    struct diff_run *run;
    u32_vector family_of_entry, open_until; // by entry
    u32_vector innermost;                   // by family: its open link
    VECTOR(struct opening) openings;
    struct id_map nested_numbers; // from 1, by outer link and entry
};

static void walk_free(struct walk *walk) {
    vector_free(&walk->family_of_entry);
    vector_free(&walk->open_until);
    vector_free(&walk->innermost);
    vector_free(&walk->openings);
    id_map_free(&walk->nested_numbers);
}

static const struct run_entry *entry_of_link(const struct diff_run *run, uint32_t link) {
    size_t count = run->entries.len;
    return &run->entries.items[link < count ? link : run->nested.items[link - count].entry];
}

static uint32_t outer_link(const struct diff_run *run, uint32_t link) {
    return link < run->entries.len ? NO_LINK : run->nested.items[link - run->entries.len].outer;
}

// Addresses and libraries may be renamed in matching; the others keep their keys.
static void find_families(struct walk *walk) {
    SCOPED(id_map_free) struct id_map numbers = {0};
    VECTOR_EACH (entry, &walk->run->entries) {
        uint32_t *number =
            id_map_at(&numbers, entry->is_address || entry->is_library ? 0 : entry->key);
        if (!*number) {
            VECTOR_PUSH(&walk->innermost, NO_LINK);
            *number = (uint32_t)walk->innermost.len;
        }
        VECTOR_PUSH(&walk->family_of_entry, *number - 1);
    }
    VECTOR_EXTEND(&walk->open_until, walk->run->entries.len);
}

static uint32_t add_total(struct walk *walk, uint32_t outer, uint32_t entry, struct measure total) {
    struct diff_run *run = walk->run;
    if (outer == NO_LINK) {
        measure_add(&run->entries.items[entry].total, total);
        return entry;
    }
    uint32_t *number = id_map_at(&walk->nested_numbers, id_pair(outer, entry));
    if (!*number) {
        VECTOR_PUSH(&run->nested, (struct nested_total){entry, outer, {0, 0}});
        *number = (uint32_t)run->nested.len;
    }
    measure_add(&run->nested.items[*number - 1].total, total);
    return (uint32_t)run->entries.len + *number - 1;
}

// The addresses of one library are either one row or all apart, so the outermost speaks for them
// all. Otherwise a profile without symbols would have a link for each of its stacks.
static bool share_their_fate(const struct run_entry *a, const struct run_entry *b) {
    return a->is_address && b->is_address && a->stable_library == b->stable_library &&
           a->key_file == b->key_file;
}

static void open_entry(struct walk *walk, uint32_t entry, uint32_t end, struct measure total) {
    uint32_t family = walk->family_of_entry.items[entry];
    uint32_t outer = walk->innermost.items[family];
    uint32_t link = add_total(walk, outer, entry, total);
    walk->open_until.items[entry] = end;
    if (outer != NO_LINK &&
        share_their_fate(entry_of_link(walk->run, outer), &walk->run->entries.items[entry]))
        return;
    VECTOR_PUSH(&walk->openings, (struct opening){family, outer, end});
    walk->innermost.items[family] = link;
}

// A call graph has no build ids, so a library's addresses will be one row. The first has its total.
static void measure_edges(struct diff_run *run, const struct subset *subset,
                          const struct frame_entries *frames) {
    SCOPED(id_map_free) struct id_map first_address = {0}; // from 1
    OWNED uint32_t *groups = NEW_ARRAY(uint32_t, frames->entries.len);
    for (size_t at = 0; at < frames->entries.len; at++) {
        groups[at] = frames->entries.items[at];
        const struct run_entry *entry = &run->entries.items[groups[at]];
        if (!entry->is_address)
            continue;
        uint32_t *first =
            id_map_at(&first_address, id_pair(entry->stable_library, entry->key_file));
        *first = *first ? *first : groups[at] + 1;
        groups[at] = *first - 1;
    }
    OWNED double *totals = edge_totals_by_group(subset, groups, run->entries.len);
    for (size_t at = 0; at < run->entries.len; at++)
        run->entries.items[at].total.weight = totals[at];
}

void run_totals_measure(struct diff_run *run, const struct subset *subset,
                        const struct frame_entries *frames, struct measure *by_stack) {
    if (subset->edge_weights) {
        measure_edges(run, subset, frames);
        return;
    }
    for (size_t id = subset->node_count; id-- > 1;)
        measure_add(&by_stack[subset->nodes[id].parent], by_stack[id]);
    SCOPED(walk_free) struct walk walk = {.run = run};
    find_families(&walk);
    if (!walk.family_of_entry.items)
        return;
    const struct stack_order *order = subset_order(subset);
    const uint32_t *first = frames->first.items;
    for (uint32_t position = 1; position < subset->node_count; position++) {
        while (walk.openings.len && VECTOR_LAST(&walk.openings).end <= position) {
            struct opening closed = walk.openings.items[--walk.openings.len];
            walk.innermost.items[closed.family] = closed.outer;
        }
        struct ordered_node node = stack_order_at(order, position);
        for (uint32_t at = first[node.frame]; at < first[node.frame + 1]; at++)
            if (position >= walk.open_until.items[frames->entries.items[at]])
                open_entry(&walk, frames->entries.items[at], node.end, by_stack[node.id]);
    }
}

void run_totals_read(const struct diff_run *run, uint32_t number, struct reading_table *table) {
    VECTOR_EACH (entry, &run->entries) {
        VECTOR_PUSH(&table->readings, (struct reading){entry->row, number, entry->total});
    }
    VECTOR_EACH (nested, &run->nested) {
        uint32_t row = run->entries.items[nested->entry].row;
        uint32_t link = nested->outer;
        while (link != NO_LINK && entry_of_link(run, link)->row != row)
            link = outer_link(run, link);
        if (link == NO_LINK)
            VECTOR_PUSH(&table->readings, (struct reading){row, number, nested->total});
    }
}
