// Changing stacks: cutting them at a root, hiding frames and collapsing recursion.
#include "select/filter.h"

#include "base/regex.h"
#include "names/ownership.h"
#include "names/source_path.h"
#include "select/recursion.h"

// The new frames that stand for an old one; 0 if it is hidden.
struct frame_change {
    frame_id whole;
    frame_id from_root; // what remains when the stack starts inside this frame
    bool has_root;
    bool keeps_innermost;
};

struct reshaper {
    struct filter *filter;
    bool *hidden, *is_root; // by function
    bool *hidden_library;   // by library
    struct frame_change *changes;
    frame_id other_frame;
};

static void reshaper_free(struct reshaper *reshaper) {
    memory_free(reshaper->hidden);
    memory_free(reshaper->is_root);
    memory_free(reshaper->hidden_library);
    memory_free(reshaper->changes);
}

static bool has_inlined_frames(const struct profile *profile) {
    VECTOR_EACH (frame, &profile->frames) {
        if (frame->inlined_count || frame->flags & FRAME_INLINED)
            return true;
    }
    return false;
}

static bool changes_stacks(const struct filter *filter) {
    const struct selection *selection = filter->selection;
    return selection->root || selection->hide.len || selection->only_libraries.len ||
           selection->only_files.len || selection->mine || selection->collapse_recursion ||
           (selection->no_inline && has_inlined_frames(filter->profile));
}

static void hide_other_libraries(struct reshaper *reshaper) {
    const struct profile *profile = reshaper->filter->profile;
    const string_vector *choices = &reshaper->filter->selection->only_libraries;
    memset(reshaper->hidden_library, choices->len > 0, profile->libraries.len);
    VECTOR_EACH (wanted, choices) {
        struct nearest nearest = {.wanted = *wanted};
        bool any = false;
        for (library_id id = 1; id < profile->libraries.len; id++) {
            const struct library *library = &profile->libraries.items[id];
            string_id compared = strchr(*wanted, '/') ? library->path : library->name;
            nearest_offer_part(&nearest, profile_library_name(profile, id));
            if (strcasestr(profile_string(profile, compared), *wanted)) {
                reshaper->hidden_library[id] = false;
                any = true;
            }
        }
        if (!any)
            warnings_add_unmatched(&reshaper->filter->subset->warnings, "--only-lib", "library",
                                   &nearest);
    }
}

static bool is_shown_as(struct text path, const char *shown) {
    LOCAL_BUFFER(brief);
    for (unsigned detail = 0; detail < 2; detail++) { // with more detail it is an end of the path
        buffer_truncate(&brief, 0);
        source_path_brief(&brief, path, detail);
        if (text_is(buffer_text(&brief), shown))
            return true;
    }
    return false;
}

// Marks matching files by their string id.
static bool match_files(struct filter *filter, const char *pattern, bool *matched) {
    const struct profile *profile = filter->profile;
    SCOPED(regex_drop)
    struct regex *regex = regex_compile(pattern, 0, "--only-file", filter->limits, filter->err);
    OWNED bool *tried = NEW_ZEROED(bool, string_pool_count(&profile->strings));
    struct nearest nearest = {.wanted = pattern};
    bool any = false;
    for (size_t id = 1; regex && id < profile->functions.len; id++) {
        string_id file = profile->functions.items[id].file;
        if (!file || tried[file])
            continue;
        tried[file] = true;
        struct text path = profile_text(profile, file);
        if (regex_matches(regex, path, filter->err) || is_shown_as(path, pattern))
            any = matched[file] = true;
        else if (!any)
            nearest_offer_part(&nearest, profile_string(profile, file));
    }
    if (!any)
        warnings_add_unmatched(&filter->subset->warnings, "--only-file", "source file", &nearest);
    return !error_is_set(filter->err);
}

static bool hide_other_files(struct reshaper *reshaper) {
    const struct profile *profile = reshaper->filter->profile;
    const string_vector *patterns = &reshaper->filter->selection->only_files;
    OWNED bool *matched = NEW_ZEROED(bool, string_pool_count(&profile->strings));
    VECTOR_EACH (pattern, patterns) {
        if (!match_files(reshaper->filter, *pattern, matched))
            return false;
    }
    for (size_t id = 1; patterns->len && id < profile->functions.len; id++)
        reshaper->hidden[id] |= !matched[profile->functions.items[id].file];
    return true;
}

static void hide_unowned_code(struct reshaper *reshaper) {
    const struct profile *profile = reshaper->filter->profile;
    OWNED bool *own = ownership_of_functions(profile);
    for (size_t id = 1; id < profile->functions.len; id++)
        reshaper->hidden[id] |= !own[id] && id != reshaper->filter->selection->spared_function;
    struct warnings *warnings = &reshaper->filter->subset->warnings;
    if (!profile->own_prefixes.len && !memchr(own, true, profile->functions.len))
        warnings_add(warnings, "no-match",
                     "--mine matches no function: all look like libraries or runtimes; name your "
                     "code with --mine=PREFIX, --only-lib or --only-file");
    VECTOR_EACH (prefix, &profile->own_prefixes) {
        if (!ownership_claim(profile, profile_text(profile, *prefix), own))
            warnings_add(warnings, "no-match",
                         "--mine=%s matches no package, namespace or source folder; 'profq top "
                         "--by package' lists the packages",
                         profile_string(profile, *prefix));
    }
}

