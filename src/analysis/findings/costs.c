// Findings from what the stacks hold: cost kinds, waiting and the collector.
#include "analysis/findings/inquiry.h"

#include "analysis/timeline/markers.h"
#include "select/row_costs.h"

static const double COST_SHARE_MIN = 0.1, WAIT_SHARE_MIN = 0.2, PAUSES_SHARE_MIN = 0.05;
static const double COST_BESIDE_WAITS_MIN = 0.03; // of running and waiting together
static const double SAMPLES_MIN = 10;             // behind a finding, where they are counted
// Of a finding: to name a function, a second one, and one from the stacks that are whole.
static const double SITE_SHARE_MIN = 0.1, SECOND_SHARE_MIN = 0.25, TRACED_SHARE_MIN = 0.05;
static const double WORKING_THREAD = 0.1; // of the busiest thread's running weight
static const double BARELY_RUNNING = 0.1; // of a thread's time
static const double STALLED_CORES = 0.5;

// One weight of the selection, with what is asked of it again and again.
struct ledger {
    const struct subset *subset;
    struct subset *owned; // the same, if it was made here
    uint8_t *kinds;       // enum cost, by row
    struct payers payers;
    bool is_of_waits;
};

static void ledger_free(struct ledger *ledger) {
    memory_free(ledger->kinds);
    payers_free(&ledger->payers);
    subset_drop(&ledger->owned);
}

static struct ledger ledger_of(const struct inquiry *inquiry, const struct subset *subset) {
    return (struct ledger){.subset = subset,
                           .kinds = row_costs_find(subset, &inquiry->costs),
                           .payers = payers_find(subset, inquiry->costs.answerable),
                           .is_of_waits = weight_is_of_waits(subset)};
}

// Zeroed if the files lack that weight, or the user chose one.
static struct ledger ledger_of_weight(const struct inquiry *inquiry, const char *weight) {
    const struct findings_input *input = inquiry->input;
    struct selection selection = *input->selection;
    weight_id id;
    if (selection.weight || !profile_find_weight(input->subset->profile, weight, &id) || !id)
        return (struct ledger){0};
    selection.weight = weight;
    selection.no_idle = true;
    struct subset *subset =
        subset_new(input->subset->profile, &selection, input->limits, &(struct error){0});
    struct ledger ledger = subset ? ledger_of(inquiry, subset) : (struct ledger){0};
    ledger.owned = subset;
    return ledger;
}

static bool row_waits(const struct ledger *ledger, size_t row) {
    return ledger->is_of_waits || row_state(&ledger->subset->rows[row]) == CPU_WAITING;
}

static void name_heaviest(struct finding *finding, const struct payers *payers,
                          const double *of_frame, enum clue clue) {
    SCOPED(charges_free) struct charges charges = charges_of_frames(payers, of_frame);
    double traced = 0;
    VECTOR_EACH (charge, &charges.list) {
        traced += charge->weight;
    }
    double all = traced + charges.uncharged;
    double heaviest = charges.list.len ? charges.list.items[0].weight : 0;
    // Without frame pointers few stacks lead out of libc, but those that do still say something.
    bool leads_the_few = clue == CLUE_STACKS && finding->cost != COST_GC &&
                         traced >= TRACED_SHARE_MIN * all && heaviest > traced / 2;
    if (!(heaviest > 0) || (heaviest < SITE_SHARE_MIN * all && !leads_the_few))
        return;
    finding->site = charges.list.items[0].site;
    finding->site_share = heaviest / all;
    finding->traced = traced / all;
    bool has_second =
        charges.list.len > 1 && charges.list.items[1].weight >= SECOND_SHARE_MIN * all;
    finding->second = has_second ? charges.list.items[1].site : (struct site){0};
    finding->second_share = has_second ? charges.list.items[1].weight / all : 0;
    finding->clue = clue;
}

// Weight by cost kind, and by the frame that answers for it.
struct tallies {
    struct tally_of_cost {
        double weight, count;
        double *of_frame; // NULL while it has no weight
    } kinds[COST_COUNT];
    double weight, count;
};

static void tallies_free(struct tallies *tallies) {
    for (size_t kind = 0; kind < COST_COUNT; kind++)
        memory_free(tallies->kinds[kind].of_frame);
}

static inline void tally_row(struct tallies *tallies, enum cost kind, const struct ledger *ledger,
                             size_t row) {
    const struct subset *subset = ledger->subset;
    struct tally_of_cost *tally = &tallies->kinds[kind];
    if (!tally->of_frame)
        tally->of_frame = NEW_ZEROED(double, subset->frame_count);
    subset_prefetch_ahead(subset, row, ledger->payers.of_stack, sizeof(frame_id));
    tally->of_frame[ledger->payers.of_stack[subset->rows[row].stack]] += subset->weights[row];
    tally->weight += subset->weights[row];
    tally->count += subset->counts[row];
    tallies->weight += subset->weights[row];
    tallies->count += subset->counts[row];
}

