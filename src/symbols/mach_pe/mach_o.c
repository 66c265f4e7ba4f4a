#include "symbols/encoding.h"
#include "symbols/mach_pe/headers.h"

static const uint32_t MAGIC = 0xFEEDFACF;
static const uint32_t UNIVERSAL_MAGIC = 0xCAFEBABE;

enum {
    HEADER_BYTES = 32,
    NAME_BYTES = 16,
    UUID_BYTES = 16,
    SLICES_MAX = 16,
    SLICE_ENTRY_BYTES = 20,
    SEGMENT_TAIL_BYTES = 40, // after the address
    FILE_TYPE_DSYM = 10,
    CPU_X86_64 = 0x1000007,
    SUBTYPE_MASK = 0xFFFFFF,
    SUBTYPE_X86_64H = 8,
    SUBTYPE_ARM64E = 2,
    COMMAND_SEGMENT = 0x19,
    COMMAND_UUID = 0x1B,
    COMMAND_FUNCTION_STARTS = 0x26,
};

static bool take_name_is(struct cursor *cursor, const char *name) {
    return text_is(string_table_get(cursor_take(cursor, NAME_BYTES), 0), name);
}

static void read_segment(struct object *object, struct cursor *command) {
    if (!take_name_is(command, "__TEXT"))
        return;
    object->base = cursor_u64(command);
    cursor_take(command, SEGMENT_TAIL_BYTES);
    if (!take_name_is(command, "__text"))
        return;
    cursor_take(command, NAME_BYTES);
    object->text.start = cursor_u64(command);
    object->text.end = object->text.start + cursor_u64(command);
}

static void read_commands(struct object *object, uint64_t slice, struct cursor commands) {
    while (cursor_left(&commands)) {
        uint32_t kind = cursor_u32(&commands);
        uint64_t size = cursor_u32(&commands);
        struct cursor command = cursor_over(cursor_take(&commands, size - 2 * sizeof kind), false);
        if (kind == COMMAND_SEGMENT) {
            read_segment(object, &command);
        } else if (kind == COMMAND_UUID && !object->build_id.len) {
            bytes_to_hex(cursor_take(&command, UUID_BYTES), &object->build_id);
            buffer_printf(&object->breakpad_id, "%s0", buffer_string(&object->build_id));
        } else if (kind == COMMAND_FUNCTION_STARTS) {
            object->function_starts.start = slice + cursor_u32(&command);
            object->function_starts.end = object->function_starts.start + cursor_u32(&command);
        }
    }
}

static const char *architecture_name(uint32_t cpu, uint32_t subtype) {
    if (cpu == CPU_X86_64)
        return subtype == SUBTYPE_X86_64H ? "x86_64h" : "x86_64";
    return subtype == SUBTYPE_ARM64E ? "arm64e" : "arm64";
}

static struct object *open_slice(struct byte_source bytes, uint64_t offset) {
    LOCAL_BUFFER(loaded);
    byte_source_load(&bytes, offset, HEADER_BYTES, &loaded);
    struct cursor header = cursor_over(buffer_text(&loaded), false);
    if (cursor_u32(&header) != MAGIC)
        return NULL;
    struct object *object = NEW(struct object);
    *object = (struct object){.format = OBJECT_MACH_O, .bytes = bytes, .has_symbols = true};
    uint32_t cpu = cursor_u32(&header);
    object->architecture = architecture_name(cpu, cursor_u32(&header) & SUBTYPE_MASK);
    object->has_debug_info = cursor_u32(&header) == FILE_TYPE_DSYM;
    object->has_code = !object->has_debug_info;
    cursor_u32(&header); // the number of commands
    byte_source_load(&bytes, offset + HEADER_BYTES, cursor_u32(&header), &loaded);
    read_commands(object, offset, cursor_over(buffer_text(&loaded), false));
    return object;
}

struct object *mach_o_open(struct byte_source bytes) {
    LOCAL_BUFFER(loaded);
    byte_source_load(&bytes, 0, MIN(bytes.size, (uint64_t)(SLICES_MAX + 1) * SLICE_ENTRY_BYTES),
                     &loaded);
    struct cursor header = cursor_over(buffer_text(&loaded), true);
    if (cursor_u32(&header) != UNIVERSAL_MAGIC)
        return open_slice(bytes, 0);
    struct object *first = NULL;
    struct object **last = &first;
    for (uint32_t left = cursor_u32(&header); left && cursor_left(&header); left--) {
        struct cursor entry = cursor_over(cursor_take(&header, SLICE_ENTRY_BYTES), true);
        cursor_u64(&entry); // the processor, which the slice repeats
        if ((*last = open_slice(bytes, cursor_u32(&entry))))
            last = &(*last)->next;
    }
    return first;
}

void mach_o_add_function_ranges(const struct object *object, address_ranges *ranges) {
    struct address_range place = object->function_starts;
    LOCAL_BUFFER(loaded);
    byte_source_load(&object->bytes, place.start, place.end - place.start, &loaded);
    struct cursor steps = cursor_over(buffer_text(&loaded), false);
    uint64_t start = object->base;
    for (uint64_t step = cursor_uleb(&steps); step;) {
        start += step;
        step = cursor_uleb(&steps);
        VECTOR_PUSH(ranges,
                    (struct address_range){start, step ? start + step : object->text.end, start});
    }
}