static bool mark_functions(struct reshaper *reshaper) {
    struct filter *filter = reshaper->filter;
    const struct selection *selection = filter->selection;
    if (selection->root &&
        !filter_match_functions(filter, "--root", selection->root, reshaper->is_root))
        return false;
    VECTOR_EACH (pattern, &selection->hide) {
        if (!filter_match_functions(filter, "--hide", *pattern, reshaper->hidden))
            return false;
    }
    if (selection->mine)
        hide_unowned_code(reshaper);
    hide_other_libraries(reshaper);
    return hide_other_files(reshaper);
}

static struct frame frame_of_level(const struct subset *subset, frame_id id, uint32_t level) {
    struct frame frame = subset->frames[id];
    frame.site = *subset_site(subset, id, level);
    frame.flags = (uint16_t)subset_flags(subset, id, level);
    frame.first_inlined = (uint32_t)subset->own->inlined.len;
    frame.inlined_count = 0;
    return frame;
}

// Copies the visible levels from `level` on, as one frame.
static frame_id copy_visible(struct reshaper *reshaper, frame_id id, uint32_t level) {
    const struct subset *subset = reshaper->filter->subset;
    struct subset_storage *own = subset->own;
    frame_id copy = 0;
    if (reshaper->hidden_library[subset->frames[id].library])
        return 0;
    for (; level < filter_levels(reshaper->filter, &subset->frames[id]); level++) {
        const struct site *site = subset_site(subset, id, level);
        if (reshaper->hidden[site->function])
            continue;
        if (copy) {
            VECTOR_PUSH(&own->inlined, *site);
            VECTOR_LAST(&own->frames).inlined_count++;
        } else {
            copy = (frame_id)own->frames.len;
            VECTOR_PUSH(&own->frames, frame_of_level(subset, id, level));
        }
    }
    return copy;
}

static struct frame_change change_frame(struct reshaper *reshaper, frame_id id) {
    const struct subset *subset = reshaper->filter->subset;
    struct frame_change change = {.whole = copy_visible(reshaper, id, 0)};
    change.keeps_innermost =
        change.whole && !reshaper->hidden[subset_innermost(subset, id)->function];
    uint32_t levels = filter_levels(reshaper->filter, &subset->frames[id]);
    for (uint32_t level = 0; level < levels && !change.has_root; level++) {
        change.has_root = reshaper->is_root[subset_site(subset, id, level)->function];
        if (change.has_root)
            change.from_root = level ? copy_visible(reshaper, id, level) : change.whole;
    }
    return change;
}

static const stack_id ABOVE_ROOT = UINT32_MAX;

static void mark_used_stacks(const struct subset *subset, stack_id *marks) {
    memset(marks, 0, subset->node_count * sizeof *marks);
    for (size_t i = 0; i < subset->row_count; i++)
        marks[subset->rows[i].stack] = true;
    for (size_t id = subset->node_count - 1; id > 0; id--)
        marks[subset->nodes[id].parent] |= marks[id];
}

// By old stack id: the new one, or ABOVE_ROOT. Stacks that have lost their rows are not translated.
// Those that have become equal are not merged: looking each node up would take most of the time.
static stack_id *translate_stacks(struct reshaper *reshaper) {
    const struct subset *subset = reshaper->filter->subset;
    stack_id *translated = NEW_ARRAY(stack_id, subset->node_count);
    bool has_all_rows = subset->row_count == subset->profile->samples.keys.rows.len;
    if (!has_all_rows)
        mark_used_stacks(subset, translated);
    translated[0] = reshaper->filter->selection->root ? ABOVE_ROOT : 0;
    struct stack_tree *tree = &subset->own->stacks;
    VECTOR_RESERVE(&tree->nodes, subset->node_count + 1);
    struct stack_node *nodes = tree->nodes.items;
    stack_id len = (stack_id)tree->nodes.len;
    for (size_t id = 1; id < subset->node_count; id++) {
        if (!has_all_rows && !translated[id])
            continue;
        const struct frame_change *change = &reshaper->changes[subset->nodes[id].frame];
        struct stack_node node = {translated[subset->nodes[id].parent], change->whole};
        if (node.parent == ABOVE_ROOT)
            node = (struct stack_node){change->has_root ? 0 : ABOVE_ROOT, change->from_root};
        nodes[len] = node;
        uint32_t adds = node.frame != 0; // which is too random to branch on
        translated[id] = node.parent + adds * (len - node.parent);
        len += adds;
    }
    tree->nodes.len = len;
    return translated;
}

