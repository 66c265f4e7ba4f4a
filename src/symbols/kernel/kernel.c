#include "symbols/kernel/kernel.h"

#include "names/demangle.h"
#include "platform/host.h"
#include "symbols/find/object.h"

#include <unistd.h>

struct kernel_boot {
    const char *build_id, *anchor_symbol;
    uint64_t anchor_address;
    bool is_running_build;
};

// The module snd_pcm is the library "snd-pcm.ko.xz" or "[snd_pcm]".
static bool library_is_module(struct text library, const char *module) {
    text_strip_prefix(&library, "[");
    size_t at = 0;
    for (; module[at]; at++)
        if (at == library.len || (library.data[at] == '-' ? '_' : library.data[at]) != module[at])
            return false;
    return at == library.len || library.data[at] == '.' || library.data[at] == ']';
}

// Whether the symbol table can name the addresses of one boot, and by what shift.
struct fit {
    bool known, usable;
    uint64_t shift; // from an address in the profile to one in the table
};

struct naming_pass {
    const struct kallsyms *table;
    const char *path;
    uint64_t image_base; // what samply's relative addresses count from; 0 if unknown
    struct buffer scratch;
};

static const struct kernel_symbol *symbol_of(const struct naming_pass *pass,
                                             const struct profile *profile,
                                             const struct frame *frame, uint64_t shift) {
    struct text library = profile_text(profile, profile->libraries.items[frame->library].name);
    bool in_image = text_starts_with(library, KERNEL_IMAGE_NAME) ||
                    text_starts_with(library, "vmlinu") || !library.len;
    if (frame->address_kind == ADDRESS_RELATIVE && text_is(library, KERNEL_IMAGE_NAME))
        return pass->image_base ? kallsyms_find(pass->table, pass->image_base + frame->address)
                                : NULL;
    if (frame->address_kind != ADDRESS_ABSOLUTE)
        return NULL;
    const struct kernel_symbol *symbol = kallsyms_find(pass->table, frame->address + shift);
    if (!symbol || !symbol->module)
        return in_image || !text_find(library, ".ko") ? symbol : NULL;
    // Modules move on their own from boot to boot, so the shift says nothing about them.
    return !shift && (in_image || library_is_module(library, symbol->module)) ? symbol : NULL;
}

static bool awaits_name(const struct profile *profile, const struct frame *frame) {
    bool in_kernel = frame->flags & FRAME_KERNEL ||
                     profile->libraries.items[frame->library].kind == LIBRARY_KERNEL ||
                     (frame->address_kind == ADDRESS_ABSOLUTE && address_is_kernel(frame->address));
    return in_kernel && !frame->site.function;
}

static void name_frame(struct naming_pass *pass, struct profile *profile, struct frame *frame,
                       uint64_t shift) {
    const struct kernel_symbol *symbol = symbol_of(pass, profile, frame, shift);
    if (!symbol)
        return;
    struct text name = demangle(text_of(symbol->name), &pass->scratch);
    struct function function = {.name = profile_add_string(profile, name),
                                .library = frame->library};
    frame->site.function = profile_add_function(profile, function);
    frame->flags |= FRAME_KERNEL;
    struct library *library = &profile->libraries.items[frame->library];
    if (frame->library && library->symbols != SYMBOLS_KALLSYMS) {
        library->symbols = SYMBOLS_KALLSYMS;
        library->symbols_path = profile_add_string(profile, text_of(pass->path));
    }
}

static void load_table(void *context) {
    struct kernel_job *job = context;
    struct input_options options = {.limits = job->input->limits, .jobs = 1};
    SCOPED(input_drop) struct input *in = input_open(job->path, &options, &job->err);
    if (in && kallsyms_read(&job->table, in) && job->table.hidden && job->options->kallsyms)
        error_set(&job->err, STATUS_BAD_INPUT,
                  "%s: every address is 0, as the kernel shows them to ordinary users; copy them "
                  "with 'sudo cat /proc/kallsyms > FILE'",
                  job->path);
}

static bool has_unnamed_frames(const struct profile *profile) {
    VECTOR_EACH (frame, &profile->frames) {
        if (awaits_name(profile, frame))
            return true;
    }
    return false;
}

static bool is_running_kernel(struct text build_id) {
    if (!build_id.len)
        return false;
    LOCAL_BUFFER(notes);
    LOCAL_BUFFER(running);
    host_kernel_notes(&notes);
    elf_notes_build_id(cursor_over(buffer_text(&notes), false), sizeof(uint32_t), &running);
    return hex_equal(buffer_text(&running), build_id);
}

