#include "output/results/annotate.h"

static void put_weights(struct json_writer *json, double self, double total) {
    json_put_number(json, "self", self);
    json_put_number(json, "total", total);
}

static void put_source(struct json_writer *json, const char *key, struct text line) {
    if (line.data)
        json_put_text(json, key, line);
    else
        json_put_null(json, key);
}

static void put_lines(struct json_writer *json, const struct annotation *annotation) {
    json_put_array(json, "lines");
    VECTOR_EACH (line, &annotation->lines) {
        json_put_object(json, NULL);
        json_put_known_string(json, "file", line->file);
        json_put_known_number(json, "line", line->line);
        put_weights(json, line->self, line->total);
        put_source(json, "text", line->text);
        json_end_object(json);
    }
    json_end_array(json);
}

// An address is a string, since not every reader of JSON keeps 64 bits of a number.
static void put_instruction(struct json_writer *json, const struct annotated_instruction *row,
                            struct arena *text) {
    const struct instruction *code = row->code;
    json_put_object(json, NULL);
    json_put_string(json, "address",
                    code->size ? arena_printf(text, "0x%" PRIx64, code->address) : NULL);
    put_weights(json, row->self, row->total);
    json_put_string(json, "text", annotate_instruction_text(code, text));
    json_put_string(json, "symbol", code->part && *code->part ? code->part : NULL);
    json_put_string(json, "file", code->line ? code->file : NULL);
    json_put_known_number(json, "line", code->line);
    put_source(json, "source", row->source);
    json_put_string(json, "inlined", code->inlined);
    json_end_object(json);
}

static void put_instructions(struct json_writer *json, const struct code_annotation *code) {
    SCOPED(arena_free) struct arena text = {0};
    json_put_array(json, "instructions");
    VECTOR_EACH (row, &code->instructions) {
        put_instruction(json, row, &text);
    }
    struct annotated_instruction unplaced = {.code = &(struct instruction){0},
                                             .self = code->unplaced_self,
                                             .total = code->unplaced_total};
    if (code->instructions.len && (unplaced.self != 0 || unplaced.total != 0))
        put_instruction(json, &unplaced, &text);
    json_end_array(json);
}

void annotate_write_json(const struct annotate_result *result, struct rendering *to) {
    const struct query *query = result->query;
    const struct annotation *annotation = &result->annotation;
    struct json_writer json = json_begin_result(to, &result->warnings);
    json_put_scope(&json, query);
    json_put_object(&json, "function");
    json_put_function(&json, query->profile, annotation->function);
    put_weights(&json, annotation->self, annotation->total);
    json_end_object(&json);
    json_put_array(&json, "sources");
    VECTOR_EACH (source, &annotation->sources.files) {
        json_put_object(&json, NULL);
        json_put_string(&json, "file", (*source)->name);
        json_put_string(&json, "path", (*source)->path);
        json_end_object(&json);
    }
    json_end_array(&json);
    put_lines(&json, annotation);
    put_instructions(&json, &result->code);
    json_end_object(&json);
}
