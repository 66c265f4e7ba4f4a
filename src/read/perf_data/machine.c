#include "read/perf_data/machine.h"

enum { MMAP2_IDENTITY_BYTES = 24, MMAP2_BUILD_ID_AT = 4, KSYMBOL_UNREGISTERED = 1 };

static const uint32_t NO_TASK = UINT32_MAX;

void machine_free(struct machine *machine) {
    vector_free(&machine->tasks);
    id_map_free(&machine->task_of_tid);
    vector_free(&machine->code);
    for (size_t kind = 0; kind < COUNT_OF(machine->code_of_name); kind++)
        id_map_free(&machine->code_of_name[kind]);
    space_pool_free(&machine->spaces);
}

static string_id intern(const struct machine *machine, struct text text) {
    return builder_string(machine->recording->builder, text);
}

struct machine_task *machine_task(struct machine *machine, uint32_t tid) {
    uint32_t *number = id_map_at(&machine->task_of_tid, tid);
    if (UNLIKELY(!*number)) {
        struct machine_task task = {.name = tid ? 0 : intern(machine, text_of("swapper"))};
        VECTOR_PUSH(&machine->tasks, task);
        *number = (uint32_t)machine->tasks.len;
    }
    return &machine->tasks.items[*number - 1];
}

thread_id machine_thread(struct machine *machine, uint32_t pid, uint32_t tid) {
    string_id process = machine_task(machine, pid)->name;
    struct machine_task *task = machine_task(machine, tid);
    if (LIKELY(task->thread && task->thread_process == process && task->thread_pid == pid))
        return task->thread;
    struct builder *builder = machine->recording->builder;
    struct thread thread = {.name = task->name ? task->name : process,
                            .process = process,
                            .tid = tid == NO_TASK ? 0 : builder_number(builder, tid),
                            .pid = pid == NO_TASK ? 0 : builder_number(builder, pid)};
    task->thread = builder_thread(builder, thread);
    task->thread_process = process;
    task->thread_pid = pid;
    return task->thread;
}

static void map_code(struct machine *machine, struct address_space *space, struct mapping mapping,
                     struct mapped_code code) {
    uint32_t *number =
        id_map_at(&machine->code_of_name[code.kind], id_pair(code.path, code.build_id));
    if (!*number) {
        VECTOR_PUSH(&machine->code, code);
        *number = (uint32_t)machine->code.len;
    }
    mapping.file = *number - 1;
    address_space_map(&machine->spaces, space, mapping);
}

static uint64_t end_of(uint64_t start, uint64_t len) {
    return start + MIN(len, UINT64_MAX - start);
}

// The image is named after a symbol, whose address stands in for the file offset. Its range is not
// to be trusted: old versions of perf stretch it over all memory.
static void map_in_kernel(struct machine *machine, struct mapping mapping, struct text path,
                          string_id build_id) {
    if (text_strip_prefix(&path, "[kernel.kallsyms]")) {
        struct text symbol =
            profile_text(machine->recording->builder->profile, intern(machine, path));
        machine->kernel_anchor = (struct kernel_anchor){symbol, mapping.file_offset};
        if (build_id)
            machine->recording->kernel_build_id = build_id;
    } else if (text_starts_with(path, "/") || text_starts_with(path, "[")) {
        struct mapped_code code = {
            .kind = CODE_MODULE, .path = intern(machine, path), .build_id = build_id};
        map_code(machine, &machine->kernel_space, mapping, code);
    }
}

static bool is_anonymous(struct text path) {
    static const char *const starts[] = {"//anon", "/dev/zero", "/anon_hugepage",
                                         "/SYSV",  "/memfd:",   "[anon",
                                         "[heap]", "[stack",    "/dev/ashmem/"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(path, starts[i]))
            return true;
    return !path.len;
}

