#include "names/clipping.h"

#include "base/escape.h"
#include "base/string_pool.h"
#include "base/utf8.h"
#include "base/words.h"
#include "names/short_name.h"

enum {
    CHECKSUM_WIDTH = 7,       // "#" and six digits
    WINDOW_COLUMNS_MIN = 20,  // a narrower name has no room for three parts
    COMPARISONS_MAX = 4000000 // a table that would need more gets checksums
};

static void add_checksum(struct buffer *out, struct text whole) {
    buffer_printf(out, "#%06x", (unsigned)(hash_bytes(whole.data, whole.len) & 0xFFFFFF));
}

static bool take_until_ellipsis(struct text *rest, struct text *part) {
    const char *gap = text_find(*rest, ELLIPSIS);
    if (gap) {
        *part = text_between(rest->data, gap);
        *rest = text_between(gap + strlen(ELLIPSIS), text_end(*rest));
    }
    return gap != NULL;
}

static bool parts_match(struct text shown, struct text whole) {
    struct text part;
    if (!take_until_ellipsis(&shown, &part) || !text_equal(text_head(whole, part.len), part))
        return false;
    whole = text_after(whole, part.len);
    while (take_until_ellipsis(&shown, &part)) {
        const char *found = memmem(whole.data, whole.len, part.data, part.len);
        if (!found)
            return false;
        whole = text_between(found + part.len, text_end(whole));
    }
    return whole.len >= shown.len && text_equal(text_after(whole, whole.len - shown.len), shown);
}

bool clipped_name_matches(struct text shown, struct text whole) {
    if (parts_match(shown, whole))
        return true;
    struct text unmarked = text_head(shown, shown.len - MIN(shown.len, CHECKSUM_WIDTH));
    if (!text_starts_with(text_after(shown, unmarked.len), "#") || !parts_match(unmarked, whole))
        return false;
    LOCAL_BUFFER(checksum);
    add_checksum(&checksum, whole);
    return text_ends_with(shown, checksum.data);
}

// The start, the word that holds byte `differs` with what follows it, and the end.
static void add_window(struct buffer *out, const struct clipped_name *name, size_t differs) {
    struct text whole = name->whole;
    size_t start = differs, ends = name->columns / 4;
    while (start && differs - start < ends && char_is_in_name(whole.data[start - 1]))
        start--;
    while (start && start < whole.len && (whole.data[start] & 0xC0) == 0x80)
        start--; // to the first byte of a character
    struct text head = utf8_head(text_head(whole, start), ends);
    struct text rest = text_after(whole, start);
    buffer_add(out, head);
    buffer_add_string(out, head.len < start ? ELLIPSIS : "");
    size_t room = name->columns - utf8_width(buffer_text(out));
    struct text tail = utf8_tail(rest, ends);
    if (utf8_width(rest) <= room)
        buffer_add(out, rest);
    else
        buffer_printf(out, "%.*s" ELLIPSIS "%.*s",
                      TEXT_ARG(utf8_head(rest, room - 1 - utf8_width(tail))), TEXT_ARG(tail));
}

// Stands for a run of equal names in the sorted list.
struct distinct_name {
    struct clipped_name **first;
    size_t count;
    bool is_confusable;
};

typedef VECTOR(struct distinct_name) distinct_names;

static int compare_texts(struct text a, struct text b) {
    int order = memcmp(a.data, b.data, MIN(a.len, b.len));
    return order ? order : COMPARE(a.len, b.len);
}

static int compare_names(const void *a, const void *b, const void *context) {
    (void)context;
    const struct clipped_name *first = *(struct clipped_name *const *)a;
    const struct clipped_name *second = *(struct clipped_name *const *)b;
    int order = compare_texts(first->shown, second->shown);
    return order ? order : compare_texts(first->whole, second->whole);
}

static bool look_alike(const distinct_names *list, size_t a, size_t b) {
    return b < list->len &&
           text_equal((*list->items[a].first)->shown, (*list->items[b].first)->shown);
}

// The first byte by which it differs from all those that look like it, which are its neighbours.
static size_t telling_byte(const distinct_names *list, size_t index) {
    struct text whole = (*list->items[index].first)->whole;
    size_t before = look_alike(list, index, index - 1)
                        ? text_common_prefix(whole, (*list->items[index - 1].first)->whole)
                        : 0;
    size_t after = look_alike(list, index, index + 1)
                       ? text_common_prefix(whole, (*list->items[index + 1].first)->whole)
                       : 0;
    return MAX(before, after);
}

static bool fits_another(const distinct_names *list, struct text shown, struct text whole) {
    VECTOR_EACH (other, list) {
        if (parts_match(shown, (*other->first)->whole) &&
            !text_equal((*other->first)->whole, whole))
            return true;
    }
    return false;
}

static void clip_apart(struct buffer *out, const distinct_names *list, size_t index,
                       bool tries_window) {
    const struct clipped_name *name = *list->items[index].first;
    buffer_truncate(out, 0);
    if (tries_window && name->columns >= WINDOW_COLUMNS_MIN) {
        add_window(out, name, telling_byte(list, index));
        if (!fits_another(list, buffer_text(out), name->whole))
            return;
        buffer_truncate(out, 0);
    }
    escape_clipped(out, name->whole, MAX(name->columns, CHECKSUM_WIDTH + 1) - CHECKSUM_WIDTH);
    add_checksum(out, name->whole);
}

static void tell_apart(distinct_names *list, struct arena *text) {
    size_t confusable = 0;
    for (size_t i = 0; i < list->len; i++)
        confusable += list->items[i].is_confusable =
            look_alike(list, i, i - 1) || look_alike(list, i, i + 1);
    OWNED struct text *shown = NEW_ZEROED(struct text, list->len);
    SCOPED(string_pool_free) struct string_pool taken = {0};
    LOCAL_BUFFER(clipped);
    for (size_t i = 0; i < list->len; i++) {
        shown[i] = (*list->items[i].first)->shown;
        if (!list->items[i].is_confusable)
            continue;
        clip_apart(&clipped, list, i, confusable * list->len <= COMPARISONS_MAX);
        size_t known = string_pool_count(&taken);
        // Where even the checksums agree, a line that is too long is the lesser harm.
        shown[i] = string_pool_intern(&taken, buffer_text(&clipped)) < known
                       ? (*list->items[i].first)->whole
                       : text_of(arena_copy(text, buffer_text(&clipped)));
    }
    for (size_t i = 0; i < list->len; i++)
        for (size_t same = 0; same < list->items[i].count; same++)
            list->items[i].first[same]->shown = shown[i];
}

void clip_names(struct clipped_name *names, size_t count, struct arena *text) {
    SCOPED(vector_free) VECTOR(struct clipped_name *) too_wide = {0};
    LOCAL_BUFFER(clipped);
    for (struct clipped_name *name = names; name < names + count; name++) {
        name->shown = name->whole;
        if (utf8_width(name->whole) <= name->columns)
            continue;
        buffer_truncate(&clipped, 0);
        escape_clipped(&clipped, name->whole, name->columns);
        name->shown = text_of(arena_copy(text, buffer_text(&clipped)));
        VECTOR_PUSH(&too_wide, name);
    }
    VECTOR_SORT(&too_wide, compare_names, NULL);
    SCOPED(vector_free) distinct_names list = {0};
    VECTOR_EACH (name, &too_wide) {
        if (!list.len || compare_names(VECTOR_LAST(&list).first, name, NULL) != 0)
            VECTOR_PUSH(&list, (struct distinct_name){.first = name});
        VECTOR_LAST(&list).count++;
    }
    tell_apart(&list, text);
}
