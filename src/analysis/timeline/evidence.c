#include "analysis/timeline/evidence.h"

#include "analysis/health/starvation.h"
#include "analysis/timeline/stack_groups.h"
#include "base/shortlist.h"
#include "base/time_units.h"
#include "names/ownership.h"
#include "select/idle.h"

enum {
    DRAWS = 1 << 16,
    PARTS = 8, // of the time, which are filled at once
    TRACKS_MAX = 512,
    OWN_PREFERENCE =
        8, // an own function gets a track before any other of this many times its weight
    BINS_FOR_MOST_TRACKS = 4096,
    BINS_MAX = 32768,
    STAGGER = 16, // floats between tracks, so that their bins do not compete for one cache set
};

static const double IDLE_THREAD = 0.02;   // of the busiest thread's running weight
static const double LEADING_THREAD = 0.9; // of all running weight
static const double CHANGE_OF_A_THREAD = 0.25, CHANGE_OF_MANY_THREADS = 0.08;
static const double MARGIN_SHARE = 0.05, MARGIN_MAX = 0.25 * NANOSECONDS_PER_SECOND;
static const double STARVED_CORES = 0.5;
static const double FALSE_ALARMS = 0.01;

// What is still needed of a placed sample.
struct draw {
    struct row row;
    uint32_t first, last;
    bool is_continuous;
    double weight, from, to;
};

// The draws that touch some of the bins, and what they add to each track as a whole.
struct part {
    struct stretch bins;
    VECTOR(struct draw) draws;
    struct {
        double weight, heights;
    } tracks[TRACKS_MAX];
};

struct gathering {
    const struct subset *subset;
    struct evidence evidence;
    struct idle idle;
    bool *is_idle; // by thread: it hardly ran, which is all that waits without stacks show
    bool any_waits;
    double magnitude; // of the threads that are not idle
    struct stack_groups groups;
    struct part *parts;
};

static void weigh_threads(struct gathering *gathering) {
    const struct subset *subset = gathering->subset;
    size_t count = subset->profile->threads.len;
    OWNED double *running = NEW_ZEROED(double, count);
    OWNED double *waiting = NEW_ZEROED(double, count);
    for (size_t i = 0; i < subset->row_count; i++) {
        const struct row *row = &subset->rows[i];
        if (!idle_has_row(&gathering->idle, i))
            (row_state(row) == CPU_WAITING ? waiting : running)[row->thread] +=
                fabs(subset->weights[i]);
    }
    double most = 0, all = 0;
    for (size_t id = 0; id < count; id++) {
        most = fmax(most, running[id]);
        all += running[id];
    }
    gathering->evidence.is_threaded = most < LEADING_THREAD * all;
    for (size_t id = 0; id < count; id++) {
        gathering->is_idle[id] = running[id] < IDLE_THREAD * most && waiting[id] > running[id];
        gathering->any_waits |= !gathering->is_idle[id] && waiting[id] > 0;
        gathering->magnitude += gathering->is_idle[id] ? 0 : running[id] + waiting[id];
    }
}

static int compare_claims(const void *a, const void *b, const void *claims) {
    return COMPARE(((const double *)claims)[*(const uint32_t *)b],
                   ((const double *)claims)[*(const uint32_t *)a]);
}

static u32_vector choose_functions(const struct totals *functions, const bool *own) {
    OWNED double *claims = NEW_ARRAY(double, functions->groups.len);
    struct shortlist list = {.limit = TRACKS_MAX, .compare = compare_claims, .context = claims};
    for (uint32_t id = 1; id < functions->groups.len; id++) {
        claims[id] = fabs(functions->groups.items[id].total) * (own[id] ? OWN_PREFERENCE : 1);
        if (claims[id] > 0)
            shortlist_offer(&list, id);
    }
    return shortlist_finish(&list);
}

