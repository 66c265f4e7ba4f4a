// The flame graph, with callers on top. A row is a depth, and row 0 is the whole subset.
#include "model/numbers.h"
#include "names/package.h"
#include "names/short_name.h"
#include "tui/list.h"
#include "tui/nodes.h"
#include "tui/search.h"

#include <math.h>

enum { ROWS_ABOVE_ZOOM = 2, ROWS_BELOW_CURSOR = 3, NAME_ROOM = 3 };

struct box {
    uint32_t node;
    double left, width; // in columns
};

typedef VECTOR(struct box) boxes;

struct flame {
    struct call_tree *tree;
    uint32_t selected, zoom;
    boxes row, next_row;
};

static const struct call_node *node_of(const struct flame *flame, uint32_t id) {
    return &flame->tree->nodes.items[id];
}

// Leaves out children under a column wide. With weights of both signs they may outweigh their
// parent, and are then squeezed to fit.
static void add_children(struct flame *flame, struct box box) {
    call_tree_expand(flame->tree, box.node);
    const struct call_node *parent = node_of(flame, box.node);
    const struct call_node *children = node_of(flame, parent->first_child);
    double sum = 0, left = box.left;
    for (uint32_t i = 0; i < parent->child_count; i++)
        sum += fabs(children[i].total);
    sum = fmax(sum, fabs(parent->total));
    for (uint32_t i = 0; i < parent->child_count && sum > 0; i++) {
        double width = box.width * (fabs(children[i].total) / sum);
        if (width < 1)
            break;
        VECTOR_PUSH(&flame->next_row, (struct box){parent->first_child + i, left, width});
        left += width;
    }
}

static void lay_out_next_row(struct flame *flame) {
    flame->next_row.len = 0;
    VECTOR_EACH (box, &flame->row) {
        add_children(flame, *box);
    }
    boxes done = flame->row;
    flame->row = flame->next_row;
    flame->next_row = done;
}

// The zoomed node and those above it have their rows to themselves.
static void lay_out_row(struct screen *screen, size_t depth) {
    struct flame *flame = screen->state;
    uint32_t first = nodes_ancestor(flame->tree, flame->zoom, depth);
    flame->row.len = 0;
    VECTOR_PUSH(&flame->row, (struct box){first, 0, (double)screen->explorer->body.width});
    for (size_t at = node_of(flame, first)->depth; at < depth && flame->row.len; at++)
        lay_out_next_row(flame);
}

// Lays out the node's row. NULL if it has no box there.
static const struct box *box_of(struct screen *screen, uint32_t node) {
    struct flame *flame = screen->state;
    lay_out_row(screen, node_of(flame, node)->depth);
    VECTOR_EACH (box, &flame->row) {
        if (box->node == node)
            return box;
    }
    return NULL;
}

// Zooms if the node would not be seen otherwise: to the outermost caller that leaves it some room.
static void select_node(struct screen *screen, uint32_t node) {
    struct flame *flame = screen->state;
    flame->selected = node;
    if (box_of(screen, node))
        return;
    double most =
        fabs(node_of(flame, node)->total) * (double)screen->explorer->body.width / NAME_ROOM;
    flame->zoom = node;
    while (flame->zoom && fabs(node_of(flame, node_of(flame, flame->zoom)->parent)->total) <= most)
        flame->zoom = node_of(flame, flame->zoom)->parent;
    if (!box_of(screen, node))
        flame->zoom = node;
}

static void build(struct screen *screen) {
    struct flame *flame = screen->state;
    struct figures *figures = screen->explorer->figures;
    flame->tree = figures_tree(figures, false);
    flame->selected = nodes_follow(flame->tree, &screen->bookmark.path);
    flame->zoom = nodes_ancestor(flame->tree, flame->selected, screen->bookmark.zoom);
    screen->row_count = node_of(flame, 0)->child_count > 0;
}

static void release(void *state) {
    struct flame *flame = state;
    vector_free(&flame->row);
    vector_free(&flame->next_row);
}

static void locate(struct screen *screen, struct bookmark *bookmark) {
    const struct flame *flame = screen->state;
    nodes_locate(flame->tree, flame->selected, bookmark);
    bookmark->zoom = node_of(flame, flame->zoom)->depth;
}

static void move_sideways(struct screen *screen, bool right) {
    struct flame *flame = screen->state;
    const struct box *box = box_of(screen, flame->selected);
    if (box && box != (right ? &VECTOR_LAST(&flame->row) : flame->row.items))
        flame->selected = box[right ? 1 : -1].node;
}

