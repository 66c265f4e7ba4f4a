#include "output/results/annotate.h"

#include "base/escape.h"
#include "model/numbers.h"
#include "names/source_path.h"

#include <math.h>

enum {
    FOLDED_MIN = 8,         // fewer cold instructions than this are not worth folding
    INSTRUCTION_WIDTH = 30, // the name of an inlined callee follows at this column
};

struct page {
    struct document document;
    struct table *table; // the last one begun
    const struct rendering *to;
    const struct query *query;
    const struct annotation *annotation;
    const struct code_annotation *code;
    size_t context;
    size_t omitted_count; // instructions with weight that --top left out
    double omitted_self;
};

struct listed_row {
    double self, total;
    const char *place; // a line number or an address
    const char *text;
    enum tone tone; // TONE_STRONG marks the hottest
};

static void begin_table(struct page *page, const char *place_title, const char *text_title) {
    const struct column columns[] = {
        {"", NULL, COLUMN_FIGURE},       {"Self", NULL, COLUMN_WEIGHT},
        {"Total", NULL, COLUMN_WEIGHT},  {"Share", NULL, COLUMN_PERCENT},
        {"", NULL, COLUMN_BAR},          {place_title, NULL, COLUMN_FIGURE},
        {text_title, NULL, COLUMN_NAME},
    };
    page->table = document_add_table(&page->document, "annotation",
                                     page->query->subset->weight->unit, columns, COUNT_OF(columns));
    page->table->preformatted = page->table->is_code = true;
}

static void add_row(struct page *page, struct listed_row row) {
    double whole = page->annotation->total;
    double share = row.total != 0 && whole != 0 ? 100 * row.total / whole : (double)NAN;
    table_add_row(
        page->table,
        (struct cell[]){{.text = row.tone == TONE_STRONG ? HOTTEST_MARK : NULL, .tone = row.tone},
                        {.number = row.self != 0 ? row.self : (double)NAN, .tone = row.tone},
                        {.number = row.total != 0 ? row.total : (double)NAN, .tone = row.tone},
                        {.number = share, .tone = row.tone},
                        {.number = share},
                        {.text = row.place, .tone = row.tone},
                        {.text = row.text, .tone = row.tone}});
}

static void add_gap(struct page *page, const char *text) {
    add_row(page, (struct listed_row){.place = ELLIPSIS, .text = text, .tone = TONE_FAINT});
}

static void add_file_heading(struct page *page, const struct source_file *source) {
    if (source->is_in_map)
        document_add(&page->document, BLOCK_HEADING, "%s (as held in %s)", source->name,
                     source->path);
    else if (source->path && strcmp(source->path, source->name) != 0)
        document_add(&page->document, BLOCK_HEADING, "%s (recorded as %s)", source->path,
                     source->name);
    else if (*source->name)
        document_add(&page->document, BLOCK_HEADING, "%s", source->name);
}

static void add_line(struct page *page, const struct annotated_line *line) {
    struct arena *text = &page->document.text;
    struct listed_row row = {.self = line->self,
                             .total = line->total,
                             .text = "(no line)",
                             .tone = line->is_hottest ? TONE_STRONG : TONE_PLAIN};
    if (line->line) {
        LOCAL_BUFFER(shown);
        source_line_display(&shown, line->text);
        row.place = arena_printf(text, "%" PRIu32, line->line);
        row.text = arena_copy(text, buffer_text(&shown));
    }
    if (line->follows_gap)
        add_gap(page, NULL);
    add_row(page, row);
}

static void add_omitted(struct page *page, size_t count, const char *thing, double self) {
    if (count)
        document_add(&page->document, BLOCK_NOTE,
                     "%s more %s%s, with %s of self weight; --top 0 shows all",
                     number_grouped((double)count, 0).text, thing, count == 1 ? "" : "s",
                     number_weight_with_unit(self, page->query->subset->weight->unit).text);
}

static void add_lines(struct page *page) {
    const struct annotation *annotation = page->annotation;
    VECTOR_EACH (line, &annotation->lines) {
        if (!page->table || (line->line && line->source != line[-1].source)) {
            add_file_heading(page, line->source);
            begin_table(page, "Line", "Source");
        }
        add_line(page, line);
    }
    add_omitted(page, annotation->omitted_count, "line", annotation->omitted_self);
}

const char *annotate_instruction_text(const struct instruction *instruction, struct arena *text) {
    return instruction->target_name
               ? arena_printf(text, "%s <%s>", instruction->text, instruction->target_name)
               : instruction->text;
}

