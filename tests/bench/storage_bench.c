// What a history and a store add to the steps of a scene, at its own rate: storage_bench SCENE FOLDER.
#include <math.h>
#include <stdio.h>
#include <uv.h>

#include "server/base/clock.h"
#include "server/cli/command.h"
#include "server/import/mesh_readers.h"
#include "server/storage/world_writer.h"
#include "simulation/state/snapshot.h"

enum { RATE = 60, WARM_TICKS = 3 * RATE, TICKS = 10 * RATE, SNAPSHOTS = 20, MEMORY = 64 << 20 };

static double physics_seconds(const Simulation *simulation)
{
    carom_step_stats stats = carom_world_stats(simulation_physics(simulation));
    double milliseconds = 0;
    for (size_t i = 0; i < stats.stage_count; i++)
        milliseconds += stats.stages[i].milliseconds;
    return milliseconds / 1000;
}

// All that a tick takes beyond the stages of its step counts as added: hashing, the journal, snapshots and the queue.
static void time_ticks(History *history, Store *store)
{
    Outcome outcome = {.silent = true};
    WorldWriter writer = {store, .name = "w"};
    double step = 0, added = 0, most_added = 0, longest = 0, first = clock_now();
    for (int tick = 0; tick < TICKS; tick++) {
        uv_sleep((unsigned)fmax(0, 1000 * (first + (double)tick / RATE - clock_now())));
        double start = clock_now();
        history_step(history, NULL, &outcome);
        world_writer_save(&writer, history, false);
        double whole = clock_now() - start, physics = physics_seconds(history_simulation(history));
        step += physics;
        added += whole - physics;
        most_added = fmax(most_added, whole - physics);
        longest = fmax(longest, whole);
    }
    printf("\"step_ms\": %g, \"added_ms\": %g, \"most_added_ms\": %g, \"longest_ms\": %g", 1000 * step / TICKS,
           1000 * added / TICKS, 1000 * most_added, 1000 * longest);
    outcome_clear(&outcome);
}

// They are all kept, as a history keeps them, so that each takes fresh memory.
static void time_snapshots(const Simulation *simulation)
{
    Snapshot *states[SNAPSHOTS];
    double start = clock_now();
    for (int i = 0; i < SNAPSHOTS; i++)
        states[i] = snapshot_take(simulation);
    printf("\"snapshot_ms\": %g, \"snapshot_bytes\": %zu", 1000 * (clock_now() - start) / SNAPSHOTS, states[0]->bytes);
    for (int i = 0; i < SNAPSHOTS; i++)
        snapshot_release(states[i]);
}

int main(int count, char **words)
{
    if (count != 3)
        return STATUS_WRONG_CALL;
    carom_error error;
    Simulation *simulation = simulation_load_file(
        words[1], &(SimulationOptions){.limits = WIDEST_LIMITS, .mesh_readers = &mesh_readers}, &error);
    Store *store = simulation ? store_open(&(StoreOptions){words[2], .history_size = MEMORY}, &error) : NULL;
    if (!store)
        return complain_of_input(words[1], &error);
    Outcome outcome = {.silent = true};
    History *history = history_create(simulation, MEMORY);
    for (int tick = 0; tick < WARM_TICKS; tick++)
        history_step(history, NULL, &outcome);
    outcome_clear(&outcome);
    printf("{");
    time_ticks(history, store);
    printf(", ");
    time_snapshots(simulation);
    printf("}\n");
    history_destroy(history);
    return store_close(store) ? STATUS_OK : STATUS_BAD_INPUT;
}
