#include "read/jfr/constants.h"

// True the first time only, when the caller is to set the entry's result.
static bool needs_decoding(struct jfr_entry *entry) {
    bool first = entry && !entry->decoded;
    if (first)
        entry->decoded = true;
    return first;
}

// One pool may serve fields of several meanings, and a result of one kind is no id of another.
static struct jfr_entry *find_entry(const struct jfr_constants *constants,
                                    const struct jfr_value *value, const char *type_name) {
    struct jfr_entry *entry = jfr_find_entry(constants->chunk, value);
    return entry && text_is(value->field->type->name, type_name) ? entry : NULL;
}

static string_id read_string(struct jfr_constants *constants, const struct jfr_value *value) {
    return builder_string(constants->builder, jfr_text(constants->chunk, value, &constants->text));
}

// async-profiler lists native code as methods with these descriptors, of a class that is named
// after the library.
static bool is_native_code(struct text class_name, struct text descriptor) {
    return !class_name.len || text_is(descriptor, "()L;") || text_is(descriptor, "(Lk;)L;");
}

static void dot_slashes(struct buffer *name) {
    for (size_t i = 0; i < name->len; i++)
        if (name->data[i] == '/')
            name->data[i] = '.';
}

static function_id read_method(struct jfr_constants *constants, const struct jfr_value *value) {
    struct jfr_chunk *chunk = constants->chunk;
    struct builder *builder = constants->builder;
    struct buffer *name = &constants->name;
    struct jfr_record method;
    struct jfr_record class;
    jfr_open(chunk, value, &method);
    jfr_open(chunk, &method.values[ROLE_TYPE], &class);
    struct text class_name = jfr_text(chunk, &class.values[ROLE_NAME], name);
    struct function function = {0};
    if (is_native_code(class_name, jfr_text(chunk, &method.values[ROLE_TEXT], &constants->text))) {
        struct library library = {.name = builder_string(builder, class_name)};
        function.library = library.name ? profile_add_library(builder->profile, library) : 0;
        function.name = builder_native_name(
            builder, jfr_text(chunk, &method.values[ROLE_NAME], &constants->text));
    } else {
        dot_slashes(name);
        buffer_add_char(name, '.');
        buffer_add(name, jfr_text(chunk, &method.values[ROLE_NAME], &constants->text));
        function.name = builder_string(builder, buffer_text(name));
    }
    return function.name ? profile_add_function(builder->profile, function) : 0;
}

static uint16_t flags_of_frame_type(struct text description) {
    if (text_is(description, "Inlined"))
        return FRAME_INLINED;
    if (text_is(description, "Kernel"))
        return FRAME_KERNEL;
    return text_ends_with(description, " compiled") ? FRAME_JIT : 0;
}

static frame_id read_frame(struct jfr_constants *constants, const struct jfr_record *record) {
    const struct jfr_value *values = record->values;
    const struct profile *profile = constants->builder->profile;
    struct jfr_entry *method = find_entry(constants, &values[ROLE_METHOD], "jdk.types.Method");
    if (needs_decoding(method))
        method->result = read_method(constants, &values[ROLE_METHOD]);
    struct jfr_entry *type = find_entry(constants, &values[ROLE_TYPE], "jdk.types.FrameType");
    if (needs_decoding(type))
        type->result = read_string(constants, &values[ROLE_TYPE]);

    struct frame frame = {.site.function = method ? method->result : 0,
                          .category = type ? type->result : 0};
    frame.library = profile->functions.items[frame.site.function].library;
    frame.flags = flags_of_frame_type(profile_text(profile, frame.category));
    if (frame.site.function && values[ROLE_LINE].number <= INT32_MAX)
        frame.site.line = (uint32_t)values[ROLE_LINE].number;
    return builder_frame(constants->builder, frame);
}

static stack_id read_frames(struct jfr_constants *constants, const struct jfr_value *list) {
    struct jfr_chunk *chunk = constants->chunk;
    const struct jfr_field *field = list->field;
    if (!field || !field->is_array || field->pooled || !field->type ||
        field->type->encoding != JFR_CLASS)
        return 0;
    struct cursor cursor = cursor_over(text_between(list->at, text_end(chunk->events)), true);
    struct jfr_record record;
    constants->frames.len = 0;
    while (constants->frames.len < list->number &&
           jfr_read_record(chunk, field->type, &cursor, &record)) {
        frame_id frame = read_frame(constants, &record);
        VECTOR_PUSH(&constants->frames, frame);
    }
    stack_id stack = 0;
    for (size_t i = constants->frames.len; i-- > 0;)
        stack = builder_stack(constants->builder, stack, constants->frames.items[i]);
    return stack;
}

