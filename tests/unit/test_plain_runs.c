// Holds each vector width that this processor has against a reader of one item at a time.
#include "unit.h"

#include "base/buffer.h"
#include "io/input.h"
#include "io/plain_runs.h"

#include <stdlib.h>

enum { ROUNDS = 3000, ITEMS_MAX = 700 };

static uint32_t next_below(uint32_t *seed, uint32_t bound) {
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) % bound;
}

// Plain items, then something else. Returns the length of the plain part.
static size_t write_items(struct buffer *text, uint32_t *seed, size_t count, bool fractions) {
    static const char *const endings[] = {"]",      ",,1",     ",-1,", ",1e5,", ", 1,",
                                          ",1..2,", ",\"1\",", ",.5,", ",1.,",  ",12"};
    uint32_t longest = 1 + next_below(seed, 8);
    for (size_t i = 0; i < count; i++) {
        buffer_add_char(text, ',');
        for (uint32_t digits = 1 + next_below(seed, longest); digits; digits--)
            buffer_add_char(text, (char)('0' + next_below(seed, 10)));
        if (fractions && next_below(seed, 2))
            buffer_add_string(text, ".25");
    }
    size_t plain = text->len;
    buffer_add_string(text, endings[next_below(seed, COUNT_OF(endings))]);
    for (size_t i = 0; i < INPUT_PADDING; i++)
        buffer_add_char(text, '\0');
    return plain;
}

TEST(integers_are_read_up_to_the_first_other_spelling) {
    uint32_t seed = 1;
    for (size_t round = 0; round < ROUNDS; round++) {
        LOCAL_BUFFER(text);
        size_t count = next_below(&seed, ITEMS_MAX), capacity = next_below(&seed, ITEMS_MAX);
        write_items(&text, &seed, count, false);
        for (enum simd_width width = SIMD_NARROW; width <= simd_widest(); width++) {
            int32_t values[ITEMS_MAX];
            const char *comma = text.data;
            size_t taken = plain_read_integers(&comma, values, capacity, width);
            assert_int_equal(taken, MIN(count, capacity));
            char *expected = text.data;
            for (size_t i = 0; i < taken; i++)
                assert_int_equal(values[i], strtol(expected + 1, &expected, 10));
            assert_ptr_equal(comma, expected);
        }
    }
}

TEST(decimals_are_read_as_strtod_reads_them) {
    static const char *const others[] = {",1,",    ",1.,",    ",.5,",         ",1.5e3,",
                                         ",-1.5,", ",1.5 ,",  ",1.12345678,", ",123456789.1,",
                                         ",1.5",   ",1.2.3,", ",1,2,"};
    uint32_t seed = 1;
    for (size_t round = 0; round < ROUNDS; round++) {
        LOCAL_BUFFER(text);
        size_t count = next_below(&seed, round % 8 ? 20 : ITEMS_MAX);
        for (size_t i = 0; i < count; i++)
            buffer_printf(&text, ",%u.%0*u", next_below(&seed, 100000000) >> next_below(&seed, 24),
                          (int)next_below(&seed, 8),
                          next_below(&seed, 10000000) >> next_below(&seed, 24));
        buffer_add_string(&text, others[round % COUNT_OF(others)]);
        for (size_t i = 0; i < INPUT_PADDING; i++)
            buffer_add_char(&text, '\0');
        for (enum simd_width width = SIMD_NARROW; width <= simd_widest(); width++) {
            double values[ITEMS_MAX];
            const char *comma = text.data;
            char *expected = text.data;
            assert_int_equal(plain_read_decimals(&comma, values, ITEMS_MAX, width), count);
            for (size_t i = 0; i < count; i++)
                assert_true(values[i] == strtod(expected + 1, &expected));
            assert_ptr_equal(comma, expected);
        }
    }
}

TEST(null_is_taken_and_nine_digits_are_not) {
    static const char text[64 + INPUT_PADDING] = ",1,null,null,2,3,4,5,123456789,6,7,8,9]";
    for (enum simd_width width = SIMD_NARROW; width <= simd_widest(); width++) {
        int32_t values[16];
        const int32_t expected[] = {1, PLAIN_NULL, PLAIN_NULL, 2, 3, 4, 5};
        const char *comma = text;
        assert_int_equal(plain_read_integers(&comma, values, COUNT_OF(values), width), 7);
        assert_memory_equal(values, expected, sizeof expected);
        assert_ptr_equal(comma, strstr(text, ",123"));
    }
}

TEST(skipping_stops_at_a_comma_no_later_than_the_first_other_spelling) {
    uint32_t seed = 2;
    for (size_t round = 0; round < ROUNDS; round++) {
        LOCAL_BUFFER(text);
        size_t plain = write_items(&text, &seed, 1 + next_below(&seed, ITEMS_MAX), true);
        for (enum simd_width width = SIMD_NARROW; width <= simd_widest(); width++) {
            const char *comma = plain_skip_items(text.data, width);
            assert_int_equal(*comma, ',');
            assert_in_range(comma - text.data, plain - MIN(plain, 12), plain);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_read_up_to_the_first_other_spelling),
        cmocka_unit_test(decimals_are_read_as_strtod_reads_them),
        cmocka_unit_test(null_is_taken_and_nine_digits_are_not),
        cmocka_unit_test(skipping_stops_at_a_comma_no_later_than_the_first_other_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
