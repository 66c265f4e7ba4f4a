#include "read/pprof/labels.h"

static bool is_one_of(struct text key, const char *const *names) {
    while (*names && !text_is(key, *names))
        names++;
    return *names != NULL;
}

// The format has no threads, so each producer made up its own keys. NULL for any other label.
static string_id *thread_member(struct thread *thread, struct text key) {
    static const char *const names[] = {"thread",      "thread_name", "thread name",
                                        "thread.name", "thread_comm", NULL};
    static const char *const tids[] = {"tid", "thread_id", "thread id", "thread.id", NULL};
    static const char *const processes[] = {"process", "process_name", "comm", NULL};
    static const char *const pids[] = {"pid", "process_id", "process.pid", NULL};
    if (is_one_of(key, names))
        return &thread->name;
    if (is_one_of(key, tids))
        return &thread->tid;
    if (is_one_of(key, processes))
        return &thread->process;
    return is_one_of(key, pids) ? &thread->pid : NULL;
}

static struct tag_text read_tag(const struct pprof_file *file, struct text message,
                                struct arena *digits) {
    uint64_t fields[LABEL_FIELDS];
    pprof_numbers(file, message, fields, COUNT_OF(fields));
    struct tag_text tag = {.key = pprof_string(file, fields[LABEL_KEY], message)};
    tag.value = fields[LABEL_STRING]
                    ? pprof_string(file, fields[LABEL_STRING], message)
                    : text_of(arena_printf(digits, "%" PRId64, (int64_t)fields[LABEL_NUMBER]));
    return tag;
}

static struct pprof_label_set read_set(struct pprof_labels *labels, const struct pprof_file *file,
                                       struct builder *builder, struct text fields) {
    SCOPED(arena_free) struct arena digits = {0};
    struct thread thread = {0};
    bool is_base = false;
    labels->tags.len = 0;
    struct cursor cursor = cursor_over(fields, false);
    for (struct protobuf_field field; protobuf_next(&cursor, &field);) {
        if (field.number != SAMPLE_LABEL)
            continue;
        struct tag_text tag = read_tag(file, field.bytes, &digits);
        VECTOR_PUSH(&labels->tags, tag);
        is_base = is_base || (text_is(tag.key, "pprof::base") && text_is(tag.value, "true"));
        string_id *member = thread_member(&thread, tag.key);
        if (member)
            *member = builder_string(builder, tag.value);
    }
    bool has_thread = thread.name || thread.tid || thread.process || thread.pid;
    return (struct pprof_label_set){
        .fields = fields,
        .is_base = is_base,
        .thread = has_thread ? builder_thread(builder, thread) : 0,
        .tags = builder_tags(builder, labels->tags.items, labels->tags.len)};
}

struct pprof_label_set pprof_labels_read(struct pprof_labels *labels, const struct pprof_file *file,
                                         struct builder *builder, struct text fields) {
    struct pprof_label_set *set =
        &labels->recent[hash_bytes(fields.data, fields.len) % PPROF_LABEL_CACHE_SIZE];
    if (!set->fields.data || !text_equal(set->fields, fields))
        *set = read_set(labels, file, builder, fields);
    return *set;
}

void pprof_labels_free(struct pprof_labels *labels) {
    vector_free(&labels->tags);
}
