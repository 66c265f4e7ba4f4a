// A format is one of these, and one row of the table in formats.c.
#pragma once

#include "read/builder.h"

struct reader {
    const char *name;        // for --input-format
    const char *description; // for help: "Go's pprof protobuf"

    // A format sets one of these two. Neither may look at the file's name.
    // `head` is the first 64 KiB, or 8 MiB if no format knew that; `whole` if there is no more.
    bool (*sniff)(struct text head, bool whole);
    // Key paths that only this JSON format has, such as "threads.*.stringArray", where * is one
    // of an array's first items. Ends with NULL.
    const char *const *json_keys;
    // Its text may follow a program's log, so `sniff` is asked even if that starts like JSON.
    bool may_lie_in_log;

    // Starts at the first byte. On failure the builder's error, which is also the input's, is set.
    // If the input turns out to be cut off and this succeeds, load.c adds the warning.
    bool (*read)(struct input *in, struct builder *builder);
    // May be NULL. Does a part of that work on another thread, as struct input_preparer describes.
    void (*prepare)(struct input *in, const struct read_options *options);
};

// In the order they are tried.
extern const struct reader *const readers[];
extern const size_t reader_count;

// By --input-format, else by content, which it leaves unread. NULL sets the input's error.
const struct reader *reader_choose(struct input *in, const char *format);
