// One call of a hook, which changes its world whole or not at all.
//
// Undoing takes a snapshot, whose cost grows with the world. So operations that cannot fail are put off until the hook
// ends or looks at the world again, and the hooks of one round share a snapshot.
#pragma once

#include "simulation/operations/request.h"
#include "simulation/state/snapshot.h"

// In Lua's instructions; other work is counted as what it is worth in them.
enum {
    HOOK_WORK = 2000000,         // about 10 ms
    START_WORK = 50 * HOOK_WORK, // for the top level and `on_start`, which may build a level
    ROUND_WORK = 8 * HOOK_WORK,  // for all the hooks of a round
};

// An operation that a hook made.
typedef struct {
    Buffer message; // with its meshes by digest
    MeshList meshes;
    carom_id next_id; // before it
    bool in_tick;     // the tick's script and inputs came before it
} EmittedOperation;

// Hears of each hook's operations once it has ended well.
typedef struct {
    void (*record)(void *context, const EmittedOperation *operation);
    void *context;
} RulesJournal;

// Hooks that run one after another, with nothing between them. Start with the first three members set.
typedef struct {
    Simulation *simulation;
    const RulesJournal *journal; // may be NULL
    Outcome *outcome;

    uint64_t work;
    bool is_exhausted;
    Snapshot *snapshot;              // from before `emitted`; NULL until it is needed
    ARRAY(EmittedOperation) emitted; // those of earlier hooks are done again after a failure
    ARRAY(Operation *) postponed;
    Operation *last; // whose reply the hook may be reading
} HookRound;

typedef struct HookCall {
    RulesHook hook;
    const char *function;

    // Its arguments are those of these that it has, in order.
    const Identity *player;
    const Input *input;
    const Value *argument;
    StateValue data; // a timer's argument

    HookRound *round;
    uint64_t work; // that the engine has counted
    bool said_no;  // it returned false
} HookCall;

// Runs the call. If it fails, nothing has changed, and the outcome has a report of it.
bool hook_run(HookRound *round, HookCall *call);

// Applies an operation of the simulation's own between hooks.
void hook_round_apply(HookRound *round, const Writer *message);

// Once it has none, that is reported, and its remaining hooks are to be skipped.
bool hook_round_has_work_left(HookRound *round);

void hook_round_end(HookRound *round);

// For the engine: performs an operation as an admin. The message must last until the call has ended, and the result
// lasts until the next. It has an `error` or a `reply`, and a `cost`.
const Operation *hook_perform(HookCall *call, Value *message);

// For the engine, last of all: the call stands if this `set_state`, which may be NULL, is accepted.
bool hook_commit(HookCall *call, Value *message, carom_error *error);
