// Finding a file's format by its content.
#include "base/nearest.h"
#include "io/json.h"
#include "read/lookalikes.h"
#include "read/reader.h"

enum { SHORT_HEAD = 64 * 1024, LONG_HEAD = 8 << 20, KEY_DEPTH_MAX = 8 };

// Of each array. Some tracers start with an empty event, so that every other can follow a comma.
enum { ITEMS_SEARCHED = 2 };

// Walks the keys of a JSON text until one tells the format.
struct key_search {
    struct json json;
    struct buffer path;
    struct open_container {
        bool is_array;
        size_t path_len, members_seen;
    } open[KEY_DEPTH_MAX];
    size_t depth;
    const struct reader *reader;
    const char *lookalike;
};

// Notes a format that has exactly this key path. Returns whether any has a longer one.
static bool compare_path(struct key_search *search) {
    const char *path = buffer_string(&search->path);
    bool leads_on = false;
    for (size_t i = 0; i < reader_count && !search->reader; i++)
        for (const char *const *key = readers[i]->json_keys; key && *key; key++)
            if (json_key_matches(*key, path, &leads_on))
                search->reader = readers[i];
    search->lookalike = lookalike_by_json_key(path, &leads_on);
    return leads_on;
}

static void enter_or_skip(struct key_search *search, bool enter) {
    struct json *json = &search->json;
    char first = json_peek(json);
    if (!enter || (first != '[' && first != '{') || search->depth == KEY_DEPTH_MAX) {
        json_skip(json);
        return;
    }
    json_enter(json, first);
    search->open[search->depth++] =
        (struct open_container){.is_array = first == '[', .path_len = search->path.len};
}

static void search_keys(struct key_search *search) {
    enter_or_skip(search, true);
    while (search->depth && json_ok(&search->json)) {
        struct open_container *level = &search->open[search->depth - 1];
        struct text key = text_of("*");
        if (!(level->is_array ? json_next_item(&search->json)
                              : json_next_key(&search->json, &key))) {
            search->depth--;
            continue;
        }
        buffer_truncate(&search->path, level->path_len);
        buffer_add_string(&search->path, level->path_len ? "." : "");
        buffer_add(&search->path, key);
        bool searched = !level->is_array || level->members_seen++ < ITEMS_SEARCHED;
        bool leads_on = searched && compare_path(search);
        if (search->reader || search->lookalike)
            return;
        enter_or_skip(search, leads_on);
    }
}

static const struct reader *refuse_lookalike(struct input *in, const char *what) {
    error_set(in->err, STATUS_BAD_INPUT, "%s: byte 0: this is %s", in->path, what);
    return NULL;
}

// The telling key may come late, so the window doubles until it holds one. If the JSON is
// malformed before any does, that fault is left in `fault`.
static const struct reader *choose_json_reader(struct input *in, struct error *fault) {
    for (size_t wanted = SHORT_HEAD;; wanted *= 2) {
        bool whole = !input_need(in, wanted);
        *fault = (struct error){0};
        SCOPED(input_drop)
        struct input *head = input_from_memory(in->path, input_window(in), in->options, fault);
        struct key_search search = {.json = {.in = head}};
        search_keys(&search);
        json_free(&search.json);
        buffer_free(&search.path);
        if (search.lookalike)
            return refuse_lookalike(in, search.lookalike);
        if (search.reader)
            return search.reader;
        if (whole || !search.json.hit_end) {
            error_set(fault, STATUS_BAD_INPUT,
                      "%s: byte 0: this JSON has none of the keys of a profile", in->path);
            return NULL;
        }
    }
}

static bool starts_like_json(struct text head) {
    struct text rest = text_trim(head);
    if (rest.len > 2 && text_starts_with(rest, "[[") && char_is_letter(rest.data[2]))
        return false; // a folded stack from [[kernel.kallsyms]] or [[vdso]]
    if (text_strip_prefix(&rest, "{"))
        return !rest.len || strchr("\"}", text_trim(rest).data[0]);
    return text_strip_prefix(&rest, "[") && (!rest.len || strchr("[{\"]", text_trim(rest).data[0]));
}

static const struct reader *sniff_head(struct input *in, size_t len, bool is_log) {
    bool whole = !input_need(in, len + 1);
    struct text head = text_head(input_window(in), len);
    for (size_t i = 0; i < reader_count; i++) {
        const struct reader *reader = readers[i];
        if (reader->sniff && (reader->may_lie_in_log || !is_log) && reader->sniff(head, whole))
            return reader;
    }
    return NULL;
}

static const struct reader *sniff(struct input *in, bool is_log) {
    const struct reader *reader = sniff_head(in, SHORT_HEAD, is_log);
    return !reader && input_available(in) > SHORT_HEAD ? sniff_head(in, LONG_HEAD, is_log) : reader;
}

static void list_formats(struct buffer *out) {
    for (size_t i = 0; i < reader_count; i++)
        buffer_printf(out, "%s%s", out->len ? ", " : "", readers[i]->name);
}

// The number of the first line that opens JSON, as after a comment or a program's log. 0 if none.
static size_t find_json_line(struct text head) {
    struct text line;
    for (size_t number = 1; head.len; number++) {
        if ((head.data[0] == '{' || head.data[0] == '[') && starts_like_json(head))
            return number;
        if (!text_split(&head, '\n', &line))
            break;
    }
    return 0;
}

static const struct reader *refuse_unknown(struct input *in) {
    size_t json_line = find_json_line(text_head(input_window(in), SHORT_HEAD));
    LOCAL_BUFFER(formats);
    list_formats(&formats);
    if (input_cut_cause(in))
        input_fail_at(in, input_available(in), "%s", input_cut_cause(in));
    else if (!text_trim(input_window(in)).len)
        input_fail(in, "the file is empty");
    else if (json_line)
        input_fail(in, "other text comes before the JSON that starts at line %zu; remove it",
                   json_line);
    else
        input_fail(in,
                   "not a profile that profq reads, and no line is readable as a stack "
                   "(the formats are %s)",
                   buffer_string(&formats));
    return NULL;
}

static const struct reader *choose_by_content(struct input *in) {
    input_need(in, SHORT_HEAD);
    const char *lookalike = lookalike_by_content(text_head(input_window(in), SHORT_HEAD));
    if (lookalike)
        return refuse_lookalike(in, lookalike);
    if (starts_like_json(input_window(in))) {
        struct error fault;
        const struct reader *reader = choose_json_reader(in, &fault);
        if (!reader && !error_is_set(in->err))
            reader = sniff(in, true);
        if (!reader)
            error_set(in->err, fault.status, "%s", fault.message);
        return reader;
    }
    const struct reader *reader = sniff(in, false);
    return reader ? reader : refuse_unknown(in);
}

const struct reader *reader_choose(struct input *in, const char *format) {
    if (!format)
        return choose_by_content(in);
    struct nearest nearest = {.wanted = format};
    for (size_t i = 0; i < reader_count; i++) {
        if (strcmp(readers[i]->name, format) == 0)
            return readers[i];
        nearest_offer(&nearest, readers[i]->name);
    }
    LOCAL_BUFFER(formats);
    list_formats(&formats);
    nearest_describe(&nearest, &formats);
    error_set(in->err, STATUS_USAGE, "--input-format: no format '%s'; there are: %s", format,
              buffer_string(&formats));
    return NULL;
}
