#include "io/xml.h"

#include "base/memory.h"

#include <expat.h>

enum { FEED_BYTES_MAX = 256 << 20 };

void xml_keep_text(struct xml *xml) {
    xml->keeps_text = true;
}

struct text xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return text_of(attributes[1]);
    return text_of("");
}

uint64_t xml_offset(const struct xml *xml) {
    return xml->start + (uint64_t)MAX(XML_GetCurrentByteIndex(xml->parser), 0);
}

bool xml_fail(struct xml *xml, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_vset_at(xml->in->err, xml->in->path, xml_offset(xml), format, arguments);
    va_end(arguments);
    return false;
}

static bool check_length(struct xml *xml, uint64_t len) {
    uint64_t limit = xml->in->options->limits.line_length;
    return len <= limit ||
           xml_fail(xml, "an XML tag or text is too long" LIMIT_HINT("line-length"), limit);
}

// Expat may make a few more calls after it is told to stop.
static bool goes_on(struct xml *xml) {
    if (error_is_set(xml->in->err))
        XML_StopParser(xml->parser, XML_FALSE);
    return !error_is_set(xml->in->err);
}

static void forget_text(struct xml *xml) {
    xml->keeps_text = false;
    buffer_truncate(&xml->text, 0);
}

static void on_open(void *context, const char *name, const char **attributes) {
    struct xml *xml = context;
    uint64_t limit = xml->in->options->limits.json_depth;
    if (++xml->depth > limit)
        xml_fail(xml, "the XML is nested too deeply" LIMIT_HINT("json-depth"), limit);
    check_length(xml, (uint64_t)XML_GetCurrentByteCount(xml->parser));
    forget_text(xml);
    if (goes_on(xml))
        xml->open(xml, name, attributes);
}

static void on_close(void *context, const char *name) {
    struct xml *xml = context;
    if (goes_on(xml))
        xml->close(xml, name, buffer_text(&xml->text));
    forget_text(xml);
    xml->depth--;
}

static void on_text(void *context, const char *text, int len) {
    struct xml *xml = context;
    if (xml->keeps_text && check_length(xml, xml->text.len + (size_t)len))
        buffer_add(&xml->text, (struct text){text, (size_t)len});
}

static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_declarations) {
    (void)name, (void)system_id, (void)public_id;
    if (has_declarations)
        xml_fail(context, "its DOCTYPE has declarations, such as entities, which no profile has");
    goes_on(context);
}

static void on_unknown_entity(void *context, const char *name, int is_parameter) {
    (void)is_parameter;
    xml_fail(context, "bad XML: the entity '%s' is not defined", name);
}

static bool is_early_end(enum XML_Error code) {
    return code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
           code == XML_ERROR_PARTIAL_CHAR || code == XML_ERROR_UNCLOSED_CDATA_SECTION;
}

static bool feed(struct xml *xml, struct text bytes, bool is_last) {
    if (XML_Parse(xml->parser, bytes.data, (int)bytes.len, is_last) == XML_STATUS_OK)
        return !error_is_set(xml->in->err);
    enum XML_Error code = XML_GetErrorCode(xml->parser);
    if (!is_last || !is_early_end(code))
        return xml_fail(xml, "bad XML: %s", XML_ErrorString(code));
    xml->is_cut = xml->may_be_cut && xml->depth;
    return xml->is_cut || input_fail(xml->in, "the XML is cut off");
}

static bool feed_all(struct xml *xml) {
    struct input *in = xml->in;
    for (uint64_t parsed = xml->start;;) {
        // Expat scans an unfinished tag again with each piece, so the pieces grow with it. Newer
        // versions wait until it has doubled, by when half of it may be other tags.
        parsed = MAX(parsed, xml_offset(xml));
        uint64_t unfinished = input_offset(in) - parsed;
        if (!check_length(xml, unfinished / 2))
            return false;
        input_need(in, MIN(unfinished + 1, FEED_BYTES_MAX));
        struct text piece = text_head(input_window(in), FEED_BYTES_MAX);
        in->pos += piece.len;
        if (error_is_set(in->err) || !feed(xml, piece, !piece.len))
            return false;
        if (!piece.len)
            return true;
    }
}

static void *allocate(size_t size) {
    return memory_alloc(size, 1);
}

static void *resize(void *block, size_t size) {
    return memory_resize(block, size, 1);
}

bool xml_read(struct xml *xml) {
    static const XML_Memory_Handling_Suite counted = {allocate, resize, memory_free};
    // XML allows nothing before its declaration, but an editor may have left blank lines there.
    while (input_need(xml->in, 1) && char_is_space(*xml->in->pos))
        xml->in->pos++;
    xml->start = input_offset(xml->in);
    xml->parser = XML_ParserCreate_MM(NULL, &counted, NULL);
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, on_open, on_close);
    XML_SetCharacterDataHandler(xml->parser, on_text);
    XML_SetStartDoctypeDeclHandler(xml->parser, on_doctype);
    XML_SetSkippedEntityHandler(xml->parser, on_unknown_entity);
    bool read = feed_all(xml);
    XML_ParserFree(xml->parser);
    buffer_free(&xml->text);
    return read;
}

struct text xml_root_name(struct text head) {
    for (head = text_trim(head); text_strip_prefix(&head, "<"); head = text_trim(head)) {
        text_strip_prefix(&head, "!DOCTYPE "); // which names the root
        if (!text_starts_with(head, "?") && !text_starts_with(head, "!")) {
            size_t len = 0;
            while (len < head.len && !char_is_space(head.data[len]) &&
                   !strchr("/>", head.data[len]))
                len++;
            return text_head(head, len);
        }
        const char *closing = text_starts_with(head, "!--") ? "-->" : ">";
        const char *end = text_find(head, closing);
        if (!end)
            break;
        head = text_between(end + strlen(closing), text_end(head));
    }
    return text_of("");
}
