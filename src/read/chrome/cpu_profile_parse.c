#include "read/chrome/cpu_profile.h"

#include <math.h>

struct cpu_profile cpu_profile_empty(void) {
    return (struct cpu_profile){.start = NO_INSTANT, .end = NO_INSTANT};
}

void cpu_profile_parse_deltas(struct json *json, double_vector *deltas) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);) {
        int64_t plain;
        VECTOR_PUSH(deltas, json_take_plain_integer(json, &plain) ? (double)plain
                            : json_take_non_finite(json)
                                ? (double)NAN
                                : json_check_amount(json, json_double(json)));
    }
}

static void parse_samples(struct json *json, struct cpu_profile *profile) {
    profile->has_samples = json_enter_optional_array(json);
    while (profile->has_samples && json_next_item(json))
        VECTOR_PUSH(&profile->samples, json_integer(json));
}

// The old form has absolute times in place of deltas.
struct timestamps {
    struct instant first, latest;
    double_vector deltas;
};

static void parse_timestamps(struct json *json, struct timestamps *timestamps) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);) {
        struct instant time = json_instant(json);
        if (!instant_is_known(timestamps->first))
            timestamps->first = timestamps->latest = time;
        VECTOR_PUSH(&timestamps->deltas, instant_since(time, timestamps->latest));
        timestamps->latest = instant_is_known(time) ? time : timestamps->latest;
    }
}

static struct instant from_seconds(struct instant time) {
    enum { MICROSECONDS_PER_SECOND = 1000000 };
    int64_t whole = MIN(time.whole, INT64_MAX / MICROSECONDS_PER_SECOND);
    return (struct instant){whole * MICROSECONDS_PER_SECOND,
                            ((double)(time.whole - whole) + time.rest) * MICROSECONDS_PER_SECOND};
}

// The old form's start and end are in seconds.
static void upgrade_times(struct cpu_profile *profile, struct timestamps *timestamps) {
    profile->end = from_seconds(profile->end);
    profile->start = timestamps->deltas.len ? timestamps->first : from_seconds(profile->start);
    vector_free(&profile->deltas);
    profile->deltas = timestamps->deltas;
    timestamps->deltas = (double_vector){0};
}

void cpu_profile_parse(struct cpu_profile *profile, struct node_parser *parser) {
    struct json *json = &parser->json;
    struct timestamps timestamps = {.first = NO_INSTANT};
    bool nested = false;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "nodes")) {
            node_parser_read_list(parser, &profile->tree);
        } else if (text_is(key, "head")) {
            nested = true;
            node_parser_read_nested(parser, &profile->tree);
        } else if (text_is(key, "samples")) {
            parse_samples(json, profile);
        } else if (text_is(key, "timeDeltas")) {
            cpu_profile_parse_deltas(json, &profile->deltas);
        } else if (text_is(key, "timestamps")) {
            parse_timestamps(json, &timestamps);
        } else if (text_is(key, "startTime")) {
            profile->start = json_instant(json);
        } else if (text_is(key, "endTime")) {
            profile->end = json_instant(json);
        } else {
            json_skip(json);
        }
    }
    if (nested && !profile->samples.len) // the old form has the list even if none were recorded
        profile->has_samples = false;
    if (!profile->deltas.len && (nested || timestamps.deltas.len))
        upgrade_times(profile, &timestamps);
    vector_free(&timestamps.deltas);
}

void cpu_profile_append(struct cpu_profile *profile, struct cpu_profile *chunk) {
    node_tree_append(&profile->tree, &chunk->tree);
    VECTOR_EACH (id, &chunk->samples) {
        VECTOR_PUSH(&profile->samples, *id);
    }
    VECTOR_EACH (delta, &chunk->deltas) {
        VECTOR_PUSH(&profile->deltas, *delta);
    }
    cpu_profile_free(chunk);
}

void cpu_profile_free(struct cpu_profile *profile) {
    node_tree_free(&profile->tree);
    vector_free(&profile->samples);
    vector_free(&profile->deltas);
}
