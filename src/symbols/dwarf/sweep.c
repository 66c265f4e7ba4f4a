#include "symbols/dwarf/sweep.h"

enum { RANGES_MAX = 1 << 26 }; // in one unit

// Indexes of addresses.
struct span {
    size_t first, end;
};

// A function or an inlined call that holds some of the addresses. Scope 0 is none.
struct scope {
    const struct code_function *function;
    const struct code_site *call; // NULL unless it is inlined
    uint32_t outermost;
    uint32_t depth;
    struct span span; // of its addresses
};

struct sweep {
    struct dwarf_reader *reader;
    const struct dwarf_unit *unit;
    const uint64_t *addresses;
    size_t count;
    size_t unclaimed;    // addresses in no function yet
    uint32_t *innermost; // the scope of each address
    VECTOR(struct scope) scopes;
    uint64_t steps_left; // bounds the work if many entries cover the same addresses
    bool damaged;
};

// Assigns to the next scope those wanted addresses that the entry covers and that belong to the
// function `outermost` (0: to no function yet). Returns how many. If the linker folded identical
// functions into one, the first of them keeps the addresses.
static size_t claim_addresses(struct sweep *sweep, struct dwarf_entry *entry, uint32_t outermost,
                              struct span *taken) {
    size_t claimed = 0;
    struct span within = sweep->scopes.items[outermost].span;
    *taken = (struct span){SIZE_MAX, 0};
    struct range_list list = entry_ranges(entry);
    for (struct address_range range; sweep->steps_left && range_list_next(&list, &range);) {
        sweep->steps_left--;
        if (!range_holds(sweep->reader->code, range.start))
            continue; // discarded by the linker
        size_t i = within.first + addresses_search(sweep->addresses + within.first,
                                                   within.end - within.first, range.start);
        for (; i < within.end && sweep->addresses[i] < range.end && sweep->steps_left; i++) {
            uint32_t owner = sweep->innermost[i];
            sweep->steps_left--;
            if (owner < sweep->scopes.len && sweep->scopes.items[owner].outermost == outermost) {
                sweep->innermost[i] = (uint32_t)sweep->scopes.len;
                *taken = (struct span){MIN(taken->first, i), MAX(taken->end, i + 1)};
                claimed++;
            }
        }
    }
    sweep->damaged = sweep->damaged || list.state != RANGES_ENDED;
    return claimed;
}

static uint32_t enter_function(struct sweep *sweep, struct dwarf_entry *entry) {
    struct span span;
    size_t claimed = claim_addresses(sweep, entry, 0, &span);
    if (!claimed)
        return 0;
    sweep->unclaimed -= claimed;
    struct code_site no_call;
    struct scope scope = {.function =
                              dwarf_reader_function(sweep->reader, sweep->unit, entry, &no_call),
                          .outermost = (uint32_t)sweep->scopes.len,
                          .span = span};
    VECTOR_PUSH(&sweep->scopes, scope);
    return scope.outermost;
}

static uint32_t enter_inlined(struct sweep *sweep, struct dwarf_entry *entry,
                              uint32_t caller_index) {
    static const struct code_function unnamed = {.name = "[inlined]"};
    struct scope caller = sweep->scopes.items[caller_index];
    sweep->damaged = sweep->damaged || caller.depth == INLINE_DEPTH_MAX;
    struct span span;
    if (caller.depth == INLINE_DEPTH_MAX || !claim_addresses(sweep, entry, caller.outermost, &span))
        return 0;
    struct code_site call = {.function = caller.function, .caller = caller.call};
    const struct code_function *function =
        dwarf_reader_function(sweep->reader, sweep->unit, entry, &call);
    VECTOR_PUSH(&sweep->scopes, (struct scope){function ? function : &unnamed,
                                               code_site_new(sweep->reader->memory, call),
                                               caller.outermost, caller.depth + 1, span});
    return (uint32_t)sweep->scopes.len - 1;
}

// Reads an entry that has addresses, and returns its scope. If that is none and the entry says
// where its children end, an inlined call is left together with them.
static uint32_t visit(struct sweep *sweep, const struct abbreviation *abbreviation, uint32_t outer,
                      struct cursor *cursor, bool *has_children) {
    struct dwarf_entry entry;
    entry.present = 0;
    entry_read(&entry, sweep->unit, abbreviation->attributes, cursor);
    if (abbreviation->role == ROLE_FUNCTION)
        return enter_function(sweep, &entry);
    uint32_t scope = enter_inlined(sweep, &entry, outer);
    struct dwarf_place sibling =
        scope ? (struct dwarf_place){0} : entry_reference(&entry, AT_SIBLING);
    if (sibling.unit == sweep->unit) {
        const char *next = dwarf_unit_cursor(sibling.unit, sibling.offset).pos;
        cursor_take(cursor, (uint64_t)(next - cursor->pos));
        *has_children = false;
    }
    return scope;
}

