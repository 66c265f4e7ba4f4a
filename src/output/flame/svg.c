#include "output/flame/svg.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "model/numbers.h"
#include "output/flame/markup.h"
#include "output/flame/palette.h"
#include "output/flame/tooltip.h"

// In pixels.
enum { MARGIN = 12, ROW_HEIGHT = 17, LINE_HEIGHT = 17, PADDING = 3, SWATCH = 11 };
enum { MIN_COLUMNS = 3, LEGEND_GROUPS = 12, COLOR_NARROW = 0xE9EBEE };

// Without a script nothing can be measured, so all text is monospace, at 0.6 of its size.
static const double COLUMN_WIDTH = 6.65, TITLE_COLUMN_WIDTH = 9.7;

static const char STYLE[] =
    "<style>\n"
    "text{font:11px ui-monospace,'SF Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace;"
    "fill:#16191d;white-space:pre}\n"
    ".title{font-size:16px;font-weight:bold}.note{fill:#525b66}.warning{fill:#8a4a00}\n"
    ".inlined text{font-style:italic}.inlined .box{fill-opacity:.6}\n"
    "#frames g:hover .box{stroke:#16191d}\n"
    "</style>\n"
    "<pattern id=\"hatch\" width=\"5\" height=\"5\" patternUnits=\"userSpaceOnUse\" "
    "patternTransform=\"rotate(45)\"><rect width=\"1\" height=\"5\" opacity=\".25\"/></pattern>\n";

enum mark { MARK_INLINED = 1, MARK_KERNEL = 2, MARK_VANISHED = 4, MARK_NARROW = 8 };

struct group_area {
    uint32_t group;
    double area;
};

struct picture {
    const struct flame *flame;
    double width, whole; // the root's, in pixels and as weight
    struct buffer heading, frames, narrow, label;
    double_vector next_start; // by depth: the weight to the left of the next frame
    struct group_area *areas;
    unsigned marks; // those that were drawn
    double x, y;    // where the heading goes on
};

static void picture_free(struct picture *picture) {
    buffer_free(&picture->heading);
    buffer_free(&picture->frames);
    buffer_free(&picture->narrow);
    buffer_free(&picture->label);
    vector_free(&picture->next_start);
    memory_free(picture->areas);
}

struct box {
    double x, y, width, height;
};

static void begin_rectangle(struct buffer *out, struct box box) {
    buffer_printf(out, "<rect x=\"%.2f\" y=\"%.0f\" width=\"%.2f\" height=\"%.0f\"", box.x, box.y,
                  box.width, box.height);
}

static void add_box(struct buffer *out, struct box box, color fill, unsigned marks) {
    begin_rectangle(out, box);
    // An outline would hide a narrow box.
    buffer_printf(out, " class=\"box\" fill=\"#%06x\"%s/>", fill,
                  box.width > 3 ? " stroke=\"#fff\"" : "");
    if (marks & MARK_VANISHED) {
        begin_rectangle(out, box);
        buffer_add_string(out, " fill=\"url(#hatch)\"/>");
    }
    if (marks & MARK_KERNEL) {
        begin_rectangle(out, (struct box){box.x, box.y + 1, box.width, 2});
        buffer_add_string(out, " fill=\"#8a4a00\"/>");
    }
}

static void add_text(struct buffer *out, double x, double y, const char *class, struct text text) {
    buffer_printf(out, "<text x=\"%.1f\" y=\"%.0f\"", x, y);
    if (class)
        buffer_printf(out, " class=\"%s\"", class);
    buffer_add_char(out, '>');
    markup_add_text(out, text);
    buffer_add_string(out, "</text>");
}

static void add_label(struct picture *picture, struct box box, const char *label,
                      enum flame_tone tone) {
    double columns = (box.width - 2 * PADDING) / COLUMN_WIDTH - (tone == FLAME_SAME ? 0 : 2);
    if (!(columns >= MIN_COLUMNS))
        return;
    buffer_truncate(&picture->label, 0);
    if (tone != FLAME_SAME)
        buffer_add_string(&picture->label, tone < FLAME_SAME ? "▲ " : "▼ ");
    markup_fit_label(&picture->label, text_of(label), (size_t)columns);
    add_text(&picture->frames, box.x + PADDING, box.y + 13, NULL, buffer_text(&picture->label));
}

