#include "read/firefox/stacks.h"

#include "names/anonymous.h"

// From version 71 for frames and 75 for functions, a cell means nothing unless its bit is set.
enum frame_bits {
    HAS_INLINE = 1,
    HAS_ADDRESS = 2,
    HAS_CATEGORY = 4,
    HAS_SYMBOL = 8,
    HAS_LINE = 16
};
enum function_bits { HAS_RESOURCE = 4, HAS_SOURCE = 8, HAS_START_LINE = 16, HAS_COLUMN = 32 };

enum { FIRST_WITH_ADJUSTED_CALLERS = 38 };
static const size_t NONE = SIZE_MAX;

// A column as far as its cells are whole and small, with -1 for none.
typedef VECTOR(int32_t) plain_column;

struct converter {
    const struct stack_context *context;
    struct builder *builder;
    const struct firefox_table *tables[TABLE_COUNT];
    plain_column plain[TABLE_RESOURCES + 1][COL_COUNT]; // faster to read, for every frame
    const struct firefox_strings *strings;
    const struct firefox_holder *with_libraries;
    library_id *libraries;   // by the file's index; added when first used
    frame_id *frames;        // by row
    bool *inherits_category; // by frame row
    bool failed;
};

static void converter_free(struct converter *converter) {
    for (size_t name = 0; name < COUNT_OF(converter->plain); name++)
        for (size_t column = 0; column < COL_COUNT; column++)
            memory_free(converter->plain[name][column].items);
    memory_free(converter->libraries);
    memory_free(converter->frames);
    memory_free(converter->inherits_category);
}

bool firefox_fail_index(const struct stack_context *context, const struct firefox_table *table,
                        enum table_name name, enum column_name column, size_t row, size_t limit) {
    double value = column_get(&table->columns[column], row);
    LOCAL_BUFFER(shown);
    if (isnan(value))
        buffer_add_string(&shown, "missing");
    else
        buffer_printf(&shown, "%.15g", value);
    return error_set_at(context->err, context->path, table->columns[column].offset,
                        "%s.%s[%zu] is %s, which is out of range: it must be below %zu",
                        firefox_table_keys[name], firefox_column_keys[column], row, shown.data,
                        limit);
}

static unsigned bits_of(const struct firefox_table *table, size_t row) {
    if (!table->columns[COL_FLAGS].present)
        return 0;
    double flags = column_get(&table->columns[COL_FLAGS], row);
    return is_index(flags, UINT32_MAX) ? (unsigned)flags : 0;
}

static void unpack_columns(const struct firefox_table *table, plain_column columns[COL_COUNT]) {
    for (size_t name = 0; name < COL_COUNT && !table->columns[COL_FLAGS].present; name++) {
        const struct number_column *column = &table->columns[name];
        plain_column *plain = &columns[name];
        VECTOR_RESERVE(plain, column->len);
        for (size_t len; (len = MIN(column->len - plain->len, COLUMN_SPAN)); plain->len += len)
            if (!column_get_integers(column, plain->len, len, -1, plain->items + plain->len))
                break;
    }
}

static ALWAYS_INLINE const int32_t *plain_cell(const struct converter *converter,
                                               enum table_name name, enum column_name column,
                                               size_t row) {
    if (name > TABLE_RESOURCES || row >= converter->plain[name][column].len)
        return NULL;
    return &converter->plain[name][column].items[row];
}

// NAN for none, however the version spells that.
static ALWAYS_INLINE double cell(const struct converter *converter, enum table_name name,
                                 enum column_name column, size_t row, unsigned bit) {
    const struct firefox_table *table = converter->tables[name];
    const int32_t *plain = plain_cell(converter, name, column, row);
    if (LIKELY(plain))
        return *plain == -1 ? (double)NAN : *plain;
    if (bit && table->columns[COL_FLAGS].present && !(bits_of(table, row) & bit))
        return NAN;
    double value = column_get(&table->columns[column], row);
    return value == -1 ? (double)NAN : value;
}

