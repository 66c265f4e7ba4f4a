#include "engine/memo.h"

#include "base/text.h"
#include "base/vector.h"

#include <pthread.h>

struct memo_entry {
    char *filters, *name;
    void *value;
    void (*release)(void *value);
    uint64_t last_use; // of any entry with these filters
};

struct memo {
    pthread_mutex_t lock;
    VECTOR(struct memo_entry) entries;
    uint64_t uses;
};

struct memo *memo_new(void) {
    struct memo *memo = NEW(struct memo);
    pthread_mutex_init(&memo->lock, NULL);
    return memo;
}

static void entry_free(struct memo_entry *entry) {
    if (entry->release)
        entry->release(entry->value);
    memory_free(entry->value);
    memory_free(entry->filters);
    memory_free(entry->name);
    *entry = (struct memo_entry){0};
}

void memo_drop(struct memo **memo) {
    for (size_t i = (*memo)->entries.len; i-- > 0;)
        entry_free(&(*memo)->entries.items[i]);
    vector_free(&(*memo)->entries);
    pthread_mutex_destroy(&(*memo)->lock);
    memory_free(*memo);
    *memo = NULL;
}

static void note_use(struct memo *memo, const char *filters) {
    memo->uses++;
    VECTOR_EACH (entry, &memo->entries) {
        if (strcmp(entry->filters, filters) == 0)
            entry->last_use = memo->uses;
    }
}

void *memo_find(struct memo *memo, const char *filters, const char *name) {
    void *value = NULL;
    pthread_mutex_lock(&memo->lock);
    note_use(memo, filters);
    VECTOR_EACH (entry, &memo->entries) {
        if (entry->last_use == memo->uses && strcmp(entry->name, name) == 0)
            value = entry->value;
    }
    pthread_mutex_unlock(&memo->lock);
    return value;
}

void memo_add(struct memo *memo, const char *filters, const char *name, void *value,
              void (*release)(void *value)) {
    struct memo_entry entry = {memory_copy(filters, strlen(filters)),
                               memory_copy(name, strlen(name)), value, release, 0};
    pthread_mutex_lock(&memo->lock);
    VECTOR_PUSH(&memo->entries, entry);
    note_use(memo, filters);
    pthread_mutex_unlock(&memo->lock);
}

// 0 if no filters were last used before that.
static uint64_t latest_use_before(const struct memo *memo, uint64_t use) {
    uint64_t latest = 0;
    VECTOR_EACH (entry, &memo->entries) {
        if (*entry->filters && entry->last_use < use)
            latest = MAX(latest, entry->last_use);
    }
    return latest;
}

void memo_keep_recent(struct memo *memo, size_t count) {
    uint64_t oldest_kept = UINT64_MAX;
    while (count--)
        oldest_kept = latest_use_before(memo, oldest_kept);
    struct memo_entry *entries = memo->entries.items;
    for (size_t i = memo->entries.len; i-- > 0;)
        if (*entries[i].filters && entries[i].last_use < oldest_kept)
            entry_free(&entries[i]);
    size_t kept = 0;
    for (size_t i = 0; i < memo->entries.len; i++)
        if (entries[i].name)
            entries[kept++] = entries[i];
    memo->entries.len = kept;
}

size_t memo_size(const struct memo *memo) {
    return memo->entries.len;
}
