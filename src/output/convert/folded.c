// Folded stacks, with frames spelled as py-spy and the FlameGraph scripts do: `f (a.c:12)_[i]`.
#include "base/words.h"
#include "model/numbers.h"
#include "names/demangle.h"
#include "names/folded_frame.h"
#include "output/convert/flat.h"
#include "output/convert/writers.h"

struct speller {
    const struct flat *flat;
    struct buffer text;
    struct arena spellings;
    bool *changed; // by function
    size_t changed_count;
    const char *changed_example;
};

// From the most to the least informative.
enum form { FORM_PLACE, FORM_PLACE_WITH_LINE, FORM_NAME };

static void add_without_separators(struct buffer *out, struct text text) {
    size_t start = out->len;
    buffer_add(out, text);
    for (size_t i = start; i < out->len; i++) {
        if (out->data[i] == ';')
            out->data[i] = ':';
        else if (out->data[i] == '\n' || out->data[i] == '\r')
            out->data[i] = ' ';
    }
}

// A frame has room for one mark, in the tools that colour by them.
static const char *mark_of(uint32_t flags) {
    if (flags & FRAME_INLINED)
        return "_[i]";
    if (flags & FRAME_KERNEL)
        return "_[k]";
    return flags & FRAME_JIT ? "_[j]" : "";
}

static void spell(struct speller *speller, uint32_t id, enum form form) {
    const struct place *place = &speller->flat->places.items[id];
    const struct function *function = flat_function(speller->flat, id);
    struct text origin = flat_origin(speller->flat, function);
    struct buffer *out = &speller->text;
    buffer_truncate(out, 0);
    add_without_separators(out, profile_text(speller->flat->profile, function->name));
    if (origin.len && form != FORM_NAME) {
        buffer_add_string(out, " (");
        add_without_separators(out, origin);
        if (place->line || form == FORM_PLACE_WITH_LINE)
            buffer_printf(out, ":%" PRIu32, place->line);
        buffer_add_char(out, ')');
    }
    buffer_add_string(out, mark_of(place->flags));
}

// The format has no escapes, so a name can pass for a place, a mark or an address.
static bool reads_back_as(const struct speller *speller, struct text name) {
    struct folded_frame frame = folded_frame_parse(buffer_text(&speller->text), false);
    LOCAL_BUFFER(read);
    if (!frame.is_address)
        return text_equal(name, demangle(frame.name, &read));
    buffer_printf(&read, "0x%" PRIx64, frame.address);
    return !(frame.flags & FRAME_KERNEL) && text_equal(name, buffer_text(&read));
}

static struct text spell_faithfully(struct speller *speller, uint32_t id) {
    function_id function = speller->flat->places.items[id].function;
    const char *name = profile_function_name(speller->flat->profile, function);
    LOCAL_BUFFER(writable);
    add_without_separators(&writable, text_of(name));
    bool kept = false;
    for (enum form form = FORM_PLACE; form <= FORM_NAME && !kept; form++) {
        spell(speller, id, form);
        kept = reads_back_as(speller, buffer_text(&writable));
    }
    if ((!kept || !text_is(buffer_text(&writable), name)) && !speller->changed[function]) {
        speller->changed[function] = true;
        if (!speller->changed_count++)
            speller->changed_example = name;
    }
    return (struct text){arena_copy(&speller->spellings, buffer_text(&speller->text)),
                         speller->text.len};
}

static bool ends_in_a_number(struct text frame) {
    double number;
    return text_to_double(text_take_last_word(&frame), &number) && frame.len;
}

static void write_line(struct sink *out, struct text stack, double weight) {
    // Readers trim frames, so a space in front costs nothing.
    if (folded_stack_is_comment(stack))
        sink_char(out, ' ');
    sink_write(out, stack);
    sink_char(out, ' ');
    sink_string(out, number_exact(weight).text);
    sink_char(out, '\n');
}

static void write_rows(const struct conversion *conversion, const struct flat *flat,
                       const struct text *spellings) {
    SCOPED(vector_free) u32_vector path = {0};
    LOCAL_BUFFER(line);
    bool looks_like_diff = flat->rows.len > 0;
    VECTOR_EACH (row, &flat->rows) {
        flat_path(flat, row->stack, &path);
        buffer_truncate(&line, 0);
        for (size_t i = 0; i < path.len; i++) {
            if (i)
                buffer_add_char(&line, ';');
            buffer_add(&line, spellings[path.items[i]]);
        }
        write_line(conversion->out, buffer_text(&line), row->weight);
        looks_like_diff = looks_like_diff && ends_in_a_number(spellings[VECTOR_LAST(&path)]);
    }
    if (looks_like_diff)
        warnings_add(conversion->warnings, "names-changed",
                     "every stack ends in a number, which readers of folded stacks take for a "
                     "second count; the other formats keep such names");
}

void write_folded(const struct conversion *conversion) {
    const struct profile *profile = conversion->subset->profile;
    unsigned possible = WITH_LINES | WITH_INLINE_MARKS | WITH_CODE_KINDS | START_AS_LINE;
    SCOPED(flat_free)
    struct flat flat = conversion_flatten(conversion, possible);
    OWNED bool *changed = NEW_ZEROED(bool, profile->functions.len);
    struct speller speller = {.flat = &flat, .changed = changed};
    OWNED struct text *spellings = NEW_ZEROED(struct text, flat.places.len);
    for (uint32_t id = 1; id < flat.places.len; id++)
        spellings[id] = spell_faithfully(&speller, id);

    write_rows(conversion, &flat, spellings);
    if (conversion->subset->weight->unit != UNIT_SAMPLES)
        conversion_warn_of_unit(conversion, "folded");
    if (speller.changed_count)
        warnings_add(conversion->warnings, "names-changed",
                     "%zu of the names, such as '%.200s', will not read back as they are, since "
                     "folded stacks have no escapes; the other formats keep them",
                     speller.changed_count, speller.changed_example);
    buffer_free(&speller.text);
    arena_free(&speller.spellings);
}
