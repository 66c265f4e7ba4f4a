#include "engine/session_view.h"

enum { HIDEABLE = KEEP_CPU | KEEP_CAUSES | KEEP_TIMES | KEEP_MARKERS };

static bool has_format(const struct profile *profile, const char *format) {
    VECTOR_EACH (source, &profile->sources) {
        if (strcmp(source->format, format) == 0)
            return true;
    }
    return false;
}

static bool may_have_line_ticks(const struct profile *profile) {
    return has_format(profile, "cpuprofile") || has_format(profile, "trace-event");
}

// A JVM's pauses are markers.
static bool reads_markers(const struct profile *profile, unsigned keep) {
    return keep & KEEP_MARKERS || (keep & KEEP_CAUSES && has_format(profile, "jfr"));
}

static bool warns_of_markers(const struct profile *profile) {
    VECTOR_EACH (warning, &profile->warnings.list) {
        if (strcmp(warning->code, "skipped-markers") == 0)
            return true;
    }
    return false;
}

// The parts that make no difference to these files.
static unsigned needless_parts(const struct session *session) {
    const struct profile *profile = session->profile;
    return KEEP_ROUGH_TIMES | (session->request.symbols.no_inline ? 0U : KEEP_PLACES) |
           (session->files.count > 1 ? 0U : KEEP_THREAD_IDS) |
           (profile->edges.list.len ? 0U : KEEP_NO_STACKS) |
           (may_have_line_ticks(profile) ? 0U : KEEP_SELF_LINES);
}

// Without times a reader may add samples up in another order, which shows in sums of fractions.
static bool has_whole_weights(const struct profile *profile) {
    VECTOR_EACH (column, &profile->samples.columns) {
        VECTOR_EACH (weight, &column->weights) {
            if (fabs(*weight) < 0x1p53 && *weight != (double)(int64_t)*weight)
                return false;
        }
    }
    return true;
}

static bool has_same_log(const struct session *whole, const struct read_options *wanted) {
    bool is_thinned = false;
    VECTOR_EACH (weight, &whole->profile->weights) {
        is_thinned |= weight->times_thinned;
    }
    bool may_be_thinned = whole->request.read.times_may_be_thinned;
    return may_be_thinned == wanted->times_may_be_thinned || (may_be_thinned && !is_thinned);
}

bool session_can_show(const struct session *whole, const struct read_options *wanted) {
    unsigned kept = whole->request.read.keep;
    unsigned differing = (kept ^ wanted->keep) & ~needless_parts(whole);
    if (differing & ~(kept & HIDEABLE))
        return false;
    // Other weights bring stacks and functions of their own, which cannot be hidden.
    if (differing & (KEEP_CPU | KEEP_CAUSES) && whole->profile->weights.len > 1)
        return false;
    if (warns_of_markers(whole->profile) && !reads_markers(whole->profile, wanted->keep))
        return false;
    if (wanted->keep & KEEP_TIMES)
        return has_same_log(whole, wanted);
    return !(differing & KEEP_TIMES) || has_whole_weights(whole->profile);
}

static void narrow_columns(struct sample_table *table, unsigned keep) {
    table->columns.items =
        memory_copy(table->columns.items, table->columns.len * sizeof *table->columns.items);
    VECTOR_EACH (column, &table->columns) {
        if (!(keep & KEEP_CPU))
            column->cpu = (double_vector){0};
        if (!(keep & KEEP_TIMES))
            column->log = column->drawn = (struct time_log){0};
    }
}

static void note_threads(const struct profile *profile, const struct sample_table *table,
                         bool *has_rows) {
    VECTOR_EACH (row, &table->keys.rows) {
        has_rows[row->thread] = has_rows[profile->threads.items[row->thread].namesakes] = true;
    }
}

// These two formats name a thread when they first need it, so one that has only markers goes too.
// It keeps its number, and has no name or id.
static void hide_markers(struct profile *profile) {
    OWNED bool *has_rows = NULL;
    VECTOR_EACH (marker, &profile->marked.markers) {
        const char *format = profile->sources.items[marker->source].format;
        if (strcmp(format, "trace-event") != 0 && strcmp(format, "jfr") != 0)
            continue;
        if (!has_rows) {
            has_rows = NEW_ZEROED(bool, profile->threads.len);
            note_threads(profile, &profile->samples, has_rows);
            note_threads(profile, &profile->stackless, has_rows);
        }
        thread_id ids[] = {marker->thread, profile->threads.items[marker->thread].namesakes};
        for (size_t i = 0; i < COUNT_OF(ids); i++)
            if (!has_rows[ids[i]])
                profile->threads.items[ids[i]] = (struct thread){0};
    }
    profile->marked = (struct marker_tables){0};
}

void session_view_open(struct session_view *view, const struct session *whole, unsigned keep) {
    *view = (struct session_view){*whole, *whole->profile};
    struct profile *profile = &view->profile;
    view->session.profile = profile;
    profile->kept = view->session.request.read.keep = keep;
    narrow_columns(&profile->samples, keep);
    narrow_columns(&profile->stackless, keep);
    profile->weights.items =
        memory_copy(profile->weights.items, profile->weights.len * sizeof *profile->weights.items);
    VECTOR_EACH (weight, &profile->weights) {
        weight->times_thinned &= (keep & KEEP_TIMES) != 0;
    }
    profile->sources.items =
        memory_copy(profile->sources.items, profile->sources.len * sizeof *profile->sources.items);
    VECTOR_EACH (source, &profile->sources) {
        if (source->needs_times && !(keep & KEEP_TIMES))
            source->duration = 0;
    }
    profile->threads.items =
        memory_copy(profile->threads.items, profile->threads.len * sizeof *profile->threads.items);
    if (!reads_markers(profile, keep))
        hide_markers(profile);
}

void session_view_free(struct session_view *view) {
    memory_free(view->profile.samples.columns.items);
    memory_free(view->profile.stackless.columns.items);
    memory_free(view->profile.weights.items);
    memory_free(view->profile.sources.items);
    memory_free(view->profile.threads.items);
}
