#include "output/json_writer.h"

#include "base/utf8.h"
#include "model/numbers.h"

#include <math.h>

static bool needs_escape(const struct json_writer *writer, uint32_t code) {
    if (code < 0x7F)
        return code < ' ' || code == '"' || code == '\\' ||
               (writer->for_html && (code == '<' || code == '>' || code == '&'));
    return code < 0xA0 || (code >= 0x2028 && code <= 0x202E) || code == UTF8_INVALID;
}

static void write_string(struct json_writer *writer, struct text text) {
    sink_char(writer->out, '"');
    const char *plain = text.data;
    while (text.len) {
        const char *at = text.data;
        uint32_t code = (uint8_t)*at;
        if (code < 0x80)
            text = text_after(text, 1);
        else
            code = utf8_take(&text);
        if (!needs_escape(writer, code))
            continue;
        sink_write(writer->out, text_between(plain, at));
        if (code == '"' || code == '\\')
            sink_printf(writer->out, "\\%c", *at);
        else
            sink_printf(writer->out, "\\u%04x", code == UTF8_INVALID ? UTF8_REPLACEMENT : code);
        plain = text.data;
    }
    sink_write(writer->out, text_between(plain, text.data));
    sink_char(writer->out, '"');
}

static void break_line(struct json_writer *writer) {
    sink_char(writer->out, '\n');
    sink_repeat(writer->out, "  ", writer->depth);
}

static void begin_member(struct json_writer *writer, const char *key) {
    if (writer->has_member)
        sink_char(writer->out, ',');
    if (writer->depth && writer->depth <= writer->spread_depth)
        break_line(writer);
    else if (writer->has_member && writer->spread_depth)
        sink_char(writer->out, ' ');
    writer->has_member = true;
    if (key) {
        write_string(writer, text_of(key));
        sink_string(writer->out, writer->spread_depth ? ": " : ":");
    }
}

static void open_container(struct json_writer *writer, const char *key, char bracket) {
    begin_member(writer, key);
    sink_char(writer->out, bracket);
    writer->depth++;
    writer->has_member = false;
}

static void close_container(struct json_writer *writer, char bracket) {
    if (writer->depth-- <= writer->spread_depth && writer->has_member)
        break_line(writer);
    sink_char(writer->out, bracket);
    writer->has_member = true;
    if (!writer->depth)
        sink_char(writer->out, '\n');
}

void json_put_object(struct json_writer *writer, const char *key) {
    open_container(writer, key, '{');
}

void json_put_array(struct json_writer *writer, const char *key) {
    open_container(writer, key, '[');
}

void json_end_object(struct json_writer *writer) {
    close_container(writer, '}');
}

void json_end_array(struct json_writer *writer) {
    close_container(writer, ']');
}

static void put_literal(struct json_writer *writer, const char *key, const char *literal) {
    begin_member(writer, key);
    sink_string(writer->out, literal);
}

void json_put_text(struct json_writer *writer, const char *key, struct text value) {
    begin_member(writer, key);
    write_string(writer, value);
}

void json_put_string(struct json_writer *writer, const char *key, const char *value) {
    if (value)
        json_put_text(writer, key, text_of(value));
    else
        json_put_null(writer, key);
}

void json_put_number(struct json_writer *writer, const char *key, double value) {
    put_literal(writer, key, isfinite(value) ? number_exact(value).text : "null");
}

void json_put_integer(struct json_writer *writer, const char *key, int64_t value) {
    put_literal(writer, key, number_integer(value).text);
}

void json_put_bool(struct json_writer *writer, const char *key, bool value) {
    put_literal(writer, key, value ? "true" : "false");
}

void json_put_null(struct json_writer *writer, const char *key) {
    put_literal(writer, key, "null");
}

void json_put_known_string(struct json_writer *writer, const char *key, const char *value) {
    json_put_string(writer, key, value && *value ? value : NULL);
}

void json_put_known_number(struct json_writer *writer, const char *key, double value) {
    json_put_number(writer, key, value != 0 ? value : (double)NAN);
}
