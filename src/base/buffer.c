#include "base/buffer.h"

#include "base/vector.h"

#include <stdio.h>

static char *make_room(struct buffer *buffer, size_t len) {
    size_t wanted = buffer->len + len + 1;
    if (!buffer->data || wanted > buffer->capacity)
        buffer->data = vector_grow(buffer->data, &buffer->capacity, MAX(wanted, 128), 1);
    return buffer->data + buffer->len;
}

void buffer_add(struct buffer *buffer, struct text text) {
    char *end = make_room(buffer, text.len);
    if (text.len)
        memcpy(end, text.data, text.len);
    end[text.len] = '\0';
    buffer->len += text.len;
}

void buffer_add_string(struct buffer *buffer, const char *string) {
    buffer_add(buffer, text_of(string));
}

void buffer_repeat(struct buffer *buffer, const char *string, size_t times) {
    while (times--)
        buffer_add_string(buffer, string);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *end = make_room(buffer, 0);
    size_t room = buffer->capacity - buffer->len;
    int written = vsnprintf(end, room, format, arguments);
    size_t len = (size_t)MAX(written, 0);
    if (len >= room)
        vsnprintf(make_room(buffer, len), len + 1, format, again);
    va_end(again);
    buffer->len += len;
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_truncate(struct buffer *buffer, size_t len) {
    if (len >= buffer->len)
        return;
    buffer->len = len;
    buffer->data[len] = '\0';
}

void buffer_free(struct buffer *buffer) {
    memory_free(buffer->data);
    *buffer = (struct buffer){0};
}
