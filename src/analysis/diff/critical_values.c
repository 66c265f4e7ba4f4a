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

double critical_value(struct critical_values *values, double level) {
    size_t step = (size_t)ceil(-log2(level) * STEPS_PER_HALVING);
    VECTOR_EXTEND(&values->known, step + 1);
    double *value = &values->known.items[step];
    if (*value == 0)
        *value = search(exp2(-(double)step / STEPS_PER_HALVING), MIN(values->freedom, FREEDOM_MAX));
    return *value;
}

void critical_values_free(struct critical_values *values) {
    vector_free(&values->known);
}
