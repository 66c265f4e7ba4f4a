#include "names/package.h"

#include "names/short_name.h"

static struct text before_any(struct text text, const char *stops) {
    size_t len = 0;
    while (len < text.len && !strchr(stops, text.data[len]))
        len++;
    return text_head(text, len);
}

// What follows the last `marker`; `data` is NULL if there is none.
static struct text after_last(struct text text, const char *marker) {
    struct text rest = {0};
    for (const char *found; (found = text_find(text, marker)); text = rest)
        rest = text_between(found + strlen(marker), text_end(text));
    return rest;
}

bool file_is_python(struct text file) {
    return text_ends_with(file, ".py") || text_ends_with(file, ".pyx") ||
           text_starts_with(file, "<frozen ");
}

bool file_is_shared_library(struct text file) {
    return text_ends_with(file, ".so") || text_find(text_base_name(file), ".so.") ||
           text_ends_with(file, ".dylib") || text_ends_with(file, ".dll");
}

static struct text python_package(struct text file) {
    struct text installed = after_last(file, "-packages");
    if (installed.len)
        return before_any(text_after(installed, 1), "/\\.");
    struct text standard = after_last(file, "/lib/python");
    struct text version;
    if (standard.len && text_split(&standard, '/', &version) && standard.len)
        return before_any(standard, "/.");
    if (text_strip_prefix(&file, "<frozen "))
        return before_any(file, ".>");
    // py-spy writes paths from the package's root; of other paths only the module is known.
    text_strip_prefix(&file, "./");
    if (!strchr("/.", file.data[0]) && !text_find(file, ":"))
        return before_any(file, "/\\.");
    text_strip_suffix(&file, "/__init__.py");
    return before_any(text_base_name(file), ".");
}

static bool file_is_script(struct text file) {
    static const char *const endings[] = {".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".rb"};
    struct text path = before_any(file, "?#");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(path, endings[i]))
            return true;
    return text_starts_with(file, "node:") || text_find(file, "://");
}

static struct text script_package(struct text file) {
    if (text_starts_with(file, "node:"))
        return text_of("node");
    struct text installed = after_last(file, "node_modules/");
    if (!installed.len)
        installed = after_last(file, "/gems/");
    if (!installed.len)
        return text_base_name(before_any(file, "?#"));
    size_t scope = installed.data[0] == '@' ? before_any(installed, "/").len + 1 : 0;
    scope = MIN(scope, installed.len);
    return text_head(installed, scope + before_any(text_after(installed, scope), "/").len);
}

// The first part of a path such as "&mut syn::Expr", or nothing if the type has no path.
static struct text path_root(struct text path) {
    static const char *const decorations[] = {"<", "&", "*", "[", "(", "mut ", "const ", "dyn "};
    for (size_t i = 0; i < COUNT_OF(decorations);)
        i = text_strip_prefix(&path, decorations[i]) ? 0 : i + 1;
    struct text root = before_any(path, ":<>()[] ,;");
    return text_starts_with(text_after(path, root.len), "::") ? root : text_of("");
}

static struct text scoped_package(struct text name, struct buffer *scratch) {
    if (name.data[0] == '<') {
        struct text root = path_root(name);
        const char *trait = text_find(name, " as ");
        if (!root.len && trait)
            root = path_root(text_between(trait + strlen(" as "), text_end(name)));
        return root.len ? root : text_of("core"); // a method of a primitive type
    }
    short_name_append(scratch, name);
    return path_root(buffer_text(scratch));
}

static bool is_upper(struct text text) {
    return text.len && text.data[0] >= 'A' && text.data[0] <= 'Z';
}

// JVM tools write packages with slashes or dots, and a class starts with a capital.
static struct text java_package(struct text name, struct buffer *scratch) {
    if (text_find(name, ";") && name.data[0] == 'L')
        name = text_after(name, 1);
    for (struct text rest = name; rest.len;) {
        struct text part = before_any(rest, "./;");
        if (part.len == rest.len)
            break;
        if (is_upper(part))
            return scratch->len ? buffer_text(scratch) : part;
        buffer_printf(scratch, "%s%.*s", scratch->len ? "." : "", TEXT_ARG(part));
        rest = text_after(rest, part.len + 1);
    }
    return text_of("");
}

static struct text go_package(struct text name) {
    struct text last = text_base_name(name);
    struct text stem = before_any(last, ".");
    return stem.len < last.len ? text_between(name.data, text_end(stem)) : text_of("");
}

// A C compiler's copies of a function have dots too.
static bool is_compiler_clone(struct text name) {
    static const char *const marks[] = {".cold", ".isra.", ".part.", ".constprop.", ".lto_priv."};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_find(name, marks[i]))
            return true;
    uint64_t number;
    return text_to_u64(after_last(name, "."), &number) && !text_find(name, ".func");
}

static struct text dotted_package(struct text name, struct text file, struct buffer *scratch) {
    struct text head = before_any(name, "[(");
    if (!text_find(head, ".") || text_find(head, " "))
        return text_of("");
    bool go_method = text_ends_with(head, "."); // as in net/http.(*conn).serve
    if (go_method || text_ends_with(file, ".go") || text_ends_with(file, ".s"))
        return go_package(head);
    if (is_compiler_clone(head) || text_ends_with(file, ".c"))
        return text_of("");
    bool has_host =
        text_find(before_any(head, "/"), ".") && text_find(head, "/") && !text_find(head, "$");
    struct text package = has_host ? text_of("") : java_package(head, scratch);
    return package.len ? package : go_package(head);
}

struct text package_of_function(const struct profile *profile, function_id id,
                                struct buffer *scratch) {
    struct text name = profile_text(profile, profile->functions.items[id].name);
    struct text file = profile_text(profile, profile->functions.items[id].file);
    buffer_truncate(scratch, 0);
    if (file_is_python(file))
        return python_package(file);
    if (file_is_script(file))
        return script_package(file);
    if (text_find(name, ";::"))
        return java_package(name, scratch);
    struct text package =
        text_find(name, "::") ? scoped_package(name, scratch) : dotted_package(name, file, scratch);
    return !package.len && file_is_shared_library(file) ? text_base_name(file) : package;
}
