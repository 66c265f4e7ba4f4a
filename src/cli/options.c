#include "cli/options.h"

#include "base/escape.h"
#include "platform/host.h"

#include <math.h>
#include <strings.h>

enum { JOBS_MAX = 256 };

#define AT(member) offsetof(struct shared_options, member)

static const struct option input_options[] = {
    {"input-format", 0, OPTION_TEXT, AT(read.format), "NAME",
     "read as this format, not by content"},
    {"weight", 0, OPTION_TEXT, AT(selection.weight), "NAME",
     "samples, cpu, wall, period, or a sample type or event of the file"},
    {0},
};

static const struct option symbol_options[] = {
    {"symbol-path", 0, OPTION_LIST, AT(symbols.symbol_paths), "DIR",
     "look here for binaries and debug files"},
    {"syms", 0, OPTION_LIST, AT(symbols.sidecars), "FILE",
     "a samply sidecar, used before binaries"},
    {"jit-map", 0, OPTION_LIST, AT(symbols.jit_maps), "FILE", "a perf map or jitdump"},
    {"kallsyms", 0, OPTION_TEXT, AT(symbols.kallsyms), "FILE",
     "the recording machine's /proc/kallsyms"},
    {"no-inline", 0, OPTION_FLAG, AT(symbols.no_inline), NULL,
     "count inlined functions as their callers"},
    {"no-symbols", 0, OPTION_FLAG, AT(symbols.no_symbols), NULL, "use only the names in the file"},
    {"debuginfod", 0, OPTION_FLAG, AT(symbols.debuginfod), NULL,
     "download missing debug info from DEBUGINFOD_URLS"},
    {0},
};

static const struct option source_options[] = {
    {"source-path", 0, OPTION_LIST, AT(source_paths), "DIR",
     "look here for source files; or OLD=NEW to move a folder"},
    {0},
};

static const struct option select_options[] = {
    {"thread", 0, OPTION_LIST, AT(selection.threads), "TEXT",
     "threads with this in their name, or this id"},
    {"pid", 0, OPTION_LIST, AT(selection.pids), "N", "this process"},
    {"binary", 0, OPTION_TEXT, AT(selection.binary), "FILE",
     "threads that ran this binary, which becomes the main one"},
    {"time", 0, OPTION_TEXT, AT(selection.time.spelled), "FROM..TO",
     "this time since the first sample: 1.5s..4s"},
    {"on-cpu", 0, OPTION_FLAG, AT(selection.on_cpu), NULL, "not the samples of waiting threads"},
    {"tag", 0, OPTION_LIST, AT(selection.tags), "KEY=VALUE", "samples with this label"},
    {"focus", 0, OPTION_LIST, AT(selection.focus), "RE", "stacks that hold a matching function"},
    {"ignore", 0, OPTION_LIST, AT(selection.ignore), "RE", "stacks that hold none"},
    {0},
};

static const struct option reshape_options[] = {
    {"hide", 0, OPTION_LIST, AT(selection.hide), "RE",
     "hide matching functions; callers get their weight"},
    {"root", 0, OPTION_TEXT, AT(selection.root), "RE",
     "start stacks at their outermost match; drop the others"},
    {"only-lib", 0, OPTION_LIST, AT(selection.only_libraries), "TEXT",
     "hide all but libraries with this in their name"},
    {"only-file", 0, OPTION_LIST, AT(selection.only_files), "RE",
     "hide all but functions of matching source files"},
    {"mine", 0, OPTION_FLAG, AT(selection.mine), NULL,
     "hide standard libraries, runtimes and dependencies"},
    {"collapse-recursion", 0, OPTION_FLAG, AT(selection.collapse_recursion), NULL,
     "merge a function with its direct calls to itself"},
    {0},
};

static const struct option format_options[] = {
    {"format", 0, OPTION_CHOICE, AT(format), "text|markdown|json|csv", "how to write the result"},
    {"json", 0, OPTION_FLAG, AT(json), NULL, "short for --format json"},
    {"top", 0, OPTION_COUNT, AT(top), "N", "how many rows; 0 is all"},
    {"color", 0, OPTION_CHOICE, AT(color), "auto|always|never",
     "auto is on a terminal, unless NO_COLOR is set"},
    {0},
};

static const struct option name_options[] = {
    {"full-names", 0, OPTION_FLAG, AT(full_names), NULL, "never shorten or clip a name"},
    {0},
};

static const struct option file_options[] = {
    {"output", 'o', OPTION_TEXT, AT(output), "FILE", "write to this file"},
    {0},
};

static const struct option resource_options[] = {
    {"quiet", 'q', OPTION_FLAG, AT(quiet), NULL, "no warnings or progress on standard error"},
    {"jobs", 0, OPTION_COUNT, AT(jobs), "N", "threads to use; the default is one for each core"},
    {"max-memory", 0, OPTION_SIZE, AT(max_memory), "SIZE", "stop rather than use more, as in 2G"},
    {"max-input", 0, OPTION_SIZE, AT(read.input.limits.input_bytes), "SIZE",
     "refuse a file that unpacks to more"},
    {"limit", 0, OPTION_LIST, AT(limits), "NAME=N",
     "set json-depth, stack-depth, line-length, name-length or regex-steps"},
    {0},
};

const struct option_group shared_option_groups[] = {
    {"Input", OPTIONS_PROFILE, input_options},
    {"Symbols", OPTIONS_PROFILE, symbol_options},
    {"Symbols", OPTIONS_SOURCES, source_options},
    {"Select samples", OPTIONS_PROFILE, select_options},
    {"Reshape stacks", OPTIONS_PROFILE, reshape_options},
    {"Output", OPTIONS_FORMAT, format_options},
    {"Output", OPTIONS_NAMES, name_options},
    {"Output", OPTIONS_FILE, file_options},
    {"Resources", OPTIONS_RESOURCES, resource_options},
    {0},
};

