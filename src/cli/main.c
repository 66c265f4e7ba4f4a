#include "cli/faults.h"
#include "cli/help.h"
#include "platform/launch.h"

// Without a command, the overview.
static void print_help(const struct command *command, struct error *err) {
    SCOPED(sink_drop) struct sink *out = sink_open(NULL, NULL, err);
    if (command)
        help_write_command(command, out);
    else
        help_write_overview(out);
    sink_commit(out, err);
}

static void print_version(struct error *err) {
    SCOPED(sink_drop) struct sink *out = sink_open(NULL, NULL, err);
    sink_string(out, "profq " PROFQ_VERSION "\n");
    sink_commit(out, err);
}

static void run(char *const *words, size_t count, struct error *err) {
    SCOPED(invocation_free) struct invocation invocation = {.err = err};
    if (!invocation_parse(&invocation, words, count))
        return;
    if (invocation.wants_help) {
        print_help(invocation.command, err);
        return;
    }
    faults_limit_memory(invocation.shared.max_memory);
    invocation.command->run(&invocation);
}

int main(int argc, char **argv) {
    launch_serve(argc, argv);
    faults_install();
    struct error err = {0};
    struct text first = text_of(argc > 1 ? argv[1] : "");
    if (argc < 2)
        error_set(&err, STATUS_USAGE, "usage: profq [COMMAND] PROFILE...; see 'profq --help'");
    else if (text_is(first, "--version") || text_is(first, "-V"))
        print_version(&err);
    else if (text_is(first, "--help") || text_is(first, "-h") || text_is(first, "help"))
        print_help(argc > 2 ? command_find(argv[2]) : NULL, &err);
    else
        run(argv + 1, (size_t)argc - 1, &err);
    return command_report(&err);
}
