#include "record/prologue.h"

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

uint32_t prologue_local_bytes(struct naming *naming, const struct profile *profile, frame_id id) {
    const struct frame *frame = &profile->frames.items[id];
    struct binary *binary = symbolizer_binary(naming->symbolizer, profile, frame->library);
    uint64_t address = frame->address;
    if (!binary || !binary->files.code || frame->address_kind != ADDRESS_FILE_OFFSET ||
        !binary_virtual_address(binary, ADDRESS_FILE_OFFSET, &address))
        return 0;
    struct address_range function = binary_function_extent(binary, address);
    uint64_t into = address - function.start;
    char code[PROLOGUE_BYTES];
    size_t len = MIN(sizeof code, into + INSTRUCTION_BYTES_MAX);
    bool is_read = range_holds(function, address) &&
                   byte_source_read(&binary->files.code->bytes, frame->address - into, code, len);
    return is_read ? find_local_bytes((struct text){code, len}) : 0;
}
