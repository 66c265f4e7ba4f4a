#include "read/gecko/location.h"

#include "read/script_url.h"

static int compare_mappings(const void *left, const void *right, const void *context) {
    (void)context;
    const struct gecko_mapping *a = left;
    const struct gecko_mapping *b = right;
    return COMPARE(a->start, b->start);
}

void gecko_locator_begin(struct gecko_locator *locator) {
    struct gecko_process *process = locator->process;
    VECTOR_SORT(&process->mappings, compare_mappings, NULL);
    for (size_t i = process->mappings.len; i-- > 0;)
        *id_map_at(&locator->mapping_of_name, process->mappings.items[i].library.name) =
            (uint32_t)i + 1;
}

void gecko_locator_free(struct gecko_locator *locator) {
    id_map_free(&locator->mapping_of_name);
}

static library_id library_of(struct gecko_locator *locator, struct gecko_mapping *mapping) {
    if (!mapping->added)
        mapping->added = profile_add_library(locator->builder->profile, mapping->library);
    return mapping->added;
}

static struct frame locate_address(struct gecko_locator *locator, uint64_t address) {
    struct gecko_mapping *mappings = locator->process->mappings.items;
    size_t after = 0; // the first mapping that starts above the address
    for (size_t high = locator->process->mappings.len; after < high;) {
        size_t middle = after + (high - after) / 2;
        if (mappings[middle].start > address)
            high = middle;
        else
            after = middle + 1;
    }
    if (!after || address >= mappings[after - 1].end)
        return (struct frame){.address = address, .address_kind = ADDRESS_ABSOLUTE};
    struct gecko_mapping *mapping = &mappings[after - 1];
    return (struct frame){.address = address - mapping->start + mapping->offset,
                          .address_kind = ADDRESS_RELATIVE,
                          .library = library_of(locator, mapping)};
}

// Takes digits, and the `mark` before them, off the end of the text.
static bool strip_number(struct text *text, const char *mark, uint32_t *number) {
    struct text rest = *text;
    while (rest.len && char_is_digit(rest.data[rest.len - 1]))
        rest.len--;
    uint64_t value;
    if (!text_to_u64(text_after(*text, rest.len), &value) || !text_strip_suffix(&rest, mark))
        return false;
    *number = value <= UINT32_MAX ? (uint32_t)value : 0;
    *text = rest;
    return true;
}

// Splits at the last `mark`, which is in neither part.
static bool split_at_last(struct text text, const char *mark, struct text *before,
                          struct text *after) {
    for (struct text head = text; head.len; head.len--) {
        if (!text_ends_with(head, mark))
            continue;
        *before = text_head(head, head.len - strlen(mark));
        *after = text_after(text, head.len);
        return true;
    }
    return false;
}

static struct frame frame_of(struct gecko_locator *locator, struct function function,
                             uint32_t line) {
    function_id id = profile_add_function(locator->builder->profile, function);
    return (struct frame){.site = {id, function.file, line}, .library = function.library};
}

static library_id library_named(struct gecko_locator *locator, struct text spelled) {
    string_id name = builder_string(locator->builder, text_base_name(spelled));
    uint32_t number = id_map_get(&locator->mapping_of_name, name);
    if (number)
        return library_of(locator, &locator->process->mappings.items[number - 1]);
    struct library library = {.name = name};
    if (mozilla_is_kernel(locator->builder->profile, &library))
        library.kind = LIBRARY_KERNEL;
    return name ? profile_add_library(locator->builder->profile, library) : 0;
}

// `name (in library)`, then nothing, ` + 12` or ` (file:line)`.
static bool locate_native(struct gecko_locator *locator, struct text location,
                          struct frame *frame) {
    struct text name, rest, library;
    if (!split_at_last(location, " (in ", &name, &rest) || !text_split(&rest, ')', &library) ||
        !rest.data || !name.len)
        return false;
    struct function function = {0};
    uint32_t line = 0;
    uint32_t offset;
    if (text_strip_prefix(&rest, " (") && text_strip_suffix(&rest, ")")) {
        strip_number(&rest, ":", &line);
        function.file = builder_source_path(locator->builder, rest);
    } else if (rest.len && !(strip_number(&rest, " + ", &offset) && !rest.len)) {
        return false;
    }
    text_strip_prefix(&name, "non-virtual thunk to ");
    function.name = builder_native_name(locator->builder, name);
    function.library = library_named(locator, library);
    *frame = frame_of(locator, function, line);
    return true;
}

// Takes `:line` or `:line:column` off the end.
static bool strip_position(struct text *text, struct function *function) {
    uint32_t last;
    if (!strip_number(text, ":", &last))
        return false;
    if (strip_number(text, ":", &function->line))
        function->column = last;
    else
        function->line = last;
    return text->len > 0;
}

// `name (url:line:column)[source]`, or `url:line:column[source]` for the top level of a script.
static bool locate_script(struct gecko_locator *locator, struct text location,
                          struct frame *frame) {
    struct builder *builder = locator->builder;
    struct text url = location;
    uint32_t source;
    if (text_strip_suffix(&url, "]") && !strip_number(&url, "[", &source))
        return false;
    struct function function = {0};
    struct text name = text_of("");
    bool named = text_strip_suffix(&url, ")");
    if (!strip_position(&url, &function) || (named && !split_at_last(url, " (", &name, &url)))
        return false;
    struct text loaders;
    split_at_last(url, " -> ", &loaders, &url);
    LOCAL_BUFFER(top_level);
    if (!name.len) {
        buffer_add_string(&top_level, "(root scope) ");
        buffer_add(&top_level, url);
    }
    function.name = builder_string(builder, name.len ? name : buffer_text(&top_level));
    function.file = script_url_file(builder, url);
    // SpiderMonkey calls every anonymous function inside `outer` "outer/<".
    function.by_position = !name.len || text_ends_with(name, "<");
    function.has_start = true;
    *frame = frame_of(locator, function, 0);
    return true;
}

struct frame gecko_locate(struct gecko_locator *locator, struct text location) {
    uint64_t address;
    if (text_starts_with(location, "0x") && text_to_hex(location, &address))
        return locate_address(locator, address);
    struct frame frame;
    if (locate_native(locator, location, &frame) || locate_script(locator, location, &frame))
        return frame;
    struct text label = location.len ? location : text_of("(unnamed)");
    return frame_of(locator, (struct function){.name = builder_string(locator->builder, label)}, 0);
}
