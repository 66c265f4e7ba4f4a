#include "read/call_events.h"

#include "read/nested_tags.h"

#include <math.h>

// A close that is not on top gives every call above it a new stack, so n events can make n²/2.
enum { RESTACKS_ALLOWED = 1 << 22, RESTACKS_PER_EVENT = 8 };
enum { BATCH_LEN = 128 };

struct unpaired_open {
    uint32_t call, key;
    uint32_t outer; // the next open call with this key, as a place in `opens` from 1
    bool closed;
};

struct pairing {
    VECTOR(struct unpaired_open) opens; // a closed one stays until those above it are closed too
    struct id_map innermost;            // by key: a place in `opens` from 1
    struct id_map early_close;          // by key: a close that ended nothing, as an index from 1
    call_event_vector *events;
    double_vector *ends;
    struct call_faults *faults;
};

// A call that takes no time may be written close first. The two events are then swapped.
static bool pair_with_early_close(struct pairing *pairing, struct call_event *open, uint32_t key) {
    uint32_t early = id_map_get(&pairing->early_close, key);
    struct call_event *close = early ? &pairing->events->items[early - 1] : NULL;
    if (!close || close->time != open->time)
        return false;
    *id_map_at(&pairing->early_close, key) = 0;
    *close = *open;
    open->frame = 0;
    pairing->ends->items[open->call] = open->time;
    pairing->faults->unopened--;
    return true;
}

static void pair_open(struct pairing *pairing, struct call_event *event, bool ties_ordered) {
    uint32_t key = event->call;
    event->call = (uint32_t)pairing->ends->len;
    VECTOR_PUSH(pairing->ends, HUGE_VAL);
    if (!ties_ordered && key && pair_with_early_close(pairing, event, key))
        return;
    uint32_t *innermost = id_map_at(&pairing->innermost, key);
    VECTOR_PUSH(&pairing->opens, (struct unpaired_open){event->call, key, *innermost, false});
    *innermost = (uint32_t)pairing->opens.len;
}

static void pair_close(struct pairing *pairing, struct call_event *event) {
    uint32_t key = event->call;
    size_t place = key ? id_map_get(&pairing->innermost, key) : pairing->opens.len;
    if (!place || place > pairing->opens.len) {
        *id_map_at(&pairing->early_close, key) = (uint32_t)(event - pairing->events->items) + 1;
        event->call = 0;
        pairing->faults->unopened++;
        return;
    }
    struct unpaired_open *open = &pairing->opens.items[place - 1];
    open->closed = true;
    event->call = open->call;
    pairing->ends->items[open->call] = event->time;
    *id_map_at(&pairing->innermost, open->key) = open->outer;
    while (pairing->opens.len && VECTOR_LAST(&pairing->opens).closed)
        pairing->opens.len--;
}

void call_events_pair(call_event_vector *events, bool ties_ordered, double_vector *ends,
                      struct call_faults *faults) {
    if (events->len >= UINT32_MAX)
        memory_exhausted();
    struct pairing pairing = {.events = events, .ends = ends, .faults = faults};
    VECTOR_EXTEND(ends, 1);
    double highest = -HUGE_VAL;
    VECTOR_EACH (event, events) {
        faults->backwards += event->time < highest;
        event->time = highest = MAX(highest, event->time);
        if (event->frame)
            pair_open(&pairing, event, ties_ordered);
        else
            pair_close(&pairing, event);
    }
    vector_free(&pairing.opens);
    id_map_free(&pairing.innermost);
    id_map_free(&pairing.early_close);
}

// The open calls are a linked list, so that one can leave from the middle. Places rise towards the
// top, and place 0 is the empty stack.
struct open_call {
    const struct call_event *event;
    uint32_t below, above;
    stack_id stack;
    tag_set_id tags;
};

struct player {
    const struct call_replay *replay;
    struct builder *builder;
    struct call_faults *faults;
    VECTOR(struct open_call) calls;
    uint32_t *place_of_call;
    uint32_t top;
    uint32_t settled; // calls above this place have no stack yet, or an outdated one
    uint64_t stacks_made;
    double now;
    struct nested_tags nested_tags;
    VECTOR(struct sample) batch;
};

static stack_id settle_stack(struct player *player) {
    const struct id_map *merged = player->replay->merged;
    struct open_call *calls = player->calls.items;
    while (player->settled != player->top) {
        stack_id caller = calls[player->settled].stack;
        tag_set_id outer_tags = calls[player->settled].tags;
        player->settled = calls[player->settled].above;
        if (player->replay->tags)
            calls[player->settled].tags =
                nested_tags_join(&player->nested_tags, outer_tags,
                                 player->replay->tags[calls[player->settled].event->call]);
        frame_id frame = calls[player->settled].event->frame;
        calls[player->settled].stack = caller && merged && id_map_get(merged, frame)
                                           ? caller
                                           : builder_stack(player->builder, caller, frame);
        player->stacks_made++;
    }
    return calls[player->top].stack;
}

