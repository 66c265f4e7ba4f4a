#include "symbols/unwind/expression.h"

#include <dwarf.h>

enum { VALUES_MAX = 32, STEPS_MAX = 256, BRANCH_OP_BYTES = 3 };

// A fault sets `failed`, which stays set, so that only the end needs a test.
struct evaluation {
    struct unwind_state *state;
    uint64_t values[VALUES_MAX];
    size_t depth;
    bool failed;
};

static void push(struct evaluation *run, uint64_t value) {
    run->failed |= run->depth == VALUES_MAX;
    if (!run->failed)
        run->values[run->depth++] = value;
}

static uint64_t peek(struct evaluation *run, uint64_t from_top) {
    run->failed |= from_top >= run->depth;
    return run->failed ? 0 : run->values[run->depth - 1 - from_top];
}

static uint64_t pop(struct evaluation *run) {
    uint64_t value = peek(run, 0);
    run->depth -= !run->failed;
    return value;
}

static void push_register(struct evaluation *run, uint64_t number, uint64_t offset) {
    enum { X86_64_RIP = 16 };
    if (run->state->machine == UNWIND_X86_64 && number == X86_64_RIP)
        number = UNWIND_PC;
    uint64_t value = 0;
    run->failed |= !unwind_get_register(run->state, number, &value);
    push(run, value + offset);
}

static void dereference(struct evaluation *run, uint64_t size) {
    uint64_t address = pop(run), value = 0;
    run->failed = run->failed || !size || size > sizeof value ||
                  !unwind_read(run->state, address, size, &value);
    push(run, value);
}

static bool compare(uint8_t atom, int64_t a, int64_t b, uint64_t *result) {
    switch (atom) {
    case DW_OP_eq:
    case DW_OP_ne:
        *result = (a == b) == (atom == DW_OP_eq);
        return true;
    case DW_OP_lt:
    case DW_OP_ge:
        *result = (a < b) == (atom == DW_OP_lt);
        return true;
    case DW_OP_gt:
    case DW_OP_le:
        *result = (a > b) == (atom == DW_OP_gt);
        return true;
    default:
        return false;
    }
}

static uint64_t combine(struct evaluation *run, uint8_t atom, uint64_t a, uint64_t b) {
    uint64_t result = 0;
    switch (atom) {
    case DW_OP_plus:
        return a + b;
    case DW_OP_minus:
        return a - b;
    case DW_OP_mul:
        return a * b;
    case DW_OP_and:
        return a & b;
    case DW_OP_or:
        return a | b;
    case DW_OP_xor:
        return a ^ b;
    case DW_OP_shl:
        return b < 64 ? a << b : 0;
    case DW_OP_shr:
        return b < 64 ? a >> b : 0;
    case DW_OP_shra:
        return (uint64_t)((int64_t)a >> MIN(b, 63));
    case DW_OP_mod:
        run->failed |= !b;
        return b ? a % b : 0;
    case DW_OP_div:
        run->failed |= !b;
        return !b || b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
    default:
        run->failed |= !compare(atom, (int64_t)a, (int64_t)b, &result);
        return result;
    }
}

static void apply_to_two(struct evaluation *run, uint8_t atom) {
    uint64_t top = pop(run);
    uint64_t second = pop(run);
    if (atom == DW_OP_swap) {
        push(run, top);
        push(run, second);
    } else if (atom == DW_OP_rot) {
        uint64_t third = pop(run);
        push(run, top);
        push(run, third);
        push(run, second);
    } else {
        push(run, combine(run, atom, second, top));
    }
}

static void apply_named(struct evaluation *run, const Dwarf_Op *op) {
    switch (op->atom) {
    case DW_OP_nop:
    case DW_OP_stack_value:
        break;
    case DW_OP_regx:
        push_register(run, op->number, 0);
        break;
    case DW_OP_bregx:
        push_register(run, op->number, op->number2);
        break;
    case DW_OP_dup:
    case DW_OP_over:
        push(run, peek(run, op->atom == DW_OP_over));
        break;
    case DW_OP_pick:
        push(run, peek(run, op->number));
        break;
    case DW_OP_drop:
        pop(run);
        break;
    case DW_OP_deref:
    case DW_OP_deref_size:
        dereference(run, op->atom == DW_OP_deref ? sizeof(uint64_t) : op->number);
        break;
    case DW_OP_plus_uconst:
        push(run, pop(run) + op->number);
        break;
    case DW_OP_not:
        push(run, ~pop(run));
        break;
    case DW_OP_neg:
    case DW_OP_abs:
        if (op->atom == DW_OP_neg || (int64_t)peek(run, 0) < 0)
            push(run, 0 - pop(run));
        break;
    default:
        apply_to_two(run, op->atom);
    }
}

static void apply(struct evaluation *run, const Dwarf_Op *op, uint64_t cfa) {
    if (op->atom == DW_OP_call_frame_cfa)
        push(run, cfa);
    else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        push(run, (uint64_t)op->atom - DW_OP_lit0);
    else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        push(run, op->number);
    else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        push_register(run, (uint64_t)op->atom - DW_OP_breg0, op->number);
    else
        apply_named(run, op);
}

// Branches count in bytes. One to beyond the last operation ends the expression.
static size_t branch_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *branch) {
    uint64_t target = branch->offset + BRANCH_OP_BYTES + (uint64_t)(int16_t)branch->number;
    size_t at = 0;
    while (at < count && ops[at].offset != target)
        at++;
    return at;
}

bool unwind_evaluate(const Dwarf_Op *ops, size_t count, struct unwind_state *state, uint64_t cfa,
                     uint64_t *result) {
    struct evaluation run = {.state = state, .failed = count > UNWIND_OPS_MAX};
    for (size_t at = 0, steps = 0; at < count && !run.failed; steps++) {
        const Dwarf_Op *op = &ops[at++];
        if (op->atom != DW_OP_skip && op->atom != DW_OP_bra)
            apply(&run, op, cfa);
        else if (op->atom == DW_OP_skip || pop(&run))
            at = branch_target(ops, count, op);
        run.failed |= steps == STEPS_MAX;
    }
    *result = peek(&run, 0);
    return !run.failed;
}
