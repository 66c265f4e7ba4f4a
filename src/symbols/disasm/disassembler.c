#include "symbols/disasm/disassembler.h"

#include "base/memory.h"
#include "platform/host.h"
#include "symbols/disasm/x86.h"
#include "symbols/elf/format.h"

#include <dlfcn.h>
#include <inttypes.h>

// Capstone's interface is declared here, because the layout in an installed header fits only one
// of the two versions that may be found at run time.
enum {
    CAPSTONE_ARCH_ARM64 = 1,
    CAPSTONE_ARCH_X86 = 3,
    CAPSTONE_MODE_64 = 1 << 3,
    CAPSTONE_OPTION_SYNTAX = 1,
    CAPSTONE_SYNTAX_ATT = 2,
    CAPSTONE_4_BYTES = 16,
    CAPSTONE_5_BYTES = 24,
    CAPSTONE_MNEMONIC_SIZE = 32,
    ARM_INSTRUCTION_SIZE = 4,
};

struct capstone_instruction {
    unsigned id;
    uint64_t address;
    uint16_t size;
    char rest[]; // the bytes, the mnemonic, the operands
};

struct disassembler {
    void *library;
    unsigned (*version)(int *major, int *minor);
    int (*open)(int architecture, int mode, size_t *handle);
    int (*option)(size_t handle, int option, size_t value);
    int (*close)(size_t *handle);
    struct capstone_instruction *(*allocate)(size_t handle);
    void (*release)(struct capstone_instruction *instruction, size_t count);
    bool (*decode)(size_t handle, const char **code, size_t *size, uint64_t *address,
                   struct capstone_instruction *instruction);

    size_t mnemonic_offset;
    size_t handle;
    size_t intel_handle; // only x86, where it tells a size suffix from the end of a name
    struct capstone_instruction *instruction, *intel_instruction;
};

bool disassembler_supports(uint32_t machine) {
    return machine == ELF_EM_X86_64 || machine == ELF_EM_AARCH64;
}

static void *open_capstone(void) {
#ifdef PROFQ_HOLDS_CAPSTONE
    return dlopen(NULL, RTLD_NOW);
#else
    void *library = host_open_library("capstone", 5);
    return library ? library : host_open_library("capstone", 4);
#endif
}

static bool load_capstone(struct disassembler *self) {
    self->library = open_capstone();
    const struct {
        const char *name;
        void *pointer_address;
    } functions[] = {
        {"cs_version", &self->version},    {"cs_open", &self->open},
        {"cs_option", &self->option},      {"cs_close", &self->close},
        {"cs_malloc", &self->allocate},    {"cs_free", &self->release},
        {"cs_disasm_iter", &self->decode},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = self->library ? dlsym(self->library, functions[i].name) : NULL;
        if (!function)
            return false;
        memcpy(functions[i].pointer_address, &function, sizeof function);
    }
    int major = 0, minor = 0;
    self->version(&major, &minor);
    self->mnemonic_offset = major == 4 ? CAPSTONE_4_BYTES : CAPSTONE_5_BYTES;
    return major == 4 || major == 5;
}

static bool open_handles(struct disassembler *self, uint32_t machine) {
    if (machine == ELF_EM_AARCH64)
        return self->open(CAPSTONE_ARCH_ARM64, 0, &self->handle) == 0;
    return self->open(CAPSTONE_ARCH_X86, CAPSTONE_MODE_64, &self->intel_handle) == 0 &&
           self->open(CAPSTONE_ARCH_X86, CAPSTONE_MODE_64, &self->handle) == 0 &&
           self->option(self->handle, CAPSTONE_OPTION_SYNTAX, CAPSTONE_SYNTAX_ATT) == 0;
}

struct disassembler *disassembler_open(uint32_t machine, struct error *err) {
    struct disassembler *self = NEW(struct disassembler);
    if (!load_capstone(self) || !open_handles(self, machine)) {
        error_set(err, STATUS_USAGE,
                  "--asm cannot load Capstone 4 or 5: install the package libcapstone4 or "
                  "libcapstone5 (Homebrew: capstone)");
        disassembler_drop(&self);
        return NULL;
    }
    self->instruction = self->allocate(self->handle);
    self->intel_instruction = self->allocate(self->handle);
    if (!self->instruction || !self->intel_instruction)
        memory_exhausted();
    return self;
}

