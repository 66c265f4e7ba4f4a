#include "tui/actions.h"

#include <curses.h>

#define CONTROL(letter) ((letter)&0x1F)

enum { ESCAPE = 0x1B, DELETE = 0x7F };

const struct binding bindings[] = {
    {"Screens", ACTION_SHOW, {'1'}, "1", "top", SCREEN_TOP},
    {NULL, ACTION_SHOW, {'2'}, "2", "call tree", SCREEN_TREE},
    {NULL, ACTION_SHOW, {'3'}, "3", "inverted call tree", SCREEN_INVERTED},
    {NULL, ACTION_SHOW, {'4', 'c'}, "4 c", "callers and callees", SCREEN_CALLS},
    {NULL, ACTION_SHOW, {'5'}, "5", "flame graph", SCREEN_FLAME},
    {NULL, ACTION_SHOW, {'6', 'a'}, "6 a", "annotated source", SCREEN_SOURCE},
    {NULL, ACTION_SHOW, {'7'}, "7", "warnings", SCREEN_WARNINGS},
    {NULL, ACTION_SHOW, {'8', 'T'}, "8 T", "timeline; choose a time", SCREEN_TIMELINE},
    {NULL, ACTION_NEXT_SCREEN, {'\t'}, "Tab", "next screen", 0},
    {NULL, ACTION_PREVIOUS_SCREEN, {KEY_BTAB}, "Shift-Tab", "previous screen", 0},

    {"Move", ACTION_UP, {KEY_UP, 'k', CONTROL('P')}, "↑ k", "up", 0},
    {NULL, ACTION_DOWN, {KEY_DOWN, 'j', CONTROL('N')}, "↓ j", "down", 0},
    {NULL, ACTION_LEFT, {KEY_LEFT, 'h'}, "← h", "left, collapse or walk back", 0},
    {NULL, ACTION_RIGHT, {KEY_RIGHT, 'l'}, "→ l", "right, expand or walk on", 0},
    {NULL, ACTION_PAGE_UP, {KEY_PPAGE, CONTROL('B'), CONTROL('U')}, "PgUp ^B", "page up", 0},
    {NULL, ACTION_PAGE_DOWN, {KEY_NPAGE, CONTROL('F'), CONTROL('D')}, "PgDn ^F", "page down", 0},
    {NULL, ACTION_FIRST, {KEY_HOME, 'g'}, "Home g", "first row", 0},
    {NULL, ACTION_LAST, {KEY_END, 'G'}, "End G", "last row", 0},
    {NULL, ACTION_OPEN, {'\r', '\n', KEY_ENTER}, "Enter", "open, zoom in or choose", 0},
    {NULL, ACTION_TOGGLE, {' '}, "Space", "expand or collapse; mark", 0},
    {NULL, ACTION_BACK, {ESCAPE}, "Esc Bksp", "back, or zoom out", 0},

    {"Filter", ACTION_FOCUS, {'f'}, "f", "focus on the function", 0},
    {NULL, ACTION_HIDE, {'x'}, "x", "hide the function", 0},
    {NULL, ACTION_IGNORE, {'i'}, "i", "ignore stacks that hold it", 0},
    {NULL, ACTION_ROOT, {'r'}, "r", "start stacks at it", 0},
    {NULL, ACTION_FOCUS_TYPED, {'F'}, "F", "focus on a pattern", 0},
    {NULL, ACTION_HIDE_TYPED, {'X'}, "X", "hide a pattern", 0},
    {NULL, ACTION_MINE, {'m'}, "m", "only my code, or all", 0},
    {NULL, ACTION_SHOW, {'t'}, "t", "choose threads", SCREEN_THREADS},
    {NULL, ACTION_SHOW, {'w'}, "w", "choose the weight", SCREEN_WEIGHTS},
    {NULL, ACTION_UNDO, {'u'}, "u", "undo the last of these", 0},

    {"Find and arrange", ACTION_SEARCH, {'/'}, "/", "search as you type", 0},
    {NULL, ACTION_NEXT_MATCH, {'n'}, "n", "next match", 0},
    {NULL, ACTION_PREVIOUS_MATCH, {'N'}, "N", "previous match", 0},
    {NULL, ACTION_SORT, {'s'}, "s", "sort top by another column", 0},
    {NULL, ACTION_GROUP, {'b'}, "b", "group top by line, file…", 0},
    {NULL, ACTION_HOT_PATH, {'e'}, "e", "go to the hot path or line", 0},
    {NULL, ACTION_RESET, {'0'}, "0", "collapse all, or unzoom", 0},
    {NULL, ACTION_REDRAW, {CONTROL('L')}, "^L", "redraw", 0},
    {NULL, ACTION_SHOW, {'?', KEY_F(1)}, "?", "these keys", SCREEN_KEYS},
    {NULL, ACTION_QUIT, {'q'}, "q", "quit, and print the command", 0},
};
const size_t binding_count = COUNT_OF(bindings);

bool key_erases(int key) {
    return key == KEY_BACKSPACE || key == DELETE || key == '\b';
}

const struct binding *binding_of_key(int key) {
    static const struct binding unbound = {.action = ACTION_NONE};
    int wanted = key_erases(key) ? ESCAPE : key;
    for (size_t i = 0; wanted && i < binding_count; i++)
        for (size_t at = 0; at < COUNT_OF(bindings[i].keys); at++)
            if (bindings[i].keys[at] == wanted)
                return &bindings[i];
    return &unbound;
}
