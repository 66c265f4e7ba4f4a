// Each type of marker has its own members, so one of an unexpected type is passed over.
#include "read/mozilla_payloads.h"

#include "base/hash.h"

#include <math.h>

enum member {
    MEMBER_TYPE,
    MEMBER_START_TIME,
    MEMBER_END_TIME,
    MEMBER_NAME,
    MEMBER_EVENT_TYPE,
    MEMBER_INTERVAL,
    MEMBER_STATUS,
    MEMBER_ID,
    MEMBER_SEQUENCE,
    MEMBER_MESSAGE_TYPE,
    MEMBER_OTHER_PID,
    MEMBER_DIRECTION,
    MEMBER_PHASE,
    MEMBER_SYNC,
    MEMBER_COUNT,
};

static const char *const member_keys[MEMBER_COUNT] = {
    "type", "startTime",    "endTime",     "name",     "eventType", "interval", "status",
    "id",   "messageSeqno", "messageType", "otherPid", "direction", "phase",    "sync"};

static enum payload_type type_of(struct text name) {
    static const struct {
        const char *name;
        enum payload_type type;
    } types[] = {{"tracing", PAYLOAD_TRACING},
                 {"Network", PAYLOAD_NETWORK},
                 {"IPC", PAYLOAD_IPC},
                 {"JS allocation", PAYLOAD_ALLOCATION},
                 {"Native allocation", PAYLOAD_ALLOCATION},
                 {"UserTiming", PAYLOAD_LABELLED},
                 {"SimpleMarker", PAYLOAD_LABELLED},
                 {"Text", PAYLOAD_LABELLED},
                 {"DOMEvent", PAYLOAD_LABELLED}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_is(name, types[i].name))
            return types[i].type;
    return PAYLOAD_OTHER;
}

static double number_of(struct text spelled) {
    double number;
    return text_to_double(spelled, &number) ? number : (double)NAN;
}

static void take_scalar(struct marker_payload *payload, enum member member, struct text value,
                        bool quoted, struct buffer *labels) {
    if (member == MEMBER_TYPE) {
        payload->type = type_of(value);
    } else if (member == MEMBER_START_TIME || member == MEMBER_END_TIME) {
        *(member == MEMBER_START_TIME ? &payload->start : &payload->end) = number_of(value);
    } else if (member == MEMBER_NAME || member == MEMBER_EVENT_TYPE) {
        payload->label_index = quoted ? (double)NAN : number_of(value);
        buffer_truncate(labels, payload->label_at);
        buffer_add(labels, value);
    } else if (member == MEMBER_INTERVAL || member == MEMBER_STATUS) {
        payload->opens = text_is(value, "start") || text_is(value, "STATUS_START");
        payload->closes = text_is(value, "end");
    } else if (member == MEMBER_OTHER_PID) {
        payload->peer = hash_bytes(value.data, value.len);
    } else if (member == MEMBER_DIRECTION) {
        payload->sending = text_is(value, "sending");
    } else if (member == MEMBER_PHASE) {
        payload->transfer_starts = text_is(value, "transferStart");
        payload->transfer_ends = text_is(value, "transferEnd");
    } else {
        payload->key += hash_pair(hash_bytes(value.data, value.len), member); // in any order
    }
}

void marker_payloads_parse(struct marker_payloads *payloads, struct json *json, size_t row) {
    if (json_peek(json) != '{') {
        json_skip(json);
        return;
    }
    struct buffer *labels = &payloads->labels;
    struct marker_payload payload = {
        .row = row, .start = NAN, .end = NAN, .label_index = NAN, .label_at = labels->len};
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        enum member member = 0;
        while (member < MEMBER_COUNT && !text_is(key, member_keys[member]))
            member++;
        char first = json_peek(json);
        if (member == MEMBER_SYNC && first == 't')
            payload.sync = json_bool(json);
        else if (member < MEMBER_SYNC && (first == '"' || first == '-' || char_is_digit(first)))
            take_scalar(&payload, member, json_scalar_text(json), first == '"', labels);
        else
            json_skip(json);
    }
    if (payload.type != PAYLOAD_LABELLED)
        buffer_truncate(labels, payload.label_at);
    payload.label_len = labels->len - payload.label_at;
    if (payload.type != PAYLOAD_OTHER || !isnan(payload.start))
        VECTOR_PUSH(&payloads->list, payload);
}

void marker_payloads_free(struct marker_payloads *payloads) {
    vector_free(&payloads->list);
    buffer_free(&payloads->labels);
}
