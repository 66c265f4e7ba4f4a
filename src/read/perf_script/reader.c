// The text of `perf script`: for each sample a header, then its frames from the leaf down.
// Workers parse the headers, pass over the chains that are known, and only look the other lines up;
// the merge puts samples together.
#include "read/reader.h"

#include "base/words.h"
#include "io/chunks.h"
#include "io/skipped_lines.h"
#include "read/clock.h"
#include "read/perf_script/events.h"
#include "read/perf_script/frames.h"
#include "read/perf_script/layout.h"
#include "read/perf_script/paragraphs.h"
#include "read/perf_script/switch_lines.h"

#include <math.h>

enum { SHORT_HEAD_BYTES = 64 * 1024, LONG_HEAD_BYTES = 8 << 20, PREFETCH_LINES = 24 };
enum { MODEL_HEADERS = 16, MODEL_KEY_BYTES = 16 };

struct header {
    size_t line; // within its chunk
    struct spelling *owner, *event;
    struct spelling *frame; // NULL unless the header's line has one
    uint64_t period, time;
    struct switch_line told;
    struct recalled_chain chain;
    bool has_ids, has_period, has_time, is_record;
};

struct scanned {
    struct paragraphs paragraphs;
    VECTOR(struct text) texts;
    VECTOR(struct spelling *) lines; // NULL for a header or a blank line
    VECTOR(struct header) headers;
};

// A spelling has one meaning, so each use has a table of its own.
struct worker_tables {
    struct spellings lines, owners, owners_without_ids, events;
};

struct script {
    struct builder *builder;
    const char *path;
    struct script_layout layout;
    struct worker_tables *workers;
    struct known_chains known;

    // The rest belongs to the merge.
    struct script_frames frames;
    struct script_events events;
    struct switches switches;
    bool follows_running; // samples of running threads are news too
    bool has_wide_records, shows_exits;
    struct skipped_lines skipped;
    bool has_chains, in_sample;
    struct header header; // of the open sample
    uint64_t header_line;
    VECTOR(struct script_entry) chain;
    size_t chain_lines;    // that went into `chain`
    uint32_t header_place; // the source line of the header's frame
    double clock_time, counted_samples;
    struct file_clock clock;
};

// The last header that was parsed in full, of those that start alike.
struct model_header {
    struct text line, time_word;
    struct header header;
};

static bool is_comment(struct text line) {
    return text_is(line, "#") || text_starts_with(line, "# ");
}

// NULL if the line is no header.
static const struct header *scan_header(struct worker_tables *tables, enum header_style style,
                                        struct text line, struct model_header *models) {
    struct model_header *model =
        &models[hash_bytes(line.data, MIN(line.len, MODEL_KEY_BYTES)) % MODEL_HEADERS];
    uint64_t time;
    if (script_repeats_header(line, model->line, model->time_word, &time)) {
        model->header.time = time;
        return &model->header;
    }
    struct script_header parsed;
    if (is_comment(line) || !script_parse_header(line, style, &parsed))
        return NULL;
    struct spellings *owners = parsed.has_ids ? &tables->owners : &tables->owners_without_ids;
    model->line = line;
    model->time_word = parsed.time_word;
    model->header = (struct header){
        .owner = spellings_intern(owners, parsed.owner),
        .event = spellings_intern(&tables->events, parsed.event),
        .frame = parsed.frame.len ? spellings_intern(&tables->lines, parsed.frame) : NULL,
        .period = parsed.period,
        .time = parsed.time,
        .told = parsed.detail.len ? switch_line_parse(&parsed) : (struct switch_line){0},
        .has_ids = parsed.has_ids,
        .has_period = parsed.has_period,
        .has_time = parsed.has_time,
        .is_record = parsed.is_record};
    return &model->header;
}

static void scan_chunk(void *context, unsigned worker, struct chunk *chunk, void *result) {
    const struct script *script = context;
    struct worker_tables *tables = &script->workers[worker];
    enum header_style style = script->layout.style;
    struct scanned *out = result;
    out->texts.len = out->headers.len = 0;
    paragraphs_find(&out->paragraphs, &script->known, chunk);
    struct model_header models[MODEL_HEADERS] = {0};
    bool in_chain = false;
    for (struct text line; chunk_line(chunk, &line);) {
        const struct header *header =
            line.len && line.data[0] != '\t' ? scan_header(tables, style, line, models) : NULL;
        // A header, or a line of spaces, may end a sample before its paragraph ends.
        if (in_chain && (header || !line.len)) {
            if (line.data[0] != '\n')
                VECTOR_LAST(&out->headers).chain.key = 0;
            in_chain = false;
        }
        if (header) {
            in_chain = true;
            VECTOR_PUSH(&out->headers, *header);
            VECTOR_LAST(&out->headers).line = out->texts.len;
            if (!header->is_record)
                paragraphs_recall(&out->paragraphs, &script->known, chunk,
                                  &VECTOR_LAST(&out->headers).chain);
            line.len = 0;
        }
        VECTOR_PUSH(&out->texts, (struct text){line.len ? line.data : NULL, line.len});
    }
    VECTOR_RESERVE(&out->lines, out->texts.len);
    out->lines.len = out->texts.len;
    spellings_intern_all(&tables->lines, out->texts.items, out->texts.len, out->lines.items);
}

