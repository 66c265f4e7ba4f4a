// Parses V8's nodes, flat or nested, into a tree. They get their frames from call_frames.h.
#pragma once

#include "read/chrome/node_tree.h"

struct call_frame_spelling {
    struct text text;
    uint32_t function;  // 0 if the text is not one whole object
    string_id follower; // the spelling that came after this one last time
};

// Start as {.json = {.in = input}, .builder = builder}. One serves all the trees of a file.
struct node_parser {
    struct json json;
    struct builder *builder;
    VECTOR(struct script_function) functions; // nodes number them from 1

    // A function has a node per call path, each with the same `callFrame` to the byte. Knowing
    // that text again is much faster than parsing it.
    struct string_pool spellings;
    VECTOR(struct call_frame_spelling) known; // by id in `spellings`
    string_id latest;
};

void node_parser_free(struct node_parser *parser);

// The value of `nodes`: a list, linked by ids.
void node_parser_read_list(struct node_parser *parser, struct node_tree *tree);
// The value of `head`: a node with whole nodes as its children.
void node_parser_read_nested(struct node_parser *parser, struct node_tree *tree);
