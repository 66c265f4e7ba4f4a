#include "cli/diff_options.h"

bool diff_settings_finish(struct diff_settings *settings, const struct invocation *invocation,
                          struct rendering *to) {
    settings->options.by = settings->key.by;
    settings->options.tag = settings->key.tag;
    settings->picture.kind = picture_kind_of(invocation->shared.output);
    if (settings->undecided == UNDECIDED_FAIL && isnan(settings->fail_above))
        return error_set(invocation->err, STATUS_USAGE, "--undecided fail needs --fail-above");
    if (!diff_settings_draw(settings))
        return true;
    if (settings->key.by != BY_FUNCTION || invocation->shared.format != FORMAT_TEXT)
        return error_set(invocation->err, STATUS_USAGE,
                         "-o %s is a flame graph of functions, so it takes no --by or --format",
                         invocation->shared.output);
    return picture_open(to, invocation, &settings->picture);
}

struct diff_question diff_settings_question(const struct diff_settings *settings,
                                            const struct invocation *invocation) {
    return (struct diff_question){.fail_above = settings->fail_above,
                                  .limit = invocation->shared.top,
                                  .strict = settings->undecided == UNDECIDED_FAIL};
}
