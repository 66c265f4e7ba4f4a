// What a flame graph shows: one subset, the weights of a page, or the runs of a comparison, with
// their functions numbered alike. Both writers start from this.
#pragma once

#include "analysis/diff/diff.h"
#include "engine/page/page.h"
#include "names/labels.h"

#include <math.h>

typedef uint32_t color; // 0xRRGGBB

struct flame_function {
    const char *name, *label;
    const char *caption;        // for its frames, which need not tell it from its namesakes
    const char *library, *file; // "" if unknown
    uint32_t line;
    uint32_t group;
    color color;
    const struct change *change; // only in a comparison
    bool is_own;                 // only on a page that can switch --mine
};

// A crate, package or library.
struct flame_group {
    const char *name;
    color color;
};

struct flame_run {
    const struct subset *subset;
    uint32_t *numbers; // the flame's function for each of the profile's; 0 if no sample holds it
    enum side side;    // "after" outside a comparison
    double scale;      // of its weights
    const char *amount, *filters; // of a page's weight: two lines for under the title
};

// Start zeroed. Whatever is added must outlive the flame.
struct flame {
    const char *title;
    string_vector scope; // lines under the title
    const struct warnings *warnings;
    bool inverted;
    bool full_names; // set before anything is added

    enum unit unit;
    const struct diff *diff;        // NULL unless this is a comparison
    const struct page_result *page; // NULL unless the runs are its weights
    VECTOR(struct flame_run) runs;
    VECTOR(struct flame_function) functions; // 0 is the root; then by name, or as the diff's rows
    VECTOR(struct flame_group) groups;       // 0 holds the functions that have none
    struct arena text;
};

// Either of the first two once, or flame_compare and then flame_add_run for each of the diff's
// runs, in order.
void flame_set_subset(struct flame *flame, const struct subset *subset,
                      const struct labels *labels);
void flame_set_page(struct flame *flame, const struct page_result *page);
void flame_compare(struct flame *flame, const struct diff *diff, const struct labels *labels);
void flame_add_run(struct flame *flame, enum side side, const struct subset *subset);
void flame_free(struct flame *flame);

// A page has a column of figures for each weight, or for each side of a comparison.
static inline size_t flame_column_count(const struct flame *flame) {
    return flame->diff ? SIDE_COUNT : flame->runs.len;
}

static inline size_t flame_column_of(const struct flame *flame, const struct flame_run *run) {
    return flame->diff ? run->side : (size_t)(run - flame->runs.items);
}

// Whether weights are percentages of their side, and not in `unit`.
static inline bool flame_is_shares(const struct flame *flame) {
    return flame->diff && flame->diff->options.normalize;
}

// Means of equal sums may differ by a rounding error, which is no change.
static inline double flame_difference(double before, double after) {
    return fabs(after - before) > 1e-12 * fabs(before) ? after - before : 0;
}
