#include "engine/page/page.h"

#include "base/escape.h"
#include "names/ownership.h"

_Static_assert(FINDINGS_MAX <= 8, "each has a bit in a byte");

// Of the other weights together. With times, each takes several bytes of a page.
enum { OTHER_ROWS_MAX = 800000 };

struct needs page_needs(struct page_question question, size_t file_count) {
    bool may_thin = !question.any_size && file_count == 1;
    return (struct needs){.keep = KEEP_ALL_WEIGHTS | KEEP_CPU | KEEP_CAUSES | MARKER_TOTALS_KEEP |
                                  (may_thin ? KEEP_ROUGH_TIMES | KEEP_UNTHINNED : KEEP_TIMES) |
                                  (question.with_source ? KEEP_LINES : KEEP_PLACES),
                          .totals = true};
}

static void add_weight(struct page_result *page, struct query *query) {
    LOCAL_BUFFER(option);
    if (query->request.selection.weight) {
        buffer_add_string(&option, " --weight ");
        escape_shell_word(&option, text_of(query->request.selection.weight));
    }
    subset_share_order(query->subset, &query->session->cache->stack_order);
    VECTOR_PUSH(
        &page->weights,
        (struct page_weight){query, .option = arena_copy(&page->text, buffer_text(&option))});
}

// NULL for one that some file lacks, that the filters cannot be applied to, or that is empty.
static struct query *open_other_weight(const struct query *first, const struct weight *weight) {
    struct request request = first->request;
    request.selection.weight = profile_string(first->profile, weight->name);
    SCOPED(query_free) struct query query = {0};
    if (!query_open(&query, first->session, &request, (struct needs){0}, &(struct error){0}) ||
        query.subset->weight != weight || query.subset->magnitude == 0)
        return NULL;
    struct query *kept = memory_copy(&query, sizeof query);
    query = (struct query){0};
    return kept;
}

// The first query is open already. Its turn goes to what the story and the tree share.
static void open_weight(void *context, size_t id, unsigned worker) {
    (void)worker;
    struct query **queries = context;
    if (id) {
        queries[id] = open_other_weight(queries[0], &queries[0]->profile->weights.items[id]);
        return;
    }
    subset_share_order(queries[0]->subset, &queries[0]->session->cache->stack_order);
    query_labels(queries[0]);
}

static unsigned jobs_of(const struct query *query) {
    return subset_share(query->subset, query->request.read.input.jobs);
}

static void add_weights(struct page_result *page, struct query *first) {
    size_t count = first->profile->weights.len;
    OWNED struct query **queries = NEW_ZEROED(struct query *, count);
    queries[0] = first;
    workers_run(jobs_of(first), count, open_weight, queries);
    for (size_t id = 0; id < count; id++)
        if (queries[id])
            add_weight(page, queries[id]);
}

static enum mine_switch judge_mine(const struct page_result *page) {
    const struct selection *selection = &page->query->request.selection;
    const struct profile *profile = page->query->profile;
    if (selection->mine)
        return MINE_GIVEN;
    bool has_own = false, has_other = false;
    for (function_id id = 1; id < profile->functions.len; id++)
        if (profile_records(profile, id))
            *(page->own[id] ? &has_own : &has_other) = true;
    return !has_own || !has_other          ? MINE_NEEDLESS
           : selection->collapse_recursion ? MINE_TOO_LATE
                                           : MINE_OFFERED;
}

static size_t find_weight(const struct page_result *page, const char *name) {
    for (size_t i = 1; name && i < page->weights.len; i++)
        if (strcmp(page->weights.items[i].query->request.selection.weight, name) == 0)
            return i;
    return 0;
}

// Narrows the finding's weight to the samples of `wanted`, and returns the options that do so.
static const char *mark_evidence(struct page_result *page, size_t weight,
                                 const struct selection *wanted) {
    const struct request *request = &page->weights.items[weight].query->request;
    const struct profile *profile = page->query->profile;
    struct selection selection = request->selection;
    LOCAL_BUFFER(options);
    if (wanted->on_cpu && !selection.on_cpu)
        buffer_add_string(&options, " --on-cpu");
    if (wanted->no_idle && !selection.no_idle)
        buffer_add_string(&options, " --no-idle");
    if (wanted->cost && !selection.cost)
        buffer_printf(&options, " --cost %s", wanted->cost);
    selection.on_cpu |= wanted->on_cpu;
    selection.no_idle |= wanted->no_idle;
    selection.cost = selection.cost ? selection.cost : wanted->cost;
    SCOPED(subset_drop)
    struct subset *subset =
        options.len
            ? subset_new(profile, &selection, &request->read.input.limits, &(struct error){0})
            : NULL;
    if (!subset)
        return "";
    if (!page->evidence)
        page->evidence = NEW_ZEROED(uint8_t, profile->samples.keys.rows.len);
    for (size_t row = 0; row < subset->row_count; row++)
        page->evidence[subset_origin(subset, row)] |= (uint8_t)(1U << page->findings.len);
    return arena_copy(&page->text, buffer_text(&options));
}

