#include "read/jfr/metadata.h"

#include "read/jfr/values.h"

// root, metadata, class, field, annotation: real trees are five deep.
enum { ELEMENT_DEPTH_MAX = 32, CLASS_DEPTH = 2, FIELD_DEPTH = 3 };

struct metadata {
    struct jfr_chunk *chunk;
    struct cursor cursor;
    VECTOR(struct text) strings;
};

struct element {
    struct text tag, name, id, class_id;
    bool pooled, is_array;
    uint64_t children;
};

static enum jfr_role role_of(struct text name) {
    static const struct {
        const char *name;
        enum jfr_role role;
    } roles[] = {
        {"startTime", ROLE_START_TIME},
        {"sampledThread", ROLE_THREAD},
        {"eventThread", ROLE_THREAD},
        {"stackTrace", ROLE_STACK_TRACE},
        {"state", ROLE_STATE},
        {"weight", ROLE_AMOUNT},
        {"samples", ROLE_AMOUNT},
        {"samplingPeriod", ROLE_AMOUNT},
        {"allocationSize", ROLE_AMOUNT},
        {"amount", ROLE_AMOUNT},
        {"lostSamples", ROLE_AMOUNT},
        {"tlabSize", ROLE_TLAB_SIZE},
        {"timeSpan", ROLE_TIME_SPAN},
        {"duration", ROLE_DURATION},
        {"objectClass", ROLE_CLASS},
        {"monitorClass", ROLE_CLASS},
        {"parkedClass", ROLE_CLASS},
        {"object", ROLE_OBJECT},
        {"thread", ROLE_STARTED_THREAD},
        {"parentThread", ROLE_PARENT_THREAD},
        {"truncated", ROLE_TRUNCATED},
        {"frames", ROLE_FRAMES},
        {"method", ROLE_METHOD},
        {"lineNumber", ROLE_LINE},
        {"type", ROLE_TYPE},
        {"name", ROLE_NAME},
        {"javaName", ROLE_NAME},
        {"jvmName", ROLE_NAME},
        {"descriptor", ROLE_TEXT},
        {"value", ROLE_TEXT},
        {"osName", ROLE_TEXT},
        {"javaArguments", ROLE_TEXT},
        {"id", ROLE_ID},
        {"osThreadId", ROLE_ID},
        {"pid", ROLE_ID},
        {"javaThreadId", ROLE_SECOND_ID},
    };
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (text_is(name, roles[i].name))
            return roles[i].role;
    return ROLE_NONE;
}

static enum jfr_encoding encoding_of(struct text name) {
    if (text_is(name, "long") || text_is(name, "int") || text_is(name, "short") ||
        text_is(name, "char"))
        return JFR_VARINT;
    if (text_is(name, "boolean") || text_is(name, "byte"))
        return JFR_BYTE;
    if (text_is(name, "float"))
        return JFR_FLOAT;
    if (text_is(name, "double"))
        return JFR_DOUBLE;
    return text_is(name, "java.lang.String") ? JFR_STRING : JFR_CLASS;
}

static void read_strings(struct metadata *metadata) {
    struct string_pool *names = &metadata->chunk->names;
    LOCAL_BUFFER(decoded);
    for (uint64_t left = jfr_varint(&metadata->cursor); left && !metadata->cursor.overrun; left--) {
        uint64_t key;
        buffer_truncate(&decoded, 0);
        jfr_take_string(&metadata->cursor, &decoded, &key);
        VECTOR_PUSH(&metadata->strings,
                    string_pool_get(names, string_pool_intern(names, buffer_text(&decoded))));
    }
}

static struct text take_name(struct metadata *metadata) {
    uint64_t index = jfr_varint(&metadata->cursor);
    if (index < metadata->strings.len)
        return metadata->strings.items[index];
    metadata->cursor.overrun = true;
    return text_of("");
}

static struct element take_element(struct metadata *metadata) {
    struct element element = {.tag = take_name(metadata)};
    element.name = element.id = element.class_id = text_of("");
    for (uint64_t left = jfr_varint(&metadata->cursor); left && !metadata->cursor.overrun; left--) {
        struct text key = take_name(metadata);
        struct text value = take_name(metadata);
        if (text_is(key, "name"))
            element.name = value;
        else if (text_is(key, "id"))
            element.id = value;
        else if (text_is(key, "class"))
            element.class_id = value;
        else if (text_is(key, "constantPool"))
            element.pooled = text_is(value, "true");
        else if (text_is(key, "dimension"))
            element.is_array = !text_is(value, "0");
    }
    element.children = jfr_varint(&metadata->cursor);
    return element;
}

static uint64_t parse_id(struct metadata *metadata, struct text digits) {
    uint64_t id = 0;
    if (digits.len >= sizeof "18446744073709551615" || !text_to_u64(digits, &id))
        metadata->cursor.overrun = true;
    return id;
}

static void add_type(struct metadata *metadata, const struct element *element) {
    struct jfr_chunk *chunk = metadata->chunk;
    struct jfr_type type = {.name = element->name,
                            .encoding = encoding_of(element->name),
                            .first_field = chunk->fields.len};
    VECTOR_PUSH(&chunk->types, type);
    *id_map_at(&chunk->type_of_id, parse_id(metadata, element->id)) = (uint32_t)chunk->types.len;
}

static void add_field(struct metadata *metadata, const struct element *element) {
    struct jfr_field field = {.name = element->name,
                              .type_id = parse_id(metadata, element->class_id),
                              .role = role_of(element->name),
                              .pooled = element->pooled,
                              .is_array = element->is_array};
    VECTOR_PUSH(&metadata->chunk->fields, field);
    VECTOR_LAST(&metadata->chunk->types).field_count++;
}

static bool read_tree(struct metadata *metadata) {
    uint64_t left_at[ELEMENT_DEPTH_MAX] = {1};
    bool in_class = false;
    for (size_t depth = 0; left_at[depth] || depth;) {
        if (!left_at[depth]) {
            depth--;
            continue;
        }
        left_at[depth]--;
        struct element element = take_element(metadata);
        if (depth == CLASS_DEPTH)
            in_class = text_is(element.tag, "class");
        if (depth == CLASS_DEPTH && in_class)
            add_type(metadata, &element);
        else if (depth == FIELD_DEPTH && in_class && text_is(element.tag, "field"))
            add_field(metadata, &element);
        if (metadata->cursor.overrun || ++depth == ELEMENT_DEPTH_MAX)
            return false;
        left_at[depth] = element.children;
    }
    return true;
}

// A field of an unknown type is left without one, and is a fault only if a value of it is met.
static void link_types(struct jfr_chunk *chunk) {
    VECTOR_EACH (field, &chunk->fields) {
        field->type = jfr_find_type(chunk, field->type_id);
    }
    VECTOR_EACH (type, &chunk->types) {
        if (type->encoding == JFR_STRING)
            chunk->string_type = type;
    }
}

bool jfr_read_metadata(struct jfr_chunk *chunk, struct cursor event) {
    struct metadata metadata = {.chunk = chunk, .cursor = event};
    jfr_skip_event_head(&metadata.cursor);
    read_strings(&metadata);
    bool read = read_tree(&metadata);
    vector_free(&metadata.strings);
    link_types(chunk);
    return read || jfr_fail(chunk, event.pos, "malformed JFR metadata");
}
