// The call tree, top-down and inverted. A chain of only children stays on one level.
#include "tui/list.h"
#include "tui/nodes.h"

#include <math.h>

enum { OPEN_PERCENT = 20, INDENT = 2, NAME_ROOM = 32, LEVELS_SHIFTED = 4 };

enum fold { FOLD_UNTOUCHED, FOLD_OPEN, FOLD_CLOSED };

struct tree_row {
    uint64_t path; // a hash of the functions on the way here
    uint32_t node, level;
    bool open, continues;
};

struct tree {
    struct call_tree *calls;
    VECTOR(struct tree_row) rows;
    struct id_map folds; // enum fold, by path: outlasts a change of filters
    bool all_closed;     // nothing untouched is open
};

static bool is_inverted(const struct screen *screen) {
    return screen->ops == &inverted_screen;
}

static const struct call_node *node_at(const struct screen *screen, size_t row) {
    const struct tree *tree = screen->state;
    return &tree->calls->nodes.items[tree->rows.items[row].node];
}

static bool is_open(const struct screen *screen, const struct tree_row *row) {
    const struct tree *tree = screen->state;
    enum fold fold = id_map_get(&tree->folds, row->path);
    double percent = subset_percent(tree->calls->subset, tree->calls->nodes.items[row->node].total);
    if (fold != FOLD_UNTOUCHED)
        return fold == FOLD_OPEN;
    return !is_inverted(screen) && !tree->all_closed && fabs(percent) >= OPEN_PERCENT;
}

// Lists the visible rows. The way to `target` is shown even if it is closed, and the cursor put on
// its end.
static void list_rows(struct screen *screen, uint32_t target) {
    struct tree *tree = screen->state;
    SCOPED(id_map_free) struct id_map on_the_way = {0};
    for (uint32_t id = target; id; id = tree->calls->nodes.items[id].parent)
        *id_map_at(&on_the_way, tree->calls->nodes.items[id].parent) = true;
    SCOPED(vector_free) VECTOR(struct tree_row) pending = {0};
    tree->rows.len = screen->cursor = 0;
    for (VECTOR_PUSH(&pending, (struct tree_row){0}); pending.len;) {
        struct tree_row row = pending.items[--pending.len];
        row.open = !row.node || id_map_get(&on_the_way, row.node) || is_open(screen, &row);
        screen->cursor = row.node == target ? tree->rows.len : screen->cursor;
        if (row.node)
            VECTOR_PUSH(&tree->rows, row);
        if (!row.open)
            continue;
        call_tree_expand(tree->calls, row.node);
        const struct call_node *nodes = tree->calls->nodes.items, *parent = &nodes[row.node];
        bool continues = row.node && parent->child_count == 1;
        for (uint32_t id = parent->first_child + parent->child_count; id-- > parent->first_child;)
            VECTOR_PUSH(&pending,
                        (struct tree_row){hash_pair(row.path, nodes[id].function), id,
                                          row.level + (row.node && !continues), false, continues});
    }
    screen->row_count = tree->rows.len;
}

static void build(struct screen *screen) {
    struct tree *tree = screen->state;
    struct figures *figures = screen->explorer->figures;
    tree->calls = figures_tree(figures, is_inverted(screen));
    list_rows(screen, nodes_follow(tree->calls, &screen->bookmark.path));
}

static void release(void *state) {
    struct tree *tree = state;
    vector_free(&tree->rows);
    id_map_free(&tree->folds);
}

// A search opens nodes only until its next match. This makes all open rows stay open.
static void keep_open(struct tree *tree) {
    VECTOR_EACH (row, &tree->rows) {
        if (row->open)
            *id_map_at(&tree->folds, row->path) = FOLD_OPEN;
    }
}

static void set_open(struct screen *screen, bool open) {
    struct tree *tree = screen->state;
    struct tree_row row = tree->rows.items[screen->cursor];
    keep_open(tree);
    *id_map_at(&tree->folds, row.path) = open ? FOLD_OPEN : FOLD_CLOSED;
    list_rows(screen, row.node);
}

static void go_to(struct screen *screen, uint32_t node) {
    keep_open(screen->state);
    list_rows(screen, node);
}

