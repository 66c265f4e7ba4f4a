#include "read/perf_script/line.h"

#include "base/words.h"

// perf right-aligns its numbers, so a word's width, with the spaces before it, tells what it is.
enum {
    PERIOD_WIDTH = 10,
    ADDRESS_WIDTH = 17,
    CHAIN_ADDRESS_WIDTH = 20, // where the tab before a frame has become spaces
    COMM_WIDTH = 16,          // where there are no call chains
    ADDRESS_DIGITS_MIN = 8,   // too many for a command that happens to be hexadecimal, like dd
    PERIOD_DIGITS_MAX = 11,
    WORDS_MAX = 20, // before the time or the event
    TIME_DECIMALS = 9,
};

struct word {
    struct text text;
    size_t width;
};

static inline struct word take_word(struct text *rest) {
    const char *start = rest->data;
    struct text text = text_take_word(rest);
    return (struct word){text, (size_t)(rest->data - start)};
}

static bool is_digits(struct text text) {
    for (size_t i = 0; i < text.len; i++)
        if (!char_is_digit(text.data[i]))
            return false;
    return text.len > 0;
}

static bool is_id(struct text text) {
    text_strip_prefix(&text, "-");
    return is_digits(text);
}

static bool is_ids(struct text text) {
    const char *slash = text_find_last(text, '/');
    return slash ? is_id(text_between(text.data, slash)) &&
                       is_id(text_between(slash + 1, text_end(text)))
                 : is_id(text);
}

static bool is_cpu(struct text text) {
    return text_strip_prefix(&text, "[") && text_strip_suffix(&text, "]") && is_id(text);
}

static bool is_hex(struct text text) {
    uint64_t value;
    return text_to_hex(text, &value);
}

static bool is_address(struct word word) {
    return word.width >= ADDRESS_WIDTH && is_hex(word.text);
}

static bool is_event(struct text text) {
    return text.len > 1 && text_ends_with(text, ":");
}

static bool parse_time(struct text text, uint64_t *nanoseconds) {
    if (!text_strip_suffix(&text, ":"))
        return false;
    const char *point = text_find_last(text, '.');
    if (!point)
        return false;
    struct text decimals = text_between(point + 1, text_end(text));
    uint64_t seconds;
    uint64_t fraction;
    if (decimals.len > TIME_DECIMALS || !text_to_u64(text_between(text.data, point), &seconds) ||
        !text_to_u64(decimals, &fraction))
        return false;
    for (size_t i = decimals.len; i < TIME_DECIMALS; i++)
        fraction *= 10;
    return !__builtin_mul_overflow(seconds, 1000000000U, nanoseconds) &&
           !__builtin_add_overflow(*nanoseconds, fraction, nanoseconds);
}

// After the ids there may be a CPU and -F +misc's letters.
static bool time_follows(struct text rest) {
    uint64_t time;
    for (int words = 0; words < 3; words++)
        if (parse_time(text_take_word(&rest), &time))
            return true;
    return false;
}

// Whether a word is an id or a period, though the room for a missing name or a short id before it
// makes it as wide as an address.
static bool is_wide_number(struct word word, struct text rest) {
    if (!is_digits(word.text) || word.text.len > PERIOD_DIGITS_MAX)
        return false;
    struct word next = take_word(&rest);
    if (is_event(next.text) || is_cpu(next.text))
        return true;
    for (; next.text.len; next = take_word(&rest))
        if (is_address(next))
            return true;
    return false;
}

static bool starts_like_chain_frame(struct text line) {
    struct word first = take_word(&line);
    if (first.text.len < ADDRESS_DIGITS_MIN && first.width < CHAIN_ADDRESS_WIDTH)
        return false;
    if (!is_hex(first.text))
        return false;
    if (first.width == COMM_WIDTH + 1 + ADDRESS_WIDTH) // the only field of a thread without a name
        return false;
    if (first.width >= CHAIN_ADDRESS_WIDTH)
        return !is_digits(first.text) || !(time_follows(line) || is_wide_number(first, line));
    if (first.width == ADDRESS_WIDTH ||
        (first.width == COMM_WIDTH && first.text.len < COMM_WIDTH) ||
        (is_digits(first.text) && first.text.len <= PERIOD_DIGITS_MAX))
        return false;
    struct text rest = line;
    struct text second = take_word(&rest).text;
    return !time_follows(line) && !is_ids(second) && !(is_event(second) && !rest.len);
}

