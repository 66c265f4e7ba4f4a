#include "output/convert/flat.h"

struct flattening {
    struct flat *flat;
    const struct subset *subset;
    unsigned details;
    struct hash_index place_index;
    u32_vector levels;     // a run of places for each frame that was met, outermost first
    uint32_t *level_start; // by frame: where its run is, from 1
};

// A library's addresses are of one kind: that of the first that is met.
static uint64_t address_after(const struct flattening *work, const struct frame *frame,
                              const struct function *function) {
    if (!frame->library || frame->library != function->library || !frame->address_kind)
        return 0;
    uint16_t *kind = &work->flat->address_kinds[frame->library];
    *kind = *kind ? *kind : frame->address_kind;
    bool is_kept = work->details & WITH_ADDRESSES && *kind == frame->address_kind &&
                   frame->address < FLAT_ADDRESS_MAX;
    return is_kept ? frame->address + 1 : 0;
}

static struct place describe_level(const struct flattening *work, frame_id frame, uint32_t level) {
    const struct site *site = subset_site(work->subset, frame, level);
    const struct function *function = &work->subset->profile->functions.items[site->function];
    unsigned details = work->details;
    unsigned kept_flags = (details & WITH_INLINE_MARKS ? FRAME_INLINED : 0U) |
                          (details & WITH_CODE_KINDS ? FRAME_KERNEL | FRAME_JIT : 0U);
    struct place place = {.function = site->function,
                          .category =
                              details & WITH_CATEGORIES ? work->subset->frames[frame].category : 0,
                          .flags = subset_flags(work->subset, frame, level) & kept_flags};
    place.address_after = address_after(work, &work->subset->frames[frame], function);
    // No target can say that a line is in another file, such as a macro's.
    if (details & WITH_LINES && site->file == function->file)
        place.line = site->line;
    if (details & START_AS_LINE && function->by_position)
        place.line = function->line;
    return place;
}

static void note_function(struct flat *flat, function_id function) {
    if (flat->function_numbers[function])
        return;
    VECTOR_PUSH(&flat->functions, function);
    flat->function_numbers[function] = (uint32_t)flat->functions.len;
}

static uint32_t add_place(struct flattening *work, struct place place) {
    struct flat *flat = work->flat;
    struct hash_probe probe =
        hash_index_probe(&work->place_index, hash_bytes(&place, sizeof place));
    for (uint32_t id; (id = hash_probe_next(&probe));)
        if (memcmp(&flat->places.items[id], &place, sizeof place) == 0)
            return id;
    hash_probe_insert(&probe, (uint32_t)flat->places.len);
    VECTOR_PUSH(&flat->places, place);
    note_function(flat, place.function);
    return (uint32_t)flat->places.len - 1;
}

static stack_id add_frame(struct flattening *work, stack_id stack, frame_id frame) {
    uint32_t depth = subset_depth(work->subset, frame);
    if (!work->level_start[frame]) {
        work->level_start[frame] = (uint32_t)work->levels.len;
        for (uint32_t level = 0; level < depth; level++)
            VECTOR_PUSH(&work->levels, add_place(work, describe_level(work, frame, level)));
    }
    const uint32_t *places = work->levels.items + work->level_start[frame];
    for (uint32_t level = 0; level < depth; level++)
        stack = stack_tree_child(&work->flat->stacks, stack, places[level]);
    return stack;
}

static bool is_kept(const struct flattening *work, size_t row) {
    return work->subset->weights[row] != 0 || work->details & WITH_WEIGHTLESS;
}

static struct flat_row describe_row(const struct flattening *work, size_t index, stack_id stack) {
    const struct subset *subset = work->subset;
    const struct row *row = &subset->rows[index];
    struct row kept = row_make(stack, work->details & WITH_THREADS ? row->thread : 0,
                               work->details & WITH_TAGS ? row_tags(row) : 0,
                               work->details & WITH_STATES ? row_state(row) : CPU_UNKNOWN);
    return (struct flat_row){kept.thread,           stack,
                             kept.traits,           subset->weights[index],
                             subset->counts[index], subset->cpu ? subset->cpu[index] : 0};
}

