// Buffered output to standard output, to memory, or to a file that appears whole or not at all.
// Writes report nothing: the first failure is remembered, and sink_commit tells it.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

struct sink;

// NULL or "-" is standard output. Refuses to replace any of `inputs`, which may be NULL, or a file
// that the process reads before the commit.
struct sink *sink_open(const char *path, const string_vector *inputs, struct error *err);
// Appends to `buffer`, which is complete after sink_commit.
struct sink *sink_to_buffer(struct buffer *buffer);
// Packs everything as gzip. Call before the first write.
void sink_compress(struct sink *sink);
void sink_compress_as_zstd(struct sink *sink);
// Flushes, and moves a file into place.
bool sink_commit(struct sink *sink, struct error *err);
// Without a commit, any earlier file stays as it was. *sink may be NULL.
void sink_drop(struct sink **sink);

void sink_write(struct sink *sink, struct text text);
void sink_string(struct sink *sink, const char *string);
void sink_char(struct sink *sink, char c);
void sink_repeat(struct sink *sink, const char *string, size_t times);
void sink_printf(struct sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);

// The descriptor if it is a terminal, else -1.
int sink_terminal(const struct sink *sink);
