#include "read/chrome/trace_scan.h"

#include "base/simd.h"

enum { WHOLE_DIGITS = 18, TEXTS_KEPT = 1 << 16 };

struct scan {
    const char *at, *end;
    struct trace_scanner *scanner;
    struct scanned_event *out;
    struct text name; // interned last, since names are too many to stay in the cache
    uint64_t name_hash;
};

static ALWAYS_INLINE char peek(struct scan *scan) {
    while (UNLIKELY((unsigned char)*scan->at <= ' ') && char_is_space(*scan->at))
        scan->at++;
    return *scan->at;
}

static ALWAYS_INLINE bool take(struct scan *scan, char c) {
    if (*scan->at != c && peek(scan) != c)
        return false;
    scan->at++;
    return true;
}

// The first `len` bytes, at most 8, as a number. It reads all 8.
static ALWAYS_INLINE uint64_t word_at(const char *at, size_t len) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return len < sizeof word ? word & ((1ULL << 8 * len) - 1) : word;
}

// For up to 16 bytes. GCC would call memcmp in the branches that it takes for rare.
static ALWAYS_INLINE bool starts_with(const char *at, const char *literal) {
    size_t len = strlen(literal);
    uint64_t words[2] = {0};
#pragma GCC unroll 16
    for (size_t i = 0; i < len; i++) // unlike memcpy, this folds to constants
        words[i / sizeof *words] |= (uint64_t)(unsigned char)literal[i] << 8 * (i % sizeof *words);
    return word_at(at, len) == words[0] &&
           (len <= sizeof *words || word_at(at + sizeof *words, len - sizeof *words) == words[1]);
}

static ALWAYS_INLINE bool key_is(struct text key, const char *literal) {
    return key.len == strlen(literal) && starts_with(key.data, literal);
}

static ALWAYS_INLINE bool take_literal(struct scan *scan, const char *literal) {
    if (!starts_with(scan->at, literal))
        return false;
    scan->at += strlen(literal);
    return true;
}

// Moves to the next quote or backslash.
static ALWAYS_INLINE bool find_stop(struct scan *scan) {
    for (unsigned len; scan->at < scan->end;) {
        scan->at += len = short_find_either(scan->at, '"', '\\');
        if (len < SHORT_WIDTH)
            return true;
    }
    return false;
}

// One without escapes.
static ALWAYS_INLINE bool take_string(struct scan *scan, struct text *text) {
    if (!take(scan, '"'))
        return false;
    const char *start = scan->at;
    if (!find_stop(scan) || *scan->at != '"')
        return false;
    *text = text_between(start, scan->at++);
    return true;
}

static ALWAYS_INLINE bool take_key(struct scan *scan, struct text *key) {
    return take_string(scan, key) && take(scan, ':');
}

