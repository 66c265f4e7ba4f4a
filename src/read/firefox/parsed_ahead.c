#include "read/firefox/parsed_ahead.h"

enum { THREADS_MAX = 128 }; // even an empty one takes kilobytes

static void release(void *prepared) {
    struct parsed_threads *threads = prepared;
    VECTOR_EACH (thread, &threads->list) {
        firefox_holder_free(thread);
    }
    vector_free(&threads->list);
    memory_free(threads);
}

static bool parse_threads(struct firefox_parser *parser, struct parsed_threads *threads) {
    struct json *json = parser->json;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key); json_skip(json)) {
        if (!text_is(key, "threads"))
            continue;
        threads->from = input_offset(json->in);
        for (json_enter_array(json); json_next_item(json);) {
            if (threads->list.len == THREADS_MAX)
                return false;
            VECTOR_EXTEND(&threads->list, threads->list.len + 1);
            firefox_parse_thread(parser, &VECTOR_LAST(&threads->list));
        }
        threads->to = input_offset(json->in);
        return json_ok(json);
    }
    return false;
}

void threads_parse_ahead(struct input *in, struct firefox_parser parser) {
    SCOPED(json_free) struct json json = {.in = in};
    parser.json = &json;
    struct parsed_threads *threads = NEW_ZEROED(struct parsed_threads, 1);
    if (parse_threads(&parser, threads))
        in->prepared = (struct input_prepared){threads, release};
    else
        release(threads);
}

struct parsed_threads *threads_parsed_here(struct firefox_parser *parser) {
    struct input *in = parser->json->in;
    struct parsed_threads *threads = in->prepared.data;
    if (!threads || input_offset(in) != threads->from)
        return NULL;
    input_skip(in, threads->to - threads->from);
    return threads;
}
