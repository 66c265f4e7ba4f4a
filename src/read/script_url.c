#include "read/script_url.h"

#include "names/url.h"

string_id script_url_file(struct builder *builder, struct text url) {
    LOCAL_BUFFER(path);
    return builder_string(builder, url_as_file(url, &path));
}