static thread_id thread_of(struct builder *builder, const struct header *header) {
    struct spelling *owner = header->owner;
    if (!owner || !owner->len)
        return 0;
    if (!owner->meaning) {
        struct script_owner split = script_split_owner(spelling_text(owner), header->has_ids);
        struct thread thread = {.name = builder_string(builder, split.comm),
                                .pid = builder_string(builder, split.pid),
                                .tid = builder_string(builder, split.tid)};
        owner->meaning = builder_thread(builder, thread);
    }
    return owner->meaning;
}

static uint32_t event_of(struct script *script, const struct header *header) {
    struct spelling *event = header->event;
    if (!event)
        return script_events_add(&script->events, text_of(""), false);
    if (!event->meaning)
        event->meaning =
            script_events_add(&script->events, spelling_text(event), header->has_period);
    return event->meaning;
}

static bool has_chain(const struct script *script) {
    return script->chain.len || script->header.chain.known.stack;
}

static void remember_chain(struct script *script, stack_id stack, struct chain_facts facts) {
    uint64_t key = script->header.chain.key;
    if (!key || !script->chain.len || script->frames.depends_on_time ||
        script->chain_lines > KNOWN_CHAIN_LINES_MAX)
        return;
    struct known_chain known = known_chain_of(facts, script->chain_lines);
    known.stack = stack;
    known_chains_add(&script->known, key, known);
}

// Where a call chain follows, an address on the header's line is not the sampled one.
static stack_id stack_of(struct script *script, struct chain_facts *facts) {
    const struct header *header = &script->header;
    if (header->chain.known.stack) {
        *facts = known_chain_facts(header->chain.known);
        return header->chain.known.stack;
    }
    struct script_chain chain = {script->chain.items, script->chain.len, false, header->has_time,
                                 header->time};
    struct script_entry only;
    if (!chain.count && header->frame &&
        script_frames_classify(&script->frames, header->frame) == SCRIPT_FRAME) {
        only = (struct script_entry){header->frame->meaning, script->header_place};
        chain.entries = &only;
        chain.count = 1;
        chain.in_header = true;
    }
    stack_id stack = script_frames_stack(&script->frames, &chain, facts);
    remember_chain(script, stack, *facts);
    return stack;
}

// perf sums up waits when recording ends, and gives them times far in the future.
static bool has_real_time(const struct header *header) {
    return header->has_time && header->time < (uint64_t)INT64_MAX;
}

// Returns its stack.
static stack_id add_sample(struct script *script, uint32_t number, struct chain_facts *facts) {
    const struct script_event *event = &script->events.list.items[number - 1];
    const struct header *header = &script->header;
    double period = (double)header->period;
    bool has_cpu = script_event_has_cpu(event);
    // The default weight describes the file.
    if (script_weight_counts(&script->events, script->events.weights.items, number)) {
        script->has_chains |= has_chain(script);
        script->clock_time += has_cpu ? period : 0;
        script->counted_samples++;
    }
    struct sample sample = {.thread = thread_of(script->builder, header),
                            .stack = stack_of(script, facts),
                            .count = 1,
                            .time = (double)header->time,
                            .has_time = has_real_time(header),
                            .cpu = has_cpu ? period : 0,
                            .state = event->clock};
    script_events_weigh(&script->events, number, &sample, period, *facts);
    return sample.stack;
}

// `stack` and `facts` are those of the open sample, if it has been added already.
static void follow(struct script *script, enum switch_kind kind, stack_id stack,
                   struct chain_facts facts) {
    const struct header *header = &script->header;
    struct switch_news news = {.kind = kind,
                               .next_tid = header->told.tid,
                               .time = header->time,
                               .period = kind == SWITCH_CLOCK ? header->period : 0};
    if (!header->has_time || !header->has_ids)
        return;
    script->switches.has_records |= kind >= SWITCH_IN && kind <= SWITCH_PREEMPT;
    script->has_wide_records |= header->told.is_cpu_wide;
    script->shows_exits |= kind == SWITCH_EXIT || kind >= SWITCH_TRACED_BLOCK;
    if (!switches_want(&script->switches, kind))
        return;
    script_events_flush(&script->events);
    bool is_task = kind == SWITCH_FORK || kind == SWITCH_EXIT;
    news.tid = is_task
                   ? header->told.tid
                   : switch_line_tid(script_split_owner(spelling_text(header->owner), true).tid);
    if (!is_task && kind != SWITCH_IN && switches_are_kept(&script->switches))
        news.thread = thread_of(script->builder, header);
    if (switches_want_stack(&script->switches, kind)) {
        news.stack = stack ? stack : stack_of(script, &facts);
        script->has_chains |= has_chain(script) && switches_are_asked_for(script->builder);
    }
    switches_note(&script->switches, news, facts);
}

