// The one model that every format is read into. Everything is a row in a table, named by a 32-bit
// id; row 0 of each table is all zeros and means "none". A profile owns its tables and strings.
// Readers and symbols fill it. From profile_freeze on it never changes, whatever is asked of it.
#pragma once

#include "base/string_pool.h"
#include "model/edges.h"
#include "model/markers.h"
#include "model/samples.h"
#include "model/weight.h"

ID_TYPE(library_id);
ID_TYPE(function_id);

// The function for time that was spent asleep, with no stack to show where.
#define WAITING_NAME "[waiting]"

enum library_kind {
    LIBRARY_NATIVE, // an executable or shared library
    LIBRARY_KERNEL, // the kernel or one of its modules
    LIBRARY_JIT,    // the generated code of one process
};

enum symbol_source {
    SYMBOLS_NONE,
    SYMBOLS_IN_PROFILE,
    SYMBOLS_DEBUG_INFO, // with inlined functions and lines
    SYMBOLS_TABLE,      // names only
    SYMBOLS_SIDECAR,
    SYMBOLS_JIT_MAP,
    SYMBOLS_KALLSYMS,
};

enum symbol_problem {
    PROBLEM_NONE,
    PROBLEM_NOT_FOUND,  // the detail lists where it was looked for
    PROBLEM_REBUILT,    // the detail names the file and both build ids
    PROBLEM_UNREADABLE, // the detail names the file, and what is damaged or unsupported in it
};

struct library {
    enum library_kind kind;
    string_id name;     // a base name, or a label such as "[vdso]"
    string_id path;     // where it was when recorded
    string_id build_id; // lower-case hex: GNU build id, Mach-O UUID or PE code id
    uint32_t pid;       // only of LIBRARY_JIT; 0 if unknown
    uint32_t boot;      // of LIBRARY_KERNEL, whose addresses hold for one boot; 0 if unknown
    string_id breakpad_id;
    // The members above identify it.
    string_id debug_name, debug_path;
    uint32_t source;      // the index of the file that first named it
    library_id canonical; // itself, or its namesake in an earlier file: another build, say

    // Filled in by whatever names its frames.
    enum symbol_source symbols;
    string_id symbols_path;
    enum symbol_problem problem; // may stand beside a fallback source
    string_id problem_detail;
};

struct function {
    string_id name;
    library_id library;    // canonical
    string_id file;        // where it is defined
    uint32_t line, column; // where it starts, from 1; 0 if unknown
    // Name, library and file identify a function. Anonymous functions and JIT code set
    // `by_position`, and are then also told apart by line, column and `code_start`.
    bool by_position;
    // `line` is truly its start, and not just the lowest that ran. Namesakes that start elsewhere
    // in the file are then other functions, and all are `by_position` in the frozen profile.
    bool has_start;
    bool has_namesakes; // private
    uint64_t code_start;
};

// A place in a function: where execution was, or where it made its call.
struct site {
    function_id function;
    string_id file;
    uint32_t line;
};

enum address_kind {
    ADDRESS_NONE,
    ADDRESS_RELATIVE,    // from the library's base: first PT_LOAD, __TEXT or image base
    ADDRESS_FILE_OFFSET, // into the library's file
    ADDRESS_VIRTUAL,     // as in the library's symbol table
    ADDRESS_ABSOLUTE,    // in the process: kernel, JIT and unmapped code
};

enum frame_flags {
    FRAME_INLINED = 1, // the file lists it as inlined into the frame before
    FRAME_KERNEL = 2,
    FRAME_JIT = 4,
    FRAME_UNRESOLVED = 8, // no symbol was found, so its function is a placeholder
    FRAME_PARTIAL = 16,   // its binary has debug info, which is missing or damaged at this address
};

enum { FRAME_FLAG_BITS = 5 };

struct frame {
    uint64_t address; // of a caller, inside its call instruction where the format allows it
    struct site site; // a reader leaves this zero for an address that needs a symbol
    library_id library;
    string_id category;
    uint16_t address_kind, flags;
    // The members above identify it. Symbols may add the functions that were inlined at this
    // address: a run of the profile's `inlined`, outermost first.
    uint32_t first_inlined, inlined_count;
};

struct thread {
    string_id name, process;
    string_id tid, pid; // as text, since some are like "4312.1"
    uint32_t merged;    // how many threads of the input this one stands for
    // Ids differ from run to run, so across files a selection adds up the threads that share their
    // name and process. This is the thread without ids that stands for them; in one file, itself.
    thread_id namesakes;
};

// One input file.
struct source {
    string_id path;
    const char *format;
    string_id version;  // of the format
    string_id producer; // the profiler
    string_id product;  // the name of what was profiled
    double interval;    // nanoseconds between samples; 0 if unknown
    double duration;    // nanoseconds; 0 if unknown
    double elapsed;     // the same, where the file shows that it went on beyond its samples
    bool has_samples;   // of any weight, kept or not, and with a stack or not
    bool needs_times;   // to know its `duration`, which without KEEP_TIMES is 0
};

