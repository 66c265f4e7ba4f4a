#include "read/chrome/node_parser.h"

#include "read/script_url.h"

#include <math.h>

enum { SPELLING_MAX = 2048, SPELLINGS_KEPT = 1 << 18 };

void node_parser_free(struct node_parser *parser) {
    json_free(&parser->json);
    string_pool_free(&parser->spellings);
    vector_free(&parser->known);
    vector_free(&parser->functions);
}

// False, with the value unread, if the key is not one of a call frame.
static bool read_function_member(struct node_parser *parser, struct text key,
                                 struct script_function *function) {
    struct json *json = &parser->json;
    if (text_is(key, "functionName"))
        function->name = json_name(json, parser->builder);
    else if (text_is(key, "url"))
        function->file = script_url_file(parser->builder, json_scalar_text(json));
    else if (text_is(key, "lineNumber"))
        function->line = json_position(json, 0);
    else if (text_is(key, "columnNumber"))
        function->column = json_position(json, 0);
    else
        return false;
    return true;
}

static uint32_t add_function(struct node_parser *parser, struct script_function function) {
    if (UNLIKELY(parser->functions.len == UINT32_MAX))
        memory_exhausted();
    VECTOR_PUSH(&parser->functions, function);
    return (uint32_t)parser->functions.len;
}

static uint32_t parse_call_frame(struct node_parser *parser) {
    struct script_function function = {0};
    struct text key;
    for (json_enter_object(&parser->json); json_next_key(&parser->json, &key);)
        if (!read_function_member(parser, key, &function))
            json_skip(&parser->json);
    return add_function(parser, function);
}

// The text up to the first brace is remembered only once it has been parsed as one whole object.
static uint32_t look_up_call_frame(struct node_parser *parser) {
    struct input *in = parser->json.in;
    const char *brace = json_peek(&parser->json) == '{'
                            ? memchr(in->pos, '}', MIN(input_available(in), SPELLING_MAX))
                            : NULL;
    if (!brace || parser->known.len > SPELLINGS_KEPT)
        return parse_call_frame(parser);
    struct text text = text_between(in->pos, brace + 1);
    string_id id = string_pool_intern(&parser->spellings, text);
    VECTOR_EXTEND(&parser->known, (size_t)id + 1);
    struct call_frame_spelling *known = &parser->known.items[id];
    if (known->function) {
        in->pos += text.len;
    } else {
        uint64_t end = input_offset(in) + text.len;
        uint32_t function = parse_call_frame(parser);
        known->text = string_pool_get(&parser->spellings, id);
        // The pool respells a NUL, which must not make two texts one.
        if (input_offset(in) != end || known->text.len != text.len)
            return function;
        known->function = function;
    }
    parser->known.items[parser->latest].follower = id;
    parser->latest = id;
    return known->function;
}

// Nodes are listed depth first, so the function after this one is mostly the same as last time.
static inline uint32_t read_call_frame(struct node_parser *parser) {
    struct input *in = parser->json.in;
    string_id guess = parser->latest ? parser->known.items[parser->latest].follower : 0;
    if (!guess || !json_ok(&parser->json))
        return look_up_call_frame(parser);
    const struct call_frame_spelling *known = &parser->known.items[guess];
    if (!text_equal(text_head(input_window(in), known->text.len), known->text))
        return look_up_call_frame(parser);
    in->pos += known->text.len;
    parser->latest = guess;
    return known->function;
}

static inline void read_own_amount(struct json *json, struct node_tree *tree, node_number node) {
    if (memcmp(json->in->pos, "0,", 2) == 0) {
        json->in->pos++;
        return;
    }
    double amount = json_amount(json);
    if (amount != 0 && !isnan(amount))
        VECTOR_PUSH(&tree->own_amounts, (struct node_amount){.node = node, .amount = amount});
}

static void read_line_ticks(struct json *json, struct node_tree *tree, node_number node) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);) {
        struct node_amount ticks = {.node = node};
        struct text key;
        for (json_enter_object(json); json_next_key(json, &key);) {
            if (text_is(key, "line"))
                ticks.line = json_position(json, 1);
            else if (text_is(key, "ticks"))
                ticks.amount = json_amount(json);
            else
                json_skip(json);
        }
        if (ticks.amount > 0)
            VECTOR_PUSH(&tree->line_ticks, ticks);
    }
}