// To the heaviest callee, or towards the zoomed node, and no further than boxes go.
static void move_down(struct screen *screen, size_t rows) {
    struct flame *flame = screen->state;
    for (; rows; rows--) {
        size_t depth = node_of(flame, flame->selected)->depth;
        uint32_t next = depth < node_of(flame, flame->zoom)->depth
                            ? nodes_ancestor(flame->tree, flame->zoom, depth + 1)
                            : nodes_first_child(flame->tree, flame->selected);
        if (!next || !box_of(screen, next))
            return;
        flame->selected = next;
    }
}

// Past callers of the same weight, since zooming to those would change nothing.
static void zoom_out(struct flame *flame) {
    double total = node_of(flame, flame->zoom)->total;
    while (flame->zoom && node_of(flame, flame->zoom)->total == total)
        flame->zoom = node_of(flame, flame->zoom)->parent;
    if (node_of(flame, flame->zoom)->total == node_of(flame, 0)->total)
        flame->zoom = 0;
}

static bool act(struct screen *screen, enum action action) {
    struct flame *flame = screen->state;
    size_t depth = node_of(flame, flame->selected)->depth;
    size_t rows = action == ACTION_UP || action == ACTION_DOWN ? 1 : list_page(screen);
    if (action == ACTION_UP || action == ACTION_PAGE_UP)
        flame->selected = nodes_ancestor(flame->tree, flame->selected, depth - MIN(depth, rows));
    else if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN)
        move_down(screen, rows);
    else if (action == ACTION_LEFT || action == ACTION_RIGHT)
        move_sideways(screen, action == ACTION_RIGHT);
    else if (action == ACTION_FIRST)
        flame->selected = 0;
    else if (action == ACTION_LAST || action == ACTION_HOT_PATH)
        select_node(screen, call_tree_hot_end(flame->tree, flame->selected));
    else if (action == ACTION_OPEN || action == ACTION_TOGGLE)
        flame->zoom = flame->selected;
    else if (action == ACTION_BACK && flame->zoom)
        zoom_out(flame);
    else if (action == ACTION_RESET)
        flame->zoom = 0;
    else
        return false;
    return true;
}

static bool find(struct screen *screen, int step) {
    struct flame *flame = screen->state;
    uint32_t found = nodes_find(screen->explorer, flame->tree, flame->selected, step);
    if (found)
        select_node(screen, found);
    return found;
}

static function_id row_function(struct screen *screen, size_t row) {
    (void)row;
    const struct flame *flame = screen->state;
    return node_of(flame, flame->selected)->function;
}

// Of its names and place, not its id, so that it has the same colour in every profile.
static uint64_t hash_function(const struct profile *profile, const struct function *function) {
    const string_id names[] = {function->name, function->file,
                               profile->libraries.items[function->library].name};
    uint64_t hash = function->by_position
                        ? hash_pair(id_pair(function->line, function->column), function->code_start)
                        : 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct text name = profile_text(profile, names[i]);
        hash = hash_pair(hash, hash_bytes(name.data, name.len));
    }
    return hash;
}

// The hue follows the crate or library, and the shade the name.
static enum style style_of(struct explorer *explorer, const struct call_node *node) {
    const struct profile *profile = explorer->figures->profile;
    if (search_functions(explorer)[node->function])
        return STYLE_FLAME_MATCH;
    LOCAL_BUFFER(scratch);
    const struct function *function = &profile->functions.items[node->function];
    struct text group = package_of_function(profile, node->function, &scratch);
    if (!group.len)
        group = text_of(profile_library_name(profile, function->library));
    uint64_t key = hash_function(profile, function);
    uint64_t group_key = group.len ? hash_bytes(group.data, group.len) : hash_number(key);
    size_t hue = node->flags & FRAME_KERNEL ? 0 : 1 + group_key % (FLAME_HUES - 1);
    return (enum style)(STYLE_FLAME + hue * FLAME_SHADES + key % FLAME_SHADES);
}

// In a narrow box the last part of a name tells the most.
static void draw_name(struct pen *pen, enum style style, const char *name) {
    if (pen_room(pen) < NAME_ROOM)
        return;
    struct text shown = text_of(name);
    size_t width = canvas_measure(pen->canvas, shown);
    for (struct text rest; width > pen_room(pen) && (rest = short_name_unqualified(shown)).len;
         shown = rest)
        width -= MIN(width, canvas_measure(pen->canvas, text_between(shown.data, rest.data)));
    pen_text(pen, style, shown);
}

