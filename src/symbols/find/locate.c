#include "symbols/find/locate.h"

#include "io/files.h"
#include "symbols/elf/content.h"
#include "symbols/encoding.h"

#include <errno.h>
#include <isa-l/crc.h>
#include <limits.h>
#include <stdlib.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

enum { CHECKSUM_CHUNK_BYTES = 1 << 20 };

// Why a file is tried. That decides how it must match, and whether a mismatch is reported.
enum lead {
    LEAD_NAME,  // it should be the library, so another build there is worth reporting
    LEAD_GUESS, // it may be anything, so a mismatch is not reported
    LEAD_LINK,  // .gnu_debuglink names it, so a checksum will do instead of a build id
};

struct search {
    struct locator *locator;
    struct build_ids ids; // the profile's, then those of the first file found
    struct text name, path, debug_name, profile_folder;
    uint32_t link_checksum;
    bool wants_shared;
    struct location found;
};

static const struct object *first_found(const struct object_set *files) {
    return files->code ? files->code : files->debug ? files->debug : files->symbols;
}

static bool is_done(const struct search *search) {
    const struct object_set *files = &search->found.files;
    return search->wants_shared ? files->shared != NULL : files->code && files->debug;
}

// Records why the search failed, unless an earlier problem is already recorded.
PRINTF_LIKE(3, 4)
static void note_problem(struct search *search, enum symbol_problem problem, const char *format,
                         ...) {
    if (search->found.problem)
        return;
    search->found.problem = problem;
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&search->found.detail, format, arguments);
    va_end(arguments);
}

static void note_other_build(struct search *search, const struct object *object, const char *path) {
    struct build_ids ids = search->ids;
    const struct buffer *own = ids.build_id.len ? &object->build_id : &object->breakpad_id;
    struct text wanted = ids.build_id.len ? ids.build_id : ids.breakpad_id;
    note_problem(search, PROBLEM_REBUILT, "%s has %s %s, but the profile has %.*s", path,
                 ids.build_id.len ? "build id" : "Breakpad id", own->len ? own->data : "none",
                 TEXT_ARG(wanted));
}

static bool has_checksum(const struct byte_source *bytes, uint32_t wanted) {
    OWNED unsigned char *chunk = NEW_ARRAY(unsigned char, CHECKSUM_CHUNK_BYTES);
    uint32_t checksum = 0;
    for (uint64_t at = 0; at < bytes->size; at += CHECKSUM_CHUNK_BYTES) {
        size_t len = MIN(bytes->size - at, CHECKSUM_CHUNK_BYTES);
        if (!byte_source_read(bytes, at, chunk, len))
            return false;
        checksum = crc32_gzip_refl(checksum, chunk, len);
    }
    return checksum == wanted;
}

// What .debug_sup holds, in the DWARF 5 form of the link to a shared file and in that file itself.
static struct text supplement_checksum(const struct elf_file *elf, struct buffer *bytes,
                                       struct text *path) {
    elf_section_load(elf, elf_section_named(elf, ".debug_sup"), bytes);
    struct cursor link = elf_cursor(elf, bytes);
    cursor_take(&link, sizeof(uint16_t) + sizeof(uint8_t)); // version, and which of the two this is
    *path = cursor_string(&link);
    return cursor_take(&link, cursor_uleb(&link));
}

static bool is_wanted_supplement(const struct search *search, const struct object *object) {
    LOCAL_BUFFER(bytes);
    LOCAL_BUFFER(checksum);
    struct text path;
    bytes_to_hex(supplement_checksum(object->elf, &bytes, &path), &checksum);
    return bytes.len && !path.len && hex_equal(buffer_text(&checksum), search->ids.build_id);
}

static bool is_wanted(const struct search *search, const struct object *object, enum lead lead) {
    const struct object *first = first_found(&search->found.files);
    if (first && first->format != object->format)
        return false;
    if (object_is_build(object, search->ids))
        return true;
    if (search->wants_shared)
        return is_wanted_supplement(search, object);
    if (lead == LEAD_LINK && !(search->ids.build_id.len && object->build_id.len))
        return has_checksum(&object->bytes, search->link_checksum);
    return !first && !build_ids_known(search->ids);
}

