#include "io/plain_runs.h"

#include "base/text.h"

enum { DIGITS_MAX = 8, BATCH = 256, GROUP = 8, REPEATS = 32 };

struct marks {
    uint64_t commas, points, digits;
};

typedef struct marks mark_function(const char *block);

static ALWAYS_INLINE struct marks mark_narrow(const char *block) {
    return (struct marks){block_equal(block, ','), block_equal(block, '.'),
                          block_in_range(block, '0', '9')};
}

static ALWAYS_INLINE struct marks points_as_commas(struct marks marks) {
    return (struct marks){.commas = marks.commas | marks.points, .digits = marks.digits};
}

static ALWAYS_INLINE struct marks mark_parts_narrow(const char *block) {
    return points_as_commas(mark_narrow(block));
}

// Lists the distance from `comma` to each later one, until `wanted` are found or something other
// than a digit comes between. `ends` has room for a block's worth more.
static ALWAYS_INLINE size_t find_ends(const char *comma, uint32_t *ends, size_t wanted,
                                      mark_function *mark) {
    size_t count = 0;
    for (uint32_t at = 1; count < wanted; at += BLOCK_WIDTH) {
        struct marks marks = mark(comma + at);
        uint64_t others = ~(marks.commas | marks.digits);
        uint64_t found = marks.commas & mask_before_first(others);
        if (others && comma[at + mask_first(others)] == ']')
            found |= others & -others;
        // Always writes GROUP places, even past the last comma: a loop of exactly the right length
        // would end on a branch that no processor can predict.
        uint32_t *next = ends + count;
        count += (size_t)__builtin_popcountll(found);
        for (; found; next += GROUP) {
#pragma GCC unroll 8
            for (size_t i = 0; i < GROUP; i++, found &= found - 1)
                next[i] = at + mask_first(found | UINT64_C(1) << 63);
        }
        if (others || !marks.commas)
            break;
    }
    return MIN(count, wanted);
}

// `len` is from 1 to DIGITS_MAX.
static ALWAYS_INLINE uint32_t digits_value(const char *digits, uint32_t len) {
    uint64_t word;
    memcpy(&word, digits, sizeof word);
    word = (word << (8 * (DIGITS_MAX - len))) & 0x0F0F0F0F0F0F0F0FU;
    word = (word * (10 * 0x100 + 1) >> 8) & 0x00FF00FF00FF00FFU;
    word = (word * (100 * 0x10000 + 1) >> 16) & 0x0000FFFF0000FFFFU;
    return (uint32_t)(word * (10000 * 0x100000000U + 1) >> 32);
}

// Item i lies between bounds[i] and bounds[i + 1]. Stops at one that is empty or too long.
static size_t convert_narrow(const char *base, const uint32_t *bounds, size_t count, int32_t *out) {
    for (size_t i = 0; i < count; i++) {
        uint32_t len = bounds[i + 1] - bounds[i] - 1;
        if (UNLIKELY(len - 1 >= DIGITS_MAX))
            return i;
        out[i] = (int32_t)digits_value(base + bounds[i] + 1, len);
    }
    return count;
}

static ALWAYS_INLINE const char *skip_numbers(const char *comma, mark_function *mark) {
    uint64_t after_mark = 1;
    for (const char *block = comma + 1;; block += BLOCK_WIDTH) {
        struct marks marks = mark(block);
        uint64_t either = marks.commas | marks.points;
        uint64_t odd = ~(either | marks.digits) | (either & (either << 1 | after_mark));
        uint64_t commas = marks.commas & mask_before_first(odd);
        if (commas)
            comma = block + mask_last(commas);
        if (odd || !commas)
            return comma;
        after_mark = either >> 63;
    }
}

#ifdef SIMD_WIDE_TARGET

SIMD_WIDE_TARGET static ALWAYS_INLINE struct marks mark_wide(const char *block) {
    return (struct marks){wide_in_range(block, ',', ','), wide_in_range(block, '.', '.'),
                          wide_in_range(block, '0', '9')};
}

SIMD_WIDE_TARGET static ALWAYS_INLINE __m128i load_two(const char *base, const uint32_t *bounds) {
    return _mm_unpacklo_epi64(_mm_loadl_epi64((const void *)(base + bounds[0] + 1)),
                              _mm_loadl_epi64((const void *)(base + bounds[1] + 1)));
}

// As convert_narrow, but four items at a time.
SIMD_WIDE_TARGET static size_t convert_wide(const char *base, const uint32_t *bounds, size_t count,
                                            int32_t *out) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        __m128i spans = _mm_sub_epi32(_mm_loadu_si128((const void *)(bounds + i + 1)),
                                      _mm_loadu_si128((const void *)(bounds + i)));
        __m128i spare = _mm_sub_epi32(_mm_set1_epi32(DIGITS_MAX + 1), spans);
        if (UNLIKELY(!_mm_testz_si128(spare, _mm_set1_epi32(~(DIGITS_MAX - 1)))))
            break;
        __m256i words =
            _mm256_set_m128i(load_two(base, bounds + i + 2), load_two(base, bounds + i));
        words = _mm256_sllv_epi64(words, _mm256_cvtepu32_epi64(_mm_slli_epi32(spare, 3)));
        words = _mm256_and_si256(words, _mm256_set1_epi8(0x0F));
        words = _mm256_maddubs_epi16(words, _mm256_set1_epi16(0x100 + 10));
        words = _mm256_madd_epi16(words, _mm256_set1_epi32(0x10000 + 100));
        __m128i halves =
            _mm_packus_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
        _mm_storeu_si128((void *)(out + i),
                         _mm_madd_epi16(halves, _mm_set1_epi32(0x10000 + 10000)));
    }
    return i + convert_narrow(base, bounds + i, count - i, out + i);
}

