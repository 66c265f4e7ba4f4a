#include "read/stack_text/tracer.h"

#include "read/escaped_rust.h"

enum {
    OTHER_LINES_PER_KNOWN_MAX = 4,
    ADDRESS_DIGITS_MIN = 8, // too many for a name that happens to be hexadecimal, like `add`
};

bool tracer_sniff(struct text head, bool whole, enum tracer_line (*classify)(struct text line)) {
    size_t known = 0, other = 0, frames = 0;
    bool has_record = false;
    for (struct text line; head_take_filled_line(&head, whole, &line);) {
        enum tracer_line kind = classify(line);
        if (kind == TRACER_END && frames) {
            has_record = true;
            known += frames + 1;
        }
        other += has_record && kind == TRACER_OTHER; // the traced program may print first
        if (kind != TRACER_KNOWN)
            frames = kind == TRACER_FRAME ? frames + 1 : 0;
    }
    return has_record && other <= known * OTHER_LINES_PER_KNOWN_MAX;
}

static bool read_address(struct text word, uint64_t *address) {
    return word.len && (char_is_digit(word.data[0]) || word.len >= ADDRESS_DIGITS_MIN) &&
           text_to_hex(word, address);
}

static struct text take_library(struct text *spelled) {
    const char *open = text_find_last_group(*spelled);
    if (open && open > spelled->data && open[-1] == ' ' && (open[1] == '/' || open[1] == '[')) {
        struct text path = text_between(open + 1, text_end(*spelled) - 1);
        *spelled = text_trim_end(text_between(spelled->data, open));
        text_strip_suffix(&path, " (deleted)");
        return text_head(path, text_is(path, "[unknown]") ? 0 : path.len);
    }
    struct text module = text_head(*spelled, 0);
    if (text_has_any(*spelled, "`"))
        text_split(spelled, '`', &module);
    return module;
}

// With debug info, bpftrace appends "@file:line". The version of a symbol also starts with @.
static void take_place(struct builder *builder, struct text *spelled, struct site *site) {
    struct text rest = *spelled, name;
    uint32_t line;
    if (!text_strip_line_number(&rest, &line) || !text_split(&rest, '@', &name) || !rest.len)
        return;
    *site = (struct site){.file = builder_string(builder, rest), .line = line};
    *spelled = name;
}

static struct text without_offset(struct text symbol) {
    const char *plus = text_find_last(symbol, '+');
    uint64_t offset;
    return plus && plus + 1 < text_end(symbol) && char_is_digit(plus[1]) &&
                   text_to_hex(text_between(plus + 1, text_end(symbol)), &offset)
               ? text_between(symbol.data, plus)
               : symbol;
}

frame_id tracer_frame(struct builder *builder, struct text spelled) {
    struct frame frame = {0};
    uint64_t address = 0;
    struct text rest = spelled;
    if (read_address(text_take_word(&rest), &address) && rest.len)
        spelled = text_trim(rest);
    if (text_strip_prefix(&spelled, "[inlined] ") || text_strip_suffix(&spelled, " (inlined)"))
        frame.flags |= FRAME_INLINED;
    if (text_strip_suffix(&spelled, "_[k]"))
        frame.flags |= FRAME_KERNEL;
    if (text_ends_with(spelled, "'") && spelled.len > 2 && text_strip_prefix(&spelled, "b'"))
        spelled.len--; // some of bcc's tools print Python's bytes
    struct text path = take_library(&spelled);
    take_place(builder, &spelled, &frame.site);
    struct text symbol = without_offset(spelled);
    bool is_address = read_address(symbol, &address);
    if (address_is_kernel(address))
        frame.flags |= FRAME_KERNEL;
    frame.library = builder_library(builder, path);
    if (is_address) {
        frame.site = (struct site){0};
        frame.address = address;
        frame.address_kind = ADDRESS_ABSOLUTE;
    } else {
        struct function function = {
            .name = escaped_rust_name(builder, symbol.len ? symbol : text_of("[unknown]")),
            .library = frame.library};
        frame.site.function = profile_add_function(builder->profile, function);
    }
    return profile_add_frame(builder->profile, frame);
}

bool tracer_offer_weights(struct builder *builder, const struct weight_offer *offers,
                          size_t count) {
    if (!builder_offer_weights(builder, offers, count, 0))
        return false;
    VECTOR_EACH (kept, &builder->kept) {
        builder_set_count_kind(builder, kept->column, COUNT_ASSUMED);
    }
    return true;
}

bool tracer_offer_samples(struct builder *builder) {
    return tracer_offer_weights(builder, &(struct weight_offer){"samples", UNIT_SAMPLES}, 1);
}

void tracer_add(struct stack_scan *scan, double number) {
    struct sample sample = stack_scan_take(scan);
    sample.weight = sample.count = number;
    builder_add(scan->builder, &sample);
}

void tracer_add_key(struct buffer *keys, struct text key) {
    for (struct text word; (word = text_take_word(&key)).len;) {
        buffer_add_string(keys, keys->len ? " " : "");
        buffer_add(keys, word);
    }
}

void tracer_use_keys(struct stack_scan *scan, struct buffer *keys) {
    if (keys->len) {
        struct thread thread = {.name = builder_string(scan->builder, buffer_text(keys))};
        scan->sample.thread = builder_thread(scan->builder, thread);
    }
    buffer_truncate(keys, 0);
}