// Bins have a round width, so that their edges are short to type, and no
// narrower than the sampler can tell.
static struct time_grid choose_grid(const struct subset *subset, size_t track_count) {
    struct time_span span = subset_time_span(subset);
    double duration = span.end - span.start;
    double bins = fmin(BINS_FOR_MOST_TRACKS * TRACKS_MAX / (double)MAX(track_count, 1), BINS_MAX);
    double interval = subset->profile->sources.items[0].interval;
    double finest = interval > 0 ? 0.9 * interval : NANOSECONDS_PER_MILLISECOND;
    double least = fmax(fmax(duration / bins, fmin(finest, duration / EVIDENCE_CELLS)), 1);
    double width = time_round_up(least);
    return (struct time_grid){span, width, (size_t)fmax(ceil(duration / width), 1)};
}

static void make_room(struct gathering *gathering, const u32_vector *chosen, const bool *own) {
    struct evidence *evidence = &gathering->evidence;
    size_t stride = evidence->grid.count + STAGGER, arrays = gathering->any_waits ? 2 : 1;
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        evidence->before[measure] = NEW_ZEROED(double, evidence->grid.count + 1);
    evidence->storage = NEW_ZEROED(float, chosen->len *arrays *stride);
    VECTOR_EACH (id, chosen) {
        float *bins = evidence->storage + evidence->tracks.len * arrays * stride;
        VECTOR_PUSH(&evidence->tracks, (struct track){.function = *id,
                                                      .is_own = own[*id],
                                                      .drawn = bins,
                                                      .running = bins + (arrays - 1) * stride});
    }
}

// Boyer and Moore's majority vote, with weights.
static void vote(struct lead *lead, thread_id thread, double weight) {
    lead->weight += weight;
    lead->margin += lead->thread == thread ? weight : -weight;
    if (lead->margin < 0)
        *lead = (struct lead){thread, -lead->margin, lead->weight};
}

static size_t lead_of(const struct evidence *evidence, size_t bin) {
    return bin * evidence_lead_count(evidence) / evidence->grid.count;
}

// Whole leads, so that no two parts vote for one.
static size_t part_of(const struct evidence *evidence, size_t bin) {
    return lead_of(evidence, bin) * PARTS / evidence_lead_count(evidence);
}

static void add_to_bin(struct gathering *gathering, struct part *part, const struct draw *draw,
                       const u32_vector *found, size_t bin) {
    struct evidence *evidence = &gathering->evidence;
    struct placed_sample place = {
        .first = draw->first, .last = draw->last, .from = draw->from, .to = draw->to};
    bool runs = row_state(&draw->row) != CPU_WAITING;
    double weight = draw->weight * placed_share(&place, bin);
    evidence->before[MEASURE_DRAWN][bin + 1] += weight;
    evidence->before[MEASURE_RUNNING][bin + 1] += runs ? weight : 0;
    evidence->before[MEASURE_SQUARES][bin + 1] +=
        weight * (draw->is_continuous ? weight : draw->weight);
    if (runs)
        vote(&evidence->leads[lead_of(evidence, bin)], draw->row.thread, weight);
    const struct track *tracks = evidence->tracks.items;
    bool runs_apart = runs && gathering->any_waits;
    for (uint32_t height = 0; height < found->len; height++) {
        uint32_t track = found->items[height];
        tracks[track].drawn[bin] += (float)weight;
        if (runs_apart)
            tracks[track].running[bin] += (float)weight;
        part->tracks[track].weight += weight;
        part->tracks[track].heights += weight * height;
    }
}

