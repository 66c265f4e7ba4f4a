#include "platform/own_cpus.h"

#include "platform/clock.h"
#include "platform/proc.h"

#include <sched.h>
#include <unistd.h>

enum { BETWEEN_MOVES = 10 * NANOSECONDS_PER_MILLISECOND };

struct own_cpus {
    cpu_set_t allowed, current, used;
    uint64_t next_move;
};

struct own_cpus *own_cpus_new(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return NULL;
    struct own_cpus *own = NEW(struct own_cpus);
    own->allowed = own->current = allowed;
    return own;
}

void own_cpus_note_use(struct own_cpus *own, size_t cpu) {
    if (own && cpu < CPU_SETSIZE && CPU_ISSET(cpu, &own->allowed))
        CPU_SET(cpu, &own->used);
}

static void move_to(struct own_cpus *own, const cpu_set_t *cpus) {
    if (CPU_EQUAL(cpus, &own->current))
        return;
    own->current = *cpus;
    SCOPED(vector_free) thread_vector threads = {0};
    proc_list_threads((uint32_t)getpid(), &threads);
    VECTOR_EACH (thread, &threads) {
        sched_setaffinity((pid_t)thread->tid, sizeof *cpus, cpus);
    }
}

void own_cpus_give_way(struct own_cpus *own) {
    if (!own || !CPU_COUNT(&own->used) || clock_now() < own->next_move)
        return;
    cpu_set_t spare;
    CPU_XOR(&spare, &own->allowed, &own->used);
    move_to(own, CPU_COUNT(&spare) ? &spare : &own->allowed);
    CPU_ZERO(&own->used);
    own->next_move = clock_now() + BETWEEN_MOVES;
}

void own_cpus_drop(struct own_cpus **own) {
    if (*own)
        move_to(*own, &(*own)->allowed);
    memory_free(*own);
    *own = NULL;
}