// A caller takes over a hidden function's time, but not its calls.
static void drop_hidden_calls(struct reshaper *reshaper) {
    struct subset *subset = reshaper->filter->subset;
    struct row_store *store = &subset->own->filtered;
    if (!store->counts)
        subset->counts = store->counts =
            memory_copy(subset->counts, subset->row_count * sizeof *subset->counts);
    for (size_t i = 0; i < subset->row_count; i++)
        if (!reshaper->changes[subset->nodes[subset->rows[i].stack].frame].keeps_innermost)
            store->counts[i] = 0;
}

// Unless a root drops some, the rows keep their places, and so need no copy of their sums.
static struct row *take_rows(struct reshaper *reshaper, const stack_id *translated) {
    struct subset *subset = reshaper->filter->subset;
    struct row_store *store = &subset->own->filtered;
    if (!reshaper->filter->selection->root) {
        if (!store->rows)
            subset->rows = store->rows =
                memory_copy(subset->rows, subset->row_count * sizeof *subset->rows);
        return store->rows;
    }
    OWNED bool *keep = NEW_ARRAY(bool, subset->row_count);
    for (size_t i = 0; i < subset->row_count; i++)
        keep[i] = translated[subset->rows[i].stack] != ABOVE_ROOT;
    return filter_keep_rows(subset, keep);
}

static struct row *translate_rows(struct reshaper *reshaper) {
    struct subset *subset = reshaper->filter->subset;
    OWNED stack_id *translated = translate_stacks(reshaper);
    stack_id other = stack_tree_child(&subset->own->stacks, 0, reshaper->other_frame);
    struct row *rows = take_rows(reshaper, translated);
    if (subset->weight->count_kind == COUNT_CALLS && subset->row_count)
        drop_hidden_calls(reshaper);
    for (size_t i = 0; i < subset->row_count; i++)
        rows[i].stack = translated[rows[i].stack] ? translated[rows[i].stack] : other;
    return rows;
}

static frame_id add_other_frame(struct filter *filter) {
    struct subset_storage *own = filter->subset->own;
    VECTOR_PUSH(&own->frames, (struct frame){.site.function = filter->profile->other_function});
    return (frame_id)own->frames.len - 1;
}

static void adopt_tables(struct subset *subset) {
    struct subset_storage *own = subset->own;
    stack_tree_seal(&own->stacks);
    subset->frames = own->frames.items;
    subset->frame_count = own->frames.len;
    subset->inlined = own->inlined.items;
    subset->nodes = own->stacks.nodes.items;
    subset->node_count = own->stacks.nodes.len;
}

// Recursion may start or end inside a frame, so each level becomes a frame of its own.
static void collapse_recursion(struct subset *subset, struct row *rows) {
    struct subset_storage *own = subset->own;
    __typeof__(own->frames) levels = {0};
    VECTOR_EXTEND(&levels, 1);
    OWNED frame_id *first_frames = NEW_ZEROED(frame_id, subset->frame_count);
    for (frame_id id = 1; id < subset->frame_count; id++) {
        first_frames[id] = (frame_id)levels.len;
        for (uint32_t level = 0; level < subset_depth(subset, id); level++)
            VECTOR_PUSH(&levels, frame_of_level(subset, id, level));
    }
    struct stack_tree folded;
    stack_tree_init(&folded);
    OWNED bool *is_own = ownership_of_functions(subset->profile);
    OWNED stack_id *translated = recursion_fold(subset, is_own, first_frames, &folded);
    for (size_t i = 0; i < subset->row_count; i++)
        rows[i].stack = translated[rows[i].stack];
    stack_order_drop(&own->order); // it is that of the stacks before
    vector_free(&own->frames);
    stack_tree_free(&own->stacks);
    own->frames = levels;
    own->stacks = folded;
    adopt_tables(subset);
}

bool filter_reshape(struct filter *filter) {
    if (!changes_stacks(filter))
        return true;
    struct subset *subset = filter->subset;
    struct subset_storage *own = subset->own;
    SCOPED(reshaper_free)
    struct reshaper reshaper = {.filter = filter,
                                .hidden = NEW_ZEROED(bool, filter->profile->functions.len),
                                .is_root = NEW_ZEROED(bool, filter->profile->functions.len),
                                .hidden_library = NEW_ZEROED(bool, filter->profile->libraries.len),
                                .changes = NEW_ZEROED(struct frame_change, subset->frame_count)};
    if (!mark_functions(&reshaper))
        return false;
    VECTOR_EXTEND(&own->frames, 1);
    for (frame_id id = 1; id < subset->frame_count; id++)
        reshaper.changes[id] = change_frame(&reshaper, id);
    reshaper.other_frame = add_other_frame(filter);
    stack_tree_init(&own->stacks);
    struct row *rows = translate_rows(&reshaper);
    adopt_tables(subset);
    if (filter->selection->collapse_recursion)
        collapse_recursion(subset, rows);
    return true;
}
