// What 100,000 sleeping bodies add to a step of `stir`. Two worlds step in turn, so that both meet the same machine.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "carom/carom.h"
#include "server/base/clock.h"
#include "server/import/mesh_readers.h"
#include "simulation/world/simulation.h"

enum { COLUMNS = 400, ROWS = 250, WARM_TICKS = 120, TURNS = 100, TICKS_A_TURN = 10 };

static Simulation *load_stir(void)
{
    char path[4096];
    const char *folder = getenv("CAROM_SCENES");
    snprintf(path, sizeof path, "%s/stir.json", folder ? folder : ".");
    carom_error error;
    Simulation *scene = simulation_load_file(
        path, &(SimulationOptions){WIDEST_LIMITS, .single_use = true, .mesh_readers = &mesh_readers}, &error);
    if (!scene)
        fprintf(stderr, "%s: %s\n", path, error.message);
    return scene;
}

static carom_world *copy_world(const carom_world *original)
{
    carom_world_def settings = carom_world_defaults();
    carom_world *world = carom_world_create(&settings, NULL);
    carom_snapshot *snapshot = carom_snapshot_create(original);
    carom_world_restore(world, snapshot);
    carom_snapshot_destroy(snapshot);
    return world;
}

// They stand on the scene's own floor, beside its tub.
static void add_sleepers(carom_world *world)
{
    carom_shape_def cube = carom_shape_defaults(CAROM_SHAPE_BOX);
    cube.size = (carom_vector){0.5, 0.5, 0.5};
    carom_body_def def = carom_body_defaults();
    def.shape = carom_shape_create(&cube, NULL);
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            def.pose.position = (carom_vector){12 + column, 0.25, row - ROWS / 2.0};
            carom_body_create(world, &def, NULL);
        }
    carom_shape_release(def.shape);
}

static double step_for(carom_world *world, int ticks)
{
    double start = clock_now();
    for (int tick = 0; tick < ticks; tick++)
        carom_world_step(world, NULL);
    return 1000 * (clock_now() - start);
}

// The best of some rollbacks of TICKS_A_TURN.
static double time_restore(carom_world *world)
{
    carom_snapshot *snapshot = carom_snapshot_create(world);
    double best = INFINITY;
    for (int turn = 0; turn < TURNS / 10; turn++) {
        step_for(world, TICKS_A_TURN);
        double start = clock_now();
        carom_world_restore(world, snapshot);
        best = fmin(best, 1000 * (clock_now() - start));
    }
    carom_snapshot_destroy(snapshot);
    return best;
}

static void print_row(carom_world *world, double milliseconds, double alone)
{
    size_t awake = carom_world_stats(world).awake,
           asleep = carom_body_states(world, CAROM_SELECT_MOVABLE, NULL, 0) - awake;
    printf("| %zu | %zu | %.3f | %+.1f%% | %.2f |\n", awake, asleep, milliseconds / (TURNS * TICKS_A_TURN),
           100 * (milliseconds / alone - 1), time_restore(world));
}

int main(void)
{
    Simulation *scene = load_stir();
    if (!scene)
        return 1;
    carom_world *worlds[] = {copy_world(simulation_physics(scene)), copy_world(simulation_physics(scene))};
    simulation_destroy(scene);
    add_sleepers(worlds[1]);

    double milliseconds[2] = {0};
    for (int i = 0; i < 2; i++)
        step_for(worlds[i], WARM_TICKS);
    for (int turn = 0; turn < 2 * TURNS; turn++)
        milliseconds[turn % 2] += step_for(worlds[turn % 2], TICKS_A_TURN);

    puts("## Many sleeping bodies\n\n| Awake | Asleep | ms a step | Added | ms to restore a snapshot |\n| --: | --: | "
         "--: | --: | --: |");
    for (int i = 0; i < 2; i++) {
        print_row(worlds[i], milliseconds[i], milliseconds[0]);
        carom_world_destroy(worlds[i]);
    }
    return 0;
}
