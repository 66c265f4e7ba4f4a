#include "analysis/health/health.h"

#include "model/evidence.h"
#include "model/recorded.h"

#include <math.h>

enum {
    CUT_SHORT_PERCENT = 5,
    OFF_CPU_PERCENT = 20,
    STACKLESS_PERCENT = 1,
    FEW_SAMPLES = 100,
};

struct root_share {
    thread_id thread;
    function_id root;
    double weight;
};

// By stack id. The caller frees them.
static function_id *find_roots(const struct profile *profile) {
    const struct stack_node *nodes = profile->stacks.nodes.items;
    function_id *roots = NEW_ARRAY(function_id, profile->stacks.nodes.len);
    roots[0] = 0;
    // Mostly the parent lies in the present run of nodes with one root, and need not be looked at.
    function_id root = 0;
    for (size_t id = 1, run = 1; id < profile->stacks.nodes.len; id++) {
        stack_id parent = nodes[id].parent;
        if (parent < run) {
            function_id next =
                parent ? roots[parent] : profile->frames.items[nodes[id].frame].site.function;
            run = next == root ? run : id;
            root = next;
        }
        roots[id] = root;
    }
    return roots;
}

// A thread begins at one frame, so its heaviest root is taken for that frame, and any stack with
// another root for one that the unwinder gave up on. Fills `by_thread` with each one's weight.
static double unwound_weight(const struct subset *subset, double *by_thread) {
    const struct profile *profile = subset->profile;
    OWNED function_id *roots = profile->unwound ? find_roots(profile) : NULL;
    SCOPED(id_map_free) struct id_map index = {0};
    SCOPED(vector_free) VECTOR(struct root_share) shares = {0};
    uint64_t last_key = 0;
    uint32_t number = 0;
    for (size_t i = 0; i < subset->weighed.len; i++) {
        const struct row *row = &subset->weighed.rows[i];
        if (roots && i + ROWS_AHEAD < subset->weighed.len)
            cache_prefetch(&roots[row[ROWS_AHEAD].stack]);
        function_id root = roots ? roots[row->stack] : 0;
        uint64_t key = id_pair(row->thread, root);
        if ((!number || key != last_key) && !(number = id_map_get(&index, key))) {
            VECTOR_PUSH(&shares, (struct root_share){.thread = row->thread, .root = root});
            *id_map_at(&index, key) = number = (uint32_t)shares.len;
        }
        last_key = key;
        shares.items[number - 1].weight += fabs(subset->weighed.weights[i]);
    }
    OWNED double *heaviest = NEW_ZEROED(double, profile->threads.len);
    double unwound = 0;
    VECTOR_EACH (share, &shares) {
        by_thread[share->thread] += share->weight;
        if (!profile_is_waiting(profile, share->root) &&
            strcmp(profile_function_name(profile, share->root), "[running]") != 0)
            heaviest[share->thread] = fmax(heaviest[share->thread], share->weight);
        else if (subset->thread_selected[share->thread])
            unwound += share->weight; // it had no stack to lose
    }
    for (size_t id = 0; id < profile->threads.len; id++)
        unwound += subset->thread_selected[id] ? heaviest[id] : 0;
    return unwound;
}

static struct health measure(const struct subset *subset) {
    const struct profile *profile = subset->profile;
    OWNED double *by_thread = NEW_ZEROED(double, profile->threads.len);
    struct health health = {.unwound = unwound_weight(subset, by_thread)};
    SCOPED(id_map_free) struct id_map processes = {0};
    for (size_t id = 0; id < profile->threads.len; id++) {
        const struct thread *thread = &profile->threads.items[id];
        if (!subset->thread_selected[id] || by_thread[id] == 0)
            continue;
        health.threads += MAX(thread->merged, 1);
        health.weight += by_thread[id];
        id_map_at(&processes, id_pair(thread->pid, thread->pid ? 0 : thread->process));
    }
    const struct row_list *weighed = &subset->weighed;
    bool may_wait = weighed->len != subset->row_count || subset_has_state(subset, CPU_WAITING);
    for (size_t i = 0; (may_wait || weighed->cpu) && i < weighed->len; i++) {
        if (!subset->thread_selected[weighed->rows[i].thread])
            continue;
        health.off_cpu +=
            row_state(&weighed->rows[i]) == CPU_WAITING ? fabs(weighed->weights[i]) : 0;
        health.cpu += weighed->cpu ? weighed->cpu[i] : 0;
    }
    // Merged threads have lost their pids, but each file had a process of its own.
    health.processes = MAX(processes.len, MIN(profile->sources.len, health.threads));
    return health;
}

static bool has_samples(const struct profile *profile) {
    VECTOR_EACH (source, &profile->sources) {
        if (source->has_samples)
            return true;
    }
    return false;
}