static void add_rows(struct flattening *work) {
    const struct subset *subset = work->subset;
    // First whether a node is used, then what it became.
    OWNED stack_id *stacks = NEW_ZEROED(stack_id, subset->node_count);
    for (size_t i = 0; i < subset->row_count; i++)
        stacks[subset->rows[i].stack] |= is_kept(work, i);
    for (size_t id = subset->node_count - 1; id > 0; id--)
        stacks[subset->nodes[id].parent] |= stacks[id];
    stacks[0] = 0;
    for (size_t id = 1; id < subset->node_count; id++)
        if (stacks[id])
            stacks[id] = add_frame(work, stacks[subset->nodes[id].parent], subset->nodes[id].frame);
    if (work->details & BY_SAMPLE)
        VECTOR_PUSH(&work->flat->row_stacks, NEW_ARRAY(stack_id, subset->row_count));
    for (size_t i = 0; i < subset->row_count; i++) {
        stack_id stack = stacks[subset->rows[i].stack];
        if (work->details & BY_SAMPLE)
            VECTOR_LAST(&work->flat->row_stacks)[i] = stack;
        else if (is_kept(work, i))
            VECTOR_PUSH(&work->flat->rows, describe_row(work, i, stack));
    }
}

static int compare_places(const void *a, const void *b, const void *context) {
    const struct flat *flat = context;
    const struct place *left = &flat->places.items[*(const uint32_t *)a];
    const struct place *right = &flat->places.items[*(const uint32_t *)b];
    int by_name = strcmp(profile_function_name(flat->profile, left->function),
                         profile_function_name(flat->profile, right->function));
    return by_name ? by_name : COMPARE(left->line, right->line);
}

// Every node but the empty stack, by the name of its place. There are far fewer places than nodes,
// so only those are compared.
static stack_id *nodes_by_name(const struct flat *flat) {
    const struct stack_node *nodes = flat->stacks.nodes.items;
    OWNED uint32_t *places = NEW_ARRAY(uint32_t, flat->places.len);
    for (uint32_t id = 0; id < flat->places.len; id++)
        places[id] = id;
    sort_items(places, flat->places.len, sizeof *places, compare_places, flat);
    OWNED uint32_t *ends = NEW_ZEROED(uint32_t, flat->places.len);
    for (size_t id = 1; id < flat->stacks.nodes.len; id++)
        ends[nodes[id].frame]++;
    for (size_t i = 1; i < flat->places.len; i++)
        ends[places[i]] += ends[places[i - 1]];
    stack_id *sorted = NEW_ZEROED(stack_id, flat->stacks.nodes.len);
    for (stack_id id = (stack_id)flat->stacks.nodes.len - 1; id > 0; id--)
        sorted[--ends[nodes[id].frame]] = id;
    return sorted;
}

// Each node's position in a depth-first walk that visits callees by name.
static uint32_t *walk_positions(const struct flat *flat) {
    const struct stack_node *nodes = flat->stacks.nodes.items;
    size_t count = flat->stacks.nodes.len;
    // A node's number of descendants, then its distance from its parent, and last its position.
    uint32_t *positions = NEW_ZEROED(uint32_t, count);
    for (size_t id = count - 1; id > 0; id--)
        positions[nodes[id].parent] += positions[id] + 1;
    OWNED stack_id *sorted = nodes_by_name(flat);
    OWNED uint32_t *taken = NEW_ZEROED(uint32_t, count);
    for (size_t i = 0; i + 1 < count; i++) {
        stack_id id = sorted[i];
        uint32_t size = positions[id] + 1;
        positions[id] = taken[nodes[id].parent] + 1;
        taken[nodes[id].parent] += size;
    }
    positions[0] = 0;
    for (size_t id = 1; id < count; id++)
        positions[id] += positions[nodes[id].parent];
    return positions;
}

