#include "symbols/dwarf/sweep.h"

#include <dwarf.h>

enum { RANGES_MAX = 1 << 26 }; // in one unit

// A function or an inlined call that holds some of the addresses. Scope 0 is none.
struct scope {
    const struct code_function *function;
    const struct code_site *call; // NULL unless it is inlined
    uint32_t outermost;
    uint32_t depth;
};

struct sweep {
    struct dwarf_reader *reader;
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
static size_t claim_addresses(struct sweep *sweep, Dwarf_Die *entry, uint32_t outermost) {
    size_t claimed = 0;
    Dwarf_Addr base, start, end;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(entry, next, &base, &start, &end)) > 0 && sweep->steps_left) {
        sweep->steps_left--;
        if (!range_holds(sweep->reader->code, start))
            continue; // discarded by the linker
        size_t i = addresses_search(sweep->addresses, sweep->count, start);
        for (; i < sweep->count && sweep->addresses[i] < end && sweep->steps_left; i++) {
            uint32_t owner = sweep->innermost[i];
            sweep->steps_left--;
            if (owner < sweep->scopes.len && sweep->scopes.items[owner].outermost == outermost) {
                sweep->innermost[i] = (uint32_t)sweep->scopes.len;
                claimed++;
            }
        }
    }
    sweep->damaged = sweep->damaged || next != 0;
    return claimed;
}

static uint32_t enter_function(struct sweep *sweep, Dwarf_Die *entry) {
    size_t claimed = claim_addresses(sweep, entry, 0);
    if (!claimed)
        return 0;
    sweep->unclaimed -= claimed;
    struct code_site no_call;
    struct scope scope = {.function = dwarf_reader_function(sweep->reader, entry, &no_call),
                          .outermost = (uint32_t)sweep->scopes.len};
    VECTOR_PUSH(&sweep->scopes, scope);
    return scope.outermost;
}

static uint32_t enter_inlined(struct sweep *sweep, Dwarf_Die *entry, uint32_t caller_index) {
    static const struct code_function unnamed = {.name = "[inlined]"};
    struct scope caller = sweep->scopes.items[caller_index];
    sweep->damaged = sweep->damaged || caller.depth == INLINE_DEPTH_MAX;
    if (caller.depth == INLINE_DEPTH_MAX || !claim_addresses(sweep, entry, caller.outermost))
        return 0;
    struct code_site call = {.function = caller.function, .caller = caller.call};
    const struct code_function *function = dwarf_reader_function(sweep->reader, entry, &call);
    VECTOR_PUSH(&sweep->scopes, (struct scope){function ? function : &unnamed,
                                               code_site_new(sweep->reader->memory, call),
                                               caller.outermost, caller.depth + 1});
    return (uint32_t)sweep->scopes.len - 1;
}

// Returns whether to visit the entry's children, and sets `scope` to theirs. Types and functions
// without addresses are entered too, since a lambda or nested function may be defined in them.
static bool visit(struct sweep *sweep, Dwarf_Die *entry, uint32_t *scope) {
    switch (dwarf_tag(entry)) {
    case DW_TAG_subprogram:
        *scope = enter_function(sweep, entry);
        return true;
    case DW_TAG_inlined_subroutine:
        *scope = *scope ? enter_inlined(sweep, entry, *scope) : 0;
        return *scope != 0;
    default:
        return true;
    }
}

// Moves to the entry that follows this one and its children. dwarf_siblingof on a parent would scan
// all its descendants again; instead this steps over the zero byte that ends a list of children.
static bool advance(struct sweep *sweep, Dwarf_Die *entry, u32_vector *open_scopes) {
    Dwarf_Die next;
    int status = dwarf_siblingof(entry, &next);
    while (status > 0) {
        Dwarf_CU *unit = entry->cu;
        if (!next.addr || !--open_scopes->len ||
            !dwarf_die_addr_die(dwarf_cu_getdwarf(unit), (char *)next.addr + 1, &next) ||
            next.cu != unit)
            return false;
        status = *(const char *)next.addr == 0;
    }
    sweep->damaged = sweep->damaged || status < 0;
    if (status == 0)
        *entry = next;
    return status == 0;
}

static void walk(struct sweep *sweep, Dwarf_Die *root) {
    SCOPED(vector_free) u32_vector open_scopes = {0}; // one for each level of entries
    VECTOR_PUSH(&open_scopes, 0);
    Dwarf_Die entry, child;
    bool more = dwarf_child(root, &entry) == 0;
    while (more && (sweep->unclaimed || open_scopes.len > 1)) {
        uint32_t scope = VECTOR_LAST(&open_scopes);
        if (visit(sweep, &entry, &scope) && dwarf_haschildren(&entry) > 0 &&
            dwarf_child(&entry, &child) == 0) {
            VECTOR_PUSH(&open_scopes, scope);
            entry = child;
        } else {
            more = advance(sweep, &entry, &open_scopes);
        }
    }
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

bool dwarf_sweep_unit(struct dwarf_reader *reader, Dwarf_Die *root, const uint64_t *addresses,
                      size_t count, struct code_answer *answers) {
    OWNED uint32_t *innermost = NEW_ZEROED(uint32_t, count);
    struct sweep sweep = {.reader = reader,
                          .addresses = addresses,
                          .count = count,
                          .unclaimed = count,
                          .innermost = innermost,
                          .steps_left = (uint64_t)count * INLINE_DEPTH_MAX + RANGES_MAX};
    VECTOR_EXTEND(&sweep.scopes, 1);
    walk(&sweep, root);
    give_answers(&sweep, dwarf_reader_lines(reader, root->cu), answers);
    vector_free(&sweep.scopes);
    return !sweep.damaged;
}
