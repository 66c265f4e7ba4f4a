#include "symbols/dwarf/lines.h"

#include "symbols/encoding.h"
#include "symbols/source_path.h"

#include <dwarf.h>

enum { MD5_BYTES = 16, LAST_OPCODE = 255 };

struct header {
    struct cursor cursor;
    const struct dwarf_image *image;
    size_t offset_size;
};

struct field {
    struct text text;
    uint64_t number;
};

static struct field take_indirect_string(struct header *header, enum dwarf_section section) {
    uint64_t offset = cursor_unsigned(&header->cursor, header->offset_size);
    return (struct field){.text = string_table_get(header->image->sections[section], offset)};
}

// Every form consumes at least one byte, so a damaged count of entries cannot loop for long.
static struct field take_field(struct header *header, uint64_t form) {
    struct cursor *cursor = &header->cursor;
    struct field field = {.text = text_of("")};
    if (form == DW_FORM_line_strp || form == DW_FORM_strp)
        return take_indirect_string(header, form == DW_FORM_strp ? DWARF_STR : DWARF_LINE_STR);
    if (form == DW_FORM_string)
        field.text = cursor_string(cursor);
    else if (form == DW_FORM_udata)
        field.number = cursor_uleb(cursor);
    else if (form == DW_FORM_data1 || form == DW_FORM_data2)
        field.number = form == DW_FORM_data1 ? cursor_u8(cursor) : cursor_u16(cursor);
    else if (form == DW_FORM_data4 || form == DW_FORM_data8)
        field.number = form == DW_FORM_data4 ? cursor_u32(cursor) : cursor_u64(cursor);
    else if (form == DW_FORM_data16 || form == DW_FORM_block)
        cursor_take(cursor, form == DW_FORM_block ? cursor_uleb(cursor) : MD5_BYTES);
    else
        cursor_take(cursor, UINT64_MAX);
    return field;
}

// DWARF 5 describes the fields of its folders and files, then lists them.
static void read_described_entries(struct header *header, line_files *entries) {
    struct cursor *cursor = &header->cursor;
    uint64_t kinds[UINT8_MAX], forms[UINT8_MAX];
    size_t field_count = cursor_u8(cursor);
    for (size_t i = 0; i < field_count; i++) {
        kinds[i] = cursor_uleb(cursor);
        forms[i] = cursor_uleb(cursor);
    }
    for (uint64_t left = cursor_uleb(cursor); left && field_count && cursor_left(cursor); left--) {
        struct line_file entry = {.name = text_of("")};
        for (size_t i = 0; i < field_count; i++) {
            struct field field = take_field(header, forms[i]);
            if (kinds[i] == DW_LNCT_path)
                entry.name = field.text;
            else if (kinds[i] == DW_LNCT_directory_index)
                entry.folder = field.number;
        }
        VECTOR_PUSH(entries, entry);
    }
}

// Before DWARF 5 both lists count from 1, and end with an empty name.
static void read_listed_entries(struct cursor *cursor, struct line_table *table) {
    struct line_file entry = {.name = text_of("")};
    do
        VECTOR_PUSH(&table->folders, entry);
    while ((entry.name = cursor_string(cursor)).len);
    VECTOR_PUSH(&table->files, entry);
    while ((entry.name = cursor_string(cursor)).len) {
        entry.folder = cursor_uleb(cursor);
        cursor_uleb(cursor); // time
        cursor_uleb(cursor); // size
        VECTOR_PUSH(&table->files, entry);
    }
}

bool line_table_open(struct line_table *table, const struct dwarf_image *image, uint64_t offset,
                     const char *unit_folder) {
    struct header header = {.image = image};
    struct cursor section = cursor_over(image->sections[DWARF_LINE], image->big_endian);
    cursor_take(&section, offset);
    struct cursor unit = cursor_dwarf_record(&section, &header.offset_size);
    uint16_t version = cursor_u16(&unit);
    cursor_take(&unit, version >= 5 ? 2 : 0); // the sizes of an address and a segment
    uint64_t header_size = cursor_unsigned(&unit, header.offset_size);
    header.cursor = cursor_over(cursor_take(&unit, header_size), image->big_endian);
    table->unit_folder = text_of(unit_folder ? unit_folder : "");
    table->instruction_size = cursor_u8(&header.cursor);
    cursor_take(&header.cursor, version >= 4 ? 2 : 1); // operations per instruction, is_stmt
    table->line_base = (int8_t)cursor_u8(&header.cursor);
    table->line_range = cursor_u8(&header.cursor);
    table->first_special = cursor_u8(&header.cursor);
    table->operand_counts = cursor_take(&header.cursor, table->first_special - 1U);
    if (version >= 5) {
        read_described_entries(&header, &table->folders);
        read_described_entries(&header, &table->files);
    } else {
        read_listed_entries(&header.cursor, table);
    }
    if (version < 2 || version > 5 || header.cursor.overrun || !table->line_range) {
        line_table_free(table);
        return false;
    }
    table->program = unit;
    return true;
}

void line_table_free(struct line_table *table) {
    vector_free(&table->folders);
    vector_free(&table->files);
    *table = (struct line_table){0};
}

