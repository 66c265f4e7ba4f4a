#include "output/flame/tooltip.h"

#include "base/escape.h"
#include "model/numbers.h"
#include "output/flame/markup.h"

#include <math.h>

enum { NAME_COLUMNS = 400 };

static void add_clipped(struct buffer *out, const char *text) {
    LOCAL_BUFFER(clipped);
    escape_clipped(&clipped, text_of(text), NAME_COLUMNS);
    markup_add_text(out, buffer_text(&clipped));
}

static void add_share(struct buffer *out, const struct flame *flame, const char *title,
                      double weight, double whole) {
    buffer_printf(out, "\n%s: %s (", title, number_weight_with_unit(weight, flame->unit).text);
    markup_add_text(out, text_of(number_percent(whole > 0 ? 100 * weight / whole : 0).text));
    buffer_add_char(out, ')');
}

static void add_figure(struct buffer *out, const struct flame *flame, const char *lead,
                       double figure) {
    // As in the table of a diff: the fractions of a mean count tell nothing.
    bool counted = flame->unit == UNIT_SAMPLES || flame->unit == UNIT_COUNT;
    double rounded = counted && fabs(figure) >= 10 ? round(figure) : figure;
    if (flame_is_shares(flame))
        buffer_printf(out, "%s%s%%", lead, number_grouped(figure, 2).text);
    else
        buffer_printf(out, "%s%s", lead, number_weight(rounded, flame->unit).text);
}

static void add_sides(struct buffer *out, const struct flame *flame, double before, double after) {
    add_figure(out, flame, "before ", before);
    add_figure(out, flame, ", after ", after);
    double delta = flame_difference(before, after);
    add_figure(out, flame, delta > 0 ? ", change +" : ", change ", delta);
}

static void add_change(struct buffer *out, const struct flame *flame, const struct change *change) {
    const struct estimate *estimate = &change->estimate;
    buffer_printf(out, "\nFunction's %s weight: ", change->is_total ? "total" : "self");
    add_sides(out, flame, estimate->before, estimate->after);
    buffer_printf(out, "; %s",
                  estimate->verdict != VERDICT_SAME
                      ? diff_verdict_word(flame->diff, estimate->verdict)
                      : "no significant change");
    if (change->presence != PRESENT_IN_BOTH)
        buffer_add_string(out, change->presence == PRESENT_NEW ? ", new" : ", vanished");
}

static void add_origin(struct buffer *out, const struct flame_function *function, unsigned flags) {
    const char *const facts[] = {flags & FRAME_INLINED ? "inlined" : "",
                                 flags & FRAME_KERNEL ? "kernel" : "", function->library,
                                 function->file};
    const char *separator = "\n";
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (!*facts[i])
            continue;
        buffer_add_string(out, separator);
        add_clipped(out, facts[i]);
        separator = " · ";
    }
    if (*function->file && function->line)
        buffer_printf(out, ":%u", function->line);
}

void tooltip_add(struct buffer *out, const struct flame *flame, const struct flame_frame *frame,
                 double whole) {
    const struct flame_function *function = &flame->functions.items[frame->function];
    add_clipped(out, function->name);
    if (flame->diff) {
        buffer_add_string(out, "\nThis path: ");
        add_sides(out, flame, frame->total[SIDE_BEFORE], frame->total[SIDE_AFTER]);
        if (function->change)
            add_change(out, flame, function->change);
    } else {
        add_share(out, flame, "This path", frame->total[SIDE_AFTER], whole);
        if (!flame->inverted && frame->self[SIDE_AFTER] != 0)
            add_share(out, flame, "Self", frame->self[SIDE_AFTER], whole);
    }
    add_origin(out, function, frame->flags);
}