// NONE for none, and after a failure.
static ALWAYS_INLINE size_t reference(struct converter *converter, enum table_name name,
                                      enum column_name column, size_t row, unsigned bit,
                                      size_t limit) {
    const int32_t *plain = plain_cell(converter, name, column, row);
    if (LIKELY(plain && (size_t)*plain < limit))
        return (size_t)*plain;
    double value = cell(converter, name, column, row, bit);
    bool required = column == COL_FUNC || column == COL_NAME || column == COL_FRAME ||
                    column == COL_PREFIX_OFFSET;
    if (is_index(value, limit))
        return (size_t)value;
    if (required || !isnan(value)) {
        firefox_fail_index(converter->context, converter->tables[name], name, column, row, limit);
        converter->failed = true;
    }
    return NONE;
}

static uint32_t small_number(double value) {
    return is_index(value, UINT32_MAX) ? (uint32_t)value : 0;
}

static ALWAYS_INLINE struct text string_at(struct converter *converter, enum table_name name,
                                           enum column_name column, size_t row) {
    const struct firefox_strings *strings = converter->strings;
    size_t index = reference(converter, name, column, row, 0, strings->ends.len);
    if (index == NONE)
        return text_of("");
    struct text through = text_head(buffer_text(&strings->bytes), strings->ends.items[index]);
    return text_after(through, index ? strings->ends.items[index - 1] : 0);
}

static library_id library_of(struct converter *converter, size_t frame, size_t function,
                             enum address_kind *addresses) {
    size_t count = converter->with_libraries->libraries.len;
    size_t index;
    if (converter->tables[TABLE_FRAMES]->columns[COL_LIB].present) {
        index = reference(converter, TABLE_FRAMES, COL_LIB, frame, HAS_ADDRESS, count);
    } else {
        size_t resource = reference(converter, TABLE_FUNCTIONS, COL_RESOURCE, function,
                                    HAS_RESOURCE, converter->tables[TABLE_RESOURCES]->len);
        index = reference(converter, TABLE_RESOURCES, COL_LIB, resource, 0, count);
    }
    if (index == NONE)
        return 0;
    const struct firefox_library *listed = &converter->with_libraries->libraries.items[index];
    *addresses = listed->addresses;
    if (!converter->libraries[index])
        converter->libraries[index] =
            profile_add_library(converter->builder->profile, listed->library);
    return converter->libraries[index];
}

static struct text file_of(struct converter *converter, size_t function) {
    if (!converter->tables[TABLE_FUNCTIONS]->columns[COL_SOURCE].present)
        return string_at(converter, TABLE_FUNCTIONS, COL_FILE_NAME, function);
    size_t source = reference(converter, TABLE_FUNCTIONS, COL_SOURCE, function, HAS_SOURCE,
                              converter->tables[TABLE_SOURCES]->len);
    return string_at(converter, TABLE_SOURCES, COL_SOURCE_NAME, source);
}

static struct site named_site(struct converter *converter, size_t row, size_t function_row,
                              struct text name, const struct frame *frame) {
    struct builder *builder = converter->builder;
    struct function function = {
        .name = frame->library ? builder_native_name(builder, name)
                               : builder_string(builder, name.len ? name : text_of("(anonymous)")),
        .library = frame->library,
        .file = builder_source_path(builder, file_of(converter, function_row)),
        .line = small_number(
            cell(converter, TABLE_FUNCTIONS, COL_LINE_NUMBER, function_row, HAS_START_LINE)),
        .column = small_number(
            cell(converter, TABLE_FUNCTIONS, COL_COLUMN_NUMBER, function_row, HAS_COLUMN)),
        .by_position = name_is_anonymous(name),
        .has_start = !frame->library};
    if (frame->flags & FRAME_JIT) {
        size_t symbol = reference(converter, TABLE_FRAMES, COL_NATIVE_SYMBOL, row, HAS_SYMBOL,
                                  converter->tables[TABLE_SYMBOLS]->len);
        function.by_position = true;
        double start = cell(converter, TABLE_SYMBOLS, COL_ADDRESS, symbol, 0);
        function.code_start = is_index(start, INT64_MAX / 2) ? (uint64_t)start : 0;
    }
    return (struct site){profile_add_function(builder->profile, function), function.file,
                         small_number(cell(converter, TABLE_FRAMES, COL_LINE, row, HAS_LINE))};
}

