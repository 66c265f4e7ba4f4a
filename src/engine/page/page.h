// The question of `flame`'s page: all that its reader may switch between, without asking again.
#pragma once

#include "engine/page/source.h"
#include "engine/page/strip.h"
#include "engine/summary/summary.h"

struct page_question {
    bool with_source;
    bool any_size; // nothing is left out to keep the page small
};

// One of the weights that all the files have.
struct page_weight {
    struct query *query;
    const char *option;       // the --weight that gives it, after a space; or ""
    struct activity activity; // empty if it has no times, or the first weight's stands for it
    struct page_sources sources;
};

// A finding, and the view that shows its evidence.
struct page_finding {
    const struct told_finding *told;
    size_t weight; // an index
    // These choose its samples, beyond the query's own filters. Each follows a space; may be "".
    const char *options;
    bool mine;
    bool has_span;
    struct time_span span;
};

enum mine_switch {
    MINE_OFFERED,
    MINE_GIVEN,    // the query has it, so the other code is not there to show
    MINE_NEEDLESS, // all the code is the program's own, or none
    MINE_TOO_LATE, // it must go before --collapse-recursion
};

struct page_result {
    const struct query *query;
    VECTOR(struct page_weight) weights; // the query's own is first
    enum mine_switch mine;
    bool *own;        // by function id
    bool is_crowded;  // there are too many rows to hold the times of any weight but the first
    bool lacks_times; // some weight but the first has only a thinned log, and cannot be sliced
    // What follows "profq COMMAND" to ask of the same files: without --weight and --time, and the
    // second also without --thread.
    const char *arguments, *arguments_for_thread;

    // These and each weight's activity are the story, which only page_await_story completes.
    VECTOR(struct page_finding) findings;
    // By the profile's row: a bit for each finding whose options keep it. NULL if none has any.
    uint8_t *evidence;
    struct strip strip;

    // The rest is private.
    struct task *story;
    struct summary_result *summary;
    struct arena text;
};

struct needs page_needs(struct page_question question, size_t file_count);
// Another core may go on with the story while the caller works on the stacks, so `page` must not
// move.
void page_answer(struct page_result *page, struct query *query, struct page_question question);
void page_await_story(const struct page_result *page);
void page_result_free(struct page_result *page);