struct profile {
    struct string_pool strings;
    VECTOR(struct library) libraries;
    VECTOR(struct function) functions;
    VECTOR(struct frame) frames;
    VECTOR(struct site) inlined;
    VECTOR(struct thread) threads;
    VECTOR(struct source) sources; // from index 0
    struct stack_tree stacks;
    struct tag_table tag_sets;
    struct warnings warnings;

    VECTOR(struct weight) weights;      // those that are kept, by id
    VECTOR(struct weight_kind) offered; // all that the first file has
    string_id asked_weight;             // the name that chose the default; 0 if none did
    struct sample_table samples;
    struct sample_table stackless; // samples without a stack, which are in no total
    struct edge_table edges;
    struct marker_tables marked;
    unsigned kept; // enum keep

    bool unwound;            // stacks came from a native unwinder, which can stop short
    u32_vector listed_tags;  // some of the "key=value" strings that samples carry, kept or not
    u32_vector own_prefixes; // strings: what --mine=PREFIX says is the program's own code
    library_id main_library;
    // "[other]", for the stacks that a selection hides entirely. No frame of the file has it unless
    // `other_is_recorded`, as in a file that was converted after such a selection.
    function_id other_function;
    bool other_is_recorded;

    // What follows from the tables alone, made when it is first needed. The session's queries share
    // it, from any thread.
    struct profile_cache {
        bool *_Atomic ownership;
    } * cache;

    struct hash_index library_index, function_index, frame_index;
    struct id_map library_of_name;
};

struct profile *profile_new(void);
void profile_drop(struct profile **profile); // *profile may be NULL

// Adds a weight, with an empty column in both tables of samples.
weight_id profile_add_weight(struct profile *profile);
// False if none of that name is kept.
bool profile_find_weight(const struct profile *profile, const char *name, weight_id *id);
// Whether the first file has the weight, kept or not.
bool profile_offers(const struct profile *profile, const char *name);
// Once every frame is named. Frees what only adding needs.
void profile_freeze(struct profile *profile);
// The profile's warnings and the weight's, in the order that they arose. The caller frees them.
struct warnings profile_warnings(const struct profile *profile, const struct weight *weight);

// Each of these returns the row that has the same identity, adding it if there is none. Tables move
// as they grow, so keep ids rather than pointers.
library_id profile_add_library(struct profile *profile, struct library library);
function_id profile_add_function(struct profile *profile, struct function function);
frame_id profile_add_frame(struct profile *profile, struct frame frame);

enum { FRAMES_AT_ONCE = 64 };
// The same for up to that many, whose waits for memory overlap.
void profile_add_frames(struct profile *profile, const struct frame *frames, size_t count,
                        frame_id *ids);

static inline string_id profile_add_string(struct profile *profile, struct text text) {
    return string_pool_intern(&profile->strings, text);
}

// Valid as long as the profile, and "" for id 0.
static inline const char *profile_string(const struct profile *profile, string_id id) {
    return string_pool_get(&profile->strings, id).data;
}

static inline struct text profile_text(const struct profile *profile, string_id id) {
    return string_pool_get(&profile->strings, id);
}

static inline const char *weight_event_name(const struct profile *profile,
                                            const struct weight *weight) {
    return profile_string(profile, weight->event ? weight->event : weight->name);
}

static inline const char *profile_function_name(const struct profile *profile, function_id id) {
    return profile_string(profile, profile->functions.items[id].name);
}

static inline const char *profile_library_name(const struct profile *profile, library_id id) {
    return profile_string(profile, profile->libraries.items[id].name);
}

// Whether the files themselves have this function.
static inline bool profile_records(const struct profile *profile, function_id id) {
    return id != profile->other_function || profile->other_is_recorded;
}

// By name, so that it holds in a converted file too.
static inline bool profile_is_waiting(const struct profile *profile, function_id id) {
    return text_is(profile_text(profile, profile->functions.items[id].name), WAITING_NAME);
}

// A frame stands for this many calls: its own function, then those inlined into it.
static inline uint32_t frame_depth(const struct frame *frame) {
    return frame->inlined_count + 1;
}

// Level 0 is the outermost, and frame_depth() - 1 the innermost.
static inline const struct site *frame_site(const struct profile *profile,
                                            const struct frame *frame, uint32_t level) {
    return level ? &profile->inlined.items[frame->first_inlined + level - 1] : &frame->site;
}

// In the upper half of a 64-bit address space.
static inline bool address_is_kernel(uint64_t address) {
    return address >= 0xFFFF000000000000U;
}
