#include "read/pprof/locations.h"

#include "names/anonymous.h"

// One byte of a sample can name a location with any number of inlined lines. Real files stay far
// below this many frames for each of their bytes.
enum { FRAMES_PER_BYTE_MAX = 64 };

// Copying in blocks spares a branch on the number of lines, which cannot be predicted.
enum { FRAMES_PER_COPY = 4 };

enum verdict { VERDICT_UNKNOWN, VERDICT_KEEP, VERDICT_DROP };

struct pprof_mapping {
    library_id library;
    uint64_t start, limit, offset;
};

// Go's own build ids are not hexadecimal, and match no note that binaries are found by.
static string_id read_build_id(struct builder *builder, struct text spelled) {
    LOCAL_BUFFER(lower);
    for (size_t i = 0; i < spelled.len; i++) {
        if (char_hex_value(spelled.data[i]) < 0)
            return 0;
        buffer_add_char(&lower, (char)(spelled.data[i] | 0x20));
    }
    return builder_string(builder, buffer_text(&lower));
}

static library_id add_library(struct builder *builder, struct text path, struct text build_id,
                              uint64_t start) {
    text_strip_suffix(&path, " (deleted)");
    struct text name = text_base_name(path);
    struct library library = {.build_id = read_build_id(builder, build_id)};
    if (text_starts_with(path, "//anon") || (!name.len && !library.build_id))
        return 0;
    if (text_starts_with(path, "[kernel.kallsyms]")) {
        name = text_of("[kernel.kallsyms]"); // perf appends the symbol that it relocates by
        library.kind = LIBRARY_KERNEL;
    } else if (address_is_kernel(start)) {
        library.kind = LIBRARY_KERNEL;
    } else if (perf_map_pid(name)) {
        library.kind = LIBRARY_JIT;
        library.pid = perf_map_pid(name);
    }
    library.name = name.len ? builder_string(builder, name) : library.build_id;
    library.path = builder_string(builder, path);
    return profile_add_library(builder->profile, library);
}

// A mapping that the file lacks counts as none, as it does for pprof itself.
static struct pprof_mapping find_mapping(struct pprof_locations *locations, struct pprof_row *row) {
    if (!row)
        return (struct pprof_mapping){0};
    if (!row->result) {
        uint64_t fields[MAPPING_FIELDS];
        pprof_numbers(locations->file, row->message, fields, COUNT_OF(fields));
        struct text path = pprof_string(locations->file, fields[MAPPING_PATH], row->message);
        struct text id = pprof_string(locations->file, fields[MAPPING_BUILD_ID], row->message);
        struct pprof_mapping mapping = {
            add_library(locations->builder, path, id, fields[MAPPING_START]), fields[MAPPING_START],
            fields[MAPPING_LIMIT], fields[MAPPING_OFFSET]};
        VECTOR_PUSH(&locations->mappings, mapping);
        row->result = (uint32_t)locations->mappings.len;
    }
    return locations->mappings.items[row->result - 1];
}

static struct frame place_address(const struct profile *profile, struct pprof_mapping mapping,
                                  uint64_t address) {
    enum library_kind kind = profile->libraries.items[mapping.library].kind;
    struct frame frame = {.library = mapping.library, .address = address};
    frame.address_kind = address ? ADDRESS_ABSOLUTE : ADDRESS_NONE;
    if (kind == LIBRARY_KERNEL || (!mapping.library && address_is_kernel(address)))
        frame.flags = FRAME_KERNEL;
    else if (kind == LIBRARY_JIT)
        frame.flags = FRAME_JIT;
    if (frame.flags || !mapping.library || !address)
        return frame;
    if (!mapping.start && !mapping.offset && (!mapping.limit || mapping.limit == UINT64_MAX)) {
        frame.address_kind = ADDRESS_VIRTUAL;
    } else if (address >= mapping.start && address < mapping.limit) {
        frame.address_kind = ADDRESS_FILE_OFFSET;
        frame.address = address - mapping.start + mapping.offset;
    }
    return frame;
}

static uint32_t line_number(uint64_t number) {
    return number <= INT32_MAX ? (uint32_t)number : 0;
}

static bool read_position(struct text system_name, struct function *function) {
    struct text column;
    uint64_t number;
    if (!text_strip_prefix(&system_name, PPROF_POSITION_PREFIX) ||
        !text_split(&system_name, ':', &column) || !text_to_u64(column, &number))
        return false;
    function->column = line_number(number);
    return text_to_u64(system_name, &function->code_start);
}

