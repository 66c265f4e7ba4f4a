#include "unit.h"

#include "base/escape.h"
#include "base/nearest.h"
#include "base/shortlist.h"
#include "base/string_pool.h"
#include "base/utf8.h"
#include "base/workers.h"
#include "model/numbers.h"

#include <stdio.h>
#include <stdlib.h>

static int compare_by_key(const void *a, const void *b, const void *context) {
    const uint32_t *keys = context;
    return COMPARE(keys[*(const uint32_t *)a], keys[*(const uint32_t *)b]);
}

TEST(a_shortlist_is_the_start_of_a_stable_sort) {
    enum { COUNT = 500 };
    uint32_t keys[COUNT], sorted[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        keys[i] = hash_number(i) % 40;
        sorted[i] = i;
    }
    sort_items(sorted, COUNT, sizeof *sorted, compare_by_key, keys);
    for (size_t i = 1; i < COUNT; i++)
        assert_true(id_pair(keys[sorted[i - 1]], sorted[i - 1]) <
                    id_pair(keys[sorted[i]], sorted[i]));
    for (size_t limit = 0; limit < COUNT + 50; limit += 37) {
        struct shortlist list = {.limit = limit, .compare = compare_by_key, .context = keys};
        for (uint32_t i = 0; i < COUNT; i++)
            shortlist_offer(&list, i);
        SCOPED(vector_free) u32_vector kept = shortlist_finish(&list);
        assert_int_equal(kept.len, limit ? MIN(limit, COUNT) : COUNT);
        assert_memory_equal(kept.items, sorted, kept.len * sizeof *sorted);
    }
}

TEST(equal_strings_have_equal_ids) {
    SCOPED(string_pool_free) struct string_pool pool = {0};
    for (int round = 0; round < 2; round++) {
        for (unsigned i = 1; i <= 3000; i++) {
            LOCAL_BUFFER(name);
            buffer_printf(&name, "%*u", (int)(i % 40), i);
            assert_int_equal(string_pool_intern(&pool, buffer_text(&name)), i);
            assert_text_equal(string_pool_get(&pool, i), name.data);
        }
    }
    string_id with_nul = string_pool_intern(&pool, (struct text){"a\0b", 3});
    assert_text_equal(string_pool_get(&pool, with_nul), "a\u2400b");
}

TEST(decimals_parse_as_the_c_library_parses_them) {
    for (uint64_t i = 0; i < 20000; i++) {
        char spelled[48];
        uint64_t random = hash_number(i);
        snprintf(spelled, sizeof spelled, "%s%lu.%lu", i % 3 ? "" : "-", random >> (20 + i % 44),
                 random % 100000);
        double value;
        assert_true(text_to_double(text_of(spelled), &value));
        assert_true(value == strtod(spelled, NULL));
    }
    const char *const wrong[] = {"", "-", "1e999", "nan", "0x10", "1 ", "1.2.3"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(text_to_double(text_of(wrong[i]), &(double){0}));
}

TEST(hex_has_the_c_librarys_digits_and_fits_64_bits) {
    for (int c = 1; c <= UINT8_MAX; c++) {
        const char spelled[] = {'7', (char)c, '1', '\0'};
        char *end;
        uint64_t value = 0, expected = strtoull(spelled, &end, 16);
        assert_int_equal(text_to_hex(text_of(spelled), &value), !*end);
        assert_int_equal(value, *end ? 0 : expected);
    }
    uint64_t value = 0;
    assert_true(text_to_hex(text_of("0x0ffffffffffffffff"), &value) && value == UINT64_MAX);
    assert_false(text_to_hex(text_of("0x10000000000000000"), &value));
    assert_false(text_to_hex(text_of("0x"), &value));
}

TEST(every_character_survives_encoding) {
    for (uint32_t code = 0; code < UTF8_INVALID; code += 7) {
        char bytes[4];
        struct text text = {bytes, utf8_encode(code, bytes)};
        bool surrogate = utf16_is_high(code) || utf16_is_low(code);
        assert_int_equal(utf8_take(&text), surrogate ? UTF8_REPLACEMENT : code);
        assert_int_equal(text.len, 0);
    }
    struct text overlong = text_of("\xC0\xAF");
    assert_int_equal(utf8_take(&overlong), UTF8_INVALID);
}

TEST(clipping_counts_columns) {
    for (size_t columns = 1; columns < 12; columns++) {
        LOCAL_BUFFER(clipped);
        escape_clipped(&clipped, text_of("集計集計集計"), columns);
        assert_in_range(utf8_width(buffer_text(&clipped)), columns - 1, columns);
    }
}

TEST(the_nearest_spelling_comes_first) {
    struct nearest nearest = {.wanted = "thraed"};
    const char *const words[] = {"top", "threads", "time", "thread"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        nearest_offer(&nearest, words[i]);
    LOCAL_BUFFER(advice);
    nearest_describe(&nearest, &advice);
    assert_string_equal(advice.data, "; did you mean 'thread'?");
}

TEST(numbers_are_spelled_for_their_readers) {
    assert_string_equal(number_weight(-1234567, UNIT_SAMPLES).text, "-1,234,567");
    assert_string_equal(number_weight(999600, UNIT_NANOSECONDS).text, "1.00 ms");
    assert_string_equal(number_weight(3 << 20, UNIT_BYTES).text, "3.00 MiB");
    assert_string_equal(number_exact(0.1 + 0.2).text, "0.3");
    assert_string_equal(number_exact(0x1p53).text, "9007199254740992");
    assert_string_equal(number_percent(0.01).text, "<0.1%");
}

static void count_visit(void *context, size_t item, unsigned worker) {
    ((unsigned *)context)[item] += worker < 4;
}

TEST(workers_take_each_item_once) {
    unsigned visits[1000] = {0};
    workers_run(4, COUNT_OF(visits), count_visit, visits);
    for (size_t i = 0; i < COUNT_OF(visits); i++)
        assert_int_equal(visits[i], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shortlist_is_the_start_of_a_stable_sort),
        cmocka_unit_test(equal_strings_have_equal_ids),
        cmocka_unit_test(decimals_parse_as_the_c_library_parses_them),
        cmocka_unit_test(hex_has_the_c_librarys_digits_and_fits_64_bits),
        cmocka_unit_test(every_character_survives_encoding),
        cmocka_unit_test(clipping_counts_columns),
        cmocka_unit_test(the_nearest_spelling_comes_first),
        cmocka_unit_test(numbers_are_spelled_for_their_readers),
        cmocka_unit_test(workers_take_each_item_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
