// The targets that read what comes with a profile: names, maps and dumps.
#include "names/url.h"
#include "symbols/disasm/asm_dump.h"
#include "symbols/jit/code_map.h"
#include "symbols/jit/jitdump.h"
#include "symbols/kernel/kernel.h"
#include "symbols/sidecar.h"
#include "symbols/source_map/originals.h"
#include "targets.h"

#define OPEN_INPUT(in, bytes)                                                                      \
    struct error in##_error = {0};                                                                 \
    SCOPED(input_drop)                                                                             \
    struct input *in = input_from_memory("input", bytes, &fuzz_input_options, &in##_error)

// Profiles whose addresses are those of the seeds.
static const char unnamed_jit[] = "app 7/7 0.000000015: 1 cycles:\n"
                                  "\t1010 [unknown] (/tmp/perf-7.map)\n"
                                  "\t1041 [unknown] (/tmp/perf-7.map)\n"
                                  "\t2004 [unknown] (/tmp/perf-7.map)\n\n";
static const char unnamed_kernel[] = "app 7/7 1.0: 1 cycles:\n"
                                     "\tffffffffc0001008 [unknown] ([snd_pcm])\n"
                                     "\tffffffff81000210 [unknown] ([kernel.kallsyms])\n\n";

static bool check_outcome(const struct input *in, bool accepted) {
    REQUIRE(accepted != error_is_set(in->err));
    return accepted;
}

// The name and the addresses are those of the seeds.
bool fuzz_sidecar(const char *name, struct text bytes) {
    (void)name;
    OPEN_INPUT(in, bytes);
    SCOPED(sidecar_drop) struct sidecar *sidecar = sidecar_read(in);
    if (!check_outcome(in, sidecar))
        return false;
    sidecar_find(sidecar, build_ids_of(text_of("3e0a"), text_of("3E0A0")), text_of("app"));
    const struct sidecar_library *library =
        sidecar_find(sidecar, build_ids_of(text_of(""), text_of("")), text_of("app"));
    for (int by_symbol = 0; library && by_symbol < 2; by_symbol++) {
        SCOPED(code_lookup_free) struct code_lookup lookup = {0};
        for (uint64_t address = 0x1000; address <= 0x2000; address += 0x10)
            code_lookup_add(&lookup, address);
        sidecar_lookup(sidecar, library, &lookup, by_symbol);
        VECTOR_EACH (answer, &lookup.answers) {
            REQUIRE(!answer->function || answer->function->name);
        }
    }
    return true;
}

static void check_piece(const struct code_map *map, const struct code_piece *piece) {
    REQUIRE(piece->name < string_pool_count(&map->strings));
    uint64_t size = MIN(piece->size, UINT64_MAX - piece->start); // addresses do not wrap around
    uint64_t address = piece->start + size / 2;
    const struct code_piece *found = code_map_find(map, address);
    REQUIRE(!size || (found && address - found->start < found->size));
    code_map_find_at(map, address, piece->time);
    code_map_is_reused(map, address);
    const struct code_line *line = found ? code_piece_line(found, address) : NULL;
    REQUIRE(!line || line->file < string_pool_count(&map->strings));
}

bool fuzz_code_map(const char *name, struct text bytes) {
    OPEN_INPUT(in, bytes);
    if (jitdump_sniff(in) != (strcmp(name, "jitdump") == 0))
        return false;
    SCOPED(code_map_drop) struct code_map *map = code_map_read(in);
    if (!check_outcome(in, map))
        return false;
    SCOPED(warnings_free) struct warnings warnings = {0};
    code_map_warn(map, &warnings);
    VECTOR_EACH (piece, &map->pieces) {
        check_piece(map, piece);
    }
    SCOPED(fuzz_file_close) struct fuzz_file file = fuzz_file_of(bytes);
    const char *path = file.path;
    fuzz_name_frames(text_of(unnamed_jit),
                     &(struct symbol_options){.jit_maps = {.items = &path, .len = 1}});
    return map->pieces.len > 0;
}

bool fuzz_asm_dump(const char *name, struct text bytes) {
    (void)name;
    OPEN_INPUT(in, bytes);
    SCOPED(asm_dump_free) struct asm_dump dump = {0};
    if (!check_outcome(in, asm_dump_read(in, &dump)))
        return false;
    VECTOR_EACH (function, &dump.functions) {
        REQUIRE(asm_dump_function(&dump, function->start, function->name) == function);
        REQUIRE(function->first + function->count <= dump.instructions.len);
        for (size_t i = function->first; i < function->first + function->count; i++)
            asm_dump_instruction(&dump, function,
                                 function->start + dump.instructions.items[i].offset);
    }
    return dump.functions.len > 0;
}

bool fuzz_kallsyms(const char *name, struct text bytes) {
    (void)name;
    OPEN_INPUT(in, bytes);
    SCOPED(kallsyms_free) struct kallsyms table = {0};
    if (!check_outcome(in, kallsyms_read(&table, in)))
        return false;
    SCOPED(fuzz_file_close) struct fuzz_file file = fuzz_file_of(bytes);
    fuzz_name_frames(text_of(unnamed_kernel), &(struct symbol_options){.kallsyms = file.path});
    return table.symbols.len;
}

static void check_segment(struct originals *originals, const struct script *script,
                          const struct segment *segment) {
    const struct source_map *map = originals->map;
    REQUIRE(segment->source <= map->sources.len && segment->name <= map->names.len);
    const struct segment *found = source_map_at(map, segment->generated);
    REQUIRE(!found || position_compare(found->generated, segment->generated) == 0);
    REQUIRE(!segment->source || source_map_line(map, segment->generated.line));
    LOCAL_BUFFER(text);
    for (uint32_t beyond = 0; beyond < 2; beyond++) {
        struct generated_function function = {text_of(beyond ? "a" : ""), segment->generated};
        function.start.column += beyond;
        script_has_function(script, function);
        REQUIRE(originals_find(originals, script, function, &text).source <= map->sources.len);
        REQUIRE(originals_find(originals, NULL, function, &text).source <= map->sources.len);
    }
    if (segment->source)
        url_resolve(&text, map->file, map->sources.items[segment->source - 1].path);
}

// The bytes are a map, or a script with one inside. Either way they also stand for its script.
bool fuzz_source_map(const char *name, struct text bytes) {
    (void)name;
    SCOPED(fuzz_file_close) struct fuzz_file file = fuzz_file_of(bytes);
    SCOPED(script_free) struct script script = {0};
    REQUIRE(script_open(&script, file.path) && script_load(&script));
    LOCAL_BUFFER(inside);
    OPEN_INPUT(in, data_url_decode(script.map_url, &inside) ? buffer_text(&inside) : bytes);
    SCOPED(source_map_free) struct source_map map = {0};
    if (!check_outcome(in, source_map_read(&map, in)))
        return false;
    script_misfit(&script, &map);
    SCOPED(originals_free) struct originals originals = {.map = &map, .map_path = "input"};
    VECTOR_EACH (segment, &map.segments) {
        check_segment(&originals, &script, segment);
    }
    return true;
}
