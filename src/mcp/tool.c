#include "mcp/tool.h"

#include "base/nearest.h"

static bool takes_list(const struct option *option) {
    return option->kind == OPTION_LIST || option->kind == OPTION_FILES ||
           option->kind == OPTION_FLAG_OR_LIST;
}

static const char *type_of(const struct option *option) {
    switch (option->kind) {
    case OPTION_FLAG:
        return "boolean";
    case OPTION_COUNT:
        return "integer";
    case OPTION_NUMBER:
        return "number";
    default:
        return takes_list(option) ? "array" : "string";
    }
}

static void put_type(const struct option *option, struct json_writer *json) {
    json_put_string(json, "type", type_of(option));
    if (!takes_list(option))
        return;
    json_put_object(json, "items");
    json_put_string(json, "type", "string");
    json_end_object(json);
}

static void put_flag_or_list(const struct option *option, struct json_writer *json) {
    json_put_array(json, "anyOf");
    json_put_object(json, NULL);
    json_put_string(json, "type", "boolean");
    json_end_object(json);
    json_put_object(json, NULL);
    put_type(option, json);
    json_end_object(json);
    json_end_array(json);
}

static void put_help(const struct option *option, struct json_writer *json) {
    if (option->kind == OPTION_CHOICE) {
        json_put_array(json, "enum");
        for (struct text rest = text_of(option->value), word; text_split(&rest, '|', &word);)
            json_put_text(json, NULL, word);
        json_end_array(json);
    }
    LOCAL_BUFFER(help);
    if (option->value && option->kind != OPTION_CHOICE && option->kind != OPTION_COUNT)
        buffer_printf(&help, "%s: ", option->value);
    buffer_add_string(&help, option->help);
    json_put_text(json, "description", buffer_text(&help));
}

static void put_schema(const struct tool *tool, struct json_writer *json) {
    json_put_string(json, "type", "object");
    json_put_object(json, "properties");
    VECTOR_EACH (parameter, &tool->parameters) {
        if (parameter->listing == LISTED_NOT || parameter->is_forbidden)
            continue;
        json_put_object(json, parameter->option->name);
        if (parameter->option->kind == OPTION_FLAG_OR_LIST)
            put_flag_or_list(parameter->option, json);
        else
            put_type(parameter->option, json);
        if (parameter->listing == LISTED_WITH_HELP)
            put_help(parameter->option, json);
        json_end_object(json);
    }
    if (!tool->runs_programs) {
        json_put_object(json, OFFSET_PARAMETER);
        json_put_string(json, "type", "integer");
        json_end_object(json);
    }
    json_end_object(json);
    json_put_array(json, "required");
    VECTOR_EACH (parameter, &tool->parameters) {
        if (parameter->is_required)
            json_put_string(json, NULL, parameter->option->name);
    }
    json_end_array(json);
}

void tool_describe(const struct tool *tool, struct json_writer *json) {
    json_put_object(json, NULL);
    json_put_string(json, "name", tool->name);
    json_put_string(json, "description", tool->description);
    json_put_object(json, "inputSchema");
    put_schema(tool, json);
    json_end_object(json);
    if (!tool->may_write) {
        json_put_object(json, "annotations");
        json_put_bool(json, "readOnlyHint", true);
        json_put_bool(json, "openWorldHint", false);
        json_end_object(json);
    }
    json_end_object(json);
}

const char *tool_way_to_less(const struct tool *tool) {
    VECTOR_EACH (parameter, &tool->parameters) {
        if (strcmp(parameter->option->name, "min-pct") == 0)
            return "a larger 'min-pct'";
        if (strcmp(parameter->option->name, "context") == 0)
            return "a smaller 'context'";
    }
    return "a smaller 'top'";
}

// An underscore will do for a dash.
static bool is_named(const struct argument *argument, const char *name) {
    const char *given = argument->name;
    for (; *name && (*given == *name || (*given == '_' && *name == '-')); name++)
        given++;
    return !*given && !*name;
}

static bool refuse_unknown(const struct tool *tool, const struct argument *argument,
                           struct error *err) {
    const char *name = argument->name;
    // A command's own advice names these.
    if (is_named(argument, "max-memory") || is_named(argument, "jobs"))
        return error_set(err, STATUS_USAGE,
                         "no call can change '%s'; it is set where 'profq mcp' is started", name);
    struct nearest nearest = {.wanted = name};
    VECTOR_EACH (parameter, &tool->parameters) {
        if (!parameter->is_forbidden)
            nearest_offer(&nearest, parameter->option->name);
    }
    LOCAL_BUFFER(advice);
    nearest_describe(&nearest, &advice);
    return error_set(err, STATUS_USAGE, "%s: unknown argument '%s'%s", tool->name, name,
                     buffer_string(&advice));
}

