#include "engine/spans.h"

#include "model/numbers.h"

static const char *const option_names[SIDE_COUNT] = {"--before-time", "--after-time"};

bool spans_begin(struct spans *spans, const struct span_question *question,
                 const struct request *request, bool shares, struct error *err) {
    const char *const *spelled = question->spelled;
    *spans = (struct spans){.given = spelled[SIDE_BEFORE] || spelled[SIDE_AFTER]};
    if (!spans->given)
        return question->measure == SPANS_AUTO ||
               error_set(err, STATUS_USAGE, "--spans needs --before-time or --after-time");
    if (request->selection.time.spelled)
        return error_set(err, STATUS_USAGE,
                         "--time is for both sides, so give either it or --before-time and "
                         "--after-time");
    for (enum side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        spans->ranges[side].spelled = spelled[side] ? spelled[side] : "..";
        if (!request_parse_range(option_names[side], &spans->ranges[side], err))
            return false;
    }
    // A slower program ends later, and scaling would hide just that.
    bool program_sets_length = !question->one_file && isinf(spans->ranges[SIDE_BEFORE].to) &&
                               isinf(spans->ranges[SIDE_AFTER].to);
    spans->as_rates =
        !shares &&
        (question->measure == SPANS_AUTO ? !program_sets_length : question->measure == SPANS_RATE);
    return true;
}

bool spans_select(struct spans *spans, enum side side, size_t runs, const struct profile *profile,
                  struct time_range *range, struct error *err) {
    const struct source *source = &profile->sources.items[0];
    const struct weight_part *part = &profile->weights.items[0].parts.items[0];
    const char *path = profile_string(profile, source->path);
    *range = spans->ranges[side];
    if (!part->has_times)
        return error_set(err, STATUS_USAGE, "%s: has no %s, which %s needs", path,
                         part->has_samples ? "sample times" : "samples", option_names[side]);
    double duration = part->end - part->start + source->interval; // the last sample stands for one
    double length = fmin(range->to, duration) - range->from;
    if (!(length > 0))
        return error_set(err, STATUS_USAGE, "%s is %s, but %s lasts %s", option_names[side],
                         range->spelled, path, number_weight(duration, UNIT_NANOSECONDS).text);
    spans->reference = spans->reference > 0 ? spans->reference : length;
    spans->lengths[side] += length / (double)runs;
    if (spans->as_rates && length != spans->reference) {
        range->scale = spans->reference / length;
        spans->scaled = true;
    }
    return true;
}
