#include "cli/dropin/jitmap_text.h"

#include "model/numbers.h"

struct line_part {
    stack_id stack;
    size_t start;
};

// The text of one stack, which is changed into the next by rewriting only its end.
struct line_text {
    struct buffer text; // each frame has a separator before it
    VECTOR(struct line_part) parts;
    u32_vector missing;
};

static void spell_stack(const struct mapped_stacks *stacks, stack_id stack,
                        struct line_text *line) {
    const struct stack_node *nodes = stacks->tree.nodes.items;
    // A parent's id is below its children's, so the higher of the two cannot be shared.
    for (stack_id kept; (kept = line->parts.len ? VECTOR_LAST(&line->parts).stack : 0) != stack;) {
        if (kept > stack) {
            buffer_truncate(&line->text, line->parts.items[--line->parts.len].start);
        } else {
            VECTOR_PUSH(&line->missing, stack);
            stack = nodes[stack].parent;
        }
    }
    for (; line->missing.len; line->missing.len--) {
        stack_id added = VECTOR_LAST(&line->missing);
        VECTOR_PUSH(&line->parts, (struct line_part){added, line->text.len});
        buffer_add_char(&line->text, ';');
        buffer_add(&line->text, string_pool_get(&stacks->names, (string_id)nodes[added].frame));
    }
}

void mapped_stacks_write(const struct mapped_stacks *stacks, struct sink *out) {
    struct line_text spelled = {0};
    VECTOR_EACH (line, &stacks->lines) {
        spell_stack(stacks, line->stack, &spelled);
        sink_write(out, text_after(buffer_text(&spelled.text), 1));
        sink_char(out, ' ');
        sink_string(out, number_exact(line->count).text);
        sink_char(out, '\n');
    }
    buffer_free(&spelled.text);
    vector_free(&spelled.parts);
    vector_free(&spelled.missing);
}

void mapped_stacks_write_listing(const struct mapped_stacks *stacks, struct sink *out) {
    VECTOR_EACH (function, &stacks->dump->functions) {
        sink_write(out, function->name);
        sink_printf(out, ": ;%" PRIx64 "\n", function->start);
        for (size_t i = function->first; i < function->first + function->count; i++) {
            sink_char(out, '\t');
            sink_write(out, stacks->dump->instructions.items[i].text);
            if (stacks->instruction_counts.items[i] != 0)
                sink_printf(out, " ;s %s", number_exact(stacks->instruction_counts.items[i]).text);
            sink_char(out, '\n');
        }
        sink_char(out, '\n');
    }
}
