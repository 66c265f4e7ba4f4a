// Numbers as text, the same in every locale. Use as printf("%s", number_exact(x).text).
#pragma once

#include "model/weight.h"

struct number {
    char text[48];
};

struct number number_integer(int64_t value);
// For programs: whole numbers in full, others to 15 digits, which hides the error of summing.
struct number number_exact(double value);
// "1,234.5": with commas, and `decimals` places.
struct number number_grouped(double value, int decimals);
// For people: "1,234", "12.5 ms" or "3.20 MiB".
struct number number_weight(double value, enum unit unit);
// The same, but "1,234 samples".
struct number number_weight_with_unit(double value, enum unit unit);
// "12.3%". A share that is small but not nothing is "<0.1%".
struct number number_percent(double percent);
