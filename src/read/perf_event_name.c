#include "read/perf_event_name.h"

#include "base/buffer.h"

struct text perf_event_without_modifiers(const char *name) {
    const char *colon = strrchr(name, ':');
    const char *terms = strchr(name, '/');
    if (terms && strchr(terms, '='))
        return text_between(name, terms);
    if (colon && !colon[1 + strspn(colon + 1, "ukhIGHpPSDWebR")])
        return text_between(name, colon);
    return text_of(name);
}

static bool is_kind_of_core(struct text unit) {
    return text_starts_with(unit, "cpu_") || text_starts_with(unit, "armv") ||
           text_starts_with(unit, "apple_");
}

string_id perf_event_on_all_cores(struct string_pool *strings, string_id name) {
    struct text rest = string_pool_get(strings, name), unit, event;
    if (!text_split(&rest, '/', &unit) || !is_kind_of_core(unit) || !text_split(&rest, '/', &event))
        return 0;
    // A raw code may mean something else on each kind.
    if (text_find(event, "event=") || text_find(event, "config="))
        return 0;
    text_strip_prefix(&rest, ":");
    LOCAL_BUFFER(shared);
    buffer_add(&shared, event);
    if (rest.len)
        buffer_printf(&shared, ":%.*s", TEXT_ARG(rest));
    return string_pool_intern(strings, buffer_text(&shared));
}

bool perf_event_is_precise(const char *name) {
    const char *slash = strrchr(name, '/');
    return strpbrk(slash ? slash : name + perf_event_without_modifiers(name).len, "pP");
}
