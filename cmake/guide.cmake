# Turns the guide for agents into a C file. A change to the guide runs CMake again.
set(guide ${PROJECT_SOURCE_DIR}/docs/agents.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guide})
file(READ ${guide} guide_hex HEX)
string(REGEX REPLACE "[0-9a-f][0-9a-f]" "0x\\0," guide_bytes "${guide_hex}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/guide_text.c CONTENT [[
#include "cli/guide.h"
static const unsigned char bytes[] = {${guide_bytes}};
const struct text guide_text = {(const char *)bytes, sizeof bytes};
]])
target_sources(profq_core PRIVATE ${PROJECT_BINARY_DIR}/guide_text.c)
