// Go's goroutine, mutex and block profiles with debug=1: `NUMBERS @ addresses`, then a `#` line for
// each frame. The lines have inlined calls and lack some of the runtime's, so they are what counts.
// The addresses serve a record that has none.
#include "base/time_units.h"
#include "io/json.h"
#include "read/stack_text/go_frame.h"
#include "read/stack_text/scan.h"

#include <math.h>

enum { CONTENTIONS, DELAY, NUMBERS_MAX };

struct go_text {
    string_id kind; // the header's name for the profile; 0 before it
    bool is_contention, in_record;
    double cycles_per_second;
    double weights[NUMBERS_MAX]; // of the record in hand, by offer
    struct buffer addresses;     // likewise
    double stated_total, total;
    struct spellings labels; // each means its set of tags, plus 1
};

// "--- mutex:", "--- contention:", or "NAME profile: total N".
static bool parse_header(struct text line, struct text *kind, uint64_t *total) {
    *kind = line;
    *total = 0;
    if (text_is(line, "--- mutex:") || text_is(line, "--- contention:"))
        return true;
    return text_to_u64(text_take_last_word(kind), total) &&
           text_strip_suffix(kind, " profile: total ") && kind->len;
}

static void offer_weights(struct builder *builder, const struct go_text *go) {
    static const struct weight_offer contention[] = {
        [CONTENTIONS] = {"contentions", UNIT_COUNT}, [DELAY] = {"delay", UNIT_NANOSECONDS}};
    struct weight_offer count = {profile_string(builder->profile, go->kind), UNIT_COUNT};
    if (!(go->is_contention ? builder_offer_weights(builder, contention, NUMBERS_MAX, DELAY)
                            : builder_offer_weights(builder, &count, 1, 0)))
        return;
    VECTOR_EACH (kept, &builder->kept) {
        builder_set_count_kind(builder, kept->column, COUNT_ENTRIES);
        builder_part(builder, kept->column)->has_period = !go->is_contention; // all are counted
    }
}

static void read_header(struct stack_scan *scan, struct go_text *go, struct text kind) {
    string_id id = builder_string(scan->builder, kind);
    if (!go->kind) {
        go->kind = id;
        go->is_contention = text_starts_with(kind, "--- ");
        offer_weights(scan->builder, go);
        stack_scan_take(scan); // a profile without records is sound, and empty
    } else if (id != go->kind) {
        input_fail_line(scan->in, "another kind of profile starts here; save each in a file "
                                  "of its own");
    }
}

// They are return addresses, and the call lies before each.
static void push_addresses(struct stack_scan *scan, struct text rest) {
    for (uint64_t address; rest.len && text_to_hex(text_take_word(&rest), &address) && address;) {
        struct frame frame = {.address = address - 1, .address_kind = ADDRESS_ABSOLUTE};
        stack_scan_push(scan, builder_frame(scan->builder, frame));
    }
}

static void close_record(struct stack_scan *scan, struct go_text *go) {
    if (!go->in_record)
        return;
    go->in_record = false;
    if (!scan->frames.len)
        push_addresses(scan, buffer_text(&go->addresses));
    go->total += go->weights[0];
    struct sample sample = stack_scan_take(scan);
    sample.count = 1;
    builder_add_weighed(scan->builder, sample, go->weights);
}

static bool open_record(struct stack_scan *scan, struct go_text *go, struct text line) {
    uint64_t cycles = 0, count;
    if ((go->is_contention && !text_to_u64(text_take_word(&line), &cycles)) ||
        !text_to_u64(text_take_word(&line), &count) || !text_is(text_take_word(&line), "@"))
        return false;
    if (go->is_contention && go->cycles_per_second == 0)
        return input_fail_line(scan->in, "no 'cycles/second=' comes before this record");
    go->weights[CONTENTIONS] = (double)count;
    if (go->is_contention)
        go->weights[DELAY] = round((double)cycles / go->cycles_per_second * NANOSECONDS_PER_SECOND);
    buffer_truncate(&go->addresses, 0);
    buffer_add(&go->addresses, line);
    go->in_record = true;
    return true;
}

