// Folded stacks: `root;caller;leaf 123` on each line.
#include "read/reader.h"

#include "base/time_units.h"
#include "base/words.h"
#include "read/folded/frame.h"
#include "read/folded/lines.h"
#include "read/folded/pieces.h"
#include "read/folded/sniff.h"

enum { HEADER_BYTES = 64 * 1024, JOINS_MAX = 64 };

// In place of a frame, as the meaning of a piece that must wait for the next.
static const uint32_t MAY_GO_ON = UINT32_MAX;

enum austin_metric { AUSTIN_WALL, AUSTIN_CPU, AUSTIN_MEMORY, AUSTIN_SAMPLES, AUSTIN_METRICS };

// The frames of a line up to some depth.
struct step {
    stack_id stack;
    uint32_t owner;        // a place in `owners`
    bool within_code;      // a frame that names no process or thread has been passed
    uint8_t joins;         // that made `held`
    struct spelling *held; // a frame that is not yet on the stack, since it may go on
};

struct owner {
    struct thread thread;
    thread_id id; // 0 until it has a sample
};

// A line that ends in two numbers, of which the first may yet prove to be part of a name.
struct undecided_line {
    struct step callers;
    struct spelling *leaf;
    double count;
};

struct folded {
    struct builder *builder;
    bool is_austin, has_line_markers;
    struct spellings held; // whose meanings are always frames
    struct buffer joined;
    // For Austin, what each offered weight measures; a line is then one sample, whatever it weighs.
    enum austin_metric metrics[AUSTIN_METRICS];
    size_t metric_count;
    struct folded_lines lines;
    bool may_be_diff;
    VECTOR(struct step) path;     // of the latest line, by depth
    VECTOR(struct owner) owners;  // the first is nobody
    struct id_map owner_of_stack; // counted from 1
    VECTOR(struct undecided_line) undecided;
};

static uint32_t add_owner(struct folded *folded, uint32_t outer, struct text spelled) {
    struct folded_owner named = folded_parse_owner(text_trim(spelled), folded->is_austin);
    if (!named.pid.len && !named.tid.len)
        return 0;
    struct thread thread = folded->owners.items[outer].thread;
    if (named.pid.len) {
        thread.pid = builder_string(folded->builder, named.pid);
        thread.process = builder_string(folded->builder, named.process);
    } else {
        thread.tid = builder_string(folded->builder, named.tid);
        thread.name = builder_string(folded->builder, named.name);
    }
    VECTOR_PUSH(&folded->owners, (struct owner){.thread = thread});
    return (uint32_t)folded->owners.len - 1;
}

// Frames that name a process or thread stay frames, and also give the samples their thread.
static void note_owner(struct folded *folded, struct step *step, struct text spelled) {
    uint32_t *known = id_map_at(&folded->owner_of_stack, step->stack);
    if (!*known)
        *known = add_owner(folded, step->owner, spelled) + 1;
    step->within_code = *known == 1;
    step->owner = step->within_code ? step->owner : *known - 1;
}

static inline struct step push(struct folded *folded, struct step step, struct spelling *frame) {
    if (UNLIKELY(!frame->meaning))
        frame->meaning = folded_add_frame(folded->builder, spelling_text(frame), folded->is_austin);
    step.stack = builder_stack(folded->builder, step.stack, frame->meaning);
    if (UNLIKELY(!step.within_code))
        note_owner(folded, &step, spelling_text(frame));
    return step;
}

static struct step release(struct folded *folded, struct step step) {
    struct spelling *held = step.held;
    step.held = NULL;
    step.joins = 0;
    return held ? push(folded, step, held) : step;
}

static bool join(struct folded *folded, struct step *step, struct text piece) {
    if (!step->held || step->joins == JOINS_MAX ||
        !pieces_join(spelling_text(step->held), piece, folded->has_line_markers, &folded->joined))
        return false;
    step->held = spellings_intern(&folded->held, buffer_text(&folded->joined));
    step->joins++;
    return true;
}

static struct step descend_slowly(struct folded *folded, struct step step, struct spelling *piece) {
    struct text text = spelling_text(piece);
    if (join(folded, &step, text))
        return step;
    step = release(folded, step);
    if (!piece->meaning && piece_may_go_on(text, folded->has_line_markers))
        piece->meaning = MAY_GO_ON;
    if (piece->meaning != MAY_GO_ON)
        return push(folded, step, piece);
    step.held = spellings_intern(&folded->held, text);
    return step;
}

