#include "read/chrome/node_file_name.h"

thread_id node_file_thread(struct builder *builder) {
    enum { DATE, TIME, PID, THREAD, SEQUENCE, NUMBERS };
    struct text rest = text_base_name(text_of(builder->path)), parts[NUMBERS];
    if (builder->options->ignores_file_names ||
        (!text_strip_prefix(&rest, "CPU.") && !text_strip_prefix(&rest, "Heap.")))
        return 0;
    uint64_t numbers[NUMBERS];
    for (size_t i = 0; i < NUMBERS; i++)
        if (!text_split(&rest, '.', &parts[i]) || !text_to_u64(parts[i], &numbers[i]))
            return 0;
    // Across files, threads are told apart by name alone.
    LOCAL_BUFFER(name);
    if (numbers[THREAD])
        buffer_printf(&name, "worker %" PRIu64, numbers[THREAD]);
    else
        buffer_add_string(&name, "main");
    struct thread thread = {.name = builder_string(builder, buffer_text(&name))};
    thread.tid = builder_string(builder, parts[THREAD]);
    thread.pid = builder_string(builder, parts[PID]);
    return builder_thread(builder, thread);
}
