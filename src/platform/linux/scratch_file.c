#include "platform/scratch_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

int scratch_file_on_disk(void) {
    const char *folder = getenv("TMPDIR");
    return open(folder && *folder ? folder : "/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
}

int scratch_file_in_memory(void) {
    return memfd_create("profq", MFD_CLOEXEC);
}
