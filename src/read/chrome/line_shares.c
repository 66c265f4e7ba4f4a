#include "read/chrome/line_shares.h"

#include <math.h>

void line_shares_begin(struct line_shares *shares) {
    struct node_amount *ticks = shares->tree->line_ticks.items;
    for (size_t i = 0; i < shares->tree->line_ticks.len; i++) {
        if (i && ticks[i].node == ticks[i - 1].node) {
            ticks[i].amount += ticks[i - 1].amount;
            VECTOR_LAST(&shares->nodes).count++;
            continue;
        }
        VECTOR_PUSH(&shares->nodes, (struct node_lines){.first = i, .count = 1});
        *id_map_at(&shares->place_of_node, ticks[i].node) = (uint32_t)shares->nodes.len;
    }
}

static stack_id stack_at_line(struct builder *builder, stack_id stack, frame_id line) {
    return builder_stack(builder, builder->profile->stacks.nodes.items[stack].parent, line);
}

// Samples that must keep their times go to one line each. Multiples of the golden ratio fill an
// interval evenly in any run, so every stretch of time gets the lines in proportion.
static frame_id next_line(const struct line_shares *shares, const struct node_lines *lines) {
    static const double GOLDEN_RATIO = 0.6180339887498949;
    const struct node_amount *ticks = &shares->tree->line_ticks.items[lines->first];
    double tick = fmod(0.5 + lines->sum.count * GOLDEN_RATIO, 1) * ticks[lines->count - 1].amount;
    size_t low = 0;
    for (size_t high = lines->count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ticks[middle].amount > tick)
            high = middle;
        else
            low = middle + 1;
    }
    return ticks[low].frame;
}

void line_shares_add(struct line_shares *shares, node_number node, struct sample *sample) {
    uint32_t place = sample->stack ? id_map_get(&shares->place_of_node, node) : 0;
    if (!place) {
        builder_add(shares->builder, sample);
        return;
    }
    struct node_lines *lines = &shares->nodes.items[place - 1];
    if (sample->has_time) {
        sample->stack = stack_at_line(shares->builder, sample->stack, next_line(shares, lines));
        builder_add(shares->builder, sample);
        lines->sum.count++;
        return;
    }
    sample->weight += lines->sum.weight;
    sample->count += lines->sum.count;
    lines->sum = *sample;
}

// Rounding the running sums, rather than the shares, makes the shares add up.
static void split_sum(const struct line_shares *shares, const struct node_lines *lines) {
    const struct node_amount *ticks = &shares->tree->line_ticks.items[lines->first];
    double weight_given = 0;
    double count_given = 0;
    for (size_t i = 0; i < lines->count; i++) {
        struct sample part = lines->sum;
        if (i + 1 < lines->count) {
            double share = ticks[i].amount / ticks[lines->count - 1].amount;
            part.weight = round(part.weight * share);
            part.count = round(part.count * share);
        }
        part.weight -= weight_given;
        part.count -= count_given;
        weight_given += part.weight;
        count_given += part.count;
        if (part.weight == 0 && part.count == 0)
            continue;
        part.stack = stack_at_line(shares->builder, part.stack, ticks[i].frame);
        builder_add(shares->builder, &part);
    }
}

void line_shares_flush(struct line_shares *shares) {
    VECTOR_EACH (lines, &shares->nodes) {
        if (lines->sum.stack)
            split_sum(shares, lines);
        lines->sum = (struct sample){0};
    }
}

void line_shares_free(struct line_shares *shares) {
    vector_free(&shares->nodes);
    id_map_free(&shares->place_of_node);
}