// Names of other languages must not lose what looks like a native compiler's suffix.
static string_id add_name(const struct pprof_locations *locations, struct text name) {
    bool native = text_starts_with(name, "_") || text_find(name, "::");
    return native && !locations->names_are_final ? builder_native_name(locations->builder, name)
                                                 : builder_string(locations->builder, name);
}

// 0 for a function with neither name nor file, which says no more than the address does.
static function_id read_function(struct pprof_locations *locations, struct text message,
                                 library_id library) {
    const struct pprof_file *file = locations->file;
    uint64_t fields[FUNCTION_FIELDS];
    pprof_numbers(file, message, fields, COUNT_OF(fields));
    struct text name = pprof_name(file, fields[FUNCTION_NAME], message);
    struct text path = pprof_string(file, fields[FUNCTION_FILE], message);
    struct text system_name = pprof_string(file, fields[FUNCTION_SYSTEM_NAME], message);
    if (!name.len)
        name = system_name;
    if (!name.len && !path.len)
        return 0;
    if (!name.len)
        name = text_of("(anonymous)");
    struct function function = {.name = add_name(locations, name),
                                .library = library,
                                .line = line_number(fields[FUNCTION_START_LINE])};
    function.by_position = locations->names_are_final ? read_position(system_name, &function)
                                                      : name_is_anonymous(name);
    function.has_start = !name_is_unique_in_file(name, path);
    function.file = builder_source_path(locations->builder, path);
    return profile_add_function(locations->builder->profile, function);
}

static struct site read_line(struct pprof_locations *locations, struct text message,
                             library_id library) {
    struct profile *profile = locations->builder->profile;
    uint64_t fields[LINE_FIELDS];
    pprof_numbers(locations->file, message, fields, COUNT_OF(fields));
    struct pprof_row *row = pprof_table_find(&locations->file->functions, fields[LINE_FUNCTION]);
    if (!row && fields[LINE_FUNCTION])
        pprof_fail(locations->file, message, "function %" PRIu64 " is used but not defined",
                   fields[LINE_FUNCTION]);
    if (row && !row->result)
        row->result = read_function(locations, row->message, library);
    if (!row || !row->result)
        return (struct site){0};
    struct function function = profile->functions.items[row->result];
    function.library = library; // a function of the file may serve several mappings
    return (struct site){profile_add_function(profile, function), function.file,
                         line_number(fields[LINE_NUMBER])};
}

static void read_location(struct pprof_locations *locations, struct pprof_row *row) {
    uint64_t fields[LOCATION_FIELDS];
    pprof_numbers(locations->file, row->message, fields, COUNT_OF(fields));
    uint64_t mapping_id = fields[LOCATION_MAPPING];
    struct pprof_row *mapping =
        mapping_id ? pprof_table_find(&locations->file->mappings, mapping_id) : NULL;
    struct frame frame = place_address(locations->builder->profile,
                                       find_mapping(locations, mapping), fields[LOCATION_ADDRESS]);
    locations->lines.len = 0;
    struct cursor cursor = cursor_over(row->message, false);
    for (struct protobuf_field field; protobuf_next(&cursor, &field);)
        if (field.number == LOCATION_LINE)
            VECTOR_PUSH(&locations->lines, field.bytes);

    row->result = (uint32_t)locations->frames.len;
    for (size_t i = locations->lines.len; i-- > 0;) {
        frame.site = read_line(locations, locations->lines.items[i], frame.library);
        if (!frame.site.function)
            continue;
        VECTOR_PUSH(&locations->frames, builder_frame(locations->builder, frame));
        frame.flags |= FRAME_INLINED;
    }
    if (locations->frames.len == row->result)
        VECTOR_PUSH(&locations->frames, builder_frame(locations->builder, frame));
    row->result_count = (uint32_t)locations->frames.len - row->result;
    VECTOR_RESERVE(&locations->frames, locations->frames.len + FRAMES_PER_COPY);
}

// What drop_frames is matched against: no leading dot, as PowerPC has, and no argument list.
static struct text bare_name(struct text name) {
    text_strip_prefix(&name, ".");
    for (struct text rest = name; rest.len;) {
        if (text_strip_prefix(&rest, "(anonymous namespace)") ||
            text_strip_prefix(&rest, "operator()"))
            continue;
        if (rest.data[0] == '(')
            return text_between(name.data, rest.data);
        rest = text_after(rest, 1);
    }
    return name;
}