static void start_loading(struct kernel_job *job) {
    if (job->path)
        return;
    job->path = job->options->kallsyms ? job->options->kallsyms : HOST_KALLSYMS_PATH;
    job->started = job->input->jobs > 1 && task_start(&job->task, load_table, job);
}

static void finish_loading(struct kernel_job *job) {
    task_join(&job->task);
    if (!job->started)
        load_table(job);
    job->started = true;
}

void kernel_job_await(struct kernel_job *job) {
    task_join(&job->task);
}

uint32_t kernel_job_add_boot(struct kernel_job *job, struct text build_id,
                             struct kernel_anchor anchor) {
    for (size_t i = 0; i < job->boots.len; i++) {
        const struct kernel_boot *known = &job->boots.items[i];
        if (known->anchor_address == anchor.address && text_is(build_id, known->build_id) &&
            text_is(anchor.symbol, known->anchor_symbol))
            return (uint32_t)i + 1;
    }
    struct kernel_boot boot = {.build_id = arena_copy(&job->names, build_id),
                               .anchor_symbol = arena_copy(&job->names, anchor.symbol),
                               .anchor_address = anchor.address,
                               .is_running_build = is_running_kernel(build_id)};
    VECTOR_PUSH(&job->boots, boot);
    if (!job->options->no_symbols && (job->options->kallsyms || boot.is_running_build))
        start_loading(job);
    return (uint32_t)job->boots.len;
}

// Why this machine's symbols do not serve, though it runs the recorded build; NULL if they do.
static const char *objection_to_machine(const struct kernel_job *job, uint64_t recorded,
                                        uint64_t present) {
    if (error_is_set(&job->err) || job->table.hidden)
        return "this user may not read the addresses in " HOST_KALLSYMS_PATH;
    if (!recorded)
        return "the recording does not say where the kernel was loaded";
    return recorded == present ? NULL : "the kernel has been loaded elsewhere since the recording";
}

static struct fit fit_boot(const struct kernel_job *job, struct profile *profile, uint32_t number) {
    struct kernel_boot boot = number ? job->boots.items[number - 1] : (struct kernel_boot){0};
    uint64_t listed =
        boot.anchor_address ? kallsyms_address_of(&job->table, boot.anchor_symbol) : 0;
    if (job->options->kallsyms)
        return (struct fit){true, true, listed ? listed - boot.anchor_address : 0};
    if (!boot.is_running_build)
        return (struct fit){.known = true};
    const char *objection = objection_to_machine(job, boot.anchor_address, listed);
    if (objection)
        warnings_add(&profile->warnings, "kernel-symbols",
                     "kernel functions have no names, since %s; run 'sudo cat /proc/kallsyms > "
                     "FILE' and give --kallsyms FILE",
                     objection);
    return (struct fit){.known = true, .usable = !objection};
}

static void name_frames(const struct kernel_job *job, struct profile *profile) {
    struct naming_pass pass = {
        &job->table, job->path, kallsyms_address_of(&job->table, "_text"), {0}};
    OWNED struct fit *fits = NEW_ZEROED(struct fit, job->boots.len + 1);
    for (size_t id = 1; id < profile->frames.len; id++) {
        struct frame *frame = &profile->frames.items[id];
        if (!awaits_name(profile, frame))
            continue;
        uint32_t boot = profile->libraries.items[frame->library].boot;
        if (!fits[boot].known)
            fits[boot] = fit_boot(job, profile, boot);
        if (fits[boot].usable)
            name_frame(&pass, profile, frame, fits[boot].shift);
    }
    buffer_free(&pass.scratch);
}

bool kernel_job_name_frames(struct kernel_job *job, struct profile *profile, struct error *err) {
    const char *given = job->options->kallsyms;
    if (given && (has_unnamed_frames(profile) || access(given, R_OK) != 0))
        start_loading(job);
    if (!job->path)
        return true;
    finish_loading(job);
    if (given && error_is_set(&job->err))
        return error_set(err, job->err.status, "%s", job->err.message);
    name_frames(job, profile);
    return true;
}

void kernel_job_free(struct kernel_job *job) {
    task_join(&job->task);
    kallsyms_free(&job->table);
    vector_free(&job->boots);
    arena_free(&job->names);
}