static void accept(struct search *search, const struct object *object) {
    struct object_set *files = &search->found.files;
    if (search->wants_shared) {
        files->shared = object;
        return;
    }
    if (!first_found(files))
        search->ids =
            (struct build_ids){buffer_text(&object->build_id), buffer_text(&object->breakpad_id)};
    if (!files->code && object->has_code)
        files->code = object;
    if (!files->symbols && object->has_symbols)
        files->symbols = object;
    if (!files->debug && object->has_debug_info)
        files->debug = object;
}

static void try_file(struct search *search, enum lead lead, const char *path) {
    const struct object *file = object_store_open(&search->locator->store, path);
    bool reported = lead == LEAD_NAME && !first_found(&search->found.files);
    if (!file && reported && (errno == ENOEXEC || errno == EACCES || errno == EMFILE))
        note_problem(search, PROBLEM_UNREADABLE, "%s: %s", path,
                     errno == ENOEXEC ? "not an ELF, Mach-O or PE file" : strerror(errno));
    if (file && file->elf && file->elf->cut_short) {
        if (reported)
            note_problem(search, PROBLEM_UNREADABLE,
                         "%s: damaged or cut short: its section headers cannot be read", path);
        return;
    }
    for (const struct object *object = file; object; object = object->next) {
        if (is_wanted(search, object, lead)) {
            accept(search, object);
            return;
        }
    }
    if (file && reported)
        note_other_build(search, file, path);
}

PRINTF_LIKE(3, 4)
static void try_path(struct search *search, enum lead lead, const char *format, ...) {
    if (is_done(search))
        return;
    LOCAL_BUFFER(path);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&path, format, arguments);
    va_end(arguments);
    try_file(search, lead, buffer_string(&path));
}

// The build id as given, then as it was before perf padded it. False once there is no other.
static bool next_spelling(const struct search *search, size_t *attempt, struct text *id) {
    static const char *const paddings[] = {"", "00000000", "000000000000000000000000"};
    *id = search->ids.build_id;
    return *attempt < COUNT_OF(paddings) && text_strip_suffix(id, paddings[(*attempt)++]) &&
           id->len > 2;
}

// The layouts of distributions and of perf's cache.
static void try_build_id_folder(struct search *search, struct text folder) {
    static const char *const endings[] = {"", ".debug", "/elf", "/debug", "/vdso"};
    struct text id;
    for (size_t attempt = 0; next_spelling(search, &attempt, &id);)
        for (size_t i = 0; i < COUNT_OF(endings); i++)
            try_path(search, LEAD_GUESS, "%.*s/.build-id/%.2s/%.*s%s", TEXT_ARG(folder), id.data,
                     TEXT_ARG(text_after(id, 2)), endings[i]);
}

// The library at `folder` + `path`, and the debug files that are usually beside it.
static void try_place(struct search *search, struct text folder, struct text path) {
    if (!path.len || path.data[0] == '[')
        return;
    LOCAL_BUFFER(whole);
    bool needs_slash = folder.len && path.data[0] != '/' && !text_ends_with(folder, "/");
    buffer_printf(&whole, "%.*s%s%.*s", TEXT_ARG(folder), needs_slash ? "/" : "", TEXT_ARG(path));
    try_path(search, LEAD_NAME, "%s", whole.data);
    try_path(search, LEAD_GUESS, "%s.debug", whole.data);
    try_path(search, LEAD_GUESS, "%s.dSYM/Contents/Resources/DWARF/%.*s", whole.data,
             TEXT_ARG(text_base_name(path)));
}

static void try_folder(struct search *search, struct text folder) {
    struct text file_name = text_base_name(search->path);
    try_place(search, folder, search->name);
    if (!text_equal(file_name, search->name))
        try_place(search, folder, file_name);
    if (search->debug_name.len && !text_equal(search->debug_name, search->name))
        try_path(search, LEAD_GUESS, "%.*s/%.*s", TEXT_ARG(folder), TEXT_ARG(search->debug_name));
}

