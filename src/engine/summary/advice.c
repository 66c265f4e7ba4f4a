#include "engine/summary/advice.h"

#include <math.h>

enum { SUGGESTIONS_MAX = 3 };

struct adviser {
    const struct query *query;
    struct request request; // for the next suggestion
    struct advice advice;
};

// `function` may be 0.
static void suggest(struct adviser *adviser, const char *command, function_id function,
                    const char *reason) {
    if (adviser->advice.list.len == SUGGESTIONS_MAX)
        return;
    const struct query *query = adviser->query;
    struct command_line parts = {.command = command,
                                 .function = function ? query_label(query, function) : NULL,
                                 .filters_last = true};
    LOCAL_BUFFER(line);
    adviser->advice.has_placeholder =
        !command_line_spell(&parts, &adviser->request, query->session->files, &line);
    adviser->request = query->request;
    VECTOR_EACH (earlier, &adviser->advice.list) {
        if (text_is(buffer_text(&line), earlier->command))
            return;
    }
    const char *kept = arena_copy(&adviser->advice.text, buffer_text(&line));
    VECTOR_PUSH(&adviser->advice.list, (struct suggestion){kept, reason});
}

// Whether the function only stands for a state, as V8's "(idle)" and profq's "[other]" do, so that
// it has no code to ask about.
static bool is_placeholder(const struct profile *profile, function_id id) {
    const struct function *function = &profile->functions.items[id];
    struct text name = profile_text(profile, function->name);
    return !function->file && !function->library &&
           ((text_starts_with(name, "(") && text_ends_with(name, ")") && !text_find(name, "::")) ||
            text_is(name, "[other]") || text_is(name, WAITING_NAME));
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
            !is_placeholder(profile, group->function))
            best = group;
    }
    return best ? best->function : 0;
}

static void suggest_for_code(struct adviser *adviser, const struct ranking *functions,
                             const struct own_code *own, bool by_cpu) {
    const struct query *query = adviser->query;
    function_id first = hottest(query->profile, functions, by_cpu);
    const struct charge *costliest = own->tells && !by_cpu ? own->charged.list.items : NULL;
    if (first && own->functions[first] && functions->hottest_lines[first].line)
        suggest(adviser, "annotate", first,
                by_cpu ? "The function with the most CPU time, line by line"
                       : "The hottest function, line by line");
    else if (costliest && fabs(subset_percent(query->subset, costliest->weight)) >= 1)
        suggest(adviser, "calls", costliest->site.function,
                "What the costliest function of your code calls");
    if (first && !(weight_is_of_waits(query->subset) && own->tells))
        suggest(adviser, "calls", first, "Who calls the hottest function");
    bool has_own = memchr(own->functions, true, query->profile->functions.len);
    adviser->request.selection.mine |= has_own;
    suggest(adviser, "tree", 0, "How the weight divides from the top");
}

struct advice advice_make(const struct query *query, const struct ranking *functions,
                          const struct own_code *own) {
    struct adviser adviser = {.query = query, .request = query->request};
    struct selection *next = &adviser.request.selection;
    bool sleeps = health_is_off_cpu(&query->health) && !weight_is_of_waits(query->subset);
    if (sleeps) {
        next->no_idle = false;
        next->weight = query->subset->cpu ? "cpu" : next->weight;
        next->on_cpu |= !query->subset->cpu;
        suggest(&adviser, "summary", 0, "Only the time spent computing");
    }
    if (profile_offers(query->profile, "live") && !next->weight) {
        next->weight = "live";
        next->mine = true;
        suggest(&adviser, "top", 0, "Where the objects that stay alive were made");
    }
    if (query->subset->row_count && !query->subset->nothing_recorded)
        suggest_for_code(&adviser, functions, own, sleeps && query->subset->cpu);
    else
        suggest(&adviser, "info", 0, "What the file holds");
    return adviser.advice;
}

void advice_free(struct advice *advice) {
    vector_free(&advice->list);
    arena_free(&advice->text);
}