// Field by field, since copying a step that was just written stalls the processor.
static inline void descend(struct folded *folded, const struct step *from, struct spelling *piece,
                           struct step *to) {
    if (UNLIKELY(from->held || !from->within_code || !piece->meaning ||
                 piece->meaning == MAY_GO_ON)) {
        *to = descend_slowly(folded, *from, piece);
        return;
    }
    to->stack = builder_stack(folded->builder, from->stack, piece->meaning);
    to->owner = from->owner;
    to->within_code = true;
    to->joins = 0;
    to->held = NULL;
}

// An empty leaf is no frame: the stack ends in a semicolon, or the line has nothing but a count.
static ALWAYS_INLINE struct sample locate(struct folded *folded, const struct step *callers,
                                          struct spelling *leaf) {
    struct step step;
    if (text_trim_end(spelling_text(leaf)).len) {
        descend(folded, callers, leaf, &step);
    } else {
        step = *callers;
        join(folded, &step, text_of(""));
    }
    if (UNLIKELY(step.held))
        step = release(folded, step);
    struct owner *owner = &folded->owners.items[step.owner];
    if (step.owner && !owner->id)
        owner->id = builder_thread(folded->builder, owner->thread);
    return (struct sample){.thread = owner->id, .stack = step.stack};
}

static inline void add_counted(struct folded *folded, struct sample sample, double count) {
    sample.weight = sample.count = count;
    builder_add(folded->builder, &sample);
}

static void add_austin_sample(struct folded *folded, struct sample sample,
                              struct folded_counts counts) {
    double time = counts.count * NANOSECONDS_PER_MICROSECOND;
    const double by_metric[] = {[AUSTIN_WALL] = time,
                                [AUSTIN_CPU] = counts.idle != 0 ? 0 : time,
                                [AUSTIN_MEMORY] = folded->lines.form != COUNT_PLAIN ? counts.memory
                                                                                    : counts.count,
                                [AUSTIN_SAMPLES] = 1};
    double by_offer[AUSTIN_METRICS];
    for (size_t i = 0; i < folded->metric_count; i++)
        by_offer[i] = by_metric[folded->metrics[i]];
    sample.count = 1;
    builder_add_weighed(folded->builder, sample, by_offer);
}

static bool split_before(struct text *leaf, double *before) {
    *leaf = text_trim_end(*leaf);
    return text_to_double(text_take_last_word(leaf), before) && leaf->len;
}

static void settle_as_plain(struct folded *folded) {
    folded->may_be_diff = false;
    VECTOR_EACH (line, &folded->undecided) {
        add_counted(folded, locate(folded, &line->callers, line->leaf), line->count);
    }
    vector_free(&folded->undecided);
}

static void visit_line(void *context, const struct folded_line *line) {
    struct folded *folded = context;
    size_t caller_count = line->frame_count - 1;
    VECTOR_EXTEND(&folded->path, line->shared + line->frame_count);
    struct step *path = folded->path.items + line->shared;
    for (size_t i = 0; i < caller_count; i++)
        descend(folded, &path[i], line->frames[i], &path[i + 1]);
    struct spelling *leaf = line->frames[caller_count];
    if (UNLIKELY(folded->may_be_diff)) {
        struct text name = spelling_text(leaf);
        double before;
        if (split_before(&name, &before)) {
            VECTOR_PUSH(&folded->undecided,
                        (struct undecided_line){path[caller_count], leaf, line->counts.count});
            return;
        }
        settle_as_plain(folded);
    }
    struct sample sample = locate(folded, &path[caller_count], leaf);
    if (folded->metric_count)
        add_austin_sample(folded, sample, line->counts);
    else
        add_counted(folded, sample, line->counts.count);
}