const char *line_table_path(struct line_table *table, uint64_t index, struct arena *memory) {
    struct line_file *file = index < table->files.len ? &table->files.items[index] : NULL;
    if (!file || !file->name.len || file->path)
        return file ? file->path : NULL;
    LOCAL_BUFFER(path);
    // From DWARF 5 on, folder 0 is the unit's own.
    bool has_own = table->folders.len && table->folders.items[0].name.len;
    path_append(&path, has_own ? table->folders.items[0].name : table->unit_folder);
    if (file->folder && file->folder < table->folders.len)
        path_append(&path, table->folders.items[file->folder].name);
    path_append(&path, file->name);
    return file->path = arena_copy(memory, buffer_text(&path));
}

struct machine {
    struct cursor program;
    uint64_t address, file, line;
    line_files *files; // NULL if those that the program defines have been added

    struct address_range code;
    const uint64_t *addresses;
    struct line_row *rows;
    size_t count, found;
    uint64_t steps_left; // bounds the work if many sequences cover the same addresses

    bool in_sequence;
    struct line_row last_row;
    size_t next;           // the first address that is not before the last row
    uint64_t next_address; // or UINT64_MAX
};

static void aim_at(struct machine *machine, size_t next) {
    machine->next = next;
    machine->next_address = next < machine->count ? machine->addresses[next] : UINT64_MAX;
}

static void start_sequence(struct machine *machine) {
    machine->in_sequence = true;
    aim_at(machine, range_holds(machine->code, machine->address)
                        ? addresses_search(machine->addresses, machine->count, machine->address)
                        : machine->count);
}

// A row holds until the next one's address.
static inline void add_row(struct machine *machine) {
    if (UNLIKELY(!machine->in_sequence))
        start_sequence(machine);
    while (UNLIKELY(machine->next_address < machine->address) && machine->steps_left) {
        struct line_row *row = &machine->rows[machine->next];
        machine->steps_left--;
        machine->found += !row->found;
        if (!row->found)
            *row = machine->last_row;
        aim_at(machine, machine->next + 1);
    }
    machine->last_row = (struct line_row){(uint32_t)machine->file, (uint32_t)machine->line, true};
}

static void run_extended(struct machine *machine) {
    struct cursor *program = &machine->program;
    struct cursor operation =
        cursor_over(cursor_take(program, cursor_uleb(program)), program->big_endian);
    uint8_t opcode = cursor_u8(&operation);
    if (opcode == DW_LNE_end_sequence) {
        add_row(machine);
        machine->in_sequence = false;
        machine->address = 0;
        machine->file = machine->line = 1;
    } else if (opcode == DW_LNE_set_address) {
        machine->address =
            cursor_left(&operation) == 8 ? cursor_u64(&operation) : cursor_u32(&operation);
    } else if (opcode == DW_LNE_define_file && machine->files) {
        struct line_file file = {.name = cursor_string(&operation)};
        file.folder = cursor_uleb(&operation);
        VECTOR_PUSH(machine->files, file);
    }
}

static void run_standard(struct machine *machine, const struct line_table *table, uint8_t opcode) {
    struct cursor *program = &machine->program;
    switch (opcode) {
    case DW_LNS_copy:
        add_row(machine);
        break;
    case DW_LNS_advance_pc:
        machine->address += cursor_uleb(program) * table->instruction_size;
        break;
    case DW_LNS_advance_line:
        machine->line += cursor_sleb(program);
        break;
    case DW_LNS_set_file:
        machine->file = cursor_uleb(program);
        break;
    case DW_LNS_const_add_pc:
        machine->address += (uint64_t)((LAST_OPCODE - table->first_special) / table->line_range) *
                            table->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        machine->address += cursor_u16(program);
        break;
    default:
        for (uint8_t left = (uint8_t)table->operand_counts.data[opcode - 1]; left; left--)
            cursor_uleb(program);
    }
}

bool line_table_find(struct line_table *table, struct address_range code, const uint64_t *addresses,
                     size_t count, struct line_row *rows) {
    enum { OVERLAPS_MAX = 1000 };
    struct machine machine = {.program = table->program,
                              .files = table->was_run ? NULL : &table->files,
                              .file = 1,
                              .line = 1,
                              .code = code,
                              .addresses = addresses,
                              .rows = rows,
                              .count = count,
                              .steps_left = (uint64_t)count * OVERLAPS_MAX};
    while (machine.program.pos != machine.program.end && machine.found < count) {
        uint8_t opcode = (uint8_t)*machine.program.pos++;
        if (opcode >= table->first_special) {
            unsigned step = (unsigned)(opcode - table->first_special);
            machine.address += (uint64_t)(step / table->line_range) * table->instruction_size;
            machine.line += (uint64_t)(table->line_base + (int)(step % table->line_range));
            add_row(&machine);
        } else if (opcode) {
            run_standard(&machine, table, opcode);
        } else {
            run_extended(&machine);
        }
    }
    table->was_run = true;
    return !machine.program.overrun && machine.steps_left;
}
