// The JSON that describes a page's stacks. page/data.js has its types.
#pragma once

#include "base/string_pool.h"
#include "output/flame/page_stacks.h"
#include "output/json_writer.h"

// Once the stacks are encoded.
void page_data_write(const struct page_stacks *stacks, struct sink *out);

// The rest is shared with page_story.c.
struct data_writer {
    struct json_writer json;
    const struct flame *flame;
    const struct page_stacks *stacks;
    struct string_pool places; // libraries and files
    struct buffer scratch;
    struct arena text;
};

// Spelled as in a terminal, where control characters and bad bytes can be seen. NULL is null.
void data_put_shown(struct data_writer *writer, const char *key, const char *text);
void data_put_place(struct data_writer *writer, const char *key, const char *place);
