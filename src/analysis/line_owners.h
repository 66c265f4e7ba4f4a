// Which function a source line is shown with. Several can share one: the instances of a template
// or macro, or a closure and the function around it.
#pragma once

#include "analysis/totals.h"

// For totals by line, whose groups `group_of` gives: sets each group's `function` to the one with
// the most weight on that line, and `other_functions` to how many more have any.
void line_owners_choose(struct totals *totals, const struct subset *subset,
                        group_function *group_of, void *context);