static uint16_t flags_of(const struct converter *converter, size_t row, const struct frame *frame) {
    const struct profile *profile = converter->builder->profile;
    enum library_kind kind = profile->libraries.items[frame->library].kind;
    bool inlined = bits_of(converter->tables[TABLE_FRAMES], row) & HAS_INLINE ||
                   cell(converter, TABLE_FRAMES, COL_INLINE_DEPTH, row, 0) > 0;
    bool kernel =
        kind == LIBRARY_KERNEL || text_is(profile_text(profile, frame->category), "Kernel");
    return (uint16_t)((inlined ? FRAME_INLINED : 0) | (kernel ? FRAME_KERNEL : 0) |
                      (kind == LIBRARY_JIT ? FRAME_JIT : 0));
}

// An address that has not been symbolicated is named after itself.
static struct frame convert_frame(struct converter *converter, size_t row) {
    const u32_vector *categories = &converter->context->meta->categories;
    size_t function = reference(converter, TABLE_FRAMES, COL_FUNC, row, 0,
                                converter->tables[TABLE_FUNCTIONS]->len);
    if (function == NONE)
        return (struct frame){0};
    size_t category = categories->len ? reference(converter, TABLE_FRAMES, COL_CATEGORY, row,
                                                  HAS_CATEGORY, categories->len)
                                      : NONE;
    enum address_kind addresses = ADDRESS_ABSOLUTE;
    struct frame frame = {.library = library_of(converter, row, function, &addresses),
                          .category = category == NONE ? 0 : categories->items[category]};
    frame.flags = flags_of(converter, row, &frame);
    struct text name = string_at(converter, TABLE_FUNCTIONS, COL_NAME, function);
    uint64_t named_address;
    bool bare = text_starts_with(name, "0x") && text_to_hex(name, &named_address);
    double address = cell(converter, TABLE_FRAMES, COL_ADDRESS, row, HAS_ADDRESS);
    if (frame.library && fabs(address) < 0x1p63) {
        frame.address = address < 0 ? (uint32_t)(int64_t)address : (uint64_t)address; // an i32 slab
        frame.address_kind = (uint16_t)addresses;
        converter->builder->profile->unwound |= !converter->context->meta->extension.weight_count;
    } else if (bare) {
        frame.address = named_address;
        frame.address_kind = (uint16_t)addresses;
    }
    if (!bare)
        frame.site = named_site(converter, row, function, name, &frame);
    return frame;
}

static void convert_frames(struct converter *converter) {
    size_t count = converter->tables[TABLE_FRAMES]->len;
    bool has_categories = converter->context->meta->categories.len;
    struct frame batch[FRAMES_AT_ONCE];
    for (size_t first = 0, len; first < count && !converter->failed; first += len) {
        for (len = 0; len < MIN(count - first, FRAMES_AT_ONCE) && !converter->failed; len++) {
            batch[len] = convert_frame(converter, first + len);
            converter->inherits_category[first + len] = !batch[len].category && has_categories;
        }
        builder_frames(converter->builder, batch, len, converter->frames + first);
    }
}

// The same frame with its caller's category, if it has none, and `back` bytes earlier.
static frame_id frame_variant(struct converter *converter, frame_id id, stack_id caller,
                              unsigned back) {
    struct profile *profile = converter->builder->profile;
    struct frame frame = profile->frames.items[id];
    if (!frame.category)
        frame.category =
            caller ? profile->frames.items[profile->stacks.nodes.items[caller].frame].category
                   : converter->context->meta->default_category;
    if (!frame.site.function && frame.address_kind == ADDRESS_RELATIVE && frame.address)
        frame.address -= back;
    return profile_add_frame(profile, frame);
}

// One more than the parent's row, so that 0 is none.
static size_t parent_number(struct converter *converter, size_t row) {
    const struct firefox_table *table = converter->tables[TABLE_STACKS];
    if (!table->columns[COL_PREFIX_OFFSET].present)
        return reference(converter, TABLE_STACKS, COL_PREFIX, row, 0, row) + 1;
    size_t offset = reference(converter, TABLE_STACKS, COL_PREFIX_OFFSET, row, 0, row + 1);
    return offset && offset != NONE ? row - offset + 1 : 0;
}