// The links are left last child first, for take_awaited_link.
static inline void read_child_ids(struct json *json, struct node_tree *tree, node_number node) {
    size_t low = tree->links.len;
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);)
        VECTOR_PUSH(&tree->links, (struct node_link){json_integer(json), node, false});
    for (size_t high = tree->links.len; low + 1 < high; low++, high--) {
        int64_t id = tree->links.items[low].other;
        tree->links.items[low].other = tree->links.items[high - 1].other;
        tree->links.items[high - 1].other = id;
    }
}

// In a depth-first list each node is the child that the last link awaits, so links never pile up.
static inline void take_awaited_link(struct node_tree *tree, struct tree_node *node) {
    const struct node_link *link = tree->links.len ? &VECTOR_LAST(&tree->links) : NULL;
    if (link && link->other == node->id && !link->other_is_parent) {
        node->parent = link->node;
        tree->links.len--;
    }
}

// The members that flat and nested nodes have in common. Old files have no `callFrame`, and keep
// its members on the node: those go to `function`.
static void read_member(struct node_parser *parser, struct text key, struct node_tree *tree,
                        node_number node, struct script_function *function) {
    struct json *json = &parser->json;
    if (text_is(key, "id"))
        node_tree_at(tree, node)->id = json_take_null(json) ? NO_NODE_ID : json_integer(json);
    else if (text_is(key, "callFrame"))
        node_tree_at(tree, node)->function = read_call_frame(parser);
    else if (text_is(key, "hitCount") || text_is(key, "selfSize"))
        read_own_amount(json, tree, node);
    else if (text_is(key, "positionTicks") && builder_keeps(parser->builder, KEEP_SELF_LINES))
        read_line_ticks(json, tree, node);
    else if (!read_function_member(parser, key, function))
        json_skip(json);
}

static void finish_node(struct node_parser *parser, struct tree_node *node,
                        const struct script_function *function) {
    if (!node->function)
        node->function = add_function(parser, *function);
}

// Nearly every node of a large file is just these members, in this order.
static inline void read_usual_members(struct node_parser *parser, struct node_tree *tree,
                                      node_number node) {
    struct json *json = &parser->json;
    if (json_take_key(json, "id")) {
        node_tree_at(tree, node)->id = json_integer(json);
        take_awaited_link(tree, node_tree_at(tree, node));
    }
    if (json_take_key(json, "callFrame"))
        node_tree_at(tree, node)->function = read_call_frame(parser);
    if (json_take_key(json, "hitCount"))
        read_own_amount(json, tree, node);
    if (json_take_key(json, "children"))
        read_child_ids(json, tree, node);
}

static void read_flat_node(struct node_parser *parser, struct node_tree *tree) {
    struct json *json = &parser->json;
    node_number node = node_tree_add(tree, (struct tree_node){.id = NO_NODE_ID});
    struct script_function function = {0};
    json_enter_object(json);
    read_usual_members(parser, tree, node);
    for (struct text key; json_next_key(json, &key);) {
        if (text_is(key, "children"))
            read_child_ids(json, tree, node);
        else if (!text_is(key, "parent"))
            read_member(parser, key, tree, node, &function);
        else if (!json_take_null(json))
            VECTOR_PUSH(&tree->links, (struct node_link){json_integer(json), node, true});
    }
    finish_node(parser, node_tree_at(tree, node), &function);
    if (node_tree_at(tree, node)->id == NO_NODE_ID)
        json_fail(json, "a node has no 'id'");
}

void node_parser_read_list(struct node_parser *parser, struct node_tree *tree) {
    struct json *json = &parser->json;
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);)
        read_flat_node(parser, tree);
}

struct open_node {
    node_number node;
    bool in_children;
    struct script_function function;
};

static struct open_node enter_node(struct json *json, struct node_tree *tree, node_number parent) {
    json_enter_object(json);
    struct tree_node node = {.id = NO_NODE_ID, .parent = parent};
    return (struct open_node){.node = node_tree_add(tree, node)};
}

void node_parser_read_nested(struct node_parser *parser, struct node_tree *tree) {
    struct json *json = &parser->json;
    SCOPED(vector_free) VECTOR(struct open_node) path = {0};
    VECTOR_PUSH(&path, enter_node(json, tree, 0));
    while (path.len) {
        struct open_node *open = &VECTOR_LAST(&path);
        node_number node = open->node;
        struct text key;
        open->in_children = open->in_children && json_next_item(json);
        if (open->in_children) {
            VECTOR_PUSH(&path, enter_node(json, tree, node));
        } else if (!json_next_key(json, &key)) {
            finish_node(parser, node_tree_at(tree, node), &open->function);
            path.len--;
        } else if (text_is(key, "children")) {
            open->in_children = json_enter_optional_array(json);
        } else {
            read_member(parser, key, tree, node, &open->function);
        }
    }
}
