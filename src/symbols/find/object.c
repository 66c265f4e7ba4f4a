#include "symbols/find/object.h"

#include "symbols/mach_pe/headers.h"

#include <strings.h>

enum {
    GUID_BYTES = 16,
    HASHED_CODE_BYTES = 4096,
    PERF_ID_DIGITS = 40, // perf pads a shorter build id with zeros, and cuts a longer one
};

void guid_to_hex(struct text guid, bool big_endian, struct buffer *out) {
    struct cursor fields = cursor_over(guid, big_endian);
    buffer_printf(out, "%08x", cursor_u32(&fields));
    for (int i = 0; i < 2; i++)
        buffer_printf(out, "%04x", cursor_u16(&fields));
    bytes_to_hex(cursor_take(&fields, GUID_BYTES / 2), out);
}

// A Breakpad id is the first 16 bytes of the build id. Without one, it is the first page of .text,
// XORed together in pieces of 16 bytes.
static void make_breakpad_id(struct object *object) {
    const struct elf_file *elf = object->elf;
    const struct elf_section *text = elf_section_named(elf, ".text");
    LOCAL_BUFFER(code);
    if (!elf->build_id.len &&
        !(text &&
          byte_source_load(&elf->bytes, text->offset, MIN(text->size, HASHED_CODE_BYTES), &code)))
        return;
    char guid[GUID_BYTES] = {0};
    for (size_t i = 0; i < code.len; i++)
        guid[i % GUID_BYTES] = (char)(guid[i % GUID_BYTES] ^ code.data[i]);
    for (size_t i = 0; i < MIN(elf->build_id.len / 2, GUID_BYTES); i++)
        guid[i] = (char)(char_hex_value(elf->build_id.data[2 * i]) * 16 +
                         char_hex_value(elf->build_id.data[2 * i + 1]));
    guid_to_hex((struct text){guid, sizeof guid}, elf->big_endian, &object->breakpad_id);
    buffer_add_char(&object->breakpad_id, '0');
}

struct object *object_open(struct byte_source bytes) {
    struct elf_file *elf = elf_file_open(bytes);
    if (!elf) {
        struct object *object = mach_o_open(bytes);
        return object ? object : pe_open(bytes);
    }
    struct object *object = NEW(struct object);
    *object = (struct object){.format = OBJECT_ELF,
                              .bytes = bytes,
                              .base = elf->segments.len ? elf->segments.items[0].address : 0,
                              .has_code = elf->has_code,
                              .has_symbols = elf_section_of_type(elf, ELF_SHT_SYMTAB),
                              .has_debug_info =
                                  !elf->relocatable && elf_section_named(elf, ".debug_info"),
                              .elf = elf};
    buffer_add(&object->build_id, buffer_text(&elf->build_id));
    make_breakpad_id(object);
    return object;
}

void object_drop(struct object **handle) {
    for (struct object *object; (object = *handle);) {
        *handle = object->next;
        elf_file_drop(&object->elf);
        buffer_free(&object->build_id);
        buffer_free(&object->breakpad_id);
        memory_free(object);
    }
}

static bool is_all_zeros(struct text hex) {
    while (text_strip_prefix(&hex, "0"))
        continue;
    return !hex.len;
}

static struct text usable_id(struct text hex) {
    for (size_t i = 0; i < hex.len; i++)
        if (char_hex_value(hex.data[i]) < 0)
            return text_of("");
    return is_all_zeros(hex) ? text_of("") : hex;
}

struct build_ids build_ids_of(struct text build_id, struct text breakpad_id) {
    return (struct build_ids){usable_id(build_id), usable_id(breakpad_id)};
}

bool hex_equal(struct text a, struct text b) {
    return a.len == b.len && strncasecmp(a.data, b.data, a.len) == 0;
}

bool object_is_build(const struct object *object, struct build_ids ids) {
    struct text own = buffer_text(&object->build_id);
    if (!ids.build_id.len)
        return ids.breakpad_id.len && hex_equal(buffer_text(&object->breakpad_id), ids.breakpad_id);
    if (ids.build_id.len != PERF_ID_DIGITS)
        return hex_equal(own, ids.build_id);
    own = text_head(own, PERF_ID_DIGITS);
    return hex_equal(own, text_head(ids.build_id, own.len)) &&
           is_all_zeros(text_after(ids.build_id, own.len));
}
