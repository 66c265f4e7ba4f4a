#include "names/plain_name.h"

#include "base/vector.h"
#include "base/words.h"
#include "names/stable_name.h"

static const char *const INLINE_NAMESPACES[] = {"__cxx11::", "__1::", "__ndk1::", "_V2::"};

// As the last argument of one of the standard library's own templates.
static const char *const DEFAULT_ARGUMENTS[] = {"std::allocator<", "std::char_traits<",
                                                "std::less<",      "std::equal_to<",
                                                "std::hash<",      "std::default_delete<"};

// A list of template arguments that is still open. The members are positions in the output.
struct argument_list {
    size_t name, open;
};

struct writer {
    struct buffer *out;
    size_t name; // where the qualified name that is being written starts
    VECTOR(struct argument_list) lists;
    u64_vector commas; // of all open lists
};

static struct text written_from(const struct writer *writer, size_t position) {
    return text_after(buffer_text(writer->out), position);
}

// The comma of "std::function<void (int, std::less<int>)>" is not the template's.
static bool is_default_argument(struct text argument) {
    if (!text_ends_with(argument, ">"))
        return false;
    for (size_t i = 0; i < COUNT_OF(DEFAULT_ARGUMENTS); i++)
        if (text_starts_with(argument, DEFAULT_ARGUMENTS[i]))
            return true;
    return false;
}

// "std::basic_string<char" becomes "std::string", and so for views and streams.
static bool write_alias(struct writer *writer, struct argument_list list) {
    struct text arguments = written_from(writer, list.open + 1);
    struct text name = text_head(written_from(writer, list.name), list.open - list.name);
    bool is_wide = text_is(arguments, "wchar_t");
    if (!(is_wide || text_is(arguments, "char")) || !text_strip_prefix(&name, "std::basic_") ||
        !(text_starts_with(name, "string") || text_ends_with(name, "stream")))
        return false;
    LOCAL_BUFFER(alias);
    buffer_printf(&alias, "std::%s%.*s", is_wide ? "w" : "", TEXT_ARG(name));
    buffer_truncate(writer->out, list.name);
    buffer_add(writer->out, buffer_text(&alias));
    return true;
}

static void close_list(struct writer *writer) {
    struct argument_list list = writer->lists.items[--writer->lists.len];
    struct buffer *out = writer->out;
    bool droppable = text_starts_with(written_from(writer, list.name), "std::");
    buffer_truncate(out, out->len - text_ends_with(buffer_text(out), "> "));
    for (; writer->commas.len && VECTOR_LAST(&writer->commas) > list.open; writer->commas.len--) {
        size_t comma = VECTOR_LAST(&writer->commas);
        droppable = droppable && is_default_argument(text_trim(written_from(writer, comma + 1)));
        buffer_truncate(out, droppable ? comma : out->len);
    }
    if (!write_alias(writer, list))
        buffer_add_char(out, '>');
    writer->name = list.name;
}

// Moves `rest` past a part that nobody writes, if it starts with one.
static bool skip_unwritten(const struct writer *writer, struct text *rest) {
    if (text_starts_with(*rest, "[abi:") && text_find(*rest, "]")) {
        *rest = text_between(text_find(*rest, "]") + 1, text_end(*rest));
        return true;
    }
    if (rest->data[0] != '_' || !text_starts_with(written_from(writer, writer->name), "std::") ||
        !text_ends_with(buffer_text(writer->out), "::"))
        return false;
    for (size_t i = 0; i < COUNT_OF(INLINE_NAMESPACES); i++)
        if (text_strip_prefix(rest, INLINE_NAMESPACES[i]))
            return true;
    return false;
}

// A constructor or destructor is called as its alias is.
static void skip_basic_prefix(const struct writer *writer, struct text *rest) {
    struct text scope = written_from(writer, writer->name);
    text_strip_suffix(&scope, "~");
    if (text_is(scope, "std::string::"))
        text_strip_prefix(rest, "basic_");
}

