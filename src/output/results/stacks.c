#include "output/results/stacks.h"

void json_put_paths(struct json_writer *json, const struct subset *subset,
                    const struct paths *paths) {
    SCOPED(vector_free) u32_vector functions = {0};
    json_put_array(json, "stacks");
    VECTOR_EACH (path, &paths->hottest) {
        subset_stack_functions(subset, path->stack, &functions);
        json_put_object(json, NULL);
        json_put_number(json, "weight", path->weight);
        json_put_array(json, "frames");
        VECTOR_EACH (function, &functions) {
            json_put_string(json, NULL, profile_function_name(subset->profile, *function));
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}
