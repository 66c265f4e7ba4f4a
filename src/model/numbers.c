#include "model/numbers.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(1, 2) static struct number number_printf(const char *format, ...) {
    struct number number;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(number.text, sizeof number.text, format, arguments);
    va_end(arguments);
    return number;
}

// By hand, since a converted profile has millions of them.
struct number number_integer(int64_t value) {
    char digits[24];
    char *start = digits + sizeof digits;
    *--start = '\0';
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--start = (char)('0' + rest % 10);
    } while (rest /= 10);
    if (value < 0)
        *--start = '-';
    struct number number;
    memcpy(number.text, start, (size_t)(digits + sizeof digits - start));
    return number;
}

struct number number_exact(double value) {
    if (fabs(value) < 0x1p63 && value == (double)(int64_t)value)
        return number_integer((int64_t)value);
    return number_printf("%.15g", value);
}

struct number number_grouped(double value, int decimals) {
    if (!(fabs(value) < 1e21))
        return number_printf("%.3g", value);
    struct number plain = number_printf("%.*f", decimals, value == 0 ? 0 : value);
    struct number grouped = {{0}};
    size_t whole = strcspn(plain.text, ".");
    for (size_t from = 0, to = 0; plain.text[from]; from++) {
        if (from > 0 && from < whole && (whole - from) % 3 == 0 && plain.text[from - 1] != '-')
            grouped.text[to++] = ',';
        grouped.text[to++] = plain.text[from];
    }
    return grouped;
}

static struct number scaled(double value, double step, const char *const *units, size_t count) {
    size_t at = 0;
    for (; at + 1 < count && fabs(value) >= 999.5; at++)
        value /= step;
    bool whole = at == 0 && value == trunc(value);
    int decimals = whole || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return number_printf("%s %s", number_grouped(value, decimals).text, units[at]);
}

struct number number_weight(double value, enum unit unit) {
    static const char *const times[] = {"ns", "µs", "ms", "s"};
    static const char *const sizes[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    if (value == 0)
        return number_integer(0);
    if (unit == UNIT_NANOSECONDS)
        return scaled(value, 1000, times, COUNT_OF(times));
    if (unit == UNIT_BYTES)
        return scaled(value, 1024, sizes, COUNT_OF(sizes));
    if (fabs(value) < 0.01)
        return number_printf("%.2g", value);
    return number_grouped(value, value == trunc(value) ? 0 : fabs(value) < 1000 ? 2 : 1);
}

struct number number_weight_with_unit(double value, enum unit unit) {
    const char *word = unit != UNIT_SAMPLES ? "" : value == 1 ? " sample" : " samples";
    return number_printf("%s%s", number_weight(value, unit).text, word);
}

struct number number_percent(double percent) {
    if (percent > 0 && percent < 0.05)
        return number_printf("<0.1%%");
    return number_printf("%.1f%%", percent == 0 ? 0 : percent);
}
