// What `xctrace export` writes for a table of samples. Any element is written once, with an `id`,
// and from then on is only a `ref` to it.
#include "read/reader.h"

#include "base/words.h"
#include "io/xml.h"
#include "read/apple/frame.h"

#define EXPORT_ADVICE                                                                              \
    "export with --xpath '/trace-toc/run[@number=\"1\"]/data/table[@schema=\"time-profile\"]'"

enum kind {
    KIND_OTHER,
    KIND_ROW,
    KIND_THREAD,
    KIND_PROCESS,
    KIND_BACKTRACE,
    KIND_FRAME,
    KIND_BINARY,
    KIND_SOURCE,
    // The value of the rest is their text.
    KIND_TIME,
    KIND_STATE,
    KIND_TID,
    KIND_PID,
    KIND_PATH,
    KIND_NANOSECONDS,
    KIND_CYCLES,
    KIND_EVENTS,
};

// What an element stands for, and all that is kept of it.
struct value {
    enum kind kind;
    uint32_t id;     // of its string, thread, stack, frame or library; a source's file; a state
    uint64_t number; // a time or weight; a binary's load address; a line; a process's pid string
};

// An element that is open, with what its children have told so far.
struct element {
    struct value value;
    uint64_t key;
    bool has_key, is_whole;
    struct thread thread;
    struct apple_frame frame;
    size_t first_frame;
};

struct tables {
    struct builder *builder;
    VECTOR(struct element) open;
    VECTOR(struct value) values; // of the elements that have an id; the first is unused
    struct id_map value_of_key;
    u32_vector frames; // of the open backtraces, innermost first
    struct sample row;
    struct value row_weight;
    enum kind weight_kind; // KIND_OTHER until the weights are offered
    size_t count, processes;
    bool has_schema;
};

static enum kind kind_named(const char *name) {
    static const struct {
        const char *name;
        enum kind kind;
    } kinds[] = {{"frame", KIND_FRAME},
                 {"binary", KIND_BINARY},
                 {"row", KIND_ROW},
                 {"sample-time", KIND_TIME},
                 {"thread", KIND_THREAD},
                 {"process", KIND_PROCESS},
                 {"thread-state", KIND_STATE},
                 {"weight", KIND_NANOSECONDS},
                 {"backtrace", KIND_BACKTRACE},
                 {"tagged-backtrace", KIND_BACKTRACE},
                 {"source", KIND_SOURCE},
                 {"path", KIND_PATH},
                 {"cycle-weight", KIND_CYCLES},
                 {"pmc-event", KIND_EVENTS},
                 {"tid", KIND_TID},
                 {"pid", KIND_PID}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].name[0] == name[0] && strcmp(kinds[i].name, name) == 0)
            return kinds[i].kind;
    return KIND_OTHER;
}

// `Main Thread  0x84c1 (app, pid: 7)`, or from Xcode 26 `Main Thread (0x84c1) (app, pid: 7)`.
static struct text thread_name(struct text shown) {
    const char *process = text_find_last_group(shown);
    struct text name = text_trim(process ? text_between(shown.data, process) : shown);
    struct text rest = name, tid = text_take_last_word(&rest);
    return text_starts_with(tid, "0x") || text_starts_with(tid, "(0x") ? text_trim(rest) : name;
}

// `app (7)`
static struct text process_name(struct text shown) {
    const char *pid = text_find_last_group(shown);
    return text_trim(pid ? text_between(shown.data, pid) : shown);
}

static void check_other(struct xml *xml, const char *name, const char **attributes) {
    struct tables *tables = xml->context;
    if (strcmp(name, "node") == 0) {
        tables->count++;
    } else if (strcmp(name, "schema") == 0) {
        struct text table = xml_attribute(attributes, "name");
        tables->has_schema = true;
        if (!text_is(table, "time-profile") && !text_is(table, "cpu-profile") &&
            !text_is(table, "counters-profile"))
            xml_fail(xml, "profq does not read xctrace's table '%.*s'; " EXPORT_ADVICE,
                     TEXT_ARG(table));
    } else if (strcmp(name, "text-addresses") == 0) {
        xml_fail(xml, "its stacks have neither names nor binaries; export the trace again with "
                      "the xctrace of Xcode 14.3 or later");
    } else if (strcmp(name, "trace-toc") == 0) {
        xml_fail(xml, "this is xctrace's table of contents, which has no samples; " EXPORT_ADVICE);
    }
}