static struct box place_frame(struct picture *picture, const struct flame_frame *frame) {
    if (!frame->depth)
        picture->whole = frame->width;
    VECTOR_EXTEND(&picture->next_start, (size_t)frame->depth + 2);
    double *next = &picture->next_start.items[frame->depth];
    double start = next[1] = next[0];
    next[0] += frame->width;
    if (!frame->depth)
        return (struct box){0, 0, picture->width, ROW_HEIGHT};
    return (struct box){start / picture->whole * picture->width, (double)frame->depth * ROW_HEIGHT,
                        frame->width / picture->whole * picture->width, ROW_HEIGHT};
}

// Left blank, the children that are too narrow would pass for self weight.
static void add_narrow(struct picture *picture, struct box parent,
                       const struct flame_frame *frame) {
    picture->marks |= MARK_NARROW;
    double width = frame->narrow / picture->whole * picture->width;
    if (width < 1)
        return;
    double x = parent.x + frame->wide / picture->whole * picture->width;
    begin_rectangle(&picture->narrow, (struct box){x, parent.y + ROW_HEIGHT, width, ROW_HEIGHT});
    buffer_add_string(&picture->narrow, "/>\n");
}

static void draw_frame(void *context, const struct flame_frame *frame) {
    struct picture *picture = context;
    const struct flame *flame = picture->flame;
    const struct flame_function *function = &flame->functions.items[frame->function];
    struct box box = place_frame(picture, frame);
    enum flame_tone tone = palette_tone(flame, frame);
    bool vanished = frame->total[SIDE_BEFORE] != 0 && frame->total[SIDE_AFTER] == 0;
    unsigned marks = (frame->flags & FRAME_INLINED && tone == FLAME_SAME ? MARK_INLINED : 0U) |
                     (frame->flags & FRAME_KERNEL ? MARK_KERNEL : 0U) |
                     (vanished ? MARK_VANISHED : 0U);
    picture->marks |= marks;
    picture->areas[function->group].group = function->group;
    picture->areas[function->group].area += function->group ? box.width : 0;

    struct buffer *out = &picture->frames;
    buffer_add_string(out, marks & MARK_INLINED ? "<g class=\"inlined\"" : "<g");
    // For reading the picture back, since its tooltips round times and sizes.
    if (!flame->diff && (flame->unit == UNIT_NANOSECONDS || flame->unit == UNIT_BYTES))
        buffer_printf(out, " data-weight=\"%s\"", number_exact(frame->total[SIDE_AFTER]).text);
    buffer_add_string(out, "><title>");
    tooltip_add(out, flame, frame, picture->whole);
    buffer_add_string(out, "</title>");
    add_box(out, box, flame->diff ? tone_styles[tone].color : function->color, marks);
    add_label(picture, box, function->caption, tone);
    buffer_add_string(out, "</g>\n");
    if (frame->narrow > 0)
        add_narrow(picture, box, frame);
}

// Wraps at spaces where it can.
static void add_paragraph(struct picture *picture, const char *class, double column_width,
                          const char *lead, const char *paragraph) {
    LOCAL_BUFFER(safe);
    buffer_add_string(&safe, lead);
    escape_controls(&safe, text_of(paragraph));
    for (struct text rest = buffer_text(&safe); rest.len;) {
        struct text line = utf8_head(rest, (size_t)(picture->width / column_width));
        const char *space = line.len < rest.len ? text_find_last(line, ' ') : NULL;
        if (space)
            line = text_between(line.data, space + 1);
        picture->y += LINE_HEIGHT;
        add_text(&picture->heading, 0, picture->y - 4, class, line);
        buffer_add_char(&picture->heading, '\n');
        rest = text_after(rest, line.len);
    }
}

static void add_key(struct picture *picture, const char *name, color fill, unsigned marks) {
    struct buffer *out = &picture->heading;
    buffer_truncate(&picture->label, 0);
    escape_clipped(&picture->label, text_of(name), 36);
    double width = SWATCH + 5 + (double)utf8_width(buffer_text(&picture->label)) * COLUMN_WIDTH;
    if (picture->x == 0 || picture->x + width > picture->width) {
        picture->x = 0;
        picture->y += LINE_HEIGHT;
    }
    buffer_add_string(out, marks & MARK_INLINED ? "<g class=\"inlined\">" : "<g>");
    add_box(out, (struct box){picture->x, picture->y - 14, SWATCH + 1, SWATCH + 1}, fill, marks);
    add_text(out, picture->x + SWATCH + 5, picture->y - 4, "note", buffer_text(&picture->label));
    buffer_add_string(out, "</g>\n");
    picture->x += width + 16;
}

