// The part of an annotation that knows where a function's sources may be, and when to doubt them.
#pragma once

#include "analysis/annotate/annotation.h"

void annotation_prepare_search(struct annotation *annotation, const struct profile *profile,
                               const string_vector *source_paths);

// The source that a line of the function is in. `file` is as recorded, and may be "".
const struct source_file *annotation_source(struct annotation *annotation,
                                            const struct profile *profile, const char *file);

// Adds the warnings, once the lines are there.
void annotation_check_sources(struct annotation *annotation, const struct profile *profile);