static void fill_part(void *context, size_t number, unsigned worker) {
    enum { AHEAD = 4 };
    (void)worker;
    struct gathering *gathering = context;
    struct part *part = &gathering->parts[number];
    const struct stack_node *nodes = gathering->subset->nodes;
    SCOPED(stack_search_free) struct stack_search search = {0};
    VECTOR_EACH (draw, &part->draws) {
        if (&VECTOR_LAST(&part->draws) - draw >= AHEAD) {
            cache_prefetch(&nodes[draw[AHEAD].row.stack]);
            cache_prefetch(&nodes[nodes[nodes[draw[AHEAD / 2].row.stack].parent].parent]);
        }
        stack_groups_find(&gathering->groups, &search, draw->row.stack);
        for (size_t bin = MAX(draw->first, part->bins.from);
             bin <= draw->last && bin < part->bins.to; bin++)
            add_to_bin(gathering, part, draw, &search.found, bin);
    }
    vector_free(&part->draws);
}

static void fill_parts(struct gathering *gathering) {
    struct evidence *evidence = &gathering->evidence;
    for (size_t bin = 0; bin < evidence->grid.count; bin++) {
        struct stretch *bins = &gathering->parts[part_of(evidence, bin)].bins;
        *bins = (struct stretch){bins->to ? bins->from : bin, bin + 1};
    }
    workers_run(gathering->subset->jobs, PARTS, fill_part, gathering);
    for (const struct part *part = gathering->parts; part < gathering->parts + PARTS; part++) {
        for (size_t track = 0; track < evidence->tracks.len; track++) {
            evidence->tracks.items[track].weight += part->tracks[track].weight;
            evidence->tracks.items[track].heights += part->tracks[track].heights;
        }
    }
}

static void add_draw(struct gathering *gathering, const struct placed_sample *sample,
                     double weight) {
    struct draw draw = {*sample->row,
                        (uint32_t)sample->first,
                        (uint32_t)sample->last,
                        sample->is_continuous,
                        weight,
                        sample->from,
                        sample->to};
    size_t first = part_of(&gathering->evidence, sample->first);
    size_t last =
        sample->last == sample->first ? first : part_of(&gathering->evidence, sample->last);
    for (size_t part = first; part <= last; part++)
        VECTOR_PUSH(&gathering->parts[part].draws, draw);
}

// A sample lighter than one draw is taken with a chance in proportion, and then weighs one draw.
// The chance is a hash and no stride, which could fall in step with a loop of the program.
static void add_samples(struct gathering *gathering) {
    struct evidence *evidence = &gathering->evidence;
    SCOPED(placed_samples_free)
    struct placed_samples samples = placed_samples_begin(gathering->subset, evidence->grid);
    evidence->knows_busy = samples.knows_busy;
    uint64_t chance = 0;
    for (struct placed_sample sample; placed_samples_next(&samples, &sample);) {
        placed_add(&sample, sample.weight, evidence->before[MEASURE_WEIGHT] + 1);
        placed_add(&sample, sample.busy, evidence->before[MEASURE_BUSY] + 1);
        if (gathering->is_idle[sample.row->thread] ||
            idle_has_row(&gathering->idle, (size_t)(sample.row - gathering->subset->rows)))
            continue;
        placed_add(&sample, sample.lasts, evidence->before[MEASURE_LASTS] + 1);
        double weight = fabs(sample.weight) / gathering->magnitude;
        if (!(weight * DRAWS > (double)(hash_number(hash_number(++chance)) >> 11) * 0x1p-53))
            continue;
        add_draw(gathering, &sample, MAX(weight, 1.0 / DRAWS));
    }
    fill_parts(gathering);
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        for (size_t bin = 0; bin < evidence->grid.count; bin++)
            evidence->before[measure][bin + 1] += evidence->before[measure][bin];
}

static bool is_starved(const struct subset *subset, const struct evidence *evidence) {
    double cores = evidence_busy(evidence, evidence_all(evidence));
    double duration = evidence_duration(evidence, evidence_all(evidence));
    return cores < STARVED_CORES && starvation_explains(subset, (1 - cores) * duration);
}

// Where nothing else happens, idling is the story.
static struct idle find_idle_beside_work(const struct subset *subset) {
    struct idle idle = idle_find(subset);
    if (!idle.rows || memchr(idle.rows, false, subset->row_count))
        return idle;
    idle_free(&idle);
    return (struct idle){0};
}