// A collector that stops a thread mostly does so when that thread has allocated. It takes every
// sample, in order, to tell which came last.
static void name_interrupted(struct finding *finding, const struct ledger *ledger) {
    const struct subset *subset = ledger->subset;
    OWNED frame_id *last_of_thread = NEW_ZEROED(frame_id, subset->profile->threads.len);
    OWNED double *of_frame = NEW_ZEROED(double, subset->frame_count);
    SCOPED(timed_samples_free) struct timed_samples samples = timed_samples_begin(subset);
    for (struct time_entry sample; timed_samples_next(&samples, &sample);) {
        const struct row *row = &subset->rows[sample.row];
        if (ledger->kinds[sample.row] == COST_GC)
            of_frame[last_of_thread[row->thread]] += sample.weight;
        else
            last_of_thread[row->thread] = ledger->payers.of_stack[row->stack];
    }
    name_heaviest(finding, &ledger->payers, of_frame, CLUE_INTERRUPTED);
}

static void name_cause_of_collecting(struct finding *finding, const struct inquiry *inquiry,
                                     const struct ledger *shown, const struct tallies *running) {
    SCOPED(ledger_free) struct ledger allocated = ledger_of_weight(inquiry, "alloc");
    const struct tally_of_cost *allocating = &running->kinds[COST_ALLOCATION];
    if (allocated.subset && allocated.subset->total > 0) {
        SCOPED(tallies_free) struct tallies bytes = {0};
        for (size_t row = 0; row < allocated.subset->row_count; row++)
            tally_row(&bytes, COST_OTHER, &allocated, row);
        name_heaviest(finding, &allocated.payers, bytes.kinds[COST_OTHER].of_frame,
                      CLUE_ALLOCATIONS);
    } else if (allocating->count >= SAMPLES_MIN) {
        name_heaviest(finding, &shown->payers, allocating->of_frame, CLUE_ALLOCATIONS);
    } else if (shown->subset->profile->kept & KEEP_TIMES && !shown->subset->weight->times_thinned) {
        name_interrupted(finding, shown);
    }
}

// Not, say, of bytes, page faults or a tracepoint's hits.
static bool measures_work(const struct subset *subset) {
    const struct weight *weight = subset->weight;
    struct text name = text_of(weight_event_name(subset->profile, weight));
    return weight->unit == UNIT_NANOSECONDS || (weight->unit == UNIT_SAMPLES && !weight->event) ||
           text_find(name, "clock") || text_find(name, "cycles") ||
           text_find(name, "instructions") || text_is(name, "Ir");
}

// `running_share` is how much of the threads' time was spent running.
static void add_costs(struct inquiry *inquiry, const struct ledger *shown,
                      const struct tallies *running, double running_share) {
    const struct weight *weight = shown->subset->weight;
    bool is_counted = weight->count_kind == COUNT_SAMPLES || weight->unit == UNIT_SAMPLES;
    for (enum cost kind = COST_OTHER + 1; kind < COST_COUNT; kind++) {
        const struct tally_of_cost *tally = &running->kinds[kind];
        struct finding finding = {
            .kind = FINDING_COST, .cost = kind, .share = tally->weight / running->weight};
        if (!(finding.share >= COST_SHARE_MIN) ||
            finding.share * running_share < COST_BESIDE_WAITS_MIN ||
            inquiry->input->selection->cost || (is_counted && tally->count < SAMPLES_MIN))
            continue;
        name_heaviest(&finding, &shown->payers, tally->of_frame, CLUE_STACKS);
        if (kind == COST_GC && finding.site_share < 0.5)
            name_cause_of_collecting(&finding, inquiry, shown, running);
        VECTOR_PUSH(&inquiry->found, finding);
    }
}

static void add_pauses(struct inquiry *inquiry, const struct ledger *shown,
                       const struct tallies *running) {
    const struct selection *selection = inquiry->input->selection;
    if (selection->weight || selection->cost || selection->focus.len || selection->ignore.len ||
        selection->root) // pauses would not follow these
        return;
    SCOPED(marker_totals_free) struct marker_totals totals = marker_totals_compute(shown->subset);
    VECTOR_EACH (markers, &totals.markers) {
        struct finding finding = {.kind = FINDING_PAUSES,
                                  .cost = COST_GC,
                                  .share = markers->total / inquiry->input->usage.elapsed,
                                  .duration = markers->total,
                                  .count = markers->count};
        if (!text_is(profile_text(shown->subset->profile, markers->name), GC_PAUSE_NAME) ||
            !(finding.share >= PAUSES_SHARE_MIN))
            continue;
        name_cause_of_collecting(&finding, inquiry, shown, running);
        VECTOR_PUSH(&inquiry->found, finding);
    }
}

// By thread id: the weight of the rows that wait, or of those that run. The caller frees it.
static double *weigh_threads(const struct ledger *ledger, bool waiting) {
    const struct subset *subset = ledger->subset;
    double *weights = NEW_ZEROED(double, subset->profile->threads.len);
    for (size_t row = 0; row < subset->row_count; row++)
        if (row_waits(ledger, row) == waiting)
            weights[subset->rows[row].thread] += subset->weights[row];
    return weights;
}

