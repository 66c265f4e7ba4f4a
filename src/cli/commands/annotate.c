// profq annotate: a function's weight by source line or by instruction.
#include "analysis/lookup.h"
#include "cli/annotate_document.h"
#include "io/files.h"

struct settings {
    bool wants_instructions;
    const char *asm_dump;
    size_t context;
};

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

static bool write_json(const struct query *query, const struct annotation *annotation,
                       const struct code_annotation *code) {
    SCOPED(json_result_free) struct json_writer json = {0};
    if (!json_result_open(&json, query))
        return false;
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
    put_instructions(&json, code);
    return json_result_close(&json, invocation_of(query));
}

// A dump is of no use without its map, which LLVMpipe names the same but for the ending.
static void use_map_beside(struct invocation *invocation, const char *dump, struct buffer *map) {
    struct text stem = text_of(dump);
    if (invocation->request.symbols.jit_maps.len || !text_strip_suffix(&stem, ".asm"))
        return;
    buffer_add(map, stem);
    if (file_is_regular(buffer_string(map)))
        VECTOR_PUSH(&invocation->request.symbols.jit_maps, buffer_string(map));
}

// The result must not replace what it was made from.
static bool check_output(const struct invocation *invocation, const struct annotation *annotation) {
    const struct settings *settings = invocation->settings;
    const char *output = invocation->shared.output;
    bool is_input = output && settings->asm_dump && file_is_same(output, settings->asm_dump);
    VECTOR_EACH (source, &annotation->sources.files) {
        is_input = is_input || (output && (*source)->path && file_is_same(output, (*source)->path));
    }
    return !is_input ||
           error_set(invocation->err, STATUS_USAGE, "-o %s would replace an input", output);
}

// With instructions to show, it is no fault that there are no lines.
static void merge_warnings(struct query *query, const struct annotation *annotation,
                           const struct code_annotation *code) {
    VECTOR_EACH (warning, &annotation->warnings.list) {
        if (!code->instructions.len || strcmp(warning->code, "no-lines") != 0)
            warnings_add(&query->warnings, warning->code, "%s", warning->message);
    }
}

static bool annotate(struct query *query, function_id function) {
    struct invocation *invocation = invocation_of(query);
    const struct settings *settings = invocation->settings;
    struct annotation_options options = {.source_paths = &invocation->request.source_paths,
                                         .context = settings->context,
                                         .top = invocation->shared.top};
    SCOPED(annotation_free)
    struct annotation annotation = annotation_compute(query->subset, function, &options);
    SCOPED(code_annotation_free) struct code_annotation code = {0};
    struct code_sources sources = {query->session->naming, settings->asm_dump};
    if ((settings->wants_instructions || settings->asm_dump) &&
        !code_annotation_compute(&code, &annotation, query->subset, sources, invocation->err))
        return false;
    merge_warnings(query, &annotation, &code);
    if (!check_output(invocation, &annotation))
        return false;
    return result_is_json(invocation)
               ? write_json(query, &annotation, &code)
               : annotate_write_document(query, &annotation, &code, settings->context);
}

static bool run(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    LOCAL_BUFFER(map_path);
    if (settings->asm_dump)
        use_map_beside(invocation, settings->asm_dump, &map_path);
    SCOPED(loaded_free) struct loaded loaded = {0};
    struct needs needs = {.keep = KEEP_LINES};
    if (!load_query(&loaded, invocation, invocation_files(invocation, 1), needs))
        return false;
    function_id function =
        lookup_function(loaded.query.subset, invocation->operands.items[0], invocation->err);
    if (!function)
        delivery_print_warnings(invocation, &loaded.query.warnings); // they may say why
    return function && annotate(&loaded.query, function);
}

static const struct option options[] = {
    {"asm", 0, OPTION_FLAG, offsetof(struct settings, wants_instructions), NULL,
     "show machine instructions under their source lines"},
    {"asm-dump", 0, OPTION_TEXT, offsetof(struct settings, asm_dump), "FILE",
     "take the instructions from LLVMpipe's assembly dump"},
    {"context", 0, OPTION_COUNT, offsetof(struct settings, context), "N",
     "lines or instructions to show around the hot ones; 3 by default"},
    {0},
};

static const char *const examples[] = {
    "profq annotate parse_file profile.json.gz",
    "The hot lines of parse_file.",
    "profq annotate parse_file perf.data --asm",
    "Its hot instructions.",
    "profq annotate parse_file cpu.pprof --source-path /build=.",
    "With sources that were under /build when it was compiled.",
    NULL,
};

const struct command annotate_command = {
    .name = "annotate",
    .operands = "FUNCTION PROFILE...",
    .summary = "Show a function's weight by source line or instruction",
    .description =
        "FUNCTION is an exact name, a name as profq printed it, or a unique part of one. "
        "A line's total includes what it calls, inlined or not; its share is of the "
        "function's total, and " HOTTEST_MARK " marks the largest.",
    .examples = examples,
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .options = options,
    .default_settings = &(const struct settings){.context = ANNOTATION_CONTEXT},
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_USUAL,
    .run = run,
};
