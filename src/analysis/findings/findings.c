#include "analysis/findings/inquiry.h"

const char *finding_code(const struct finding *finding) {
    return finding->kind == FINDING_SERIAL  ? "serial"
           : finding->kind == FINDING_SPIKE ? "spike"
           : finding->cost == COST_OTHER    ? "waiting"
                                            : cost_name(finding->cost);
}

static int compare_findings(const void *a, const void *b, const void *unused) {
    (void)unused;
    const struct finding *first = a, *second = b;
    int order = COMPARE(second->share, first->share);
    return order ? order : strcmp(finding_code(first), finding_code(second));
}

// Locks can cost both CPU time and waiting, and the collector both samples and pauses.
static void keep_heaviest_of_each_code(finding_list *list) {
    size_t kept = 0;
    for (size_t i = 0; i < list->len && kept < FINDINGS_MAX; i++) {
        bool is_new = true;
        for (size_t earlier = 0; earlier < kept; earlier++)
            is_new &=
                strcmp(finding_code(&list->items[earlier]), finding_code(&list->items[i])) != 0;
        if (is_new)
            list->items[kept++] = list->items[i];
    }
    list->len = kept;
}

static void inquire(void *inquiries, size_t part, unsigned worker) {
    (void)worker;
    (part ? inquire_into_costs : inquire_into_times)((struct inquiry *)inquiries + part);
}

finding_list findings_find(const struct findings_input *input) {
    const struct subset *subset = input->subset;
    bool is_difference = subset->base > 0 || subset->total != subset->magnitude;
    if (is_difference)
        return (finding_list){0};
    SCOPED(function_costs_free)
    struct function_costs costs = function_costs_find(subset->profile, input->own);
    struct inquiry inquiries[] = {{input, costs, {0}}, {input, costs, {0}}};
    workers_run(subset_share(subset, input->jobs), COUNT_OF(inquiries), inquire, inquiries);
    finding_list found = inquiries[0].found;
    VECTOR_EACH (finding, &inquiries[1].found) {
        VECTOR_PUSH(&found, *finding);
    }
    vector_free(&inquiries[1].found);
    VECTOR_SORT(&found, compare_findings, NULL);
    keep_heaviest_of_each_code(&found);
    return found;
}
