#include "symbols/unwind/unwind.h"

#include "symbols/binary.h"
#include "symbols/symbolizer.h"
#include "symbols/unwind/expression.h"
#include "symbols/unwind/steps.h"
#include "symbols/unwind/tables.h"

#include <dwarf.h>
#include <stdlib.h>

// How to compute one value. Nearly all are a register or the frame's address (CFA) plus a constant.
struct recipe {
    uint64_t offset;
    uint32_t first_op, op_count; // if there are any, an expression takes the place of the sum
    uint8_t base;                // a register, or FROM_CFA
    uint8_t target;              // the caller's register that it restores
    bool is_saved;               // the result is where in memory the value is
};
enum { FROM_CFA = UNWIND_REGISTERS };

enum rule_kind {
    RULE_UNKNOWN, // not looked up yet
    RULE_TABLE,
    RULE_OUTERMOST,
    RULE_STUB,
    RULE_NONE,
    RULE_NO_FILE,
};

// How to leave the code at one address. Its recipes are those of the CFA, of the return address,
// and then of the other registers that it changed.
struct rule {
    uint32_t first_recipe;
    uint8_t recipe_count, kind;
    bool is_signal_frame;
};

struct library_tables {
    struct unwind_tables *tables;
    bool tried;
};

struct unwinder {
    struct symbolizer *symbolizer;
    const struct profile *profile;
    VECTOR(struct library_tables) libraries;
    VECTOR(struct rule) rules; // by frame, so libdw is asked once for each address
    VECTOR(struct recipe) recipes;
    VECTOR(Dwarf_Op) ops;
};

const bool unwind_reads_tables = true;

struct unwinder *unwinder_new(struct symbolizer *symbolizer, const struct profile *profile) {
    struct unwinder *unwinder = NEW(struct unwinder);
    unwinder->symbolizer = symbolizer;
    unwinder->profile = profile;
    return unwinder;
}

void unwinder_drop(struct unwinder **handle) {
    struct unwinder *unwinder = *handle;
    if (!unwinder)
        return;
    VECTOR_EACH (library, &unwinder->libraries) {
        unwind_tables_drop(&library->tables);
    }
    vector_free(&unwinder->libraries);
    vector_free(&unwinder->rules);
    vector_free(&unwinder->recipes);
    vector_free(&unwinder->ops);
    memory_free(unwinder);
    *handle = NULL;
}

static bool is_vdso(const struct profile *profile, library_id library) {
    return strcmp(profile_library_name(profile, library), "[vdso]") == 0;
}

static struct unwind_tables *tables_of(struct unwinder *unwinder, library_id id,
                                       enum unwind_machine machine) {
    VECTOR_EXTEND(&unwinder->libraries, (size_t)id + 1);
    struct library_tables *library = &unwinder->libraries.items[id];
    const struct binary *binary =
        library->tried ? NULL : symbolizer_binary(unwinder->symbolizer, unwinder->profile, id);
    if (binary)
        library->tables = unwind_tables_open(&binary->files, machine);
    library->tried = true;
    return library->tables;
}

static void add_recipe(struct unwinder *unwinder, struct recipe recipe, const Dwarf_Op *ops,
                       size_t count) {
    if (ops[count - 1].atom == DW_OP_stack_value && count > 1) {
        recipe.is_saved = false;
        count--;
    }
    bool is_register = ops[0].atom == DW_OP_regx;
    if (count == 1 && (is_register || ops[0].atom == DW_OP_bregx) && ops[0].number < UNWIND_PC) {
        recipe.base = (uint8_t)ops[0].number;
        recipe.offset = is_register ? 0 : ops[0].number2;
        recipe.is_saved &= !is_register;
    } else if (ops[0].atom == DW_OP_call_frame_cfa &&
               (count == 1 || (count == 2 && ops[1].atom == DW_OP_plus_uconst))) {
        recipe.base = FROM_CFA;
        recipe.offset = count == 2 ? ops[1].number : 0;
    } else {
        recipe.first_op = (uint32_t)unwinder->ops.len;
        recipe.op_count = (uint32_t)MIN(count, UNWIND_OPS_MAX + 1);
        for (size_t i = 0; i < recipe.op_count; i++)
            VECTOR_PUSH(&unwinder->ops, ops[i]);
    }
    VECTOR_PUSH(&unwinder->recipes, recipe);
}

enum register_fate { REGISTER_RESTORED, REGISTER_UNCHANGED, REGISTER_UNDEFINED };

static enum register_fate add_register(struct unwinder *unwinder, Dwarf_Frame *frame, int column,
                                       unsigned target) {
    Dwarf_Op room[3], *ops = NULL;
    size_t count = 0;
    if (dwarf_frame_register(frame, column, room, &ops, &count) != 0 || !count)
        return ops ? REGISTER_UNDEFINED : REGISTER_UNCHANGED;
    add_recipe(unwinder, (struct recipe){.target = (uint8_t)target, .is_saved = true}, ops, count);
    return REGISTER_RESTORED;
}

