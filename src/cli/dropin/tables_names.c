#include "cli/dropin/tables_names.h"

#include "base/escape.h"

#include <strings.h>

// By a name's string id: whether functions of different files have it.
static bool *find_shared_names(const struct profile *profile) {
    size_t count = string_pool_count(&profile->strings);
    OWNED string_id *first_file = NEW_ZEROED(string_id, count);
    bool *shared = NEW_ZEROED(bool, count);
    VECTOR_EACH (function, &profile->functions) {
        if (!first_file[function->name])
            first_file[function->name] = function->file;
        shared[function->name] |= function->file && function->file != first_file[function->name];
    }
    return shared;
}

struct table_names table_names_make(const struct subset *subset) {
    const struct profile *profile = subset->profile;
    OWNED bool *shared = find_shared_names(profile);
    OWNED bool *unresolved = NEW_ZEROED(bool, profile->functions.len);
    for (size_t id = 1; id < subset->frame_count; id++)
        unresolved[subset->frames[id].site.function] = subset->frames[id].flags & FRAME_UNRESOLVED;
    struct table_names names = {.of_function = NEW_ZEROED(string_id, profile->functions.len)};
    LOCAL_BUFFER(spelled);
    for (function_id id = 1; id < profile->functions.len; id++) {
        const struct function *function = &profile->functions.items[id];
        struct text name = profile_text(profile, function->name);
        buffer_truncate(&spelled, 0);
        if (unresolved[id] && function->library)
            buffer_printf(&spelled, "%s @ ", profile_library_name(profile, function->library));
        bool is_nowhere = unresolved[id] && !function->library && !text_is(name, "[kernel]");
        buffer_add(&spelled, is_nowhere || !name.len ? text_of("UNKNOWN") : name);
        if (shared[function->name] && function->file)
            buffer_printf(&spelled, " (%s)", profile_string(profile, function->file));
        names.of_function[id] = string_pool_intern(&names.pool, buffer_text(&spelled));
    }
    return names;
}

void table_names_free(struct table_names *names) {
    string_pool_free(&names->pool);
    memory_free(names->of_function);
}

// `rest` follows a '<'.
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
