// symbols/dwarf/debug_info.h through llvm-symbolizer. It gives only names and places, so what else
// DWARF would say of a function is inferred from those.
#include "symbols/dwarf/debug_info.h"

#include "base/hash.h"
#include "symbols/lacks.h"
#include "symbols/llvm_symbolizer.h"
#include "symbols/no_elfutils/dwarf_copy.h"
#include "symbols/source_path.h"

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
                      "%s: dwz moved part of its DWARF to another file, which " LACKS_ELFUTILS
                      " cannot read",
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

// In DWARF 5, LLVM puts a unit's folder before itself if it is relative, as in
// "./elf/./elf/rtld.c".
static struct text without_repeated_folder(struct text path) {
    const char *joint = text_starts_with(path, "./") ? text_find(path, "/./") : NULL;
    if (!joint)
        return path;
    struct text folder = text_between(path.data, joint + 1), rest = text_after(path, folder.len);
    return text_equal(text_head(rest, folder.len), folder) ? rest : path;
}

static const char *plain_path(struct arena *memory, const char *path) {
    if (!path)
        return NULL;
    LOCAL_BUFFER(plain);
    path_append(&plain, without_repeated_folder(text_of(path)));
    return arena_copy(memory, buffer_text(&plain));
}

// LLVM gives the linkage name if there is one. glibc links its own calls to hidden aliases, such as
// __GI___libc_malloc.
static struct code_site site_of(struct arena *memory, struct llvm_frame frame) {
    struct code_site site = {.file = plain_path(memory, frame.file), .line = frame.line};
    if (!frame.name)
        return site;
    struct text name = text_of(frame.name);
    bool is_alias = text_strip_prefix(&name, "__GI_");
    struct code_function *function = code_function_new(memory, name);
    // LLVM 14 cannot read the file of most functions in gcc's DWARF 5.
    function->file = frame.start_file ? plain_path(memory, frame.start_file) : site.file;
    function->line = frame.start_line;
    function->has_public_alias = is_alias;
    function->has_linkage_name = text_starts_with(name, "_Z") || text_starts_with(name, "_R");
    function->is_local_method = text_starts_with(name, "operator()");
    function->may_be_overload = !function->has_linkage_name && function->file &&
                                !text_ends_with(text_of(function->file), ".c");
    site.function = function;
    return site;
}

// Linkers move the entries of discarded functions to address 0. A long one reaches over real code
// from there, and LLVM then gives its name.
static bool is_of_real_code(void *context, uint64_t address, uint64_t start,
                            struct code_answer answer) {
    (void)answer;
    const struct debug_info *info = context;
    return range_holds(info->elf->code, address) &&
           (start == LLVM_NO_START || range_holds(info->elf->code, start));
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

// A split unit gives lines and no functions.
static void note_missing_units(const struct debug_info *info, struct code_lookup *lookup,
                               struct buffer *problem) {
    VECTOR_EACH (answer, &lookup->answers) {
        answer->is_partial = answer->innermost && !answer->function;
        if (answer->is_partial && !problem->len)
            buffer_printf(problem, "%s: " LACKS_ELFUTILS " reads no split DWARF", info->path);
    }
}

bool debug_info_lookup(struct debug_info *info, struct code_lookup *lookup, unsigned jobs,
                       struct buffer *problem) {
    (void)jobs;
    LOCAL_BUFFER(cause);
    struct dwarf_copy copy = dwarf_copy_write(info->elf, &cause);
    if (copy.fd < 0) {
        if (!problem->len)
            buffer_printf(problem, "%s: %s", info->path, buffer_string(&cause));
        return true;
    }
    LOCAL_BUFFER(path);
    buffer_printf(&path, "/dev/fd/%d", copy.fd);
    // As a package the copy is empty, which keeps LLVM from opening .dwo files. It would wait for
    // ever on a pipe, and version 14 silently loses the inlined calls in those of clang.
    struct llvm_question question = {.path = path.data,
                                     .shown_path = info->path,
                                     .package = path.data,
                                     .site_of = site_of,
                                     .accepts = is_of_real_code,
                                     .context = info};
    llvm_symbolizer_ask(&question, lookup, problem);
    close(copy.fd);
    note_inlined_copies(lookup);
    if (copy.is_split)
        note_missing_units(info, lookup, problem);
    return true;
}