// A register that libdw calls undefined keeps its value, since libdw also says that of rbx in code
// that never touches it.
static struct rule compile_rule(struct unwinder *unwinder, Dwarf_Frame *frame,
                                const struct convention *convention) {
    struct rule rule = {.first_recipe = (uint32_t)unwinder->recipes.len, .kind = RULE_TABLE};
    int return_column = dwarf_frame_info(frame, NULL, NULL, &rule.is_signal_frame);
    Dwarf_Op *ops;
    size_t count;
    if (return_column < 0 || return_column > UNWIND_PC || dwarf_frame_cfa(frame, &ops, &count) ||
        !count)
        return (struct rule){.kind = RULE_NONE};
    add_recipe(unwinder, (struct recipe){0}, ops, count);
    enum register_fate fate = add_register(unwinder, frame, return_column, UNWIND_PC);
    if (fate == REGISTER_UNDEFINED)
        return (struct rule){.kind = RULE_OUTERMOST};
    if (fate == REGISTER_UNCHANGED)
        VECTOR_PUSH(&unwinder->recipes,
                    (struct recipe){.base = (uint8_t)return_column, .target = UNWIND_PC});
    for (unsigned number = 0; number < convention->general_registers; number++)
        add_register(unwinder, frame, (int)number, number);
    rule.recipe_count = (uint8_t)(unwinder->recipes.len - rule.first_recipe);
    return rule;
}

static struct rule look_up_rule(struct unwinder *unwinder, const struct frame *frame,
                                enum unwind_machine machine) {
    if (frame->address_kind != ADDRESS_FILE_OFFSET)
        return (struct rule){.kind = RULE_NONE};
    struct unwind_tables *tables = tables_of(unwinder, frame->library, machine);
    if (!tables) // the vdso is built with frame pointers, and has no file to ask the user for
        return (struct rule){.kind = is_vdso(unwinder->profile, frame->library) ? RULE_NONE
                                                                                : RULE_NO_FILE};
    Dwarf_Frame *found = unwind_tables_find(tables, frame->address);
    if (!found)
        return (struct rule){.kind = unwind_tables_is_stub(tables, frame->address) ? RULE_STUB
                                                                                   : RULE_NONE};
    struct rule rule = compile_rule(unwinder, found, &conventions[machine]);
    free(found);
    return rule;
}

static bool follow_recipe(const struct unwinder *unwinder, const struct recipe *recipe,
                          struct unwind_state *state, uint64_t cfa, uint64_t *value) {
    uint64_t result = cfa;
    if (UNLIKELY(recipe->op_count)) {
        const Dwarf_Op *ops = &unwinder->ops.items[recipe->first_op];
        if (!unwind_evaluate(ops, recipe->op_count, state, cfa, &result))
            return false;
    } else if (recipe->base != FROM_CFA && !unwind_get_register(state, recipe->base, &result)) {
        return false;
    }
    *value = result + recipe->offset;
    return !recipe->is_saved || unwind_read(state, *value, WORD, value);
}

// A register whose slot cannot be read keeps its value. That is right in an epilogue, where tables
// go on naming slots that have been popped and so lie below the copy.
static bool step_by_table(const struct unwinder *unwinder, struct rule rule,
                          struct unwind_state *state) {
    const struct recipe *recipes = &unwinder->recipes.items[rule.first_recipe];
    uint64_t cfa, values[UNWIND_REGISTERS + 1], found = 0;
    if (!follow_recipe(unwinder, &recipes[0], state, 0, &cfa))
        return false;
    for (unsigned i = 1; i < rule.recipe_count; i++) {
        if (follow_recipe(unwinder, &recipes[i], state, cfa, &values[i]))
            found |= (uint64_t)1 << i;
        else if (recipes[i].target == UNWIND_PC)
            return false;
    }
    unwind_set_register(state, conventions[state->machine].stack_pointer, cfa);
    for (unsigned i = 1; i < rule.recipe_count; i++)
        if (found >> i & 1)
            unwind_set_register(state, recipes[i].target, values[i]);
    return true;
}

// A PLT stub sets up no frame, so the return address is still where the call left it.
static bool step_out_of_stub(struct unwind_state *state, const struct convention *convention) {
    uint64_t *stack_pointer = &state->registers[convention->stack_pointer];
    uint64_t *pc = &state->registers[UNWIND_PC];
    if (convention->link_register != UNWIND_PC)
        return unwind_get_register(state, convention->link_register, pc);
    *stack_pointer += WORD;
    return unwind_read(state, *stack_pointer - WORD, WORD, pc);
}

static struct rule rule_of(struct unwinder *unwinder, frame_id frame, enum unwind_machine machine) {
    VECTOR_EXTEND(&unwinder->rules, (size_t)frame + 1);
    struct rule *rule = &unwinder->rules.items[frame];
    if (UNLIKELY(rule->kind == RULE_UNKNOWN))
        *rule = look_up_rule(unwinder, &unwinder->profile->frames.items[frame], machine);
    return *rule;
}

enum unwind_result unwinder_step(struct unwinder *unwinder, frame_id frame,
                                 struct unwind_state *state) {
    const struct convention *convention = &conventions[state->machine];
    struct rule rule = rule_of(unwinder, frame, state->machine);
    if (rule.kind == RULE_OUTERMOST)
        return UNWIND_OUTERMOST;
    if (rule.kind == RULE_NO_FILE && !state->missing_library)
        state->missing_library = unwinder->profile->frames.items[frame].library;
    uint64_t old_stack_pointer = state->registers[convention->stack_pointer];
    state->ran_out_of_stack = false;
    bool stepped = rule.kind == RULE_TABLE  ? step_by_table(unwinder, rule, state)
                   : rule.kind == RULE_STUB ? step_out_of_stub(state, convention)
                                            : step_by_frame_pointer(state, convention);
    return finish_step(state, stepped, old_stack_pointer, rule.is_signal_frame);
}
