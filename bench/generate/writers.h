// Each writes a run to standard output. No name or path needs escaping.
#pragma once

#include "run.h"

#include <inttypes.h>
#include <stdio.h>

void put_samply(const struct run *run);
void put_speedscope(const struct run *run);
void put_cpuprofile(const struct run *run);
void put_folded(const struct run *run);
void put_perf_script(const struct run *run);
void put_perf_data(const struct run *run);
void put_pprof(const struct run *run);
void put_trace(const struct run *run);

static inline void put_text(const char *text) {
    fputs_unlocked(text, stdout);
}

// Several times faster than printf, which decides how long gigabytes take.
static inline void put_number(uint64_t number) {
    char digits[sizeof "18446744073709551615"];
    size_t len = 0;
    do
        digits[len++] = (char)('0' + number % 10);
    while (number /= 10);
    while (len)
        putchar_unlocked(digits[--len]);
}

// Goes before the item of a JSON array with this index.
static inline void put_comma(uint64_t index) {
    if (index)
        putchar_unlocked(',');
}

static inline void put_item(uint64_t index, uint64_t number) {
    put_comma(index);
    put_number(number);
}

static inline void put_repeated(const char *item, uint64_t count) {
    for (uint64_t index = 0; index < count; index++) {
        put_comma(index);
        for (const char *at = item; *at; at++)
            putchar_unlocked(*at);
    }
}
