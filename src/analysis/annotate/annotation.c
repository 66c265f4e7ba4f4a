#include "analysis/annotate/annotation.h"

#include "analysis/annotate/sources.h"
#include "analysis/edge_totals.h"
#include "analysis/totals.h"

#include <math.h>

// A line gets context if it has this much of the function's total.
static const double HOT_SHARE = 0.01;

typedef VECTOR(struct annotated_line) line_vector;

// Group 0 is every other function, and each of the rest is one more than a place in `lines`.
struct line_groups {
    const struct subset *subset;
    function_id function;
    struct id_map group_of_place;
    line_vector lines;
};

static uint32_t group_by_line(void *context, frame_id frame, uint32_t level) {
    struct line_groups *groups = context;
    const struct profile *profile = groups->subset->profile;
    const struct site *site = subset_site(groups->subset, frame, level);
    if (site->function != groups->function)
        return 0;
    string_id file = site->file ? site->file : profile->functions.items[site->function].file;
    file = site->line ? file : 0;
    uint32_t *group = id_map_at(&groups->group_of_place, id_pair(file, site->line));
    if (!*group) {
        VECTOR_PUSH(&groups->lines, (struct annotated_line){.file = profile_string(profile, file),
                                                            .line = site->line});
        *group = (uint32_t)groups->lines.len;
    }
    return *group;
}

// Adds up the outermost subtrees whose frame is marked.
static double weight_under(const struct subset *subset, const bool *marked_frames) {
    const struct stack_order *order = subset_order(subset);
    const double *weights = subset_subtree_weights(subset);
    double sum = 0;
    for (uint32_t position = 1; position < subset->node_count;) {
        struct ordered_node node = stack_order_at(order, position);
        sum += marked_frames[node.frame] ? weights[node.id] : 0;
        position = marked_frames[node.frame] ? node.end : position + 1;
    }
    return sum;
}

static line_vector weigh_lines(const struct subset *subset, struct annotation *annotation) {
    struct line_groups groups = {.subset = subset, .function = annotation->function};
    OWNED bool *holds_function = NEW_ZEROED(bool, subset->frame_count);
    for (frame_id frame = 1; frame < subset->frame_count; frame++)
        for (uint32_t level = 0; level < subset_depth(subset, frame); level++)
            holds_function[frame] |= group_by_line(&groups, frame, level) != 0;
    annotation->total = subset->edge_weights ? edge_totals_of_function(subset, annotation->function)
                                             : weight_under(subset, holds_function);
    SCOPED(totals_free)
    struct totals totals =
        totals_compute_custom(subset, groups.lines.len + 1, group_by_line, &groups, TOTALS_TOTAL);
    line_vector weighed = {0};
    for (size_t i = 0; i < groups.lines.len; i++) {
        struct annotated_line line = groups.lines.items[i];
        line.self = totals.groups.items[i + 1].self;
        line.total = totals.groups.items[i + 1].total;
        annotation->self += line.self;
        if (line.self != 0 || line.total != 0)
            VECTOR_PUSH(&weighed, line);
    }
    id_map_free(&groups.group_of_place);
    vector_free(&groups.lines);
    return weighed;
}

// File names are interned, so equal ones are the same pointer.
static int compare_places(const void *left, const void *right, const void *defining_file) {
    const struct annotated_line *a = left, *b = right;
    if (!a->line != !b->line)
        return a->line ? -1 : 1;
    if (a->file == b->file)
        return COMPARE(a->line, b->line);
    if (a->file == defining_file || b->file == defining_file)
        return a->file == defining_file ? -1 : 1;
    return strcmp(a->file, b->file);
}

static int compare_heat(const void *left, const void *right, const void *defining_file) {
    const struct annotated_line *a = left, *b = right;
    if (a->line && b->line && fabs(a->total) != fabs(b->total))
        return COMPARE(fabs(b->total), fabs(a->total));
    return compare_places(a, b, defining_file);
}

// The lines are hottest first. The weight without a line is always kept.
static void mark_beyond_top(line_vector *lines, size_t top) {
    for (size_t i = top; top && i < lines->len; i++)
        lines->items[i].is_beyond_top = lines->items[i].line != 0;
}