// Moves past entries, and returns the abbreviation of the first that has one of the `stops`, with
// the cursor at its values. Returns NULL once the depth has come down to `floor`, at the unit's
// end, and on damage.
static inline const struct abbreviation *skip_entries(const struct dwarf_unit *unit,
                                                      const struct abbreviations *table,
                                                      struct cursor *from, size_t *from_depth,
                                                      size_t floor, unsigned stops) {
    struct cursor cursor = *from;
    size_t depth = *from_depth;
    const struct abbreviation *found = NULL;
    while (depth > floor && cursor.pos != cursor.end) {
        struct stride stride = table->strides[(uint8_t)*cursor.pos];
        if (LIKELY(!(stride.stops & (stops | STOP_IRREGULAR)) &&
                   stride.bytes <= cursor_left(&cursor))) {
            cursor.pos += stride.bytes;
            depth += (size_t)stride.depth_change;
            continue;
        }
        const struct abbreviation *abbreviation = abbreviations_find(table, cursor_uleb(&cursor));
        if (UNLIKELY(!abbreviation)) {
            cursor_take(&cursor, UINT64_MAX);
            break;
        }
        if (abbreviation->stops & stops) {
            found = abbreviation;
            break;
        }
        abbreviation_skip(table, abbreviation, unit, &cursor);
        depth += abbreviation->has_children;
    }
    *from = cursor;
    *from_depth = depth;
    return found;
}

// A function or inlined call whose children are being read.
struct level {
    size_t depth; // of the entry itself
    uint32_t scope;
};

// Types and functions without addresses are entered too, since a lambda or nested function may be
// defined in them.
__attribute__((flatten)) static void walk(struct sweep *sweep) {
    const struct dwarf_unit *unit = sweep->unit;
    const struct abbreviations *table = dwarf_reader_abbreviations(sweep->reader, unit);
    struct cursor cursor = dwarf_unit_cursor(unit, unit->root);
    const struct abbreviation *abbreviation = abbreviations_find(table, cursor_uleb(&cursor));
    if (!abbreviation) {
        sweep->damaged = true;
        return;
    }
    abbreviation_skip(table, abbreviation, unit, &cursor);
    SCOPED(vector_free) VECTOR(struct level) levels = {0};
    size_t depth = abbreviation->has_children;
    while (depth && cursor_left(&cursor) && (sweep->unclaimed || levels.len)) {
        struct level outer = levels.len ? VECTOR_LAST(&levels) : (struct level){0};
        // Most functions are only declared, which matters only in that they end a scope.
        abbreviation = skip_entries(unit, table, &cursor, &depth, outer.depth,
                                    outer.scope ? STOP_CODE | STOP_FUNCTION : STOP_CODE);
        if (!abbreviation) {
            levels.len -= levels.len > 0;
            continue;
        }
        bool is_function = abbreviation->role == ROLE_FUNCTION;
        bool has_children = abbreviation->has_children;
        uint32_t scope = 0;
        if (abbreviation->has_addresses && (is_function || outer.scope))
            scope = visit(sweep, abbreviation, outer.scope, &cursor, &has_children);
        else
            abbreviation_skip(table, abbreviation, unit, &cursor);
        if (!has_children)
            continue;
        size_t own_depth = depth++;
        if (!scope && !is_function)
            skip_entries(unit, table, &cursor, &depth, own_depth, 0);
        else if (scope || outer.scope)
            VECTOR_PUSH(&levels, (struct level){own_depth, scope});
    }
    sweep->damaged = sweep->damaged || cursor.overrun;
}

static void give_answers(struct sweep *sweep, struct line_table *lines,
                         struct code_answer *answers) {
    struct arena *memory = sweep->reader->memory;
    OWNED struct line_row *rows = NEW_ZEROED(struct line_row, sweep->count);
    if (!lines ||
        !line_table_find(lines, sweep->reader->code, sweep->addresses, sweep->count, rows))
        sweep->damaged = true;
    for (size_t i = 0; i < sweep->count; i++) {
        const struct scope *scope = &sweep->scopes.items[sweep->innermost[i]];
        struct code_site site = {scope->function, NULL, rows[i].line, scope->call};
        if (rows[i].found)
            site.file = line_table_path(lines, rows[i].file, memory);
        answers[i].function = sweep->scopes.items[scope->outermost].function;
        if (site.file || site.caller)
            answers[i].innermost = code_site_new(memory, site);
    }
}

bool dwarf_sweep_unit(struct dwarf_reader *reader, const struct dwarf_unit *unit,
                      const uint64_t *addresses, size_t count, struct code_answer *answers) {
    OWNED uint32_t *innermost = NEW_ZEROED(uint32_t, count);
    struct sweep sweep = {.reader = reader,
                          .unit = unit,
                          .addresses = addresses,
                          .count = count,
                          .unclaimed = count,
                          .innermost = innermost,
                          .steps_left = (uint64_t)count * INLINE_DEPTH_MAX + RANGES_MAX};
    VECTOR_PUSH(&sweep.scopes, (struct scope){.span = {0, count}});
    walk(&sweep);
    give_answers(&sweep, dwarf_reader_lines(reader, unit), answers);
    vector_free(&sweep.scopes);
    return !sweep.damaged;
}
