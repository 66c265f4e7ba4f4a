#include "symbols/elf/content.h"

#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

enum {
    EXPANSION_MAX = 1032, // the most that deflate can reach
    CHUNK_BYTES = 256 << 10,
    XZ_MEMORY_MAX = 256 << 20,
};

static bool read_packing(const struct elf_file *elf, bool legacy, struct elf_content *content) {
    LOCAL_BUFFER(bytes);
    byte_source_load(&elf->bytes, content->offset,
                     MIN(content->stored_size, ELF64_PACKING_HEADER_BYTES), &bytes);
    struct cursor header = cursor_over(buffer_text(&bytes), legacy || elf->big_endian);
    uint32_t type = ELF_COMPRESS_ZLIB;
    if (legacy) {
        cursor_take(&header, strlen("ZLIB"));
        content->size = cursor_u64(&header);
    } else {
        type = cursor_u32(&header);
        cursor_take(&header, elf->word_size - sizeof type);
        content->size = elf_word(elf, &header);
        elf_word(elf, &header);
    }
    content->packing = type == ELF_COMPRESS_ZSTD ? PACKING_ZSTD : PACKING_ZLIB;
    content->offset += bytes.len - cursor_left(&header);
    content->stored_size -= bytes.len - cursor_left(&header);
    return !header.overrun && (type == ELF_COMPRESS_ZLIB || type == ELF_COMPRESS_ZSTD) &&
           content->size / EXPANSION_MAX <= content->stored_size;
}

bool elf_content_find(const struct elf_file *elf, const struct elf_section *section,
                      struct elf_content *content) {
    *content = (struct elf_content){PACKING_NONE, section->offset, section->size, section->size};
    if (section->type == ELF_SHT_NOBITS ||
        !byte_source_has(&elf->bytes, section->offset, section->size))
        return false;
    bool legacy = text_starts_with(section->name, ".zdebug");
    return !(legacy || section->flags & ELF_SHF_COMPRESSED) || read_packing(elf, legacy, content);
}

static bool read_zlib(const struct elf_file *elf, const struct elf_content *content, char *out,
                      elf_progress *progress, void *context) {
    OWNED struct inflate_state *state = NEW(struct inflate_state);
    OWNED uint8_t *chunk = NEW_ARRAY(uint8_t, CHUNK_BYTES);
    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_out = (uint8_t *)out;
    for (uint64_t taken = 0, made = 0;;) {
        if (!state->avail_in) {
            state->next_in = chunk;
            state->avail_in = (uint32_t)MIN(content->stored_size - taken, CHUNK_BYTES);
            if (!byte_source_read(&elf->bytes, content->offset + taken, chunk, state->avail_in))
                return false;
            taken += state->avail_in;
        }
        uint32_t offered = state->avail_in;
        uint32_t room = state->avail_out = (uint32_t)MIN(content->size - made, INT32_MAX);
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return false;
        made += room - state->avail_out;
        if (progress && made)
            progress(context, made);
        if (state->block_state == ISAL_BLOCK_FINISH)
            return made == content->size;
        if (state->avail_in == offered && state->avail_out == room)
            return false;
    }
}

static bool read_zstd(const struct elf_file *elf, const struct elf_content *content, char *out) {
    LOCAL_BUFFER(packed);
    return byte_source_load(&elf->bytes, content->offset, content->stored_size, &packed) &&
           ZSTD_decompress(out, content->size, packed.data, packed.len) == content->size;
}

bool elf_content_read(const struct elf_file *elf, const struct elf_content *content, char *out,
                      elf_progress *progress, void *context) {
    if (content->packing == PACKING_NONE)
        return byte_source_read(&elf->bytes, content->offset, out, content->size);
    return content->packing == PACKING_ZLIB ? read_zlib(elf, content, out, progress, context)
                                            : read_zstd(elf, content, out);
}

bool elf_section_load(const struct elf_file *elf, const struct elf_section *section,
                      struct buffer *out) {
    struct elf_content content;
    if (section && elf_content_find(elf, section, &content) &&
        elf_content_read(elf, &content, bytes_allocate(out, content.size), NULL, NULL))
        return true;
    buffer_free(out);
    return false;
}

bool elf_load_mini_debug_info(const struct elf_file *elf, struct buffer *out) {
    LOCAL_BUFFER(packed);
    if (!elf_section_load(elf, elf_section_named(elf, ".gnu_debugdata"), &packed))
        return false;
    OWNED char *chunk = NEW_ARRAY(char, CHUNK_BYTES);
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_stream_decoder(&stream, XZ_MEMORY_MAX, 0);
    stream.next_in = (const uint8_t *)packed.data;
    stream.avail_in = packed.len;
    while (status == LZMA_OK && out->len / EXPANSION_MAX <= packed.len) {
        stream.next_out = (uint8_t *)chunk;
        stream.avail_out = CHUNK_BYTES;
        status = lzma_code(&stream, LZMA_FINISH);
        buffer_add(out, (struct text){chunk, CHUNK_BYTES - stream.avail_out});
    }
    lzma_end(&stream);
    return status == LZMA_STREAM_END;
}
