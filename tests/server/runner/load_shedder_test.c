#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "server/runner/load_shedder.h"

static const double PERIOD = 1.0 / 60;

Test(load_shedder, a_world_that_merely_misses_its_rate_is_left_alone)
{
    LoadShedder shedder = {0};
    for (int tick = 0; tick < 1000; tick++)
        cr_assert_not(load_shedder_observe(&shedder, 2 * PERIOD, PERIOD));
}

Test(load_shedder, a_slow_step_now_and_then_is_forgiven_and_a_run_of_them_is_not)
{
    LoadShedder shedder = {0};
    for (int tick = 0; tick < 1000; tick++)
        cr_assert_not(load_shedder_observe(&shedder, tick % 60 == 0 ? 0.3 : 0.001, PERIOD));
    cr_assert_not(load_shedder_observe(&shedder, 0.3, PERIOD));
    cr_assert(load_shedder_observe(&shedder, 0.3, PERIOD));
}

static History *history;
static Outcome outcome;

// A floor with `own` balls of the scene's on it.
static void load(const char *cap, int own)
{
    char scene[512];
    (void)snprintf(
        scene, sizeof scene,
        "{%s \"bodies\": [{\"motion\": \"static\", \"shape\": {\"type\": \"plane\"}}, {\"shape\": {\"type\": "
        "\"sphere\", \"radius\": 0.5}, \"position\": [0, 0.5, 0], \"repeat\": {\"count\": [%d, 1, 1], "
        "\"step\": [2, 0, 0]}}]}",
        cap, own);
    carom_error error = {0};
    Simulation *simulation =
        simulation_load(scene, strlen(scene), ENCODING_JSON, &(SimulationOptions){.limits = WIDEST_LIMITS}, &error);
    cr_assert(simulation, "%s", error.message);
    history = history_create(simulation, 1 << 20);
}

// A row of balls at that height.
static void spawn(uint32_t client, int count, double height)
{
    char text[256];
    (void)snprintf(
        text, sizeof text,
        "{\"op\": \"spawn\", \"bodies\": [{\"shape\": {\"type\": \"sphere\", \"radius\": 0.5}, \"position\": "
        "[0, %g, %u], \"repeat\": {\"count\": [%d, 1, 1], \"step\": [2, 0, 0]}}]}",
        height, 2 * client, count);
    Operation *operation = operation_read(text, strlen(text), ENCODING_JSON, (Actor){client, ROLE_PLAY});
    history_apply(history, operation, NULL, &outcome);
    cr_assert_eq(operation_error(operation)->code, CAROM_OK, "%s", operation_error(operation)->message);
    operation_destroy(operation);
}

static size_t step_and_shed(Blame *blame)
{
    cr_assert(history_step(history, NULL, &outcome));
    size_t before = simulation_get_status(history_simulation(history)).bodies;
    size_t count = load_shedder_shed(&(LoadShedder){.slow_seconds = 2}, history, &outcome, blame);
    cr_assert_eq(simulation_get_status(history_simulation(history)).bodies, before - count);
    return count;
}

static void unload(void)
{
    outcome_clear(&outcome);
    history_destroy(history);
}

Test(load_shedder, only_the_touching_things_of_the_heaviest_owner_go, .fini = unload)
{
    load("\"max_spawned\": 100,", 2);
    spawn(1, 3, 0.5);
    spawn(2, 7, 0.5);
    spawn(2, 4, 50);
    spawn(3, 30, 50);
    Blame blame = {0};
    cr_assert_eq(step_and_shed(&blame), 7);
    cr_assert(blame.client == 2 && blame.seconds == 2);
}

Test(load_shedder, nothing_goes_when_the_scene_itself_is_the_load, .fini = unload)
{
    load("\"max_spawned\": 100,", 100);
    spawn(1, 3, 0.5);
    Blame blame = {0};
    cr_assert_eq(step_and_shed(&blame), 0);
    cr_assert_eq(blame.client, 0);
}

Test(load_shedder, nothing_goes_from_a_world_with_no_cap, .fini = unload)
{
    load("", 2);
    spawn(1, 50, 0.5);
    cr_assert_eq(step_and_shed(&(Blame){0}), 0);
}
