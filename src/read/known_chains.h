// Most of perf's call chains have come before, byte for byte. This remembers what became of them,
// by a 64-bit hash of their bytes. Its size is fixed, and a chain that finds no room is worked out
// anew each time. One thread may add while any others look.
#pragma once

#include "io/input.h"
#include "read/perf_chain_faults.h"

#include <stdatomic.h>

struct known_chain {
    stack_id stack; // 0 if the chain is not known
    uint16_t line_count;
    uint16_t depth : 15, lacks_caller : 1;
};

enum { KNOWN_CHAIN_LINES_MAX = INT16_MAX, KNOWN_CHAIN_WAYS = 4 };

struct known_chains {
    // A slot is written once, its key last.
    struct known_chain_slot {
        _Atomic uint64_t key;
        struct known_chain chain;
    } * slots;
    size_t mask;
};

// Sized to suit the input and the memory limit. An input without a size is taken to be long, unless
// its head is short.
static inline struct known_chains known_chains_for(const struct input *in) {
    enum {
        SLOTS_MIN = 64,
        SLOTS_MAX = 1 << 18,
        BYTES_PER_SLOT = 128,
        LIMIT_BYTES_PER_SLOT = 1024,
        SHORT_HEAD_BYTES = 32 * 1024
    };
    uint64_t size = input_plain_size(in);
    if (!size)
        size = input_available(in) < SHORT_HEAD_BYTES ? input_available(in) : UINT64_MAX;
    size_t count = SLOTS_MIN;
    while (count < SLOTS_MAX && count * BYTES_PER_SLOT < size &&
           count * LIMIT_BYTES_PER_SLOT < memory_limit())
        count *= 2;
    return (struct known_chains){NEW_ZEROED(struct known_chain_slot, count + KNOWN_CHAIN_WAYS),
                                 count - 1};
}

static inline void known_chains_free(struct known_chains *known) {
    memory_free(known->slots);
}

// Never 0. Unlike hash_bytes it runs four products side by side, since chains are long.
static inline uint64_t known_chain_key(struct text bytes, uint64_t setting) {
    enum { LANES = 4, STRIDE = LANES * 16 };
    if (bytes.len < STRIDE)
        return MAX(hash_pair(hash_bytes(bytes.data, bytes.len), setting), 1);
    uint64_t lanes[LANES] = {setting, bytes.len};
    for (size_t at = 0; at < bytes.len; at += STRIDE) {
        const char *stride = bytes.data + MIN(at, bytes.len - STRIDE);
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++) {
            uint64_t low, high;
            memcpy(&low, stride + 16 * lane, sizeof low);
            memcpy(&high, stride + 16 * lane + sizeof low, sizeof high);
            lanes[lane] = hash_pair(low, high ^ lanes[lane]);
        }
    }
    return MAX(hash_pair(hash_pair(lanes[0], lanes[1]), hash_pair(lanes[2], lanes[3])), 1);
}

static inline struct known_chain_slot *known_chains_home(const struct known_chains *known,
                                                         uint64_t key) {
    return &known->slots[key & known->mask];
}

static inline struct known_chain known_chains_find(const struct known_chains *known, uint64_t key) {
    struct known_chain_slot *slots = known_chains_home(known, key);
    for (size_t way = 0; way < KNOWN_CHAIN_WAYS; way++) {
        uint64_t found = atomic_load_explicit(&slots[way].key, memory_order_acquire);
        if (found == key)
            return slots[way].chain;
        if (!found)
            break;
    }
    return (struct known_chain){0};
}

// Its `stack` is left to the caller. Neither number may be above KNOWN_CHAIN_LINES_MAX.
static inline struct known_chain known_chain_of(struct chain_facts facts, size_t line_count) {
    return (struct known_chain){.line_count = (uint16_t)line_count,
                                .depth = facts.depth & KNOWN_CHAIN_LINES_MAX,
                                .lacks_caller = facts.lacks_caller};
}

static inline struct chain_facts known_chain_facts(struct known_chain chain) {
    return (struct chain_facts){chain.depth, chain.lacks_caller};
}

static inline void known_chains_add(struct known_chains *known, uint64_t key,
                                    struct known_chain chain) {
    struct known_chain_slot *slots = known_chains_home(known, key);
    for (size_t way = 0; way < KNOWN_CHAIN_WAYS; way++) {
        uint64_t found = atomic_load_explicit(&slots[way].key, memory_order_relaxed);
        if (!found) {
            slots[way].chain = chain;
            atomic_store_explicit(&slots[way].key, key, memory_order_release);
        }
        if (!found || found == key)
            return;
    }
}