static int compare_areas(const void *a, const void *b, const void *unused) {
    (void)unused;
    return COMPARE(((const struct group_area *)b)->area, ((const struct group_area *)a)->area);
}

static void add_legend(struct picture *picture) {
    const struct flame *flame = picture->flame;
    buffer_add_string(&picture->heading, "<g id=\"legend\">\n");
    for (size_t i = 0; flame->diff && i < FLAME_TONE_COUNT; i++)
        add_key(picture, palette_tone_name(flame, i), tone_styles[i].color, 0);
    sort_items(picture->areas, flame->groups.len, sizeof *picture->areas, compare_areas, NULL);
    for (size_t i = 0; i < MIN(flame->groups.len, LEGEND_GROUPS) && picture->areas[i].area > 0;
         i++) {
        const struct flame_group *group = &flame->groups.items[picture->areas[i].group];
        add_key(picture, group->name, group->color, 0);
    }
    if (picture->narrow.len)
        add_key(picture, "narrow frames", COLOR_NARROW, 0);
    if (picture->marks & MARK_VANISHED)
        add_key(picture, "not seen after", COLOR_NEUTRAL, MARK_VANISHED);
    if (picture->marks & MARK_INLINED)
        add_key(picture, "inlined (paler)", COLOR_NEUTRAL, MARK_INLINED);
    if (picture->marks & MARK_KERNEL)
        add_key(picture, "kernel", COLOR_NEUTRAL, MARK_KERNEL);
    buffer_add_string(&picture->heading, "</g>\n");
}

static void add_heading(struct picture *picture, struct flame_limits limits, bool too_deep) {
    const struct flame *flame = picture->flame;
    add_paragraph(picture, "title", TITLE_COLUMN_WIDTH, "", flame->title);
    picture->y += 5;
    VECTOR_EACH (line, &flame->scope) {
        add_paragraph(picture, "note", COLUMN_WIDTH, "", *line);
    }
    LOCAL_BUFFER(note);
    buffer_add_string(&note, flame->inverted ? "Inverted: each function stands above its callers."
                                             : "Each function stands above those it calls.");
    if (flame->diff)
        buffer_add_string(&note, " Widths are before + after.");
    if (picture->marks & MARK_NARROW)
        buffer_printf(&note, " Frames under %s%% are not drawn.",
                      number_exact(limits.min_percent).text);
    if (too_deep)
        buffer_printf(&note, " Frames deeper than %zu are not drawn.", limits.max_depth);
    add_paragraph(picture, "note", COLUMN_WIDTH, "", buffer_string(&note));
    VECTOR_EACH (warning, &flame->warnings->list) {
        add_paragraph(picture, "warning", COLUMN_WIDTH, "Warning: ", warning->message);
    }
    picture->y += 5;
    add_legend(picture);
    picture->y += 7;
}

void flame_write_svg(const struct flame *flame, struct svg_options options, struct sink *out) {
    SCOPED(picture_free)
    struct picture picture = {flame, (double)options.width - 2 * MARGIN,
                              .areas = NEW_ZEROED(struct group_area, flame->groups.len)};
    bool too_deep =
        flame_visit_frames(flame, flame->inverted, options.limits, draw_frame, &picture);
    add_heading(&picture, options.limits, too_deep);
    size_t rows = picture.next_start.len - (picture.narrow.len ? 0 : 1);
    double height = 2 * MARGIN + picture.y + (double)rows * ROW_HEIGHT;
    LOCAL_BUFFER(title);
    markup_add_text(&title, text_of(flame->title));

    sink_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%.0f\" "
                "viewBox=\"0 0 %zu %.0f\">\n<title>%s</title>\n%s",
                options.width, height, options.width, height, buffer_string(&title), STYLE);
    sink_string(out, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    sink_printf(out, "<g id=\"heading\" transform=\"translate(%d %d)\">\n", MARGIN, MARGIN);
    sink_write(out, buffer_text(&picture.heading));
    sink_printf(out, "</g>\n<g id=\"frames\" transform=\"translate(%d %.0f)\">\n", MARGIN,
                MARGIN + picture.y);
    sink_write(out, buffer_text(&picture.frames));
    sink_printf(out, "</g>\n<g id=\"narrow\" transform=\"translate(%d %.0f)\" fill=\"#%06x\">\n",
                MARGIN, MARGIN + picture.y, COLOR_NARROW);
    sink_write(out, buffer_text(&picture.narrow));
    sink_string(out, "</g>\n</svg>\n");
}
