// The targets that read profiles.
#include "read/load.h"
#include "select/selection.h"
#include "symbols/naming.h"
#include "targets.h"

static struct profile *load_with_symbols(struct text bytes, const struct read_options *options,
                                         const struct symbol_options *symbols) {
    struct error err = {0};
    SCOPED(naming_drop) struct naming *naming = naming_new(symbols, &options->input, &err);
    if (!naming)
        return NULL;
    // Some readers go another way through a file than through a pipe.
    SCOPED(fuzz_file_close) struct fuzz_file file = fuzz_file_of(bytes);
    SCOPED(input_drop)
    struct input *in = bytes.len % 2 ? input_open(file.path, &options->input, &err)
                                     : input_from_memory("input", bytes, &options->input, &err);
    struct profile *profile = profile_load_input(in, options, naming);
    REQUIRE(error_is_set(&err) == !profile);
    return profile;
}

static struct profile *load(struct text bytes, const struct read_options *options) {
    return load_with_symbols(bytes, options, &(struct symbol_options){.no_symbols = true});
}

void fuzz_name_frames(struct text bytes, const struct symbol_options *symbols) {
    struct read_options options = {.input = fuzz_input_options};
    SCOPED(profile_drop) struct profile *profile = load_with_symbols(bytes, &options, symbols);
    if (profile)
        fuzz_check_profile(profile, 1);
}

static void compare_with_spare_load(struct text bytes, struct read_options options,
                                    const struct profile *full, const char *weight,
                                    uint64_t choices) {
    struct selection selection = {.weight = weight, .on_cpu = !fuzz_choose(&choices, 4)};
    if (!fuzz_choose(&choices, 3))
        selection.time = (struct time_range){.spelled = "1us..3ms", .from = 1e3, .to = 3e6};
    const char *tag =
        full->listed_tags.len ? profile_string(full, full->listed_tags.items[0]) : NULL;
    if (tag && !fuzz_choose(&choices, 2))
        selection.tags = (string_vector){.items = &tag, .len = 1};
    options.weight = weight;
    options.keep = selection_needs(&selection) | KEEP_CPU;
    // As in a session: time zero is set by the file's own weight, so another keeps all its times.
    bool is_own = text_is(profile_text(full, full->weights.items[0].name), weight);
    options.keep_times_until = is_own ? selection.time.to : 0;
    SCOPED(profile_drop) struct profile *spare = load(bytes, &options);
    if (spare)
        fuzz_check_same_answers(spare, full, &selection);
}

static void compare_with_thinned_load(struct text bytes, struct read_options options,
                                      const struct profile *full) {
    options.keep |= KEEP_UNTHINNED;
    options.times_may_be_thinned = true;
    SCOPED(profile_drop) struct profile *thinned = load(bytes, &options);
    if (!thinned)
        return;
    VECTOR_EACH (offer, &full->offered) {
        const char *weight = profile_string(full, offer->name);
        fuzz_check_same_answers(thinned, full, &(struct selection){.weight = weight});
        fuzz_check_same_times(thinned, full, weight);
    }
}

// Another thread then mostly parses the second ahead.
static struct profile *load_twice(struct text bytes, struct read_options options, unsigned jobs) {
    struct error err = {0};
    options.input.jobs = jobs;
    options.input.limits.line_length = UINT32_MAX;
    SCOPED(naming_drop)
    struct naming *naming =
        naming_new(&(struct symbol_options){.no_symbols = true}, &options.input, &err);
    SCOPED(fuzz_file_close) struct fuzz_file file = fuzz_file_of(bytes);
    const char *paths[] = {file.path, file.path};
    return naming ? profile_load(paths, COUNT_OF(paths), &options, naming, &err) : NULL;
}

static void compare_jobs(struct text bytes, struct read_options options) {
    SCOPED(profile_drop) struct profile *alone = load_twice(bytes, options, 1);
    SCOPED(profile_drop) struct profile *shared = load_twice(bytes, options, 2);
    REQUIRE(!alone == !shared);
    if (alone && shared)
        fuzz_check_same_answers(shared, alone, &(struct selection){0});
}

static void compare_loads(struct text bytes, struct read_options options, uint64_t choices) {
    enum { WEIGHTS_COMPARED = 4 };
    options.keep = KEEP_EVERYTHING;
    SCOPED(profile_drop) struct profile *full = load(bytes, &options);
    if (!full)
        return;
    fuzz_check_profile(full, choices);
    if (strcmp(full->sources.items[0].format, "firefox") == 0)
        compare_with_thinned_load(bytes, options, full);
    size_t first = fuzz_choose(&choices, full->offered.len);
    for (size_t i = 0; i < MIN(full->offered.len, WEIGHTS_COMPARED); i++) {
        string_id name = full->offered.items[(first + i) % full->offered.len].name;
        compare_with_spare_load(bytes, options, full, profile_string(full, name),
                                hash_pair(choices, i));
    }
}

bool fuzz_reader(const char *name, struct text bytes) {
    struct read_options options = {.input = fuzz_input_options, .format = name};
    uint64_t choices = hash_bytes(bytes.data, bytes.len);
    if (strcmp(name, "firefox") == 0 && choices % 4 == 0)
        compare_jobs(bytes, options);
    SCOPED(profile_drop) struct profile *profile = load(bytes, &options);
    if (!profile)
        return false;
    fuzz_check_profile(profile, hash_number(choices));
    compare_loads(bytes, options, choices);
    return profile->samples.keys.rows.len > 0;
}

bool fuzz_detection(const char *name, struct text bytes) {
    (void)name;
    struct read_options options = {.input = fuzz_input_options};
    SCOPED(profile_drop) struct profile *profile = load(bytes, &options);
    return profile != NULL;
}