// -F +misc prints letters such as K or U, and -F +tod a date and a time of day.
static size_t drop_extras(const struct word *words, size_t count) {
    if (count >= 2 && char_is_digit(words[count - 1].text.data[0]) &&
        text_has_any(words[count - 1].text, ":") && text_has_any(words[count - 2].text, "-"))
        count -= 2;
    if (count >= 2 && words[count - 1].text.len <= 3 &&
        char_is_letter(words[count - 1].text.data[0]) &&
        (is_cpu(words[count - 2].text) || is_ids(words[count - 2].text)))
        count--;
    return count;
}

// Reads the words before the time, event or frame from the right, since comm may hold anything.
static void read_owner(struct script_header *header, const struct word *words, size_t count) {
    bool starts_with_name_or_id = count == 1 && words[0].width > PERIOD_DIGITS_MAX &&
                                  words[0].width != COMM_WIDTH + 1 + PERIOD_WIDTH;
    if (count && !header->has_time && words[count - 1].width >= PERIOD_WIDTH &&
        !starts_with_name_or_id && text_to_u64(words[count - 1].text, &header->period)) {
        header->has_period = true;
        count--;
    }
    if (count && !is_cpu(words[count - 1].text) && (header->has_time || header->event.len))
        count = drop_extras(words, count);
    if (count && is_cpu(words[count - 1].text))
        count--;
    header->has_ids = count && is_ids(words[count - 1].text);
    if (count)
        header->owner = text_between(words[0].text.data, text_end(words[count - 1].text));
}

// The sampled address comes last: after a tracepoint's payload, and after the address of -F +addr.
static struct text find_frame(struct text rest) {
    const char *end = text_end(rest);
    bool names_library = text_ends_with(rest, ")");
    struct word word = take_word(&rest);
    bool has_payload = !is_hex(word.text);
    const char *start = !has_payload && names_library ? word.text.data : end;
    for (; word.text.len; word = take_word(&rest))
        if (is_address(word) && !text_starts_with(word.text, "0x") &&
            (!has_payload || names_library))
            start = word.text.data;
    return text_between(start, end);
}

static struct text read_after_time(struct script_header *header, struct text rest) {
    struct text after = rest;
    struct word word = take_word(&after);
    if (word.width < ADDRESS_WIDTH && text_to_u64(word.text, &header->period)) {
        header->has_period = true;
        rest = after;
        word = take_word(&after);
    }
    header->is_record = text_starts_with(word.text, "PERF_RECORD_") ||
                        text_is(word.text, "metric:") || text_is(word.text, "DEFERRED");
    header->detail = header->is_record ? rest : after;
    if (!is_event(word.text))
        return rest;
    header->event = text_head(word.text, word.text.len - 1);
    return after;
}

// A comm may end in a colon too, as in `tmux: server 12 cycles:`.
static size_t find_event(const struct word *words, size_t count) {
    size_t first = count;
    for (size_t i = 0; i < count; i++) {
        if (!is_event(words[i].text))
            continue;
        if (i && (is_ids(words[i - 1].text) || is_cpu(words[i - 1].text)))
            return i;
        first = MIN(first, i);
    }
    return count && is_event(words[count - 1].text) ? count - 1 : first;
}

static bool read_untimed(struct text line, enum header_style style, const struct word *words,
                         size_t count, struct script_header *header) {
    size_t stop = 0;
    while (stop < count &&
           (!is_address(words[stop]) ||
            is_wide_number(words[stop], text_between(text_end(words[stop].text), text_end(line)))))
        stop++;
    header->is_record = text_find(line, "PERF_RECORD_");
    size_t event = style == STYLE_BARE ? stop : find_event(words, stop);
    if (style != STYLE_BARE && event == stop)
        return header->is_record;
    if (event < stop)
        header->event = text_head(words[event].text, words[event].text.len - 1);
    size_t taken = event < stop ? event + 1 : stop;
    header->frame =
        find_frame(taken ? text_between(text_end(words[taken - 1].text), text_end(line)) : line);
    read_owner(header, words, event);
    return header->has_ids || style != STYLE_ID_EVENT;
}

bool script_parse_header(struct text line, enum header_style style, struct script_header *header) {
    *header = (struct script_header){0};
    if (!line.len || line.data[0] == '\t' || starts_like_chain_frame(line))
        return false;
    struct word words[WORDS_MAX];
    size_t count = 0;
    struct text rest = line;
    for (; count < WORDS_MAX && rest.len; count++) {
        words[count] = take_word(&rest);
        if (parse_time(words[count].text, &header->time)) {
            header->has_time = true;
            header->time_word = words[count].text;
            read_owner(header, words, count);
            header->frame = find_frame(read_after_time(header, rest));
            return true;
        }
    }
    struct script_place place;
    return style != STYLE_TIME && !script_parse_place(line, &place) &&
           read_untimed(line, style, words, count, header);
}

