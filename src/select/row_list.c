#include "select/row_list.h"

static void allocate(struct row_store *store, struct row_list from, const bool *keep) {
    size_t len = 1; // a row is written before it is known to be kept
    for (size_t i = 0; i < from.len; i++)
        len += !keep || keep[i];
    store->rows = NEW_ARRAY(struct row, len);
    store->weights = NEW_ARRAY(double, len);
    store->counts = from.counts != from.weights ? NEW_ARRAY(double, len) : NULL;
    store->cpu = from.cpu ? NEW_ARRAY(double, len) : NULL;
    store->squares = from.squares ? NEW_ARRAY(double, len) : NULL;
    store->origins = NEW_ARRAY(uint32_t, len);
}

struct row_list row_store_take(struct row_store *store, struct row_list from, const bool *keep) {
    if (!store->rows)
        allocate(store, from, keep);
    size_t len = 0;
    for (size_t i = 0; i < from.len; i++) {
        store->rows[len] = from.rows[i];
        store->weights[len] = from.weights[i];
        if (store->counts)
            store->counts[len] = from.counts[i];
        if (store->cpu && from.cpu)
            store->cpu[len] = from.cpu[i];
        if (store->squares && from.squares)
            store->squares[len] = from.squares[i];
        store->origins[len] = from.origins ? from.origins[i] : (uint32_t)i;
        len += !keep || keep[i];
    }
    return (struct row_list){
        store->rows,   store->weights, store->counts ? store->counts : store->weights,
        store->cpu,    store->origins, len,
        store->squares};
}

void row_store_free(struct row_store *store) {
    memory_free(store->rows);
    memory_free(store->weights);
    memory_free(store->counts);
    memory_free(store->cpu);
    memory_free(store->squares);
    memory_free(store->origins);
}
