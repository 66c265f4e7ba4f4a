// Names in the cells of samply_tables.py's Markdown tables.
#pragma once

#include "base/buffer.h"

// Appends the name, escaping only what would break the table or act as markup. Generics stay
// unescaped, as the script leaves them, since programs read these files too.
void table_name_escape(struct buffer *out, const char *name);
