// Which of a file's weights are kept, in which of the profile's columns, and which are empty.
#include "read/builder.h"

#include "base/nearest.h"
#include "model/recorded.h"

static size_t find_offer(const struct weight_offer *offers, size_t count, const char *name) {
    size_t at = 0;
    while (at < count && strcmp(offers[at].name, name) != 0)
        at++;
    return at;
}

static const char *how_to_record_waits(const char *format) {
    if (strcmp(format, "perf-data") == 0)
        return "add '-e sched:sched_switch --switch-events' to perf record, or use 'profq record'";
    if (strcmp(format, "perf-script") == 0)
        return "add '-e sched:sched_switch --switch-events' to perf record and "
               "--show-switch-events to perf script, or use 'profq record'";
    if (strcmp(format, "jfr") == 0)
        return "record with settings=profile, or with asprof's --wall";
    if (strcmp(format, "pprof") == 0)
        return "take Go's block or mutex profile, whose weight is 'delay'";
    return "use 'profq record'";
}

static bool refuse_weight(struct builder *builder, const struct weight_offer *offers,
                          size_t count) {
    LOCAL_BUFFER(known);
    struct nearest nearest = {.wanted = builder->options->weight};
    for (size_t i = 0; i < count; i++) {
        buffer_printf(&known, "%s%s", i ? ", " : "", offers[i].name);
        nearest_offer(&nearest, offers[i].name);
    }
    if (builder_wants_weight(builder, "wait") || builder_wants_weight(builder, "wall"))
        buffer_printf(&known, "; to see waiting, %s",
                      how_to_record_waits(builder_source(builder)->format));
    else
        nearest_describe(&nearest, &known);
    return error_set(builder->err, STATUS_USAGE, "%s: has no weight '%s'; it has: %s",
                     builder->path, nearest.wanted, buffer_string(&known));
}

// The offer that goes in column 0, or `count` if the file lacks the weight that was asked for.
static size_t find_default(const struct read_options *options, const struct weight_offer *offers,
                           size_t count, size_t own) {
    size_t wanted = options->weight ? find_offer(offers, count, options->weight) : own;
    if (wanted < count || !options->weight_may_fall_back)
        return wanted;
    size_t samples = find_offer(offers, count, "samples");
    return samples < count ? samples : own;
}

static struct weight_kind kind_of(struct builder *builder, struct weight_offer offer) {
    return (struct weight_kind){builder_string(builder, text_of(offer.name)), offer.unit};
}

static bool match_earlier_default(struct builder *builder, struct weight_kind kind) {
    const struct profile *profile = builder->profile;
    struct weight *earlier = builder_weight(builder, 0);
    const char *first_path = profile_string(profile, profile->sources.items[0].path);
    if (kind.unit != earlier->unit)
        return error_set(builder->err, STATUS_BAD_INPUT,
                         "%s: is in %s, but %s is in %s; choose a --weight that both have",
                         builder->path, unit_name(kind.unit), first_path, unit_name(earlier->unit));
    earlier->mixed |= kind.name != earlier->name;
    if (kind.name != earlier->name && kind.unit != UNIT_SAMPLES)
        builder_warn_of(builder, 0, "mixed-weights", "its weight '%s' was added to '%s' of %s",
                        profile_string(profile, kind.name), profile_string(profile, earlier->name),
                        first_path);
    return true;
}

bool builder_keeps_other_weight(const struct builder *builder, const char *name) {
    bool shows_causes = !strcmp(name, "wait") || !strcmp(name, "lock") || !strcmp(name, "alloc");
    bool shows_usage =
        !strcmp(name, "wall") && !builder->several_files && profile_is_recorded(builder->profile);
    return builder_keeps(builder, KEEP_ALL_WEIGHTS | (shows_causes ? KEEP_CAUSES : 0U) |
                                      (shows_usage ? KEEP_CPU : 0U));
}

