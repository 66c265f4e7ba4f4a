// Flame graph SVGs: turns the tree of a picture's boxes into samples.
#include "read/reader.h"

#include "base/words.h"
#include "io/xml.h"
#include "model/numbers.h"
#include "read/flame_svg/picture.h"
#include "read/folded/frame.h"

#include <math.h>

// Turning an inverted picture round takes a step for each frame of each stack.
enum { MEAN_DEPTH_MAX = 1000 };

// What a box has become.
struct node {
    frame_id frame; // 0 for a root
    stack_id stack;
    struct thread owner;
    double share;     // of its children's counts that fits in its own
    bool within_code; // it or a caller names no process or thread
    bool is_lost;     // it or a caller has no known parent
};

struct drawing {
    struct builder *builder;
    const struct picture *picture;
    struct node *nodes;
    struct id_map frames; // by name and origin
    bool is_austin;
    uint64_t steps;
    size_t lost;
    double narrowest;
};

static struct text text_in(const struct drawing *drawing, string_id id) {
    return string_pool_get(&drawing->picture->texts, id);
}

// Takes the next fact off `inlined · kernel · library · file:line`, of which any may be missing.
static struct text take_fact(struct text *origin) {
    const char *dot = text_find(*origin, " · ");
    struct text fact = dot ? text_between(origin->data, dot) : *origin;
    *origin = text_after(*origin, fact.len + (dot ? strlen(" · ") : 0));
    return fact;
}

static frame_id add_own_frame(struct builder *builder, struct text name, struct text origin) {
    struct frame frame = {0};
    struct function function = {.name = builder_string(builder, name)};
    while (origin.len) {
        struct text fact = take_fact(&origin);
        if (text_is(fact, "inlined") || text_is(fact, "kernel")) {
            frame.flags |= text_is(fact, "kernel") ? FRAME_KERNEL : FRAME_INLINED;
        } else if (!origin.len && (text_strip_line_number(&fact, &function.line) || frame.library ||
                                   text_has_any(fact, "/\\<"))) {
            function.file = builder_string(builder, fact);
        } else {
            struct library library = {frame.flags & FRAME_KERNEL ? LIBRARY_KERNEL : LIBRARY_NATIVE,
                                      .name = builder_string(builder, fact)};
            frame.library = profile_add_library(builder->profile, library);
        }
    }
    function.library = builder->profile->libraries.items[frame.library].canonical;
    function.has_start = function.line != 0;
    frame.site = (struct site){profile_add_function(builder->profile, function), function.file, 0};
    return builder_frame(builder, frame);
}

static frame_id frame_of(struct drawing *drawing, const struct box *box) {
    uint32_t *frame = id_map_at(&drawing->frames, id_pair(box->name, box->origin));
    struct text name = text_in(drawing, box->name);
    if (!*frame && drawing->picture->is_own)
        *frame = add_own_frame(drawing->builder, name, text_in(drawing, box->origin));
    else if (!*frame)
        *frame = folded_add_frame(drawing->builder, name, drawing->is_austin);
    return *frame;
}

// Austin's stacks start with a process and a thread, and spell frames in their own way.
static bool is_of_austin(const struct drawing *drawing) {
    const struct box *boxes = drawing->picture->boxes.items;
    VECTOR_EACH (box, &drawing->picture->boxes) {
        if (box->parent < PARENT_UNKNOWN && boxes[box->parent].parent != PARENT_NONE)
            return folded_parse_owner(text_in(drawing, box->name), true).tid.len &&
                   folded_parse_owner(text_in(drawing, boxes[box->parent].name), true).pid.len;
    }
    return false;
}

// As in folded stacks, frames that name a process or thread also give the samples theirs.
static void note_owner(struct drawing *drawing, struct node *node, struct text spelled) {
    struct folded_owner named = folded_parse_owner(spelled, drawing->is_austin);
    if (named.pid.len) {
        node->owner.pid = builder_string(drawing->builder, named.pid);
        node->owner.process = builder_string(drawing->builder, named.process);
    } else if (named.tid.len) {
        node->owner.tid = builder_string(drawing->builder, named.tid);
        node->owner.name = builder_string(drawing->builder, named.name);
    } else {
        node->within_code = true;
    }
}

static stack_id stack_outwards_from(struct drawing *drawing, size_t at) {
    stack_id stack = 0;
    for (; drawing->nodes[at].frame; at = drawing->picture->boxes.items[at].parent) {
        stack = builder_stack(drawing->builder, stack, drawing->nodes[at].frame);
        drawing->steps++;
    }
    return stack;
}

// Counts were rounded one by one, so the children's may have to shrink or grow to fit.
static double take_self(const struct picture *picture, const struct box *box, struct node *node) {
    double count = box->count * node->share;
    double noise = picture->measured && picture->is_own ? picture->step * box->child_count : 0;
    bool is_filled = box->children > 0 && count - box->children <= noise;
    node->share = is_filled ? count / box->children : 1;
    return is_filled ? 0 : count - box->children;
}

