#include "read/heaps/heap.h"

#include "base/words.h"

enum { CUT_PERCENT = 5 };

// An allocator that is linked into the program has this many frames of its own at most, beneath one
// that is known by name.
enum { ALLOCATOR_DEPTH_MAX = 8 };

enum verdict { VERDICT_UNKNOWN, VERDICT_ALLOCATOR, VERDICT_OTHER };

void heap_free(struct heap *heap) {
    vector_free(&heap->verdicts);
}

bool heap_offer_weights(struct heap *heap, enum heap_weight first, enum heap_weight last,
                        enum heap_weight own, double period) {
    static const struct weight_offer offers[] = {
        {"alloc_space", UNIT_BYTES},   {"alloc_objects", UNIT_COUNT}, {"inuse_space", UNIT_BYTES},
        {"inuse_objects", UNIT_COUNT}, {"peak_space", UNIT_BYTES},
    };
    struct builder *builder = heap->builder;
    heap->first = first;
    if (!builder_offer_weights(builder, offers + first, last - first + 1, own - first))
        return false;
    VECTOR_EACH (kept, &builder->kept) {
        struct weight_part *part = builder_part(builder, kept->column);
        part->has_period = period == 0 || offers[first + kept->offer].unit == UNIT_BYTES;
        part->period = part->has_period ? period : 0;
        builder_set_count_kind(builder, kept->column, COUNT_ENTRIES);
    }
    return true;
}

static bool is_allocator_library(struct text name) {
    return text_starts_with(name, "libjemalloc") || text_starts_with(name, "libtcmalloc") ||
           text_starts_with(name, "vgpreload_");
}

static bool is_allocator_function(struct text name) {
    static const char *const entries[] = {
        "malloc",   "calloc",   "realloc",    "reallocarray",   "posix_memalign", "aligned_alloc",
        "memalign", "valloc",   "pvalloc",    "malloc_default", "mallocx",        "rallocx",
        "xallocx",  "smallocx", "do_rallocx", "tc_new",         "tc_newarray",
    };
    if (text_starts_with(name, "operator new") || text_starts_with(name, "void* fallback_impl<"))
        return true;
    text_strip_prefix(&name, "_rjem_");
    text_strip_prefix(&name, "je_");
    struct text unprefixed = name;
    text_strip_prefix(&unprefixed, "tc_");
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (text_is(name, entries[i]) || text_is(unprefixed, entries[i]))
            return true;
    return false;
}

static bool judge_frame(const struct builder *builder, const struct frame *frame) {
    const struct profile *profile = builder->profile;
    if (is_allocator_library(text_of(profile_library_name(profile, frame->library))))
        return true;
    if (frame->site.function)
        return is_allocator_function(text_of(profile_function_name(profile, frame->site.function)));
    LOCAL_BUFFER(described);
    naming_describe_frame(builder->naming, profile, frame, &described);
    struct text symbol = buffer_text(&described);
    return is_allocator_function(text_head(symbol, strcspn(symbol.data, ".+")));
}

static bool is_allocator_frame(struct heap *heap, frame_id id) {
    VECTOR_EXTEND(&heap->verdicts, (size_t)id + 1);
    uint8_t *verdict = &heap->verdicts.items[id];
    if (*verdict == VERDICT_UNKNOWN)
        *verdict = judge_frame(heap->builder, &heap->builder->profile->frames.items[id])
                       ? VERDICT_ALLOCATOR
                       : VERDICT_OTHER;
    return *verdict == VERDICT_ALLOCATOR;
}

stack_id heap_without_allocator(struct heap *heap, stack_id stack) {
    const struct profile *profile = heap->builder->profile;
    const struct stack_node *nodes = profile->stacks.nodes.items;
    // The bound on all steps keeps a file of ever deeper allocator frames linear.
    unsigned passed = 0, steps = 0;
    for (stack_id at = stack; nodes[at].parent && steps++ < 4 * ALLOCATOR_DEPTH_MAX;
         at = nodes[at].parent) {
        const struct frame *frame = &profile->frames.items[nodes[at].frame];
        if (is_allocator_frame(heap, nodes[at].frame))
            stack = nodes[at].parent;
        else if (frame->address_kind != ADDRESS_FILE_OFFSET || ++passed == ALLOCATOR_DEPTH_MAX)
            break; // profilers that name frames replace the allocator, or leave out its insides
    }
    return stack;
}

void heap_add(struct heap *heap, stack_id stack, const struct heap_amounts *amounts, bool is_cut) {
    struct builder *builder = heap->builder;
    VECTOR_EACH (kept, &builder->kept) {
        size_t which = heap->first + kept->offer;
        struct sample sample = {.column = kept->column, .stack = stack};
        sample.weight = amounts->of[which];
        sample.count = amounts->of[which | 1];
        if (sample.weight != 0 || sample.count != 0)
            builder_add(builder, &sample);
        heap->all.of[which] += sample.weight;
        heap->cut.of[which] += is_cut ? sample.weight : 0;
    }
    if (stack && !builder_has_weight(builder))
        builder_note_weights(builder, amounts->of + heap->first);
}

void heap_warn_of_cut_stacks(const struct heap *heap, const char *advice) {
    VECTOR_EACH (kept, &heap->builder->kept) {
        size_t which = heap->first + kept->offer;
        double all = heap->all.of[which], cut = heap->cut.of[which];
        if (all > 0 && 100 * cut > CUT_PERCENT * all)
            builder_warn_of(heap->builder, kept->column, "truncated-stacks",
                            "%.1f%% of the weight is in stacks that stop at the profiler's limit, "
                            "so the totals of outer callers are too low (self weights are right); "
                            "%s",
                            100 * cut / all, advice);
    }
}

frame_id heap_named_frame(struct builder *builder, struct frame frame, struct text name) {
    if (!name.len) {
        frame.address_kind = frame.address ? ADDRESS_ABSOLUTE : ADDRESS_NONE;
        return profile_add_frame(builder->profile, frame);
    }
    struct function function = {.name = builder_native_name(builder, name),
                                .library = frame.library};
    // The lines of one function may lie in several files, so those serve only where a name lacks
    // its scope: in C, and where valgrind names an inlined function.
    if (!text_has_any(profile_text(builder->profile, function.name), ":("))
        function.file = frame.site.file;
    frame.site.function = profile_add_function(builder->profile, function);
    frame.address = 0;
    return profile_add_frame(builder->profile, frame);
}

library_id heap_library(struct builder *builder, struct text path) {
    text_strip_suffix(&path, " (deleted)");
    return builder_library(builder, path);
}

void heap_note_command(struct builder *builder, struct text command) {
    builder_source(builder)->product =
        builder_string(builder, text_base_name(text_take_word(&command)));
}
