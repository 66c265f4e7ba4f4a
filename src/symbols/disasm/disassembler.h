// Machine code as text, by way of Capstone. It is loaded only when needed, since linking it would
// slow every start.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum instruction_kind { INSTRUCTION_PLAIN, INSTRUCTION_CALL, INSTRUCTION_SYSTEM_CALL };

struct decoded {
    uint32_t size; // at least 1
    enum instruction_kind kind;
    uint64_t target; // of a direct call or jump, which then ends the text; otherwise 0
};

struct disassembler;

// By ELF machine number: x86-64 and AArch64.
bool disassembler_supports(uint32_t machine);

// The machine must be supported. Fails if Capstone is not installed.
struct disassembler *disassembler_open(uint32_t machine, struct error *err);
void disassembler_drop(struct disassembler **disassembler); // *disassembler may be NULL

// Appends the first instruction of non-empty `code`, spelled much as by objdump. Bytes that cannot
// be decoded are listed as data.
struct decoded disassembler_decode(struct disassembler *disassembler, struct text code,
                                   uint64_t address, struct buffer *text);

// From the mnemonic of either machine, with or without what follows it.
enum instruction_kind instruction_kind_of(struct text instruction);
