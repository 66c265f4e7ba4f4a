#include "symbols/jit/perf_map.h"

#include "base/words.h"

uint32_t perf_map_pid(struct text path) {
    struct text name = text_base_name(path);
    if (!text_strip_suffix(&name, ".gz"))
        text_strip_suffix(&name, ".zst");
    uint64_t pid;
    bool named = (text_strip_prefix(&name, "perf-") || text_strip_prefix(&name, "jit-symbols-")) &&
                 text_strip_suffix(&name, ".map") && text_to_u64(name, &pid) && pid <= UINT32_MAX;
    return named ? (uint32_t)pid : 0;
}

uint32_t perf_jitted_pid(struct text path) {
    struct text name = text_base_name(path), digits;
    uint64_t pid;
    bool named = text_strip_prefix(&name, "jitted-") && text_split(&name, '-', &digits) &&
                 text_to_u64(digits, &pid) && pid <= UINT32_MAX;
    return named ? (uint32_t)pid : 0;
}

static bool take_hex(struct text *rest, uint64_t *value) {
    return text_to_hex(text_take_word(rest), value);
}

static bool add_line(struct code_map *map, struct text line) {
    struct code_piece piece = {0};
    if (!take_hex(&line, &piece.start) || !take_hex(&line, &piece.size) || !line.len)
        return false;
    piece.name = string_pool_intern(&map->strings, text_trim(line));
    VECTOR_PUSH(&map->pieces, piece);
    return true;
}

bool perf_map_read(struct input *in, struct code_map *map) {
    map->pid = perf_map_pid(text_of(in->path));
    for (struct text line; input_line(in, &line);) {
        line = text_trim(line);
        if (line.len && !add_line(map, line))
            skipped_lines_add(&map->skipped, in->line_number);
    }
    if (map->skipped.count && !map->pieces.len)
        return error_set(in->err, STATUS_BAD_INPUT,
                         "%s: line %" PRIu64 ": neither a jitdump nor a perf map, whose lines are "
                         "'START SIZE name' in hexadecimal",
                         in->path, map->skipped.first);
    return true;
}