static bool act(struct screen *screen, enum action action) {
    struct tree *tree = screen->state;
    struct tree_row row = tree->rows.items[screen->cursor];
    struct call_node node = *node_at(screen, screen->cursor);
    bool open = row.open && node.has_children;
    if (action == ACTION_OPEN || action == ACTION_TOGGLE) {
        set_open(screen, !open);
    } else if (action == ACTION_RIGHT && open) {
        list_act(screen, ACTION_DOWN);
    } else if (action == ACTION_RIGHT || (action == ACTION_LEFT && open)) {
        set_open(screen, action == ACTION_RIGHT);
    } else if (action == ACTION_LEFT) {
        go_to(screen, node.parent ? node.parent : row.node);
    } else if (action == ACTION_HOT_PATH) {
        go_to(screen, call_tree_hot_end(tree->calls, row.node));
    } else if (action == ACTION_RESET) {
        id_map_free(&tree->folds);
        tree->folds = (struct id_map){0};
        tree->all_closed = true;
        list_rows(screen, nodes_ancestor(tree->calls, row.node, 1));
    } else {
        return false;
    }
    return true;
}

static bool find_anywhere(struct screen *screen, int step) {
    struct tree *tree = screen->state;
    uint32_t found = screen->row_count ? nodes_find(screen->explorer, tree->calls,
                                                    tree->rows.items[screen->cursor].node, step)
                                       : 0;
    if (found)
        list_rows(screen, found);
    return found;
}

static void locate(struct screen *screen, struct bookmark *bookmark) {
    struct tree *tree = screen->state;
    keep_open(tree);
    if (screen->row_count)
        nodes_locate(tree->calls, tree->rows.items[screen->cursor].node, bookmark);
}

static function_id row_function(struct screen *screen, size_t row) {
    return node_at(screen, row)->function;
}

static void draw_heading(struct screen *screen, struct pen *pen) {
    list_weight_heading(screen, pen, "Total", true);
    list_bar(pen, 0);
    if (!is_inverted(screen))
        list_weight_heading(screen, pen, "Self", false);
    pen_printf(pen, STYLE_STRONG, "  Function, then its %s",
               is_inverted(screen) ? "callers" : "callees");
}

// When the cursor's row would leave no room for its name, all rows move to the left.
static void draw_indent(const struct screen *screen, const struct tree_row *row, struct pen *pen) {
    const struct tree *tree = screen->state;
    size_t fitting = (pen_room(pen) - MIN(pen_room(pen), NAME_ROOM)) / INDENT / 2;
    size_t wanted = tree->rows.items[screen->cursor].level;
    size_t steps = (wanted - MIN(wanted, fitting) + LEVELS_SHIFTED - 1) / LEVELS_SHIFTED;
    size_t shift = MIN(steps * LEVELS_SHIFTED, wanted);
    size_t levels = row->level - MIN(row->level, shift);
    pen_string(pen, STYLE_FAINT, row->level < shift ? " ←" : "  ");
    for (size_t level = 0; level < MIN(levels, 2 * fitting + 1); level++)
        pen_string(pen, STYLE_FAINT, level == 2 * fitting ? "→ " : "│ ");
}

static void draw_row(struct screen *screen, size_t at, struct pen *pen) {
    const struct tree *tree = screen->state;
    const struct tree_row *row = &tree->rows.items[at];
    const struct call_node *node = node_at(screen, at);
    list_weight(screen, pen, node->total);
    list_bar(pen, subset_percent(tree->calls->subset, node->total));
    if (!is_inverted(screen))
        list_weight(screen, pen, node->self);
    draw_indent(screen, row, pen);
    if (row->continues)
        pen_string(pen, STYLE_FAINT, "↳");
    pen_string(pen, STYLE_ACCENT, !node->has_children ? "· " : row->open ? "▾ " : "▸ ");
    list_name(screen, pen, figures_label(screen->explorer->figures, node->function),
              node->flags & FRAME_INLINED ? "inlined" : NULL);
}

// `tree` prunes what is under 1%, and the cursor's row must not be among that.
static void spell(struct screen *screen, struct command_line *command, struct buffer *options) {
    command->command = "tree";
    buffer_add_string(options, is_inverted(screen) ? " --invert" : "");
    if (!screen->row_count)
        return;
    double percent = fabs(
        subset_percent(screen->explorer->figures->subset, node_at(screen, screen->cursor)->total));
    if (percent < 1)
        buffer_printf(options, " --min-pct %s",
                      percent >= 0.1    ? "0.1"
                      : percent >= 0.01 ? "0.01"
                                        : "0");
}

#define TREE_OPS                                                                                   \
    .hints = "→ expand,← collapse,e hot path,/ search,f focus,x hide,u undo,q quit,c calls,"   \
             "a source,0 collapse all",                                                            \
    .state_size = sizeof(struct tree), .build = build, .release = release, .act = act,             \
    .spell = spell, .draw_heading = draw_heading, .draw_row = draw_row,                            \
    .row_function = row_function, .locate = locate

const struct screen_ops tree_screen = {.title = "Tree", .find = find_anywhere, TREE_OPS};
// It searches only the visible rows, since those list every function that has self weight.
const struct screen_ops inverted_screen = {.title = "Inverted", TREE_OPS};
