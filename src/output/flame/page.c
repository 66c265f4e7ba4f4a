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

static void write_sections(struct sink *out, const struct page_stacks *stacks) {
    VECTOR_EACH (section, &stacks->sections) {
        sink_write(out, text_of("<section>"));
        write_pieces(out, buffer_text(&section->packed));
        sink_write(out, text_of("</section>"));
    }
}

// Packed and in base64, names cannot be taken for markup.
static void pack_data(const struct page_stacks *stacks, struct buffer *data) {
    buffer_truncate(data, 0);
    SCOPED(sink_drop) struct sink *sink = sink_to_buffer(data);
    sink_compress(sink);
    page_data_write(stacks, sink);
    sink_commit(sink, &(struct error){0}); // writing to memory does not fail
}

static bool fits(const struct page_stacks *stacks, size_t data_bytes) {
    size_t assets = flame_asset_template.len + flame_asset_style.len + flame_asset_script.len;
    size_t packed = data_bytes;
    VECTOR_EACH (section, &stacks->sections) {
        packed += section->packed.len;
    }
    return assets + packed / 3 * 4 < PAGE_BYTES_MAX;
}

// Times give way until the page is small enough to send: first those of the other weights.
static void pack(struct page_stacks *stacks, bool any_size, struct buffer *data) {
    static const struct page_detail timeless = {0}, details[] = {{160, .slices_all = true},
                                                                 {160, .slices_all = false},
                                                                 {60, .is_coarse = true},
                                                                 {15, .is_coarse = true},
                                                                 {0, .is_coarse = true}};
    const struct page_result *page = stacks->flame->page;
    bool has_strip = page && strip_exists(&page->strip);
    const struct page_detail *detail = has_strip ? details : &timeless;
    while (has_strip && page->is_crowded && !detail->is_coarse)
        detail++;
    const struct page_detail *last =
        has_strip && !any_size ? &details[COUNT_OF(details) - 1] : detail;
    page_stacks_add_rows(stacks, detail, (size_t)(last - detail) + 1);
    for (;; detail++) {
        page_stacks_encode(stacks, *detail);
        if (detail != last && !fits(stacks, 0))
            continue;
        pack_data(stacks, data);
        if (detail == last || fits(stacks, data->len))
            return;
    }
}

void flame_write_page(const struct flame *flame, size_t max_frames, struct sink *out) {
    LOCAL_BUFFER(title);
    LOCAL_BUFFER(data);
    markup_add_text(&title, text_of(flame->title));
    SCOPED(page_stacks_free) struct page_stacks stacks = page_stacks_make(flame, max_frames);
    if (flame->page)
        page_await_story(flame->page);
    memory_return_freed(); // what the tree and the story needed, before the rows make their tables
    pack(&stacks, !max_frames, &data);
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
    };
    for (struct text rest = flame_asset_template; rest.len;) {
        size_t slot = 0;
        while (slot < COUNT_OF(slots) && !text_strip_prefix(&rest, slots[slot].mark))
            slot++;
        if (slot < COUNT_OF(slots)) {
            slots[slot].write(out, slots[slot].content);
        } else if (text_strip_prefix(&rest, "{{stacks}}")) {
            write_sections(out, &stacks);
        } else {
            sink_char(out, *rest.data);
            rest = text_after(rest, 1);
        }
    }
}