// Waits that were timed from start to end have no sampling error.
static bool is_timed_well(const struct subset *subset) {
    struct text name = profile_text(subset->profile, subset->weight->name);
    if (weight_is_of_waits(subset) && !text_is(name, "delay")) // Go samples those
        return true;
    if (!text_is(name, "wall") || !subset->weight->has_cpu ||
        !profile_offers(subset->profile, "wait"))
        return false;
    double evidence = 0;
    for (size_t i = 0; i < subset->row_count; i++)
        evidence += sample_evidence(row_state(&subset->rows[i]), subset->weights[i],
                                    subset->weights[i], subset->counts[i]);
    return evidence >= FEW_SAMPLES;
}

static void check_sample_count(const struct subset *subset, struct warnings *warnings) {
    enum count_kind kind = subset->weight->count_kind;
    if (subset->nothing_recorded && !has_samples(subset->profile)) {
        warnings_add(warnings, "no-samples",
                     "the profile has no samples; record for longer, or check that the program "
                     "ran");
    } else if ((kind == COUNT_SAMPLES || kind == COUNT_ASSUMED) && !subset->nothing_recorded &&
               subset->count > 0 && subset->count < FEW_SAMPLES && !is_timed_well(subset)) {
        // The half-width of the 95% interval of a share near one half.
        warnings_add(warnings, "few-samples",
                     "only %.0f sample%s, so any share may be off by %.0f percentage points; "
                     "record for longer or at a higher rate",
                     ceil(subset->count), subset->count > 1 ? "s" : "",
                     fmin(98 / sqrt(subset->count), 100));
    }
}

static void check_stackless(const struct subset *subset, struct warnings *warnings) {
    double stackless = fabs(subset->stackless);
    double all = stackless + fabs(subset->whole);
    if (100 * stackless > STACKLESS_PERCENT * all)
        warnings_add(warnings, "no-stack",
                     "%.1f%% of the recorded weight has no stack and is in no total; that is usual "
                     "for idle threads, and otherwise needs a recording with call stacks",
                     100 * stackless / all);
}

// It knows the cause, where the check here could only guess.
static bool reader_has_warned(const struct warnings *warnings) {
    VECTOR_EACH (warning, &warnings->list) {
        if (text_starts_with(text_of(warning->code), "unwind-") ||
            strcmp(warning->code, "truncated-stacks") == 0)
            return true;
    }
    return false;
}

bool health_is_off_cpu(const struct health *health) {
    return 100 * health->off_cpu > OFF_CPU_PERCENT * health->weight;
}

static double waiting_share(const struct subset *subset) {
    double waiting = 0;
    for (size_t i = 0; i < subset->row_count; i++)
        waiting += row_state(&subset->rows[i]) == CPU_WAITING ? fabs(subset->weights[i]) : 0;
    return waiting > 0 ? waiting / subset->magnitude : 0;
}

struct health health_check(const struct subset *subset, const struct selection *selection,
                           const struct symbol_options *symbols, struct warnings *warnings) {
    struct health health = measure(subset);
    if (!symbols->no_symbols)
        health_check_symbols(subset, symbols, warnings);
    health.usage = usage_measure(subset, selection);
    // A chosen thread may have lived for only a part of the time.
    bool is_whole_program = !selection->threads.len && !selection->pids.len && !selection->binary;
    if (is_whole_program && !selection->on_cpu && !health_is_off_cpu(&health))
        usage_check(&health.usage, subset, warnings);
    if (selection->no_idle)
        health.off_cpu = health.weight * waiting_share(subset);
    if (health_is_off_cpu(&health) && !weight_is_of_waits(subset))
        warnings_add(warnings, "off-cpu",
                     "%.1f%% of the weight was recorded while threads slept or waited, so it is "
                     "not CPU time; for that, %s",
                     100 * health.off_cpu / health.weight,
                     subset->weight->has_cpu          ? "add --weight cpu"
                     : health.off_cpu < health.weight ? "add --on-cpu"
                     : subset->profile->offered.len > 1
                         ? "choose another --weight, which 'profq info' lists"
                         : "record with a CPU profiler");
    double cut = health.weight - health.unwound;
    // The recorder knows where its unwinder stopped, and says so itself.
    if (100 * cut > CUT_SHORT_PERCENT * health.weight && !profile_is_recorded(subset->profile) &&
        !reader_has_warned(&subset->profile->warnings) &&
        !reader_has_warned(&subset->weight->warnings))
        warnings_add(warnings, "truncated-stacks",
                     "%.1f%% of stacks are cut short, so totals are too low (self weights are "
                     "right); build everything with frame pointers, or record with "
                     "--call-graph dwarf,32768",
                     100 * cut / health.weight);
    check_stackless(subset, warnings);
    check_sample_count(subset, warnings);
    return health;
}