// Where events are printed, a header without one was cut off. In the bare style any text passes for
// a header, so it takes ids or a frame to prove one.
static bool is_sample(const struct script *script) {
    const struct header *header = &script->header;
    if (has_chain(script) || header->frame || (header->event && header->event->len))
        return true;
    bool names_events = script->events.list.len && script->events.list.items[0].name;
    return !names_events && (header->has_time || header->has_ids);
}

static void close_sample(struct script *script) {
    if (script->in_sample && !is_sample(script)) {
        skipped_lines_add(&script->skipped, script->header_line);
    } else if (script->in_sample) {
        uint32_t number = event_of(script, &script->header);
        struct script_event *event = &script->events.list.items[number - 1];
        event->sample_count++;
        if (event->family == 1 && has_real_time(&script->header)) // the file's own weight
            file_clock_note(&script->clock, (double)script->header.time);
        struct chain_facts facts = {0};
        stack_id stack = event->counted ? add_sample(script, number, &facts) : 0;
        if (event->switch_kind == SWITCH_STACK || (event->switch_kind && script->follows_running))
            follow(script, MAX(event->switch_kind, script->header.told.kind), stack, facts);
    }
    script->in_sample = false;
    script->chain.len = script->chain_lines = 0;
    script->header_place = 0;
}

static void read_comment(struct builder *builder, struct text line) {
    if (!text_strip_prefix(&line, "# perf version :"))
        return;
    LOCAL_BUFFER(producer);
    buffer_add_string(&producer, "perf");
    buffer_add(&producer, line);
    builder_source(builder)->producer = builder_string(builder, buffer_text(&producer));
}

static void merge_line(struct script *script, struct spelling *line, uint64_t line_number) {
    enum script_line_kind kind = script_frames_classify(&script->frames, line);
    if (kind == SCRIPT_FRAME && !script->in_sample && script->layout.style == STYLE_BARE) {
        script->header = (struct header){0}; // with no fields, the header is a blank line
        script->in_sample = true;
    }
    script->chain_lines++;
    if (UNLIKELY(kind == SCRIPT_UNREADABLE))
        script->header.chain.key = 0;
    if (LIKELY(kind == SCRIPT_FRAME && script->in_sample))
        VECTOR_PUSH(&script->chain, (struct script_entry){.frame = line->meaning});
    else if (kind == SCRIPT_PLACE && script->chain.len)
        VECTOR_LAST(&script->chain).place = line->meaning;
    else if (kind == SCRIPT_PLACE && script->in_sample)
        script->header_place = line->meaning;
    else if (line->bytes[0] == '#')
        read_comment(script->builder, spelling_text(line));
    else
        skipped_lines_add(&script->skipped, line_number);
}

static void merge_chunk(void *context, void *result, uint64_t first_line, struct error *err) {
    struct script *script = context;
    const struct scanned *scanned = result;
    uint64_t depth_limit = script->builder->options->input.limits.stack_depth;
    size_t next_header = 0;
    for (size_t at = 0; at < scanned->lines.len; at++) {
        if (at + PREFETCH_LINES < scanned->lines.len)
            cache_prefetch(scanned->lines.items[at + PREFETCH_LINES]);
        if (scanned->lines.items[at]) {
            merge_line(script, scanned->lines.items[at], first_line + at);
            continue;
        }
        close_sample(script);
        if (next_header < scanned->headers.len && scanned->headers.items[next_header].line == at) {
            script->header = scanned->headers.items[next_header++];
            script->header_line = first_line + at;
            first_line += script->header.chain.known.line_count;
            script->in_sample = !script->header.is_record;
            if (script->header.is_record && script->header.told.kind)
                follow(script, script->header.told.kind, 0, (struct chain_facts){0});
        }
    }
    script_events_flush(&script->events);
    if (script->chain.len > depth_limit)
        error_set(err, STATUS_BAD_INPUT,
                  "%s: line %" PRIu64 ": the stack is too deep" LIMIT_HINT("stack-depth"),
                  script->path, script->header_line, depth_limit);
}

