#include "analysis/annotate/code.h"

#include "analysis/annotate/places.h"

#include <math.h>

struct instruction_weight {
    double self, total;
    uint32_t open_until;     // in depth-first order, samples before this position are in the total
    const struct site *site; // of a frame that points at it; NULL if none does
};

struct weighing {
    const struct code_places *places;
    struct instruction_weight *weights; // by a place's `instruction`, so 0 is the unknown one
    // By stack: the frame that holds the function at the top of it, or 0. A file that lists inlined
    // functions as frames of their own makes that an outer frame.
    frame_id *holder;
};

static bool is_inlined_into(const struct frame *frame, const struct frame *outer) {
    return frame->flags & FRAME_INLINED && frame->address == outer->address;
}

// Some formats give a caller's address as the instruction after the call. An entry to the kernel
// may instead have interrupted that very instruction.
static uint32_t calling_instruction(const struct code_places *places, frame_id caller,
                                    const struct frame *callee) {
    struct frame_place place = places->of_frame[caller];
    if (!place.is_at_start || place.instruction < 2)
        return place.instruction;
    const struct instruction *before = &places->listing->instructions.items[place.instruction - 2];
    enum instruction_kind entry =
        callee->flags & FRAME_KERNEL ? INSTRUCTION_SYSTEM_CALL : INSTRUCTION_CALL;
    bool returns_here =
        before->kind == entry && before->address + before->size == before[1].address;
    return place.instruction - returns_here;
}

// Adds the subtree at `position` to the call that its parent made, unless recursion already has.
static void charge_call(struct weighing *weighing, uint32_t position, frame_id caller) {
    const struct subset *subset = weighing->places->subset;
    struct ordered_node node = stack_order_at(subset_order(subset), position);
    struct instruction_weight *weight =
        &weighing
             ->weights[calling_instruction(weighing->places, caller, &subset->frames[node.frame])];
    weight->site = weighing->places->of_frame[caller].site;
    if (position < weight->open_until)
        return;
    weight->open_until = node.end;
    weight->total += subset_subtree_weights(subset)[node.id];
}

// Adds the samples that end at `position`.
static void charge_own(struct weighing *weighing, uint32_t position, double amount) {
    const struct subset *subset = weighing->places->subset;
    struct ordered_node node = stack_order_at(subset_order(subset), position);
    struct frame_place place = weighing->places->of_frame[weighing->holder[node.id]];
    struct instruction_weight *weight = &weighing->weights[place.instruction];
    weight->site = place.site;
    if (subset_innermost(subset, node.frame)->function == place.site->function)
        weight->self += amount;
    if (position >= weight->open_until)
        weight->total += amount;
}

static struct instruction_weight *weigh_instructions(const struct code_places *places) {
    const struct subset *subset = places->subset;
    OWNED double *own = subset_own_weights(subset);
    OWNED frame_id *holder = NEW_ZEROED(frame_id, subset->node_count);
    struct weighing weighing = {
        places, NEW_ZEROED(struct instruction_weight, places->listing->instructions.len + 1),
        holder};
    const struct stack_order *order = subset_order(subset);
    for (uint32_t position = 1; position < subset->node_count; position++) {
        struct ordered_node node = stack_order_at(order, position);
        frame_id caller = holder[subset->nodes[node.id].parent];
        if (caller && is_inlined_into(&subset->frames[node.frame], &subset->frames[caller]))
            holder[node.id] = caller;
        else if (caller)
            charge_call(&weighing, position, caller);
        if (places->of_frame[node.frame].site)
            holder[node.id] = node.frame;
        if (holder[node.id] && own[node.id] != 0)
            charge_own(&weighing, position, own[node.id]);
    }
    return weighing.weights;
}

// Where the binary has no line for it, or spells the function differently, the profile may have
// one.
static void borrow_line(struct instruction *instruction, const struct profile *profile,
                        const struct site *site) {
    instruction->is_callers = false;
    if (instruction->line || !site->line)
        return;
    instruction->file = profile_string(profile, site->file);
    instruction->line = site->line;
}

static void add_instructions(struct code_annotation *code, struct annotation *annotation,
                             const struct profile *profile,
                             const struct instruction_weight *weights) {
    const struct instruction *before = NULL;
    VECTOR_EACH (instruction, &code->listing.instructions) {
        const struct instruction_weight *weight = ++weights;
        if (weight->site)
            borrow_line(instruction, profile, weight->site);
        if (instruction->is_callers)
            continue;
        struct annotated_instruction row = {.code = instruction,
                                            .self = weight->self,
                                            .total = weight->total,
                                            .follows_gap = before &&
                                                           before->part == instruction->part &&
                                                           before + 1 != instruction};
        if (instruction->file)
            row.source = source_file_line(source_files_get(&annotation->sources, instruction->file),
                                          instruction->line);
        VECTOR_PUSH(&code->instructions, row);
        before = instruction;
    }
}

static void warn_of_unplaced(const struct code_annotation *code, const struct code_places *places) {
    struct annotation *annotation = places->annotation;
    const char *name = profile_function_name(places->subset->profile, annotation->function);
    const char *why = places->obstacle
                          ? places->obstacle
                          : "the addresses lie outside the code that is known for it; check that "
                            "the binary or dump is the one that ran";
    if (!code->instructions.len)
        warnings_add(&annotation->warnings, "no-code", "no instructions are known for %s: %s", name,
                     why);
    else if (code->unplaced_total != 0)
        warnings_add(&annotation->warnings, "no-code", "%.3g%% of %s has no instruction: %s",
                     fmin(fabs(100 * code->unplaced_total / annotation->total), 100), name, why);
}

bool code_annotation_compute(struct code_annotation *code, struct annotation *annotation,
                             const struct subset *subset, struct code_sources sources,
                             struct error *err) {
    SCOPED(code_places_free)
    struct code_places places = {.subset = subset,
                                 .annotation = annotation,
                                 .sources = sources,
                                 .listing = &code->listing,
                                 .err = err};
    if (!code_places_find(&places))
        return false;
    OWNED struct instruction_weight *weights = weigh_instructions(&places);
    code->unplaced_self = weights[0].self;
    code->unplaced_total = weights[0].total;
    add_instructions(code, annotation, subset->profile, weights);
    warn_of_unplaced(code, &places);
    return true;
}

static int compare_heat(const void *a, const void *b, const void *context) {
    const struct annotated_instruction *instructions = context;
    return COMPARE(fabs(instructions[*(const uint32_t *)b].total),
                   fabs(instructions[*(const uint32_t *)a].total));
}

void code_annotation_keep_top(struct code_annotation *code, size_t top) {
    SCOPED(vector_free) u32_vector weighed = {0};
    for (uint32_t i = 0; top && i < code->instructions.len; i++)
        if (code->instructions.items[i].self != 0 || code->instructions.items[i].total != 0)
            VECTOR_PUSH(&weighed, i);
    VECTOR_SORT(&weighed, compare_heat, code->instructions.items);
    for (size_t rank = top; rank < weighed.len; rank++)
        code->instructions.items[weighed.items[rank]].is_beyond_top = true;
}

void code_annotation_free(struct code_annotation *code) {
    vector_free(&code->instructions);
    code_listing_free(&code->listing);
}