// Clients quote a boolean where the schema also allows a list.
static enum value_kind kind_meant(const struct option *option, const struct argument *argument) {
    if (argument->kind != VALUE_SCALAR || !option_stands_alone(option))
        return argument->kind;
    struct text word = text_of(argument->values.items[0]);
    return text_is(word, "true") ? VALUE_TRUE : text_is(word, "false") ? VALUE_FALSE : VALUE_SCALAR;
}

// One value will do for a list, and a string for a number: the command checks what they say.
static bool check_kind(const struct option *option, enum value_kind kind, struct error *err) {
    bool fits = kind == VALUE_TRUE || kind == VALUE_FALSE ? option_stands_alone(option)
                : kind == VALUE_SCALAR                    ? option->kind != OPTION_FLAG
                                       : kind == VALUE_LIST && takes_list(option);
    return fits || error_set(err, STATUS_USAGE, "'%s' must be of the type %s%s", option->name,
                             option->kind == OPTION_FLAG_OR_LIST ? "boolean, or " : "",
                             takes_list(option) ? "array, of strings" : type_of(option));
}

// To JSON Schema 3.0 is an integer, and some clients have no other way to write one.
static struct text without_zero_fraction(const char *number) {
    struct text text = text_of(number);
    text_strip_suffix(&text, ".0");
    return text;
}

static bool check_argument(struct tool_call *call, const struct tool *tool,
                           const struct argument *argument, struct error *err) {
    if (!tool->runs_programs && is_named(argument, OFFSET_PARAMETER))
        return (argument->kind == VALUE_SCALAR &&
                text_to_u64(without_zero_fraction(argument->values.items[0]), &call->offset)) ||
               error_set(err, STATUS_USAGE, "'" OFFSET_PARAMETER "' must be a whole number");
    VECTOR_EACH (parameter, &tool->parameters) {
        if (!is_named(argument, parameter->option->name))
            continue;
        enum value_kind kind = kind_meant(parameter->option, argument);
        if (parameter->is_forbidden && kind != VALUE_FALSE)
            return error_set(err, STATUS_USAGE,
                             "'%s' needs a server that was started with --allow-run",
                             parameter->option->name);
        return check_kind(parameter->option, kind, err);
    }
    return refuse_unknown(tool, argument, err);
}

static bool value_is(const struct option *option, const char *word) {
    return option->value && strcmp(option->value, word) == 0;
}

// A value is attached to its option, and operands follow "--", so neither can become an option.
static void add_value(struct tool_call *call, const struct parameter *parameter,
                      const char *value) {
    const struct option *option = parameter->option;
    bool is_profile = value_is(option, "PROFILE");
    if ((is_profile || value_is(option, "FILE")) && strcmp(value, "-") == 0)
        value = "./-";
    if (!parameter->is_operand)
        buffer_printf(&call->words, "--%s=", option->name);
    struct text word = option->kind == OPTION_COUNT ? without_zero_fraction(value) : text_of(value);
    buffer_printf(&call->words, "%.*s%c", TEXT_ARG(word), 0);
    if (is_profile)
        buffer_printf(&call->profiles, "%s%c", value, 0);
    if (strcmp(option->name, "output") == 0)
        buffer_add_string(&call->output, value);
}

static bool add_parameter(struct tool_call *call, const struct parameter *parameter,
                          const struct message *message, struct error *err) {
    const char *name = parameter->option->name;
    size_t uses = 0, values = 0;
    VECTOR_EACH (argument, &message->arguments) {
        if (argument->kind == VALUE_NULL || !is_named(argument, name))
            continue;
        if (uses++)
            return error_set(err, STATUS_USAGE, "'%s' is given twice", name);
        enum value_kind kind = kind_meant(parameter->option, argument);
        if (kind == VALUE_TRUE)
            buffer_printf(&call->words, "--%s%c", name, 0);
        if (kind == VALUE_TRUE || kind == VALUE_FALSE)
            continue;
        VECTOR_EACH (value, &argument->values) {
            add_value(call, parameter, *value);
            values++;
        }
    }
    return values || !parameter->is_required ||
           error_set(err, STATUS_USAGE, "'%s' is missing", name);
}

bool tool_call_make(struct tool_call *call, const struct tool *tool, const struct message *message,
                    struct error *err) {
    VECTOR_EACH (argument, &message->arguments) {
        if (argument->kind != VALUE_NULL && !check_argument(call, tool, argument, err))
            return false;
    }
    buffer_printf(&call->words, "%s%c", tool->name, 0);
    VECTOR_EACH (parameter, &tool->parameters) {
        if (!parameter->is_operand && !add_parameter(call, parameter, message, err))
            return false;
    }
    buffer_printf(&call->words, "--%c", 0);
    VECTOR_EACH (parameter, &tool->parameters) {
        if (parameter->is_operand && !add_parameter(call, parameter, message, err))
            return false;
    }
    return true;
}

void tool_call_free(struct tool_call *call) {
    buffer_free(&call->words);
    buffer_free(&call->profiles);
    buffer_free(&call->output);
}
