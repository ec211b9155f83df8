#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "server/runner/load_shedder.h"
#include "simulation/state/state.h"

static const double PERIOD = 1.0 / 60;

Test(load_shedder, a_world_that_keeps_its_rate_is_left_alone)
{
    LoadShedder shedder = {0};
    for (int tick = 0; tick < 1000; tick++)
        cr_assert_not(load_shedder_observe(&shedder, 0.75 * PERIOD, PERIOD));
}

Test(load_shedder, a_world_that_misses_its_rate_by_a_fifth_is_lightened_within_a_second)
{
    LoadShedder shedder = {0};
    int ticks = 1;
    while (ticks < 1000 && !load_shedder_observe(&shedder, 1.2 * PERIOD, PERIOD))
        ticks++;
    cr_assert_leq(ticks * 1.2 * PERIOD, 1);
}

Test(load_shedder, a_slow_step_now_and_then_is_forgiven_and_a_run_of_them_is_not)
{
    LoadShedder shedder = {0};
    for (int tick = 0; tick < 1000; tick++)
        cr_assert_not(load_shedder_observe(&shedder, tick % 60 == 0 ? 0.1 : 0.001, PERIOD));
    cr_assert_not(load_shedder_observe(&shedder, 0.1, PERIOD));
    cr_assert(load_shedder_observe(&shedder, 0.1, PERIOD));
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

// As if the step had taken `load` periods.
static size_t step_and_shed(double load, Blame *blame)
{
    cr_assert(history_step(history, NULL, &outcome));
    size_t before = simulation_get_status(history_simulation(history)).bodies;
    size_t count = load_shedder_shed(&(LoadShedder){2, load * PERIOD, PERIOD}, history, &outcome, blame);
    cr_assert_eq(simulation_get_status(history_simulation(history)).bodies, before - count);
    return count;
}

static void unload(void)
{
    outcome_clear(&outcome);
    history_destroy(history);
}

// Each ball on the floor does the same work in every phase, so its share is known however the phases' times fall.
Test(load_shedder, the_heaviest_owner_loses_as_much_as_brings_steps_to_half_a_period, .fini = unload)
{
    load("\"max_spawned\": 100,", 2);
    spawn(1, 3, 0.5);
    spawn(2, 36, 0.5);
    Blame blame = {0};
    cr_assert_eq(step_and_shed(1, &blame), 21); // of 41
    cr_assert_eq(blame.client, 2);
    cr_assert_float_eq(blame.seconds, 2 * 36 / 41.0, 1e-9);
}

Test(load_shedder, those_who_have_left_count_as_one_owner, .fini = unload)
{
    load("\"max_spawned\": 100,", 1);
    spawn(1, 10, 0.5);
    for (uint32_t client = 2; client < 12; client++) {
        spawn(client, 3, 0.5);
        history_leave(history, client, &outcome);
    }
    Blame blame = {0};
    cr_assert_eq(step_and_shed(1, &blame), 21);
    cr_assert_geq(blame.client, 2);
    cr_assert_eq(entities_account(&history_simulation(history)->entities, 1)->count, 10);
}

Test(load_shedder, nothing_goes_when_the_scene_itself_is_the_load, .fini = unload)
{
    load("\"max_spawned\": 100,", 100);
    spawn(1, 3, 0.5);
    Blame blame = {0};
    cr_assert_eq(step_and_shed(3, &blame), 0);
    cr_assert_eq(blame.client, 0);
}

Test(load_shedder, a_world_with_no_cap_loses_nothing_but_blames_the_owner, .fini = unload)
{
    load("", 2);
    spawn(1, 50, 0.5);
    Blame blame = {0};
    cr_assert_eq(step_and_shed(3, &blame), 0);
    cr_assert_eq(blame.client, 1);
}