static void free_scanned(void *result) {
    struct scanned *scanned = result;
    vector_free(&scanned->paragraphs.list);
    vector_free(&scanned->texts);
    vector_free(&scanned->lines);
    vector_free(&scanned->headers);
}

static bool ends_inside_sample(const struct script *script) {
    if (script->in_sample && !is_sample(script) && script->events.list.len)
        return script->header.has_time || script->header.has_ids;
    if (!script->chain.len || !script->layout.names_libraries || !script->events.list.len)
        return false;
    struct script_entry last = VECTOR_LAST(&script->chain);
    return !last.place && !text_has_any(script_frames_text(&script->frames, last.frame), ")");
}

static bool finish(struct script *script, struct input *in) {
    struct builder *builder = script->builder;
    bool stops_in_sample = ends_inside_sample(script);
    if (stops_in_sample && !input_cut_cause(in))
        builder_warn(builder, "cut-short",
                     "ends inside the sample that starts at line %" PRIu64 ", which was left out",
                     script->header_line);
    if (!stops_in_sample && !(input_cut_cause(in) && script->chain.len)) // else callers are missing
        close_sample(script);
    script_events_flush(&script->events);
    bool has_switches = switches_are_usable(&script->switches);
    if (!script->events.list.len && has_switches)
        script_events_add(&script->events, text_of(""), false);
    if (!script->events.list.len)
        return error_set(in->err, STATUS_BAD_INPUT,
                         "%s: line %" PRIu64 ": no line is readable as a sample of perf script",
                         in->path, MAX(script->skipped.first, 1));
    if (script->skipped.count)
        builder_warn(builder, "skipped-lines",
                     SKIPPED_LINES_FORMAT "; give the output of perf script alone and unchanged",
                     SKIPPED_LINES_ARG(script->skipped));
    builder->profile->unwound |= script->has_chains;
    if (!script->has_chains && script->events.weights.items[0].event)
        builder_warn(builder, "no-call-chains",
                     "has no call chains, so callers are unknown; record with 'perf record -g', "
                     "and keep ip among the fields of perf script");
    if (script->counted_samples > 0)
        builder_source(builder)->interval = round(script->clock_time / script->counted_samples);
    script_frames_finish(&script->frames);
    if (!script_events_finish(&script->events, has_switches))
        return false;
    script->switches.hides_exits = script->has_wide_records && !script->shows_exits;
    switches_finish(&script->switches,
                    script->header.time < (uint64_t)INT64_MAX ? script->header.time : 0);
    builder_set_clock(builder, script->clock);
    return true;
}

static void script_free(struct script *script) {
    for (size_t i = 0; i < CHUNK_WORKERS_MAX; i++) {
        spellings_free(&script->workers[i].lines);
        spellings_free(&script->workers[i].owners);
        spellings_free(&script->workers[i].owners_without_ids);
        spellings_free(&script->workers[i].events);
    }
    memory_free(script->workers);
    known_chains_free(&script->known);
    script_frames_free(&script->frames);
    script_events_free(&script->events);
    switches_free(&script->switches);
    vector_free(&script->chain);
}

static struct script_layout layout_of_head(struct input *in, size_t len) {
    bool whole = !input_need(in, len + 1);
    return script_find_layout(text_head(input_window(in), len), whole);
}

static bool read_script(struct input *in, struct builder *builder) {
    struct script_layout layout = layout_of_head(in, SHORT_HEAD_BYTES);
    if (!layout.recognized)
        layout = layout_of_head(in, LONG_HEAD_BYTES);
    SCOPED(script_free)
    struct script script = {.builder = builder,
                            .path = in->path,
                            .layout = layout,
                            .workers = NEW_ZEROED(struct worker_tables, CHUNK_WORKERS_MAX),
                            .known = known_chains_for(in),
                            .frames = {.builder = builder,
                                       .chains_have_offsets = layout.chains_have_offsets,
                                       .leaves.builder = builder},
                            .events = {.builder = builder},
                            .switches = {.builder = builder}};
    for (size_t i = 0; i < CHUNK_WORKERS_MAX; i++)
        script.workers[i].lines.differ_at_ends = true; // in the address, or in the line number
    script.follows_running = switches_are_kept(&script.switches);
    builder_source(builder)->producer = builder_string(builder, text_of("perf"));
    struct chunk_handler handler = {&script, sizeof(struct scanned), scan_chunk, merge_chunk,
                                    free_scanned};
    return chunks_read(in, &handler) && finish(&script, in);
}

static bool sniff_script(struct text head, bool whole) {
    return script_find_layout(head, whole).recognized;
}

const struct reader perf_script_reader = {.name = "perf-script",
                                          .description = "the text of perf script and simpleperf",
                                          .sniff = sniff_script,
                                          .read = read_script};
