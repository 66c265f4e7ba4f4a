#include "read/perf_script/layout.h"

#include "base/words.h"
#include "io/chunks.h"

enum { LINES_MAX = 2000, ADDRESS_COLUMN = 17 };

// No shared library is ever loaded below this.
static const uint64_t LOWEST_LOAD_ADDRESS = 1U << 24;

struct survey {
    struct script_layout layout;
    size_t fitting, unfitting; // lines
    bool has_sample;
    bool omits_events;  // so what looks like one is part of a name, as in `tmux: server 12`
    bool omits_ids;     // likewise, as in `123 cycles:`
    bool is_simpleperf; // whose addresses are those of the symbol table
};

// A table also has wide numbers. But perf pads no address with zeros, and what follows one is a
// name, and not further columns.
static bool could_be_frame(struct text spelled) {
    struct script_frame frame;
    script_parse_frame(spelled, &frame);
    if (frame.has_symbol_offset || text_has_any(frame.library, "/["))
        return true;
    struct text address = text_take_word(&spelled);
    return (address.len == 1 || address.data[0] != '0') && !text_starts_with(spelled, "  ") &&
           !text_find(frame.symbol, "  ") &&
           !(frame.symbol.len && char_is_digit(frame.symbol.data[0]));
}

// Stricter than the parser: the line has something that only perf would print.
static bool is_clear_frame(struct text line, struct script_frame *frame) {
    if (!script_parse_frame(line, frame))
        return false;
    struct text rest = line;
    text_take_word(&rest);
    bool aligned = line.len - rest.len == ADDRESS_COLUMN && could_be_frame(line);
    return aligned || frame->has_symbol_offset || text_has_any(frame->library, "/[") ||
           text_ends_with(line, "([unknown])");
}

static enum header_style style_of(const struct script_header *header) {
    if (header->has_time)
        return STYLE_TIME;
    if (!header->event.len)
        return STYLE_BARE;
    return header->has_ids ? STYLE_ID_EVENT : STYLE_EVENT;
}

static bool parse_any_header(struct text line, struct script_header *header) {
    return script_parse_header(line, STYLE_EVENT, header) ||
           script_parse_header(line, STYLE_BARE, header);
}

static void note_sample(struct survey *survey, const struct script_header *header) {
    survey->has_sample = true;
    survey->omits_events |= header->has_ids && style_of(header) == STYLE_BARE;
    survey->omits_ids |= style_of(header) == STYLE_EVENT;
    survey->layout.style = MAX(survey->layout.style, style_of(header));
}

// Returns whether the line needs no frame below it to pass for a header.
static bool survey_header(struct survey *survey, struct text line,
                          const struct script_header *header) {
    bool timed = header->has_time && (header->event.len || header->has_ids);
    uint64_t count; // a long one at the end of a folded stack looks like an address
    if (!timed && (!header->frame.len || !could_be_frame(header->frame) ||
                   (!header->event.len && text_to_u64(text_trim(header->frame), &count))))
        return false;
    note_sample(survey, header);
    survey->is_simpleperf = survey->is_simpleperf || text_has_any(line, "\t");
    return true;
}

struct script_layout script_find_layout(struct text head, bool whole) {
    struct survey survey = {0};
    struct script_header above = {0};
    struct text line;
    for (size_t seen = 0; seen < LINES_MAX && head_take_line(&head, whole, &line);) {
        if (text_starts_with(line, "#"))
            continue;
        seen++;
        struct script_header header;
        struct script_frame frame;
        struct script_place place;
        bool is_header = parse_any_header(line, &header);
        if (is_header && survey_header(&survey, line, &header)) {
            survey.fitting++;
        } else if (is_clear_frame(line, &frame)) {
            note_sample(&survey, &above);
            survey.fitting++;
            if (text_find(frame.library, ".so") && frame.address < LOWEST_LOAD_ADDRESS &&
                !text_find(frame.library, "/jitted-"))
                survey.layout.chains_have_offsets = true;
            survey.layout.names_libraries |= text_has_any(frame.library, "/[");
            is_header = false;
        } else if (line.len && !script_parse_place(line, &place)) {
            survey.unfitting++;
        }
        above = is_header ? header : (struct script_header){0};
    }
    if (survey.omits_events && survey.layout.style == STYLE_EVENT)
        survey.layout.style = STYLE_BARE;
    if (survey.omits_ids && survey.layout.style == STYLE_ID_EVENT)
        survey.layout.style = STYLE_EVENT;
    // A bare header counts as unfitting, so there may be one for each frame.
    bool telling = survey.layout.style >= STYLE_ID_EVENT;
    survey.layout.recognized =
        survey.has_sample && survey.unfitting <= survey.fitting * (telling ? 8 : 2);
    survey.layout.chains_have_offsets &= !survey.is_simpleperf;
    return survey.layout;
}
