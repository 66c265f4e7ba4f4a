#include "symbols/llvm_symbolizer.h"

#include "io/json.h"
#include "platform/child.h"
#include "platform/host.h"
#include "symbols/lacks.h"

#include <errno.h>

#define PROGRAM "llvm-symbolizer"

typedef VECTOR(char *) word_vector;

// Without the settings that would make it use the network, or answer in another form.
static void copy_environment(word_vector *variables) {
    for (char **variable = host_environment(); *variable; variable++)
        if (!text_starts_with(text_of(*variable), "DEBUGINFOD_") &&
            !text_starts_with(text_of(*variable), "LLVM_SYMBOLIZER_OPTS="))
            VECTOR_PUSH(variables, *variable);
    VECTOR_PUSH(variables, NULL);
}

// Returns NULL, or what went wrong.
static const char *run_program(const struct llvm_question *question, const u64_vector *addresses,
                               struct buffer *output) {
    LOCAL_BUFFER(file);
    LOCAL_BUFFER(how);
    LOCAL_BUFFER(package);
    buffer_printf(&file, "--obj=%s", question->path);
    char program[] = PROGRAM, style[] = "--output-style=JSON", mangled[] = "--no-demangle";
    char *arguments[] = {program, style, file.data, NULL, NULL, NULL, NULL}, **more = &arguments[3];
    if (!question->demangles)
        *more++ = mangled;
    if (question->architecture) {
        buffer_printf(&how, "--default-arch=%s", question->architecture);
        *more++ = how.data;
    }
    if (question->package) {
        buffer_printf(&package, "--dwp=%s", question->package);
        *more = package.data;
    }
    SCOPED(vector_free) word_vector variables = {0};
    copy_environment(&variables);
    LOCAL_BUFFER(lines);
    VECTOR_EACH (address, addresses) {
        buffer_printf(&lines, "0x%" PRIx64 "\n", *address);
    }
    int code = child_filter((struct child_command){arguments, variables.items}, buffer_text(&lines),
                            output);
    if (code > 0)
        return code == ENOENT ? LACKS_PROGRAM : strerror(code);
    return code == CHILD_FAILED || !output->len ? "it failed" : NULL;
}

struct reply {
    const struct llvm_question *question;
    struct json json;
    struct arena *memory;
    struct buffer error;
    uint64_t start; // of the outermost function
};

static const char *read_string(struct reply *reply) {
    struct text string = json_string(&reply->json);
    return string.len ? arena_copy(reply->memory, string) : NULL;
}

static void read_start(struct reply *reply) {
    uint64_t start;
    if (text_to_hex(json_string(&reply->json), &start))
        reply->start = start;
}

static struct code_site *read_frame(struct reply *reply) {
    struct json *json = &reply->json;
    struct llvm_frame frame = {0};
    struct text key;
    for (json_enter_object(json); json_next_key(json, &key);) {
        if (text_is(key, "FunctionName"))
            frame.name = read_string(reply);
        else if (text_is(key, "FileName"))
            frame.file = read_string(reply);
        else if (text_is(key, "Line"))
            frame.line = (uint32_t)json_integer(json);
        else if (text_is(key, "StartFileName"))
            frame.start_file = read_string(reply);
        else if (text_is(key, "StartLine"))
            frame.start_line = (uint32_t)json_integer(json);
        else if (text_is(key, "StartAddress"))
            read_start(reply);
        else
            json_skip(json);
    }
    struct code_site *site = arena_alloc(reply->memory, sizeof *site);
    *site = reply->question->site_of(reply->memory, frame);
    return site;
}

// Innermost first. Code that has lines and no function, as assembly does, gives one site.
static struct code_answer read_frames(struct reply *reply) {
    struct code_answer answer = {0};
    const struct code_site **link = &answer.innermost;
    for (json_enter_array(&reply->json); json_next_item(&reply->json);) {
        struct code_site *site = read_frame(reply);
        answer.function = site->function;
        *link = site->function || site->file ? site : NULL; // the next replaces a nameless one
        if (site->function)
            link = &site->caller;
    }
    return answer;
}

static void read_error(struct reply *reply) {
    struct text key;
    for (json_enter_object(&reply->json); json_next_key(&reply->json, &key);) {
        if (text_is(key, "Message") && !reply->error.len)
            buffer_add(&reply->error, json_string(&reply->json));
        else
            json_skip(&reply->json);
    }
}

static struct code_answer read_answer(struct reply *reply) {
    struct code_answer answer = {0};
    struct text key;
    reply->start = LLVM_NO_START;
    for (json_enter_object(&reply->json); json_next_key(&reply->json, &key);) {
        if (text_is(key, "Symbol"))
            answer = read_frames(reply);
        else if (text_is(key, "Error"))
            read_error(reply);
        else
            json_skip(&reply->json);
    }
    return answer;
}

void llvm_symbolizer_ask(const struct llvm_question *question, struct code_lookup *lookup,
                         struct buffer *problem) {
    LOCAL_BUFFER(output);
    const char *cause = run_program(question, &lookup->addresses, &output);
    struct error err = {0};
    const struct input_options options = {.limits = DEFAULT_LIMITS, .jobs = 1};
    SCOPED(input_drop)
    struct input *in = input_from_memory("its answer", buffer_text(&output), &options, &err);
    struct reply reply = {.question = question, .json = {.in = in}, .memory = &lookup->memory[0]};
    for (size_t i = 0; !cause && i < lookup->addresses.len; i++) {
        struct code_answer answer = read_answer(&reply);
        if (!json_ok(&reply.json) || reply.error.len)
            cause = reply.error.len ? reply.error.data : err.message;
        else if (question->accepts(question->context, lookup->addresses.items[i], reply.start,
                                   answer))
            lookup->answers.items[i] = answer;
    }
    if (cause && !problem->len)
        buffer_printf(problem, "%s: needs " PROGRAM ": %s", question->shown_path, cause);
    json_free(&reply.json);
    buffer_free(&reply.error);
}

struct foreign_file {
    const struct object *object;
    const address_ranges *functions;
};

static struct code_site site_as_given(struct arena *memory, struct llvm_frame frame) {
    struct code_function *function =
        frame.name ? code_function_new(memory, text_of(frame.name)) : NULL;
    if (function) {
        function->file = frame.start_file;
        function->line = frame.start_line;
    }
    return (struct code_site){function, frame.file, frame.line, NULL};
}

// False if LLVM named the address after an earlier symbol that does not hold it.
static bool is_own_name(void *context, uint64_t address, uint64_t start,
                        struct code_answer answer) {
    const struct foreign_file *file = context;
    if (answer.innermost && answer.innermost->file)
        return true;
    if (!file->object->has_symbols)
        return false; // the name is of the nearest export
    const struct address_range *function = ranges_find(file->functions, address);
    return !file->functions->len ||
           (function && (!start || start == LLVM_NO_START || start == function->start));
}

void llvm_symbolizer_lookup(const struct object *object, const address_ranges *functions,
                            struct code_lookup *lookup, struct buffer *problem) {
    struct llvm_question question = {.path = object->bytes.path,
                                     .shown_path = object->bytes.path,
                                     .architecture = object->architecture,
                                     .demangles = object->format == OBJECT_PE,
                                     .site_of = site_as_given,
                                     .accepts = is_own_name,
                                     .context = &(struct foreign_file){object, functions}};
    llvm_symbolizer_ask(&question, lookup, problem);
}