// The set of tags plus 1, or 0 if the text is not a JSON object of strings.
static uint32_t parse_labels(struct builder *builder, struct text spelled) {
    struct error fault = {0};
    SCOPED(input_drop)
    struct input *in = input_from_memory("labels", spelled, &builder->options->input, &fault);
    SCOPED(json_free) struct json json = {.in = in};
    SCOPED(vector_free) VECTOR(struct tag_text) tags = {0};
    struct text key;
    for (json_enter_object(&json); json_next_key(&json, &key);) {
        struct tag_text tag = {profile_text(builder->profile, builder_string(builder, key)), {0}};
        tag.value = profile_text(builder->profile, builder_string(builder, json_string(&json)));
        VECTOR_PUSH(&tags, tag);
    }
    return json_ok(&json) ? builder_tags(builder, tags.items, tags.len) + 1 : 0;
}

static bool read_record_line(struct stack_scan *scan, struct go_text *go, struct text line) {
    if (!text_strip_prefix(&line, "labels:"))
        return stack_scan_push_text(scan, line, go_frame_of_line);
    struct spelling *labels = spellings_intern(&go->labels, line);
    if (!labels->meaning)
        labels->meaning = parse_labels(scan->builder, line);
    scan->sample.tags = labels->meaning ? labels->meaning - 1 : 0;
    return labels->meaning;
}

static bool read_other_line(struct stack_scan *scan, struct go_text *go, struct text line) {
    struct text kind;
    uint64_t number;
    if (parse_header(line, &kind, &number)) {
        read_header(scan, go, kind);
        go->stated_total += (double)number;
        return true;
    }
    if (text_strip_prefix(&line, "cycles/second=")) {
        go->cycles_per_second = text_to_u64(line, &number) ? (double)number : 0;
        return go->cycles_per_second > 0;
    }
    if (!text_strip_prefix(&line, "sampling period="))
        return go->kind && open_record(scan, go, line);
    // The text does not say which version of Go wrote it.
    if (text_to_u64(line, &number) && number > 1)
        builder_warn(scan->builder, "sampling-period",
                     "its figures are taken as they stand, but an old Go such as 1.19 prints them "
                     "%" PRIu64 " times too low (shares are right); save it without debug=1",
                     number);
    return true;
}

static void read_line(struct stack_scan *scan, void *state, struct text line) {
    struct go_text *go = state;
    line = text_trim(line);
    bool is_of_record = text_strip_prefix(&line, "#");
    if (!is_of_record)
        close_record(scan, go);
    if (!(is_of_record ? go->in_record && read_record_line(scan, go, text_trim(line))
                       : read_other_line(scan, go, line)))
        stack_scan_skip_line(scan);
}

static void finish(struct stack_scan *scan, void *state) {
    struct go_text *go = state;
    close_record(scan, go);
    if (go->total < go->stated_total)
        builder_warn(scan->builder, "cut-short", "states a total of %.0f, but lists only %.0f",
                     go->stated_total, go->total);
}

static bool read_go_text(struct input *in, struct builder *builder) {
    static const struct dialect dialect = {.read_line = read_line,
                                           .finish = finish,
                                           .record = "a profile of Go with debug=1",
                                           .hint = "give the text as Go wrote it"};
    struct go_text go = {0};
    struct stack_scan scan = {.in = in, .builder = builder};
    builder_source(builder)->producer = builder_string(builder, text_of("Go"));
    bool read = stack_scan_run(&scan, &dialect, &go);
    spellings_free(&go.labels);
    buffer_free(&go.addresses);
    return read;
}

static bool sniff_go_text(struct text head, bool whole) {
    struct text line, kind;
    uint64_t total;
    return head_take_filled_line(&head, whole, &line) &&
           parse_header(text_trim(line), &kind, &total);
}

const struct reader go_text_reader = {.name = "go-text",
                                      .description = "Go's goroutine, mutex and block texts",
                                      .sniff = sniff_go_text,
                                      .read = read_go_text};
