#include "engine/stacks.h"

struct stacks_result stacks_answer(const struct query *query, size_t limit) {
    return (struct stacks_result){query, paths_compute(query->subset, limit)};
}

void stacks_result_free(struct stacks_result *result) {
    paths_free(&result->paths);
}