// Rows of the stack table, checked.
struct stack_span {
    size_t first, len;
    size_t parents[COLUMN_SPAN]; // as parent_number gives them
    size_t frame_rows[COLUMN_SPAN];
};

static bool read_span(struct converter *converter, struct stack_span *span) {
    const struct number_column *columns = converter->tables[TABLE_STACKS]->columns;
    size_t frame_count = converter->tables[TABLE_FRAMES]->len;
    bool by_offset = columns[COL_PREFIX_OFFSET].present;
    int32_t links[COLUMN_SPAN], frames[COLUMN_SPAN];
    bool are_whole = column_get_integers(&columns[by_offset ? COL_PREFIX_OFFSET : COL_PREFIX],
                                         span->first, span->len, -1, links) &&
                     column_get_integers(&columns[COL_FRAME], span->first, span->len, -1, frames);
    for (size_t i = 0, row = span->first; i < span->len; i++, row++) {
        if (are_whole) {
            size_t link = (size_t)links[i], parent = by_offset ? row - link : link;
            span->parents[i] = parent + 1;
            span->frame_rows[i] = (size_t)frames[i];
            if (LIKELY(parent < row && span->frame_rows[i] < frame_count))
                continue;
        }
        span->parents[i] = parent_number(converter, row);
        span->frame_rows[i] = reference(converter, TABLE_STACKS, COL_FRAME, row, 0, frame_count);
        if (converter->failed)
            return false;
    }
    return true;
}

// Before version 38 a caller's frame holds the return address, so a row is one stack as a leaf and
// another as a caller: `adjusted` holds the second, and is NULL in later versions.
static void convert_span(struct converter *converter, const struct stack_span *span,
                         stack_id *stacks, stack_id *adjusted) {
    struct builder *builder = converter->builder;
    const stack_id *as_caller = adjusted ? adjusted : stacks;
    const struct stack_tree *tree = &builder->profile->stacks;
    stack_id callers[COLUMN_SPAN];
    frame_id callees[COLUMN_SPAN];
    size_t known = 0;
    for (size_t i = 0; i < span->len; i++) {
        bool earlier = span->parents[i] - 1 < span->first;
        callers[known] = earlier ? (stack_id)span->parents[i] - 1 : 0;
        callees[known] = converter->frames[span->frame_rows[i]];
        known += earlier;
    }
    for (size_t i = 0; i < known; i++)
        callers[i] = as_caller[callers[i]];
    for (size_t i = 0; i < known; i++)
        stack_tree_prefetch(tree, callers[i], callees[i]);
    for (size_t i = 0; i < known; i++)
        stack_tree_prefetch_found(tree, callers[i], callees[i]);
    for (size_t i = 0, row = span->first; i < span->len; i++, row++) {
        stack_id caller = span->parents[i] ? as_caller[span->parents[i] - 1] : 0;
        frame_id frame = converter->frames[span->frame_rows[i]];
        if (converter->inherits_category[span->frame_rows[i]])
            frame = frame_variant(converter, frame, caller, 0);
        stacks[row] = builder_stack(builder, caller, frame);
        if (adjusted)
            adjusted[row] =
                builder_stack(builder, caller, frame_variant(converter, frame, caller, 1));
    }
}

static void merge_stack_rows(struct converter *converter, size_t count, stack_id *stacks) {
    bool adjusts = converter->context->meta->version < FIRST_WITH_ADJUSTED_CALLERS;
    OWNED stack_id *adjusted = adjusts ? NEW_ARRAY(stack_id, count) : NULL;
    struct stack_span span;
    for (span.first = 0; span.first < count && !converter->failed; span.first += COLUMN_SPAN) {
        span.len = MIN(count - span.first, COLUMN_SPAN);
        if (read_span(converter, &span))
            convert_span(converter, &span, stacks, adjusted);
    }
}

