#include "names/labels.h"

#include "names/short_name.h"

#include <inttypes.h>

// Labels that collide move on to the next form.
enum form {
    FORM_SHORT,
    FORM_WITH_GENERICS,
    FORM_FULL,
    FORM_WITH_FILE,
    FORM_WITH_COLUMN,
    FORM_WITH_PATH,
    FORM_NUMBERED,
    FORM_COUNT
};

const char *label_library(const struct profile *profile, function_id id) {
    library_id library = profile->functions.items[id].library;
    bool outside = profile->main_library && library && library != profile->main_library;
    return outside && profile->libraries.items[library].name
               ? profile_library_name(profile, library)
               : NULL;
}

static void append_place(struct buffer *out, const struct profile *profile,
                         const struct function *function, enum form form) {
    struct text place = profile_text(profile, function->file);
    if (!place.len)
        place = text_of(profile_library_name(profile, function->library));
    if (function->code_start)
        buffer_printf(out, " (0x%" PRIx64, function->code_start);
    else if (place.len)
        buffer_printf(out, " (%.*s",
                      TEXT_ARG(form >= FORM_WITH_PATH ? place : text_base_name(place)));
    else
        return;
    if (function->by_position && function->line && !function->code_start) {
        buffer_printf(out, ":%u", function->line);
        if (form >= FORM_WITH_COLUMN)
            buffer_printf(out, ":%u", function->column);
    }
    buffer_add_char(out, ')');
}

static const char *spell(struct labels *labels, const struct profile *profile, function_id id,
                         enum form form, struct buffer *out) {
    const struct function *function = &profile->functions.items[id];
    struct text name = profile_text(profile, function->name);
    const char *library = label_library(profile, id);
    buffer_truncate(out, 0);
    if (library) {
        buffer_add_string(out, library);
        buffer_add_char(out, '!');
    }
    if (form == FORM_SHORT)
        short_name_append(out, name);
    else if (form == FORM_WITH_GENERICS)
        short_name_append_with_generics(out, name);
    else
        buffer_add(out, name);
    if (form >= FORM_WITH_FILE)
        append_place(out, profile, function, form);
    if (form == FORM_NUMBERED)
        buffer_printf(out, " #%u", id);
    return text_equal(buffer_text(out), name) ? name.data
                                              : arena_copy(&labels->text, buffer_text(out));
}

// Marks each function that shares its label. Returns whether any does.
static bool find_collisions(const struct labels *labels, size_t count, bool *collides) {
    SCOPED(hash_index_free) struct hash_index seen = {0};
    bool any = false;
    for (function_id id = 1; id < count; id++) {
        const char *label = labels->of_function[id];
        struct hash_probe probe = hash_index_probe(&seen, hash_bytes(label, strlen(label)));
        function_id same;
        while ((same = hash_probe_next(&probe)) && strcmp(labels->of_function[same], label) != 0)
            continue;
        if (same)
            any = collides[same] = collides[id] = true;
        else
            hash_probe_insert(&probe, id);
    }
    return any;
}

// A script's anonymous function is known only by its place. A native closure has a name to go by.
static bool needs_place(const struct function *function) {
    return function->by_position && !function->code_start && !function->library;
}

// Passes over the forms that would add nothing.
static enum form next_form(const struct profile *profile, function_id id, enum form form) {
    const char *name = profile_function_name(profile, id);
    if (form == FORM_SHORT && !(strchr(name, '<') && strchr(name, '(')))
        return FORM_FULL;
    if (form == FORM_WITH_FILE && !profile->functions.items[id].column)
        return FORM_WITH_PATH;
    return form + 1;
}

struct labels labels_make(const struct profile *profile, bool full) {
    size_t count = profile->functions.len;
    struct labels labels = {.of_function = NEW_ARRAY(const char *, count)};
    OWNED uint8_t *forms = NEW_ARRAY(uint8_t, count);
    OWNED bool *collides = NEW_ZEROED(bool, count);
    LOCAL_BUFFER(scratch);
    for (function_id id = 0; id < count; id++) {
        forms[id] = needs_place(&profile->functions.items[id]) ? FORM_WITH_FILE
                    : full                                     ? FORM_FULL
                                                               : FORM_SHORT;
        labels.of_function[id] = spell(&labels, profile, id, forms[id], &scratch);
    }
    for (int round = 0; round < FORM_COUNT && find_collisions(&labels, count, collides); round++) {
        for (function_id id = 1; id < count; id++) {
            if (collides[id] && forms[id] < FORM_NUMBERED) {
                forms[id] = (uint8_t)next_form(profile, id, forms[id]);
                labels.of_function[id] = spell(&labels, profile, id, forms[id], &scratch);
            }
            collides[id] = false;
        }
    }
    return labels;
}

void labels_free(struct labels *labels) {
    memory_free(labels->of_function);
    arena_free(&labels->text);
    labels->of_function = NULL;
}