const struct jfr_entry *jfr_stack(struct jfr_constants *constants, const struct jfr_value *value) {
    struct jfr_entry *entry = find_entry(constants, value, "jdk.types.StackTrace");
    struct jfr_record trace;
    if (needs_decoding(entry) && jfr_open(constants->chunk, value, &trace)) {
        entry->result = read_frames(constants, &trace.values[ROLE_FRAMES]);
        entry->truncated = trace.values[ROLE_TRUNCATED].number != 0;
    }
    return entry;
}

thread_id jfr_thread(struct jfr_constants *constants, const struct jfr_value *value) {
    struct jfr_entry *entry = find_entry(constants, value, "java.lang.Thread");
    struct jfr_record record;
    if (needs_decoding(entry) && jfr_open(constants->chunk, value, &record)) {
        const struct jfr_value *values = record.values;
        struct thread thread = {.process = constants->process, .pid = constants->pid};
        thread.name = read_string(constants, &values[ROLE_NAME]);
        if (!thread.name)
            thread.name = read_string(constants, &values[ROLE_TEXT]);
        // A virtual thread has only its Java id.
        uint64_t tid = values[values[ROLE_ID].number ? ROLE_ID : ROLE_SECOND_ID].number;
        thread.tid = builder_number(constants->builder, (int64_t)tid);
        entry->result = builder_thread(constants->builder, thread);
    }
    return entry ? entry->result : 0;
}

uint32_t jfr_thread_key(struct jfr_constants *constants, const struct jfr_value *value) {
    struct jfr_entry *entry = find_entry(constants, value, "java.lang.Thread");
    struct jfr_record record;
    if (entry && !entry->thread_key && jfr_open(constants->chunk, value, &record)) {
        uint64_t system_id = record.values[ROLE_ID].number;
        uint64_t hash = hash_pair(system_id, record.values[ROLE_SECOND_ID].number);
        entry->thread_key = system_id ? (uint32_t)hash | 1 : JFR_VIRTUAL_THREADS;
    }
    return entry ? entry->thread_key : 0;
}

// "byte[][]" for "[[B", and "java.lang.Object[]" for "[Ljava/lang/Object;".
static void spell_class(struct text name, struct buffer *out) {
    static const char letters[] = "ZBCSIJFD";
    static const char *const primitives[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    size_t dimensions = 0;
    while (text_strip_prefix(&name, "["))
        dimensions++;
    const char *letter =
        dimensions && name.len == 1 ? text_find_last(text_of(letters), name.data[0]) : NULL;
    if (letter)
        name = text_of(primitives[letter - letters]);
    else if (dimensions && text_strip_suffix(&name, ";"))
        text_strip_prefix(&name, "L");
    buffer_truncate(out, 0);
    buffer_add(out, name);
    dot_slashes(out);
    buffer_repeat(out, "[]", dimensions);
}

tag_set_id jfr_class_tag(struct jfr_constants *constants, const struct jfr_value *values) {
    struct jfr_chunk *chunk = constants->chunk;
    struct jfr_record object, class;
    const struct jfr_value *value = &values[ROLE_CLASS];
    if (values[ROLE_OBJECT].field && jfr_open(chunk, &values[ROLE_OBJECT], &object))
        value = &object.values[ROLE_TYPE];
    struct jfr_entry *entry = find_entry(constants, value, "java.lang.Class");
    if (needs_decoding(entry) && jfr_open(chunk, value, &class)) {
        spell_class(jfr_text(chunk, &class.values[ROLE_NAME], &constants->text), &constants->name);
        struct tag_text tag = {text_of("class"), buffer_text(&constants->name)};
        entry->result = builder_tags(constants->builder, &tag, tag.value.len > 0);
    }
    return entry ? entry->result : 0;
}

enum cpu_state jfr_state(struct jfr_constants *constants, const struct jfr_value *value) {
    struct jfr_entry *entry = find_entry(constants, value, "jdk.types.ThreadState");
    if (needs_decoding(entry)) {
        struct text name = jfr_text(constants->chunk, value, &constants->text);
        bool running = text_is(name, "STATE_RUNNABLE") || text_is(name, "STATE_DEFAULT");
        entry->result = running ? CPU_RUNNING : CPU_WAITING;
    }
    return entry ? (enum cpu_state)entry->result : CPU_UNKNOWN;
}

void jfr_constants_free(struct jfr_constants *constants) {
    buffer_free(&constants->name);
    buffer_free(&constants->text);
    vector_free(&constants->frames);
}