static bool settle_as_diff(struct folded *folded) {
    enum { AFTER, BEFORE };
    static const struct weight_offer offers[] = {
        {"after", UNIT_SAMPLES}, {"before", UNIT_SAMPLES}, {"samples", UNIT_SAMPLES}};
    struct builder *builder = folded->builder;
    if (!builder_offer_weights(builder, offers, COUNT_OF(offers), AFTER))
        return false;
    VECTOR_EACH (kept, &builder->kept) {
        bool says_which =
            kept->offer == BEFORE ||
            (kept->offer == AFTER && (kept->column || builder_wants_weight(builder, "after")));
        if (!says_which)
            builder_warn_of(
                builder, kept->column, "two-columns",
                "every line ends in two numbers, so it was read as 'stack before after' and "
                "weighed by the second; choose with --weight before or --weight after");
    }
    SCOPED(spellings_free) struct spellings names = {0};
    VECTOR_EACH (line, &folded->undecided) {
        struct text name = spelling_text(line->leaf);
        double before = 0;
        split_before(&name, &before);
        struct sample sample = locate(folded, &line->callers, spellings_intern(&names, name));
        VECTOR_EACH (kept, &builder->kept) {
            sample.column = kept->column;
            add_counted(folded, sample, kept->offer == BEFORE ? before : line->count);
        }
        builder->offers.items[BEFORE].has_data |= sample.stack && before != 0;
        builder->offers.items[AFTER].has_data |= sample.stack && line->count != 0;
    }
    return true;
}

static bool offer_plain_weights(struct folded *folded) {
    static const struct weight_offer samples = {"samples", UNIT_SAMPLES};
    bool offered = folded->may_be_diff ? settle_as_diff(folded)
                                       : builder_offer_weights(folded->builder, &samples, 1, 0);
    VECTOR_EACH (kept, &folded->builder->kept) {
        builder_set_count_kind(folded->builder, kept->column, COUNT_ASSUMED);
    }
    return offered;
}

// Austin writes a line for each sample, with the microseconds or bytes that it stands for.
static bool offer_austin_weights(struct folded *folded, const struct austin_header *header) {
    static const struct weight_offer metrics[] = {{"wall", UNIT_NANOSECONDS},
                                                  {"cpu", UNIT_NANOSECONDS},
                                                  {"memory", UNIT_BYTES},
                                                  {"samples", UNIT_SAMPLES}};
    struct weight_offer offers[AUSTIN_METRICS];
    folded->lines.form = header->form;
    for (enum austin_metric metric = 0; metric < AUSTIN_METRICS; metric++) {
        bool in_form =
            header->form == COUNT_FULL || (header->form == COUNT_OLD_FULL && metric != AUSTIN_CPU);
        if (metric == AUSTIN_SAMPLES ? !folded->metric_count
                                     : !in_form && !text_is(header->mode, metrics[metric].name))
            continue;
        offers[folded->metric_count] = metrics[metric];
        folded->metrics[folded->metric_count++] = metric;
    }
    return !folded->metric_count ||
           builder_offer_weights(folded->builder, offers, folded->metric_count, 0);
}

static bool read_header(struct input *in, struct folded *folded) {
    input_need(in, HEADER_BYTES);
    struct austin_header header = austin_read_header(text_head(input_window(in), HEADER_BYTES));
    folded->is_austin = header.is_austin;
    folded->has_line_markers = header.has_line_markers;
    folded->may_be_diff = !header.is_austin;
    if (!header.is_austin)
        return true;
    LOCAL_BUFFER(producer);
    buffer_add_string(&producer, "Austin ");
    buffer_add(&producer, header.version);
    struct source *source = builder_source(folded->builder);
    source->producer = builder_string(folded->builder, text_trim(buffer_text(&producer)));
    if (header.interval > 0 && header.interval < UINT32_MAX)
        source->interval = header.interval * NANOSECONDS_PER_MICROSECOND;
    return offer_austin_weights(folded, &header);
}

static bool read_folded(struct input *in, struct builder *builder) {
    struct folded folded = {.builder = builder};
    VECTOR_EXTEND(&folded.owners, 1);
    struct folded_lines *lines = &folded.lines;
    *lines = (struct folded_lines){.visit = visit_line, .context = &folded};
    bool read = read_header(in, &folded) && folded_lines_read(in, lines) &&
                (folded.metric_count || offer_plain_weights(&folded));
    if (read && lines->skipped.count)
        builder_warn(builder, "skipped-lines", SKIPPED_LINES_FORMAT "; " FOLDED_LINE_HINT,
                     SKIPPED_LINES_ARG(lines->skipped));
    folded_lines_free(lines);
    spellings_free(&folded.held);
    buffer_free(&folded.joined);
    vector_free(&folded.path);
    vector_free(&folded.owners);
    vector_free(&folded.undecided);
    id_map_free(&folded.owner_of_stack);
    return read;
}

const struct reader folded_reader = {.name = "folded",
                                     .description = "folded (collapsed) stacks",
                                     .sniff = folded_sniff,
                                     .read = read_folded};
