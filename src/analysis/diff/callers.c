#include "analysis/diff/callers.h"

#include <math.h>

enum { CANDIDATES_MAX = 1000 }; // the largest; each costs a pass over the tree

// A function whose total changed. Changes here and below are positive in the verdict's direction.
struct candidate {
    uint32_t row;
    bool own;
    double change;
    double depth; // of its outermost calls, weighted by how much they changed
};

// One row, as seen from the candidate in hand.
struct share {
    double self, total; // what lies beneath the candidate
    uint32_t open_until;
    bool touched;
};

struct search {
    const struct caller_evidence *evidence;
    enum verdict verdict;
    double sign;
    bool *accounted;      // by row: its total really changed, and that is named at it or near it
    struct share *shares; // by row
    u32_vector touched;
};

static struct search search_begin(const struct caller_evidence *evidence, enum verdict verdict) {
    return (struct search){.evidence = evidence,
                           .verdict = verdict,
                           .sign = verdict == VERDICT_FASTER ? -1 : 1,
                           .accounted = NEW_ZEROED(bool, evidence->row_count),
                           .shares = NEW_ZEROED(struct share, evidence->row_count)};
}

static void search_free(struct search *search) {
    memory_free(search->accounted);
    memory_free(search->shares);
    vector_free(&search->touched);
}

static int compare_changes(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const struct candidate *)b)->change, ((const struct candidate *)a)->change);
}

// Own code first, since it speaks for the libraries that it calls. Then from the deepest up.
static int compare_turns(const void *a, const void *b, const void *context) {
    (void)context;
    const struct candidate *first = a;
    const struct candidate *second = b;
    int order = COMPARE(second->own, first->own);
    return order ? order : COMPARE(second->depth, first->depth);
}

typedef VECTOR(struct candidate) candidate_vector;

static candidate_vector list_candidates(const struct search *search) {
    const struct caller_evidence *evidence = search->evidence;
    OWNED struct calls {
        double change, swing, depths;
        uint32_t open_until;
    } *of_row = NEW_ZEROED(struct calls, evidence->row_count);
    for (size_t position = 0; position < evidence->nodes->len; position++) {
        const struct joint_node *node = &evidence->nodes->items[position];
        struct calls *calls = &of_row[node->row];
        if (position < calls->open_until)
            continue;
        calls->open_until = node->end;
        calls->change += search->sign * node->total;
        calls->swing += fabs(node->total);
        calls->depths += fabs(node->total) * node->depth;
    }
    candidate_vector candidates = {0};
    for (uint32_t row = 0; row < evidence->row_count; row++)
        if (evidence->totals[row].verdict == search->verdict && of_row[row].change > 0)
            VECTOR_PUSH(&candidates,
                        (struct candidate){row, evidence->rows[row].own, of_row[row].change,
                                           of_row[row].depths / of_row[row].swing});
    VECTOR_SORT(&candidates, compare_changes, NULL);
    candidates.len = MIN(candidates.len, CANDIDATES_MAX);
    VECTOR_SORT(&candidates, compare_turns, NULL);
    return candidates;
}

static void find_shares(struct search *search, uint32_t caller) {
    VECTOR_EACH (row, &search->touched) {
        search->shares[*row] = (struct share){0};
    }
    search->touched.len = 0;
    const joint_nodes *nodes = search->evidence->nodes;
    for (size_t position = 0; position < nodes->len; position++) {
        const struct joint_node *node = &nodes->items[position];
        if (node->row != caller && position >= search->shares[caller].open_until)
            continue;
        struct share *share = &search->shares[node->row];
        if (!share->touched)
            VECTOR_PUSH(&search->touched, node->row);
        share->touched = true;
        share->self += search->sign * node->self;
        if (position >= share->open_until) {
            share->total += search->sign * node->total;
            share->open_until = node->end;
        }
    }
}

// A caller that was renamed, or that took over calls from another, gains what the same functions
// lose elsewhere. Those with a sample or two do not show that, so one that a side lacks must also
// show in the whole.
static bool work_only_moved(const struct search *search, const struct candidate *candidate) {
    const struct caller_evidence *evidence = search->evidence;
    double moved = 0;
    VECTOR_EACH (row, &search->touched) {
        double gained = search->shares[*row].self;
        double lost_elsewhere = gained - search->sign * evidence->rows[*row].estimate.delta;
        moved += fmax(fmin(gained, lost_elsewhere), 0);
    }
    return moved > candidate->change / 2 ||
           (evidence->rows[candidate->row].presence != PRESENT_IN_BOTH &&
            search->sign * evidence->whole_delta < candidate->change / 2);
}

// Whether one function that is known to have changed makes up most of the candidate's change. For
// own code a library's function does not count: `malloc` is slower because of who calls it.
static bool is_explained(const struct search *search, const struct candidate *candidate) {
    VECTOR_EACH (row, &search->touched) {
        const struct change *below = &search->evidence->rows[*row];
        const struct share *share = &search->shares[*row];
        bool by_self = below->estimate.verdict == search->verdict;
        bool by_total = search->accounted[*row];
        double part = fmax(by_self ? share->self : 0, by_total ? share->total : 0);
        if (part > candidate->change / 2 && (below->own || !candidate->own))
            return true;
    }
    return false;
}

// The library functions that changed mostly beneath the candidate need no naming of their own.
static void speak_for_libraries(struct search *search) {
    const struct caller_evidence *evidence = search->evidence;
    VECTOR_EACH (row, &search->touched) {
        if (!evidence->rows[*row].own &&
            search->shares[*row].total > search->sign * evidence->totals[*row].delta / 2)
            search->accounted[*row] = true;
    }
}

void callers_find(const struct caller_evidence *evidence, enum verdict verdict, u32_vector *named) {
    SCOPED(search_free)
    struct search search = search_begin(evidence, verdict);
    SCOPED(vector_free) candidate_vector candidates = list_candidates(&search);
    VECTOR_EACH (candidate, &candidates) {
        if (search.accounted[candidate->row])
            continue;
        find_shares(&search, candidate->row);
        if (work_only_moved(&search, candidate))
            continue;
        if (!is_explained(&search, candidate)) {
            VECTOR_PUSH(named, candidate->row);
            if (candidate->own)
                speak_for_libraries(&search);
        }
        search.accounted[candidate->row] = true;
    }
}

bool callers_find_largest(const struct caller_evidence *evidence, enum verdict verdict,
                          uint32_t *row) {
    SCOPED(search_free) struct search search = search_begin(evidence, verdict);
    SCOPED(vector_free) candidate_vector candidates = list_candidates(&search);
    VECTOR_SORT(&candidates, compare_changes, NULL);
    VECTOR_EACH (candidate, &candidates) {
        find_shares(&search, candidate->row);
        *row = candidate->row;
        if (evidence->totals[*row].delta > 0 && !work_only_moved(&search, candidate))
            return true;
    }
    return false;
}
