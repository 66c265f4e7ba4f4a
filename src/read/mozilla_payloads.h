// The `data` of markers, which Firefox's raw format and the processed one spell alike. Parsing them
// does not touch the builder.
#pragma once

#include "base/vector.h"
#include "io/json.h"

enum payload_type {
    PAYLOAD_OTHER,
    PAYLOAD_TRACING,    // before markers had phases, a start or an end
    PAYLOAD_NETWORK,    // one of a request's two halves
    PAYLOAD_IPC,        // one of up to five steps of a message
    PAYLOAD_ALLOCATION, // a sample in a marker's place
    PAYLOAD_LABELLED,   // its label says more than the marker's name
};

struct marker_payload {
    size_t row;
    double start, end;  // milliseconds, or NAN
    uint64_t key;       // that the parts of one request or message share
    uint64_t peer;      // the hash of the other process's pid
    double label_index; // among the thread's strings; NAN if the label is in `labels`
    size_t label_at, label_len;
    enum payload_type type;
    bool opens, closes;
    bool sending, sync, transfer_starts, transfer_ends;
};

struct marker_payloads {
    VECTOR(struct marker_payload) list; // by row; only those that bear on a marker's name or times
    struct buffer labels;
};

// Reads any value as the payload of this row.
void marker_payloads_parse(struct marker_payloads *payloads, struct json *json, size_t row);
void marker_payloads_free(struct marker_payloads *payloads);
