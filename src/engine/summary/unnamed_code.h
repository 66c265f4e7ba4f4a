// Code without names has a function for each address, and so is never heavy in a ranking.
#pragma once

#include "engine/ranking.h"

// The ranking of functions that `question` gives, but with one row for the unnamed addresses of
// each library: that of `other_functions` + 1 of them. Zeroed if it would be the same.
struct ranking unnamed_code_join(const struct query *query, const struct ranking *functions,
                                 struct ranking_question question);
