// Warnings about addresses that have no name, or less than a full one.
#include "analysis/health/health.h"

#include "base/buffer.h"
#include "names/ownership.h"
#include "names/stable_name.h"
#include "symbols/lacks.h"

#include <math.h>

static const double WORTH_KNOWING_PERCENT = 1;
// Compilers add a little code without debug info to most programs, such as Rust's allocator shims.
static const double UNDESCRIBED_PERCENT = 10;

enum { TRACKED_MAX = 32 };

enum trouble {
    TROUBLE_NONE,
    TROUBLE_UNNAMED,
    TROUBLE_UNPLACED, // unnamed, and not known to be anywhere in its binary
    TROUBLE_SAVED_UNNAMED,
    TROUBLE_NO_DEBUG_INFO,
    TROUBLE_PARTIAL_DEBUG_INFO,
    TROUBLE_REBUILT,
    TROUBLE_UNVERIFIED
};

// The frames of one library that share a trouble.
struct concern {
    library_id library;
    enum trouble trouble;
    bool kernel, system;
    double self, on_stack;
};

struct survey {
    const struct subset *subset;
    VECTOR(struct concern) concerns; // entry 0 is for frames without one
    uint32_t *concern_of_frame;
};

static void survey_free(struct survey *survey) {
    vector_free(&survey->concerns);
    memory_free(survey->concern_of_frame);
}

static enum trouble trouble_of(const struct profile *profile, bool system,
                               const struct frame *frame, const struct symbol_options *symbols) {
    const struct library *library = &profile->libraries.items[frame->library];
    // One warning covers all of the program's own rebuilt binary, whatever named its frames
    // instead.
    if (library->problem == PROBLEM_REBUILT && !system)
        return TROUBLE_REBUILT;
    if (frame->flags & FRAME_UNRESOLVED)
        return frame->address_kind == ADDRESS_ABSOLUTE && library->kind == LIBRARY_NATIVE
                   ? TROUBLE_UNPLACED
                   : TROUBLE_UNNAMED;
    if (frame->library && !frame->site.line && !(frame->flags & FRAME_KERNEL)) {
        struct text name = text_of(profile_function_name(profile, frame->site.function));
        if (text_starts_with(name, "fun_") && name_is_address(name))
            return TROUBLE_SAVED_UNNAMED;
    }
    if (frame->flags & FRAME_PARTIAL && library->symbols == SYMBOLS_DEBUG_INFO)
        return system && !library->problem ? TROUBLE_NONE : TROUBLE_PARTIAL_DEBUG_INFO;
    bool names_only = library->symbols == SYMBOLS_TABLE || library->symbols == SYMBOLS_SIDECAR;
    return names_only && !system && !symbols->no_inline && !frame->site.line ? TROUBLE_NO_DEBUG_INFO
                                                                             : TROUBLE_NONE;
}

static struct text folder_of(const struct profile *profile, const struct library *library) {
    struct text path = profile_text(profile, library->path);
    return text_head(path, path.len - text_base_name(path).len);
}

// perf records build ids only for files that samples ended in. A file without one is taken on
// trust, which is misplaced where its neighbour has proved to be another build.
static library_id rebuilt_neighbour(const struct profile *profile, const struct library *library) {
    if (library->build_id || library->breakpad_id ||
        (library->symbols != SYMBOLS_DEBUG_INFO && library->symbols != SYMBOLS_TABLE))
        return 0;
    for (library_id id = 1; id < profile->libraries.len; id++) {
        const struct library *other = &profile->libraries.items[id];
        if (other->problem == PROBLEM_REBUILT &&
            text_equal(folder_of(profile, other), folder_of(profile, library)))
            return id;
    }
    return 0;
}

static void find_concerns(struct survey *survey, const struct symbol_options *symbols) {
    const struct subset *subset = survey->subset;
    SCOPED(id_map_free) struct id_map known = {0};
    OWNED bool *system = NEW_ARRAY(bool, subset->profile->libraries.len);
    OWNED bool *unverified = NEW_ARRAY(bool, subset->profile->libraries.len);
    for (library_id id = 0; id < subset->profile->libraries.len; id++) {
        system[id] = !id || ownership_is_system_library(subset->profile, id);
        unverified[id] = rebuilt_neighbour(subset->profile, &subset->profile->libraries.items[id]);
    }
    VECTOR_EXTEND(&survey->concerns, 1);
    for (size_t id = 1; id < subset->frame_count; id++) {
        const struct frame *frame = &subset->frames[id];
        struct concern concern = {.kernel = frame->flags & FRAME_KERNEL};
        concern.library = concern.kernel ? 0 : frame->library;
        concern.system = system[concern.library];
        concern.trouble = unverified[concern.library]
                              ? TROUBLE_UNVERIFIED
                              : trouble_of(subset->profile, concern.system, frame, symbols);
        if (concern.trouble == TROUBLE_NONE)
            continue;
        uint32_t *at =
            id_map_at(&known, id_pair(concern.library, concern.trouble * 2 + concern.kernel));
        if (!*at) {
            *at = (uint32_t)survey->concerns.len;
            VECTOR_PUSH(&survey->concerns, concern);
        }
        survey->concern_of_frame[id] = *at;
    }
}

