#include "analysis/diff/critical_values.h"

#include <math.h>

enum {
    STEPS_PER_HALVING = 8,
    FREEDOM_MAX = 400, // more would hardly change the result
    BISECTIONS = 52,
};

// The chance that |t| exceeds `value`. For whole degrees of freedom it is a finite series.
static double student_tail(double value, size_t freedom) {
    double angle = atan(value / sqrt((double)freedom));
    double cosine = cos(angle);
    bool odd = freedom % 2;
    double term = odd ? cosine : 1;
    double sum = 0;
    for (size_t power = odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return 1 - (odd ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum);
}

// Bisects the arc tangent, which is bounded however heavy the tail is.
static double search(double level, size_t freedom) {
    double low = 0;
    double high = M_PI_2;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        double tail = freedom ? student_tail(tan(middle), freedom) : erfc(tan(middle) * M_SQRT1_2);
        *(tail > level ? &low : &high) = middle;
    }
    return tan(high);
}

// A freedom of 0 is the normal distribution.
static double look_up(struct critical_values *values, size_t freedom, double level) {
    size_t step = (size_t)ceil(-log2(level) * STEPS_PER_HALVING);
    VECTOR_EXTEND(&values->by_freedom, freedom + 1);
    double_vector *known = &values->by_freedom.items[freedom];
    VECTOR_EXTEND(known, step + 1);
    if (known->items[step] == 0)
        known->items[step] = search(exp2(-(double)step / STEPS_PER_HALVING), freedom);
    return known->items[step];
}

// Between whole degrees, the logarithm of the value is nearly linear in their reciprocal.
double critical_value(struct critical_values *values, double freedom, double level) {
    if (isinf(freedom))
        return look_up(values, 0, level);
    freedom = fmin(freedom, FREEDOM_MAX);
    double whole = floor(freedom);
    double below = look_up(values, (size_t)whole, level);
    double above = look_up(values, (size_t)whole + 1, level);
    return below * pow(above / below, (freedom - whole) * (whole + 1) / freedom);
}

void critical_values_free(struct critical_values *values) {
    VECTOR_EACH (known, &values->by_freedom) {
        vector_free(known);
    }
    vector_free(&values->by_freedom);
}