static void read_attributes(struct tables *tables, struct element *element,
                            const char **attributes) {
    struct builder *builder = tables->builder;
    struct value *value = &element->value;
    if (value->kind == KIND_FRAME) {
        element->frame.name = apple_function_name(builder, xml_attribute(attributes, "name"));
        text_to_hex(xml_attribute(attributes, "addr"), &element->frame.address);
    } else if (value->kind == KIND_BINARY) {
        value->id =
            apple_add_library(builder, xml_attribute(attributes, "name"),
                              xml_attribute(attributes, "path"), xml_attribute(attributes, "UUID"));
        if (!text_to_hex(xml_attribute(attributes, "load-addr"), &value->number))
            value->number = UINT64_MAX;
    } else if (value->kind == KIND_SOURCE) {
        text_to_u64(xml_attribute(attributes, "line"), &value->number);
    } else if (value->kind == KIND_THREAD) {
        element->thread.name =
            builder_string(builder, thread_name(xml_attribute(attributes, "fmt")));
    } else if (value->kind == KIND_PROCESS) {
        value->id = builder_string(builder, process_name(xml_attribute(attributes, "fmt")));
        builder_source(builder)->product = tables->processes++ ? 0 : value->id;
    } else if (value->kind == KIND_ROW) {
        tables->row = (struct sample){.count = 1};
        tables->row_weight = (struct value){0};
    }
}

static void resolve(struct xml *xml, const char *name, struct text ref, struct element *element) {
    struct tables *tables = xml->context;
    uint64_t key;
    uint32_t at = text_to_u64(ref, &key) ? id_map_get(&tables->value_of_key, key) : 0;
    if (!at || tables->values.items[at].kind != element->value.kind)
        xml_fail(xml, "no earlier '%s' has the id '%.*s'", name, TEXT_ARG(ref));
    else
        element->value = tables->values.items[at];
    element->is_whole = true;
}

static void open_element(struct xml *xml, const char *name, const char **attributes) {
    struct tables *tables = xml->context;
    VECTOR_PUSH(&tables->open, (struct element){.value.kind = kind_named(name),
                                                .first_frame = tables->frames.len});
    struct element *element = &VECTOR_LAST(&tables->open);
    struct text ref = xml_attribute(attributes, "ref");
    if (element->value.kind == KIND_OTHER) {
        check_other(xml, name, attributes);
    } else if (ref.len) {
        resolve(xml, name, ref, element);
    } else {
        element->has_key = text_to_u64(xml_attribute(attributes, "id"), &element->key);
        read_attributes(tables, element, attributes);
        if (element->value.kind >= KIND_TIME)
            xml_keep_text(xml);
    }
}

enum { OFFER_OWN, OFFER_SAMPLES, OFFER_CPU, OFFER_COUNT };

static bool offer_weights(struct tables *tables, enum kind kind) {
    struct weight_offer offers[OFFER_COUNT] = {
        {"time", UNIT_NANOSECONDS}, {"samples", UNIT_SAMPLES}, {"cpu", UNIT_NANOSECONDS}};
    if (kind != KIND_NANOSECONDS)
        offers[OFFER_OWN] =
            (struct weight_offer){kind == KIND_CYCLES ? "cycles" : "events", UNIT_COUNT};
    tables->weight_kind = kind;
    return builder_offer_weights(tables->builder, offers,
                                 kind == KIND_NANOSECONDS ? OFFER_COUNT : OFFER_CPU, OFFER_OWN);
}

static bool add_row(struct xml *xml) {
    struct tables *tables = xml->context;
    struct builder *builder = tables->builder;
    enum kind kind = tables->row_weight.kind;
    double weight = (double)tables->row_weight.number;
    if (!kind)
        return xml_fail(xml, "this row has no weight; " EXPORT_ADVICE);
    if (!tables->weight_kind) {
        if (!offer_weights(tables, kind))
            return false;
        builder_source(builder)->interval = kind == KIND_NANOSECONDS ? weight : 0;
    }
    if (kind != tables->weight_kind)
        return xml_fail(xml, "its tables have different weights; " EXPORT_ADVICE);
    const double weights[OFFER_COUNT] = {weight, 1, tables->row.state == CPU_WAITING ? 0 : weight};
    builder_add_weighed(builder, tables->row, weights);
    return true;
}

static bool finish_value(struct xml *xml, struct element *element, struct text text) {
    struct tables *tables = xml->context;
    struct builder *builder = tables->builder;
    struct value *value = &element->value;
    if (value->kind == KIND_ROW)
        return add_row(xml);
    if (value->kind == KIND_TIME || value->kind >= KIND_NANOSECONDS)
        return text_to_u64(text, &value->number) ||
               xml_fail(xml, "expected a whole number, not '%.*s'", TEXT_ARG(text_head(text, 40)));
    if (value->kind == KIND_STATE) {
        value->id = text_is(text, "Running")   ? CPU_RUNNING
                    : text_is(text, "Unknown") ? CPU_UNKNOWN
                                               : CPU_WAITING;
    } else if (value->kind == KIND_TID || value->kind == KIND_PID) {
        value->id = builder_string(builder, text);
    } else if (value->kind == KIND_PATH) {
        value->id = builder_source_path(builder, text);
    } else if (value->kind == KIND_THREAD) {
        value->id = builder_thread(builder, element->thread);
    } else if (value->kind == KIND_FRAME) {
        value->id = apple_add_frame(builder, element->frame);
    } else if (value->kind == KIND_BACKTRACE) {
        while (tables->frames.len > element->first_frame)
            value->id =
                builder_stack(builder, value->id, tables->frames.items[--tables->frames.len]);
    }
    return true;
}