static const char *name_for_people(struct page *page, const char *name) {
    if (!name || page->to->full_names)
        return name;
    LOCAL_BUFFER(shortened);
    label_append_short_name(&shortened, text_of(name));
    return arena_copy(&page->document.text, buffer_text(&shortened));
}

static bool strings_differ(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") != 0;
}

static void add_source_of(struct page *page, const struct annotated_instruction *instruction) {
    const struct instruction *code = instruction->code;
    LOCAL_BUFFER(shown);
    if (code->line) {
        source_path_brief(&shown, text_of(code->file ? code->file : ""), 0);
        buffer_printf(&shown, ":%" PRIu32 "  ", code->line);
    } else {
        buffer_add_string(&shown, "(no line)");
    }
    if (instruction->source.data)
        source_line_display(&shown, text_trim(instruction->source));
    add_row(page, (struct listed_row){.text = arena_copy(&page->document.text, buffer_text(&shown)),
                                      .tone = TONE_FAINT});
}

// `before` is the row above, or NULL after a heading or a gap.
static void add_instruction(struct page *page, const struct annotated_instruction *instruction,
                            const struct instruction *before, bool is_hottest) {
    struct arena *text = &page->document.text;
    struct instruction code = *instruction->code;
    if (before ? before->line != code.line || (code.line && strings_differ(before->file, code.file))
               : code.line != 0)
        add_source_of(page, instruction);
    code.target_name = name_for_people(page, code.target_name);
    const char *callee = name_for_people(page, code.inlined);
    add_row(page, (struct listed_row){
                      .self = instruction->self,
                      .total = instruction->total,
                      .place = arena_printf(text, "%" PRIx64, code.address),
                      .text = arena_printf(text, "  %-*s%s%s", callee ? INSTRUCTION_WIDTH : 0,
                                           annotate_instruction_text(&code, text),
                                           callee ? " ; " : "", callee ? callee : ""),
                      .tone = is_hottest ? TONE_STRONG : TONE_PLAIN});
}

static bool is_cold(const struct annotated_instruction *instruction) {
    return instruction->is_beyond_top || (instruction->self == 0 && instruction->total == 0);
}

// Marks the instructions to fold: long runs that are further than the context from any hot one.
static bool *choose_folded(const struct annotated_instruction *instructions, size_t count,
                           size_t context) {
    bool *folded = NEW_ZEROED(bool, count);
    context = MIN(context, count);
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && is_cold(&instructions[end]))
            end++;
        size_t first = start ? start + context : 0;
        size_t last = end < count ? end - MIN(end, context) : count;
        if (first + FOLDED_MIN <= last)
            memset(folded + first, true, last - first);
    }
    return folded;
}

// Returns whether any of these folded instructions has weight.
static bool omit(struct page *page, const struct annotated_instruction *instructions,
                 size_t count) {
    size_t before = page->omitted_count;
    for (size_t i = 0; i < count; i++) {
        page->omitted_count += instructions[i].is_beyond_top;
        page->omitted_self += instructions[i].self;
    }
    return page->omitted_count > before;
}

static void add_part(struct page *page, const struct annotated_instruction *instructions,
                     size_t count, const struct annotated_instruction *hottest) {
    size_t cold = 0;
    while (cold < count && is_cold(&instructions[cold]))
        cold++;
    if (cold == count && omit(page, instructions, count))
        return;
    const char *name = name_for_people(page, instructions->code->part);
    document_add(&page->document, BLOCK_HEADING, "%" PRIx64 " <%s>", instructions->code->address,
                 *name ? name : "no symbol");
    begin_table(page, "Address", "Instruction");
    OWNED bool *folded = choose_folded(instructions, count, page->context);
    size_t skipped = 0;
    for (size_t i = 0; i < count; i++) {
        skipped = folded[i] ? skipped + 1 : 0;
        if (folded[i] && (i + 1 == count || !folded[i + 1])) {
            bool weighed = omit(page, instructions + i + 1 - skipped, skipped);
            add_gap(page, arena_printf(&page->document.text, "%s instructions %s",
                                       number_grouped((double)skipped, 0).text,
                                       weighed ? "with less weight" : "without samples"));
        }
        if (folded[i])
            continue;
        bool continues = i && !folded[i - 1];
        if (continues && instructions[i].follows_gap)
            add_gap(page, NULL);
        add_instruction(page, &instructions[i], continues ? instructions[i - 1].code : NULL,
                        &instructions[i] == hottest);
    }
}

