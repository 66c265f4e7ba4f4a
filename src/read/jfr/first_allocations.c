#include "read/jfr/first_allocations.h"

#include "model/numbers.h"

enum { WORTH_KNOWING_PERCENT = 1 };

bool first_allocations_add(struct first_allocations *firsts, struct builder *builder,
                           uint32_t thread_key, struct sample sample) {
    uint32_t *number = id_map_at(&firsts->of_thread, thread_key);
    if (!*number) {
        VECTOR_PUSH(&firsts->held, (struct first_allocation){thread_key, sample});
        *number = (uint32_t)firsts->held.len;
        return false;
    }
    // Events are written as buffers fill, not in the order of time.
    struct sample *first = &firsts->held.items[*number - 1].sample;
    struct sample later = sample.time < first->time ? *first : sample;
    *first = sample.time < first->time ? sample : *first;
    VECTOR_PUSH(&firsts->later_weights, later.weight);
    builder_add(builder, &later);
    return true;
}

void first_allocations_finish(struct first_allocations *firsts, struct builder *builder,
                              const struct id_map *started) {
    double_vector *later = &firsts->later_weights;
    VECTOR_SORT(later, compare_doubles, NULL);
    double usual = later->len ? later->items[later->len / 2] : HUGE_VAL;
    double total = 0, left_out = 0;
    bool doubtful = false;
    VECTOR_EACH (weight, later) {
        total += *weight;
    }
    VECTOR_EACH (first, &firsts->held) {
        if (!id_map_get(started, first->thread_key)) {
            doubtful = true;
            left_out += fmax(first->sample.weight - usual, 0);
            first->sample.weight = fmin(first->sample.weight, usual);
        }
        total += first->sample.weight;
        builder_add(builder, &first->sample);
    }
    weight_id column = doubtful ? firsts->held.items[0].sample.column : 0;
    if (doubtful && !later->len)
        builder_warn_of(builder, column, "before-recording",
                        "each thread has only one allocation sample, which also weighs what it "
                        "allocated before the recording; record for longer");
    else if (doubtful && 100 * left_out > WORTH_KNOWING_PERCENT * total)
        builder_warn_of(builder, column, "before-recording",
                        "%s was left out of threads' first allocation samples, which also weigh "
                        "what was allocated before the recording",
                        number_weight(left_out, UNIT_BYTES).text);
}

void first_allocations_free(struct first_allocations *firsts) {
    vector_free(&firsts->held);
    id_map_free(&firsts->of_thread);
    vector_free(&firsts->later_weights);
}
