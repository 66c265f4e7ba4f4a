// symbols/dwarf/debug_info.h through llvm-symbolizer. It gives only names and places, so what else
// libdw would say of a function is inferred from those.
#include "symbols/dwarf/debug_info.h"

#include "base/hash.h"
#include "symbols/llvm_symbolizer.h"
#include "symbols/no_elfutils/dwarf_copy.h"

#include <unistd.h>

struct debug_info {
    const struct elf_file *elf;
    const char *path;
};

struct debug_info *debug_info_open(const struct elf_file *elf, const struct elf_file *shared,
                                   unsigned jobs, struct buffer *problem) {
    (void)jobs;
    const char *path = elf->bytes.path ? elf->bytes.path : "[vdso]";
    if (shared) {
        buffer_printf(problem,
                      "%s: dwz moved part of its DWARF to another file, which a profq built "
                      "without elfutils cannot read",
                      path);
        return NULL;
    }
    struct debug_info *info = NEW(struct debug_info);
    *info = (struct debug_info){elf, path};
    return info;
}

void debug_info_drop(struct debug_info **info) {
    memory_free(*info);
    *info = NULL;
}

// LLVM gives the linkage name if there is one. glibc links its own calls to hidden aliases, such as
// __GI___libc_malloc.
static struct code_function *new_function(struct arena *memory, struct text name) {
    bool is_alias = text_strip_prefix(&name, "__GI_");
    struct code_function *function = code_function_new(memory, name);
    function->has_public_alias = is_alias;
    function->has_linkage_name = text_starts_with(name, "_Z") || text_starts_with(name, "_R");
    function->is_local_method = text_starts_with(name, "operator()");
    return function;
}

// Linkers move the entries of discarded functions to address 0, from where they can reach over real
// code.
static bool is_of_real_code(void *context, uint64_t address, uint64_t start,
                            struct code_answer answer) {
    (void)answer;
    const struct debug_info *info = context;
    return range_holds(info->elf->code, address) && (!start || range_holds(info->elf->code, start));
}

static uint64_t identity_of(const struct code_function *function) {
    const char *file = function->file ? function->file : "";
    return hash_pair(hash_bytes(function->name, strlen(function->name)),
                     hash_pair(hash_bytes(file, strlen(file)), function->line));
}

// Whether a function is also inlined shows only in the copies that were asked about.
static void note_inlined_copies(struct code_lookup *lookup) {
    SCOPED(id_map_free) struct id_map inlined = {0};
    VECTOR_EACH (answer, &lookup->answers) {
        for (const struct code_site *site = answer->innermost; site && site->caller;
             site = site->caller)
            if (!site->function->has_linkage_name)
                *id_map_at(&inlined, identity_of(site->function)) = true;
    }
    VECTOR_EACH (answer, &lookup->answers) {
        if (!answer->function || !id_map_get(&inlined, identity_of(answer->function)))
            continue;
        struct code_function *function = arena_alloc(&lookup->memory[0], sizeof *function);
        *function = *answer->function;
        function->is_also_inlined = true;
        answer->function = function;
    }
}

// Without its .dwo file, a unit has lines and no functions.
static void note_missing_units(const struct debug_info *info, struct code_lookup *lookup,
                               struct buffer *problem) {
    VECTOR_EACH (answer, &lookup->answers) {
        answer->is_partial = answer->innermost && !answer->function;
        if (answer->is_partial && !problem->len)
            buffer_printf(problem, "%s: a .dwo file of it is not where it was built", info->path);
    }
}

void debug_info_lookup(struct debug_info *info, struct code_lookup *lookup, unsigned jobs,
                       struct buffer *problem) {
    (void)jobs;
    LOCAL_BUFFER(cause);
    struct dwarf_copy copy = dwarf_copy_write(info->elf, &cause);
    if (copy.fd < 0) {
        if (!problem->len)
            buffer_printf(problem, "%s: %s", info->path, buffer_string(&cause));
        return;
    }
    LOCAL_BUFFER(path);
    buffer_printf(&path, "/dev/fd/%d", copy.fd);
    struct llvm_question question = {.path = path.data,
                                     .shown_path = info->path,
                                     .new_function = new_function,
                                     .accepts = is_of_real_code,
                                     .context = info};
    llvm_symbolizer_ask(&question, lookup, problem);
    close(copy.fd);
    note_inlined_copies(lookup);
    if (copy.is_split)
        note_missing_units(info, lookup, problem);
}
