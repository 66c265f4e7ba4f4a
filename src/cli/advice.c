#include "cli/advice.h"

#include "base/escape.h"
#include "names/ownership.h"

#include <math.h>

enum { SUGGESTIONS_MAX = 3, MOSTLY_PERCENT = 50 };

struct adviser {
    struct query *query;
    struct advice advice;
    struct buffer tail; // the files and options, which every command repeats
};

// `function` may be 0.
static void suggest(struct adviser *adviser, const char *command, function_id function,
                    const char *option, const char *reason) {
    if (adviser->advice.list.len == SUGGESTIONS_MAX)
        return;
    LOCAL_BUFFER(line);
    buffer_printf(&line, "profq %s", command);
    if (function) {
        buffer_add_char(&line, ' ');
        escape_shell_word(&line, text_of(query_typed_name(adviser->query, function)));
    }
    buffer_printf(&line, "%s%s", buffer_string(&adviser->tail), option);
    const char *kept = arena_copy(&adviser->advice.text, buffer_text(&line));
    VECTOR_PUSH(&adviser->advice.list, (struct suggestion){kept, reason});
}

static void spell_tail(const struct query *query, struct buffer *tail) {
    for (size_t i = 0; i < query->path_count; i++) {
        buffer_add_char(tail, ' ');
        escape_shell_word(tail, text_of(query->paths[i]));
    }
    shared_options_spell_reading(&query->invocation->shared, tail);
    shared_options_spell_filters(&query->invocation->shared, tail);
}

// Such as V8's "(idle)" and profq's "[other]": a state, with no code to ask about.
static bool is_label(const struct profile *profile, function_id id) {
    const struct function *function = &profile->functions.items[id];
    struct text name = profile_text(profile, function->name);
    return !function->file && !function->library &&
           ((text_starts_with(name, "(") && text_ends_with(name, ")") && !text_find(name, "::")) ||
            text_is(name, "[other]"));
}

// By CPU time where that is known, since the heaviest function may be one that sleeps.
static function_id hottest(const struct profile *profile, const struct ranking *functions,
                           bool by_cpu) {
    const struct group *best = NULL;
    VECTOR_EACH (group, &functions->totals.groups) {
        double weight = by_cpu ? group->self_cpu : fabs(group->self);
        if (weight > (!best    ? 0
                      : by_cpu ? best->self_cpu
                               : fabs(best->self)) &&
            !is_label(profile, group->function))
            best = group;
    }
    return best ? best->function : 0;
}

struct own_code own_code_find(const struct query *query, const struct ranking *functions) {
    struct own_code own = {.functions = ownership_of_functions(query->profile)};
    double own_weight = 0;
    VECTOR_EACH (group, &functions->totals.groups) {
        own_weight += own.functions[group->function] ? fabs(group->self) : 0;
    }
    if (!query->invocation->shared.selection.mine &&
        subset_percent(query->subset, own_weight) < MOSTLY_PERCENT) {
        OWNED double *charged = totals_charged_to_own(query->subset, own.functions);
        own.charged = call_edges_rank(query->profile, charged);
    }
    return own;
}

void own_code_free(struct own_code *own) {
    memory_free(own->functions);
    vector_free(&own->charged);
}

static void suggest_for_code(struct adviser *adviser, const struct ranking *functions,
                             const struct own_code *own, bool by_cpu) {
    const struct query *query = adviser->query;
    function_id first = hottest(query->profile, functions, by_cpu);
    if (first && own->functions[first] && functions->hottest_lines[first].line)
        suggest(adviser, "annotate", first, "",
                by_cpu ? "The function with the most CPU time, line by line"
                       : "The hottest function, line by line");
    else if (own->charged.len && !by_cpu)
        suggest(adviser, "calls", own->charged.items[0].function, "",
                "What the costliest function of your code calls");
    if (first)
        suggest(adviser, "calls", first, "", "Who calls the hottest function");
    bool has_own = memchr(own->functions, true, query->profile->functions.len);
    suggest(adviser, "tree", 0,
            has_own && !query->invocation->shared.selection.mine ? " --mine" : "",
            "How the weight divides from the top");
}

struct advice advice_make(struct query *query, const struct ranking *functions,
                          const struct own_code *own) {
    struct adviser adviser = {.query = query};
    spell_tail(query, &adviser.tail);
    bool sleeps = health_is_off_cpu(&query->health);
    if (sleeps)
        suggest(&adviser, "summary", 0, query->subset->cpu ? " --weight cpu" : " --on-cpu",
                "Only the time spent computing");
    if (query->subset->row_count)
        suggest_for_code(&adviser, functions, own, sleeps && query->subset->cpu);
    else
        suggest(&adviser, "info", 0, "", "What the file holds");
    buffer_free(&adviser.tail);
    return adviser.advice;
}

void advice_free(struct advice *advice) {
    vector_free(&advice->list);
    arena_free(&advice->text);
}
