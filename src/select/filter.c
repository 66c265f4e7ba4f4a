#include "select/filter.h"

#include "names/pattern.h"

bool filter_match_functions(struct filter *filter, const char *option, const char *pattern,
                            bool *matched) {
    if (!pattern_match_functions(filter->profile, pattern, option, filter->limits, matched,
                                 filter->err))
        pattern_warn_unmatched(filter->profile, pattern, option, &filter->subset->warnings);
    return !error_is_set(filter->err);
}

void filter_set_rows(struct subset *subset, struct row_list list) {
    subset->rows = list.rows;
    subset->weights = list.weights;
    subset->counts = list.counts;
    subset->cpu = list.cpu;
    subset->squares = list.squares;
    subset->origins = list.origins;
    subset->row_count = list.len;
}

struct row *filter_keep_rows(struct subset *subset, const bool *keep) {
    struct row_list present = {subset->rows,    subset->weights,   subset->counts, subset->cpu,
                               subset->origins, subset->row_count, subset->squares};
    struct row_store *store = &subset->own->filtered;
    filter_set_rows(subset, row_store_take(store, present, keep));
    return store->rows;
}
