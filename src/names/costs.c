#include "names/costs.h"

#include "base/nearest.h"
#include "names/cost_rules.h"
#include "names/short_name.h"
#include "names/stable_name.h"

static const char *const NAMES[] = {"other",      "copying",     "system-calls", "locking",
                                    "allocation", "page-faults", "compiling",    "gc"};
_Static_assert(COUNT_OF(NAMES) == COST_COUNT, "each kind has a name");

const char *cost_name(enum cost cost) {
    return NAMES[cost];
}

bool cost_parse(const char *spelled, enum cost *cost, struct error *err) {
    struct nearest nearest = {.wanted = spelled};
    for (*cost = 0; *cost < COST_COUNT; ++*cost) {
        if (strcmp(spelled, NAMES[*cost]) == 0)
            return true;
        nearest_offer(&nearest, NAMES[*cost]);
    }
    LOCAL_BUFFER(advice);
    nearest_describe(&nearest, &advice);
    return error_set(err, STATUS_USAGE, "--cost: '%s' is not one of " COST_WORDS "%s", spelled,
                     buffer_string(&advice));
}

enum anchor { AT_BOTH_ENDS, AT_START, AT_END };

struct pattern {
    struct text text;
    enum anchor anchor;
    const struct cost_rule *rule;
    uint32_t next; // with the same key, counted from 1
};

// Patterns are found by their first bytes, or by their last if they start with *.
struct matcher {
    VECTOR(struct pattern) patterns;
    struct id_map first_of_key;
    struct arena text;
    struct buffer brief, stable, name;
};

enum { KEY_BYTES = 3 };

static void matcher_free(struct matcher *matcher) {
    vector_free(&matcher->patterns);
    id_map_free(&matcher->first_of_key);
    arena_free(&matcher->text);
    buffer_free(&matcher->brief);
    buffer_free(&matcher->stable);
    buffer_free(&matcher->name);
}

static uint64_t key_of(struct text text, bool at_end) {
    uint32_t bytes = 0;
    if (text.len >= KEY_BYTES)
        memcpy(&bytes, at_end ? text_end(text) - KEY_BYTES : text.data, KEY_BYTES);
    return id_pair(bytes, at_end);
}

static void replace_all(struct buffer *buffer, char from, char to) {
    for (size_t i = 0; i < buffer->len; i++)
        if (buffer->data[i] == from)
            buffer->data[i] = to;
}

static void add_rule(struct matcher *matcher, const struct cost_rule *rule) {
    struct text words = text_of(rule->names);
    for (struct text word; text_split(&words, ' ', &word);) {
        enum anchor anchor = text_strip_prefix(&word, "*")   ? AT_END
                             : text_strip_suffix(&word, "*") ? AT_START
                                                             : AT_BOTH_ENDS;
        buffer_truncate(&matcher->name, 0);
        buffer_add(&matcher->name, word);
        replace_all(&matcher->name, '+', ' ');
        word.data = arena_copy(&matcher->text, buffer_text(&matcher->name));
        uint32_t *first = id_map_at(&matcher->first_of_key, key_of(word, anchor == AT_END));
        VECTOR_PUSH(&matcher->patterns, (struct pattern){word, anchor, rule, *first});
        *first = (uint32_t)matcher->patterns.len;
    }
}

static bool fits(const struct pattern *pattern, struct text name) {
    return pattern->anchor == AT_END     ? text_ends_with(name, pattern->text.data)
           : pattern->anchor == AT_START ? text_starts_with(name, pattern->text.data)
                                         : text_equal(name, pattern->text);
}

// `reaches` has a bit for each enum rule_reach that applies. NULL if no rule does.
static const struct cost_rule *find_rule(const struct matcher *matcher, struct text name,
                                         unsigned reaches) {
    const struct cost_rule *best = NULL;
    for (int at_end = 0; at_end < 2; at_end++) {
        uint32_t number = id_map_get(&matcher->first_of_key, key_of(name, at_end));
        for (const struct pattern *pattern; number; number = pattern->next) {
            pattern = &matcher->patterns.items[number - 1];
            if (reaches >> pattern->rule->reach & 1 && fits(pattern, name) &&
                (!best || pattern->rule->cost > best->cost))
                best = pattern->rule;
        }
    }
    return best;
}

static bool is_script(struct text file) {
    static const char *const endings[] = {".py",  ".js",  ".mjs", ".cjs", ".ts",
                                          ".tsx", ".jsx", ".rb",  ".php", ">"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(file, endings[i]))
            return true;
    return text_starts_with(file, "node:") || text_starts_with(file, "http");
}

