#include "output/flame/markup.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "names/short_name.h"

void markup_add_text(struct buffer *out, struct text text) {
    LOCAL_BUFFER(safe);
    escape_controls(&safe, text);
    for (const char *rest = buffer_string(&safe); *rest;) {
        size_t plain = strcspn(rest, "<>&\"");
        buffer_add(out, (struct text){rest, plain});
        rest += plain;
        if (!*rest)
            break;
        char c = *rest++;
        buffer_add_string(out, c == '<'   ? "&lt;"
                               : c == '>' ? "&gt;"
                               : c == '&' ? "&amp;"
                                          : "&quot;");
    }
}

void markup_add_ascii(struct buffer *out, struct text text) {
    LOCAL_BUFFER(markup);
    markup_add_text(&markup, text);
    for (struct text rest = buffer_text(&markup); rest.len;) {
        uint32_t code = utf8_take(&rest);
        if (code <= INT8_MAX)
            buffer_add_char(out, (char)code);
        else
            buffer_printf(out, "&#x%x;", (unsigned)code);
    }
}

static bool fits(struct text text, size_t columns) {
    return utf8_head(text, columns).len == text.len;
}

void markup_fit_label(struct buffer *out, struct text label, size_t columns) {
    LOCAL_BUFFER(safe);
    escape_controls(&safe, label);
    label = buffer_text(&safe);
    for (struct text rest; !fits(label, columns) && (rest = short_name_unqualified(label)).len;)
        label = rest;
    if (fits(label, columns)) {
        buffer_add(out, label);
    } else {
        buffer_add(out, utf8_head(label, columns - 1));
        buffer_add_string(out, ELLIPSIS);
    }
}
