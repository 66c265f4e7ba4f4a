#include "engine/request.h"

#include "names/costs.h"
#include "platform/host.h"

#include <math.h>

enum { JOBS_MAX = 256 };

#define AT(member) offsetof(struct request, member)

_Static_assert(AT(selection.own_prefixes) - AT(selection.mine) == OPTION_LIST_AFTER_FLAG,
               "--mine sets both");

const struct option request_input_options[] = {
    {"input-format", 0, OPTION_TEXT, AT(read.format), "NAME",
     "read as this format, not by content"},
    {"weight", 0, OPTION_TEXT, AT(selection.weight), "NAME",
     "samples, cpu, wall, period, or a sample type or event of the file"},
    {0},
};

const struct option request_symbol_options[] = {
    {"symbol-path", 0, OPTION_LIST, AT(symbols.symbol_paths), "DIR",
     "look here for binaries and debug files"},
    {"syms", 0, OPTION_LIST, AT(symbols.sidecars), "FILE",
     "a samply sidecar, used before binaries"},
    {"jit-map", 0, OPTION_LIST, AT(symbols.jit_maps), "FILE", "a perf map or jitdump"},
    {"kallsyms", 0, OPTION_TEXT, AT(symbols.kallsyms), "FILE",
     "the recording machine's /proc/kallsyms"},
    {"no-inline", 0, OPTION_FLAG, AT(symbols.no_inline), NULL,
     "count inlined functions as their callers"},
    {"merge-tiers", 0, OPTION_FLAG, AT(read.merge_tiers), NULL,
     "count all JIT tiers and copies of a function as one"},
    {"no-symbols", 0, OPTION_FLAG, AT(symbols.no_symbols), NULL, "use only the names in the file"},
    {"debuginfod", 0, OPTION_FLAG, AT(symbols.debuginfod), NULL,
     "download missing debug info from DEBUGINFOD_URLS"},
    {"source-path", 0, OPTION_LIST, AT(symbols.source_paths), "DIR",
     "look here for source files and maps; or OLD=NEW to move a folder"},
    {"source-map", 0, OPTION_LIST, AT(symbols.source_maps), "FILE",
     "a JavaScript source map; or SCRIPT=FILE to say whose it is"},
    {0},
};

const struct option request_select_options[] = {
    {"thread", 0, OPTION_LIST, AT(selection.threads), "TEXT",
     "threads with this in their name, or this id"},
    {"pid", 0, OPTION_LIST, AT(selection.pids), "N", "this process"},
    {"binary", 0, OPTION_TEXT, AT(selection.binary), "FILE",
     "threads that ran this binary, which becomes the main one"},
    {"time", 0, OPTION_TEXT, AT(selection.time.spelled), "FROM..TO",
     "this time since the first sample: 1.5s..4s"},
    {"during", 0, OPTION_LIST, AT(selection.during), "MARKER",
     "samples inside the markers of this name"},
    {"on-cpu", 0, OPTION_FLAG, AT(selection.on_cpu), NULL, "not the samples of waiting threads"},
    {"no-idle", 0, OPTION_FLAG, AT(selection.no_idle), NULL,
     "not the samples of threads that have nothing to do"},
    {"cost", 0, OPTION_TEXT, AT(selection.cost), COST_WORDS, "samples of this kind of cost"},
    {"tag", 0, OPTION_LIST, AT(selection.tags), "KEY=VALUE", "samples with this label"},
    {"focus", 0, OPTION_LIST, AT(selection.focus), "RE", "stacks that hold a matching function"},
    {"ignore", 0, OPTION_LIST, AT(selection.ignore), "RE", "stacks that hold none"},
    {0},
};

const struct option request_reshape_options[] = {
    {"hide", 0, OPTION_LIST, AT(selection.hide), "RE",
     "hide matching functions; callers get their weight"},
    {"root", 0, OPTION_TEXT, AT(selection.root), "RE",
     "start stacks at their outermost match; drop the others"},
    {"only-lib", 0, OPTION_LIST, AT(selection.only_libraries), "TEXT",
     "hide all but libraries with this in their name"},
    {"only-file", 0, OPTION_LIST, AT(selection.only_files), "RE",
     "hide all but functions of matching source files"},
    {"mine", 0, OPTION_FLAG_OR_LIST, AT(selection.mine), "PREFIX",
     "hide standard libraries, runtimes and dependencies; or all but this package, namespace or "
     "folder, such as com.acme"},
    {"collapse-recursion", 0, OPTION_FLAG, AT(selection.collapse_recursion), NULL,
     "merge the calls of a function that calls itself, directly or not"},
    {0},
};

const struct option request_name_options[] = {
    {"full-names", 0, OPTION_FLAG, AT(full_names), NULL, "never shorten or clip a name"},
    {0},
};

const struct option request_job_options[] = {
    {"jobs", 0, OPTION_COUNT, AT(jobs), "N", "threads to use; the default is one for each core"},
    {0},
};

const struct option request_limit_options[] = {
    {"max-input", 0, OPTION_SIZE, AT(read.input.limits.input_bytes), "SIZE",
     "refuse a file that unpacks to more"},
    {"limit", 0, OPTION_LIST, AT(limits), "NAME=N",
     "set json-depth, stack-depth, line-length, name-length or regex-steps"},
    {0},
};

bool parse_time(struct text text, double *nanoseconds) {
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

bool request_parse_range(const char *option, struct time_range *range, struct error *err) {
    const char *spelled = range->spelled;
    const char *dots = strstr(spelled, "..");
    range->to = HUGE_VAL;
    if (!dots || !parse_time(text_between(spelled, dots), &range->from) ||
        !parse_time(text_of(dots + 2), &range->to))
        return error_set(err, STATUS_USAGE,
                         "%s: '%s' is not a range such as 1.5s..4s, 200ms.. or ..2m", option,
                         spelled);
    return range->from < range->to ||
           error_set(err, STATUS_USAGE, "%s: '%s' does not end after it starts", option, spelled);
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

struct request request_default(void) {
    return (struct request){.read.input.limits = DEFAULT_LIMITS};
}

bool request_finish(struct request *request, struct error *err) {
    struct read_options *read = &request->read;
    read->input.jobs = request->jobs ? (unsigned)MIN(request->jobs, JOBS_MAX) : host_cores();
    request->symbols.binary = request->selection.binary;
    request->selection.no_inline = request->symbols.no_inline;
    VECTOR_EACH (limit, &request->limits) {
        if (!parse_limit(*limit, &read->input.limits, err))
            return false;
    }
    return !request->selection.time.spelled ||
           request_parse_range("--time", &request->selection.time, err);
}

void request_free(struct request *request) {
    const struct option *const tables[] = {request_symbol_options, request_select_options,
                                           request_reshape_options, request_limit_options};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        options_free(tables[i], request);
}

struct request request_copy(const struct request *request, struct arena *arena) {
    struct request copy = *request;
    options_copy(request_input_options, &copy, arena);
    options_copy(request_symbol_options, &copy, arena);
    options_copy(request_select_options, &copy, arena);
    options_copy(request_reshape_options, &copy, arena);
    options_copy(request_limit_options, &copy, arena);
    copy.symbols.binary = copy.selection.binary;
    return copy;
}

void request_spell_filters(const struct request *request, struct buffer *out) {
    options_spell(request_select_options, request, out);
    options_spell(request_reshape_options, request, out);
}
