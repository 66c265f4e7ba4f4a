#include "record/run_folder.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS_MAX = 16 };

// They would be overwritten, or later pass for runs of this series.
static bool check_earlier_runs(const char *keep, struct error *err) {
    DIR *listing = opendir(keep);
    if (!listing)
        return error_set(err, STATUS_NO_RESOURCE, "%s: cannot be opened: %s", keep,
                         strerror(errno));
    const struct dirent *entry = readdir(listing);
    while (entry && fnmatch("before-[0-9]*", entry->d_name, 0) != 0 &&
           fnmatch("after-[0-9]*", entry->d_name, 0) != 0)
        entry = readdir(listing);
    bool is_clear = !entry || error_set(err, STATUS_USAGE,
                                        "--keep %s: it holds earlier runs, such as %s; remove "
                                        "them, or name another folder",
                                        keep, entry->d_name);
    closedir(listing);
    return is_clear;
}

static bool open_kept(struct run_folder *folder, const char *keep, struct error *err) {
    if ((mkdir(keep, ACCESSPERMS) != 0 && errno != EEXIST) || access(keep, W_OK) != 0 ||
        !(folder->kept = realpath(keep, NULL)))
        return error_set(err, STATUS_NO_RESOURCE, "%s: cannot be written: %s", keep,
                         strerror(errno));
    return check_earlier_runs(keep, err);
}

bool run_folder_open(struct run_folder *folder, const char *keep, struct error *err) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    LOCAL_BUFFER(name);
    buffer_printf(&name, "%s/profq-XXXXXX", parent);
    if (!mkdtemp(name.data) || !(folder->scratch = realpath(name.data, NULL)))
        return error_set(err, STATUS_NO_RESOURCE, "%s: cannot make a folder there: %s; set TMPDIR",
                         parent, strerror(errno));
    return !keep || open_kept(folder, keep, err);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void run_folder_close(struct run_folder *folder) {
    if (folder->scratch)
        nftw(folder->scratch, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(folder->scratch);
    free(folder->kept);
    *folder = (struct run_folder){0};
}
