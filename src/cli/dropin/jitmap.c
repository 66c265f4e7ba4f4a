// profq jitmap: Mesa's flamegraph_map_lp_jit.py.
#include "engine/dropin/jitmap.h"
#include "cli/delivery.h"
#include "cli/dropin/jitmap_text.h"
#include "io/files.h"

enum { MAP_OPERAND, STACKS_OPERAND };

struct settings {
    const char *asm_path, *out;
};

// Puts `mark` before the path's extension, which `extension` replaces unless it is NULL. A ".gz" or
// ".zst" is dropped, since outputs are never compressed.
static void derive_path(const char *source, const char *mark, const char *extension,
                        struct buffer *out) {
    struct text path = text_of(source);
    if (!text_strip_suffix(&path, ".gz"))
        text_strip_suffix(&path, ".zst");
    const char *slash = text_find_last(path, '/');
    struct text name = text_between(slash ? slash + 1 : path.data, text_end(path));
    const char *dot = text_find_last(name, '.');
    if (!dot || dot == name.data || dot + 1 == text_end(name))
        dot = text_end(name);
    buffer_add(out, text_between(path.data, dot));
    buffer_add_string(out, mark);
    buffer_add(out, extension ? text_of(extension) : text_between(dot, text_end(path)));
}

static bool write_outputs(const struct invocation *invocation, const struct jitmap_result *result,
                          const char *out_path) {
    const char *source = invocation->operands.items[STACKS_OPERAND];
    const char *dump_path = buffer_string(&result->dump_path);
    LOCAL_BUFFER(stacks_path);
    if (out_path || strcmp(source, "-") == 0)
        buffer_add_string(&stacks_path, out_path ? out_path : "-");
    else
        derive_path(source, "_mapped", result->was_folded ? NULL : ".folded", &stacks_path);
    if (file_is_same(buffer_string(&stacks_path), dump_path))
        return error_set(invocation->err, STATUS_USAGE, "%s: is an input, so it is not overwritten",
                         dump_path);
    SCOPED(sink_drop)
    struct sink *stacks = delivery_open_path(invocation, buffer_string(&stacks_path));
    if (!stacks)
        return false;
    mapped_stacks_write(&result->stacks, stacks);
    if (!sink_commit(stacks, invocation->err) || !result->dump.functions.len)
        return !error_is_set(invocation->err);
    LOCAL_BUFFER(listing_path);
    derive_path(dump_path, "_annotated", NULL, &listing_path);
    SCOPED(sink_drop)
    struct sink *listing = delivery_open_path(invocation, buffer_string(&listing_path));
    if (listing)
        mapped_stacks_write_listing(&result->stacks, listing);
    return listing && sink_commit(listing, invocation->err);
}

static bool run(struct invocation *invocation) {
    const struct settings *settings = invocation->settings;
    const struct jitmap_question question = {invocation->operands.items[MAP_OPERAND],
                                             invocation->operands.items[STACKS_OPERAND],
                                             settings->asm_path};
    SCOPED(jitmap_result_free) struct jitmap_result result = {0};
    if (!jitmap_answer(&result, &invocation->request, &question, invocation->err) ||
        !write_outputs(invocation, &result, settings->out))
        return false;
    delivery_print_warnings(invocation, &result.warnings);
    return true;
}

static const struct option options[] = {
    {"asm", 'a', OPTION_OPTIONAL_TEXT, offsetof(struct settings, asm_path), "PATH",
     "also annotate this assembly dump; by default MAP.asm"},
    {"out", 'o', OPTION_TEXT, offsetof(struct settings, out), "FILE",
     "where the stacks go; by default COLLAPSED with _mapped before its extension"},
    {0},
};

static const char *const examples[] = {
    "profq jitmap jit-symbols.map traces.folded -a",
    "Write traces_mapped.folded and jit-symbols.map_annotated.asm.",
    "profq jitmap /tmp/perf-4312.map perf.data -o shaders.folded",
    "Fold a recording, and name its shaders.",
    NULL,
};

const struct command jitmap_command = {
    .name = "jitmap",
    .operands = "MAP COLLAPSED",
    .summary = "Name LLVMpipe's JIT addresses in folded stacks, as Mesa's script does",
    .description = "Each 0x... frame that MAP covers becomes lp`name@start, and equal stacks are "
                   "merged. The listing counts an instruction wherever its address is in a stack, "
                   "so return addresses count too.",
    .examples = examples,
    .drop_in = true,
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .settings_size = sizeof(struct settings),
    .shared_groups = OPTIONS_PROFILE | OPTIONS_RESOURCES,
    .run = run,
};
