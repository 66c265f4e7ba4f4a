#include "analysis/grouping.h"

#include "names/labels.h"
#include "names/package.h"

struct grouping grouping_begin(const struct subset *subset, enum group_by by,
                               struct totals *totals) {
    const struct profile *profile = subset->profile;
    if (by == BY_FUNCTION) {
        VECTOR_EXTEND(&totals->groups, profile->functions.len);
        for (function_id id = 0; id < profile->functions.len; id++) {
            totals->groups.items[id].name = profile_function_name(profile, id);
            totals->groups.items[id].function = id;
        }
    }
    struct grouping grouping = {.subset = subset, .by = by, .totals = totals};
    if (by == BY_CRATE)
        grouping.last_of_function = NEW_ZEROED(struct known_group, profile->functions.len);
    return grouping;
}

void grouping_free(struct grouping *grouping) {
    string_pool_free(&grouping->names);
    id_map_free(&grouping->known);
    memory_free(grouping->last_of_function);
    buffer_free(&grouping->scratch);
}

// Groups with one name are one group. `details` is kept if this one is new.
static uint32_t group_named(struct grouping *grouping, struct text name, struct group details) {
    struct totals *totals = grouping->totals;
    if (!name.len)
        name = text_of("[unknown]");
    uint32_t index = string_pool_intern(&grouping->names, name) - 1;
    if (index == totals->groups.len) {
        details.name = arena_copy(&totals->names, name);
        VECTOR_PUSH(&totals->groups, details);
    }
    return index;
}

static struct text library_or_mark(const struct profile *profile, const struct frame *frame) {
    if (frame->library)
        return text_of(profile_library_name(profile, frame->library));
    struct text name = text_of(profile_function_name(profile, frame->site.function));
    if (text_is(name, "[other]") || text_is(name, WAITING_NAME))
        return name;
    return text_of(frame->flags & FRAME_KERNEL ? "[kernel]"
                   : frame->flags & FRAME_JIT  ? "[jit]"
                                               : "");
}

static struct text category_of(const struct profile *profile, const struct frame *frame) {
    if (frame->category)
        return profile_text(profile, frame->category);
    if (profile_is_waiting(profile, frame->site.function))
        return text_of(WAITING_NAME);
    return text_of(frame->flags & FRAME_KERNEL ? "Kernel"
                   : frame->flags & FRAME_JIT  ? "JIT"
                                               : "User");
}

// Code without a line is still told apart by its function, and that by its library.
static uint32_t group_of_line(struct grouping *grouping, const struct site *site, string_id file) {
    const struct profile *profile = grouping->subset->profile;
    struct buffer *name = &grouping->scratch;
    buffer_truncate(name, 0);
    if (file && site->line) {
        buffer_add(name, profile_text(profile, file));
    } else {
        const char *library = label_library(profile, site->function);
        buffer_printf(name, "%s%s%s", library ? library : "", library ? "!" : "",
                      profile_function_name(profile, site->function));
    }
    if (site->line)
        buffer_printf(name, ":%u", site->line);
    else
        buffer_add_string(name, " (no line)");
    struct group details = {.function = site->function, .file = file, .line = site->line};
    return group_named(grouping, buffer_text(name), details);
}

static uint32_t find_group(struct grouping *grouping, const struct frame *frame,
                           const struct site *site, string_id file) {
    const struct profile *profile = grouping->subset->profile;
    struct text name = {0};
    switch (grouping->by) {
    case BY_LINE:
        return group_of_line(grouping, site, file);
    case BY_FILE:
        return group_named(grouping, profile_text(profile, file), (struct group){.file = file});
    case BY_CATEGORY:
        name = category_of(profile, frame);
        break;
    case BY_CRATE:
        if (!(frame->flags & (FRAME_KERNEL | FRAME_UNRESOLVED)))
            name = package_of_function(profile, site->function, &grouping->scratch);
        break;
    default:
        break;
    }
    return group_named(grouping, name.len ? name : library_or_mark(profile, frame),
                       (struct group){0});
}

uint32_t grouping_assign(void *context, frame_id id, uint32_t level) {
    struct grouping *grouping = context;
    const struct frame *frame = &grouping->subset->frames[id];
    const struct site *site = subset_site(grouping->subset, id, level);
    if (grouping->by == BY_FUNCTION)
        return site->function;
    if (grouping->by != BY_CRATE) {
        const struct function *functions = grouping->subset->profile->functions.items;
        return find_group(grouping, frame, site,
                          site->file ? site->file : functions[site->function].file);
    }
    // Finding a package parses a name, so it is done once for each function.
    uint32_t traits = frame->library << FRAME_FLAG_BITS | frame->flags;
    struct known_group *last = &grouping->last_of_function[site->function];
    if (LIKELY(last->number && last->traits == traits))
        return last->number - 1;
    uint64_t key = id_pair(site->function, traits);
    uint32_t known = id_map_get(&grouping->known, key);
    if (!known)
        *id_map_at(&grouping->known, key) = known = find_group(grouping, frame, site, 0) + 1;
    *last = (struct known_group){traits, known};
    return known - 1;
}
