// What Debian's static libraries call, and glibc 2.28 lacks.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Hidden, so that libraries loaded later get glibc's own.
// NOLINTNEXTLINE(readability-redundant-declaration): only a newer glibc declares it
__attribute__((visibility("hidden"))) void arc4random_buf(void *bytes, size_t len);

// Expat salts its hash tables with a few bytes of this. glibc's also aborts where it has no source.
void arc4random_buf(void *bytes, size_t len) {
    if (getentropy(bytes, len) == 0)
        return;
    perror("profq: getentropy");
    abort();
}