// Splits "1.5ms" into its number and the letters after it.
static bool parse_quantity(struct text text, double *number, struct text *suffix) {
    size_t len = 0;
    while (len < text.len && (char_is_digit(text.data[len]) || text.data[len] == '.'))
        len++;
    *suffix = text_trim(text_after(text, len));
    return text_to_double(text_head(text, len), number);
}

bool parse_size(const char *text, uint64_t *bytes) {
    static const char prefixes[] = "kmgt";
    double number;
    struct text suffix;
    if (!parse_quantity(text_of(text), &number, &suffix))
        return false;
    const char *prefix = suffix.len ? strchr(prefixes, suffix.data[0] | 0x20) : NULL;
    const char *rest = suffix.data + (prefix != NULL);
    if (prefix)
        number *= pow(1024, (double)(prefix - prefixes + 1));
    if (number < 1 || number >= 0x1p63 ||
        (*rest && strcasecmp(rest, "b") != 0 && strcasecmp(rest, "ib") != 0))
        return false;
    *bytes = (uint64_t)number;
    return true;
}

// An empty text leaves `nanoseconds` as it is.
static bool parse_time(struct text text, double *nanoseconds) {
    static const struct {
        const char *suffix;
        double size;
    } units[] = {{"", 1e9}, {"s", 1e9},  {"ms", 1e6},   {"us", 1e3}, {"µs", 1e3},
                 {"ns", 1}, {"m", 6e10}, {"min", 6e10}, {"h", 36e11}};
    double number;
    struct text suffix;
    for (size_t i = 0; parse_quantity(text, &number, &suffix) && i < COUNT_OF(units); i++) {
        if (text_is(suffix, units[i].suffix)) {
            *nanoseconds = round(number * units[i].size);
            return true;
        }
    }
    return text.len == 0;
}

static bool parse_time_range(struct time_range *range, struct error *err) {
    const char *spelled = range->spelled;
    const char *dots = strstr(spelled, "..");
    range->to = HUGE_VAL;
    if (!dots || !parse_time(text_between(spelled, dots), &range->from) ||
        !parse_time(text_of(dots + 2), &range->to))
        return error_set(err, STATUS_USAGE,
                         "--time: '%s' is not a range such as 1.5s..4s, 200ms.. or ..2m", spelled);
    return range->from < range->to ||
           error_set(err, STATUS_USAGE, "--time: '%s' does not end after it starts", spelled);
}

static bool parse_limit(const char *spelled, struct limits *limits, struct error *err) {
    const struct {
        const char *name;
        uint64_t *value;
    } known[] = {{"json-depth", &limits->json_depth},
                 {"stack-depth", &limits->stack_depth},
                 {"line-length", &limits->line_length},
                 {"name-length", &limits->name_length},
                 {"regex-steps", &limits->regex_steps}};
    struct text value = text_of(spelled), name;
    text_split(&value, '=', &name);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_is(name, known[i].name) && value.data && parse_size(value.data, known[i].value))
            return true;
    return error_set(err, STATUS_USAGE,
                     "--limit: '%s' is not NAME=N with one of json-depth, stack-depth, "
                     "line-length, name-length and regex-steps",
                     spelled);
}

bool shared_options_finish(struct shared_options *options, struct error *err) {
    struct read_options *read = &options->read;
    if (options->json)
        options->format = FORMAT_JSON;
    read->input.jobs = options->jobs ? (unsigned)MIN(options->jobs, JOBS_MAX) : host_cores();
    options->symbols.binary = options->selection.binary;
    options->selection.no_inline = options->symbols.no_inline;
    VECTOR_EACH (limit, &options->limits) {
        if (!parse_limit(*limit, &read->input.limits, err))
            return false;
    }
    return !options->selection.time.spelled || parse_time_range(&options->selection.time, err);
}

void shared_options_keep(struct shared_options *options, unsigned keep) {
    const struct selection *selection = &options->selection;
    bool later_times_matter = keep & KEEP_TIMES || !selection->time.spelled;
    options->read.weight = selection->weight;
    options->read.keep |= keep | selection_needs(selection);
    options->read.keep_times_until = later_times_matter ? 0 : selection->time.to;
    options->symbols.keep_places = options->read.keep & KEEP_PLACES;
}

void shared_options_free(struct shared_options *options) {
    for (const struct option_group *group = shared_option_groups; group->title; group++)
        for (const struct option *option = group->options; option->name; option++)
            if (option->kind == OPTION_LIST)
                vector_free((char *)options + option->offset);
}

static void spell_value(const struct option *option, const char *value, struct buffer *out) {
    buffer_printf(out, " --%s ", option->name);
    escape_shell_word(out, text_of(value));
}

static void spell(const struct shared_options *options, const struct option *table,
                  struct buffer *out) {
    for (const struct option *option = table; option->name; option++) {
        const void *field = (const char *)options + option->offset;
        if (option->kind == OPTION_FLAG && *(const bool *)field)
            buffer_printf(out, " --%s", option->name);
        if (option->kind == OPTION_TEXT && *(const char *const *)field)
            spell_value(option, *(const char *const *)field, out);
        if (option->kind != OPTION_LIST)
            continue;
        VECTOR_EACH (value, (const string_vector *)field) {
            spell_value(option, *value, out);
        }
    }
}

void shared_options_spell_filters(const struct shared_options *options, struct buffer *out) {
    spell(options, select_options, out);
    spell(options, reshape_options, out);
}

void shared_options_spell_reading(const struct shared_options *options, struct buffer *out) {
    spell(options, input_options, out);
    spell(options, symbol_options, out);
}
