#include "model/warnings.h"

#include "base/buffer.h"

enum { KEPT_PER_CODE = 5, REPEATS_SOUGHT_AMONG = 64 };

void warnings_add(struct warnings *warnings, const char *code, const char *format, ...) {
    LOCAL_BUFFER(message);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < MIN(warnings->list.len, REPEATS_SOUGHT_AMONG); i++)
        if (text_is(buffer_text(&message), warnings->list.items[i].message))
            return;
    const char *kept = arena_copy(&warnings->text, buffer_text(&message));
    VECTOR_PUSH(&warnings->list, (struct warning){code, kept});
}

void warnings_add_unmatched(struct warnings *warnings, const char *option, const char *what,
                            const struct nearest *nearest) {
    LOCAL_BUFFER(advice);
    nearest_describe(nearest, &advice);
    warnings_add(warnings, "no-match", "%s '%s' matches no %s%s", option, nearest->wanted, what,
                 buffer_string(&advice));
}

struct code_count {
    const char *code;
    size_t count;
};

void warnings_merge(struct warnings *into, const struct warnings *from) {
    SCOPED(vector_free) VECTOR(struct code_count) counts = {0};
    VECTOR_EACH (warning, &from->list) {
        size_t at = 0;
        while (at < counts.len && strcmp(counts.items[at].code, warning->code) != 0)
            at++;
        if (at == counts.len)
            VECTOR_PUSH(&counts, (struct code_count){warning->code, 0});
        if (++counts.items[at].count <= KEPT_PER_CODE)
            warnings_add(into, warning->code, "%s", warning->message);
    }
    VECTOR_EACH (code_count, &counts) {
        if (code_count->count > KEPT_PER_CODE)
            warnings_add(into, code_count->code, "and %zu more warnings of the kind '%s'",
                         code_count->count - KEPT_PER_CODE, code_count->code);
    }
}

void warnings_free(struct warnings *warnings) {
    vector_free(&warnings->list);
    arena_free(&warnings->text);
}
