#include "output/document.h"

#include "model/numbers.h"

#include <math.h>

void document_add(struct document *document, enum block_kind kind, const char *format, ...) {
    LOCAL_BUFFER(text);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *kept = arena_copy(&document->text, buffer_text(&text));
    VECTOR_PUSH(&document->blocks, (struct block){.kind = kind, .text = kept});
}

void document_add_warnings(struct document *document, const struct warnings *warnings) {
    VECTOR_EACH (warning, &warnings->list) {
        document_add(document, BLOCK_WARNING, "%s", warning->message);
    }
}

struct table *document_add_table(struct document *document, const char *key, enum unit unit,
                                 const struct column *columns, size_t count) {
    struct table *table = NEW(struct table);
    table->key = key;
    table->unit = unit;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(&table->columns, columns[i]);
    VECTOR_PUSH(&document->blocks, (struct block){.kind = BLOCK_TABLE, .table = table});
    return table;
}

void document_free(struct document *document) {
    VECTOR_EACH (block, &document->blocks) {
        if (!block->table)
            continue;
        vector_free(&block->table->columns);
        vector_free(&block->table->cells);
        memory_free(block->table);
    }
    vector_free(&document->blocks);
    arena_free(&document->text);
}

void table_add_row(struct table *table, const struct cell *cells) {
    for (size_t i = 0; i < table->columns.len; i++)
        VECTOR_PUSH(&table->cells, cells[i]);
}

void table_cell_text(const struct table *table, size_t row, size_t column, struct buffer *out) {
    const struct cell *cell = table_cell(table, row, column);
    enum column_kind kind = table->columns.items[column].kind;
    if (kind == COLUMN_NAME || kind == COLUMN_NOTE || kind == COLUMN_FIGURE) {
        buffer_add_string(out, cell->text ? cell->text : "");
    } else if (kind == COLUMN_BAR || isnan(cell->number)) {
        return;
    } else if (kind == COLUMN_PERCENT) {
        buffer_add_string(out, number_percent(cell->number).text);
    } else {
        enum unit unit = kind == COLUMN_WEIGHT ? table->unit
                         : kind == COLUMN_TIME ? UNIT_NANOSECONDS
                                               : UNIT_COUNT;
        buffer_add_string(out, number_weight(cell->number, unit).text);
    }
}