static void weigh_self(struct survey *survey) {
    const struct subset *subset = survey->subset;
    struct concern *concerns = survey->concerns.items;
    const struct self_sums *sums = subset->is_plain ? subset_self_sums(subset) : NULL;
    for (size_t frame = 1; sums && frame < subset->frame_count; frame++)
        concerns[survey->concern_of_frame[frame]].self += sums[frame].weight;
    for (size_t i = 0; !sums && i < subset->row_count; i++) {
        frame_id frame = subset->nodes[subset->rows[i].stack].frame;
        concerns[survey->concern_of_frame[frame]].self += fabs(subset->weights[i]);
    }
}

// Every stack passes through libc, so a system library counts only where the time is spent in it.
// The program's own binaries count wherever they are on the stack.
static void weigh_on_stack(struct survey *survey) {
    const struct subset *subset = survey->subset;
    OWNED uint32_t *bit_of_concern = NEW_ZEROED(uint32_t, survey->concerns.len);
    struct concern *tracked[TRACKED_MAX];
    size_t count = 0;
    for (size_t at = 1; at < survey->concerns.len && count < TRACKED_MAX; at++) {
        struct concern *concern = &survey->concerns.items[at];
        if (concern->trouble == TROUBLE_UNVERIFIED ||
            (!concern->system && subset->profile->libraries.items[concern->library].problem)) {
            bit_of_concern[at] = 1U << count;
            tracked[count++] = concern;
        }
    }
    if (!count)
        return;
    OWNED uint32_t *masks = NEW_ZEROED(uint32_t, subset->node_count);
    for (size_t id = 1; id < subset->node_count; id++)
        masks[id] = masks[subset->nodes[id].parent] |
                    bit_of_concern[survey->concern_of_frame[subset->nodes[id].frame]];
    for (size_t i = 0; i < subset->row_count; i++)
        for (uint32_t mask = masks[subset->rows[i].stack]; mask; mask &= mask - 1)
            tracked[__builtin_ctz(mask)]->on_stack += fabs(subset->weights[i]);
}

static void warn_without_library(const struct concern *concern, const char *share,
                                 struct warnings *warnings) {
    if (concern->kernel)
        warnings_add(warnings, "unresolved",
                     "%s kernel addresses that have no name; give a copy of the recording "
                     "machine's /proc/kallsyms with --kallsyms FILE",
                     share);
    else
        warnings_add(warnings, "unresolved",
                     "%s addresses outside every known binary; if that is generated code, name it "
                     "with --jit-map FILE",
                     share);
}

static bool runs_java(const struct profile *profile) {
    VECTOR_EACH (library, &profile->libraries) {
        if (text_is(profile_text(profile, library->name), "libjvm.so"))
            return true;
    }
    return false;
}

static const char *advice_for_file(const struct profile *profile, const struct library *library,
                                   const char *advice) {
    return problem_is_a_lack(profile_string(profile, library->problem_detail)) ? "" : advice;
}

static void warn_unnamed(const struct profile *profile, const struct concern *concern,
                         const char *share, struct warnings *warnings) {
    const struct library *library = &profile->libraries.items[concern->library];
    const char *name = profile_string(profile, library->name);
    const char *detail = profile_string(profile, library->problem_detail);
    const char *used = profile_string(profile, library->symbols_path);
    if (library->kind == LIBRARY_JIT)
        warnings_add(warnings, "unresolved",
                     "%s generated code that has no name%s%s; give its perf map or jitdump with "
                     "--jit-map FILE%s",
                     share, *detail ? ": " : "", detail,
                     runs_java(profile) ? ", or have Java write one with "
                                          "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"
                                        : "");
    else if (library->problem && !*used)
        warnings_add(warnings, "unresolved", "%s %s, which has no symbols: %s%s", share, name,
                     detail,
                     advice_for_file(profile, library, "; give its folder with --symbol-path DIR"));
    else
        warnings_add(warnings, "unresolved", "%s parts of %s that have no symbol in %s; %s", share,
                     name, *used ? used : "the profile",
                     concern->system ? "install its debug package, or add --debuginfod"
                                     : "give an unstripped copy with --symbol-path DIR");
}

static void warn_no_debug_info(const struct profile *profile, const struct library *library,
                               const char *share, struct warnings *warnings) {
    const char *name = profile_string(profile, library->name);
    bool unreadable = library->problem == PROBLEM_UNREADABLE;
    bool sidecar = library->symbols == SYMBOLS_SIDECAR;
    warnings_add(warnings, "no-debug-info",
                 "%s %s, which has %s, so lines are missing and inlined functions count as their "
                 "callers; %s%s",
                 share, name, sidecar ? "only a sidecar's names" : "no usable debug info",
                 unreadable ? profile_string(profile, library->problem_detail) : "",
                 unreadable ? advice_for_file(profile, library,
                                              "; give an intact copy with --symbol-path DIR")
                 : sidecar  ? "give the binary's folder with --symbol-path DIR instead"
                            : "build with -g (Cargo: debug = true), or add --symbol-path DIR");
}