// By thread id. While the busiest thread never rests, the others only wait for it; and one that
// hardly works, such as a timer's, holds nothing up. `scale` turns running weight into waiting.
static bool *find_held_up_threads(const struct ledger *shown, const struct ledger *waits,
                                  double scale) {
    size_t count = shown->subset->profile->threads.len, busiest = 0;
    OWNED double *work = weigh_threads(shown, false);
    OWNED double *rest = weigh_threads(waits, true);
    for (size_t id = 0; id < count; id++)
        busiest = work[id] > work[busiest] ? id : busiest;
    double ran = scale * work[busiest], running = ran > 0 ? ran / (ran + rest[busiest]) : 0;
    bool *is_held_up = NEW_ARRAY(bool, count);
    for (size_t id = 0; id < count; id++)
        is_held_up[id] = running < BARELY_RUNNING || (running <= 1 - WAIT_SHARE_MIN &&
                                                      work[id] >= WORKING_THREAD * work[busiest]);
    return is_held_up;
}

static struct tallies tally_waits(const struct ledger *shown, const struct ledger *waits,
                                  double scale) {
    struct tallies tallies = {0};
    if (!waits->is_of_waits && !subset_has_state(waits->subset, CPU_WAITING))
        return tallies;
    OWNED bool *is_held_up = NULL;
    for (size_t row = 0; row < waits->subset->row_count; row++) {
        if (!row_waits(waits, row))
            continue;
        is_held_up = is_held_up ? is_held_up : find_held_up_threads(shown, waits, scale);
        if (waits->kinds[row] == COST_LOCKING)
            tally_row(&tallies, COST_LOCKING, waits, row);
        else if (is_held_up[waits->subset->rows[row].thread])
            tally_row(&tallies, COST_OTHER, waits, row);
    }
    return tallies;
}

// In nanoseconds, to stand beside a weight of waits.
static double running_time(const struct subset *subset, const struct tallies *running) {
    if (subset->weight->unit == UNIT_NANOSECONDS)
        return running->weight;
    double cpu = 0;
    for (size_t row = 0; subset->cpu && row < subset->row_count; row++)
        cpu += subset->cpu[row];
    double interval = subset->profile->sources.items[0].interval;
    return subset->cpu ? cpu : running->count * interval;
}

static bool says_something(const struct finding *finding, const struct findings_input *input) {
    if (finding->cost == COST_LOCKING)
        return finding->share >= COST_SHARE_MIN && !input->selection->cost &&
               !text_is(profile_text(input->subset->profile, input->subset->weight->name), "lock");
    // Without a function, it may be a runtime's parked threads, which have no names to go by.
    return finding->share >= WAIT_SHARE_MIN && !weight_is_of_waits(input->subset) &&
           (finding->site.function ||
            (finding->kind == FINDING_WAIT && input->usage.busy < STALLED_CORES));
}

// Returns how much of the threads' time was spent running.
static double add_waits(struct inquiry *inquiry, const struct ledger *shown,
                        const struct tallies *running) {
    SCOPED(ledger_free) struct ledger side = ledger_of_weight(inquiry, "wait");
    const struct ledger *waits = side.subset ? &side : shown;
    double ran = side.subset ? running_time(shown->subset, running) : running->weight;
    SCOPED(tallies_free)
    struct tallies waiting = tally_waits(shown, waits, ran > 0 ? ran / running->weight : 0);
    double all = ran + waiting.weight;
    bool is_time = waits->subset->weight->unit == UNIT_NANOSECONDS;
    const enum cost kinds[] = {COST_LOCKING, COST_OTHER};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct tally_of_cost *tally = &waiting.kinds[kinds[i]];
        if (!(tally->weight > 0) || (!is_time && tally->count < SAMPLES_MIN))
            continue;
        struct finding finding = {.kind = ran > 0 ? FINDING_WAIT : FINDING_AMONG_WAITS,
                                  .cost = kinds[i],
                                  .share = tally->weight / all,
                                  .duration = is_time ? tally->weight : 0,
                                  .weight = side.subset ? "wait" : NULL};
        name_heaviest(&finding, &waits->payers, tally->of_frame, CLUE_STACKS);
        if (says_something(&finding, inquiry->input))
            VECTOR_PUSH(&inquiry->found, finding);
    }
    return waiting.weight > 0 ? ran / all : 1;
}

void inquire_into_costs(struct inquiry *inquiry) {
    const struct subset *subset = inquiry->input->subset;
    bool is_work = measures_work(subset);
    if (!is_work && !profile_offers(subset->profile, "wait"))
        return;
    SCOPED(ledger_free) struct ledger shown = ledger_of(inquiry, subset);
    SCOPED(tallies_free) struct tallies running = {0};
    for (size_t row = 0; is_work && row < subset->row_count; row++)
        if (!row_waits(&shown, row))
            tally_row(&running, shown.kinds[row], &shown, row);
    add_costs(inquiry, &shown, &running, add_waits(inquiry, &shown, &running));
    add_pauses(inquiry, &shown, &running);
}
