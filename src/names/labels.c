#include "names/labels.h"

#include "base/escape.h"
#include "base/words.h"
#include "names/clipping.h"
#include "names/plain_name.h"
#include "names/short_name.h"
#include "names/source_path.h"

#include <inttypes.h>

// Labels that collide move on: to the next spelling if their names differ, else to the next place.
enum spelling { SPELLING_SHORT, SPELLING_GENERICS, SPELLING_PLAIN, SPELLING_FULL };
enum place { PLACE_NONE, PLACE_FILE, PLACE_COLUMN, PLACE_PATH, PLACE_NUMBERED };

enum { ROUNDS_MAX = 2 * (SPELLING_FULL + PLACE_NUMBERED) }; // a longer label may collide anew

struct form {
    uint8_t spelling, place;
};

const char *label_library(const struct profile *profile, function_id id) {
    library_id library = profile->functions.items[id].library;
    bool outside = profile->main_library && library && library != profile->main_library;
    return outside && profile->libraries.items[library].name
               ? profile_library_name(profile, library)
               : NULL;
}

static void append_name(struct buffer *out, struct text name, enum spelling spelling) {
    if (spelling == SPELLING_FULL) {
        buffer_add(out, name);
        return;
    }
    LOCAL_BUFFER(scratch);
    struct text plain = plain_name(name, &scratch);
    size_t start = out->len;
    (spelling == SPELLING_SHORT ? short_name_append : short_name_append_with_generics)(out, plain);
    if (spelling != SPELLING_PLAIN)
        return;
    // What stands before that is a return type, which overloads do not differ in alone.
    const char *after_type = text_find(plain, buffer_string(out) + start);
    buffer_truncate(out, start);
    buffer_add(out, after_type ? text_between(after_type, text_end(plain)) : plain);
}

void label_append_short_name(struct buffer *out, struct text name) {
    append_name(out, name, SPELLING_SHORT);
}

static void append_library(struct buffer *out, const struct profile *profile, function_id id) {
    const char *library = label_library(profile, id);
    if (library) {
        buffer_add_string(out, library);
        buffer_add_char(out, '!');
    }
}

static void append_place(struct buffer *out, const struct profile *profile, function_id id,
                         struct form form) {
    const struct function *function = &profile->functions.items[id];
    struct text place = profile_text(profile, function->file);
    if (!place.len)
        place = text_of(profile_library_name(profile, function->library));
    if (form.place && function->code_start) {
        buffer_printf(out, " (0x%" PRIx64 ")", function->code_start);
    } else if (form.place && place.len) {
        buffer_add_string(out, " (");
        if (form.place < PLACE_PATH && form.spelling == SPELLING_FULL)
            buffer_add(out, text_base_name(place));
        else
            source_path_brief(out, place, form.place < PLACE_PATH ? 0 : SOURCE_PATH_WHOLE);
        if (function->by_position && function->line)
            buffer_printf(out, form.place >= PLACE_COLUMN ? ":%u:%u" : ":%u", function->line,
                          function->column);
        buffer_add_char(out, ')');
    }
    if (form.place == PLACE_NUMBERED)
        buffer_printf(out, " #%u", id);
}

static const char *spell(struct labels *labels, const struct profile *profile, function_id id,
                         struct form form, struct buffer *out) {
    struct text name = profile_text(profile, profile->functions.items[id].name);
    buffer_truncate(out, 0);
    append_library(out, profile, id);
    append_name(out, name, form.spelling);
    append_place(out, profile, id, form);
    return text_equal(buffer_text(out), name) ? name.data
                                              : arena_copy(&labels->text, buffer_text(out));
}

// Gives each function that shares its label the first that has it, and 0 to the others. Returns
// whether any does.
static bool find_collisions(const char *const *labels, size_t count, uint32_t *first) {
    SCOPED(hash_index_free) struct hash_index seen = {0};
    bool any = false;
    for (uint32_t id = 1; id < count; id++) {
        const char *label = labels[id];
        struct hash_probe probe = hash_index_probe(&seen, hash_bytes(label, strlen(label)));
        uint32_t same;
        while ((same = hash_probe_next(&probe)) && strcmp(labels[same], label) != 0)
            continue;
        first[id] = same;
        if (same)
            first[same] = same;
        else
            hash_probe_insert(&probe, id);
        any = any || same;
    }
    return any;
}

// A script's anonymous function is known only by its place. A native closure has a name to go by.
static bool needs_place(const struct function *function) {
    return function->by_position && !function->code_start && !function->library;
}

// Passes over the forms that would add nothing.
static struct form next_form(const struct profile *profile, function_id id, struct form form,
                             bool names_differ) {
    const char *name = profile_function_name(profile, id);
    if (names_differ && form.spelling == SPELLING_SHORT)
        form.spelling = strchr(name, '<') && strchr(name, '(') ? SPELLING_GENERICS : SPELLING_PLAIN;
    else if (names_differ && form.spelling < SPELLING_FULL)
        form.spelling++;
    else if (form.place == PLACE_FILE && !profile->functions.items[id].column)
        form.place = PLACE_PATH;
    else if (form.place < PLACE_NUMBERED)
        form.place++;
    return form;
}

