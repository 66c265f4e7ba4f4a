#include "analysis/annotate/source_files.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "io/files.h"
#include "symbols/bytes.h"

#include <errno.h>

enum {
    FILE_BYTES_MAX = 64 << 20,
    ALL_BYTES_MAX = 256 << 20,
    LINE_BYTES_MAX = 1000, // a minified script is one line
    TAB_WIDTH = 4,
};

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static void index_lines(struct source_file *file) {
    struct text rest = buffer_text(&file->content);
    text_strip_prefix(&rest, BYTE_ORDER_MARK);
    for (struct text line; rest.len && text_split(&rest, '\n', &line);)
        VECTOR_PUSH(&file->line_starts, (uint32_t)(line.data - file->content.data));
}

// Only the size that the file states is read, so nothing comes of those under /proc.
static const char *read_file(struct source_files *files, struct source_file *file) {
    struct byte_source bytes;
    if (!byte_source_of_file(&bytes, file->path))
        return file_error_text(errno);
    if (bytes.size > FILE_BYTES_MAX || files->bytes_read + bytes.size > ALL_BYTES_MAX)
        return "too large for a source file";
    if (!byte_source_load(&bytes, 0, bytes.size, &file->content))
        return "it changed while it was read";
    files->bytes_read += bytes.size;
    file->modified = bytes.status.st_mtime;
    index_lines(file);
    return NULL;
}

// A source map has the text that was built, so it also stands in for a file that has changed.
static void prefer_text_in_map(const struct source_files *files, struct source_file *file) {
    struct embedded_source embedded = source_maps_embedded(files->maps, text_of(file->name));
    if (!embedded.map_path || text_equal(embedded.text, buffer_text(&file->content)))
        return;
    buffer_truncate(&file->content, 0);
    buffer_add(&file->content, embedded.text);
    file->path = embedded.map_path;
    file->is_in_map = true;
    file->problem = NULL;
    file->line_starts.len = 0;
    index_lines(file);
}

const struct source_file *source_files_get(struct source_files *files, const char *name) {
    static const struct source_file nameless = {.name = ""};
    string_id number = string_pool_intern(&files->names, text_of(name));
    if (number <= files->files.len)
        return number ? files->files.items[number - 1] : &nameless;
    struct source_file *file = NEW(struct source_file);
    VECTOR_PUSH(&files->files, file);
    file->name = string_pool_get(&files->names, number).data;
    LOCAL_BUFFER(found);
    if (source_search_find(&files->search, text_of(name), &found)) {
        file->path = arena_copy(&files->text, buffer_text(&found));
        file->problem = read_file(files, file);
    }
    prefer_text_in_map(files, file);
    return file;
}

void source_files_free(struct source_files *files) {
    VECTOR_EACH (file, &files->files) {
        buffer_free(&(*file)->content);
        vector_free(&(*file)->line_starts);
        memory_free(*file);
    }
    vector_free(&files->files);
    vector_free(&files->search.nearby);
    string_pool_free(&files->names);
    arena_free(&files->text);
}

struct text source_file_line(const struct source_file *file, uint32_t line) {
    const u32_vector *starts = &file->line_starts;
    if (!line || line > starts->len)
        return (struct text){0};
    size_t end = line < starts->len ? starts->items[line] : file->content.len;
    struct text text = text_after((struct text){file->content.data, end}, starts->items[line - 1]);
    text_strip_suffix(&text, "\n");
    text_strip_suffix(&text, "\r");
    return text_head(text, LINE_BYTES_MAX);
}

void source_line_display(struct buffer *out, struct text line) {
    size_t start = out->len;
    for (struct text part; text_split(&line, '\t', &part);) {
        escape_controls(out, part);
        if (line.data)
            buffer_repeat(out, " ",
                          TAB_WIDTH - utf8_width(text_after(buffer_text(out), start)) % TAB_WIDTH);
    }
}