// glibc has several names for each function, and debug info and symbols prefer different ones.
static struct text without_alias(struct text name, bool in_libc) {
    const char *version = text_find(name, "@GLIBC");
    name = version ? text_between(name.data, version) : name;
    text_strip_suffix(&name, "@plt");
    text_strip_suffix(&name, "_[k]");
    bool is_alias = text_strip_prefix(&name, "__GI_");
    is_alias |= text_strip_prefix(&name, "__libc_");
    if (!is_alias && !in_libc && !text_find(name, "_pthread_") && !text_find(name, "_lll_"))
        return name;
    bool is_variant = text_starts_with(name, "__mem") || text_starts_with(name, "__st");
    while (!is_variant && text_strip_prefix(&name, "__"))
        text_strip_prefix(&name, "_");
    return name;
}

// As in "ns::Row::Row(ns::Row const&)", or its assignment.
static bool copies_an_object(struct text full, struct text name) {
    const char *colon = text_find_last(name, ':');
    if (!colon || colon == name.data || !text_strip_suffix(&full, " const&)"))
        return false;
    struct text method = text_between(colon + 1, text_end(name));
    struct text type = text_between(name.data, colon - 1);
    const char *open = text_find_last(full, '('), *scope = text_find_last(type, ':');
    struct text own_name = scope ? text_between(scope + 1, text_end(type)) : type;
    if (!open || !(text_equal(method, own_name) || text_is(method, "operator=")))
        return false;
    struct text argument = text_between(open + 1, text_end(full));
    return text_equal(text_head(argument, type.len), type) &&
           (argument.len == type.len || argument.data[type.len] == '<');
}

// Leaves the name that rules go by in `matcher->name`, and returns the function's file.
static struct text spell(struct matcher *matcher, const struct profile *profile, function_id id) {
    const struct function *function = &profile->functions.items[id];
    buffer_truncate(&matcher->brief, 0);
    buffer_truncate(&matcher->stable, 0);
    buffer_truncate(&matcher->name, 0);
    short_name_append(&matcher->brief, profile_text(profile, function->name));
    struct text in_name = stable_function_name(&matcher->stable, buffer_text(&matcher->brief));
    struct text file = function->file ? profile_text(profile, function->file) : in_name;
    if (is_script(file)) {
        buffer_add(&matcher->name, text_base_name(file));
        buffer_add_char(&matcher->name, ':');
    }
    buffer_add(&matcher->name, buffer_text(&matcher->stable));
    if (text_starts_with(buffer_text(&matcher->name), "java/"))
        replace_all(&matcher->name, '/', '.');
    return file;
}

static void judge(struct matcher *matcher, const struct profile *profile, function_id id, bool own,
                  struct function_costs *costs) {
    const struct function *function = &profile->functions.items[id];
    struct text file = spell(matcher, profile, id);
    struct text library = text_of(profile_library_name(profile, function->library));
    struct text name =
        without_alias(buffer_text(&matcher->name), text_starts_with(library, "libc."));
    struct text full = profile_text(profile, function->name);
    // libc's functions have no argument lists in their names.
    bool is_surely_own = own && (file.len || (text_ends_with(full, ")") && !text_find(name, "::") &&
                                              !text_starts_with(full, "(")));
    unsigned reaches = is_script(file) ? (own ? 0U : 1U << IN_SCRIPTS)
                       : is_surely_own ? 1U << IN_ANY_CODE
                                       : 1U << IN_ANY_CODE | 1U << IN_LIBRARIES;
    const struct cost_rule *rule = find_rule(matcher, name, reaches);
    bool copies = copies_an_object(full, name);
    costs->kinds[id] = (uint8_t)(copies ? COST_COPYING : rule ? rule->cost : COST_OTHER);
    costs->doubtful[id] = own && costs->kinds[id] == COST_SYSTEM_CALLS && !text_find(full, "_");
    costs->answerable[id] =
        own && !rule && !copies && !text_find(name, "::~") && !name_is_address(full);
}

struct function_costs function_costs_find(const struct profile *profile, const bool *own) {
    SCOPED(matcher_free) struct matcher matcher = {0};
    for (size_t i = 0; i < cost_rule_count; i++)
        add_rule(&matcher, &cost_rules[i]);
    struct function_costs costs = {NEW_ZEROED(uint8_t, profile->functions.len),
                                   NEW_ZEROED(bool, profile->functions.len),
                                   NEW_ZEROED(bool, profile->functions.len)};
    for (function_id id = 1; id < profile->functions.len; id++)
        judge(&matcher, profile, id, own[id], &costs);
    return costs;
}

void function_costs_free(struct function_costs *costs) {
    memory_free(costs->kinds);
    memory_free(costs->doubtful);
    memory_free(costs->answerable);
}
