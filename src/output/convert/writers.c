#include "output/convert/writers.h"

#include "output/convert/flat.h"

unsigned conversion_details(const struct conversion *conversion, unsigned possible) {
    unsigned by_line = WITH_LINES | WITH_INLINE_MARKS;
    return conversion->merge_lines ? possible & ~by_line : possible;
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