// Returns how many there are.
static ALWAYS_INLINE size_t take_digits(struct scan *scan, uint64_t *value) {
    const char *start = scan->at;
    const char *at = start;
    uint64_t sum = 0;
    for (; char_is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *value = sum;
    scan->at = at;
    return (size_t)(at - start);
}

static ALWAYS_INLINE bool skip_digits(struct scan *scan) {
    return take_digits(scan, &(uint64_t){0});
}

// The length of the escape whose backslash is at `at`, or 0 if it is bad.
static size_t escape_length(const char *at) {
    if (at[1] != 'u')
        return at[1] && strchr("\"\\/bfnrt", at[1]) ? 2 : 0;
    for (size_t i = 2; i < strlen("\\u0000"); i++)
        if (char_hex_value(at[i]) < 0)
            return 0;
    return strlen("\\u0000");
}

static ALWAYS_INLINE bool skip_scalar(struct scan *scan) {
    if (take(scan, '"')) {
        for (size_t len = 1; len && find_stop(scan); scan->at += len = escape_length(scan->at))
            if (take_literal(scan, "\""))
                return true;
        return false;
    }
    if (take_literal(scan, "-") || char_is_digit(*scan->at))
        return skip_digits(scan) && (!take_literal(scan, ".") || skip_digits(scan)) &&
               (!(take_literal(scan, "e-") || take_literal(scan, "e+")) || skip_digits(scan));
    return take_literal(scan, "true") || take_literal(scan, "false") || take_literal(scan, "null");
}

static ALWAYS_INLINE bool skip_value(struct scan *scan) {
    uint64_t in_array = 0; // a bit for each open container, the innermost lowest
    unsigned depth = 0;
    for (struct text key;;) {
        char first = peek(scan);
        if (first == '[' || first == '{') {
            if (depth == scan->scanner->depth_max)
                return false;
            scan->at++;
            if (!take(scan, first == '[' ? ']' : '}')) {
                in_array = in_array << 1 | (first == '[');
                depth++;
                if (first == '{' && !take_key(scan, &key))
                    return false;
                continue;
            }
        } else if (!skip_scalar(scan)) {
            return false;
        }
        for (; depth && take(scan, in_array & 1 ? ']' : '}'); depth--)
            in_array >>= 1;
        if (!depth)
            return true;
        if (!take(scan, ',') || (!(in_array & 1) && !take_key(scan, &key)))
            return false;
    }
}

// A string, or a whole number that has only this spelling.
static ALWAYS_INLINE bool take_scalar(struct scan *scan, struct text *text) {
    if (peek(scan) == '"')
        return take_string(scan, text);
    const char *start = scan->at;
    take_literal(scan, "-");
    bool has_zero = *scan->at == '0';
    size_t digits = take_digits(scan, &(uint64_t){0});
    *text = text_between(start, scan->at);
    return digits && (!has_zero || text->len == 1);
}

// A pid or tid fits in a word, with its length, and is found faster by that.
static ALWAYS_INLINE string_id intern(struct trace_scanner *scanner, struct text text) {
    if (text.len >= sizeof(uint64_t))
        return string_pool_intern(&scanner->texts, text);
    uint32_t *id = id_map_at(&scanner->short_texts, word_at(text.data, text.len) << 8 | text.len);
    if (!*id)
        *id = string_pool_intern(&scanner->texts, text);
    return *id;
}

static ALWAYS_INLINE void note_order(struct scanned_event *out, const string_id *field) {
    out->text_order[out->text_count++] = (uint8_t)(field - out->event.texts);
}

static ALWAYS_INLINE bool take_text(struct scan *scan, string_id *field) {
    struct text text;
    if (*field || !take_scalar(scan, &text))
        return false;
    *field = intern(scan->scanner, text);
    if (*field)
        note_order(scan->out, field);
    return true;
}

static ALWAYS_INLINE bool take_name(struct scan *scan) {
    if (scan->name.len || !take_scalar(scan, &scan->name))
        return false;
    if (scan->name.len) {
        scan->name_hash = string_pool_prefetch(&scan->scanner->texts, scan->name);
        note_order(scan->out, &scan->out->event.name);
    }
    return true;
}

static ALWAYS_INLINE bool take_letter(struct scan *scan, char *letter) {
    if (peek(scan) != '"' || scan->at[1] == '\\' || scan->at[1] == '"' || scan->at[2] != '"')
        return false;
    *letter = scan->at[1];
    scan->at += strlen("\"X\"");
    return true;
}

// Digits, perhaps with a point. The decimals are `*fraction / *scale`.
static ALWAYS_INLINE bool take_decimal(struct scan *scan, uint64_t *whole, uint64_t *fraction,
                                       uint64_t *scale) {
    peek(scan);
    size_t digits = take_digits(scan, whole);
    *fraction = 0;
    *scale = 1;
    if (!digits || digits > WHOLE_DIGITS)
        return false;
    if (!take_literal(scan, "."))
        return true;
    digits = take_digits(scan, fraction);
    for (size_t i = 0; i < digits; i++)
        *scale *= 10;
    return digits && digits <= WHOLE_DIGITS;
}

static ALWAYS_INLINE bool take_instant(struct scan *scan, struct instant *instant) {
    uint64_t whole, fraction, scale;
    if (!take_decimal(scan, &whole, &fraction, &scale))
        return false;
    *instant = (struct instant){(int64_t)whole, scale > 1 ? (double)fraction / (double)scale : 0};
    return true;
}

static ALWAYS_INLINE bool take_amount(struct scan *scan, double *amount) {
    uint64_t whole, fraction, scale;
    peek(scan);
    const char *start = scan->at;
    if (!take_decimal(scan, &whole, &fraction, &scale))
        return false;
    *amount = (double)whole;
    return scale == 1 || text_to_double(text_between(start, scan->at), amount);
}

static ALWAYS_INLINE bool take_line(struct scan *scan) {
    struct text text;
    uint64_t line;
    if (!take_scalar(scan, &text))
        return false;
    if (text_to_u64(text, &line) && line <= UINT32_MAX)
        scan->out->event.line = (uint32_t)line;
    return true;
}

// What follows the brace of `args.data`, unless it is part of a V8 profile.
static ALWAYS_INLINE bool skip_data(struct scan *scan) {
    if (take(scan, '}'))
        return true;
    do {
        struct text key;
        if (!take_key(scan, &key) || key_is(key, "cpuProfile") || key_is(key, "timeDeltas") ||
            key_is(key, "startTime") || key_is(key, "endTime") || !skip_value(scan))
            return false;
    } while (take(scan, ','));
    return take(scan, '}');
}

static ALWAYS_INLINE bool take_argument(struct scan *scan) {
    struct trace_event *event = &scan->out->event;
    struct text key;
    if (!take_key(scan, &key))
        return false;
    if (key_is(key, "data") && take(scan, '{'))
        return skip_data(scan);
    if (key_is(key, "name"))
        return take_text(scan, &event->named);
    if (key_is(key, "filename"))
        return take_text(scan, &event->file);
    if (key_is(key, "line"))
        return take_line(scan);
    event->has_average |= key_is(key, "avg ms");
    event->has_function_line |= key_is(key, "funcLine");
    return skip_value(scan);
}

static ALWAYS_INLINE bool take_arguments(struct scan *scan) {
    struct scanned_event *out = scan->out;
    out->has_arguments = true;
    if (!take(scan, '{'))
        return take_literal(scan, "null");
    if (take(scan, '}'))
        return true;
    do {
        if (!take_argument(scan))
            return false;
    } while (take(scan, ','));
    return take(scan, '}');
}

static ALWAYS_INLINE bool take_member(struct scan *scan) {
    struct trace_event *event = &scan->out->event;
    if (peek(scan) != '"')
        return false;
    if (take_literal(scan, "\"ph\""))
        return take(scan, ':') && take_letter(scan, &event->phase);
    if (take_literal(scan, "\"ts\""))
        return take(scan, ':') && take_instant(scan, &event->time);
    if (take_literal(scan, "\"pid\""))
        return take(scan, ':') && take_text(scan, &event->pid);
    if (take_literal(scan, "\"tid\""))
        return take(scan, ':') && take_text(scan, &event->tid);
    if (take_literal(scan, "\"name\""))
        return take(scan, ':') && take_name(scan);
    if (take_literal(scan, "\"cat\""))
        return take(scan, ':') && take_text(scan, &event->category);
    if (take_literal(scan, "\"args\""))
        return take(scan, ':') && take_arguments(scan);
    if (take_literal(scan, "\"dur\""))
        return take(scan, ':') && take_amount(scan, &event->duration);
    if (take_literal(scan, "\"tdur\""))
        return take(scan, ':') && take_amount(scan, &event->thread_duration);
    struct text key;
    if (!take_key(scan, &key))
        return false;
    if (key_is(key, "id"))
        return take_text(scan, &event->id);
    if (key_is(key, "id2"))
        return take(scan, '{') && take_key(scan, &key) && take_text(scan, &event->id) &&
               take(scan, '}');
    return key_is(key, "s") ? take_letter(scan, &event->scope) : skip_value(scan);
}

__attribute__((flatten)) bool trace_scan_event(struct trace_scanner *scanner, const char **at,
                                               const char *end, struct scanned_event *scanned) {
    *scanned = (struct scanned_event){.event = EMPTY_TRACE_EVENT};
    struct scan scan = {.at = *at, .end = end, .scanner = scanner, .out = scanned};
    bool plain = take(&scan, '{');
    do
        plain = plain && take_member(&scan);
    while (plain && take(&scan, ','));
    plain = plain && take(&scan, '}') && take(&scan, ',') && peek(&scan) == '{';
    if (plain && scan.name.len)
        scanned->event.name = string_pool_intern_hashed(&scanner->texts, scan.name, scan.name_hash);
    *at = scan.at;
    return plain;
}

bool trace_keep_scanned(struct trace *trace, struct trace_scanner *scanner,
                        struct scanned_event *scanned) {
    struct trace_event *event = &scanned->event;
    if (scanned->has_arguments && trace_arguments_matter(trace, event->phase))
        return false;
    // In the file's order, so that the profile's ids do not depend on who read the event.
    VECTOR_EXTEND(&scanner->profile_ids, string_pool_count(&scanner->texts));
    for (size_t i = 0; i < scanned->text_count; i++) {
        string_id *field = &event->texts[scanned->text_order[i]];
        uint32_t *id = &scanner->profile_ids.items[*field];
        if (!*id)
            *id = builder_string(trace->builder, string_pool_get(&scanner->texts, *field));
        *field = *id;
    }
    trace_keep_event(trace, event);
    return true;
}

void trace_scanner_trim(struct trace_scanner *scanner) {
    if (string_pool_count(&scanner->texts) > TEXTS_KEPT)
        trace_scanner_free(scanner);
}

void trace_scanner_free(struct trace_scanner *scanner) {
    string_pool_free(&scanner->texts);
    id_map_free(&scanner->short_texts);
    vector_free(&scanner->profile_ids);
}
