// Each piece is listed in the few tree nodes that together make up its range. The pieces that cover
// an address are then those of the nodes above its leaf, however the ranges nest or overlap.
#include "symbols/jit/code_map.h"

#include "symbols/jit/jitdump.h"
#include "symbols/jit/perf_map.h"

struct code_node {
    size_t first; // of its run in `members`, which is oldest first
    uint32_t count;
    bool mixed; // its pieces differ in name
};

static int compare_numbers(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int compare_times(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct code_piece *)a)->time, ((const struct code_piece *)b)->time);
}

static uint64_t piece_end(const struct code_piece *piece) {
    return piece->start + MIN(piece->size, UINT64_MAX - piece->start);
}

// The node of the range that holds `address`, or 0 if it lies below them all.
static size_t leaf_of(const struct code_map *map, uint64_t address) {
    size_t low = 0;
    for (size_t high = map->bounds.len; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (map->bounds.items[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? map->bounds.len + low - 1 : 0;
}

static void collect_bounds(struct code_map *map) {
    u64_vector *bounds = &map->bounds;
    VECTOR_EACH (piece, &map->pieces) {
        VECTOR_PUSH(bounds, piece->start);
        VECTOR_PUSH(bounds, piece_end(piece));
    }
    VECTOR_SORT(bounds, compare_numbers, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < bounds->len; i++)
        if (!kept || bounds->items[i] != bounds->items[kept - 1])
            bounds->items[kept++] = bounds->items[i];
    bounds->len = kept;
}

// Called in two passes: the first counts each node's pieces, and the second, once `members` is
// allocated, stores them.
static void add_member(struct code_map *map, struct code_node *node, uint32_t piece) {
    if (map->members) {
        map->members[node->first + node->count] = piece;
        const struct code_piece *pieces = map->pieces.items;
        node->mixed |= pieces[piece].name != pieces[map->members[node->first]].name;
    }
    node->count++;
}

static void spread_pieces(struct code_map *map) {
    for (uint32_t i = 0; i < map->pieces.len; i++) {
        size_t low = leaf_of(map, map->pieces.items[i].start);
        size_t high = leaf_of(map, piece_end(&map->pieces.items[i]));
        for (; low < high; low /= 2, high /= 2) {
            if (low % 2)
                add_member(map, &map->nodes[low++], i);
            if (high % 2)
                add_member(map, &map->nodes[--high], i);
        }
    }
}

static void build_tree(struct code_map *map) {
    if (map->timed)
        VECTOR_SORT(&map->pieces, compare_times, NULL);
    collect_bounds(map);
    size_t node_count = 2 * map->bounds.len;
    map->nodes = NEW_ZEROED(struct code_node, node_count);
    spread_pieces(map);
    size_t member_count = 0;
    for (size_t i = 0; i < node_count; i++) {
        map->nodes[i].first = member_count;
        member_count += map->nodes[i].count;
        map->nodes[i].count = 0;
    }
    map->members = NEW_ARRAY(uint32_t, member_count);
    spread_pieces(map);
}

struct code_map *code_map_read(struct input *in) {
    struct code_map *map = NEW(struct code_map);
    map->path = arena_copy(&map->bytes, text_of(in->path));
    bool read = jitdump_sniff(in) ? jitdump_read(in, map) : perf_map_read(in, map);
    map->cut_short = map->cut_short || input_cut_cause(in);
    if (read && !error_is_set(in->err))
        build_tree(map);
    else
        code_map_drop(&map);
    return map;
}

void code_map_drop(struct code_map **handle) {
    struct code_map *map = *handle;
    if (!map)
        return;
    vector_free(&map->pieces);
    vector_free(&map->bounds);
    string_pool_free(&map->strings);
    arena_free(&map->bytes);
    memory_free(map->nodes);
    memory_free(map->members);
    memory_free(map);
    *handle = NULL;
}

void code_map_warn(const struct code_map *map, struct warnings *warnings) {
    if (map->skipped.count)
        warnings_add(warnings, "skipped-lines",
                     "%s: " SKIPPED_LINES_FORMAT "; a line is 'START SIZE name'", map->path,
                     SKIPPED_LINES_ARG(map->skipped));
    if (map->cut_short)
        warnings_add(warnings, "cut-short",
                     "%s: ends inside a record, so later code has no name; it was read that far",
                     map->path);
}

static const struct code_piece *newest_member(const struct code_map *map,
                                              const struct code_node *node, uint64_t time) {
    const uint32_t *members = map->members + node->first;
    size_t low = 0;
    for (size_t high = node->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (map->pieces.items[members[middle]].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &map->pieces.items[members[low - 1]] : NULL;
}

const struct code_piece *code_map_find_at(const struct code_map *map, uint64_t address,
                                          uint64_t time) {
    const struct code_piece *newest = NULL;
    for (size_t node = leaf_of(map, address); node; node /= 2) {
        const struct code_piece *piece = newest_member(map, &map->nodes[node], time);
        if (piece && (!newest || piece > newest))
            newest = piece;
    }
    return newest;
}

bool code_map_is_reused(const struct code_map *map, uint64_t address) {
    const struct code_piece *seen = NULL;
    for (size_t node = leaf_of(map, address); node; node /= 2) {
        const struct code_piece *piece = newest_member(map, &map->nodes[node], UINT64_MAX);
        if (!piece)
            continue;
        if (map->nodes[node].mixed || (seen && seen->name != piece->name))
            return true;
        seen = piece;
    }
    return false;
}

const struct code_line *code_piece_line(const struct code_piece *piece, uint64_t address) {
    size_t low = 0;
    for (size_t high = piece->line_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (piece->lines[middle].offset <= address - piece->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &piece->lines[low - 1] : NULL;
}
