#include "cli/dropin/tables_escape.h"

#include "base/escape.h"

#include <strings.h>

// Whether a '<' before this text would be read as an HTML tag.
static bool opens_html(const char *rest) {
    static const char *const elements[] = {
        "a",  "b",         "blockquote", "br", "code",   "details", "div",  "embed",
        "h1", "h2",        "h3",         "hr", "i",      "iframe",  "img",  "object",
        "p",  "plaintext", "pre",        "s",  "script", "style",   "svg",  "table",
        "td", "textarea",  "title",      "tr", "xmp",    "http",    "https"};
    size_t word_len = strcspn(rest, " />:<");
    // In a Rust type, as in Iterator<Item = T>, '=' follows the first word or a path or comma.
    size_t plain_len = strcspn(rest, "=<>,");
    bool has_attribute = rest[plain_len] == '=' && plain_len > word_len + 1;
    if (strchr("/!?", *rest) || has_attribute)
        return true;
    for (size_t i = 0; i < COUNT_OF(elements) && strncmp(rest + word_len, "::", 2) != 0; i++)
        if (strlen(elements[i]) == word_len && strncasecmp(rest, elements[i], word_len) == 0)
            return word_len > 1 || *rest >= 'a'; // <I> and <S> are type parameters
    return false;
}

void table_name_escape(struct buffer *out, const char *name) {
    LOCAL_BUFFER(safe);
    escape_controls(&safe, text_of(name));
    for (const char *at = buffer_string(&safe); *at; at++) {
        bool makes_link =
            *at == ']' && at[1] == '(' && !text_ends_with(text_between(safe.data, at), "operator[");
        if (*at == '|' || *at == '`' || (*at == '\\' && strchr("|`<]\\", at[1])) || makes_link)
            buffer_add_char(out, '\\');
        if (*at == '<' && opens_html(at + 1))
            buffer_add_string(out, "&lt;");
        else
            buffer_add_char(out, *at);
    }
}
