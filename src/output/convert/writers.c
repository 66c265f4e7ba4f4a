#include "output/convert/writers.h"

#include "names/anonymous.h"

static unsigned choose_details(const struct conversion *conversion, unsigned possible) {
    unsigned by_line = WITH_LINES | WITH_INLINE_MARKS | WITH_ADDRESSES;
    // Both differ from run to run, so that equal stacks would never add up.
    if (conversion->subset->profile->sources.len > 1)
        possible &= ~(unsigned)(WITH_ADDRESSES | WITH_TAGS);
    return conversion->merge_lines ? possible & ~by_line : possible;
}

// All that the format says of a function.
static uint64_t written_identity(const struct flat *flat, const struct function *function,
                                 unsigned details) {
    struct text origin = details & WITH_LIBRARIES ? profile_text(flat->profile, function->file)
                                                  : flat_origin(flat, function);
    string_id library =
        details & WITH_LIBRARIES ? flat->profile->libraries.items[function->library].name : 0;
    bool has_start = !(details & START_AS_LINE) ||
                     name_is_anonymous(profile_text(flat->profile, function->name));
    uint64_t start =
        id_pair(has_start ? function->line : 0, details & WITH_COLUMNS ? function->column : 0);
    start = hash_pair(start, details & WITH_CODE_STARTS ? function->code_start : 0);
    return hash_pair(hash_pair(id_pair(function->name, library), start),
                     hash_bytes(origin.data, origin.len));
}

// As when a JIT compiles one function twice, and only the addresses tell them apart.
static void warn_of_merged(const struct conversion *conversion, const struct flat *flat,
                           unsigned details) {
    SCOPED(id_map_free) struct id_map seen = {0};
    size_t merged = 0;
    function_id example = 0;
    VECTOR_EACH (id, &flat->functions) {
        uint32_t *namesakes =
            id_map_at(&seen, written_identity(flat, &flat->profile->functions.items[*id], details));
        merged += *namesakes == 1 ? 2 : *namesakes > 1;
        example = !example && *namesakes ? *id : example;
        ++*namesakes;
    }
    if (merged)
        warnings_add(conversion->warnings, "functions-merged",
                     "%zu functions, such as '%.200s', differ from a namesake only in what the "
                     "format cannot hold, and will be read as one with it",
                     merged, profile_function_name(flat->profile, example));
}

static void warn_of_estimates(const struct conversion *conversion) {
    VECTOR_EACH (warning, &conversion->subset->profile->warnings.list) {
        if (strcmp(warning->code, "estimated-stacks") == 0)
            warnings_add(conversion->warnings, "totals-estimated",
                         "the copy holds only estimated stacks, so the totals and callers that any "
                         "tool shows for it are estimates; keep the call graph for exact ones");
    }
}

struct flat conversion_flatten_all(const struct conversion *conversion,
                                   const struct subset *const *subsets, size_t count,
                                   unsigned possible) {
    struct flat flat = flat_make(subsets, count, choose_details(conversion, possible));
    warn_of_merged(conversion, &flat, possible);
    warn_of_estimates(conversion);
    return flat;
}

struct flat conversion_flatten(const struct conversion *conversion, unsigned possible) {
    return conversion_flatten_all(conversion, &conversion->subset, 1, possible);
}

void conversion_warn_of_unit(const struct conversion *conversion, const char *format) {
    const struct profile *profile = conversion->subset->profile;
    warnings_add(conversion->warnings, "unit-lost",
                 "%s files cannot say that weights are %s (%s), so they will be read as samples; "
                 "--to pprof keeps the unit",
                 format,
                 conversion->subset->weight->unit == UNIT_COUNT
                     ? "counts"
                     : unit_name(conversion->subset->weight->unit),
                 profile_string(profile, conversion->subset->weight->name));
}

const char *conversion_product(const struct conversion *conversion) {
    const struct profile *profile = conversion->subset->profile;
    return profile->main_library ? profile_library_name(profile, profile->main_library)
                                 : profile_string(profile, profile->sources.items[0].product);
}

double conversion_interval(const struct conversion *conversion) {
    const struct profile *profile = conversion->subset->profile;
    double interval = profile->sources.items[0].interval;
    for (size_t i = 1; i < profile->sources.len; i++)
        if (profile->sources.items[i].interval != interval)
            return 0;
    return interval;
}
