// pprof's profile.proto, as Go, gperftools' converters and most continuous profilers write it.
#include "model/numbers.h"
#include "read/pprof/go_depth.h"
#include "read/pprof/labels.h"
#include "read/pprof/locations.h"
#include "read/pprof/values.h"
#include "read/reader.h"
#include "read/stack_queue.h"

struct pprof {
    struct builder *builder;
    struct pprof_file file;
    struct pprof_values values;
    struct pprof_locations locations;
    struct pprof_labels labels;
    struct stack_queue queue;
    struct go_depth go_depth;

    // Of the sample in hand.
    u64_vector location_ids, numbers;
    struct text label_fields;
};

static bool split_sample(struct pprof *pprof, struct text message) {
    pprof->location_ids.len = pprof->numbers.len = 0;
    pprof->label_fields = text_head(message, 0);
    struct cursor cursor = cursor_over(message, false);
    const char *start = cursor.pos;
    for (struct protobuf_field field; protobuf_next(&cursor, &field); start = cursor.pos) {
        if (field.number == SAMPLE_LOCATION)
            cursor.overrun = !protobuf_read_repeated(&field, &pprof->location_ids);
        else if (field.number == SAMPLE_VALUE)
            cursor.overrun = !protobuf_read_repeated(&field, &pprof->numbers);
        else if (field.number == SAMPLE_LABEL)
            pprof->label_fields = text_between(
                pprof->label_fields.len ? pprof->label_fields.data : start, cursor.pos);
    }
    if (cursor.overrun)
        return pprof_fail(&pprof->file, message, "malformed sample");
    return pprof->numbers.len == pprof->file.sample_types.len ||
           pprof_fail(&pprof->file, message, "a sample has %zu values for %zu sample types",
                      pprof->numbers.len, pprof->file.sample_types.len);
}

static void add_with_stack(struct pprof *pprof, struct text message, struct sample sample) {
    u32_vector *frames = stack_queue_frames(&pprof->queue);
    size_t root = frames->len;
    pprof_locations_expand(&pprof->locations, &pprof->location_ids, message, frames);
    pprof->go_depth.cpu += fabs(sample.cpu);
    if (frames->len - root >= GO_FRAMES_MAX && sample.cpu != 0)
        go_depth_note_deep(&pprof->go_depth, pprof->builder->profile, frames->items[root],
                           pprof->location_ids.len, fabs(sample.cpu));
    stack_queue_add(&pprof->queue, sample);
}

static void read_sample(struct pprof *pprof, struct text message) {
    if (!split_sample(pprof, message))
        return;
    struct pprof_label_set labels =
        pprof_labels_read(&pprof->labels, &pprof->file, pprof->builder, pprof->label_fields);
    if (!builder_has_weight(pprof->builder) && pprof->location_ids.len)
        pprof_values_note_data(&pprof->values, &pprof->numbers, pprof->builder);
    bool has_stack = false;
    VECTOR_EACH (weight, &pprof->values.kept) {
        struct sample sample = pprof_values_weigh(&pprof->values, weight, pprof->numbers.items);
        sample.thread = labels.thread;
        sample.tags = labels.tags;
        if (labels.is_base && pprof->location_ids.len)
            builder_part(pprof->builder, sample.column)->base += fabs(sample.weight);
        // Most entries of a heap profile have nothing in use, and are not worth finding a stack
        // for.
        if (sample.weight == 0 && sample.count == 0 && sample.cpu == 0) {
            builder_part(pprof->builder, sample.column)->has_states |= weight->all_running;
        } else if (has_stack) {
            stack_queue_repeat(&pprof->queue, sample);
        } else {
            add_with_stack(pprof, message, sample);
            has_stack = true;
        }
    }
}

static void warn_of_bases(struct builder *builder) {
    VECTOR_EACH (kept, &builder->kept) {
        double base = builder_part(builder, kept->column)->base;
        enum unit unit = builder_weight(builder, kept->column)->unit;
        if (base > 0)
            builder_warn_of(builder, kept->column, "diff-base",
                            "holds the changes from a base of %s, and shares are of that base",
                            number_weight_with_unit(base, unit).text);
    }
}

static bool read_samples(struct pprof *pprof) {
    struct cursor cursor = cursor_over(pprof->file.bytes, false);
    for (struct protobuf_field field; pprof_ok(&pprof->file) && protobuf_next(&cursor, &field);)
        if (field.number == PROFILE_SAMPLE)
            read_sample(pprof, field.bytes);
    stack_queue_finish(&pprof->queue);
    warn_of_bases(pprof->builder);
    go_depth_warn(&pprof->go_depth, pprof->builder);
    if (pprof->file.bend)
        builder_warn(pprof->builder, "bent-format", "%s; update the profiler that wrote it",
                     pprof->file.bend);
    return pprof_ok(&pprof->file);
}

static bool pprof_read(struct input *in, struct builder *builder) {
    OWNED struct pprof *pprof = NEW(struct pprof);
    pprof->builder = pprof->queue.builder = builder;
    bool read = pprof_file_index(&pprof->file, in) &&
                pprof_values_offer(&pprof->values, &pprof->file, builder) &&
                pprof_locations_start(&pprof->locations, &pprof->file, builder) &&
                read_samples(pprof);
    vector_free(&pprof->location_ids);
    vector_free(&pprof->numbers);
    vector_free(&pprof->values.kept);
    pprof_labels_free(&pprof->labels);
    pprof_locations_free(&pprof->locations);
    pprof_file_free(&pprof->file);
    return read;
}

const struct reader pprof_reader = {
    .name = "pprof",
    .description = "pprof protobuf, from Go and many others",
    .sniff = pprof_sniff,
    .read = pprof_read,
};