void disassembler_drop(struct disassembler **disassembler) {
    struct disassembler *self = *disassembler;
    if (!self)
        return;
    if (self->instruction) {
        self->release(self->instruction, 1);
        self->release(self->intel_instruction, 1);
    }
    if (self->handle)
        self->close(&self->handle);
    if (self->intel_handle)
        self->close(&self->intel_handle);
    if (self->library)
        dlclose(self->library);
    memory_free(self);
    *disassembler = NULL;
}

static bool is_any_of(struct text word, const char *const *choices) {
    while (*choices && !text_is(word, *choices))
        choices++;
    return *choices;
}

enum instruction_kind instruction_kind_of(struct text instruction) {
    static const char *const prefixes[] = {"notrack", "bnd", NULL};
    static const char *const calls[] = {"call",  "callq",  "bl",     "blr", "blraa",
                                        "blrab", "blraaz", "blrabz", NULL};
    static const char *const system_calls[] = {"syscall", "svc", NULL};
    struct text word = {0};
    while (text_split(&instruction, ' ', &word) && is_any_of(word, prefixes))
        continue;
    return is_any_of(word, calls)          ? INSTRUCTION_CALL
           : is_any_of(word, system_calls) ? INSTRUCTION_SYSTEM_CALL
                                           : INSTRUCTION_PLAIN;
}

// NULL if the bytes cannot be decoded. The operands follow the mnemonic's array.
static const char *decode_mnemonic(const struct disassembler *self, size_t handle, struct text code,
                                   uint64_t address, struct capstone_instruction *instruction) {
    return self->decode(handle, &code.data, &code.len, &address, instruction)
               ? instruction->rest + self->mnemonic_offset
               : NULL;
}

static uint32_t spell_data(struct text code, size_t size, struct buffer *text) {
    size = MIN(size, code.len);
    for (size_t i = 0; i < size; i++)
        buffer_printf(text, "%s0x%02x", i ? "," : ".byte ", (uint8_t)code.data[i]);
    return (uint32_t)size;
}

// Returns the target of a direct branch, or 0.
static uint64_t spell_arm(const char *mnemonic, const char *operands, struct buffer *text) {
    static const char *const branches[] = {"b", "bl", "cbz", "cbnz", "tbz", "tbnz", NULL};
    bool is_branch = is_any_of(text_of(mnemonic), branches) || strncmp(mnemonic, "b.", 2) == 0;
    const char *number = strrchr(operands, '#');
    uint64_t target = 0;
    buffer_printf(text, "%s%s", mnemonic, *operands ? " " : "");
    if (is_branch && number && text_to_hex(text_of(number + 1), &target))
        buffer_printf(text, "%.*s%" PRIx64, (int)(number - operands), operands, target);
    else
        buffer_add_string(text, operands);
    return target;
}

struct decoded disassembler_decode(struct disassembler *self, struct text code, uint64_t address,
                                   struct buffer *text) {
    const char *mnemonic = decode_mnemonic(self, self->handle, code, address, self->instruction);
    size_t known_size = self->intel_handle ? x86_vector_size(code) : ARM_INSTRUCTION_SIZE;
    if (!mnemonic || (known_size && known_size != self->instruction->size))
        return (struct decoded){.size = spell_data(code, MAX(known_size, 1), text)};
    const char *operands = mnemonic + CAPSTONE_MNEMONIC_SIZE;
    struct decoded decoded = {.size = self->instruction->size,
                              .kind = instruction_kind_of(text_of(mnemonic))};
    if (self->intel_handle) {
        const char *intel =
            decode_mnemonic(self, self->intel_handle, code, address, self->intel_instruction);
        decoded.target = x86_spell(code, mnemonic, intel ? intel : mnemonic, operands, text);
    } else {
        decoded.target = spell_arm(mnemonic, operands, text);
    }
    return decoded;
}
