#include "platform/scratch_file.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int scratch_file_on_disk(void) {
    const char *folder = getenv("TMPDIR");
    LOCAL_BUFFER(path);
    buffer_printf(&path, "%s/profq-XXXXXX", folder && *folder ? folder : "/var/tmp");
    int fd = mkostemp(path.data, O_CLOEXEC);
    if (fd >= 0)
        unlink(path.data);
    return fd;
}

// macOS has no file in memory that can grow.
int scratch_file_in_memory(void) {
    return scratch_file_on_disk();
}
