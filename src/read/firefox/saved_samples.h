// Adds the samples of a file that profq wrote, with the weights that they had before.
#pragma once

#include "read/firefox/stacks.h"

// What an offered weight is made of.
struct saved_offer {
    size_t weight; // its place in the extension
    enum extension_amount amount;
};

struct saved_offers {
    // Three more may be made of the first weight's columns.
    struct saved_offer list[EXTENSION_WEIGHTS_MAX + 3];
};

// Offers the weights, and passes on the warnings.
bool saved_samples_begin(struct builder *builder, const struct extension *extension,
                         struct saved_offers *offers);
// The context's `own` is the thread. `stacks` maps its stack indexes.
bool saved_samples_add(const struct stack_context *context, const u32_vector *stacks,
                       const struct saved_offers *offers);
