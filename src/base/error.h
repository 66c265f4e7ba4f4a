// An error is a value: a function fills one and returns false, and only the command line prints it.
#pragma once

#include "base/common.h"

#include <stdarg.h>

// The values are the exit codes.
enum status {
    STATUS_OK = 0,
    STATUS_GATE_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_BAD_INPUT = 3,
    STATUS_NO_RESOURCE = 4,    // output could not be written, or memory ran out
    STATUS_COMMAND_FAILED = 5, // one that profq ran could not start, or failed
};

// Starts another line of a message. A plain newline may come from a profile, so it is escaped.
// This byte is in no valid UTF-8, and the tab keeps stray ones from passing for it.
#define ERROR_NEW_LINE "\xFF\t"

struct error {
    enum status status;
    char message[2048]; // may quote a profile, so it is escaped when printed
};

// The first error wins, since later ones are its consequences. Always returns false.
bool error_set(struct error *err, enum status status, const char *format, ...) PRINTF_LIKE(3, 4);

// For bad input: "PATH: byte N: ...".
bool error_set_at(struct error *err, const char *path, uint64_t offset, const char *format, ...)
    PRINTF_LIKE(4, 5);
bool error_vset_at(struct error *err, const char *path, uint64_t offset, const char *format,
                   va_list arguments) PRINTF_LIKE(4, 0);

// Adds to the message of an error that is already set. Always returns false.
bool error_append(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_is_set(const struct error *err) {
    return err->status != STATUS_OK;
}
