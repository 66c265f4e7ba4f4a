#include "read/firefox/column.h"

#include <string.h>

// Whole numbers within this of 0 are exact as int32_t, and so is the distance between two.
static const double INTEGER_MAX = 1e9;

#define STORE_AS(type, block, integers, count, least)                                              \
    do {                                                                                           \
        type *restrict stored = (block).values;                                                    \
        for (size_t i = 0; i < (count); i++)                                                       \
            stored[i] = (integers)[i] == PLAIN_NULL                                                \
                            ? 0                                                                    \
                            : (type)((uint32_t)(integers)[i] - (uint32_t)(least) + 1);             \
    } while (0)

static bool is_small_integer(double value) {
    return fabs(value) <= INTEGER_MAX && (int32_t)value == value;
}

static double as_double(int32_t integer) {
    return integer == PLAIN_NULL ? (double)NAN : integer;
}

static struct column_block pack_integers(const int32_t *integers, size_t count) {
    if (memcmp(integers, integers + 1, (count - 1) * sizeof *integers) == 0)
        return (struct column_block){.constant = as_double(integers[0])};
    int32_t below_least = INT32_MAX, most = INT32_MIN;
    for (size_t i = 0; i < count; i++) {
        int32_t below = (int32_t)((uint32_t)integers[i] - 1); // null wraps to the highest
        below_least = MIN(below_least, below);
        most = MAX(most, integers[i]);
    }
    int32_t least = below_least + 1;
    int64_t span = (int64_t)most - least;
    struct column_block block = {.width = span < UINT8_MAX    ? 1
                                          : span < UINT16_MAX ? 2
                                                              : 4,
                                 .constant = least};
    block.values = memory_alloc(count, block.width);
    if (block.width == 1)
        STORE_AS(uint8_t, block, integers, count, least);
    else if (block.width == 2)
        STORE_AS(uint16_t, block, integers, count, least);
    else
        STORE_AS(uint32_t, block, integers, count, least);
    return block;
}

static struct column_block pack_doubles(const double *values, size_t count) {
    const char *bytes = (const char *)values;
    if (memcmp(bytes, bytes + sizeof *values, (count - 1) * sizeof *values) == 0)
        return (struct column_block){.constant = values[0]};
    return (struct column_block){.width = sizeof *values,
                                 .values = memory_copy(values, count * sizeof *values)};
}

static void widen(struct column_writer *writer) {
    for (; writer->widened < writer->len; writer->widened++)
        writer->doubles[writer->widened] = as_double(writer->integers[writer->widened]);
}

static void spill_block(struct spill *spill, struct column_block *block, size_t count) {
    void *values = block->values;
    block->spilled = block->width &&
                     spill_add(spill, (struct text){values, count * block->width}, &block->place);
    if (block->spilled)
        memory_free(values);
}

static void add_block(struct number_column *column, struct column_block block, size_t count) {
    column->bytes += count * block.width;
    if (column->may_spill && !column->spill && memory_is_huge(column->bytes)) {
        column->spill = spill_new();
        VECTOR_EACH (earlier, &column->blocks) {
            spill_block(column->spill, earlier, COLUMN_BLOCK);
        }
    }
    if (column->spill)
        spill_block(column->spill, &block, count);
    VECTOR_PUSH(&column->blocks, block);
}

// Its values are valid until the column's next block is loaded.
static struct column_block load_block(const struct number_column *column, size_t row) {
    if (row >= column->len)
        return (struct column_block){.constant = (double)NAN};
    struct column_block block = column->blocks.items[row / COLUMN_BLOCK];
    size_t count = MIN(column->len - (row - row % COLUMN_BLOCK), (size_t)COLUMN_BLOCK);
    if (block.spilled)
        block.values = spill_read(column->spill, block.place, count * block.width);
    return block;
}

double column_get_spilled(const struct number_column *column, size_t row) {
    struct column_block block = load_block(column, row);
    return column_block_get(&block, row % COLUMN_BLOCK);
}

