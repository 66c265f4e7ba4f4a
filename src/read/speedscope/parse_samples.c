// The `samples` array, which is nearly all of a large file. A sample mostly starts like the one
// before it, so the two are compared as text, and only the frames that differ are parsed.
#include "read/speedscope/document.h"

enum { PLAIN_DIGITS_MAX = 9 };

struct level {
    size_t end;     // of the index in the sample's text: the place of its comma or bracket
    stack_id stack; // up to and with this frame
};

// The last plainly spelled sample. Its text is in the input's window, from after the bracket.
struct previous {
    struct text text;
    VECTOR(struct level) levels;
};

uint32_t speedscope_parse_index(struct json *json) {
    int64_t index = json_integer(json);
    if (index < 0 || index >= UINT32_MAX)
        return json_fail(json, "there is no frame %" PRId64, index);
    return (uint32_t)index + 1;
}

static inline void add_sample(struct speedscope_thread *thread, stack_id stack) {
    if (thread->stacks.len && VECTOR_LAST(&thread->stacks).stack == stack &&
        VECTOR_LAST(&thread->stacks).count < UINT32_MAX)
        VECTOR_LAST(&thread->stacks).count++;
    else
        VECTOR_PUSH(&thread->stacks, (struct stack_run){stack, 1});
    thread->sample_count++;
}

// The zeros after the window differ from any sample, so this stops there at the latest.
// On texts this short, text_common_prefix makes the whole read about 4% slower.
static inline size_t shared_length(struct text previous, const char *next) {
    for (size_t at = 0; at < previous.len; at += sizeof(uint64_t)) {
        uint64_t a, b;
        memcpy(&a, previous.data + at, sizeof a);
        memcpy(&b, next + at, sizeof b);
        if (a != b)
            return MIN(at + (size_t)__builtin_ctzll(a ^ b) / 8, previous.len);
    }
    return previous.len;
}

// Makes the sample at `start` the previous one. False if it is empty, unusual or incomplete.
static inline bool take_plain_sample(struct previous *previous, const char *start,
                                     struct stack_tree *tree) {
    size_t shared = shared_length(previous->text, start);
    if (shared && shared == previous->text.len)
        return true;
    while (previous->levels.len && VECTOR_LAST(&previous->levels).end >= shared)
        previous->levels.len--;
    stack_id stack = previous->levels.len ? VECTOR_LAST(&previous->levels).stack : 0;
    const char *at = previous->levels.len ? start + VECTOR_LAST(&previous->levels).end + 1 : start;
    do {
        at += *at == ' ';
        const char *digits = at;
        uint32_t index = 0;
        for (; char_is_digit(*at); at++)
            index = index * 10 + (uint32_t)(*at - '0');
        if (UNLIKELY(at == digits || at - digits > PLAIN_DIGITS_MAX || (*at != ',' && *at != ']')))
            return false;
        stack = stack_tree_child(tree, stack, index + 1);
        VECTOR_PUSH(&previous->levels, (struct level){(size_t)(at - start), stack});
    } while (*at++ == ',');
    previous->text = text_between(start, at);
    return true;
}

// With the position after a sample, takes those that follow while they are plainly spelled.
static void take_plain_samples(struct input *in, struct speedscope_thread *thread,
                               struct previous *previous) {
    previous->text.len = 0; // the window may have moved
    previous->levels.len = 0;
    const char *at = in->pos;
    while (*at == ',') {
        const char *bracket = at + 1 + (at[1] == ' ');
        if (*bracket != '[' || !take_plain_sample(previous, bracket + 1, &thread->tree))
            break;
        add_sample(thread, VECTOR_LAST(&previous->levels).stack);
        at = bracket + 1 + previous->text.len;
    }
    in->pos = at;
}

void speedscope_parse_samples(struct json *json, struct speedscope_thread *thread) {
    struct previous previous = {0};
    thread->has_samples = json_enter_optional_array(json);
    while (thread->has_samples && json_next_item(json)) {
        stack_id stack = 0;
        for (json_enter_array(json); json_next_item(json);)
            stack = stack_tree_child(&thread->tree, stack, speedscope_parse_index(json));
        add_sample(thread, stack);
        if (json_ok(json))
            take_plain_samples(json->in, thread, &previous);
    }
    vector_free(&previous.levels);
}
