#include "read/heaps/dump.h"

#include "base/words.h"

struct dump_place {
    uint64_t address;
    frame_id frame; // 0 while only the address is known
};

struct dump dump_start(struct input *in, struct builder *builder) {
    struct dump dump = {.in = in, .builder = builder};
    stack_tree_init(&dump.tree);
    VECTOR_EXTEND(&dump.places, 1);
    return dump;
}

void dump_free(struct dump *dump) {
    vector_free(&dump->entries);
    stack_tree_free(&dump->tree);
    vector_free(&dump->places);
    id_map_free(&dump->place_of_address);
    id_map_free(&dump->place_of_frame);
    id_map_free(&dump->entry_of_stack);
    vector_free(&dump->path);
    space_pool_free(&dump->pool);
    vector_free(&dump->mapped_paths);
}

static void push(struct dump *dump, uint32_t *known, struct dump_place place) {
    if (!*known) {
        *known = (uint32_t)dump->places.len;
        VECTOR_PUSH(&dump->places, place);
    }
    VECTOR_PUSH(&dump->path, *known);
}

void dump_push_address(struct dump *dump, uint64_t address) {
    push(dump, id_map_at(&dump->place_of_address, address),
         (struct dump_place){.address = address});
}

void dump_push_frame(struct dump *dump, frame_id frame) {
    push(dump, id_map_at(&dump->place_of_frame, frame), (struct dump_place){.frame = frame});
}

void dump_add(struct dump *dump, const struct heap_amounts *amounts) {
    stack_id stack = 0;
    for (size_t at = dump->path.len; at-- > 0;)
        stack = stack_tree_child(&dump->tree, stack, dump->path.items[at]);
    uint32_t *number = id_map_at(&dump->entry_of_stack, stack);
    if (!*number) {
        VECTOR_PUSH(&dump->entries, (struct dump_entry){.stack = stack, .depth = dump->path.len});
        *number = (uint32_t)dump->entries.len;
    }
    for (size_t i = 0; i < COUNT_OF(amounts->of); i++)
        dump->entries.items[*number - 1].amounts.of[i] += amounts->of[i];
    dump_drop_stack(dump);
}

// A line of /proc/PID/maps, or the brief "START-END: PATH".
static bool read_mapping(struct dump *dump, struct text line) {
    struct mapping mapping = {0};
    struct text start, end = text_take_word(&line);
    bool is_brief = text_strip_suffix(&end, ":");
    if (!text_split(&end, '-', &start) || !text_to_hex(start, &mapping.start) || !end.data ||
        !text_to_hex(end, &mapping.end))
        return false;
    if (!is_brief) {
        text_take_word(&line); // permissions
        if (!text_to_hex(text_take_word(&line), &mapping.file_offset))
            return false;
        text_take_word(&line);          // device
        if (!text_take_word(&line).len) // inode
            return false;
    }
    struct text path = text_trim(line);
    if (path.len && (path.data[0] != '[' || text_is(path, "[vdso]"))) {
        mapping.file = (uint32_t)dump->mapped_paths.len;
        VECTOR_PUSH(&dump->mapped_paths, builder_string(dump->builder, path));
        address_space_map(&dump->pool, &dump->space, mapping);
    }
    return true;
}

void dump_read_other_line(struct dump *dump, struct text line) {
    struct text rest = line;
    struct text first = text_take_word(&rest);
    bool is_heading = text_is(first, "MAPPED_LIBRARIES:") || text_find(line, "--- Memory map:");
    bool is_setting = text_has_any(first, "="); // such as "build=/path"
    if (is_heading || read_mapping(dump, line))
        dump->has_map = true;
    else if (first.len && !is_setting)
        skipped_lines_add(&dump->skipped, dump->in->line_number);
}

static frame_id frame_of_address(struct dump *dump, uint64_t address) {
    struct builder *builder = dump->builder;
    struct frame frame = {.address = address};
    frame.address_kind = address ? ADDRESS_ABSOLUTE : ADDRESS_NONE;
    const struct mapping *mapping = address_space_find(&dump->pool, &dump->space, address);
    if (mapping) {
        string_id path = dump->mapped_paths.items[mapping->file];
        frame.library = heap_library(builder, profile_text(builder->profile, path));
    }
    if (mapping && frame.library) {
        frame.address_kind = ADDRESS_FILE_OFFSET;
        frame.address = address - mapping->start + mapping->file_offset;
    }
    return builder_frame(builder, frame);
}

void dump_finish(struct dump *dump) {
    OWNED stack_id *stacks = NEW_ZEROED(stack_id, dump->tree.nodes.len);
    for (size_t id = 1; id < dump->tree.nodes.len; id++) {
        struct stack_node node = dump->tree.nodes.items[id];
        struct dump_place *place = &dump->places.items[node.frame];
        place->frame = place->frame ? place->frame : frame_of_address(dump, place->address);
        stacks[id] = builder_stack(dump->builder, stacks[node.parent], place->frame);
    }
    VECTOR_EACH (entry, &dump->entries) {
        entry->stack = stacks[entry->stack];
    }
    if (dump->skipped.count)
        builder_warn(dump->builder, "skipped-lines",
                     SKIPPED_LINES_FORMAT "; give the file as the profiler wrote it",
                     SKIPPED_LINES_ARG(dump->skipped));
}
