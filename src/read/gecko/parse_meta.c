// What a process says about itself: `meta` and `libs`.
#include "read/gecko/document.h"

static void parse_units(struct json *json, struct gecko_meta *meta) {
    struct text key;
    for (bool any = json_enter_optional_object(json); any && json_next_key(json, &key);) {
        if (text_is(key, "threadCPUDelta"))
            meta->cpu_unit = mozilla_cpu_unit(json_scalar_text(json));
        else
            json_skip(json);
    }
}

static void parse_configuration(struct json *json, struct gecko_meta *meta) {
    struct text key;
    for (bool any = json_enter_optional_object(json); any && json_next_key(json, &key);) {
        if (!text_is(key, "features")) {
            json_skip(json);
            continue;
        }
        for (bool listed = json_enter_optional_array(json); listed && json_next_item(json);)
            meta->is_traced |= text_is(json_scalar_text(json), "tracing");
    }
}

void gecko_parse_meta(struct json *json, struct builder *builder, struct gecko_meta *meta) {
    meta->present = json_enter_optional_object(json);
    for (struct text key; meta->present && json_next_key(json, &key);) {
        if (text_is(key, "version"))
            meta->version = json_id(json, builder);
        else if (text_is(key, "product"))
            meta->product = json_name(json, builder);
        else if (text_is(key, "startTime"))
            meta->start_time = json_amount(json);
        else if (text_is(key, "profilingStartTime"))
            meta->profiling_start = json_amount(json);
        else if (text_is(key, "profilingEndTime"))
            meta->profiling_end = json_amount(json);
        else if (text_is(key, "interval"))
            meta->interval = json_amount(json);
        else if (text_is(key, "categories"))
            mozilla_parse_categories(json, builder, &meta->categories, &meta->default_category);
        else if (text_is(key, "sampleUnits"))
            parse_units(json, meta);
        else if (text_is(key, "configuration"))
            parse_configuration(json, meta);
        else
            json_skip(json);
    }
}

// A kernel address does not fit a double, or a signed integer.
static uint64_t parse_address(struct json *json) {
    struct text spelled = json_scalar_text(json);
    uint64_t address;
    double number;
    if (text_to_u64(spelled, &address))
        return address;
    return text_to_double(spelled, &number) && number >= 0 && number < 0x1p64 ? (uint64_t)number
                                                                              : 0;
}

static struct gecko_mapping parse_mapping(struct json *json, struct builder *builder) {
    struct gecko_mapping mapping = {0};
    struct library *library = &mapping.library;
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "start"))
            mapping.start = parse_address(json);
        else if (text_is(key, "end"))
            mapping.end = parse_address(json);
        else if (text_is(key, "offset"))
            mapping.offset = parse_address(json);
        else if (text_is(key, "name"))
            library->name = json_name(json, builder);
        else if (text_is(key, "path"))
            library->path = json_name(json, builder);
        else if (text_is(key, "debugName") || text_is(key, "pdbName"))
            library->debug_name = json_name(json, builder);
        else if (text_is(key, "debugPath"))
            library->debug_path = json_name(json, builder);
        else if (text_is(key, "breakpadId"))
            library->breakpad_id = json_name(json, builder);
        else if (text_is(key, "codeId"))
            library->build_id = mozilla_parse_code_id(json, builder);
        else
            json_skip(json);
    }
    // Before version 4 the name was the path.
    library->path = library->path ? library->path : library->name;
    struct text name =
        profile_text(builder->profile, library->name ? library->name : library->path);
    library->name = builder_string(builder, text_base_name(name));
    library->kind = mozilla_is_kernel(builder->profile, library) ? LIBRARY_KERNEL : LIBRARY_NATIVE;
    return mapping;
}

void gecko_parse_mappings(struct json *json, struct builder *builder,
                          struct gecko_process *process) {
    for (bool any = json_enter_optional_array(json); any && json_next_item(json);)
        VECTOR_PUSH(&process->mappings, parse_mapping(json, builder));
}
