#include "read/perf_script/paragraphs.h"

#include "base/simd.h"

struct paragraph {
    struct text chain;
    uint64_t key;
};

// The first empty line after `from`, or NULL. One in the chunk's last bytes may be overlooked.
static ALWAYS_INLINE const char *find_blank_line(const char *from, const char *end,
                                                 uint64_t (*in_range)(const char *, char, char)) {
    for (uint64_t after_feed = 0; end - from >= BLOCK_WIDTH; from += BLOCK_WIDTH) {
        uint64_t feeds = in_range(from, '\n', '\n');
        uint64_t blanks = feeds & (feeds << 1 | after_feed);
        if (blanks)
            return from + mask_first(blanks);
        after_feed = feeds >> (BLOCK_WIDTH - 1);
    }
    return NULL;
}

#ifdef SIMD_WIDE_TARGET
SIMD_WIDE_TARGET static const char *find_blank_line_wide(const char *from, const char *end) {
    return find_blank_line(from, end, wide_in_range);
}
#endif

// A pass of its own, so that the waits for the table of known chains overlap.
void paragraphs_find(struct paragraphs *paragraphs, const struct known_chains *known,
                     const struct chunk *chunk) {
    enum simd_width width = simd_widest();
    paragraphs->list.len = paragraphs->next = 0;
    for (const char *at = chunk->pos; at != chunk->end;) {
        const char *blank = SIMD_CHOOSE(width, find_blank_line_wide(at, chunk->end),
                                        find_blank_line(at, chunk->end, block_in_range));
        if (!blank)
            return;
        const char *feed = memchr(at, '\n', (size_t)(blank - at));
        struct text chain = text_between(feed + 1, blank);
        uint64_t key = known_chain_key(chain, 0);
        cache_prefetch(known_chains_home(known, key));
        VECTOR_PUSH(&paragraphs->list, (struct paragraph){chain, key});
        at = blank + 1;
    }
}

void paragraphs_recall(struct paragraphs *paragraphs, const struct known_chains *known,
                       struct chunk *chunk, struct recalled_chain *chain) {
    const struct paragraph *found = NULL;
    while (paragraphs->next < paragraphs->list.len &&
           paragraphs->list.items[paragraphs->next].chain.data <= chunk->pos)
        found = &paragraphs->list.items[paragraphs->next++];
    if (!found || found->chain.data != chunk->pos)
        return;
    chain->key = found->key;
    chain->known = known_chains_find(known, found->key);
    if (chain->known.stack) {
        chunk->pos = text_end(found->chain);
        chunk->line_count += chain->known.line_count;
    }
}
