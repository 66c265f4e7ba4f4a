#include "analysis/grouping_key.h"

#include "base/nearest.h"
#include "select/row_costs.h"

bool grouping_key_parse(const char *spelled, struct grouping_key *key, struct error *err) {
    *key = (struct grouping_key){0};
    if (!spelled)
        return true;
    struct text tag = text_of(spelled);
    if (text_strip_prefix(&tag, "tag:") || text_strip_suffix(&tag, "tag")) {
        *key = (struct grouping_key){BY_TAG, tag.data};
        return (tag.len && tag.data != spelled) ||
               error_set(err, STATUS_USAGE,
                         "--by: '%s' is not tag:KEY, as in tag:route; 'profq info' lists the tags",
                         spelled);
    }
    SCOPED(arena_free) struct arena spellings = {0};
    struct nearest nearest = {.wanted = spelled};
    struct text words = text_of(GROUPING_WORDS);
    for (struct text word; text_split(&words, '|', &word); key->by++) {
        if (text_is(word, spelled)) {
            key->by = text_is(word, "package") ? BY_CRATE : key->by;
            return true;
        }
        nearest_offer(&nearest, arena_copy(&spellings, word));
    }
    LOCAL_BUFFER(advice);
    nearest_describe(&nearest, &advice);
    return error_set(err, STATUS_USAGE, "--by: '%s' is not one of " GROUPING_WORDS "%s", spelled,
                     buffer_string(&advice));
}

unsigned grouping_needs(enum group_by by) {
    static const unsigned needs[] = {[BY_LINE] = KEEP_LINES,
                                     [BY_FILE] = KEEP_PLACES,
                                     [BY_TAG] = KEEP_TAGS,
                                     [BY_COST] = ROW_COSTS_KEEP};
    return needs[by];
}