bool script_repeats_header(struct text line, struct text earlier, struct text time_word,
                           uint64_t *time) {
    if (!time_word.len || line.len != earlier.len)
        return false;
    size_t start = (size_t)(time_word.data - earlier.data);
    size_t stop = start + time_word.len;
    return text_equal(text_head(line, start), text_head(earlier, start)) &&
           text_equal(text_after(line, stop), text_after(earlier, stop)) &&
           parse_time(text_after(text_head(line, stop), start), time);
}

struct script_owner script_split_owner(struct text owner, bool has_ids) {
    struct script_owner split = {0};
    if (has_ids) {
        split.tid = text_take_last_word(&owner);
        if (text_has_any(split.tid, "/"))
            text_split(&split.tid, '/', &split.pid);
    }
    split.comm = text_trim(owner);
    return split;
}

static bool strip_offset(struct text *text, uint64_t *offset) {
    const char *plus = text_find_last(*text, '+');
    if (!plus)
        return false;
    struct text digits = text_between(plus + 1, text_end(*text));
    if (!text_starts_with(digits, "0x") || !text_to_hex(digits, offset))
        return false;
    *text = text_between(text->data, plus);
    return true;
}

// The symbol and the path may both hold brackets, and fields such as -F +insn may follow.
static const char *find_library(struct text rest) {
    for (size_t at = rest.len; at-- > 2;)
        if ((rest.data[at] == '/' || rest.data[at] == '[') && rest.data[at - 1] == '(' &&
            char_is_space(rest.data[at - 2]))
            return rest.data + at - 1;
    const char *open = text_find_last_group(rest);
    bool stands_alone = open && open > rest.data && char_is_space(open[-1]);
    return stands_alone && !text_has_any(text_between(open, text_end(rest)), ",*&") ? open : NULL;
}

static void read_library(struct script_frame *frame, struct text library) {
    frame->has_library_offset = strip_offset(&library, &frame->library_offset);
    text_strip_suffix(&library, " (deleted)");
    frame->inlined = text_is(library, "inlined");
    if (!frame->inlined && !text_is(library, "[unknown]") && !text_is(library, "unknown"))
        frame->library = library;
}

// -F +brstackinsn lists instructions, each with its address between tabs.
static bool is_instruction(struct text line) {
    return line.len > ADDRESS_WIDTH && line.data[0] == '\t' && line.data[1] != ' ' &&
           line.data[ADDRESS_WIDTH] == '\t';
}

// -F +phys_addr follows a call chain on a line of its own, narrower than any frame.
static bool is_data_address(struct text line) {
    return line.len == ADDRESS_WIDTH - 1 && line.data[0] == ' ' && is_hex(text_trim(line));
}

bool script_parse_frame(struct text line, struct script_frame *frame) {
    *frame = (struct script_frame){0};
    if (is_instruction(line) || is_data_address(line))
        return false;
    bool indented = line.len && char_is_space(line.data[0]);
    struct text address = text_take_word(&line);
    if (!text_to_hex(address, &frame->address))
        return false;
    const char *close = text_find_last(line, ')');
    const char *open = close ? find_library(text_between(line.data, close + 1)) : NULL;
    if (open && open[1] != '/' && open[1] != '[' && close + 1 != text_end(line))
        open = NULL; // part of a symbol: std::function<void (int)>
    if (open) {
        read_library(frame, text_between(open + 1, close));
        line = text_between(line.data, open);
    }
    frame->symbol = text_trim(line);
    frame->has_symbol_offset = strip_offset(&frame->symbol, &frame->symbol_offset);
    if (text_is(frame->symbol, "[unknown]"))
        frame->symbol.len = 0;
    // A sentence may start with a word like "a" or "face".
    return indented || open || frame->has_symbol_offset || address.len >= ADDRESS_DIGITS_MIN ||
           !line.len;
}

bool script_parse_place(struct text line, struct script_place *place) {
    *place = (struct script_place){0};
    if (!text_strip_prefix(&line, "  ") || !line.len || char_is_space(line.data[0]))
        return false;
    place->inlined = text_strip_suffix(&line, " (inlined)");
    const char *note = text_find(line, " (discriminator ");
    line = note ? text_between(line.data, note) : line;
    if (text_strip_line_number(&line, &place->line) || text_strip_suffix(&line, ":?")) {
        place->file = text_head(line, text_is(line, "??") ? 0 : line.len);
        return true;
    }
    // Without debug info perf prints library[address], or symbol+offset.
    const char *plus = text_find_last(line, '+');
    return !text_has_any(line, " ") &&
           (text_ends_with(line, "]") || (plus && is_hex(text_between(plus + 1, text_end(line)))));
}
