#include "engine/option.h"

#include "analysis/grouping_key.h"
#include "base/escape.h"
#include "base/nearest.h"

#include <math.h>
#include <strings.h>

bool parse_quantity(struct text text, double *number, struct text *suffix) {
    size_t len = 0;
    while (len < text.len && (char_is_digit(text.data[len]) || text.data[len] == '.'))
        len++;
    *suffix = text_trim(text_after(text, len));
    return text_to_double(text_head(text, len), number);
}

bool parse_size(const char *text, uint64_t *bytes) {
    static const char prefixes[] = "kmgt";
    double number;
    struct text suffix;
    if (!parse_quantity(text_of(text), &number, &suffix))
        return false;
    const char *prefix = suffix.len ? strchr(prefixes, suffix.data[0] | 0x20) : NULL;
    const char *rest = suffix.data + (prefix != NULL);
    if (prefix)
        number *= pow(1024, (double)(prefix - prefixes + 1));
    if (number < 1 || number >= 0x1p63 ||
        (*rest && strcasecmp(rest, "b") != 0 && strcasecmp(rest, "ib") != 0))
        return false;
    *bytes = (uint64_t)number;
    return true;
}

static bool set_choice(const struct option *option, const char *value, int *field,
                       struct error *err) {
    SCOPED(arena_free) struct arena spellings = {0};
    struct nearest nearest = {.wanted = value};
    struct text choices = text_of(option->value);
    int place = 0;
    for (struct text choice; text_split(&choices, '|', &choice); place++) {
        if (text_is(choice, value)) {
            *field = place;
            return true;
        }
        nearest_offer(&nearest, arena_copy(&spellings, choice));
    }
    LOCAL_BUFFER(advice);
    nearest_describe(&nearest, &advice);
    return error_set(err, STATUS_USAGE, "--%s: '%s' is not one of %s%s", option->name, value,
                     option->value, buffer_string(&advice));
}

bool option_set(const struct option *option, const char *value, void *base, struct error *err) {
    void *field = (char *)base + option->offset;
    struct text text = text_of(value);
    uint64_t whole;
    const char *expected;
    switch (option->kind) {
    case OPTION_CHOICE:
        return set_choice(option, value, field, err);
    case OPTION_GROUPING:
        return grouping_key_parse(value, field, err);
    case OPTION_COUNT:
        expected = text_to_u64(text, &whole) ? NULL : "a whole number";
        *(size_t *)field = expected ? 0 : whole;
        break;
    case OPTION_NUMBER:
        text_strip_suffix(&text, "%");
        expected =
            text_to_double(text, field) && *(double *)field >= 0 ? NULL : "a number from 0 up";
        break;
    case OPTION_SIZE:
        expected = parse_size(value, field) ? NULL : "a size such as 512M or 2G";
        break;
    case OPTION_FLAG_OR_LIST:
        expected = *value ? NULL : "a name";
        VECTOR_PUSH((string_vector *)((char *)field + OPTION_LIST_AFTER_FLAG), value);
        break;
    case OPTION_LIST:
    case OPTION_FILES:
        VECTOR_PUSH((string_vector *)field, value);
        return true;
    default:
        *(const char **)field = value;
        return true;
    }
    return !expected ||
           error_set(err, STATUS_USAGE, "--%s: '%s' is not %s", option->name, value, expected);
}

static void spell_value(const struct option *option, const char *value, struct buffer *out) {
    buffer_printf(out, " --%s ", option->name);
    escape_shell_word(out, text_of(value));
}

static void spell_flag_or_list(const struct option *option, const char *field, struct buffer *out) {
    const string_vector *values = (const void *)(field + OPTION_LIST_AFTER_FLAG);
    if (!values->len)
        buffer_printf(out, " --%s", option->name);
    VECTOR_EACH (value, values) {
        buffer_printf(out, " --%s=", option->name);
        escape_shell_word(out, text_of(*value));
    }
}

void options_spell(const struct option *table, const void *base, struct buffer *out) {
    for (const struct option *option = table; option->name; option++) {
        const void *field = (const char *)base + option->offset;
        if (option->kind == OPTION_FLAG && *(const bool *)field)
            buffer_printf(out, " --%s", option->name);
        if (option->kind == OPTION_FLAG_OR_LIST && *(const bool *)field)
            spell_flag_or_list(option, field, out);
        if (option->kind == OPTION_TEXT && *(const char *const *)field)
            spell_value(option, *(const char *const *)field, out);
        if (option->kind != OPTION_LIST)
            continue;
        VECTOR_EACH (value, (const string_vector *)field) {
            spell_value(option, *value, out);
        }
    }
}

string_vector strings_copy(const char *const *strings, size_t count, struct arena *arena) {
    string_vector copy = {count ? arena_alloc(arena, count * sizeof *strings) : NULL, count, count};
    for (size_t i = 0; i < count; i++)
        copy.items[i] = arena_copy(arena, text_of(strings[i]));
    return copy;
}

void options_copy(const struct option *table, void *base, struct arena *arena) {
    for (const struct option *option = table; option->name; option++) {
        char *field = (char *)base + option->offset;
        const char **text = (void *)field;
        if (option->kind == OPTION_TEXT && *text)
            *text = arena_copy(arena, text_of(*text));
        if (option->kind != OPTION_LIST && option->kind != OPTION_FLAG_OR_LIST)
            continue;
        string_vector *list =
            (void *)(field + (option->kind == OPTION_LIST ? 0 : OPTION_LIST_AFTER_FLAG));
        *list = strings_copy(list->items, list->len, arena);
    }
}

void options_free(const struct option *table, void *base) {
    for (const struct option *option = table; option && option->name; option++) {
        if (option->kind == OPTION_LIST || option->kind == OPTION_FILES)
            vector_free((char *)base + option->offset);
        else if (option->kind == OPTION_FLAG_OR_LIST)
            vector_free((char *)base + option->offset + OPTION_LIST_AFTER_FLAG);
    }
}