static void try_symbol_path(struct search *search, const char *folder) {
    LOCAL_BUFFER(system_folder);
    buffer_printf(&system_folder, "%s" SYSTEM_DEBUG_FOLDER, folder);
    try_folder(search, text_of(folder));
    try_place(search, text_of(folder), search->path);
    try_build_id_folder(search, text_of(folder));
    try_build_id_folder(search, buffer_text(&system_folder));
}

static void try_perf_cache(struct search *search) {
    const char *chosen = getenv("PERF_BUILDID_DIR");
    const char *home = getenv("HOME");
    LOCAL_BUFFER(folder);
    if (chosen || home)
        buffer_printf(&folder, chosen ? "%s" : "%s/.debug", chosen ? chosen : home);
    if (folder.len)
        try_build_id_folder(search, buffer_text(&folder));
}

static void try_servers(struct search *search, enum debuginfod_kind kind) {
    const struct object_set *files = &search->found.files;
    struct text id;
    for (size_t attempt = 0; search->locator->servers && next_spelling(search, &attempt, &id);) {
        LOCAL_BUFFER(path);
        OWNED char *terminated = memory_copy(id.data, id.len);
        if (is_done(search) || (files->code && !files->code->elf))
            return;
        if (debuginfod_fetch(search->locator->servers, kind, terminated, &path)) {
            try_file(search, LEAD_GUESS, path.data);
            return;
        }
    }
}

static struct text folder_of(struct text path) {
    const char *slash = text_find_last(path, '/');
    return slash ? text_between(path.data, slash + (slash == path.data)) : text_of(".");
}

// A link from one file to another is relative to where the first really is.
static struct text real_folder(const struct object *object, char real[PATH_MAX]) {
    return folder_of(text_of(realpath(object->bytes.path, real) ? real : object->bytes.path));
}

static void follow_debug_link(struct search *search) {
    const struct object *code = search->found.files.code;
    LOCAL_BUFFER(bytes);
    if (is_done(search) || !code || !code->elf || !code->bytes.path ||
        !elf_section_load(code->elf, elf_section_named(code->elf, ".gnu_debuglink"), &bytes))
        return;
    struct cursor link = elf_cursor(code->elf, &bytes);
    const char *name = cursor_string(&link).data;
    cursor_take(&link, cursor_left(&link) - sizeof search->link_checksum);
    search->link_checksum = cursor_u32(&link);
    char real[PATH_MAX];
    VECTOR_EACH (folder, &search->locator->options->symbol_paths) {
        try_path(search, LEAD_LINK, "%s/%s", *folder, name);
    }
    struct text folders[] = {real_folder(code, real), folder_of(search->path),
                             search->profile_folder};
    for (size_t i = 0; i < COUNT_OF(folders) && folders[i].len; i++) {
        try_path(search, LEAD_LINK, "%.*s/%s", TEXT_ARG(folders[i]), name);
        try_path(search, LEAD_LINK, "%.*s/.debug/%s", TEXT_ARG(folders[i]), name);
        try_path(search, LEAD_LINK, SYSTEM_DEBUG_FOLDER "%.*s/%s", TEXT_ARG(folders[i]), name);
    }
}

static void find_shared_file(struct search *search, const struct object *debug) {
    LOCAL_BUFFER(bytes);
    LOCAL_BUFFER(id);
    struct text path;
    if (elf_section_load(debug->elf, elf_section_named(debug->elf, ".gnu_debugaltlink"), &bytes)) {
        struct cursor link = elf_cursor(debug->elf, &bytes);
        path = cursor_string(&link);
        bytes_to_hex(cursor_take(&link, cursor_left(&link)), &id);
    } else {
        bytes_to_hex(supplement_checksum(debug->elf, &bytes, &path), &id);
    }
    if (!path.len || !debug->bytes.path)
        return;
    search->wants_shared = true;
    search->ids = (struct build_ids){buffer_text(&id), text_of("")};
    search->name = text_base_name(path);
    search->path = path;
    VECTOR_EACH (folder, &search->locator->options->symbol_paths) {
        try_symbol_path(search, *folder);
    }
    char real[PATH_MAX];
    try_place(search, path.data[0] == '/' ? text_of("") : real_folder(debug, real), path);
    try_place(search, real_folder(debug, real), search->name);
    try_build_id_folder(search, text_of(SYSTEM_DEBUG_FOLDER));
    try_servers(search, DEBUGINFOD_DEBUG_FILE);
    if (is_done(search))
        return;
    // The debug file is useless without its shared file: most functions would have no name and the
    // wrong source file.
    search->found.files.debug = NULL;
    note_problem(search, PROBLEM_UNREADABLE,
                 "%s: its DWARF needs the shared file %.*s, which was not found", debug->bytes.path,
                 TEXT_ARG(path));
}