SIMD_WIDE_TARGET static size_t read_batch_wide(const char *comma, uint32_t *bounds, size_t wanted,
                                               int32_t *out) {
    return convert_wide(comma, bounds, find_ends(comma, bounds + 1, wanted, mark_wide), out);
}

SIMD_WIDE_TARGET static ALWAYS_INLINE struct marks mark_parts_wide(const char *block) {
    return points_as_commas(mark_wide(block));
}

SIMD_WIDE_TARGET static size_t read_parts_wide(const char *comma, uint32_t *bounds, size_t wanted,
                                               int32_t *out) {
    return convert_wide(comma, bounds, find_ends(comma, bounds + 1, wanted, mark_parts_wide), out);
}

SIMD_WIDE_TARGET static const char *skip_numbers_wide(const char *comma) {
    return skip_numbers(comma, mark_wide);
}

#endif

static size_t read_batch(const char **comma, int32_t *out, size_t wanted, enum simd_width width) {
    uint32_t bounds[1 + BATCH + BLOCK_WIDTH] = {0};
    size_t count = SIMD_CHOOSE(
        width, read_batch_wide(*comma, bounds, wanted, out),
        convert_narrow(*comma, bounds, find_ends(*comma, bounds + 1, wanted, mark_narrow), out));
    *comma += bounds[count];
    return count;
}

// Whether the next items are all the same single digit, as in a column of weights that are 1.
static bool repeats_digit(const char *comma) {
    return char_is_digit(comma[1]) && memcmp(comma, comma + 2, 2 * REPEATS - 1) == 0;
}

size_t plain_read_integers(const char **comma, int32_t *out, size_t capacity,
                           enum simd_width width) {
    size_t count = 0;
    while (count < capacity && **comma == ',') {
        size_t taken = 0;
        if (memcmp(*comma, ",null", 5) == 0) {
            out[count] = PLAIN_NULL;
            *comma += 5;
            taken = 1;
        } else if (capacity - count >= REPEATS && repeats_digit(*comma)) {
            for (; taken < REPEATS; taken++)
                out[count + taken] = (*comma)[1] - '0';
            *comma += (size_t)2 * REPEATS;
        } else if (char_is_digit((*comma)[1])) {
            taken = read_batch(comma, out + count, MIN(capacity - count, BATCH), width);
        }
        if (!taken)
            break;
        count += taken;
    }
    return count;
}

// The digits before and after each point are read as two integers. Both sides of the division are
// exact, so it rounds as strtod does.
static size_t read_decimal_batch(const char **comma, double *out, size_t wanted,
                                 enum simd_width width) {
    static const double powers[DIGITS_MAX] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    const char *base = *comma;
    uint32_t bounds[1 + BATCH + BLOCK_WIDTH] = {0};
    int32_t parts[BATCH];
    size_t found = SIMD_CHOOSE(
        width, read_parts_wide(base, bounds, 2 * wanted, parts),
        convert_narrow(base, bounds, find_ends(base, bounds + 1, 2 * wanted, mark_parts_narrow),
                       parts));
    size_t count = 0;
    for (const uint32_t *at = bounds; 2 * count + 1 < found; at += 2, count++) {
        uint32_t places = at[2] - at[1] - 1;
        if (UNLIKELY(base[at[1]] != '.' || base[at[2]] == '.' || places >= DIGITS_MAX))
            break;
        out[count] = powers[places];
    }
    for (size_t i = 0; i < count; i++) // apart, so that it takes vector instructions
        out[i] = (parts[2 * i] * out[i] + parts[2 * i + 1]) / out[i];
    *comma += bounds[2 * count];
    return count;
}

// Batches start small, since a column may turn to other numbers at any item.
size_t plain_read_decimals(const char **comma, double *out, size_t capacity,
                           enum simd_width width) {
    size_t count = 0;
    for (size_t taken = 0, wanted = 0; taken == wanted && count < capacity && **comma == ',';) {
        wanted = MIN(MIN(capacity - count, BATCH / 2), GROUP + 2 * count);
        taken = read_decimal_batch(comma, out + count, wanted, width);
        count += taken;
    }
    return count;
}

const char *plain_skip_items(const char *comma, enum simd_width width) {
    while (memcmp(comma, ",null", 5) == 0)
        comma += 5;
    while (memcmp(comma, ",false", 6) == 0)
        comma += 6;
    if (*comma != ',' || !char_is_digit(comma[1]))
        return comma;
    return SIMD_CHOOSE(width, skip_numbers_wide(comma), skip_numbers(comma, mark_narrow));
}
