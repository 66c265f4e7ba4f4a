#include "analysis/diff/rows.h"

#include <math.h>

// What all runs together say of the libraries with one stable name.
struct library_facts {
    string_id build_id;
    unsigned sides; // a bit for each that has it
    bool rebuilt;   // or not known to be one build
    bool is_main;
};

// By string id. The caller frees it.
static struct library_facts *survey_libraries(const run_vector *runs,
                                              const struct string_pool *strings) {
    struct library_facts *all = NEW_ZEROED(struct library_facts, string_pool_count(strings));
    VECTOR_EACH (run, runs) {
        VECTOR_EACH (entry, &run->entries) {
            struct library_facts *facts = &all[entry->stable_library];
            facts->rebuilt |=
                !entry->build_id || (facts->sides && facts->build_id != entry->build_id);
            facts->build_id = entry->build_id;
            facts->sides |= 1U << run->side;
            facts->is_main |= entry->in_main;
        }
    }
    return all;
}

// Where the file does not tell, as if the run had a thousand.
static float samples_of(const struct diff_run *run, const struct run_entry *entry) {
    struct measure held = entry->total.weight != 0 ? entry->total : entry->self;
    double samples = held.squares > 0 ? held.weight * held.weight / held.squares
                                      : 1000 * fabs(held.weight) / run->magnitude;
    return (float)fmin(fmax(samples, 1), 1e9);
}

static size_t match_entries(run_vector *runs, struct string_pool *strings) {
    string_id renamed_main = string_pool_intern(strings, text_of("[main binary]"));
    string_id unnamed = string_pool_intern(strings, text_of(UNNAMED_CODE));
    OWNED struct library_facts *libraries = survey_libraries(runs, strings);
    size_t count = 0;
    VECTOR_EACH (run, runs) {
        count += run->entries.len;
    }
    OWNED struct identity *identities = NEW_ZEROED(struct identity, count);
    size_t next = 0;
    VECTOR_EACH (run, runs) {
        VECTOR_EACH (entry, &run->entries) {
            struct library_facts facts = libraries[entry->stable_library];
            bool renamed = facts.is_main && facts.sides == 1U << run->side;
            string_id library = renamed ? renamed_main : entry->stable_library;
            // An address means the same only within one build.
            if (entry->is_address && (facts.rebuilt || renamed))
                entry->key = entry->stable_name = entry->name = unnamed;
            struct identity identity = {.run = (uint32_t)(run - runs->items),
                                        .side = run->side,
                                        .name = entry->is_library ? library : entry->key,
                                        .library = library,
                                        .signature = entry->signature,
                                        .file = entry->key_file,
                                        .line = entry->anonymous ? entry->line : 0,
                                        .column = entry->anonymous ? entry->column : 0,
                                        .nameless = entry->anonymous || entry->is_address,
                                        .samples = samples_of(run, entry)};
            identities[next++] = identity;
        }
    }
    size_t row_count = matching_assign_rows(identities, count, strings);
    next = 0;
    VECTOR_EACH (run, runs) {
        VECTOR_EACH (entry, &run->entries) {
            entry->row = identities[next++].row;
        }
    }
    return row_count;
}

// Of a row that stands for several things in one run, only what they share is said.
struct row_facts {
    struct run_entry shown;
    const struct diff_run *last_run;
    unsigned sides;
    bool spelled_apart, signatures_differ, several_libraries, several_files, several_lines;
};

static void note_entry(struct row_facts *facts, const struct diff_run *run,
                       const struct run_entry *entry) {
    struct run_entry earlier = facts->shown;
    facts->spelled_apart |= facts->sides && earlier.name != entry->name;
    facts->signatures_differ |= facts->sides && earlier.signature != entry->signature;
    if (facts->last_run == run) {
        facts->several_libraries |= earlier.library != entry->library;
        facts->several_files |= earlier.file != entry->file;
        facts->several_lines |= earlier.line != entry->line;
    }
    facts->shown = *entry;
    if (!entry->library) {
        facts->shown.library = earlier.library;
        facts->shown.outside_main = earlier.outside_main;
    }
    facts->shown.file = entry->file ? entry->file : earlier.file;
    facts->shown.line = entry->line ? entry->line : earlier.line;
    facts->last_run = run;
    facts->sides |= 1U << run->side;
}

static void describe_rows(struct diff *diff, const run_vector *runs,
                          const struct string_pool *strings, size_t row_count) {
    OWNED struct row_facts *all = NEW_ZEROED(struct row_facts, row_count);
    VECTOR_EACH (run, runs) {
        VECTOR_EACH (entry, &run->entries) {
            note_entry(&all[entry->row], run, entry);
        }
    }
    VECTOR_RESERVE(&diff->changes, row_count);
    for (const struct row_facts *facts = all; facts < all + row_count; facts++) {
        const struct run_entry *shown = &facts->shown;
        string_id name = facts->signatures_differ ? shown->key
                         : facts->spelled_apart   ? shown->stable_name
                                                  : shown->name;
        struct change change = {
            .name = string_pool_get(strings, name).data,
            .library = string_pool_get(strings, facts->several_libraries ? 0 : shown->library).data,
            .file = string_pool_get(strings, facts->several_files ? 0 : shown->file).data,
            .line = facts->several_files || facts->several_lines ? 0 : shown->line,
            .column = shown->column,
            .anonymous = shown->anonymous,
            .outside_main = shown->outside_main && !facts->several_libraries,
            .own = shown->own,
            .is_total = diff->options.metric == METRIC_TOTAL,
            .presence = facts->sides == 1U << SIDE_AFTER    ? PRESENT_NEW
                        : facts->sides == 1U << SIDE_BEFORE ? PRESENT_VANISHED
                                                            : PRESENT_IN_BOTH};
        VECTOR_PUSH(&diff->changes, change);
    }
}

void diff_make_rows(struct diff *diff, run_vector *runs, struct string_pool *strings) {
    describe_rows(diff, runs, strings, match_entries(runs, strings));
}