static void note_not_found(struct search *search) {
    LOCAL_BUFFER(places);
    VECTOR_EACH (folder, &search->locator->options->symbol_paths) {
        buffer_printf(&places, "%s, ", *folder);
    }
    if (search->path.len && search->path.data[0] != '[')
        buffer_printf(&places, "%.*s, ", TEXT_ARG(search->path));
    if (search->profile_folder.len)
        buffer_add_string(&places, "the profile's folder, ");
    note_problem(search, PROBLEM_NOT_FOUND, "looked in %s" SYSTEM_DEBUG_FOLDER "%s",
                 buffer_string(&places),
                 search->locator->servers ? ", perf's cache and debuginfod" : " and perf's cache");
}

static void try_everywhere(struct search *search, struct text debug_path) {
    VECTOR_EACH (folder, &search->locator->options->symbol_paths) {
        try_symbol_path(search, *folder);
    }
    try_place(search, text_of(""), search->path);
    if (debug_path.len && !text_equal(debug_path, search->path))
        try_path(search, LEAD_GUESS, "%.*s", TEXT_ARG(debug_path));
    if (search->profile_folder.len)
        try_folder(search, search->profile_folder);
    try_build_id_folder(search, text_of(SYSTEM_DEBUG_FOLDER));
    try_perf_cache(search);
    follow_debug_link(search);
    const struct object *vdso =
        text_is(search->name, "[vdso]") ? object_store_vdso(&search->locator->store) : NULL;
    if (vdso && object_is_build(vdso, search->ids))
        accept(search, vdso);
    if (!search->found.files.debug)
        try_servers(search, DEBUGINFOD_DEBUG_FILE);
    if (!search->found.files.code)
        try_servers(search, DEBUGINFOD_EXECUTABLE);
}

// The kernel adds this to the path of a file that was replaced while it ran.
static struct text without_deleted(struct text path) {
    text_strip_suffix(&path, " (deleted)");
    return path;
}

bool library_is_named_like(const struct profile *profile, const struct library *library,
                           const char *path) {
    struct text name = text_base_name(text_of(path));
    return text_equal(name, without_deleted(profile_text(profile, library->name))) ||
           text_equal(name, text_base_name(without_deleted(profile_text(profile, library->path))));
}

struct text library_profile_folder(const struct profile *profile, const struct library *library) {
    string_id path =
        library->source < profile->sources.len ? profile->sources.items[library->source].path : 0;
    return file_is_regular(profile_string(profile, path)) ? folder_of(profile_text(profile, path))
                                                          : text_of("");
}

struct location locate_library(struct locator *locator, const struct profile *profile,
                               const struct library *library) {
    struct search search = {.locator = locator,
                            .ids = library_build_ids(profile, library),
                            .name = without_deleted(profile_text(profile, library->name)),
                            .path = without_deleted(profile_text(profile, library->path)),
                            .debug_name = profile_text(profile, library->debug_name),
                            .profile_folder = library_profile_folder(profile, library)};
    const char *binary = locator->options->binary;
    if (binary && library_is_named_like(profile, library, binary))
        try_place(&search, text_of(""), text_of(binary));
    else if (binary && build_ids_known(search.ids))
        try_file(&search, LEAD_GUESS, binary);
    try_everywhere(&search, profile_text(profile, library->debug_path));
    const struct object *debug = search.found.files.debug;
    if (first_found(&search.found.files)) {
        search.found.problem = PROBLEM_NONE;
        buffer_free(&search.found.detail);
    } else {
        note_not_found(&search);
    }
    if (debug && debug->elf)
        find_shared_file(&search, debug);
    return search.found;
}