struct evidence evidence_gather(const struct subset *subset, const struct totals *functions) {
    OWNED bool *own = ownership_of_functions(subset->profile);
    OWNED bool *is_idle = NEW_ZEROED(bool, subset->profile->threads.len);
    SCOPED(vector_free) u32_vector chosen = choose_functions(functions, own);
    OWNED struct part *parts = NEW_ZEROED(struct part, PARTS);
    struct gathering gathering = {.subset = subset,
                                  .parts = parts,
                                  .evidence.grid = choose_grid(subset, chosen.len),
                                  .idle = find_idle_beside_work(subset),
                                  .is_idle = is_idle,
                                  .groups = stack_groups_make(subset, BY_FUNCTION, &chosen, false)};
    weigh_threads(&gathering);
    make_room(&gathering, &chosen, own);
    add_samples(&gathering);
    gathering.evidence.is_starved = is_starved(subset, &gathering.evidence);
    stack_groups_free(&gathering.groups);
    idle_free(&gathering.idle);
    return gathering.evidence;
}

void evidence_free(struct evidence *evidence) {
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        memory_free(evidence->before[measure]);
    vector_free(&evidence->tracks);
    memory_free(evidence->storage);
}

double evidence_busy(const struct evidence *evidence, struct stretch stretch) {
    double duration = evidence_duration(evidence, stretch);
    return evidence->knows_busy && duration > 0
               ? evidence_sum(evidence, MEASURE_BUSY, stretch) / duration
               : (double)NAN;
}

double evidence_threads(const struct evidence *evidence, struct stretch stretch) {
    double duration = fmax(evidence_duration(evidence, stretch), 1);
    return fmax(evidence_sum(evidence, MEASURE_LASTS, stretch) / duration, 1);
}

// Among many running threads, one's doings are no news. Waiting threads only dilute the shares.
double evidence_least_change(const struct evidence *evidence, struct stretch stretch) {
    double threads = evidence_threads(evidence, stretch);
    double running =
        threads *
        tally_share((struct tally){.part = evidence_sum(evidence, MEASURE_RUNNING, stretch),
                                   .whole = evidence_sum(evidence, MEASURE_DRAWN, stretch)});
    return fmax(CHANGE_OF_A_THREAD, CHANGE_OF_MANY_THREADS * running) / threads;
}

bool evidence_is_marginal(const struct evidence *evidence, struct stretch stretch) {
    double margin =
        fmin(MARGIN_SHARE * evidence_duration(evidence, evidence_all(evidence)), MARGIN_MAX);
    struct stretch head = {0, stretch.to}, tail = {stretch.from, evidence->grid.count};
    return fmin(evidence_duration(evidence, head), evidence_duration(evidence, tail)) <= margin;
}

double track_sum(const float *bins, struct stretch stretch) {
    enum { LANES = 4 }; // sums that do not wait for each other
    double sums[LANES] = {0};
    size_t bin = stretch.from;
    for (; bin + LANES <= stretch.to; bin += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += (double)bins[bin + lane];
    for (; bin < stretch.to; bin++)
        sums[0] += (double)bins[bin];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static double divergence_term(double seen, double expected) {
    return seen > 0 ? seen * log(seen / fmax(expected, 1e-9)) : 0;
}

double tally_surprise(struct tally tally, double share) {
    double seen = tally_share(tally);
    return 2 * tally_size(tally) *
           (divergence_term(seen, share) + divergence_term(1 - seen, 1 - share));
}

// Chernoff's bound: chance reaches a surprise of s no more often than exp(-s / 2).
double evidence_bar(const struct evidence *evidence, double stretch_count) {
    return 2 * log(fmax((double)evidence->tracks.len * stretch_count, 1) / FALSE_ALARMS);
}
