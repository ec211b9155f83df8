// A world's rules as a program, and the calls of their hooks that are due. The simulation knows no language: its host
// lends it an engine. Without one the rules are kept but not run, which is all that a replay needs.
#pragma once

#include "simulation/scene/rules_schema.h"
#include "simulation/state/players.h"

typedef struct Simulation Simulation;

typedef enum {
    HOOK_START,
    HOOK_TICK,
    HOOK_JOIN,
    HOOK_LEAVE,
    HOOK_INPUT,
    HOOK_MESSAGE,
    HOOK_EVENT,
    HOOK_TIMER, // any function, by its name
} RulesHook;

// The functions of the hooks before HOOK_TIMER.
extern const char *const hook_names[];

// An engine's own record starts with this one.
typedef struct {
    uint32_t hooks;      // a bit for each that the source defines
    StateTree *defaults; // what its top level put in `world.state`
} RulesProgram;

struct HookCall;

typedef struct {
    // Runs the source's top level. Returns NULL on failure.
    RulesProgram *(*compile)(RulesSource *source, carom_error *error);

    // A program keeps nothing from one call to the next.
    bool (*call)(RulesProgram *program, struct HookCall *call, carom_error *error);
    void (*destroy)(RulesProgram *program);
} RulesEngine;

typedef struct {
    RulesHook hook;
    uint32_t resets; // the simulation's count; a later reset makes the call moot
    Identity player;
    Input input;    // of HOOK_INPUT
    Buffer message; // the data of HOOK_MESSAGE, in MessagePack
    size_t notice;  // the index of that message in its outcome, if that is not silent
} QueuedCall;

// None of this is state.
typedef struct {
    const RulesEngine *engine;
    uint64_t seed;         // of the random numbers, unless the rules give one; below 2^53
    RulesSource *source;   // that `program` was compiled from
    RulesProgram *program; // NULL if that failed
    ARRAY(QueuedCall) queue;
} RulesHost;

bool has_rules(const Simulation *simulation);

// Takes the references over, in place of the world's own.
void rules_replace(Simulation *simulation, Rules rules);

// Compiles the source, unless it was the last to be compiled. After a failure the program stays as it was.
bool rules_compile(Simulation *simulation, RulesSource *source, carom_error *error);

// Whether the rules run here, and define that hook.
bool rules_define(const Simulation *simulation, RulesHook hook);

// Queues the call of a player's hook, for the caller to fill in the rest. Returns NULL if no rules would hear it.
QueuedCall *rules_notify(Simulation *simulation, RulesHook hook, const Player *player);

// Drops the calls from index `count` on.
void rules_truncate_queue(Simulation *simulation, size_t count);

void rules_host_free(Simulation *simulation);