static void add_box(struct drawing *drawing, size_t at) {
    const struct picture *picture = drawing->picture;
    struct builder *builder = drawing->builder;
    const struct box *box = &picture->boxes.items[at];
    struct node *node = &drawing->nodes[at];
    *node = box->parent < PARENT_UNKNOWN ? drawing->nodes[box->parent]
                                         : (struct node){.share = 1,
                                                         .within_code = picture->is_inverted,
                                                         .is_lost = box->parent == PARENT_UNKNOWN};
    drawing->lost += node->is_lost && box->count > 0;
    if (node->is_lost || box->count == 0) {
        node->is_lost = true;
        return;
    }
    drawing->narrowest = fmin(drawing->narrowest, box->count);
    // A nameless leaf is a stack that ended in a semicolon.
    if (box->parent != PARENT_NONE && (box->name || box->child_count || picture->is_own)) {
        node->frame = frame_of(drawing, box);
        node->stack = picture->is_inverted ? 0 : builder_stack(builder, node->stack, node->frame);
        if (!node->within_code)
            note_owner(drawing, node, text_in(drawing, box->name));
    }
    double self = take_self(picture, box, node);
    self = picture->measured && picture->is_own ? round(self) : self;
    if (self == 0)
        return;
    builder_add(
        builder,
        &(struct sample){
            .thread = node->owner.pid || node->owner.tid ? builder_thread(builder, node->owner) : 0,
            .stack = picture->is_inverted ? stack_outwards_from(drawing, at) : node->stack,
            .weight = self * picture->unit.size,
            .count = picture->unit.unit == UNIT_SAMPLES ? self : 1});
}

static void warn_of_losses(const struct drawing *drawing) {
    const struct picture *picture = drawing->picture;
    struct builder *builder = drawing->builder;
    const char *advice = "for exact figures give the file that the picture was made from";
    // Where a single sample was wide enough to draw, so was everything else.
    bool is_whole = picture->is_own ? !picture->omits_frames
                                    : picture->unit.unit == UNIT_SAMPLES && drawing->narrowest <= 1;
    if (drawing->lost)
        builder_warn(builder, "narrow-frames",
                     "%zu frames are too narrow to tell what called them, and were left out, so "
                     "their callers' self weights are too high; %s",
                     drawing->lost, advice);
    else if (!is_whole && isfinite(drawing->narrowest))
        builder_warn(
            builder, "narrow-frames",
            "a flame graph leaves out narrow frames (its narrowest is %s), so %s; %s",
            number_weight_with_unit(drawing->narrowest * picture->unit.size, picture->unit.unit)
                .text,
            picture->is_inverted ? "some stacks lack their callers, whose totals are too low"
                                 : "small functions are missing and their callers' self weights "
                                   "are too high",
            advice);
    if (picture->measured)
        builder_warn(builder, "estimated-weights",
                     "%zu frame%s no exact count, and %s weighed by width; %s", picture->measured,
                     picture->measured == 1 ? " has" : "s have",
                     picture->measured == 1 ? "was" : "were", advice);
    if (picture->is_differential)
        builder_warn(builder, "differential-graph",
                     "this flame graph compares two profiles; only the one that gave the widths "
                     "was read, which is usually the later");
}

static bool offer_weight(struct builder *builder, enum unit unit) {
    struct weight_offer offer = {unit == UNIT_NANOSECONDS ? "time" : unit_name(unit), unit};
    if (!builder_offer_weights(builder, &offer, 1, 0))
        return false;
    builder_set_count_kind(builder, 0, unit == UNIT_SAMPLES ? COUNT_ASSUMED : COUNT_ENTRIES);
    return true;
}

static bool read_flame_svg(struct input *in, struct builder *builder) {
    SCOPED(picture_free) struct picture picture = {0};
    if (!picture_read(in, &picture) || !offer_weight(builder, picture.unit.unit))
        return false;
    OWNED struct node *nodes = NEW_ARRAY(struct node, picture.boxes.len);
    struct drawing drawing = {builder, &picture, nodes, .narrowest = INFINITY};
    drawing.is_austin = !picture.is_own && is_of_austin(&drawing);
    uint64_t limit = in->options->limits.stack_depth;
    uint64_t steps_max = MAX(limit, picture.boxes.len * MEAN_DEPTH_MAX);
    for (size_t at = 0; at < picture.boxes.len && drawing.steps <= steps_max; at++)
        add_box(&drawing, at);
    id_map_free(&drawing.frames);
    if (drawing.steps > steps_max)
        return input_fail_at(
            in, 0, "this inverted picture is too deep to turn round" LIMIT_HINT("stack-depth"),
            limit);
    warn_of_losses(&drawing);
    return true;
}

// The first frame may lie far in, so the reader is the one to refuse other pictures.
static bool sniff_flame_svg(struct text head, bool whole) {
    (void)whole;
    return text_is(xml_root_name(head), "svg");
}

const struct reader flame_svg_reader = {.name = "flame-svg",
                                        .description = "a flame graph as SVG",
                                        .sniff = sniff_flame_svg,
                                        .read = read_flame_svg};
