// Documents as text that fits a terminal.
#include "output/document.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "names/clipping.h"

#include <math.h>

enum {
    GAP = 2,
    BAR_WIDTH = 10,
    NOTE_WIDTH_KEPT = 24, // a note keeps this much before names are clipped
    NAME_WIDTH_KEPT = 44, // and names keep this much before notes and bars are left out
    NOTE_WIDTH_MIN = 14,
    NAME_WIDTH_MIN = 8,
};

#define RESET "\033[0m"

static const char *tone_code(enum tone tone) {
    static const char *const codes[] = {"", "\033[1m", "\033[2m", "\033[32m", "\033[31m"};
    return codes[tone];
}

static void add_toned(struct buffer *line, struct text text, const char *code, bool color) {
    bool toned = color && *code && text.len;
    buffer_add_string(line, toned ? code : "");
    buffer_add(line, text);
    buffer_add_string(line, toned ? RESET : "");
}

static void write_line(struct buffer *line, struct sink *out) {
    struct text text = buffer_text(line);
    while (text_strip_suffix(&text, " "))
        continue;
    sink_write(out, text);
    sink_char(out, '\n');
    buffer_truncate(line, 0);
}

static size_t indent_width(const struct cell *cell) {
    return cell->indent ? utf8_width(text_of(cell->indent)) : 0;
}

// 0 for a column that is not shown.
static size_t natural_width(const struct table *table, size_t column, struct text_style style) {
    struct column about = table->columns.items[column];
    if (!about.title || about.kind == COLUMN_BAR)
        return about.title && style.bars ? BAR_WIDTH : 0;
    size_t width = 0;
    LOCAL_BUFFER(raw);
    LOCAL_BUFFER(escaped);
    for (size_t row = 0; row < table_row_count(table); row++) {
        buffer_truncate(&raw, 0);
        buffer_truncate(&escaped, 0);
        table_cell_text(table, row, column, &raw);
        escape_controls(&escaped, buffer_text(&raw));
        width = MAX(width, indent_width(table_cell(table, row, column)) +
                               utf8_width(buffer_text(&escaped)));
    }
    return width ? MAX(width, utf8_width(text_of(about.title))) : 0;
}

// Narrows the columns of one kind, the last first, until the table fits or they are at `least`.
static void narrow(const struct table *table, size_t *widths, size_t room, enum column_kind kind,
                   size_t least) {
    for (size_t column = table->columns.len; column-- > 0;) {
        size_t used = 0;
        for (size_t i = 0; i < table->columns.len; i++)
            used += widths[i] ? widths[i] + (used ? GAP : 0) : 0;
        if (used <= room || table->columns.items[column].kind != kind || widths[column] <= least)
            continue;
        widths[column] = least ? widths[column] - MIN(used - room, widths[column] - least) : 0;
    }
}

static size_t *fit_columns(const struct table *table, const size_t *natural,
                           struct text_style style) {
    size_t count = table->columns.len;
    size_t *widths = memory_copy(natural, count * sizeof *widths);
    narrow(table, widths, style.width, COLUMN_NOTE, NOTE_WIDTH_KEPT);
    narrow(table, widths, style.width, COLUMN_NAME, NAME_WIDTH_KEPT);
    narrow(table, widths, style.width, COLUMN_NOTE, NOTE_WIDTH_MIN);
    narrow(table, widths, style.width, COLUMN_BAR, 0);
    narrow(table, widths, style.width, COLUMN_NOTE, 0);
    for (size_t column = 0; column < count; column++) // names get the room of what was left out
        if (table->columns.items[column].kind == COLUMN_NAME)
            widths[column] = natural[column];
    narrow(table, widths, style.width, COLUMN_NAME, NAME_WIDTH_KEPT);
    narrow(table, widths, style.width, COLUMN_NAME, NAME_WIDTH_MIN);
    return widths;
}

static void draw_bar(struct buffer *out, double percent) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t filled =
        isnan(percent) ? 0 : (size_t)round(fmin(fabs(percent), 100) * BAR_WIDTH * 8 / 100);
    buffer_repeat(out, "█", filled / 8);
    buffer_add_string(out, eighths[filled % 8]);
}