static void draw_box(struct screen *screen, const struct box *box, size_t row) {
    const struct flame *flame = screen->state;
    struct explorer *explorer = screen->explorer;
    const struct call_node *node = node_of(flame, box->node);
    struct pen pen = pen_at(&explorer->canvas, row);
    pen.end = MIN(pen.end, (size_t)lround(box->left + box->width));
    pen.column = MIN(pen.end, (size_t)lround(box->left));
    pen.selected = box->node == flame->selected;
    bool outside = !box->node || node->depth < node_of(flame, flame->zoom)->depth;
    enum style style = outside ? STYLE_FLAME_OUTSIDE : style_of(explorer, node);
    pen_string(&pen, style, pen.selected ? "›" : "▏");
    draw_name(&pen, style, box->node ? figures_label(explorer->figures, node->function) : "all");
    pen_trail(&pen, style, number_percent(subset_percent(flame->tree->subset, node->total)).text);
    pen_space(&pen, style, pen_room(&pen));
}

static void draw_heading(struct screen *screen, struct pen *pen) {
    const struct flame *flame = screen->state;
    const struct subset *subset = flame->tree->subset;
    const struct call_node *node = node_of(flame, flame->selected);
    enum unit unit = subset->weight->unit;
    pen_printf(pen, STYLE_STRONG, " Total %s (%s)  Self %s (%s)",
               number_weight(node->total, unit).text,
               number_percent(subset_percent(subset, node->total)).text,
               number_weight(node->self, unit).text,
               number_percent(subset_percent(subset, node->self)).text);
    pen_printf(pen, STYLE_FAINT, "  depth %u%s%s", node->depth,
               node->flags & FRAME_INLINED ? ", inlined" : "",
               node->flags & FRAME_KERNEL ? ", kernel" : "");
    if (flame->zoom)
        pen_trail(pen, STYLE_ACCENT, "zoomed");
}

// Keeps the zoomed node near the top, and some callees of the selected one in sight.
static void scroll_to_selected(struct screen *screen) {
    const struct flame *flame = screen->state;
    size_t page = list_page(screen), depth = node_of(flame, flame->selected)->depth;
    size_t zoom_depth = node_of(flame, flame->zoom)->depth;
    size_t end = depth + 1 + MIN(ROWS_BELOW_CURSOR, page / 2);
    if (flame->selected == flame->zoom && zoom_depth > page / 4)
        screen->scroll = zoom_depth - MIN(ROWS_ABOVE_ZOOM, page / 4);
    if (end > screen->scroll + page)
        screen->scroll = end - page;
    screen->scroll = MIN(screen->scroll, depth - MIN(depth, page / 4 ? ROWS_ABOVE_ZOOM : 0));
}

// Zooming out, or a narrower terminal, may leave the selected node without a box. This selects its
// innermost caller that has one.
static void retreat(struct screen *screen) {
    struct flame *flame = screen->state;
    size_t seen = 0, unseen = node_of(flame, flame->selected)->depth;
    while (unseen - seen > 1) {
        size_t middle = (seen + unseen) / 2;
        if (box_of(screen, nodes_ancestor(flame->tree, flame->selected, middle)))
            seen = middle;
        else
            unseen = middle;
    }
    flame->selected = nodes_ancestor(flame->tree, flame->selected, seen);
}

static void draw(struct screen *screen) {
    struct flame *flame = screen->state;
    struct area body = screen->explorer->body;
    size_t page = list_page(screen), top = body.top + body.height - page;
    if (!box_of(screen, flame->selected))
        retreat(screen);
    scroll_to_selected(screen);
    struct pen heading = pen_at(&screen->explorer->canvas, body.top);
    if (top > body.top)
        draw_heading(screen, &heading);
    for (size_t row = 0; row < page; row++) {
        if (row && screen->scroll + row > node_of(flame, flame->zoom)->depth)
            lay_out_next_row(flame);
        else
            lay_out_row(screen, screen->scroll + row);
        VECTOR_EACH (box, &flame->row) {
            draw_box(screen, box, top + row);
        }
    }
}

static void spell(struct screen *screen, struct command_line *command, struct buffer *options) {
    (void)screen;
    command->command = "flame";
    buffer_add_string(options, " -o flame.svg");
}

const struct screen_ops flame_screen = {
    .title = "Flame",
    .hints =
        "↑↓←→ move,Enter zoom,Esc out,/ search,f focus,x hide,u undo,q quit,e hot path,c calls",
    .state_size = sizeof(struct flame),
    .build = build,
    .release = release,
    .act = act,
    .spell = spell,
    .draw_heading = draw_heading,
    .row_function = row_function,
    .draw = draw,
    .locate = locate,
    .find = find,
};