static void map_in_process(struct machine *machine, uint32_t pid, struct mapping mapping,
                           struct text path, string_id build_id) {
    struct builder *builder = machine->recording->builder;
    struct mapped_code code = {.kind = CODE_ANONYMOUS};
    if (!is_anonymous(path)) {
        text_strip_suffix(&path, " (deleted)");
        code = (struct mapped_code){.kind = CODE_FILE,
                                    .path = intern(machine, path),
                                    .build_id = build_id,
                                    .is_generated = perf_jitted_pid(path)};
        naming_notice_mapping(builder->naming, builder->profile, pid,
                              profile_string(builder->profile, code.path));
    }
    map_code(machine, &machine_task(machine, pid)->space, mapping, code);
}

static string_id take_mmap2_fields(struct machine *machine, uint16_t misc, struct cursor *body) {
    struct text identity = cursor_take(body, MMAP2_IDENTITY_BYTES);
    cursor_u64(body); // protection and flags
    if (body->overrun || !(misc & MISC_MMAP_BUILD_ID))
        return 0;
    struct text id = text_head(text_after(identity, MMAP2_BUILD_ID_AT), (uint8_t)identity.data[0]);
    return recording_build_id(machine->recording, id);
}

static void apply_mmap(struct machine *machine, const struct record *record, struct cursor *body) {
    uint32_t pid = cursor_u32(body);
    cursor_u32(body); // the tid
    struct mapping mapping = {.start = cursor_u64(body)};
    mapping.end = end_of(mapping.start, cursor_u64(body));
    mapping.file_offset = cursor_u64(body);
    string_id build_id =
        record->type == RECORD_MMAP2 ? take_mmap2_fields(machine, record->misc, body) : 0;
    struct text path = cursor_string(body);
    enum cpu_mode mode = record_mode(record);
    if (body->overrun || mode >= MODE_HYPERVISOR || record->misc & MISC_MMAP_DATA)
        return;
    if (mode == MODE_KERNEL || pid == NO_TASK)
        map_in_kernel(machine, mapping, path, build_id);
    else
        map_in_process(machine, pid, mapping, path, build_id);
}

// A BPF program or a trampoline, which comes with its name.
static void apply_kernel_symbol(struct machine *machine, struct cursor *body) {
    struct mapping mapping = {.start = cursor_u64(body)};
    mapping.end = end_of(mapping.start, cursor_u32(body));
    cursor_u16(body); // the kind
    uint16_t flags = cursor_u16(body);
    string_id name = flags & KSYMBOL_UNREGISTERED ? 0 : intern(machine, cursor_string(body));
    map_code(machine, &machine->kernel_space, mapping,
             (struct mapped_code){.kind = CODE_KERNEL_SYMBOL, .path = name});
}

static void apply_comm(struct machine *machine, uint16_t misc, struct cursor *body) {
    uint32_t pid = cursor_u32(body);
    struct machine_task *task = machine_task(machine, cursor_u32(body));
    task->name = intern(machine, cursor_string(body));
    task->thread = 0;
    if (misc & MISC_COMM_EXEC)
        machine_task(machine, pid)->space = (struct address_space){0};
}

// Exits are not followed, since samples still come after them. A fork resets an id that is reused.
static void apply_fork(struct machine *machine, uint16_t misc, struct cursor *body) {
    uint32_t pid = cursor_u32(body);
    uint32_t parent_pid = cursor_u32(body);
    uint32_t tid = cursor_u32(body);
    uint32_t parent_tid = cursor_u32(body);
    // For a task that was already running, perf goes on to list its own name and mappings.
    if (misc & MISC_FORK_SYNTHESIZED)
        return;
    struct machine_task child = {.name = machine_task(machine, parent_tid)->name};
    if (pid != parent_pid)
        child.space =
            address_space_fork(&machine->spaces, &machine_task(machine, parent_pid)->space);
    if (tid != parent_pid)
        *machine_task(machine, tid) = child;
}

bool machine_apply(struct machine *machine, const struct record *record) {
    struct cursor body = record->body;
    if (record->type == RECORD_COMM)
        apply_comm(machine, record->misc, &body);
    else if (record->type == RECORD_FORK)
        apply_fork(machine, record->misc, &body);
    else if (record->type == RECORD_KSYMBOL)
        apply_kernel_symbol(machine, &body);
    else
        apply_mmap(machine, record, &body);
    return !body.overrun || recording_refuse_record(machine->recording, record);
}