static void add_cell(struct buffer *line, struct text shown, size_t width, enum column_kind kind,
                     const char *code, bool color) {
    size_t padding = width - MIN(width, utf8_width(shown));
    bool to_left = kind == COLUMN_NAME || kind == COLUMN_NOTE || kind == COLUMN_BAR;
    buffer_repeat(line, " ", to_left ? 0 : padding);
    add_toned(line, shown, code, color);
    buffer_repeat(line, " ", (to_left ? padding : 0) + GAP);
}

static struct text shown_indent(const struct cell *cell, size_t width) {
    return utf8_tail(text_of(cell->indent ? cell->indent : ""), width - MIN(width, NAME_WIDTH_MIN));
}

static struct text without_end(struct text text, size_t columns, struct arena *arena) {
    return utf8_width(text) <= columns
               ? text
               : text_of(
                     arena_printf(arena, "%.*s" ELLIPSIS, TEXT_ARG(utf8_head(text, columns - 1))));
}

// By row. A column is clipped as a whole, so that its cells still differ.
static struct clipped_name *clip_column(const struct table *table, size_t column, size_t width,
                                        struct arena *arena) {
    size_t rows = table_row_count(table);
    struct clipped_name *cells = arena_alloc(arena, rows * sizeof *cells);
    LOCAL_BUFFER(raw);
    LOCAL_BUFFER(escaped);
    for (size_t row = 0; row < rows; row++) {
        buffer_truncate(&raw, 0);
        buffer_truncate(&escaped, 0);
        table_cell_text(table, row, column, &raw);
        escape_controls(&escaped, buffer_text(&raw));
        struct text whole = text_of(arena_copy(arena, buffer_text(&escaped)));
        size_t room = width - utf8_width(shown_indent(table_cell(table, row, column), width));
        cells[row] = (struct clipped_name){
            .whole = table->is_code ? without_end(whole, room, arena) : whole, .columns = room};
    }
    clip_names(cells, rows, arena);
    return cells;
}

// `clipped` is NULL if the whole column fits.
static void add_body_cell(struct buffer *line, const struct table *table, size_t row, size_t column,
                          size_t width, const struct clipped_name *clipped, bool color) {
    const struct cell *cell = table_cell(table, row, column);
    enum column_kind kind = table->columns.items[column].kind;
    LOCAL_BUFFER(raw);
    LOCAL_BUFFER(shown);
    struct text indent = shown_indent(cell, width);
    add_toned(line, indent, tone_code(TONE_FAINT), color);
    width -= utf8_width(indent);
    if (clipped) {
        buffer_add(&shown, clipped[row].shown);
    } else {
        table_cell_text(table, row, column, &raw);
        escape_controls(&shown, buffer_text(&raw));
    }
    if (kind == COLUMN_BAR)
        draw_bar(&shown, cell->number);
    const char *code = cell->tone            ? tone_code(cell->tone)
                       : kind == COLUMN_BAR  ? "\033[36m"
                       : kind == COLUMN_NOTE ? tone_code(TONE_FAINT)
                                             : "";
    add_cell(line, buffer_text(&shown), width, kind, code, color);
}

void table_write_text(const struct table *table, struct text_style style, struct sink *out) {
    if (!table_row_count(table))
        return;
    style.width = table->is_code && !style.bars ? SIZE_MAX : style.width;
    OWNED size_t *natural = NEW_ARRAY(size_t, table->columns.len);
    for (size_t column = 0; column < table->columns.len; column++)
        natural[column] = natural_width(table, column, style);
    OWNED size_t *widths = fit_columns(table, natural, style);
    SCOPED(arena_free) struct arena text = {0};
    OWNED struct clipped_name **clipped = NEW_ZEROED(struct clipped_name *, table->columns.len);
    LOCAL_BUFFER(line);
    for (size_t column = 0; column < table->columns.len; column++) {
        struct column about = table->columns.items[column];
        if (widths[column] && widths[column] < natural[column])
            clipped[column] = clip_column(table, column, widths[column], &text);
        if (widths[column])
            add_cell(&line, utf8_head(text_of(about.title), widths[column]), widths[column],
                     about.kind, tone_code(TONE_FAINT), style.color);
    }
    if (text_trim(buffer_text(&line)).len)
        write_line(&line, out);
    buffer_truncate(&line, 0);
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t column = 0; column < table->columns.len; column++)
            if (widths[column])
                add_body_cell(&line, table, row, column, widths[column], clipped[column],
                              style.color);
        write_line(&line, out);
    }
}

