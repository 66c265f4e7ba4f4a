#include "record/runtimes.h"

#include "platform/proc.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

struct runtime_process {
    uint32_t pid;
    const char *node_folder; // where Node starts a log beside its map; NULL for Python
};

// As the command will see it.
static const char *value_of(const string_vector *environment, const char *name) {
    const char *value = getenv(name);
    VECTOR_EACH (variable, environment) {
        struct text rest = text_of(*variable);
        if (text_strip_prefix(&rest, name) && text_strip_prefix(&rest, "="))
            value = rest.data;
    }
    return value;
}

void runtimes_ask(struct runtimes *runtimes, string_vector *environment) {
    const char *options = value_of(environment, "NODE_OPTIONS");
    runtimes->asked_node = !options || !strstr(options, "--perf-");
    runtimes->asked_python = !value_of(environment, "PYTHONPERFSUPPORT") &&
                             !value_of(environment, "PYTHON_PERF_JIT_SUPPORT");
    if (runtimes->asked_node)
        VECTOR_PUSH(environment, arena_printf(&runtimes->text,
                                              "NODE_OPTIONS=%s%s--perf-basic-prof "
                                              "--interpreted-frames-native-stack",
                                              options ? options : "", options ? " " : ""));
    if (runtimes->asked_python)
        VECTOR_PUSH(environment, "PYTHONPERFSUPPORT=1");
}

static void add_process(struct runtimes *runtimes, struct runtime_process process) {
    VECTOR_PUSH(&runtimes->processes, process);
    *id_map_at(&runtimes->process_of_pid, process.pid) = (uint32_t)runtimes->processes.len;
}

static bool is_named(struct text file, const char *runtime) {
    text_strip_prefix(&file, "lib");
    return text_starts_with(file, runtime);
}

static void notice_mapping(struct runtimes *runtimes, uint32_t pid, struct text path) {
    struct text file = text_base_name(path);
    if (runtimes->asked_python && is_named(file, "python"))
        add_process(runtimes, (struct runtime_process){pid, NULL});
    if (!runtimes->asked_node || !is_named(file, "node"))
        return;
    LOCAL_BUFFER(folder);
    const char *known =
        proc_folder(pid, &folder) ? arena_copy(&runtimes->text, buffer_text(&folder)) : ".";
    add_process(runtimes, (struct runtime_process){pid, known});
}

void runtimes_notice(struct runtimes *runtimes, const struct observation *seen) {
    if (seen->kind == SEEN_MAPPING)
        notice_mapping(runtimes, seen->of.pid, seen->parts[PART_NAME]);
    bool is_new_process = seen->kind == SEEN_FORK && seen->of.pid != seen->parent.pid;
    uint32_t parent = is_new_process ? id_map_get(&runtimes->process_of_pid, seen->parent.pid) : 0;
    if (parent && !runtimes->processes.items[parent - 1].node_folder) // it starts a map of its own
        add_process(runtimes, (struct runtime_process){seen->of.pid, NULL});
}

static void remove_node_logs(struct runtimes *runtimes, const struct runtime_process *process) {
    const char *pattern =
        arena_printf(&runtimes->text, "isolate-0x*-%" PRIu32 "-v8.log", process->pid);
    DIR *folder = opendir(process->node_folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (fnmatch(pattern, entry->d_name, 0) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
}

void runtimes_clean_up(struct runtimes *runtimes) {
    VECTOR_EACH (process, &runtimes->processes) {
        if (proc_state((struct thread_ids){process->pid, process->pid}) != PROC_GONE)
            continue;
        unlink(arena_printf(&runtimes->text, "/tmp/perf-%" PRIu32 ".map", process->pid));
        if (process->node_folder)
            remove_node_logs(runtimes, process);
    }
    vector_free(&runtimes->processes);
    id_map_free(&runtimes->process_of_pid);
    arena_free(&runtimes->text);
}