static void add_instructions(struct page *page) {
    const struct code_annotation *code = page->code;
    const struct annotated_instruction *instructions = code->instructions.items;
    const struct annotated_instruction *hottest = instructions;
    VECTOR_EACH (instruction, &code->instructions) {
        hottest = fabs(instruction->total) > fabs(hottest->total) ? instruction : hottest;
    }
    for (size_t first = 0, end = 0; first < code->instructions.len; first = end) {
        while (end < code->instructions.len &&
               instructions[end].code->part == instructions[first].code->part)
            end++;
        add_part(page, instructions + first, end - first, is_cold(hottest) ? NULL : hottest);
    }
    if (code->unplaced_self != 0 || code->unplaced_total != 0)
        add_row(page, (struct listed_row){.self = code->unplaced_self,
                                          .total = code->unplaced_total,
                                          .text = "(no instruction)"});
    add_omitted(page, page->omitted_count, "instruction", page->omitted_self);
}

static void add_summary(struct page *page) {
    const struct annotation *annotation = page->annotation;
    const struct subset *subset = page->query->subset;
    enum unit unit = subset->weight->unit;
    document_add_scope(&page->document, page->query);
    document_add(&page->document, BLOCK_LINE, "%s: self %s (%s), total %s (%s)",
                 query_label(page->query, annotation->function),
                 number_weight(annotation->self, unit).text,
                 number_percent(subset_percent(subset, annotation->self)).text,
                 number_weight(annotation->total, unit).text,
                 number_percent(subset_percent(subset, annotation->total)).text);
}

static struct cell line_cell(uint32_t line) {
    return (struct cell){.number = line ? line : (double)NAN};
}

static const struct column csv_columns[] = {
    {NULL, "file", COLUMN_NAME},    {NULL, "line", COLUMN_COUNT}, {NULL, "self", COLUMN_WEIGHT},
    {NULL, "total", COLUMN_WEIGHT}, {NULL, "text", COLUMN_NAME},  {NULL, "address", COLUMN_NAME},
};

static void add_csv_lines(struct page *page) {
    struct table *table =
        document_add_table(&page->document, "lines", page->query->subset->weight->unit, csv_columns,
                           COUNT_OF(csv_columns) - 1);
    VECTOR_EACH (line, &page->annotation->lines) {
        LOCAL_BUFFER(shown);
        source_line_display(&shown, line->text);
        table_add_row(table, (struct cell[]){
                                 {.text = line->file},
                                 line_cell(line->line),
                                 {.number = line->self},
                                 {.number = line->total},
                                 {.text = arena_copy(&page->document.text, buffer_text(&shown))},
                             });
    }
}

static void add_csv_instructions(struct page *page) {
    struct arena *text = &page->document.text;
    struct table *table =
        document_add_table(&page->document, "instructions", page->query->subset->weight->unit,
                           csv_columns, COUNT_OF(csv_columns));
    VECTOR_EACH (instruction, &page->code->instructions) {
        const struct instruction *code = instruction->code;
        table_add_row(table,
                      (struct cell[]){{.text = code->file},
                                      line_cell(code->line),
                                      {.number = instruction->self},
                                      {.number = instruction->total},
                                      {.text = annotate_instruction_text(code, text)},
                                      {.text = arena_printf(text, "0x%" PRIx64, code->address)}});
    }
    if (page->code->unplaced_self != 0 || page->code->unplaced_total != 0)
        table_add_row(table, (struct cell[]){{0},
                                             line_cell(0),
                                             {.number = page->code->unplaced_self},
                                             {.number = page->code->unplaced_total},
                                             {0},
                                             {0}});
}

static void write_document(const struct annotate_result *result, struct rendering *to) {
    struct page page = {.to = to,
                        .query = result->query,
                        .annotation = &result->annotation,
                        .code = &result->code,
                        .context = result->question.context};
    if (to->format == FORMAT_CSV) {
        (page.code->instructions.len ? add_csv_instructions : add_csv_lines)(&page);
    } else {
        add_summary(&page);
        (page.code->instructions.len ? add_instructions : add_lines)(&page);
    }
    render_document(to, &page.document, &result->warnings);
    document_free(&page.document);
}

void annotate_render(const struct annotate_result *result, struct rendering *to) {
    if (to->format == FORMAT_JSON)
        annotate_write_json(result, to);
    else
        write_document(result, to);
}
