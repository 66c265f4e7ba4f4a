#include "platform/child.h"

#include "base/memory.h"
#include "platform/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static int start(struct child_command command, int input, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) ||
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0))
        memory_exhausted();
    int code = posix_spawnp(child, command.arguments[0], &actions, NULL, command.arguments,
                            command.environment);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static int run(struct child_command command, int input, int output) {
    pid_t child;
    int code = start(command, input, output, &child);
    if (code)
        return code;
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status ? CHILD_FAILED : 0;
}

static int read_all(int fd, struct buffer *out) {
    char bytes[16 * 1024];
    ssize_t got;
    for (off_t at = 0; (got = pread(fd, bytes, sizeof bytes, at)) > 0; at += got)
        buffer_add(out, (struct text){bytes, (size_t)got});
    return got < 0 ? errno : 0;
}

// Files stand in for pipes, so neither side can ever wait for the other.
int child_filter(struct child_command command, struct text input, struct buffer *output) {
    int files[] = {scratch_file_in_memory(), scratch_file_in_memory()};
    int code = ENOSPC; // which a short write does not set
    ssize_t written =
        files[0] < 0 || files[1] < 0 ? -1 : pwrite(files[0], input.data, input.len, 0);
    if (written < 0)
        code = errno;
    else if ((size_t)written == input.len)
        code = run(command, files[0], files[1]);
    if (!code)
        code = read_all(files[1], output);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    return code;
}
