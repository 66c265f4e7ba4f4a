// XML as a stream of elements, parsed by Expat. No DTD is fetched and no entity can be declared,
// so a file cannot name another or grow as it is read.
#pragma once

#include "base/buffer.h"
#include "io/input.h"

// Set the first group of members, and leave the rest zero.
struct xml {
    struct input *in;
    void *context;
    // `attributes` are for xml_attribute.
    void (*open)(struct xml *xml, const char *name, const char **attributes);
    // `text` is the element's if xml_keep_text asked for it and it has no children, else empty.
    void (*close)(struct xml *xml, const char *name, struct text text);
    bool may_be_cut; // a file that ends inside its root is no error, and sets `is_cut`

    bool is_cut;
    size_t depth; // of the element that opens or closes; the root's is 1

    // The rest is private.
    struct XML_ParserStruct *parser;
    uint64_t start; // the offset of the first byte that the parser got
    struct buffer text;
    bool keeps_text;
};

// Reads the rest of the input. On failure the input's error is set.
bool xml_read(struct xml *xml);

// The next four are for the two callbacks.
void xml_keep_text(struct xml *xml);
// Empty if the element lacks it.
struct text xml_attribute(const char **attributes, const char *name);
uint64_t xml_offset(const struct xml *xml);
// Sets the error at the present element, after which no callback comes. Always returns false.
bool xml_fail(struct xml *xml, const char *format, ...) PRINTF_LIKE(2, 3);

// The name of the root element, for detection. Empty if `head` does not start like XML.
struct text xml_root_name(struct text head);