static bool is_dropped(struct pprof_locations *locations, frame_id frame) {
    const struct profile *profile = locations->builder->profile;
    struct error *err = locations->builder->err;
    function_id function = profile->frames.items[frame].site.function;
    VECTOR_EXTEND(&locations->verdicts, (size_t)function + 1);
    uint8_t *verdict = &locations->verdicts.items[function];
    if (function && *verdict == VERDICT_UNKNOWN) {
        struct text name = bare_name(text_of(profile_function_name(profile, function)));
        bool dropped = regex_matches(locations->drop, name, err) &&
                       !(locations->keep && regex_matches(locations->keep, name, err));
        *verdict = dropped ? VERDICT_DROP : VERDICT_KEEP;
    }
    return *verdict == VERDICT_DROP;
}

// Matches at the root stay, so that no stack becomes empty.
static void drop_frames(struct pprof_locations *locations, u32_vector *path, size_t start) {
    size_t kept = start;
    while (kept < path->len && is_dropped(locations, path->items[kept]))
        kept++;
    while (kept < path->len && !is_dropped(locations, path->items[kept]))
        kept++;
    path->len = kept;
}

bool pprof_locations_expand(struct pprof_locations *locations, const u64_vector *ids,
                            struct text sample, u32_vector *path) {
    size_t start = path->len;
    size_t len = start;
    for (size_t i = ids->len; i-- > 0;) {
        struct pprof_row *row = pprof_table_find(&locations->file->locations, ids->items[i]);
        if (UNLIKELY(!row))
            return pprof_fail(locations->file, sample,
                              "location %" PRIu64 " is used but not defined", ids->items[i]);
        if (UNLIKELY(!row->result_count))
            read_location(locations, row);
        size_t count = row->result_count;
        if (UNLIKELY(len - start + count > locations->frames_allowed))
            return pprof_fail(locations->file, sample,
                              "inlined lines make the stacks too deep" LIMIT_HINT("stack-depth"),
                              locations->builder->options->input.limits.stack_depth);
        VECTOR_RESERVE(path, len + count + FRAMES_PER_COPY);
        const frame_id *frames = locations->frames.items + row->result;
        for (size_t at = 0; at < count; at += FRAMES_PER_COPY)
            memcpy(path->items + len + at, frames + at, FRAMES_PER_COPY * sizeof *frames);
        len += count;
    }
    locations->frames_allowed -= len - start;
    path->len = len;
    if (locations->drop)
        drop_frames(locations, path, start);
    return true;
}

// NULL if the file has none.
static struct regex *compile_pattern(const struct pprof_file *file, unsigned field,
                                     const char *what) {
    struct text pattern = pprof_string(file, file->numbers[field], file->bytes);
    if (!pattern.len)
        return NULL;
    OWNED char *terminated = memory_copy(pattern.data, pattern.len);
    struct error problem = {0};
    struct regex *regex =
        regex_compile(terminated, REGEX_WHOLE, what, &file->in->options->limits, &problem);
    if (!regex)
        pprof_fail(file, pattern, "%s is not a regular expression: '%.200s'", what, terminated);
    return regex;
}

bool pprof_locations_start(struct pprof_locations *locations, struct pprof_file *file,
                           struct builder *builder) {
    uint64_t depth = MIN(builder->options->input.limits.stack_depth, UINT64_MAX / 2);
    locations->file = file;
    locations->builder = builder;
    locations->frames_allowed = depth + file->bytes.len * FRAMES_PER_BYTE_MAX;
    locations->drop = compile_pattern(file, PROFILE_DROP_FRAMES, "drop_frames");
    locations->keep = compile_pattern(file, PROFILE_KEEP_FRAMES, "keep_frames");
    locations->names_are_final = pprof_has_comment(file, PPROF_COMMENT_PRODUCER);
    struct source *source = builder_source(builder);
    if (locations->names_are_final)
        source->producer = builder_string(builder, text_of("profq"));
    // By the format's convention, the first mapping is the main binary.
    library_id main_library = find_mapping(locations, file->mappings.rows.items).library;
    source->product = builder->profile->libraries.items[main_library].name;
    return pprof_ok(file);
}

void pprof_locations_free(struct pprof_locations *locations) {
    vector_free(&locations->frames);
    vector_free(&locations->mappings);
    vector_free(&locations->lines);
    vector_free(&locations->verdicts);
    regex_drop(&locations->drop);
    regex_drop(&locations->keep);
}
