// Turns the functions that V8's nodes name into frames. That waits until the whole file is parsed,
// since a source map is used only if it fits all the functions of its script.
#pragma once

#include "read/chrome/node_parser.h"

struct call_frames {
    const struct node_parser *parser;
    frame_id *of_function; // by number
};

struct call_frames call_frames_make(struct node_parser *parser);
// Gives their frames to the nodes and the line ticks of a tree that the parser has filled.
void call_frames_assign(const struct call_frames *frames, struct node_tree *tree);
void call_frames_free(struct call_frames *frames);

// All three, for a file with one tree.
void call_frames_assign_all(struct node_parser *parser, struct node_tree *tree);