static void omit_line(struct annotation *annotation, const struct annotated_line *line) {
    annotation->omitted_count++;
    annotation->omitted_self += line->self;
}

// One that is beyond the top is still shown as context, since it would look cold without its
// weight.
static void add_line(struct annotation *annotation, struct annotated_line line, bool is_context) {
    if (line.is_beyond_top && !is_context) {
        omit_line(annotation, &line);
        return;
    }
    line.text = source_file_line(line.source, line.line);
    if (annotation->lines.len && line.line) {
        const struct annotated_line *before = &VECTOR_LAST(&annotation->lines);
        line.follows_gap = before->file == line.file && line.line - before->line > 1;
    }
    VECTOR_PUSH(&annotation->lines, line);
}

// Marks by line number what is worth showing of a file that was read, besides the weighed lines.
static bool *choose_context(const struct annotation *annotation, const struct annotated_line *lines,
                            size_t count, size_t context) {
    size_t length = lines->source->line_starts.len;
    bool *chosen = NEW_ZEROED(bool, length + 1);
    size_t next = 1;
    context = MIN(context, length);
    for (const struct annotated_line *line = lines; line < lines + count; line++) {
        bool is_hot = line->is_hottest || fabs(line->total) >= HOT_SHARE * fabs(annotation->total);
        if (!is_hot || line->is_beyond_top)
            continue;
        next = MAX(next, line->line - MIN(line->line, context));
        for (; next <= MIN(line->line + context, length); next++)
            chosen[next] = true;
    }
    return chosen;
}

// `lines` are all of one file, in order. `first_line` is where the function starts in it, or 0.
static void add_file(struct annotation *annotation, const struct annotated_line *lines,
                     size_t count, uint32_t first_line, size_t context) {
    size_t length = lines->source->line_starts.len;
    OWNED bool *chosen = choose_context(annotation, lines, count, context);
    if (context && first_line <= length)
        chosen[first_line] = true;
    size_t next = 0;
    for (uint32_t number = 1; number <= length; number++) {
        if (next < count && lines[next].line == number)
            add_line(annotation, lines[next++], chosen[number]);
        else if (chosen[number])
            add_line(annotation,
                     (struct annotated_line){
                         .file = lines->file, .source = lines->source, .line = number},
                     true);
    }
    for (; next < count; next++)
        add_line(annotation, lines[next], false);
}

static void add_files(struct annotation *annotation, const struct profile *profile,
                      line_vector *lines, size_t context) {
    const struct function *function = &profile->functions.items[annotation->function];
    const char *defining_file = profile_string(profile, function->file);
    VECTOR_SORT(lines, compare_places, defining_file);
    for (size_t first = 0, end = 0; first < lines->len; first = end) {
        const struct annotated_line *line = &lines->items[first];
        bool is_shown = false;
        while (end < lines->len && lines->items[end].file == line->file &&
               !lines->items[end].line == !line->line)
            is_shown |= !lines->items[end++].is_beyond_top;
        const struct source_file *source = line->line && is_shown
                                               ? annotation_source(annotation, profile, line->file)
                                               : source_files_get(&annotation->sources, "");
        for (size_t i = first; i < end; i++)
            lines->items[i].source = source;
        add_file(annotation, line, end - first, line->file == defining_file ? function->line : 0,
                 context);
    }
}

struct annotation annotation_compute(const struct subset *subset, function_id function,
                                     const struct annotation_options *options) {
    struct annotation annotation = {.function = function};
    SCOPED(vector_free) line_vector lines = weigh_lines(subset, &annotation);
    VECTOR_SORT(&lines, compare_heat, NULL);
    if (lines.len && lines.items[0].line)
        annotation.has_lines = lines.items[0].is_hottest = true;
    mark_beyond_top(&lines, options->top);
    annotation_prepare_search(&annotation, subset->profile, options->source_paths);
    annotation.sources.maps = options->source_maps;
    add_files(&annotation, subset->profile, &lines, options->context);
    annotation_check_sources(&annotation, subset->profile);
    return annotation;
}

void annotation_free(struct annotation *annotation) {
    vector_free(&annotation->lines);
    warnings_free(&annotation->warnings);
    source_files_free(&annotation->sources);
    arena_free(&annotation->text);
}
