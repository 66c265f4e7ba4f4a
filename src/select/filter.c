#include "select/filter.h"

#include "names/pattern.h"

bool filter_match_functions(struct filter *filter, const char *option, const char *pattern,
                            bool *matched) {
    if (!pattern_match_functions(filter->profile, pattern, option, filter->limits, matched,
                                 filter->err))
        pattern_warn_unmatched(filter->profile, pattern, option, &filter->subset->warnings);
    return !error_is_set(filter->err);
}

void filter_own_rows(struct subset *subset) {
    struct subset_storage *own = subset->own;
    if (own->rows.items || !subset->row_count)
        return;
    subset->rows = own->rows.items =
        memory_copy(subset->rows, subset->row_count * sizeof *subset->rows);
    own->rows.capacity = own->rows.len = subset->row_count;
    if (subset->cpu) {
        subset->cpu = own->cpu.items =
            memory_copy(subset->cpu, subset->row_count * sizeof *subset->cpu);
        own->cpu.capacity = subset->row_count;
    }
}

void filter_drop_emptied_rows(struct subset *subset) {
    struct subset_storage *own = subset->own;
    size_t kept = 0;
    for (size_t i = 0; i < own->rows.len; i++) {
        if (subset->cpu)
            own->cpu.items[kept] = own->cpu.items[i];
        own->rows.items[kept] = own->rows.items[i];
        kept += own->rows.items[kept].stack != 0;
    }
    subset->row_count = own->rows.len = kept;
}