static bool find_longest_pause(const struct page_result *page, struct time_span *span) {
    VECTOR_EACH (marker, &page->strip.markers) {
        if (text_is(profile_text(page->query->profile, marker->name), GC_PAUSE_NAME)) {
            *span = (struct time_span){marker->start, marker->start + marker->duration};
            return true;
        }
    }
    return false;
}

static void add_finding(struct page_result *page, const struct told_finding *told) {
    const struct finding *finding = &told->finding;
    struct page_finding added = {told, find_weight(page, finding->weight), "",
                                 .mine = told->evidence.mine, .span = finding->span};
    struct selection wanted = told->evidence;
    if (finding->kind == FINDING_SERIAL || finding->kind == FINDING_SPIKE) {
        added.has_span = true;
    } else if (finding->kind == FINDING_PAUSES) {
        added.has_span = find_longest_pause(page, &added.span);
    } else {
        // Where its command ranks all costs, the page shows the stacks of this one.
        wanted.cost = finding->clue != CLUE_STACKS ? cost_name(finding->cost) : wanted.cost;
        added.options = mark_evidence(page, added.weight, &wanted);
    }
    VECTOR_PUSH(&page->findings, added);
}

static const char *spell_arguments(struct page_result *page, bool with_threads) {
    struct request request = page->query->request;
    request.selection.weight = NULL;
    request.selection.time = (struct time_range){0};
    request.selection.threads.len *= with_threads;
    LOCAL_BUFFER(line);
    command_line_spell(&(struct command_line){.command = "", .filters_last = true}, &request,
                       page->query->session->files, &line);
    return arena_copy(&page->text, text_after(buffer_text(&line), strlen("profq ")));
}

static void compute_part(void *context, size_t part, unsigned worker) {
    (void)worker;
    struct page_result *page = context;
    struct summary_result *summary = page->summary;
    if (part > 0) {
        struct page_weight *weight = &page->weights.items[part - 1];
        if (part == 1 || !activity_is_shared(weight->query->subset, page->query->subset))
            weight->activity = activity_compute(weight->query->subset, page->strip.span);
        return;
    }
    *summary = summary_of_findings(page->query);
    strip_find_events(&page->strip, page->query->subset,
                      summary->query == page->query ? &summary->episodes : NULL);
}

static void find_story(void *context) {
    struct page_result *page = context;
    workers_run(jobs_of(page->query), 1 + (page->is_crowded ? 1 : page->weights.len), compute_part,
                page);
    VECTOR_EACH (told, &page->summary->findings.list) {
        add_finding(page, told);
    }
    VECTOR_EACH (finding, &page->findings) {
        if (finding->has_span)
            VECTOR_PUSH(&page->strip.cited, finding->span);
    }
}

void page_answer(struct page_result *page, struct query *query, struct page_question question) {
    *page = (struct page_result){
        .query = query, .summary = NEW(struct summary_result), .story = NEW(struct task)};
    add_weights(page, query);
    size_t other_rows = 0;
    VECTOR_EACH (weight, &page->weights) {
        other_rows += weight->query == query ? 0 : weight->query->subset->row_count;
        const struct weight *kind = weight->query->subset->weight;
        page->lacks_times |= kind->times_thinned && !kind->has_unthinned;
        strip_cover(&page->strip, weight->query->subset);
        if (question.with_source)
            weight->sources = page_sources_find(weight->query);
    }
    page->is_crowded = !question.any_size && other_rows > OTHER_ROWS_MAX;
    page->own = ownership_of_functions(query->profile);
    page->mine = judge_mine(page);
    page->arguments = spell_arguments(page, true);
    page->arguments_for_thread = spell_arguments(page, false);
    bool has_room = !stacks_are_huge(query->subset->node_count); // for the tables of both at once
    if (jobs_of(query) < 2 || !has_room || !task_start(page->story, find_story, page))
        find_story(page);
}

void page_await_story(const struct page_result *page) {
    task_join(page->story);
}

void page_result_free(struct page_result *page) {
    page_await_story(page);
    memory_free(page->story);
    memory_free(page->own);
    summary_result_free(page->summary);
    memory_free(page->summary);
    VECTOR_EACH (weight, &page->weights) {
        activity_free(&weight->activity);
        page_sources_free(&weight->sources);
        if (weight->query == page->query)
            continue;
        query_free(weight->query);
        memory_free(weight->query);
    }
    vector_free(&page->weights);
    vector_free(&page->findings);
    memory_free(page->evidence);
    strip_free(&page->strip);
    arena_free(&page->text);
}
