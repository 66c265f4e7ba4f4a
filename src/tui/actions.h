// What keys mean. One table serves both to look a key up and to list the keys.
#pragma once

#include "base/common.h"

enum action {
    ACTION_NONE,

    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_OPEN,
    ACTION_TOGGLE,
    ACTION_BACK,

    ACTION_SHOW, // the binding's screen
    ACTION_NEXT_SCREEN,
    ACTION_PREVIOUS_SCREEN,

    ACTION_SORT,
    ACTION_GROUP,
    ACTION_HOT_PATH,
    ACTION_RESET,

    ACTION_SEARCH,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,

    ACTION_FOCUS,
    ACTION_HIDE,
    ACTION_IGNORE,
    ACTION_ROOT,
    ACTION_FOCUS_TYPED,
    ACTION_HIDE_TYPED,
    ACTION_MINE,
    ACTION_UNDO,

    ACTION_REDRAW,
    ACTION_QUIT,
    ACTION_COUNT,
};

enum screen_id {
    SCREEN_TOP,
    SCREEN_TREE,
    SCREEN_INVERTED,
    SCREEN_CALLS,
    SCREEN_FLAME,
    SCREEN_SOURCE,
    SCREEN_WARNINGS,
    SCREEN_TIMELINE,
    // These have no tab, and lead back to the screen that they were opened from.
    SCREEN_THREADS,
    SCREEN_WEIGHTS,
    SCREEN_KEYS,
    SCREEN_COUNT,
    TAB_COUNT = SCREEN_THREADS,
};

struct binding {
    const char *heading; // of the group that starts here, or NULL
    enum action action;
    int keys[3];
    const char *spelled, *help;
    enum screen_id screen;
};

extern const struct binding bindings[];
extern const size_t binding_count;

// A key that means nothing has a binding to ACTION_NONE.
const struct binding *binding_of_key(int key);
bool key_erases(int key);
