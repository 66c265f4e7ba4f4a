// The text of docs/agents.md, which cmake/guide.cmake embeds.
#pragma once

#include "base/text.h"

extern const struct text guide_text;
