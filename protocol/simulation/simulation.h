// A world with all that a scene adds to the physics: names, colours, data, access, meshes, a script and limits.
// It has no sockets, threads or clock. One thread at a time may use it, but for `operation_prepare`.
#pragma once

#include "carom/world.h"
#include "protocol/scene/limits.h"
#include "protocol/state/access.h"
#include "protocol/state/holds.h"
#include "protocol/state/outcome.h"

typedef struct {
    world_limits limits;
    const char *simd;   // as in carom_world_def; it must outlive the simulation
    const char *folder; // where a mesh's `file` is sought; NULL refuses files, as for a scene from the network
    bool single_use;    // the caller never resets, so the scene as loaded need not be kept
} simulation_options;

// Reads, checks and builds a scene, which can take a while. Returns NULL on failure.
simulation *simulation_load(const void *bytes, size_t size, encoding format, const simulation_options *options,
                            problem *why);

// The same from a JSON file, or standard input for "-". Its meshes are sought beside it.
simulation *simulation_load_file(const char *path, const simulation_options *options, problem *why);

void simulation_destroy(simulation *world);

// Whether both were loaded from the same scene, with the same meshes.
bool simulation_same_scene(const simulation *a, const simulation *b);

// For reading states. Any operation or step may make it another pointer.
const carom_world *simulation_physics(const simulation *world);

typedef struct {
    uint64_t tick;
    double rate;
    bool paused;
    uint64_t budget; // the scene's own, or 0
    size_t bodies, joints, soft;
    uint64_t next_script_tick; // the script next runs when the clock stands here; UINT64_MAX for never
} simulation_status;

simulation_status simulation_get_status(const simulation *world);

// The scene's `data` in MessagePack, for `write_encoded`; empty if it has none. It never changes.
const buffer *simulation_data(const simulation *world);

// Who has grabbed what. The list lasts until the world next changes.
const hold *simulation_holds(const simulation *world, size_t *count);

// NULL if it has no name.
const char *simulation_name_of(const simulation *world, carom_id id);

// Contact and separate events start off, as a pile makes many.
void simulation_report_contacts(simulation *world, bool report);

// Runs what is due of the script, then one tick, paused or not. It fails only for lack of memory.
bool simulation_step(simulation *world, carom_jobs *jobs, outcome *result);

// Lets go of what the client holds, and removes what is transient of its own. Returns whether there was any.
bool simulation_leave(simulation *world, uint32_t client, outcome *result);

// The world as it stands, as a whole scene that needs no files.
void simulation_write_scene(simulation *world, writer *out);

// Writes the keys `tick`, `rate`, `paused`, `gravity`, `wind`, `data`, `meshes`, `bodies`, `joints` and `soft` into an
// open map.
void simulation_write_hello(simulation *world, writer *out);
