// A world with all that a scene adds to the physics: names, colours, data, access, meshes, a script and limits.
// It has no sockets, threads or clock. One thread at a time may use it; `operation_prepare` is the exception.
#pragma once

#include "carom/world.h"
#include "simulation/scene/limits.h"
#include "simulation/scene/mesh_readers.h"
#include "simulation/scene/player_settings.h"
#include "simulation/state/access.h"
#include "simulation/state/holds.h"
#include "simulation/state/outcome.h"
#include "simulation/state/players.h"
#include "simulation/state/rules_state.h"
#include "simulation/state/total_size.h"

typedef struct {
    WorldLimits limits;
    const char *simd;   // as in carom_world_def; it must outlive the simulation
    const char *folder; // where a mesh's `file` is sought; NULL refuses files, as for a scene from the network
    bool single_use;    // the caller never resets, so the scene as loaded need not be kept
    const MeshReaders *mesh_readers; // must outlive the simulation; NULL refuses files
    TotalSize *total_size; // shared with the host's other worlds, and must outlive the simulation; may be NULL
    const RulesEngine *rules_engine; // must outlive the simulation; NULL keeps rules, but does not run them
    Value *more_script;              // a list of entries that follow those of a scene file's script; may be NULL
    uint64_t rules_seed;             // of their random numbers, unless they give one; below 2^53
} SimulationOptions;

// Reads, checks and builds a scene, which can take a while. Returns NULL on failure.
Simulation *simulation_load(const void *bytes, size_t size, Encoding format, const SimulationOptions *options,
                            carom_error *error);

// The same from a JSON file, or standard input for "-". Its meshes are sought beside it.
Simulation *simulation_load_file(const char *path, const SimulationOptions *options, carom_error *error);

void simulation_destroy(Simulation *simulation);

// Whether both were loaded from the same scene, with the same meshes.
bool simulation_same_scene(const Simulation *a, const Simulation *b);

// The physics, for reading. The pointer is valid until the next operation or step, since a reset replaces it.
const carom_world *simulation_physics(const Simulation *simulation);

typedef struct {
    uint64_t tick;
    double time;  // s
    double rate;  // ticks a simulated second
    double speed; // simulated seconds a second
    bool paused;
    uint64_t budget; // the scene's own, or 0
    size_t bodies, joints, soft, players;
    uint64_t next_script_tick; // the script, a hook or an input is next due when the clock stands here; or UINT64_MAX
} SimulationStatus;

SimulationStatus simulation_get_status(const Simulation *simulation);

// The scene's `data` in MessagePack, for `write_encoded`; empty if it has none. It lasts until the world next changes.
const Buffer *simulation_data(const Simulation *simulation);

// The clients' grabs. The list is valid until the world next changes.
const Hold *simulation_holds(const Simulation *simulation, size_t *count);

// The table is valid until the world next changes. The settings never change.
const PlayerTable *simulation_players(const Simulation *simulation);
const PlayerSettings *simulation_player_settings(const Simulation *simulation);

// NULL if it has none.
const RulesSource *simulation_rules(const Simulation *simulation);

// `world.state`, as a map.
void simulation_write_rules_state(const Simulation *simulation, Writer *out);

// NULL if it has no name.
const char *simulation_name_of(const Simulation *simulation, carom_id id);

// 0 if nothing has that name.
carom_id simulation_id_of(const Simulation *simulation, const char *name);

// Turns contact and separate events on or off. They are off at first, as a pile makes many.
void simulation_report_contacts(Simulation *simulation, bool report);

// Runs what is due of the script and takes the inputs, unless this tick has begun already.
void simulation_begin_tick(Simulation *simulation, Outcome *outcome);

// Begins the tick and steps it, paused or not. It fails only for lack of memory. It leaves the rules out, as a journal
// holds what they did.
bool simulation_step(Simulation *simulation, carom_jobs *jobs, Outcome *outcome);

// The same with the rules, for a world that has no history.
bool simulation_step_with_rules(Simulation *simulation, carom_jobs *jobs, Outcome *outcome);

// The clients that own something and have not left, in rising order. The caller frees the list.
IdList simulation_owners(const Simulation *simulation);

// Lets go of what the client holds. At once, or for a player after the scene's `linger`, it removes its transient
// things and orphans its others. Returns whether anything changed.
bool simulation_leave(Simulation *simulation, uint32_t client, Outcome *outcome);

// The world as it stands, as a whole scene that needs no files.
void simulation_write_scene(Simulation *simulation, Writer *out);

// The same with only what the reader may see. The rules' state and random numbers are for admins alone.
void simulation_write_scene_for(Simulation *simulation, Actor reader, Writer *out);

// Writes the keys `tick`, `rate`, `paused`, `gravity`, `wind`, `data`, `players`, `meshes`, `bodies`, `joints` and
// `soft` into an open map.
void simulation_write_hello(Simulation *simulation, Writer *out);

// The same without the last four.
void simulation_write_hello_start(const Simulation *simulation, Writer *out);
