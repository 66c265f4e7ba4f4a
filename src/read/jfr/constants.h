// What a sample refers to in its chunk's pools, each turned into the model's terms once.
#pragma once

#include "read/builder.h"
#include "read/jfr/values.h"

struct jfr_constants {
    struct jfr_chunk *chunk;
    struct builder *builder;
    string_id process, pid; // for threads
    struct buffer name, text;
    u32_vector frames;
};

// The entry's `result` is the stack. NULL if the value is null, or missing from the pool.
const struct jfr_entry *jfr_stack(struct jfr_constants *constants, const struct jfr_value *value);
thread_id jfr_thread(struct jfr_constants *constants, const struct jfr_value *value);
// All share this key, since the JVM counts allocations by the thread that carries them.
enum { JFR_VIRTUAL_THREADS = 2 };

// The same for a thread in every chunk, whatever its name. 0 if the thread is unknown.
uint32_t jfr_thread_key(struct jfr_constants *constants, const struct jfr_value *value);

// The tag "class" of an event that names a class or an object; 0 for any other.
tag_set_id jfr_class_tag(struct jfr_constants *constants, const struct jfr_value *values);

enum cpu_state jfr_state(struct jfr_constants *constants, const struct jfr_value *value);

void jfr_constants_free(struct jfr_constants *constants);
