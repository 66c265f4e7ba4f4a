#include "engine/tree.h"

struct tree_result tree_answer(const struct query *query, struct outline_options question) {
    return (struct tree_result){query, question.inverted, outline_make(query->subset, question)};
}

void tree_result_free(struct tree_result *result) {
    vector_free(&result->lines);
}