// Each row becomes a new node, whether or not another table had the same stack. They are numbered
// depth first, so that every later pass over the tree goes through memory in order.
static void append_stack_rows(struct converter *converter, size_t count, struct stack_map *map) {
    enum { LOOK_AHEAD = 32 };
    // By row, counted from 1. Once a row is placed, the second meaning holds.
    OWNED union link {
        struct {
            uint32_t parent, descendants;
        };
        struct {
            stack_id id, next_child;
        };
    } *links = NEW_ARRAY(union link, count + 1);
    stack_id *stacks = map->stacks.items; // the frame's row, until the row is placed
    struct stack_span span;
    for (span.first = 0; span.first < count; span.first += COLUMN_SPAN) {
        span.len = MIN(count - span.first, COLUMN_SPAN);
        if (converter->failed || !read_span(converter, &span))
            return;
        for (size_t i = 0; i < span.len; i++) {
            links[span.first + i + 1] = (union link){.parent = (uint32_t)span.parents[i]};
            stacks[span.first + i] = (stack_id)span.frame_rows[i];
        }
    }
    links[0] = (union link){0};
    for (size_t number = count; number > 0; number--)
        links[links[number].parent].descendants += links[number].descendants + 1;
    struct stack_tree *tree = &converter->builder->profile->stacks;
    stack_id first = links[0].next_child = stack_tree_make_room(tree, count);
    VECTOR_RESERVE(&map->rows_in_order, count);
    map->rows_in_order.len = count;
    for (size_t row = 0; row < count; row++) {
        cache_prefetch(&links[links[MIN(row + 1 + LOOK_AHEAD, count)].parent]);
        union link *link = &links[row + 1], *parent = &links[link->parent];
        stack_id id = parent->next_child, caller = parent->id;
        parent->next_child = id + link->descendants + 1;
        *link = (union link){.id = id, .next_child = id + 1};
        frame_id frame = converter->frames[stacks[row]];
        if (converter->inherits_category[stacks[row]])
            frame = frame_variant(converter, frame, caller, 0);
        tree->nodes.items[id] = (struct stack_node){caller, frame};
        map->rows_in_order.items[id - first] = (uint32_t)row;
        stacks[row] = id;
    }
}

// Looking for a large table's stacks among those of other threads costs more than the nodes that it
// saves, since each thread has rows of its own anyway. Files share their rows, and in a huge table
// it is memory that counts.
static bool is_worth_merging(const struct converter *converter, size_t count) {
    enum { LARGE_ROWS = 20000, HUGE_ROWS = 2000000 };
    const struct builder *builder = converter->builder;
    bool is_first = builder->profile->stacks.nodes.len == 1;
    return builder->several_files || (count < LARGE_ROWS && !is_first) || count > HUGE_ROWS ||
           converter->context->meta->version < FIRST_WITH_ADJUSTED_CALLERS;
}

static struct converter converter_make(const struct stack_context *context) {
    const struct firefox_holder *own = context->own, *shared = context->shared;
    struct converter converter = {.context = context,
                                  .builder = context->builder,
                                  .strings =
                                      own->strings.present ? &own->strings : &shared->strings,
                                  .with_libraries = own->has_libraries ? own : shared};
    for (size_t name = 0; name < TABLE_COUNT; name++)
        converter.tables[name] = &(own->tables[name].present ? own : shared)->tables[name];
    for (size_t name = TABLE_FRAMES; name <= TABLE_RESOURCES; name++)
        unpack_columns(converter.tables[name], converter.plain[name]);
    size_t frame_count = converter.tables[TABLE_FRAMES]->len;
    converter.libraries = NEW_ZEROED(library_id, converter.with_libraries->libraries.len);
    converter.frames = NEW_ZEROED(frame_id, frame_count);
    converter.inherits_category = NEW_ZEROED(bool, frame_count);
    return converter;
}

bool firefox_convert_stacks(const struct stack_context *context, struct stack_map *map) {
    SCOPED(converter_free) struct converter converter = converter_make(context);
    const struct firefox_table *table = converter.tables[TABLE_STACKS];
    if (table->len && !table->columns[COL_PREFIX].len && !table->columns[COL_PREFIX_OFFSET].len)
        return error_set_at(context->err, context->path, table->columns[COL_FRAME].offset,
                            "stackTable has neither prefix nor prefixOffset");
    convert_frames(&converter);
    VECTOR_RESERVE(&map->stacks, table->len);
    map->stacks.len = table->len;
    map->rows_in_order.len = 0;
    if (is_worth_merging(&converter, table->len))
        merge_stack_rows(&converter, table->len, map->stacks.items);
    else
        append_stack_rows(&converter, table->len, map);
    return !converter.failed;
}