// Breaks at a space where there is one.
static struct text take_line(struct text *rest, size_t room) {
    struct text line = utf8_head(*rest, MAX(room, NAME_WIDTH_MIN));
    const char *space =
        line.len < rest->len ? text_find_last(text_head(*rest, line.len + 1), ' ') : NULL;
    if (space && space > line.data)
        line = text_between(line.data, space);
    *rest = text_after(*rest, line.len);
    text_strip_prefix(rest, " ");
    return line;
}

static void write_wrapped(const char *lead, const char *text, const char *code,
                          struct text_style style, struct sink *out) {
    LOCAL_BUFFER(escaped);
    LOCAL_BUFFER(line);
    escape_controls(&escaped, text_of(text));
    struct text rest = buffer_text(&escaped);
    do {
        add_toned(&line, text_of(lead), lead[0] == ' ' ? "" : "\033[33m", style.color);
        struct text part = take_line(&rest, style.width - MIN(style.width, strlen(lead)));
        add_toned(&line, part, code, style.color);
        write_line(&line, out);
        lead = "  ";
    } while (rest.len);
}

// The length of the first word of a command that escape_shell_word() has quoted.
static size_t shell_word_length(struct text command) {
    bool quoted = false;
    size_t len = 0;
    for (; len < command.len && (quoted || command.data[len] != ' '); len++) {
        quoted ^= command.data[len] == '\'';
        len += !quoted && command.data[len] == '\\';
    }
    return MIN(len, command.len);
}

// Breaks only where a shell would join the lines again, so that it can still be pasted.
static void write_command(const char *command, size_t width, struct sink *out) {
    LOCAL_BUFFER(line);
    LOCAL_BUFFER(word);
    buffer_add_char(&line, ' ');
    for (struct text rest = text_of(command); rest.len; text_strip_prefix(&rest, " ")) {
        size_t len = shell_word_length(rest);
        struct text next = text_after(rest, len);
        if (rest.data[0] == '-' && text_strip_prefix(&next, " ") && !text_starts_with(next, "-"))
            len += 1 + shell_word_length(next); // an option stays with its value
        buffer_truncate(&word, 0);
        escape_controls(&word, text_head(rest, len));
        rest = text_after(rest, len);
        size_t end = utf8_width(buffer_text(&line)) + 1 + utf8_width(buffer_text(&word));
        if (line.len > 1 && end + (rest.len ? strlen(" \\") : 0) > width) {
            buffer_add_string(&line, " \\");
            write_line(&line, out);
            buffer_add_string(&line, "   ");
        }
        buffer_printf(&line, " %s", buffer_string(&word));
    }
    write_line(&line, out);
}

void document_write_text(const struct document *document, struct text_style style,
                         struct sink *out) {
    VECTOR_EACH (block, &document->blocks) {
        enum block_kind before = block > document->blocks.items ? block[-1].kind : BLOCK_HEADING;
        switch (block->kind) {
        case BLOCK_HEADING:
            sink_string(out, block > document->blocks.items ? "\n" : "");
            write_wrapped("", block->text, tone_code(TONE_STRONG), style, out);
            break;
        case BLOCK_LINE:
        case BLOCK_FILTERS:
        case BLOCK_NOTE:
            write_wrapped("", block->text, block->kind == BLOCK_NOTE ? tone_code(TONE_FAINT) : "",
                          style, out);
            break;
        case BLOCK_WARNING:
            write_wrapped("warning: ", block->text, "", style, out);
            break;
        case BLOCK_COMMAND:
            write_command(block->text, style.width, out);
            break;
        case BLOCK_TABLE:
            sink_string(out, before != BLOCK_HEADING && table_row_count(block->table) ? "\n" : "");
            table_write_text(block->table, style, out);
            break;
        }
    }
}