// How many bytes at the start of `rest` are surely copied as they are. What is dropped starts with
// a bracket, or follows "::" or "~".
static size_t ordinary_length(struct text rest) {
    static const bool is_special[UINT8_MAX + 1] = {
        ['<'] = true, ['>'] = true, [','] = true, [' '] = true,
        ['('] = true, ['['] = true, [':'] = true, ['~'] = true};
    size_t len = 0;
    while (len < rest.len && !is_special[(uint8_t)rest.data[len]])
        len++;
    return len;
}

static void append_cpp(struct buffer *out, struct text rest) {
    struct writer writer = {.out = out, .name = out->len};
    while (rest.len) {
        char c = rest.data[0];
        if (c == 'b')
            skip_basic_prefix(&writer, &rest);
        if (!rest.len || ((c == '_' || c == '[') && skip_unwritten(&writer, &rest)))
            continue;
        size_t ordinary = ordinary_length(rest);
        if (ordinary) {
            // Its colons go with it.
            while (ordinary < rest.len && rest.data[ordinary] == ':')
                ordinary++;
            buffer_add(out, text_head(rest, ordinary));
            rest = text_after(rest, ordinary);
            continue;
        }
        c = rest.data[0];
        rest = text_after(rest, 1);
        if (c == '>' && writer.lists.len && !text_ends_with(buffer_text(out), "-")) {
            close_list(&writer);
            continue;
        }
        if (c == ' ' && text_starts_with(rest, "<") &&
            text_ends_with(buffer_text(out), "operator<<"))
            continue; // the space would hide that template arguments follow
        if (c == '<')
            VECTOR_PUSH(&writer.lists, (struct argument_list){writer.name, out->len});
        else if (c == ',')
            VECTOR_PUSH(&writer.commas, out->len);
        buffer_add_char(out, c);
        if (c == '<' || c == ',' || c == ' ' || c == '(')
            writer.name = out->len;
    }
    vector_free(&writer.lists);
    vector_free(&writer.commas);
}

// The length of "+0x7f0a54008a08" or ".295221641", which follow the name of a generated class.
static size_t generated_suffix_length(struct text rest) {
    if (!rest.len || !text_has_any(text_head(rest, 1), "+/."))
        return 0;
    bool is_hex = text_starts_with(text_after(rest, 1), "0x");
    size_t first = is_hex ? 3 : 1, len = first;
    while (len < rest.len &&
           (is_hex ? char_hex_value(rest.data[len]) >= 0 : char_is_digit(rest.data[len])))
        len++;
    return len > first ? len : 0;
}

// `generated` is in the name of a class that the JVM made.
static void append_java(struct buffer *out, struct text name, const char *generated) {
    struct text rest = text_between(generated, text_end(name));
    while (rest.len && !text_has_any(text_head(rest, 1), "+/."))
        rest = text_after(rest, 1);
    buffer_add(out, text_between(name.data, rest.data));
    for (size_t len; (len = generated_suffix_length(rest));)
        rest = text_after(rest, len);
    buffer_add(out, rest);
}

struct text plain_name(struct text name, struct buffer *out) {
    buffer_truncate(out, 0);
    if (!memchr(name.data, ':', name.len) && !memchr(name.data, '$', name.len))
        return name;
    const char *generated = text_find(name, "$$Lambda");
    generated = generated ? generated : text_find(name, "LambdaForm$");
    struct text untiered = name;
    const char *space = name_strip_v8_tier(&untiered) ? text_find(untiered, " ") : NULL;
    const char *path = space ? text_find(text_between(space, text_end(name)), " /") : NULL;
    if (generated) {
        append_java(out, name, generated);
    } else if (path) {
        buffer_add(out, text_between(name.data, path + 1));
        buffer_add(out, text_base_name(text_between(path + 1, text_end(name))));
    } else if (text_find(name, "std::") || text_find(name, "[abi:")) {
        append_cpp(out, name);
    }
    return out->len ? buffer_text(out) : name;
}
