// Gathers the boxes of an SVG.
#include "read/flame_svg/picture.h"

#include "io/xml.h"
#include "read/flame_svg/title.h"

#include <math.h>

struct scan {
    struct picture *picture;
    // Of the group that is open. Its first rectangle is its box.
    struct buffer title;
    double exact_count; // NAN if it has none
    bool awaits_label;

    bool in_note; // a line of the heading of profq's own picture
    size_t exact_places;
};

static bool is_group(const char *name) {
    return strcmp(name, "g") == 0 || strcmp(name, "a") == 0;
}

// In pixels or percent: one picture does not mix them.
static bool parse_length(const char **attributes, const char *name, double *length) {
    struct text text = xml_attribute(attributes, name);
    text_strip_suffix(&text, "%");
    return text_to_double(text, length) && fabs(*length) < 1e30;
}

// Before it wrote titles, flamegraph.pl had them only in a handler: s('main (3 samples, 1.00%)')
static void take_handler(struct scan *scan, const char **attributes) {
    struct text handler = xml_attribute(attributes, "onmouseover");
    if (!text_strip_prefix(&handler, "s('") || !text_strip_suffix(&handler, "')"))
        return;
    buffer_truncate(&scan->title, 0);
    buffer_add(&scan->title, handler);
}

static bool describe_box(struct xml *xml, const struct title *title, struct box *box) {
    struct scan *scan = xml->context;
    struct picture *picture = scan->picture;
    if (title->is_own && title->is_differential)
        return xml_fail(xml, "this picture is of the difference between profiles; give the "
                             "profiles that it was made from");
    if (!picture->boxes.len)
        picture->is_own = title->is_own;
    picture->is_differential |= title->is_differential;
    box->name = string_pool_intern(&picture->texts, title->name);
    box->origin = string_pool_intern(&picture->texts, title->origin);
    box->root_likelihood = title->root_likelihood;
    box->count = title->count;
    if (!picture->is_own) {
        picture->unit = title->root_likelihood ? title->unit : picture->unit;
        return true;
    }
    // profq's tooltips give times and sizes to three digits, each in a unit that suits it.
    bool is_root = !picture->boxes.len;
    if (is_root)
        picture->unit = (struct spelled_unit){title->unit.unit, 1};
    if (scan->exact_count >= 0)
        box->count = scan->exact_count;
    else if (picture->unit.unit == UNIT_NANOSECONDS || picture->unit.unit == UNIT_BYTES)
        box->count = is_root ? title->count * title->unit.size : NAN;
    return true;
}

static void add_box(struct xml *xml, const char **attributes) {
    struct scan *scan = xml->context;
    struct picture *picture = scan->picture;
    struct box box = {.count = NAN, .offset = xml_offset(xml)};
    struct title title;
    bool has_count = title_parse(buffer_text(&scan->title), &title);
    bool is_exact =
        parse_length(attributes, "fg:x", &box.x) && parse_length(attributes, "fg:w", &box.width);
    bool has_place = (is_exact || (parse_length(attributes, "x", &box.x) &&
                                   parse_length(attributes, "width", &box.width))) &&
                     parse_length(attributes, "y", &box.y) &&
                     parse_length(attributes, "height", &box.height) && box.width >= 0;
    if (!has_place && has_count)
        xml_fail(xml, "the rectangle of '%.*s' lacks its place or size", TEXT_ARG(title.name));
    if (!has_place || (has_count && !describe_box(xml, &title, &box)))
        return;
    if (!has_count)
        box.name = string_pool_intern(&picture->texts, buffer_text(&scan->title));
    scan->awaits_label = !has_count;
    scan->exact_places += is_exact;
    if (picture->boxes.len == PARENT_UNKNOWN)
        memory_exhausted();
    VECTOR_PUSH(&picture->boxes, box);
}

static void open_element(struct xml *xml, const char *name, const char **attributes) {
    struct scan *scan = xml->context;
    scan->in_note = text_is(xml_attribute(attributes, "class"), "note");
    if (is_group(name)) {
        buffer_truncate(&scan->title, 0);
        take_handler(scan, attributes);
        if (!parse_length(attributes, "data-weight", &scan->exact_count))
            scan->exact_count = NAN;
    } else if (strcmp(name, "rect") == 0) {
        take_handler(scan, attributes);
        if (scan->title.len)
            add_box(xml, attributes);
        buffer_truncate(&scan->title, 0);
    } else if (strcmp(name, "title") == 0 ? xml->depth > 2 // else it is the document's
                                          : scan->awaits_label || scan->in_note) {
        xml_keep_text(xml);
    }
}

static void close_element(struct xml *xml, const char *name, struct text text) {
    struct scan *scan = xml->context;
    struct picture *picture = scan->picture;
    if (is_group(name)) {
        buffer_truncate(&scan->title, 0);
        scan->awaits_label = false;
    } else if (strcmp(name, "title") == 0) {
        buffer_truncate(&scan->title, 0);
        buffer_add(&scan->title, text);
    } else if (scan->in_note) {
        picture->is_inverted |= text_starts_with(text, "Inverted:");
        picture->omits_frames |= text_find(text, "drawn.") != NULL; // "Frames ... are not drawn."
    } else if (scan->awaits_label && text.len && !text_ends_with(text, "..")) {
        // --nameattr can put any text in a title. The label is then the name, unless it was cut.
        VECTOR_LAST(&picture->boxes).name = string_pool_intern(&picture->texts, text);
    }
}

bool picture_read(struct input *in, struct picture *picture) {
    struct scan scan = {.picture = picture, .exact_count = NAN};
    bool read = xml_read(
        &(struct xml){.in = in, .context = &scan, .open = open_element, .close = close_element});
    picture->is_inverted &= picture->is_own;
    picture->has_exact_places = scan.exact_places == picture->boxes.len;
    buffer_free(&scan.title);
    return read && picture_link_boxes(in, picture);
}

void picture_free(struct picture *picture) {
    vector_free(&picture->boxes);
    string_pool_free(&picture->texts);
}
