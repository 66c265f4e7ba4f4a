#include "analysis/row_groups.h"

#include "base/buffer.h"
#include "select/row_costs.h"

static struct row_group labelled(struct arena *arena, const char *name, const char *id,
                                 const char *kind) {
    const char *label = !*id    ? (*name ? name : "[unnamed]")
                        : *name ? arena_printf(arena, "%s (%s)", name, id)
                                : arena_printf(arena, "%s %s", kind, id);
    return (struct row_group){label, name, id};
}

static struct row_group describe_thread(const struct profile *profile, thread_id id,
                                        struct arena *arena) {
    const struct thread *thread = &profile->threads.items[id];
    return labelled(arena, profile_string(profile, thread->name ? thread->name : thread->process),
                    profile_string(profile, thread->tid ? thread->tid : thread->pid), "thread");
}

const char *thread_label(const struct profile *profile, thread_id id, struct arena *arena) {
    return describe_thread(profile, id, arena).label;
}

static void group_threads(struct row_groups *groups, const struct profile *profile) {
    for (thread_id id = 0; id < profile->threads.len; id++) {
        groups->of_key[id] = id;
        VECTOR_PUSH(&groups->list, describe_thread(profile, id, &groups->text));
    }
}

// Groups with one label are one group.
static uint32_t add_group(struct row_groups *groups, struct string_pool *labels,
                          struct row_group group) {
    uint32_t index = string_pool_intern(labels, text_of(group.label)) - 1;
    if (index == groups->list.len)
        VECTOR_PUSH(&groups->list, group);
    return index;
}

// Where only some threads name their process, or none does, its first thread has its name.
static void group_processes(struct row_groups *groups, const struct profile *profile) {
    SCOPED(id_map_free) struct id_map name_of_pid = {0};
    VECTOR_EACH (thread, &profile->threads) {
        if (thread->pid && (thread->process || thread->tid == thread->pid))
            *id_map_at(&name_of_pid, thread->pid) =
                thread->process ? thread->process : thread->name;
    }
    SCOPED(string_pool_free) struct string_pool labels = {0};
    for (thread_id id = 0; id < profile->threads.len; id++) {
        const struct thread *thread = &profile->threads.items[id];
        string_id name = thread->process ? thread->process : id_map_get(&name_of_pid, thread->pid);
        groups->of_key[id] = add_group(groups, &labels,
                                       labelled(&groups->text, profile_string(profile, name),
                                                profile_string(profile, thread->pid), "process"));
    }
}

// A sample with several values for the key is in one group of them all, so that groups add up.
static void group_tags(struct row_groups *groups, const struct profile *profile, const char *key) {
    SCOPED(string_pool_free) struct string_pool labels = {0};
    LOCAL_BUFFER(values);
    for (tag_set_id id = 0; id < tag_table_count(&profile->tag_sets); id++) {
        struct tag_set set = tag_table_get(&profile->tag_sets, id);
        size_t found = 0;
        buffer_truncate(&values, 0);
        for (size_t i = 0; i < set.count; i++)
            if (text_is(profile_text(profile, set.tags[i].key), key))
                buffer_printf(&values, "%s%s", found++ ? ", " : "",
                              profile_string(profile, set.tags[i].value));
        const char *label = !found        ? "[none]"
                            : !values.len ? "[empty]"
                                          : arena_copy(&groups->text, buffer_text(&values));
        groups->of_key[id] = add_group(groups, &labels, (struct row_group){label, label, ""});
    }
}

static struct row_groups group_costs(const struct subset *subset) {
    struct row_groups groups = {.costs = row_costs_find(subset, NULL), .rows = subset->rows};
    for (enum cost cost = 0; cost < COST_COUNT; cost++)
        VECTOR_PUSH(&groups.list, (struct row_group){cost_name(cost), cost_name(cost), ""});
    return groups;
}

struct row_groups row_groups_make(const struct subset *subset, struct grouping_key key) {
    if (key.by == BY_COST)
        return group_costs(subset);
    const struct profile *profile = subset->profile;
    struct row_groups groups = {.by_tags = key.by == BY_TAG};
    groups.of_key = NEW_ARRAY(uint32_t, groups.by_tags ? tag_table_count(&profile->tag_sets)
                                                       : profile->threads.len);
    if (groups.by_tags)
        group_tags(&groups, profile, key.tag);
    else if (key.by == BY_PROCESS)
        group_processes(&groups, profile);
    else
        group_threads(&groups, profile);
    return groups;
}

void row_groups_free(struct row_groups *groups) {
    vector_free(&groups->list);
    memory_free(groups->of_key);
    memory_free(groups->costs);
    arena_free(&groups->text);
}

static void check_tag_key(const struct profile *profile, const char *key,
                          struct warnings *warnings) {
    enum { LISTED = 6 };
    SCOPED(id_map_free) struct id_map seen = {0};
    LOCAL_BUFFER(known);
    VECTOR_EACH (tag, &profile->tag_sets.tags) {
        if ((*id_map_at(&seen, tag->key))++)
            continue;
        if (text_is(profile_text(profile, tag->key), key))
            return;
        if (seen.len <= LISTED)
            buffer_printf(&known, "%s%.40s", known.len ? ", " : "",
                          profile_string(profile, tag->key));
    }
    warnings_add(warnings, "no-match", "--by tag:%s matches no sample; %s%s%s", key,
                 seen.len ? "the keys are: " : "the profile has no tags", buffer_string(&known),
                 seen.len > LISTED ? ", …" : "");
}

void row_groups_check(const struct subset *subset, struct grouping_key key,
                      struct warnings *warnings) {
    if (key.by == BY_TAG)
        check_tag_key(subset->profile, key.tag, warnings);
    if (key.by != BY_PROCESS)
        return;
    VECTOR_EACH (thread, &subset->profile->threads) {
        if (thread->process || thread->pid)
            return;
    }
    warnings_add(warnings, "no-match",
                 "--by process: the profile does not say which process ran; try --by thread, or "
                 "for perf script's text, print it with -F +pid");
}
