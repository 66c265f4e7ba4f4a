// The labels of pprof samples, as tags and as threads.
#pragma once

#include "read/pprof/tables.h"

enum { PPROF_LABEL_CACHE_SIZE = 512 };

struct pprof_label_set {
    struct text fields;
    thread_id thread;
    tag_set_id tags;
    bool is_base; // of the profile that `pprof -diff_base` subtracted
};

// A zeroed one is ready for use.
struct pprof_labels {
    struct pprof_label_set recent[PPROF_LABEL_CACHE_SIZE];
    VECTOR(struct tag_text) tags;
};

// `fields` is the part of a sample's message that holds its labels.
struct pprof_label_set pprof_labels_read(struct pprof_labels *labels, const struct pprof_file *file,
                                         struct builder *builder, struct text fields);
void pprof_labels_free(struct pprof_labels *labels);
