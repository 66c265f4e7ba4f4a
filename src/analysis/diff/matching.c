#include "analysis/diff/matching.h"

#include "names/stable_name.h"

// Namesakes are split by each of these in turn; by folders from the innermost outwards.
enum step { STEP_LIBRARY, STEP_SIGNATURE, STEP_FILE, STEP_FOLDER, STEP_POSITION, STEP_DONE };
enum { BOTH_SIDES = 1 << SIDE_BEFORE | 1 << SIDE_AFTER };
enum { UNMISSABLE_SAMPLES = 10 }; // chance puts so many all on one side once in 500 times
static const uint64_t UNPAIRED = UINT64_MAX;

struct member {
    struct identity *identity;
    uint64_t key;     // for the split at hand
    struct text path; // what is left of its file's
};

// Members that are alike so far. Sorting is stable, so they stay in the order of their runs.
struct family {
    struct member *members;
    size_t count;
    enum step next;
};

struct matcher {
    struct string_pool *strings;
    VECTOR(struct family) waiting;
    struct buffer scratch;
};

static int compare_keys(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct member *)a)->key, ((const struct member *)b)->key);
}

static void split_by_keys(struct matcher *matcher, struct family family, enum step next) {
    sort_items(family.members, family.count, sizeof *family.members, compare_keys, NULL);
    for (size_t from = 0, to = 0; from < family.count; from = to) {
        while (to < family.count && family.members[to].key == family.members[from].key)
            to++;
        bool lumped = family.members[from].key == UNPAIRED;
        VECTOR_PUSH(&matcher->waiting,
                    (struct family){family.members + from, to - from, lumped ? STEP_DONE : next});
    }
}

static uint64_t detail_of(const struct identity *identity, enum step step) {
    return step == STEP_LIBRARY     ? identity->library
           : step == STEP_SIGNATURE ? identity->signature
           : step == STEP_POSITION  ? id_pair(identity->line, identity->column)
                                    : identity->file;
}

// Only where it is needed, and not if a run lacks the detail, as one in another format may.
static bool should_split(struct family family) {
    bool needed = family.members[0].identity->nameless && family.next <= STEP_FILE;
    for (size_t from = 0, to = 0; from < family.count; from = to) {
        const struct identity *first = family.members[from].identity;
        bool known = false;
        for (; to < family.count && family.members[to].identity->run == first->run; to++) {
            uint64_t detail = detail_of(family.members[to].identity, family.next);
            known = known || detail;
            needed = needed || detail != detail_of(first, family.next);
        }
        if (!known)
            return false;
    }
    return needed;
}

// Keys each member by the last part of its path, which is used up. False if none had one.
static bool key_by_path(struct matcher *matcher, struct family family) {
    bool any = false;
    for (struct member *member = family.members; member < family.members + family.count; member++) {
        struct text *path = &member->path;
        any = any || path->len;
        size_t start = path->len;
        while (start && path->data[start - 1] != '/' && path->data[start - 1] != '\\')
            start--;
        buffer_truncate(&matcher->scratch, 0);
        stable_file_name(&matcher->scratch, text_after(*path, start));
        member->key = string_pool_intern(matcher->strings, buffer_text(&matcher->scratch));
        path->len = start ? start - 1 : 0;
    }
    return any;
}

// If each side has keys that the other lacks, something was moved: gives all those one key.
static bool lump_unpaired(struct family family) {
    SCOPED(id_map_free) struct id_map sides_of_key = {0};
    for (size_t i = 0; i < family.count; i++)
        *id_map_at(&sides_of_key, family.members[i].key) |= 1U << family.members[i].identity->side;
    uint32_t unpaired_sides = 0;
    for (size_t i = 0; i < family.count; i++) {
        uint32_t sides = id_map_get(&sides_of_key, family.members[i].key);
        unpaired_sides |= sides == BOTH_SIDES ? 0 : sides;
    }
    for (size_t i = 0; i < family.count && unpaired_sides == BOTH_SIDES; i++)
        if (id_map_get(&sides_of_key, family.members[i].key) != BOTH_SIDES)
            family.members[i].key = UNPAIRED;
    return unpaired_sides == BOTH_SIDES;
}

// What the runs hold at one position of a file.
struct position {
    unsigned sides;
    double samples;
};

// Each side has positions that the other lacks even in an unchanged file, since small functions go
// unsampled. It has changed if they hold most of its samples, or are too large to have been missed.
static bool code_has_moved(struct family family) {
    SCOPED(id_map_free) struct id_map number_of_key = {0};
    OWNED struct position *positions = NEW_ZEROED(struct position, family.count);
    uint32_t count = 0;
    for (struct member *member = family.members; member < family.members + family.count; member++) {
        uint32_t *number = id_map_at(&number_of_key, member->key);
        *number = *number ? *number : ++count;
        positions[*number - 1].sides |= 1U << member->identity->side;
        positions[*number - 1].samples += (double)member->identity->samples;
    }
    unsigned with_unpaired = 0;
    unsigned with_large = 0;
    double paired_lead = 0;
    for (const struct position *position = positions; position < positions + count; position++) {
        unsigned sides = position->sides == BOTH_SIDES ? 0 : position->sides;
        with_unpaired |= sides;
        with_large |= position->samples >= UNMISSABLE_SAMPLES ? sides : 0;
        paired_lead += sides ? -position->samples : position->samples;
    }
    return with_large == BOTH_SIDES || (with_unpaired == BOTH_SIDES && paired_lead <= 0);
}

// Returns false if the family's next step leaves it whole.
static bool split(struct matcher *matcher, struct family family) {
    if (!should_split(family))
        return false;
    if (family.next == STEP_FILE || family.next == STEP_FOLDER) {
        if (!key_by_path(matcher, family))
            return false;
        if (family.next == STEP_FOLDER)
            lump_unpaired(family);
        split_by_keys(matcher, family, STEP_FOLDER);
        return true;
    }
    for (size_t i = 0; i < family.count; i++)
        family.members[i].key = detail_of(family.members[i].identity, family.next);
    // Once code has moved, even equal positions may belong to different functions.
    if (family.next == STEP_POSITION && code_has_moved(family))
        return false;
    if (family.next == STEP_SIGNATURE)
        lump_unpaired(family);
    split_by_keys(matcher, family, family.next + 1);
    return true;
}

size_t matching_assign_rows(struct identity *identities, size_t count,
                            struct string_pool *strings) {
    OWNED struct member *members = NEW_ARRAY(struct member, count);
    for (size_t i = 0; i < count; i++)
        members[i] = (struct member){&identities[i], identities[i].name,
                                     string_pool_get(strings, identities[i].file)};
    struct matcher matcher = {.strings = strings};
    split_by_keys(&matcher, (struct family){members, count, STEP_LIBRARY}, STEP_LIBRARY);
    uint32_t rows = 0;
    while (matcher.waiting.len) {
        struct family family = matcher.waiting.items[--matcher.waiting.len];
        while (family.next != STEP_DONE && !split(&matcher, family))
            family.next++;
        if (family.next != STEP_DONE)
            continue;
        for (size_t i = 0; i < family.count; i++)
            family.members[i].identity->row = rows;
        rows++;
    }
    vector_free(&matcher.waiting);
    buffer_free(&matcher.scratch);
    return rows;
}
