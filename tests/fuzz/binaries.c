// The targets that read executables: headers, symbols and unwind tables, and DWARF.
#include "symbols/binary.h"
#include "symbols/naming.h"
#include "symbols/unwind/unwind.h"
#include "targets.h"

enum { ADDRESSES = 64, ADDRESS_STEP = 7, STACK_WORDS = 32, STACK_ADDRESS = 0x7000 };

// A profile of addresses at the start of the code, in a binary at `path`.
static struct profile *profile_of_code(const struct elf_file *elf, const char *path) {
    struct profile *profile = profile_new();
    string_id name = profile_add_string(profile, text_of(path));
    library_id library = profile_add_library(profile, (struct library){.name = name, .path = name});
    VECTOR_PUSH(&profile->sources, (struct source){0});
    uint64_t start = 0;
    VECTOR_EACH (section, &elf->sections) {
        start = !start && elf_section_is_code(section) ? section->offset : start;
    }
    for (uint64_t i = 0; i < ADDRESSES; i++)
        profile_add_frame(profile, (struct frame){.address = start + i * ADDRESS_STEP,
                                                  .address_kind = ADDRESS_FILE_OFFSET,
                                                  .library = library});
    return profile;
}

static void unwind_each_frame(struct naming *naming, const struct profile *profile,
                              enum unwind_machine machine) {
    uint64_t stack[STACK_WORDS];
    for (size_t i = 0; i < STACK_WORDS; i++)
        stack[i] = STACK_ADDRESS + i * sizeof *stack;
    SCOPED(unwinder_drop) struct unwinder *unwinder = unwinder_new(naming->symbolizer, profile);
    for (frame_id frame = 1; frame < profile->frames.len; frame++) {
        struct unwind_state state = {.machine = machine, .stack = {(char *)stack, sizeof stack}};
        for (unsigned number = 0; number < UNWIND_REGISTERS; number++)
            unwind_set_register(&state, number, STACK_ADDRESS);
        REQUIRE(unwind_begin(&state));
        unwinder_step(unwinder, frame, &state);
    }
}

// The search for a library's files wants a path, which a file in memory has too.
static void use_as_library(const struct elf_file *elf, struct text bytes, bool unwind) {
    SCOPED(fuzz_file_close) struct fuzz_file file = fuzz_file_of(bytes);
    SCOPED(profile_drop) struct profile *profile = profile_of_code(elf, file.path);
    struct symbol_options options = {.no_inline = !(hash_bytes(bytes.data, bytes.len) % 4)};
    struct error err = {0};
    // With this many jobs even a small binary's units are read while it is being unpacked.
    struct input_options input = fuzz_input_options;
    input.jobs = bytes.len % 3 ? 1 : UINT16_MAX;
    struct naming *naming = naming_new(&options, &input, &err);
    if (unwind)
        unwind_each_frame(naming, profile,
                          elf->machine == ELF_EM_AARCH64 ? UNWIND_AARCH64 : UNWIND_X86_64);
    else if (naming_apply(naming, profile, &err))
        fuzz_check_profile(profile, 0);
    naming_drop(&naming);
}

static void look_up_symbols(const struct object *object) {
    struct object_set files = {.code = object, .symbols = object->has_symbols ? object : NULL};
    SCOPED(binary_drop) struct binary *binary = binary_new(files, &fuzz_input_options);
    SCOPED(code_lookup_free) struct code_lookup lookup = {0};
    uint64_t start = MIN(object->elf ? object->elf->code.start : object->text.start, INT64_MAX);
    for (uint64_t i = 0; i < ADDRESSES; i++) {
        code_lookup_add(&lookup, start + i * ADDRESS_STEP);
        binary_function_extent(binary, VECTOR_LAST(&lookup.addresses));
    }
    if (object->elf) // other formats would start llvm-symbolizer
        binary_lookup(binary, &lookup, LOOKUP_SYMBOLS);
    binary_lookup_extents(binary, &lookup);
}

bool fuzz_binary(const char *name, struct text bytes) {
    (void)name;
    SCOPED(object_drop) struct object *first = object_open(byte_source_of_memory(bytes));
    for (const struct object *object = first; object; object = object->next)
        look_up_symbols(object);
    if (first && first->elf)
        use_as_library(first->elf, bytes, true);
    return first && !first->has_debug_info;
}

bool fuzz_dwarf(const char *name, struct text bytes) {
    (void)name;
    SCOPED(object_drop) struct object *object = object_open(byte_source_of_memory(bytes));
    if (!object || !object->elf || !object->has_debug_info)
        return false;
    use_as_library(object->elf, bytes, false);
    return true;
}
