// bpftrace's maps with stacks among their keys: `@name[`, keys and frames, then `]: NUMBER`.
// Each map is a weight. Which there are is known only at the end, so the entries wait until then.
#include "read/stack_text/tracer.h"

enum { MAPS_MAX = 64 };

struct entry {
    string_id map;
    thread_id thread;
    stack_id stack;
    double value;
};

struct bpftrace {
    bool in_entry, has_empty_key;
    struct buffer map, keys;
    VECTOR(struct entry) entries;
    u32_vector maps; // those with stacks, in the order printed
};

// Takes "@name[" off the line.
static bool take_map(struct text *line, struct text *map) {
    if (!text_starts_with(*line, "@"))
        return false;
    size_t len = 1;
    while (len < line->len && (char_is_letter(line->data[len]) || char_is_digit(line->data[len]) ||
                               line->data[len] == '_'))
        len++;
    if (!text_starts_with(text_after(*line, len), "["))
        return false;
    *map = text_head(*line, len);
    *line = text_after(*line, len + 1);
    return true;
}

// Takes "]: VALUE" off the line. A histogram's value is on the lines that follow.
static bool take_value(struct text *line, struct text *value) {
    const char *close = text_find_last(*line, ']');
    *value = text_between(close ? close : text_end(*line), text_end(*line));
    if (!text_strip_prefix(value, "]:"))
        return false;
    *line = text_between(line->data, close);
    return true;
}

// What follows a stack key starts a line.
static bool follows_stack(struct text line) {
    return line.data[0] == ',' || line.data[0] == ']';
}

static size_t find_map(const struct bpftrace *bpftrace, string_id map) {
    size_t at = 0;
    while (at < bpftrace->maps.len && bpftrace->maps.items[at] != map)
        at++;
    return at;
}

static void close_entry(struct stack_scan *scan, struct bpftrace *bpftrace, struct text value) {
    bpftrace->in_entry = false;
    if (!scan->frames.len && !bpftrace->has_empty_key)
        return; // a map without stacks
    struct entry entry = {.map = builder_string(scan->builder, buffer_text(&bpftrace->map))};
    if (!text_to_double(text_trim(value), &entry.value)) {
        stack_scan_skip_record(scan);
        stack_scan_skip_line(scan);
        return;
    }
    tracer_use_keys(scan, &bpftrace->keys);
    struct sample sample = stack_scan_take(scan);
    entry.thread = sample.thread;
    entry.stack = sample.stack;
    VECTOR_PUSH(&bpftrace->entries, entry);
    if (entry.stack && find_map(bpftrace, entry.map) == bpftrace->maps.len)
        VECTOR_PUSH(&bpftrace->maps, entry.map);
    if (bpftrace->maps.len > MAPS_MAX)
        input_fail_line(scan->in, "more than %d maps have stacks; print fewer", MAPS_MAX);
}

static void read_keys(struct stack_scan *scan, struct bpftrace *bpftrace, struct text keys) {
    struct text value;
    bool closes = take_value(&keys, &value);
    for (struct text key; text_split(&keys, ',', &key);) {
        tracer_add_key(&bpftrace->keys, key);
        bpftrace->has_empty_key |= !text_trim(key).len;
    }
    if (closes)
        close_entry(scan, bpftrace, value);
}

// Outside an entry, a script prints what it likes.
static void read_line(struct stack_scan *scan, void *state, struct text line) {
    struct bpftrace *bpftrace = state;
    struct text map, value;
    text_strip_prefix(&line, "^C");
    if (take_map(&line, &map)) {
        stack_scan_skip_record(scan);
        bpftrace->in_entry = true;
        bpftrace->has_empty_key = false;
        buffer_truncate(&bpftrace->keys, 0);
        buffer_truncate(&bpftrace->map, 0);
        buffer_add(&bpftrace->map, map);
        read_keys(scan, bpftrace, line);
    } else if (line.len && follows_stack(line)) {
        if (bpftrace->in_entry)
            read_keys(scan, bpftrace, line);
        else if (take_value(&line, &value))
            stack_scan_skip_line(scan);
    } else if (line.len && bpftrace->in_entry) {
        stack_scan_push_text(scan, text_trim(line), tracer_frame);
    }
}

// "samples" is the first map. Where there are several, each is also offered by its name.
static bool add_entries(struct builder *builder, struct bpftrace *bpftrace) {
    if (!bpftrace->maps.len)
        VECTOR_PUSH(&bpftrace->maps, bpftrace->entries.items[0].map);
    struct weight_offer offers[MAPS_MAX + 1] = {{"samples", UNIT_SAMPLES}};
    size_t count = 1;
    LOCAL_BUFFER(names);
    for (size_t i = 0; bpftrace->maps.len > 1 && i < bpftrace->maps.len; i++) {
        const char *name = profile_string(builder->profile, bpftrace->maps.items[i]);
        offers[count++] = (struct weight_offer){name, UNIT_SAMPLES};
        buffer_printf(&names, "%s%s", i ? ", " : "", name);
    }
    if (!tracer_offer_weights(builder, offers, count))
        return false;
    VECTOR_EACH (kept, &builder->kept) {
        if (count > 1 && !kept->offer)
            builder_warn_of(builder, kept->column, "several-maps",
                            "only the first of its maps with stacks is counted; choose with "
                            "--weight: %s",
                            buffer_string(&names));
    }
    VECTOR_EACH (entry, &bpftrace->entries) {
        size_t map = find_map(bpftrace, entry->map);
        struct sample sample = {.thread = entry->thread, .stack = entry->stack};
        sample.weight = sample.count = entry->value;
        if (count > 1 && entry->stack && entry->value != 0)
            builder->offers.items[map + 1].has_data = true;
        VECTOR_EACH (kept, &builder->kept) {
            sample.column = kept->column;
            if (map == (kept->offer ? kept->offer - 1 : 0))
                builder_add(builder, &sample);
        }
    }
    return true;
}

static bool read_bpftrace(struct input *in, struct builder *builder) {
    static const struct dialect dialect = {
        .read_line = read_line,
        .record = "a stack of bpftrace with its number",
        .hint = "fill the map with count() or sum(), as in '@[ustack] = count()', and not with "
                "hist() or stats()"};
    struct bpftrace bpftrace = {0};
    struct stack_scan scan = {.in = in, .builder = builder};
    bool read = stack_scan_run(&scan, &dialect, &bpftrace) && add_entries(builder, &bpftrace);
    buffer_free(&bpftrace.map);
    buffer_free(&bpftrace.keys);
    vector_free(&bpftrace.entries);
    vector_free(&bpftrace.maps);
    return read;
}

// One whole entry tells enough, since nothing else prints the like. Even without a stack, it would
// else pass for a folded line.
static bool sniff_bpftrace(struct text head, bool whole) {
    if (!text_has_any(head, "@") || !text_find(head, "]:"))
        return false;
    bool in_entry = false;
    for (struct text line, part; head_take_filled_line(&head, whole, &line);) {
        bool opens = take_map(&line, &part);
        in_entry = in_entry || opens;
        if (in_entry && (opens || follows_stack(line)) && take_value(&line, &part))
            return true;
    }
    return false;
}

const struct reader bpftrace_reader = {.name = "bpftrace",
                                       .description = "bpftrace's maps of stacks",
                                       .sniff = sniff_bpftrace,
                                       .read = read_bpftrace};
