// Downloads from the servers in DEBUGINFOD_URLS. The library and all that it links are loaded only
// when the user asks for it.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct debuginfod;

enum debuginfod_kind { DEBUGINFOD_DEBUG_FILE, DEBUGINFOD_EXECUTABLE };

// Fails if no server is named or libdebuginfod is not installed.
struct debuginfod *debuginfod_open(struct error *err);
void debuginfod_drop(struct debuginfod **servers); // *servers may be NULL

// Appends the path of the cached copy. False if no server has the file.
bool debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind, const char *build_id,
                      struct buffer *path);
