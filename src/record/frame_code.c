#include "record/frame_code.h"

#include "symbols/binary.h"

enum { PROLOGUE_BYTES = 48, INSTRUCTION_BYTES_MAX = 7, CALL = 0xE8 };

// The search ends at what may be a call, since from there on the stack grows for arguments.
static uint32_t find_local_bytes(struct text code) {
    for (; code.len >= INSTRUCTION_BYTES_MAX && (uint8_t)code.data[0] != CALL;
         code = text_after(code, 1)) {
        struct text rest = code;
        int32_t bytes = 0;
        if (text_strip_prefix(&rest, "\x48\x83\xEC")) // sub $8-bit, %rsp
            bytes = (uint8_t)rest.data[0];
        else if (text_strip_prefix(&rest, "\x48\x81\xEC")) // sub $32-bit, %rsp
            memcpy(&bytes, rest.data, sizeof bytes);
        else if (text_starts_with(rest, "\x48\x83\xC4\x80")) // add $-128, %rsp
            bytes = -INT8_MIN;
        if (bytes > 0)
            return (uint32_t)bytes;
    }
    return 0;
}

// Also sets the frame's virtual address. NULL if its code is not at hand.
static struct binary *binary_of(struct naming *naming, const struct profile *profile,
                                const struct frame *frame, uint64_t *address) {
    struct binary *binary = symbolizer_binary(naming->symbolizer, profile, frame->library);
    *address = frame->address;
    bool is_found = binary && binary->files.code && frame->address_kind == ADDRESS_FILE_OFFSET &&
                    binary_virtual_address(binary, ADDRESS_FILE_OFFSET, address);
    return is_found ? binary : NULL;
}

uint32_t frame_code_local_bytes(struct naming *naming, const struct profile *profile,
                                frame_id frame) {
    uint64_t address, offset = profile->frames.items[frame].address;
    struct binary *binary = binary_of(naming, profile, &profile->frames.items[frame], &address);
    if (!binary)
        return 0;
    struct address_range function = binary_function_extent(binary, address);
    uint64_t into = address - function.start;
    char code[PROLOGUE_BYTES];
    size_t len = MIN(sizeof code, into + INSTRUCTION_BYTES_MAX);
    bool is_read = range_holds(function, address) &&
                   byte_source_read(&binary->files.code->bytes, offset - into, code, len);
    return is_read ? find_local_bytes((struct text){code, len}) : 0;
}

enum stack_start frame_code_start(struct naming *naming, const struct profile *profile,
                                  frame_id frame) {
    static const char *const go_starts[] = {
        "runtime.goexit.",     "runtime.goexit+", "runtime.mstart",
        "runtime.rt0_go",      "runtime.mcall",   "runtime.morestack",
        "runtime.systemstack", "runtime.clone",   "runtime.sigtramp"};
    const struct frame *place = &profile->frames.items[frame];
    if (text_starts_with(text_of(profile_library_name(profile, place->library)), "ld-linux"))
        return START_LOADER;
    uint64_t address;
    struct binary *binary = binary_of(naming, profile, place, &address);
    const struct elf_file *elf = binary ? binary->files.code->elf : NULL;
    LOCAL_BUFFER(name);
    if (elf && elf_section_named(elf, ".go.buildinfo"))
        binary_describe_address(binary, address, &name);
    for (size_t i = 0; i < COUNT_OF(go_starts); i++)
        if (text_starts_with(buffer_text(&name), go_starts[i]))
            return START_GO;
    return START_NONE;
}
