#include "engine/summary/findings.h"

#include "engine/command_line.h"
#include "engine/timeline.h"
#include "model/numbers.h"

static struct number time_of(double nanoseconds) {
    return number_weight(nanoseconds, UNIT_NANOSECONDS);
}

static const char *name_running_weight(const struct query *query) {
    const struct subset *subset = query->subset;
    bool is_cpu = subset->cpu || text_is(profile_text(query->profile, subset->weight->name), "cpu");
    return subset->weight->unit == UNIT_COUNT     ? "the work"
           : is_cpu                               ? "CPU time"
           : query->health.off_cpu > 0            ? "the running time"
           : subset->weight->unit == UNIT_SAMPLES ? "the samples"
                                                  : "the time";
}

static void tell_spikes(const struct finding *finding, struct buffer *out) {
    struct number longest = time_of(finding->span.end - finding->span.start);
    if (finding->count == 1)
        buffer_printf(out, "the run is a spike of %s at %s", longest.text,
                      time_of(finding->span.start).text);
    else
        buffer_printf(out, "the run is %zu spikes of up to %s", finding->count, longest.text);
    if (finding->period > 0)
        buffer_printf(out, ", one every %s", time_of(finding->period).text);
}

static void tell_what(const struct query *query, const struct finding *finding,
                      struct buffer *out) {
    static const char *const costs[COST_COUNT] = {
        [COST_COPYING] = "copying",         [COST_SYSTEM_CALLS] = "system calls",
        [COST_LOCKING] = "locking",         [COST_ALLOCATION] = "allocation",
        [COST_PAGE_FAULTS] = "page faults", [COST_COMPILING] = "compiling",
        [COST_GC] = "garbage collection"};
    buffer_printf(out, "%.0f%% of ", 100 * finding->share);
    switch (finding->kind) {
    case FINDING_COST:
        buffer_printf(out, "%s is %s", name_running_weight(query), costs[finding->cost]);
        break;
    case FINDING_WAIT:
    case FINDING_AMONG_WAITS:
        buffer_add_string(out, finding->kind == FINDING_AMONG_WAITS ? "the waiting"
                                                                    : "the threads' time");
        if (finding->duration > 0)
            buffer_printf(out, " (%s)", time_of(finding->duration).text);
        buffer_add_string(out, finding->cost ? " is blocked on locks" : " is sleeping or blocked");
        break;
    case FINDING_PAUSES:
        buffer_printf(out, "the run (%s) is %zu pause%s for garbage collection",
                      time_of(finding->duration).text, finding->count,
                      finding->count == 1 ? "" : "s");
        break;
    case FINDING_SERIAL:
        buffer_printf(out, "the run (%s) uses one core, while other parts use several",
                      time_of(finding->duration).text);
        break;
    case FINDING_SPIKE:
        tell_spikes(finding, out);
        break;
    }
}

static void tell_site(const struct query *query, struct site site, struct buffer *out) {
    const char *label = query_label(query, site.function);
    LOCAL_BUFFER(place);
    query_spell_place(query, site, &place);
    buffer_add_string(out, label);
    if (place.len && !strstr(label, place.data))
        buffer_printf(out, " at %s", place.data);
}

static void tell_cause(const struct query *query, const struct finding *finding,
                       struct buffer *out) {
    if (!finding->site.function)
        return;
    double percent = 100 * finding->site_share;
    const char *preposition = finding->kind == FINDING_COST ? "from" : "in";
    if (finding->kind == FINDING_SERIAL || finding->kind == FINDING_SPIKE)
        buffer_add_string(out, ", in ");
    else if (finding->clue == CLUE_ALLOCATIONS)
        buffer_printf(out, "; %.0f%% of the allocation is from ", percent);
    else if (finding->clue == CLUE_INTERRUPTED)
        buffer_printf(out, "; %.0f%% of it interrupts ", percent);
    else if (percent > 50 && !finding->second.function)
        buffer_printf(out, ", mostly %s ", preposition);
    else if (finding->traced < 0.5 && finding->site_share > finding->traced / 2)
        buffer_printf(out, "; the %.0f%% of it whose stacks reach your code is mostly %s ",
                      100 * finding->traced, preposition);
    else
        buffer_printf(out, ", %.0f%% of it %s ", percent, preposition);
    tell_site(query, finding->site, out);
    if (finding->second.function) {
        buffer_printf(out, ", and %.0f%% %s%s", 100 * finding->second_share,
                      finding->clue == CLUE_INTERRUPTED ? ""
                      : finding->clue                   ? "from"
                                                        : preposition,
                      finding->clue == CLUE_INTERRUPTED ? "" : " ");
        tell_site(query, finding->second, out);
    }
}

// Returns the command, and changes the request to go with it.
static struct command_line choose_evidence(const struct query *query, const struct finding *finding,
                                           struct selection *selection, struct arena *arena) {
    struct command_line line = {.command = "tree", .filters_last = true};
    bool has_site = finding->site.function != 0;
    selection->weight = finding->weight ? finding->weight : selection->weight;
    if (finding->kind == FINDING_SERIAL || finding->kind == FINDING_SPIKE) {
        selection->time = timeline_range(query->subset, finding->span, arena);
    } else if (finding->kind == FINDING_PAUSES) {
        return (struct command_line){.command = "timeline"};
    } else if (finding->clue != CLUE_STACKS) {
        return (struct command_line){.command = "top", .options = " --by cost"};
    } else if (finding->kind == FINDING_WAIT || finding->kind == FINDING_AMONG_WAITS) {
        line.command = "top";
        line.options = finding->site.line ? " --by line" : NULL;
        selection->no_idle = true;
        selection->cost = finding->cost ? cost_name(finding->cost) : NULL;
    } else {
        selection->cost = cost_name(finding->cost);
        selection->on_cpu |= query->health.off_cpu > 0;
    }
    selection->mine |= has_site;
    return line;
}

struct told_findings findings_tell(const struct query *query, const finding_list *findings) {
    struct told_findings told = {0};
    VECTOR_EACH (finding, findings) {
        LOCAL_BUFFER(message);
        tell_what(query, finding, &message);
        tell_cause(query, finding, &message);
        struct request request = query->request;
        struct command_line line = choose_evidence(query, finding, &request.selection, &told.text);
        LOCAL_BUFFER(command);
        command_line_spell(&line, &request, query->session->files, &command);
        VECTOR_PUSH(&told.list,
                    (struct told_finding){*finding, arena_copy(&told.text, buffer_text(&message)),
                                          arena_copy(&told.text, buffer_text(&command)),
                                          request.selection});
    }
    return told;
}

void told_findings_free(struct told_findings *told) {
    vector_free(&told->list);
    arena_free(&told->text);
}
