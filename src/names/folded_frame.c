#include "names/folded_frame.h"

#include "base/words.h"

static uint16_t strip_marks(struct text *name) {
    static const struct {
        const char *suffix;
        uint16_t flags;
    } marks[] = {{"_[k]", FRAME_KERNEL}, {"_[j]", FRAME_JIT}, {"_[i]", FRAME_INLINED},
                 {"_[1]", FRAME_JIT},    {"_[0]", 0},         {"_[w]", 0}};
    uint16_t flags = 0;
    for (size_t before = 0; before != name->len;) {
        before = name->len;
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            if (text_strip_suffix(name, marks[i].suffix))
                flags |= marks[i].flags;
    }
    return flags;
}

// Without a line number, only this tells `f (app.py)` from `f (int)`.
static bool is_source_file(struct text text) {
    static const char *const endings[] = {".py", ".pyc", ".pyi", ".pyw", ".pyx", ".pxd", ".rb",
                                          ".js", ".ts",  ".php", ".lua", ".go",  ".rs",  ".c",
                                          ".cc", ".cpp", ".h",   ".hpp", ".so",  ".dll"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(text, endings[i]))
            return true;
    return text_find(text, ".so.") || (text_starts_with(text, "<") && text_ends_with(text, ">"));
}

static bool take_place(struct folded_frame *parts, struct text name, struct text place) {
    uint32_t line = 0;
    if (text_strip_line_number(&place, &line))
        text_strip_line_number(&place, &line); // then the first was a column
    else if (!is_source_file(place))
        return false;
    if (!name.len || !place.len)
        return false;
    parts->name = name;
    parts->file = place;
    parts->line = line;
    return true;
}

// name (file.py:12)
static bool split_py_spy(struct folded_frame *parts) {
    const char *open = text_find_last_group(parts->name);
    struct text name = text_between(parts->name.data, open ? open : parts->name.data);
    return text_strip_suffix(&name, " ") &&
           take_place(parts, name, text_between(open + 1, text_end(parts->name) - 1));
}

// name - path.rb:12
static bool split_rbspy(struct folded_frame *parts) {
    const char *dash = text_find(parts->name, " - ");
    if (!dash)
        return false;
    struct text place = text_between(dash + strlen(" - "), text_end(parts->name));
    struct text name = text_between(parts->name.data, dash);
    if (!text_is(place, "(unknown)") && !text_is(place, "(unknown):0"))
        return take_place(parts, name, place);
    parts->name = name;
    return true;
}

// file:function:line. The file may hold colons, and a native function may hold pairs of them.
static bool split_austin(struct folded_frame *parts) {
    struct text rest = parts->name;
    uint32_t line;
    if (!text_strip_line_number(&rest, &line))
        return false;
    for (size_t at = rest.len; at-- > 0;) {
        if (rest.data[at] != ':')
            continue;
        if (at && rest.data[at - 1] == ':') {
            at--;
            continue;
        }
        parts->name = text_after(rest, at + 1);
        parts->file = text_head(rest, at);
        parts->line = line;
        return true;
    }
    return false;
}

struct folded_frame folded_frame_parse(struct text spelled, bool is_austin) {
    struct folded_frame frame = {.name = text_trim(spelled)};
    frame.flags = strip_marks(&frame.name);
    uint64_t address;
    if (text_starts_with(frame.name, "0x") && text_to_hex(frame.name, &address)) {
        frame.is_address = true;
        frame.address = address;
        frame.flags |= address_is_kernel(address) ? FRAME_KERNEL : 0;
    } else if (!(is_austin && split_austin(&frame)) && !split_py_spy(&frame)) {
        split_rbspy(&frame);
    }
    frame.name = frame.name.len ? frame.name : text_of("[unknown]");
    return frame;
}

// A stack may start with #, as a private JavaScript method does.
bool folded_stack_is_comment(struct text stack) {
    if (!text_starts_with(stack, "#"))
        return false;
    struct text first = text_take_word(&stack);
    return text_is(first, "#") || text_starts_with(first, "##") ||
           (stack.len && !text_has_any(first, ";") && !text_has_any(stack, ";"));
}
