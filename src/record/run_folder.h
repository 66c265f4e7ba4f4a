// Where the profiles of a series of runs go. A zeroed one is closed.
#pragma once

#include "base/error.h"

struct run_folder {
    // Both are absolute, since a command may change its folder.
    char *scratch; // temporary
    char *kept;    // NULL unless the user named one
};

// Makes `keep`, which may be NULL, and refuses one that holds earlier runs.
bool run_folder_open(struct run_folder *folder, const char *keep, struct error *err);
// Removes the scratch folder, with whatever the commands put there.
void run_folder_close(struct run_folder *folder);
