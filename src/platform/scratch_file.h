// Files without a name, which vanish when they are closed. Both functions return a descriptor for
// reading and writing, or -1 with errno set.
#pragma once

// In TMPDIR, or else in /var/tmp, since /tmp is often kept in memory.
int scratch_file_on_disk(void);
int scratch_file_in_memory(void);
