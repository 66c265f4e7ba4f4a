#include "cli/dropin/dropin.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "output/results/description.h"

enum { RULE_COLUMNS = 70, DOTS = 3 };

void dropin_clip(struct buffer *out, const char *name, size_t columns) {
    LOCAL_BUFFER(safe);
    escape_controls(&safe, text_of(name));
    bool fits = utf8_width(buffer_text(&safe)) <= columns;
    buffer_add(out, fits ? buffer_text(&safe)
                         : utf8_head(buffer_text(&safe), columns - MIN(columns, DOTS)));
    buffer_add_string(out, fits ? "" : "...");
}

void dropin_pad(struct buffer *out, const char *name, size_t columns) {
    size_t start = out->len;
    dropin_clip(out, name, columns);
    buffer_repeat(out, " ",
                  columns - MIN(columns, utf8_width(text_after(buffer_text(out), start))));
}

void dropin_rule(struct sink *out, const char *character) {
    sink_repeat(out, character, RULE_COLUMNS);
    sink_char(out, '\n');
}

void dropin_add_asides(struct rendering *to, const struct query *query,
                       const struct warnings *warnings) {
    LOCAL_BUFFER(filters);
    describe_filters(query, &filters);
    if (filters.len)
        render_aside(to, "", filters.data);
    render_warnings_aside(to, warnings);
}