void column_writer_flush(struct column_writer *writer) {
    struct number_column *column = writer->column;
    if (writer->widened) {
        widen(writer);
        add_block(column, pack_doubles(writer->doubles, writer->len), writer->len);
    } else if (writer->len) {
        add_block(column, pack_integers(writer->integers, writer->len), writer->len);
    }
    column->len += writer->len;
    writer->len = writer->widened = 0;
}

void column_writer_begin(struct column_writer *writer, struct number_column *column) {
    writer->column = column;
    writer->len = writer->widened = 0;
}

void column_writer_add(struct column_writer *writer, double value) {
    if (writer->len == COLUMN_BLOCK)
        column_writer_flush(writer);
    if (is_small_integer(value)) {
        writer->integers[writer->len++] = (int32_t)value;
    } else if (isnan(value)) {
        writer->integers[writer->len++] = PLAIN_NULL;
    } else {
        widen(writer);
        writer->doubles[writer->len++] = value;
        writer->widened = writer->len;
    }
}

void column_read_json(struct number_column *column, struct json *json) {
    struct column_writer writer;
    column_writer_begin(&writer, column);
    for (json_enter_array(json); json_next_item(json);) {
        column_writer_add(&writer, json_number_or_literal(json));
        if (writer.widened == writer.len) {
            writer.len +=
                json_plain_decimals(json, writer.doubles + writer.len, COLUMN_BLOCK - writer.len);
            writer.widened = writer.len;
        }
        writer.len +=
            json_plain_integers(json, writer.integers + writer.len, COLUMN_BLOCK - writer.len);
    }
    column_writer_flush(&writer);
}

void column_read_json_head(struct number_column *column, struct json *json) {
    struct column_writer writer;
    column_writer_begin(&writer, column);
    for (json_enter_array(json); writer.len < COLUMN_SPAN && json_next_item(json);)
        column_writer_add(&writer, json_number_or_literal(json));
    if (writer.len == COLUMN_SPAN)
        json_skip_other_items(json);
    column_writer_flush(&writer);
}

#define EXPAND_FROM(type, block, skipped, count, out)                                              \
    for (size_t i = 0; i < (count); i++) {                                                         \
        int32_t stored = (int32_t)((const type *)(block).values)[(skipped) + i];                   \
        (out)[i] = stored ? stored + below : for_null;                                             \
    }

static bool expand_integers(struct column_block block, size_t skipped, size_t count,
                            int32_t for_null, int32_t *restrict out) {
    bool is_null = isnan(block.constant);
    if (block.width == sizeof(double) || !(is_null || is_small_integer(block.constant)))
        return false;
    int32_t constant = is_null ? for_null : (int32_t)block.constant;
    int32_t below = block.width ? constant - 1 : 0;
    if (block.width == 1) {
        EXPAND_FROM(uint8_t, block, skipped, count, out)
    } else if (block.width == 2) {
        EXPAND_FROM(uint16_t, block, skipped, count, out)
    } else if (block.width == 4) {
        EXPAND_FROM(uint32_t, block, skipped, count, out)
    } else {
        for (size_t i = 0; i < count; i++)
            out[i] = constant;
    }
    return true;
}

bool column_get_integers(const struct number_column *column, size_t first, size_t count,
                         int32_t for_null, int32_t *restrict out) {
    return expand_integers(load_block(column, first), first % COLUMN_BLOCK, count, for_null, out);
}

void column_get_span(const struct number_column *column, size_t first, size_t count,
                     double *restrict out) {
    struct column_block block = load_block(column, first);
    size_t skipped = first % COLUMN_BLOCK;
    int32_t integers[COLUMN_SPAN];
    if (block.width == sizeof(double)) {
        memcpy(out, (const double *)block.values + skipped, count * sizeof *out);
    } else if (block.width && expand_integers(block, skipped, count, PLAIN_NULL, integers)) {
        for (size_t i = 0; i < count; i++)
            out[i] = as_double(integers[i]);
    } else {
        for (size_t i = 0; i < count; i++)
            out[i] = block.constant;
    }
}

void column_free(struct number_column *column) {
    VECTOR_EACH (block, &column->blocks) {
        if (!block->spilled)
            memory_free(block->values);
    }
    spill_drop(&column->spill);
    vector_free(&column->blocks);
    *column = (struct number_column){0};
}
