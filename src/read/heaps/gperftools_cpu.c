// gperftools' CPU profile: machine words, and then the memory map as text.
#include "io/cursor.h"
#include "read/heaps/dump.h"
#include "read/reader.h"

enum { HEADER_WORDS = 5 };

enum { SAMPLES, CPU }; // the offers, and the places of their amounts

struct layout {
    size_t word; // in bytes; 0 if this is no such file
    bool big_endian;
    uint64_t period; // in microseconds
};

// The header is 0, 3, 0, the period and 0, in the recording machine's words.
static struct layout find_layout(struct text head) {
    static const struct layout layouts[] = {
        {.word = 8}, {.word = 4}, {.word = 8, .big_endian = true}, {.word = 4, .big_endian = true}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct layout layout = layouts[i];
        struct cursor cursor = cursor_over(head, layout.big_endian);
        uint64_t words[HEADER_WORDS];
        for (size_t at = 0; at < HEADER_WORDS; at++)
            words[at] = cursor_unsigned(&cursor, layout.word);
        layout.period = words[3];
        if (!cursor.overrun && !words[0] && words[1] == 3 && !words[2] && !words[4])
            return layout;
    }
    return (struct layout){0};
}

static bool take_word(struct input *in, struct layout layout, uint64_t *word) {
    if (!input_need(in, layout.word))
        return false;
    struct cursor cursor = cursor_over(input_window(in), layout.big_endian);
    *word = cursor_unsigned(&cursor, layout.word);
    in->pos = cursor.pos;
    return true;
}

// False if the input ends before the record that closes them: no samples, at address 0.
static bool read_records(struct dump *dump, struct layout layout) {
    struct input *in = dump->in;
    uint64_t limit = in->options->limits.stack_depth;
    for (uint64_t count, depth; take_word(in, layout, &count) && take_word(in, layout, &depth);) {
        if (depth > limit)
            return input_fail(in, "the stack is too deep" LIMIT_HINT("stack-depth"), limit);
        for (uint64_t at = 0, address; at < depth; at++) {
            if (!take_word(in, layout, &address))
                return false;
            if (!count && depth == 1 && !address)
                return true;
            dump_push_address(dump, address - (at && address)); // into the call instruction
        }
        struct heap_amounts amounts = {{[SAMPLES] = (double)count}};
        amounts.of[CPU] = (double)count * builder_source(dump->builder)->interval;
        dump_add(dump, &amounts);
    }
    return false;
}

static bool read_cpu_profile(struct input *in, struct builder *builder) {
    static const struct weight_offer offers[] = {{"samples", UNIT_SAMPLES},
                                                 {"cpu", UNIT_NANOSECONDS}};
    input_need(in, HEADER_WORDS * sizeof(uint64_t));
    struct layout layout = find_layout(input_window(in));
    if (!layout.word)
        return input_fail(in, "expected the header of a gperftools CPU profile");
    if (!builder_offer_weights(builder, offers, COUNT_OF(offers), SAMPLES))
        return false;
    builder_source(builder)->producer = builder_string(builder, text_of("gperftools"));
    builder_source(builder)->interval = (double)layout.period * 1e3;
    input_skip(in, HEADER_WORDS * layout.word);
    SCOPED(dump_free) struct dump dump = dump_start(in, builder);
    bool is_whole = read_records(&dump, layout);
    for (struct text line; is_whole && input_line(in, &line);)
        dump_read_other_line(&dump, line);
    if (error_is_set(in->err))
        return false;
    dump_finish(&dump);
    VECTOR_EACH (kept, &builder->kept) {
        builder_weight(builder, kept->column)->has_cpu = true;
    }
    VECTOR_EACH (entry, &dump.entries) {
        const double *weights = entry->amounts.of;
        struct sample sample = {.stack = entry->stack, .count = weights[SAMPLES]};
        sample.cpu = weights[CPU];
        sample.state = CPU_RUNNING;
        builder_add_weighed(builder, sample, weights);
    }
    if (!is_whole && !input_cut_cause(in))
        builder_warn(builder, "cut-short",
                     "ends before its memory map, so samples are missing and addresses have no "
                     "names; let the program exit by itself, or call ProfilerStop");
    return true;
}

static bool sniff_cpu_profile(struct text head, bool whole) {
    (void)whole;
    return find_layout(head).word;
}

const struct reader gperftools_cpu_reader = {
    .name = "gperftools-cpu",
    .description = "gperftools' CPU profile",
    .sniff = sniff_cpu_profile,
    .read = read_cpu_profile,
};