static void warn_partial_debug_info(const struct profile *profile, const struct library *library,
                                    const char *share, struct warnings *warnings) {
    warnings_add(warnings, "partial-debug-info",
                 "%s parts of %s that lack debug info, so inlined functions count as their "
                 "callers; %s%s",
                 share, profile_string(profile, library->name),
                 profile_string(profile, library->problem_detail),
                 library->problem
                     ? advice_for_file(profile, library, "; restore the files of that build")
                     : "build all of it with -g (Cargo: debug = true)");
}

static void warn_unverified(const struct profile *profile, const struct library *library,
                            const char *share, struct warnings *warnings) {
    warnings_add(warnings, "unverified-binary",
                 "%s %s, whose names and callers may be wrong: the profile has no build id for it, "
                 "and %s beside it is another build; give the recorded files with --symbol-path "
                 "DIR, or record with --buildid-all",
                 share, profile_string(profile, library->name),
                 profile_library_name(profile, rebuilt_neighbour(profile, library)));
}

static void warn_of(const struct subset *subset, const struct concern *concern,
                    struct warnings *warnings) {
    const struct profile *profile = subset->profile;
    const struct library *library = &profile->libraries.items[concern->library];
    double self = subset_percent(subset, concern->self);
    double on_stack = subset_percent(subset, concern->on_stack);
    bool rebuilt = library->problem == PROBLEM_REBUILT;
    bool usual = concern->trouble == TROUBLE_PARTIAL_DEBUG_INFO && !library->problem;
    double least = usual ? UNDESCRIBED_PERCENT : WORTH_KNOWING_PERCENT;
    bool is_main = library->canonical == profile->main_library;
    if (fmax(self, on_stack) < least && !(rebuilt && is_main && on_stack > 0))
        return;
    LOCAL_BUFFER(phrase);
    buffer_printf(&phrase, "%.1f%% of self weight", self);
    if (on_stack >= self + WORTH_KNOWING_PERCENT)
        buffer_printf(&phrase, " (%.1f%% with callees)", on_stack);
    buffer_add_string(&phrase, " is in");
    const char *share = buffer_string(&phrase);
    if (rebuilt && concern->system)
        warnings_add(warnings, "unresolved",
                     "%s unnamed parts of %s: this machine has another build of it; give the "
                     "recorded one with --symbol-path DIR, or add --debuginfod",
                     share, profile_string(profile, library->name));
    else if (rebuilt)
        warnings_add(warnings, "rebuilt-binary",
                     "%s %s, which was rebuilt after the recording and so was not used: %s; give "
                     "the recorded build with --symbol-path DIR, or record again",
                     share, profile_string(profile, library->name),
                     profile_string(profile, library->problem_detail));
    else if (concern->trouble == TROUBLE_UNVERIFIED)
        warn_unverified(profile, library, share, warnings);
    else if (!concern->library)
        warn_without_library(concern, share, warnings);
    else if (concern->trouble == TROUBLE_UNPLACED)
        warnings_add(warnings, "unresolved",
                     "%s parts of %s that the profiler did not name, and it does not say where "
                     "that was loaded; record again with its debug symbols installed",
                     share, profile_string(profile, library->name));
    else if (concern->trouble == TROUBLE_SAVED_UNNAMED)
        warnings_add(warnings, "unresolved",
                     "%s parts of %s that had no name when the profile was saved; record again "
                     "with its debug symbols installed",
                     share, profile_string(profile, library->name));
    else if (concern->trouble == TROUBLE_UNNAMED)
        warn_unnamed(profile, concern, share, warnings);
    else if (concern->trouble == TROUBLE_PARTIAL_DEBUG_INFO)
        warn_partial_debug_info(profile, library, share, warnings);
    else
        warn_no_debug_info(profile, library, share, warnings);
}

static int compare_concerns(const void *a, const void *b, const void *context) {
    (void)context;
    const struct concern *first = a, *second = b;
    return COMPARE(fmax(second->self, second->on_stack), fmax(first->self, first->on_stack));
}

void health_check_symbols(const struct subset *subset, const struct symbol_options *symbols,
                          struct warnings *warnings) {
    SCOPED(survey_free)
    struct survey survey = {.subset = subset,
                            .concern_of_frame = NEW_ZEROED(uint32_t, subset->frame_count)};
    find_concerns(&survey, symbols);
    if (survey.concerns.len == 1)
        return;
    weigh_self(&survey);
    weigh_on_stack(&survey);
    VECTOR_SORT(&survey.concerns, compare_concerns, NULL);
    VECTOR_EACH (concern, &survey.concerns) {
        if (concern->trouble != TROUBLE_NONE)
            warn_of(subset, concern, warnings);
    }
}
