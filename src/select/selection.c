#include "select/selection.h"

#include "base/regex.h"
#include "names/pattern.h"
#include "select/row_costs.h"

static bool check_patterns(const char *option, const string_vector *patterns,
                           const struct limits *limits, struct error *err) {
    VECTOR_EACH (pattern, patterns) {
        if (!pattern_check(*pattern, option, limits, err))
            return false;
    }
    return true;
}

bool selection_check(const struct selection *selection, const struct limits *limits,
                     struct error *err) {
    VECTOR_EACH (tag, &selection->tags) {
        if (!strchr(*tag, '='))
            return error_set(err, STATUS_USAGE, "--tag: '%s' is not KEY=VALUE", *tag);
    }
    VECTOR_EACH (pid, &selection->pids) {
        double number;
        if (!text_to_double(text_of(*pid), &number))
            return error_set(err, STATUS_USAGE, "--pid: '%s' is not a number", *pid);
    }
    VECTOR_EACH (pattern, &selection->only_files) {
        SCOPED(regex_drop)
        struct regex *regex = regex_compile(*pattern, 0, "--only-file", limits, err);
        if (!regex)
            return false;
    }
    enum cost cost;
    return (!selection->cost || cost_parse(selection->cost, &cost, err)) &&
           check_patterns("--focus", &selection->focus, limits, err) &&
           check_patterns("--ignore", &selection->ignore, limits, err) &&
           check_patterns("--hide", &selection->hide, limits, err) &&
           (!selection->root || pattern_check(selection->root, "--root", limits, err));
}

bool selection_drops_samples(const struct selection *selection) {
    return selection_is_timed(selection) || selection->on_cpu || selection->no_idle ||
           selection->cost || selection->tags.len || selection->threads.len ||
           selection->pids.len || selection->binary || selection->focus.len ||
           selection->ignore.len || selection->root;
}

bool selection_uses_stacks(const struct selection *selection) {
    return selection->focus.len || selection->ignore.len || selection->root ||
           selection->hide.len || selection->only_libraries.len || selection->only_files.len ||
           selection->mine || selection->collapse_recursion || selection->cost;
}

bool selection_names_ids(const struct selection *selection) {
    VECTOR_EACH (thread, &selection->threads) {
        if (char_is_digit(**thread))
            return true;
    }
    return selection->pids.len > 0;
}

unsigned selection_needs(const struct selection *selection) {
    return (selection_is_timed(selection) ? KEEP_TIMES : 0U) |
           (selection->during.len ? KEEP_MARKERS | KEEP_THREAD_IDS : 0U) |
           (selection->tags.len ? KEEP_TAGS : 0U) | (selection->cost ? ROW_COSTS_KEEP : 0U) |
           (selection_names_ids(selection) ? KEEP_THREAD_IDS : 0U) |
           (selection->mine || selection->only_files.len ? KEEP_PLACES : 0U);
}
