// V8's sampling heap profile: a tree with the bytes that each stack allocated and still holds.
#include "read/chrome/call_frames.h"
#include "read/chrome/node_file_name.h"
#include "read/reader.h"

static bool read_heapprofile(struct input *in, struct builder *builder) {
    static const struct weight_offer bytes = {"bytes", UNIT_BYTES};
    SCOPED(node_parser_free) struct node_parser parser = {.json = {.in = in}, .builder = builder};
    SCOPED(node_tree_free) struct node_tree tree = {0};
    struct text key;
    for (json_enter_object(&parser.json); json_next_key(&parser.json, &key);) {
        if (text_is(key, "head"))
            node_parser_read_nested(&parser, &tree);
        else
            json_skip(&parser.json); // also `samples`, whose sizes do not add up to the tree's
    }
    if (!json_finish(&parser.json))
        return false;
    if (!tree.nodes.len)
        return input_fail(in, "'head' is missing");
    VECTOR_EACH (node, &tree.nodes) {
        node->id = NO_NODE_ID; // nothing refers to them, so they need not be unique
    }
    call_frames_assign_all(&parser, &tree);
    if (!builder_offer_weights(builder, &bytes, 1, 0) ||
        !node_tree_resolve(&tree, in, builder, false))
        return false;
    builder_set_count_kind(builder, 0, COUNT_ENTRIES);
    thread_id thread = node_file_thread(builder);
    VECTOR_EACH (size, &tree.own_amounts) {
        stack_id stack = node_tree_at(&tree, size->node)->stack;
        builder_add(
            builder,
            &(struct sample){.thread = thread, .stack = stack, .weight = size->amount, .count = 1});
    }
    return true;
}

static const char *const keys[] = {"head.selfSize", "samples.*.nodeId", NULL};

const struct reader heapprofile_reader = {
    .name = "heapprofile",
    .description = "V8's .heapprofile",
    .json_keys = keys,
    .read = read_heapprofile,
};
