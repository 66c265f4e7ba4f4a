// Finds the tree in a picture's boxes.
#include "read/flame_svg/picture.h"

#include <math.h>

// Of a box that has no width, and so may belong to any box that it touches.
enum { CANDIDATES_MAX = 256 };

// A run of boxes at one depth, from left to right.
struct level {
    size_t start, end;
};

static bool refuse_box(struct input *in, const struct picture *picture, const struct box *box,
                       const char *fault) {
    return input_fail_at(in, box->offset, "the frame '%s' %s",
                         string_pool_get(&picture->texts, box->name).data, fault);
}

static void adopt(struct picture *picture, size_t parent, struct box *child) {
    child->parent = (uint32_t)parent;
    picture->boxes.items[parent].children += child->count;
    picture->boxes.items[parent].child_count++;
}

static void measure_missing_counts(struct picture *picture, const struct box *root) {
    double per_width = root->width > 0 ? root->count / root->width : 0;
    // inferno's --factor rounds each title by itself, and leaves the places exact.
    bool is_scaled = picture->has_exact_places && per_width > 0 && per_width != 1;
    VECTOR_EACH (box, &picture->boxes) {
        picture->measured += isnan(box->count) && !picture->has_exact_places;
        if (is_scaled)
            box->count = box->width * per_width;
        else if (isnan(box->count))
            box->count = round(box->width * per_width);
    }
    // profq gives widths to 0.01 pixel, and flamegraph.pl gives each edge to 0.1.
    picture->step = picture->measured ? 1 + per_width * (picture->is_own ? 0.01 : 0.2) : 1;
}

// profq writes each box after its parent, from the top down.
static bool link_in_order(struct input *in, struct picture *picture) {
    struct box *boxes = picture->boxes.items;
    measure_missing_counts(picture, boxes);
    boxes->parent = PARENT_NONE;
    for (size_t at = 1; at < picture->boxes.len; at++) {
        uint32_t parent = (uint32_t)at - 1;
        while (parent != PARENT_NONE && boxes[parent].y >= boxes[at].y)
            parent = boxes[parent].parent;
        if (parent == PARENT_NONE || boxes[parent].y + boxes[parent].height != boxes[at].y)
            return refuse_box(in, picture, &boxes[at], "has no caller");
        adopt(picture, parent, &boxes[at]);
    }
    return true;
}

// The root lies at the top or at the bottom. NULL if there is none.
static const struct box *find_root(const struct picture *picture) {
    double top = INFINITY, bottom = -INFINITY;
    VECTOR_EACH (box, &picture->boxes) {
        top = isnan(box->count) ? top : fmin(top, box->y);
        bottom = isnan(box->count) ? bottom : fmax(bottom, box->y);
    }
    const struct box *root = NULL;
    VECTOR_EACH (box, &picture->boxes) {
        if ((box->y == top || box->y == bottom) &&
            box->root_likelihood > (root ? root->root_likelihood : 0))
            root = box;
    }
    return root;
}

// A rectangle with a title but no count is a frame only if it has the height of one.
static void drop_decorations(struct picture *picture, const struct box *root) {
    size_t kept = 0;
    VECTOR_EACH (box, &picture->boxes) {
        if (!isnan(box->count) || box->height == root->height)
            picture->boxes.items[kept++] = *box;
    }
    picture->boxes.len = kept;
}

static int compare_places(const void *left, const void *right, const void *root) {
    const struct box *a = left, *b = right;
    double root_y = ((const struct box *)root)->y;
    int order = COMPARE(fabs(a->y - root_y), fabs(b->y - root_y));
    order = order ? order : COMPARE(a->x, b->x);
    return order ? order : COMPARE(a->width, b->width);
}

// One past the last box of the level that starts at or before `x`.
static size_t find_after(const struct box *boxes, struct level level, double x) {
    while (level.start < level.end) {
        size_t middle = level.start + (level.end - level.start) / 2;
        if (boxes[middle].x > x)
            level.end = middle;
        else
            level.start = middle + 1;
    }
    return level.start;
}

// Rounding may push a child's edge out of its parent, but not its middle.
static bool link_wide(struct picture *picture, struct level parents, struct box *child) {
    const struct box *boxes = picture->boxes.items;
    double middle = child->x + child->width / 2;
    size_t after = find_after(boxes, parents, middle);
    if (after == parents.start || middle > boxes[after - 1].x + boxes[after - 1].width)
        return false;
    adopt(picture, after - 1, child);
    return true;
}

// Links it only if just one of the boxes that it touches has room for its count.
static void link_thin(struct picture *picture, struct level parents, struct box *child) {
    const struct box *boxes = picture->boxes.items;
    const double touching = 1e-6;
    size_t after = find_after(boxes, parents, child->x + touching), found = 0, with_room = 0;
    child->parent = PARENT_UNKNOWN;
    for (size_t at = after; at-- > parents.start;) {
        if (boxes[at].x + boxes[at].width < child->x - touching)
            break;
        if (after - at > CANDIDATES_MAX)
            return;
        if (boxes[at].children + child->count <= boxes[at].count) {
            found = at;
            with_room++;
        }
    }
    if (with_room == 1)
        adopt(picture, found, child);
}

static bool link_level(struct input *in, struct picture *picture, struct level parents,
                       struct level children) {
    struct box *boxes = picture->boxes.items;
    for (size_t at = children.start; at < children.end; at++) {
        // Old versions drew the root narrower than its children.
        if (parents.end == 1)
            adopt(picture, 0, &boxes[at]);
        else if (boxes[at].width > 0 && !link_wide(picture, parents, &boxes[at]))
            return refuse_box(in, picture, &boxes[at], "has no caller");
    }
    for (size_t at = children.start; at < children.end && parents.end > 1; at++)
        if (boxes[at].width == 0)
            link_thin(picture, parents, &boxes[at]);
    return true;
}

static bool link_by_place(struct input *in, struct picture *picture) {
    const struct box *found = find_root(picture);
    if (!found)
        return input_fail_at(in, 0,
                             "this SVG picture is no flame graph with counts: it has no frame "
                             "'all (N samples, 100%%)'; give the file that it was made from");
    struct box root = *found;
    drop_decorations(picture, &root);
    measure_missing_counts(picture, &root);
    VECTOR_SORT(&picture->boxes, compare_places, &root);
    struct box *boxes = picture->boxes.items;
    for (struct level parents = {0, 0}; parents.end < picture->boxes.len;) {
        struct level level = {parents.end, parents.end};
        while (level.end < picture->boxes.len && boxes[level.end].y == boxes[level.start].y)
            boxes[level.end++].parent = PARENT_NONE;
        if (level.start && !link_level(in, picture, parents, level))
            return false;
        parents = level;
    }
    return true;
}

bool picture_link_boxes(struct input *in, struct picture *picture) {
    if (!(picture->is_own ? link_in_order(in, picture) : link_by_place(in, picture)))
        return false;
    VECTOR_EACH (box, &picture->boxes) {
        if (box->children > box->count + picture->step * (box->child_count + 1) / 2)
            return refuse_box(in, picture, box, "counts less than those that it calls");
    }
    return true;
}