static void add_batch(struct player *player) {
    builder_add_all(player->builder, player->batch.items, player->batch.len);
    player->batch.len = 0;
}

static void add_sample(struct player *player, double weight, double count) {
    bool timed = player->replay->timed;
    stack_id stack = settle_stack(player);
    VECTOR_PUSH(&player->batch, (struct sample){.column = player->replay->column,
                                                .thread = player->replay->thread,
                                                .stack = stack,
                                                .tags = player->calls.items[player->top].tags,
                                                .weight = weight,
                                                .count = count,
                                                .time = player->replay->offset + player->now,
                                                .duration = timed ? weight : 0,
                                                .has_time = timed});
    if (player->batch.len == BATCH_LEN)
        add_batch(player);
}

static void advance(struct player *player, double time) {
    if (player->top && time > player->now)
        add_sample(player, time - player->now, player->replay->sampled);
    player->now = time;
}

static void open_call(struct player *player, const struct call_event *event) {
    stack_id caller = settle_stack(player);
    uint32_t place = player->top + 1;
    VECTOR_EXTEND(&player->calls, (size_t)place + 1);
    player->calls.items[place] = (struct open_call){.event = event, .below = player->top};
    player->calls.items[player->top].above = place;
    player->top = player->place_of_call[event->call] = place;
    if (settle_stack(player) != caller && !player->replay->sampled)
        add_sample(player, 0, 1);
}

static bool top_call_straddles_now(const struct player *player) {
    const struct call_event *top = player->calls.items[player->top].event;
    return top->time < player->now && player->replay->ends->items[top->call] > player->now;
}

static void close_call(struct player *player, uint32_t place) {
    struct open_call *calls = player->calls.items;
    uint32_t below = calls[place].below;
    player->settled = MIN(player->settled, below);
    if (place == player->top) {
        player->top = below;
        return;
    }
    player->faults->misnested += player->replay->ties_ordered || top_call_straddles_now(player);
    calls[below].above = calls[place].above;
    calls[calls[place].above].below = below;
}

bool call_events_replay(const struct call_replay *replay, struct builder *builder,
                        struct call_faults *faults) {
    OWNED uint32_t *places = NEW_ZEROED(uint32_t, replay->ends->len);
    struct player player = {.replay = replay,
                            .builder = builder,
                            .faults = faults,
                            .place_of_call = places,
                            .nested_tags = {.table = &builder->profile->tag_sets}};
    VECTOR_EXTEND(&player.calls, 1);
    builder_set_count_kind(builder, replay->column, replay->sampled ? COUNT_ENTRIES : COUNT_CALLS);
    uint64_t allowed = RESTACKS_PER_EVENT * (uint64_t)replay->events->len + RESTACKS_ALLOWED;
    player.stacks_made = faults->restacked;
    for (size_t i = 0; i < replay->events->len && player.stacks_made <= allowed; i++) {
        const struct call_event *event = &replay->events->items[i];
        advance(&player, event->time);
        if (event->frame)
            open_call(&player, event);
        else if (event->call)
            close_call(&player, places[event->call]);
    }
    advance(&player, fmax(player.now, replay->end));
    add_batch(&player);
    for (uint32_t place = player.top; place; place = player.calls.items[place].below)
        faults->unclosed++;
    vector_free(&player.calls);
    vector_free(&player.batch);
    nested_tags_free(&player.nested_tags);
    faults->restacked = player.stacks_made - MIN(player.stacks_made, allowed - RESTACKS_ALLOWED);
    return player.stacks_made <= allowed ||
           error_set(builder->err, STATUS_BAD_INPUT,
                     "%s: its calls overlap too much to be read as stacks (%" PRIu64
                     " end before the calls that they made)",
                     profile_string(builder->profile, builder_source(builder)->path),
                     faults->misnested);
}

void call_faults_warn(const struct call_faults *faults, struct builder *builder, weight_id column) {
    if (faults->misnested)
        builder_warn_of(builder, column, "misnested-events",
                        "closes of a frame that was not on top of the stack: %" PRIu64
                        "; each ended the innermost open instance of its frame alone",
                        faults->misnested);
    if (faults->unopened)
        builder_warn_of(builder, column, "unopened-frames",
                        "closes of a frame that was not open: %" PRIu64 "; they were ignored",
                        faults->unopened);
    if (faults->unclosed)
        builder_warn_of(builder, column, "unclosed-frames",
                        "frames that were never closed: %" PRIu64
                        "; they count until the end of their thread",
                        faults->unclosed);
    if (faults->backwards)
        builder_warn_of(builder, column, "unordered-events",
                        "events that go back in time: %" PRIu64
                        "; each was moved up to the event before it",
                        faults->backwards);
}