weight_id builder_other_weight(struct builder *builder, const char *name) {
    if (!builder_keeps_other_weight(builder, name))
        return 0;
    string_id id = builder_string(builder, text_of(name));
    uint32_t *column = id_map_at(&builder->weight_of_name, id);
    if (!*column) {
        *column = profile_add_weight(builder->profile);
        builder_weight(builder, *column)->name = id;
    }
    return *column;
}

static void keep(struct builder *builder, weight_id column, struct weight_kind kind, size_t offer) {
    struct weight *weight = builder_weight(builder, column);
    if (builder->profile->sources.len == 1) {
        weight->name = kind.name;
        weight->unit = kind.unit;
    }
    VECTOR_LAST(&weight->parts).offered = kind.unit == weight->unit;
    VECTOR_PUSH(&builder->kept, (struct kept_weight){offer, column});
}

void builder_withdraw_offers(struct builder *builder) {
    builder->kept.len = builder->offers.len = builder->profile->offered.len = 0;
}

bool builder_offer_weights(struct builder *builder, const struct weight_offer *offers, size_t count,
                           size_t own) {
    struct profile *profile = builder->profile;
    size_t chosen = find_default(builder->options, offers, count, own);
    if (chosen == count)
        return refuse_weight(builder, offers, count);
    struct weight_kind default_kind = kind_of(builder, offers[chosen]);
    if (profile->sources.len > 1 && !match_earlier_default(builder, default_kind))
        return false;
    keep(builder, 0, default_kind, chosen);
    SCOPED(id_map_free) struct id_map seen = {0}; // of offers with one name, the first is meant
    for (size_t i = 0; i < count; i++) {
        struct weight_kind kind = kind_of(builder, offers[i]);
        VECTOR_PUSH(&builder->offers, (struct offered_weight){.name = kind.name});
        if (profile->sources.len == 1)
            VECTOR_PUSH(&profile->offered, kind);
        bool is_other = kind.name != default_kind.name && !(*id_map_at(&seen, kind.name))++;
        weight_id column = is_other ? builder_other_weight(builder, offers[i].name) : 0;
        if (column)
            keep(builder, column, kind, i);
    }
    return true;
}

void builder_note_data(struct builder *builder, const char *name) {
    VECTOR_EACH (offer, &builder->offers) {
        offer->has_data |= text_is(profile_text(builder->profile, offer->name), name);
    }
}

void builder_note_weights(struct builder *builder, const double *weights) {
    for (size_t i = 0; i < builder->offers.len; i++)
        builder->offers.items[i].has_data |= weights[i] != 0;
}

// Appends their names.
static void list_weights_with_data(struct builder *builder, struct buffer *names) {
    if (builder_part(builder, 0)->has_samples && builder->profile->samples.columns.items[0].held)
        builder_note_data(builder, "samples");
    VECTOR_EACH (kept, &builder->kept) {
        builder->offers.items[kept->offer].has_data =
            builder_part(builder, kept->column)->has_weight;
    }
    VECTOR_EACH (offer, &builder->offers) {
        if (offer->has_data)
            buffer_printf(names, "%s%s", names->len ? ", " : "",
                          profile_string(builder->profile, offer->name));
    }
}

void builder_warn_of_empty_weights(struct builder *builder) {
    LOCAL_BUFFER(names);
    list_weights_with_data(builder, &names);
    builder_source(builder)->has_samples |= names.len > 0;
    VECTOR_EACH (kept, &builder->kept) {
        const struct weight_part *part = builder_part(builder, kept->column);
        const char *name =
            profile_string(builder->profile, builder->offers.items[kept->offer].name);
        builder_source(builder)->has_samples |= part->has_samples;
        if (!part->has_weight && names.len)
            builder_warn_of(builder, kept->column, "empty-weight",
                            "its weight '%s' is empty; give --weight one that has data: %s", name,
                            names.data);
        else if (!part->has_weight && part->has_samples)
            builder_warn_of(builder, kept->column, "empty-weight",
                            "its weight '%s' is empty, since each sample weighs 0 or has no "
                            "stack; record with call stacks",
                            name);
    }
}
