// What all questions share: how to read and name the files, and which samples count. A front end
// fills one through the option tables below, and the engine spells it back from the same tables.
#pragma once

#include "engine/option.h"
#include "read/options.h"
#include "select/selection.h"
#include "symbols/options.h"

// Start from request_default(), set options, and call request_finish. It owns its vectors and
// borrows its strings. A plain copy borrows the vectors too, and is not freed.
struct request {
    struct read_options read; // the session decides `weight` and what is kept
    struct symbol_options symbols;
    struct selection selection;
    bool full_names; // function labels keep their generics and arguments

    // As typed; request_finish turns them into `read.input`.
    size_t jobs;
    string_vector limits;
};

// Their offsets are into a struct request.
extern const struct option request_input_options[], request_symbol_options[],
    request_select_options[], request_reshape_options[], request_name_options[],
    request_job_options[], request_limit_options[];

// "1.5s", "200ms" or "2m". An empty text leaves `nanoseconds` as it is.
bool parse_time(struct text text, double *nanoseconds);

struct request request_default(void);
// Parses the time range and the limits, and copies options that two stages need to both.
bool request_finish(struct request *request, struct error *err);
// Fills `from` and `to` from the range's spelling.
bool request_parse_range(const char *option, struct time_range *range, struct error *err);
void request_free(struct request *request);
// A copy of a finished request that borrows only from the arena. It is not freed.
struct request request_copy(const struct request *request, struct arena *arena);

// Appends the options that decide which samples and stacks are shown, as they would be typed, each
// after a space.
void request_spell_filters(const struct request *request, struct buffer *out);