struct labels labels_make(const struct profile *profile, bool full) {
    size_t count = profile->functions.len;
    const struct function *functions = profile->functions.items;
    struct labels labels = {.of_function = NEW_ARRAY(const char *, count)};
    OWNED struct form *forms = NEW_ARRAY(struct form, count);
    OWNED uint32_t *first = NEW_ZEROED(uint32_t, count);
    LOCAL_BUFFER(scratch);
    for (function_id id = 0; id < count; id++) {
        forms[id] = (struct form){full ? SPELLING_FULL : SPELLING_SHORT,
                                  needs_place(&functions[id]) ? PLACE_FILE : PLACE_NONE};
        labels.of_function[id] = spell(&labels, profile, id, forms[id], &scratch);
    }
    for (int round = 0; round < ROUNDS_MAX && find_collisions(labels.of_function, count, first);
         round++) {
        OWNED bool *names_differ = NEW_ZEROED(bool, count);
        for (function_id id = 1; id < count; id++)
            names_differ[first[id]] |= functions[id].name != functions[first[id]].name;
        for (function_id id = 1; id < count; id++) {
            if (!first[id])
                continue;
            forms[id] = next_form(profile, id, forms[id], names_differ[first[id]]);
            labels.of_function[id] = spell(&labels, profile, id, forms[id], &scratch);
        }
    }
    return labels;
}

static bool shows(struct text shown, struct text label, struct buffer *escaped) {
    buffer_truncate(escaped, 0);
    escape_controls(escaped, label);
    return text_equal(shown, buffer_text(escaped)) ||
           clipped_name_matches(shown, buffer_text(escaped));
}

// Saves spelling nearly every name: each word of a label before its place is in the function's name
// or library, unless it was clipped or escaped, and but for the "w" of an alias such as "wstring".
static bool lacks_last_word(const struct profile *profile, function_id id, struct text shown) {
    const char *space = text_find(shown, " ");
    struct text word = space ? text_between(shown.data, space) : shown;
    while (word.len && !char_is_letter(word.data[word.len - 1]))
        word.len--;
    size_t start = word.len;
    while (start && char_is_letter(word.data[start - 1]))
        start--;
    word = text_after(word, start);
    text_strip_prefix(&word, "w");
    const struct function *function = &profile->functions.items[id];
    struct text name = profile_text(profile, function->name);
    struct text library = text_of(profile_library_name(profile, function->library));
    return word.len && !memmem(name.data, name.len, word.data, word.len) &&
           !memmem(library.data, library.len, word.data, word.len);
}

bool label_may_be(const struct profile *profile, function_id id, struct text shown) {
    if (!text_find(shown, ELLIPSIS) && !text_find(shown, "\\x") && !text_find(shown, "\\u") &&
        lacks_last_word(profile, id, shown))
        return false;
    LOCAL_BUFFER(label);
    LOCAL_BUFFER(escaped);
    struct text name = profile_text(profile, profile->functions.items[id].name);
    enum place last = text_has_any(shown, ")#") ? PLACE_NUMBERED : PLACE_NONE;
    append_library(&label, profile, id);
    size_t library_len = label.len;
    for (struct form form = {0}; form.spelling <= SPELLING_FULL; form.spelling++) {
        buffer_truncate(&label, library_len);
        append_name(&label, name, form.spelling);
        size_t name_len = label.len;
        for (form.place = PLACE_NONE; form.place <= last; form.place++) {
            buffer_truncate(&label, name_len);
            append_place(&label, profile, id, form);
            if (shows(shown, buffer_text(&label), &escaped) ||
                (library_len &&
                 shows(shown, text_after(buffer_text(&label), library_len), &escaped)))
                return true;
        }
    }
    return false;
}

static const char *keep_text(struct file_labels *labels, const struct buffer *text) {
    return string_pool_get(&labels->text, string_pool_intern(&labels->text, buffer_text(text)))
        .data;
}

static void note_file(struct file_labels *labels, u32_vector *files, string_id file) {
    if (!file || id_map_get(&labels->index_of_file, file))
        return;
    *id_map_at(&labels->index_of_file, file) = (uint32_t)files->len;
    VECTOR_PUSH(files, file);
}

struct file_labels file_labels_make(const struct profile *profile) {
    struct file_labels labels = {0};
    SCOPED(vector_free) u32_vector files = {0};
    VECTOR_PUSH(&files, 0);
    VECTOR_EACH (function, &profile->functions) {
        note_file(&labels, &files, function->file);
    }
    VECTOR_EACH (frame, &profile->frames) {
        for (uint32_t level = 0; level < frame_depth(frame); level++)
            note_file(&labels, &files, frame_site(profile, frame, level)->file);
    }
    labels.of_index = NEW_ARRAY(const char *, files.len);
    OWNED uint32_t *first = NEW_ZEROED(uint32_t, files.len);
    LOCAL_BUFFER(brief);
    for (unsigned detail = 0; detail <= SOURCE_PATH_WHOLE; detail++) {
        for (size_t i = 0; i < files.len; i++) {
            if (detail && !first[i])
                continue;
            buffer_truncate(&brief, 0);
            source_path_brief(&brief, profile_text(profile, files.items[i]), detail);
            labels.of_index[i] = keep_text(&labels, &brief);
        }
        if (!find_collisions(labels.of_index, files.len, first))
            break;
    }
    return labels;
}

const char *file_labels_line(struct file_labels *labels, string_id file, uint32_t line) {
    LOCAL_BUFFER(label);
    buffer_printf(&label, "%s:%u", labels->of_index[id_map_get(&labels->index_of_file, file)],
                  line);
    return keep_text(labels, &label);
}

void file_labels_free(struct file_labels *labels) {
    memory_free(labels->of_index);
    id_map_free(&labels->index_of_file);
    string_pool_free(&labels->text);
    labels->of_index = NULL;
}

void labels_free(struct labels *labels) {
    memory_free(labels->of_function);
    arena_free(&labels->text);
    labels->of_function = NULL;
}