static int compare_rows(const void *a, const void *b, const void *context) {
    const struct flat_row *left = a;
    const struct flat_row *right = b;
    const uint32_t *positions = context;
    if (left->thread != right->thread)
        return COMPARE(left->thread, right->thread);
    return left->stack != right->stack ? COMPARE(positions[left->stack], positions[right->stack])
                                       : COMPARE(left->traits, right->traits);
}

static void merge_rows(struct flat *flat) {
    OWNED uint32_t *positions = walk_positions(flat);
    VECTOR_SORT(&flat->rows, compare_rows, positions);
    size_t len = 0;
    VECTOR_EACH (row, &flat->rows) {
        struct flat_row *last = len ? &flat->rows.items[len - 1] : NULL;
        if (last && last->thread == row->thread && last->stack == row->stack &&
            last->traits == row->traits) {
            last->weight += row->weight;
            last->count += row->count;
            last->cpu += row->cpu;
        } else {
            flat->rows.items[len++] = *row;
        }
    }
    flat->rows.len = len;
}

static void find_shared_names(struct flat *flat) {
    size_t string_count = string_pool_count(&flat->profile->strings);
    OWNED bool *seen = NEW_ZEROED(bool, string_count);
    flat->name_is_shared = NEW_ZEROED(bool, string_count);
    VECTOR_EACH (function, &flat->functions) {
        string_id name = flat->profile->functions.items[*function].name;
        flat->name_is_shared[name] = seen[name];
        seen[name] = true;
    }
}

struct flat flat_make(const struct subset *const *subsets, size_t count, unsigned details) {
    const struct profile *profile = subsets[0]->profile;
    struct flat flat = {.profile = profile,
                        .weight = subsets[0]->weight,
                        .function_numbers = NEW_ZEROED(uint32_t, profile->functions.len),
                        .address_kinds = NEW_ZEROED(uint16_t, profile->libraries.len)};
    VECTOR_EXTEND(&flat.places, 1);
    stack_tree_init(&flat.stacks);
    struct flattening work = {.flat = &flat, .details = details};
    VECTOR_EXTEND(&work.levels, 1);
    for (size_t i = 0; i < count; i++) {
        OWNED uint32_t *level_start = NEW_ZEROED(uint32_t, subsets[i]->frame_count);
        work.subset = subsets[i];
        work.level_start = level_start;
        add_rows(&work);
    }
    hash_index_free(&work.place_index);
    vector_free(&work.levels);
    stack_tree_seal(&flat.stacks);
    if (flat.rows.len)
        merge_rows(&flat);
    find_shared_names(&flat);
    return flat;
}

void flat_free(struct flat *flat) {
    vector_free(&flat->places);
    stack_tree_free(&flat->stacks);
    vector_free(&flat->rows);
    vector_free(&flat->functions);
    memory_free(flat->function_numbers);
    memory_free(flat->name_is_shared);
    memory_free(flat->address_kinds);
    VECTOR_EACH (stacks, &flat->row_stacks) {
        memory_free(*stacks);
    }
    vector_free(&flat->row_stacks);
}

struct text flat_origin(const struct flat *flat, const struct function *function) {
    if (function->file || !flat->name_is_shared[function->name])
        return profile_text(flat->profile, function->file);
    return text_of(profile_library_name(flat->profile, function->library));
}

void flat_path(const struct flat *flat, stack_id stack, u32_vector *places) {
    const struct stack_node *nodes = flat->stacks.nodes.items;
    places->len = 0;
    for (; stack; stack = nodes[stack].parent)
        VECTOR_PUSH(places, nodes[stack].frame);
    for (size_t low = 0, high = places->len; low + 1 < high; low++, high--) {
        uint32_t outer = places->items[high - 1];
        places->items[high - 1] = places->items[low];
        places->items[low] = outer;
    }
}

size_t flat_thread_end(const struct flat *flat, size_t first) {
    size_t end = first;
    while (end < flat->rows.len && flat->rows.items[end].thread == flat->rows.items[first].thread)
        end++;
    return end;
}
