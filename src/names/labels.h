// Function names for people: short, with "library!" for code outside the main binary, and each
// different from all others in the profile, so that any of them can be typed back in.
#pragma once

#include "base/buffer.h"
#include "model/profile.h"

struct labels {
    const char **of_function; // by id
    struct arena text;
};

// With `full`, generics and argument lists stay.
struct labels labels_make(const struct profile *profile, bool full);
void labels_free(struct labels *labels);

// The library to write before the function's name, or NULL.
const char *label_library(const struct profile *profile, function_id id);

// Appends the shortest spelling of a name: as people write it, without generics or arguments.
void label_append_short_name(struct buffer *out, struct text name);

// Whether some output may show the function so, clipped or not. How long a label is depends on the
// functions beside it, which in a comparison are not the profile's, so this tries every form.
bool label_may_be(const struct profile *profile, function_id id, struct text shown);

// Brief names for the profile's source files, each different from all others.
struct file_labels {
    const char **of_index;
    struct id_map index_of_file;
    struct string_pool text;
};

struct file_labels file_labels_make(const struct profile *profile);
const char *file_labels_line(struct file_labels *labels, string_id file, uint32_t line);
void file_labels_free(struct file_labels *labels);
