#include "read/firefox/extension.h"

static size_t find_word(const char *const *words, size_t count, struct text word) {
    size_t at = 0;
    while (at < count && !text_is(word, words[at]))
        at++;
    return at;
}

// A later profq may save codes that this one does not know.
static void parse_warnings(struct json *json, struct builder *builder, struct extension *extension,
                           size_t weight) {
    size_t known = COUNT_OF(extension_warning_codes);
    for (json_enter_array(json); json_next_item(json);) {
        struct saved_warning warning = {.weight = weight};
        for (json_enter_array(json); json_next_item(json);) {
            if (warning.code) {
                warning.message = json_name(json, builder);
                continue;
            }
            size_t code = find_word(extension_warning_codes, known, json_string(json));
            warning.code = code < known ? extension_warning_codes[code] : "as-recorded";
        }
        if (warning.message)
            VECTOR_PUSH(&extension->warnings, warning);
    }
}

static void parse_weight(struct json *json, struct builder *builder, struct extension *extension) {
    struct saved_weight *weight = &extension->weights[extension->weight_count++];
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "name"))
            weight->name = json_name(json, builder);
        else if (text_is(key, "unit"))
            weight->unit = json_unit(json);
        else if (text_is(key, "counts"))
            weight->count_kind = (enum count_kind)json_word(json, extension_count_kinds,
                                                            COUNT_OF(extension_count_kinds));
        else if (text_is(key, "cpu"))
            weight->has_cpu = json_bool(json);
        else if (text_is(key, "warnings"))
            parse_warnings(json, builder, extension, extension->weight_count);
        else
            json_skip(json);
    }
    if (!weight->name)
        json_fail(json, "a weight has no name");
}

static bool has_room(struct json *json, size_t weights) {
    return weights < EXTENSION_WEIGHTS_MAX ||
           json_fail(json, "there are more than %d weights; update profq", EXTENSION_WEIGHTS_MAX);
}

// Keys and values alternate.
static tag_set_id parse_tag_set(struct json *json, struct builder *builder) {
    SCOPED(vector_free) VECTOR(struct tag_text) tags = {0};
    SCOPED(arena_free) struct arena text = {0};
    size_t words = 0;
    for (json_enter_array(json); json_next_item(json); words++) {
        struct text word = json_string(json);
        word = text_of(arena_printf(&text, "%.*s", TEXT_ARG(word)));
        if (words % 2)
            VECTOR_LAST(&tags).value = word;
        else
            VECTOR_PUSH(&tags, (struct tag_text){word, text_of("")});
    }
    return builder_tags(builder, tags.items, tags.len);
}

void extension_parse(struct json *json, struct builder *builder, struct extension *extension) {
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "times")) {
            extension->has_times = json_bool(json);
        } else if (text_is(key, "unwound")) {
            extension->unwound = json_bool(json);
        } else if (text_is(key, "interval")) {
            extension->interval = fmax(json_amount(json), 0);
        } else if (text_is(key, "duration")) {
            extension->duration = fmax(json_amount(json), 0);
        } else if (text_is(key, "weights")) {
            for (json_enter_array(json);
                 json_next_item(json) && has_room(json, extension->weight_count);)
                parse_weight(json, builder, extension);
        } else if (text_is(key, "tags")) {
            for (json_enter_array(json); json_next_item(json);)
                VECTOR_PUSH(&extension->tag_sets, parse_tag_set(json, builder));
        } else if (text_is(key, "warnings")) {
            parse_warnings(json, builder, extension, 0);
        } else {
            json_skip(json);
        }
    }
}

void extension_free(struct extension *extension) {
    vector_free(&extension->tag_sets);
    vector_free(&extension->warnings);
}

enum address_kind extension_parse_library(struct json *json, struct library *library) {
    enum address_kind kind = ADDRESS_NONE;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "addresses"))
            kind = (enum address_kind)json_word(json, extension_address_kinds,
                                                COUNT_OF(extension_address_kinds));
        else if (text_is(key, "jit"))
            library->kind = json_bool(json) ? LIBRARY_JIT : LIBRARY_NATIVE;
        else
            json_skip(json);
    }
    return kind;
}

static void parse_column(struct json *json, struct number_column *column) {
    column_free(column);
    column->present = column->may_spill = true;
    column->offset = input_offset(json->in);
    column_read_json(column, json);
}

static void parse_amounts(struct json *json, struct number_column *amounts) {
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        size_t amount = find_word(extension_amount_keys, AMOUNT_KINDS, key);
        if (amount < AMOUNT_KINDS)
            parse_column(json, &amounts[amount]);
        else
            json_skip(json);
    }
}

void extension_parse_columns(struct json *json, struct extension_columns *columns) {
    columns->present = true;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        size_t trait = find_word(extension_trait_keys, TRAIT_KINDS, key);
        if (trait < TRAIT_KINDS) {
            parse_column(json, &columns->traits[trait]);
        } else if (text_is(key, "weights")) {
            json_enter_array(json);
            for (size_t weight = 0; json_next_item(json) && has_room(json, weight); weight++)
                parse_amounts(json, columns->amounts[weight]);
        } else {
            json_skip(json);
        }
    }
}

static void check_lengths(struct json *json, const struct number_column *columns,
                          const char *const *keys, size_t count, size_t len) {
    for (size_t i = 0; i < count; i++)
        if (columns[i].present && columns[i].len != len)
            json_fail(json,
                      "a '%s' in samples." EXTENSION_KEY
                      " has %zu entries, but samples.stack has %zu",
                      keys[i], columns[i].len, len);
}

void extension_check_columns(struct json *json, const struct extension_columns *columns,
                             size_t len) {
    check_lengths(json, columns->traits, extension_trait_keys, TRAIT_KINDS, len);
    for (size_t i = 0; i < EXTENSION_WEIGHTS_MAX; i++)
        check_lengths(json, columns->amounts[i], extension_amount_keys, AMOUNT_KINDS, len);
}

void extension_columns_free(struct extension_columns *columns) {
    for (size_t trait = 0; trait < TRAIT_KINDS; trait++)
        column_free(&columns->traits[trait]);
    for (size_t i = 0; i < EXTENSION_WEIGHTS_MAX; i++)
        for (size_t amount = 0; amount < AMOUNT_KINDS; amount++)
            column_free(&columns->amounts[i][amount]);
}
