#include "read/load.h"

#include "io/input_queue.h"
#include "names/tiers.h"
#include "read/call_graph/graph.h"
#include "read/reader.h"

static bool read_file(struct input *in, struct builder *builder) {
    const struct reader *reader = reader_choose(in, builder->options->format);
    if (!reader || error_is_set(in->err))
        return false;
    builder_begin_file(builder, in->path, reader->name);
    bool read = reader->read(in, builder);
    if (read)
        input_skip(in, UINT64_MAX); // a checksum comes last
    const char *cut = input_cut_cause(in);
    if (!read && in->err->status == STATUS_BAD_INPUT) {
        const char *cause = cut ? cut : input_find_damage(in);
        if (cause && !strstr(in->err->message, cause))
            error_append(in->err, " (%s)", cause);
    }
    if (!read || error_is_set(in->err))
        return false;
    if (cut)
        builder_warn(builder, "cut-short", "%s after %" PRIu64 " bytes; it was read that far", cut,
                     input_offset(in));
    builder_warn_of_empty_weights(builder);
    return builder_end_file(builder);
}

static void prepare_file(struct input *in, const void *context) {
    const struct read_options *options = context;
    const struct reader *reader = reader_choose(in, options->format);
    if (reader && reader->prepare)
        reader->prepare(in, options);
}

static bool check_depth(const struct builder *builder) {
    const struct stack_tree *stacks = &builder->profile->stacks;
    uint64_t limit = builder->options->input.limits.stack_depth;
    size_t depth = stacks->nodes.len > limit ? stack_tree_depth(stacks) : 0;
    return depth <= limit ||
           error_set(builder->err, STATUS_BAD_INPUT,
                     "%s: a stack of %zu frames is too deep" LIMIT_HINT("stack-depth"),
                     builder->profile->sources.len > 1 ? "one of the files" : builder->path, depth,
                     limit);
}

// Before analysis makes its tables. It needs no copy of a tree that is numbered depth first.
static void compact(struct profile *profile) {
    memory_return_freed();
    OWNED stack_id *new_ids = stack_tree_renumber(&profile->stacks);
    VECTOR_EACH (row, &profile->samples.keys.rows) {
        row->stack = new_ids[row->stack];
    }
}

struct builder profile_load_begin(const struct read_options *options, struct naming *naming,
                                  struct error *err) {
    struct profile *profile = profile_new();
    profile->kept = options->keep;
    if (options->weight)
        profile->asked_weight = profile_add_string(profile, text_of(options->weight));
    VECTOR_EACH (prefix, &options->own_prefixes) {
        VECTOR_PUSH(&profile->own_prefixes, profile_add_string(profile, text_of(*prefix)));
    }
    return (struct builder){.profile = profile, .options = options, .naming = naming, .err = err};
}

struct profile *profile_load_finish(struct builder *builder, bool read) {
    struct profile *profile = builder->profile;
    graph_finish(builder, read);
    call_graph_warn(builder->call_graph, &profile->warnings);
    builder_free(builder);
    stack_tree_seal(&profile->stacks);
    row_table_seal(&profile->samples.keys);
    row_table_seal(&profile->stackless.keys);
    if (read && stacks_are_huge(profile->stacks.nodes.len))
        compact(profile);
    if (!read || !check_depth(builder) || !naming_apply(builder->naming, profile, builder->err)) {
        profile_drop(&profile);
        return NULL;
    }
    if (builder->options->merge_tiers)
        tiers_merge(profile);
    profile_freeze(profile);
    return profile;
}

struct profile *profile_load(const char *const *paths, size_t count,
                             const struct read_options *options, struct naming *naming,
                             struct error *err) {
    struct builder builder = profile_load_begin(options, naming, err);
    builder.several_files = count > 1;
    bool read = true;
    struct input_queue *queue = input_queue_new(paths, count, &options->input,
                                                (struct input_preparer){prepare_file, options});
    for (size_t i = 0; i < count && read; i++) {
        SCOPED(input_drop) struct input *in = input_queue_next(queue, err);
        read = in && read_file(in, &builder);
    }
    input_queue_drop(&queue);
    return profile_load_finish(&builder, read);
}

struct profile *profile_load_input(struct input *in, const struct read_options *options,
                                   struct naming *naming) {
    struct builder builder = profile_load_begin(options, naming, in->err);
    return profile_load_finish(&builder, read_file(in, &builder));
}
