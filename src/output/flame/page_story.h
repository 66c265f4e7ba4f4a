// The part of a page's JSON that only the page of one profile has: findings, the time strip, source
// lines, and the words of its commands.
#pragma once

#include "output/flame/page_data.h"

// Both write members into the open object.
void page_story_write(struct data_writer *writer);
void page_story_write_weight(struct data_writer *writer, const struct page_weight *weight);
