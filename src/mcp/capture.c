#include "mcp/capture.h"

enum { ERROR_BYTES_MAX = 8 * 1024, CHARACTER_BYTES_MAX = 4 };

// One byte beyond the limit shows whether a character goes on there.
void capture_output(struct capture *capture, struct text bytes) {
    uint64_t before = capture->offset - MIN(capture->offset, capture->total);
    capture->total += bytes.len;
    if (before < bytes.len)
        buffer_add(&capture->page,
                   text_head(text_after(bytes, before), capture->limit + 1 - capture->page.len));
}

void capture_errors(struct capture *capture, struct text bytes) {
    struct buffer *errors = &capture->errors;
    buffer_add(errors, bytes);
    if (errors->len <= ERROR_BYTES_MAX)
        return;
    memmove(errors->data, errors->data + errors->len - ERROR_BYTES_MAX, ERROR_BYTES_MAX);
    buffer_truncate(errors, ERROR_BYTES_MAX);
    capture->errors_are_cut = true;
}

uint64_t capture_finish(struct capture *capture) {
    struct buffer *page = &capture->page;
    if (page->len <= capture->limit)
        return 0;
    size_t len = capture->limit;
    const char *line_end = text_find_last((struct text){page->data + len / 2, len - len / 2}, '\n');
    while (capture->limit - len < CHARACTER_BYTES_MAX && (page->data[len] & 0xC0) == 0x80)
        len--;
    buffer_truncate(page, line_end ? (size_t)(line_end + 1 - page->data) : len);
    return capture->offset + page->len;
}

void capture_clear(struct capture *capture) {
    buffer_free(&capture->page);
    buffer_free(&capture->errors);
    *capture = (struct capture){.offset = capture->offset, .limit = capture->limit};
}
