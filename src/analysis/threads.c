#include "analysis/threads.h"

#include "analysis/totals.h"

#include <math.h>

static int compare_threads(const void *a, const void *b, const void *unused) {
    (void)unused;
    const struct thread_total *first = a, *second = b;
    int order = COMPARE(fabs(second->weight), fabs(first->weight));
    return order ? order : strcmp(first->label, second->label);
}

struct thread_totals thread_totals_compute(const struct subset *subset) {
    const struct profile *profile = subset->profile;
    const struct row_list *rows = &subset->weighed;
    OWNED double *weights = NEW_ZEROED(double, profile->threads.len);
    OWNED bool *sampled = NEW_ZEROED(bool, profile->threads.len);
    struct thread_totals totals = {0};
    for (size_t i = 0; i < rows->len; i++) {
        weights[rows->rows[i].thread] += rows->weights[i];
        sampled[rows->rows[i].thread] = true;
        totals.total += rows->weights[i];
        totals.magnitude += fabs(rows->weights[i]);
    }
    for (thread_id id = 0; id < profile->threads.len; id++) {
        totals.sampled += sampled[id];
        totals.selected += sampled[id] && subset->thread_selected[id];
        if (id && weights[id] != 0)
            VECTOR_PUSH(
                &totals.threads,
                (struct thread_total){id, thread_label(profile, id, &totals.labels), weights[id]});
    }
    VECTOR_SORT(&totals.threads, compare_threads, NULL);
    return totals;
}

void thread_totals_free(struct thread_totals *totals) {
    vector_free(&totals->threads);
    arena_free(&totals->labels);
}
