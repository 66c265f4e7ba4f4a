#include "output/flame/page.h"

#include "output/flame/assets.h"
#include "output/flame/markup.h"
#include "output/flame/page_data.h"

enum { PAGE_BYTES_MAX = 4950000, PIECE_BYTES = 3 * 8192 };

static void write_base64(struct sink *out, struct text bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    OWNED char *text = NEW_ARRAY(char, (bytes.len + 2) / 3 * 4);
    size_t len = 0;
    for (size_t at = 0; at < bytes.len; at += 3) {
        size_t count = MIN(bytes.len - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < count ? (uint8_t)bytes.data[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            text[len++] = (char)(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
    sink_write(out, (struct text){text, len});
}

// A browser parses many short texts in half the time of one long one.
static void write_pieces(struct sink *out, struct text bytes) {
    for (size_t at = 0; at < bytes.len; at += PIECE_BYTES) {
        sink_write(out, text_of("<p>"));
        write_base64(out, (struct text){bytes.data + at, MIN(bytes.len - at, PIECE_BYTES)});
        sink_write(out, text_of("</p>"));
    }
}

// Packed and in base64, names cannot be taken for markup.
static void pack_with(struct page_stacks *stacks, struct page_detail detail, struct buffer *data,
                      struct buffer *bulk) {
    page_stacks_encode(stacks, detail);
    buffer_truncate(data, 0);
    buffer_truncate(bulk, 0);
    SCOPED(sink_drop) struct sink *to_data = sink_to_buffer(data);
    SCOPED(sink_drop) struct sink *to_bulk = sink_to_buffer(bulk);
    sink_compress(to_data);
    sink_compress(to_bulk);
    page_data_write(stacks, to_data);
    sink_write(to_bulk, buffer_text(&stacks->encoded));
    struct error never = {0}; // writing to memory does not fail
    sink_commit(to_data, &never);
    sink_commit(to_bulk, &never);
}

// Times give way until the page is small enough to send: first those of the other weights.
static void pack(const struct flame *flame, size_t max_frames, struct buffer *data,
                 struct buffer *bulk) {
    static const struct page_detail details[] = {{160, .slices_all = true},
                                                 {160, .slices_all = false},
                                                 {60, .is_coarse = true},
                                                 {15, .is_coarse = true},
                                                 {0, .is_coarse = true}};
    SCOPED(page_stacks_free) struct page_stacks stacks = page_stacks_make(flame, max_frames);
    if (!flame->page || !strip_exists(&flame->page->strip)) {
        pack_with(&stacks, (struct page_detail){0}, data, bulk);
        return;
    }
    size_t assets = flame_asset_template.len + flame_asset_style.len + flame_asset_script.len;
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        // Each try costs a pass over the times.
        if (flame->page->is_crowded && !details[i].is_coarse)
            continue;
        pack_with(&stacks, details[i], data, bulk);
        if (!max_frames || assets + (data->len + bulk->len) / 3 * 4 < PAGE_BYTES_MAX)
            return;
    }
}

void flame_write_page(const struct flame *flame, size_t max_frames, struct sink *out) {
    LOCAL_BUFFER(title);
    LOCAL_BUFFER(data);
    LOCAL_BUFFER(stacks);
    markup_add_text(&title, text_of(flame->title));
    pack(flame, max_frames, &data, &stacks);
    const struct {
        const char *mark;
        struct text content;
        void (*write)(struct sink *, struct text);
    } slots[] = {
        {"{{title}}", buffer_text(&title), sink_write},
        {"{{style}}", flame_asset_style, sink_write},
        {"{{script}}", flame_asset_script, sink_write},
        {"{{script_hash}}", flame_asset_script_hash, write_base64},
        {"{{data}}", buffer_text(&data), write_pieces},
        {"{{stacks}}", buffer_text(&stacks), write_pieces},
    };
    for (struct text rest = flame_asset_template; rest.len;) {
        size_t slot = 0;
        while (slot < COUNT_OF(slots) && !text_strip_prefix(&rest, slots[slot].mark))
            slot++;
        if (slot < COUNT_OF(slots)) {
            slots[slot].write(out, slots[slot].content);
        } else {
            sink_char(out, *rest.data);
            rest = text_after(rest, 1);
        }
    }
}
