// A growing string. A zeroed buffer is empty.
#pragma once

#include "base/text.h"

#include <stdarg.h>

struct buffer {
    char *data; // NULL until something is added; then a NUL always follows the bytes
    size_t len, capacity;
};

void buffer_add(struct buffer *buffer, struct text text);
void buffer_add_string(struct buffer *buffer, const char *string);
void buffer_repeat(struct buffer *buffer, const char *string, size_t times);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void buffer_truncate(struct buffer *buffer, size_t len);
void buffer_free(struct buffer *buffer);

static inline void buffer_add_char(struct buffer *buffer, char c) {
    if (UNLIKELY(!buffer->data || buffer->len + 2 > buffer->capacity)) {
        buffer_add(buffer, (struct text){(char[]){c}, 1});
        return;
    }
    char *end = buffer->data + buffer->len++;
    end[0] = c;
    end[1] = '\0';
}

// Valid until the buffer next changes.
static inline const char *buffer_string(const struct buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

static inline struct text buffer_text(const struct buffer *buffer) {
    return (struct text){buffer_string(buffer), buffer->len};
}

// Declares a buffer that is freed with its scope.
#define LOCAL_BUFFER(name) SCOPED(buffer_free) struct buffer name = {0}
