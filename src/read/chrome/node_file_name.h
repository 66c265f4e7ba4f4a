// Node writes a file for each thread, and says only in its name which one it is of.
#pragma once

#include "read/builder.h"

// The thread of a file named like CPU.DATE.TIME.PID.THREAD.SEQUENCE.cpuprofile, else 0.
thread_id node_file_thread(struct builder *builder);