static void tell_row(struct tables *tables, struct value child) {
    struct sample *row = &tables->row;
    if (child.kind == KIND_TIME) {
        row->time = (double)child.number;
        row->has_time = true;
    } else if (child.kind == KIND_THREAD) {
        row->thread = child.id;
    } else if (child.kind == KIND_STATE) {
        row->state = child.id;
    } else if (child.kind == KIND_BACKTRACE) {
        row->stack = child.id;
    } else if (child.kind >= KIND_NANOSECONDS) {
        tables->row_weight = child;
    }
}

static void tell_frame(struct apple_frame *frame, struct value child) {
    if (child.kind == KIND_SOURCE && child.number && child.number <= UINT32_MAX) {
        frame->file = child.id;
        frame->line = (uint32_t)child.number;
    } else if (child.kind == KIND_BINARY && child.id &&
               (frame->name || frame->address > child.number)) {
        frame->library = child.id;
        // A caller's is a return address, and xctrace adds 1 to a leaf's to match.
        frame->address -= child.number + 1;
    }
}

static void tell_parent(struct tables *tables, struct element *parent, struct value child) {
    enum kind kind = parent->value.kind;
    if (kind == KIND_ROW) {
        tell_row(tables, child);
    } else if (kind == KIND_FRAME) {
        tell_frame(&parent->frame, child);
    } else if (kind == KIND_BACKTRACE && child.kind == KIND_FRAME) {
        VECTOR_PUSH(&tables->frames, child.id);
    } else if ((kind == KIND_BACKTRACE && child.kind == KIND_BACKTRACE) ||
               (kind == KIND_SOURCE && child.kind == KIND_PATH)) {
        parent->value.id = child.id;
    } else if (kind == KIND_PROCESS && child.kind == KIND_PID) {
        parent->value.number = child.id;
    } else if (kind == KIND_THREAD && child.kind == KIND_TID) {
        parent->thread.tid = child.id;
    } else if (kind == KIND_THREAD && child.kind == KIND_PROCESS) {
        parent->thread.process = child.id;
        parent->thread.pid = (string_id)child.number;
    }
}

static void close_element(struct xml *xml, const char *name, struct text text) {
    (void)name;
    struct tables *tables = xml->context;
    struct element *element = &tables->open.items[--tables->open.len];
    if (!element->is_whole && !finish_value(xml, element, text_trim(text)))
        return;
    if (element->has_key) {
        if (tables->values.len == UINT32_MAX)
            memory_exhausted();
        *id_map_at(&tables->value_of_key, element->key) = (uint32_t)tables->values.len;
        VECTOR_PUSH(&tables->values, element->value);
    }
    if (tables->open.len && !VECTOR_LAST(&tables->open).is_whole)
        tell_parent(tables, &VECTOR_LAST(&tables->open), element->value);
}

static bool read_tables(struct input *in, struct tables *tables) {
    struct xml xml = {in, tables, open_element, close_element, .may_be_cut = true};
    if (!xml_read(&xml))
        return false;
    if (!tables->weight_kind && xml.is_cut)
        return input_fail(in, "the XML is cut off before its first sample");
    if (!tables->weight_kind && !tables->has_schema)
        return input_fail_at(in, 0, "this export of xctrace has no table; " EXPORT_ADVICE);
    if (xml.is_cut && !input_cut_cause(in))
        builder_warn(tables->builder, "cut-short",
                     "the XML is cut off after %" PRIu64 " bytes; it was read that far",
                     input_offset(in));
    if (tables->count > 1)
        builder_warn(tables->builder, "several-tables",
                     "its %zu tables were added up, and their times may overlap; for one "
                     "run, " EXPORT_ADVICE,
                     tables->count);
    return tables->weight_kind || offer_weights(tables, KIND_NANOSECONDS);
}

static bool read_xctrace(struct input *in, struct builder *builder) {
    struct tables tables = {.builder = builder};
    VECTOR_EXTEND(&tables.values, 1);
    bool read = read_tables(in, &tables);
    vector_free(&tables.open);
    vector_free(&tables.values);
    vector_free(&tables.frames);
    id_map_free(&tables.value_of_key);
    return read;
}

// The table of contents is taken too, in order to say how to export the samples.
static bool sniff_xctrace(struct text head, bool whole) {
    (void)whole;
    struct text root = xml_root_name(head);
    return text_is(root, "trace-query-result") || text_is(root, "trace-toc");
}

const struct reader xctrace_reader = {.name = "xctrace",
                                      .description = "the XML that Instruments' xctrace exports",
                                      .sniff = sniff_xctrace,
                                      .read = read_xctrace};
