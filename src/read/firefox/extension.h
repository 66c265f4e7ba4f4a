// What profq adds to the Firefox files that it writes: weights under their own names, and each
// sample's count, duration, CPU state and tags.
#pragma once

#include "model/firefox_extension.h"
#include "read/firefox/column.h"
#include "read/json_values.h"

struct saved_warning {
    const char *code;
    string_id message;
    size_t weight; // counted from 1; 0 if it concerns all
};

// From `meta`. A zeroed one is absent.
struct extension {
    bool has_times, unwound;
    double interval, duration; // nanoseconds
    struct saved_weight {
        string_id name;
        enum unit unit;
        enum count_kind count_kind;
        bool has_cpu;
    } weights[EXTENSION_WEIGHTS_MAX];
    size_t weight_count;
    u32_vector tag_sets;
    VECTOR(struct saved_warning) warnings;
};

void extension_parse(struct json *json, struct builder *builder, struct extension *extension);
void extension_free(struct extension *extension);

// From a library: sets its kind, and returns that of its addresses.
enum address_kind extension_parse_library(struct json *json, struct library *library);

// From a thread's samples. A null cell, or an absent column, stands for the usual value.
struct extension_columns {
    bool present;
    struct number_column traits[TRAIT_KINDS];
    struct number_column amounts[EXTENSION_WEIGHTS_MAX][AMOUNT_KINDS];
};

void extension_parse_columns(struct json *json, struct extension_columns *columns);
// Fails unless each column that is there has `len` cells.
void extension_check_columns(struct json *json, const struct extension_columns *columns,
                             size_t len);
void extension_columns_free(struct extension_columns *columns);
