// A function's weight by source line, with the text of those lines and of the ones around them.
#pragma once

#include "analysis/annotate/source_files.h"
#include "select/subset.h"

enum { ANNOTATION_CONTEXT = 3 };

struct annotation_options {
    const string_vector *source_paths; // --source-path
    const struct source_maps *source_maps;
    size_t context; // lines before and after each hot one; SIZE_MAX is all
    size_t top;     // how many lines with weight to keep; 0 is all
};

struct annotated_line {
    const char *file;                 // as recorded; "" if unknown
    const struct source_file *source; // never NULL
    uint32_t line;                    // 0 stands for all the weight that has no line
    double self, total;               // the total includes callees, inlined or not
    struct text text;   // raw, so show it through source_line_display; `data` is NULL if unknown
    bool follows_gap;   // lines are left out between the row before, of the same file, and this one
    bool is_hottest;    // by total, in at most one row
    bool is_beyond_top; // it is listed only because it is near another
};

struct annotation {
    function_id function;
    double self, total;
    // By file, the defining one first, and then by line. Weight without a line comes last. The self
    // weights, with `omitted_self`, add up to the function's.
    VECTOR(struct annotated_line) lines;
    bool has_lines;       // some weight has a line
    size_t omitted_count; // lines with weight that `top` left out
    double omitted_self;
    struct warnings warnings; // about missing lines, and missing or changed sources
    struct source_files sources;
    struct arena text;
};

// The profile should have been read with `need_lines`. It and the source paths must outlive the
// result.
struct annotation annotation_compute(const struct subset *subset, function_id function,
                                     const struct annotation_options *options);
void annotation_free(struct annotation *annotation);
