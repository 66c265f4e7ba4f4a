#include "output/flame/page.h"

#include "output/flame/assets.h"
#include "output/flame/markup.h"
#include "output/flame/page_data.h"

enum { PAGE_BYTES_MAX = 4950000, PIECE_BYTES = 3 * 8192 };

static void write_base64(struct sink *out, struct text bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t len = (bytes.len + 2) / 3 * 4;
    OWNED char *text = NEW_ARRAY(char, len);
    const uint8_t *in = (const uint8_t *)bytes.data;
    for (size_t at = 0, to = 0; at < bytes.len; at += 3, to += 4) {
        uint32_t bits = (uint32_t)in[at] << 16 | (at + 1 < bytes.len ? in[at + 1] : 0U) << 8 |
                        (at + 2 < bytes.len ? in[at + 2] : 0U);
        text[to] = digits[bits >> 18];
        text[to + 1] = digits[bits >> 12 & 63];
        text[to + 2] = digits[bits >> 6 & 63];
        text[to + 3] = digits[bits & 63];
    }
    size_t padding = len / 4 * 3 - bytes.len;
    memset(text + len - padding, '=', padding);
    sink_write(out, (struct text){text, len});
}

// The script decodes piece by piece, and so never copies a long text.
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
    while (has_strip &&
           (page->is_crowded ? !detail->is_coarse : page->lacks_times && detail->slices_all))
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
    markup_add_ascii(&title, text_of(flame->title));
    SCOPED(page_stacks_free) struct page_stacks stacks = page_stacks_make(flame, max_frames);
    if (flame->page)
        page_await_story(flame->page);
    if (stacks_are_huge(stacks.node_count))
        memory_return_freed(); // what the tree and the story needed, before the rows make tables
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
