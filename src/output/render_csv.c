// The tables of a document as CSV, with numbers unrounded and in the profile's unit.
#include "output/document.h"

#include "base/escape.h"
#include "model/numbers.h"

#include <math.h>

static void write_text(const char *text, struct sink *out) {
    LOCAL_BUFFER(safe);
    // A spreadsheet would run it as a formula.
    struct text trimmed = text_trim(text_of(text));
    if (trimmed.len && strchr("=+-@", trimmed.data[0]))
        buffer_add_char(&safe, '\'');
    escape_controls(&safe, text_of(text));
    if (!strpbrk(buffer_string(&safe), "\",;")) {
        sink_write(out, buffer_text(&safe));
        return;
    }
    sink_char(out, '"');
    struct text rest = buffer_text(&safe);
    for (struct text part; text_split(&rest, '"', &part);) {
        sink_write(out, part);
        sink_string(out, rest.data ? "\"\"" : "\"");
    }
}

static void write_cell(const struct table *table, size_t row, const char *key, struct sink *out) {
    for (size_t column = 0; column < table->columns.len; column++) {
        struct column about = table->columns.items[column];
        if (!about.key || strcmp(about.key, key) != 0)
            continue;
        const struct cell *cell = table_cell(table, row, column);
        double number =
            about.kind == COLUMN_PERCENT ? round(cell->number * 1e4) / 1e4 : cell->number;
        if (about.kind <= COLUMN_NOTE)
            write_text(cell->text ? cell->text : "", out);
        else if (!isnan(number))
            sink_string(out, number_exact(number).text);
    }
}

static void add_keys(string_vector *keys, const struct table *table) {
    VECTOR_EACH (column, &table->columns) {
        bool known = !column->key;
        for (size_t i = 0; i < keys->len && !known; i++)
            known = strcmp(keys->items[i], column->key) == 0;
        if (!known)
            VECTOR_PUSH(keys, column->key);
    }
}

void document_write_csv(const struct document *document, struct sink *out) {
    SCOPED(vector_free) string_vector keys = {0};
    size_t tables = 0;
    VECTOR_EACH (block, &document->blocks) {
        if (block->table) {
            add_keys(&keys, block->table);
            tables++;
        }
    }
    sink_string(out, tables > 1 ? "section," : "");
    for (size_t i = 0; i < keys.len; i++)
        sink_printf(out, "%s%c", keys.items[i], i + 1 < keys.len ? ',' : '\n');
    VECTOR_EACH (block, &document->blocks) {
        for (size_t row = 0; block->table && row < table_row_count(block->table); row++) {
            if (tables > 1)
                sink_printf(out, "%s,", block->table->key);
            for (size_t i = 0; i < keys.len; i++) {
                write_cell(block->table, row, keys.items[i], out);
                sink_char(out, i + 1 < keys.len ? ',' : '\n');
            }
        }
    }
}
