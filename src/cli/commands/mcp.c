// profq mcp: the commands as tools for a coding agent.
#include "cli/command.h"
#include "cli/faults.h"
#include "cli/tools.h"
#include "mcp/server.h"
#include "platform/host.h"

enum { REPLY_BYTES_DEFAULT = 32 * 1024, REPLY_BYTES_MIN = 1024 };
static const uint64_t CACHE_BYTES_DEFAULT = (uint64_t)2 << 30;

struct settings {
    bool allow_run;
    uint64_t cache_bytes, reply_bytes, max_memory;
    size_t jobs;
};

static int run_in_worker(char *const *words, size_t count, struct session_store *store,
                         const void *context) {
    const struct settings *settings = context;
    if (!store->sessions.len) // else it is set, and another thread may be loading
        faults_limit_memory(settings->max_memory);
    struct error err = {0};
    SCOPED(invocation_free) struct invocation invocation = {.err = &err, .store = store};
    if (invocation_parse(&invocation, words, count)) {
        struct input_options *input = &invocation.request.read.input;
        input->jobs = settings->jobs ? (unsigned)MIN(settings->jobs, input->jobs) : input->jobs;
        invocation.command->run(&invocation);
    }
    return command_report(&err);
}

static bool run(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    if (settings->reply_bytes < REPLY_BYTES_MIN)
        return error_set(invocation->err, STATUS_USAGE, "--max-reply needs at least 1K");
    SCOPED(tools_free) tool_vector tools = tools_make(settings->allow_run);
    server_run(&(struct server_options){
        .tools = tools.items,
        .tool_count = tools.len,
        .cache_bytes = settings->cache_bytes ? settings->cache_bytes
                                             : MIN(CACHE_BYTES_DEFAULT, host_memory() / 4),
        .reply_bytes = settings->reply_bytes,
        .run = run_in_worker,
        .context = settings});
    return true;
}

#define AT(member) offsetof(struct settings, member)

static const struct option options[] = {
    {"allow-run", 0, OPTION_FLAG, AT(allow_run), NULL,
     "offer record and compare, which run any program, and allow --output and --debuginfod"},
    {"max-cache", 0, OPTION_SIZE, AT(cache_bytes), "SIZE",
     "memory for profiles that stay loaded (default 2G, or a quarter of the machine's)"},
    {"max-reply", 0, OPTION_SIZE, AT(reply_bytes), "SIZE",
     "cut longer output into pages (default 32K)"},
    {"max-memory", 0, OPTION_SIZE, AT(max_memory), "SIZE", "fail a call that needs more"},
    {"jobs", 0, OPTION_COUNT, AT(jobs), "N", "at most this many threads for each call"},
    {0},
};

static const char *const examples[] = {
    "profq mcp",
    "What an agent's list of MCP servers should start.",
    "profq mcp --allow-run",
    "The agent may also record and compare programs.",
    NULL,
};

const struct command mcp_command = {
    .name = "mcp",
    .operands = "",
    .summary = "Serve the commands to a coding agent, over the Model Context Protocol",
    .description = "It speaks on standard input and output, and keeps profiles loaded between "
                   "calls. It runs no command and writes no file unless --allow-run is given.",
    .examples = examples,
    .options = options,
    .default_settings = &(const struct settings){.reply_bytes = REPLY_BYTES_DEFAULT},
    .settings_size = sizeof(struct settings),
    .run = run,
};
