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

finding_list findings_of_costs(const struct findings_input *input) {
    struct inquiry inquiry = {input, *input->costs, {0}};
    if (!is_difference(input->subset))
        inquire_into_costs(&inquiry);
    return inquiry.found;
}

void findings_conclude(finding_list *found, const struct findings_input *input) {
    struct inquiry inquiry = {input, *input->costs, *found};
    inquire_into_times(&inquiry);
    *found = inquiry.found;
    VECTOR_SORT(found, compare_findings, NULL);
    keep_heaviest_of_each_code(found);
}
