#include <criterion/criterion.h>
#include <math.h>

#include "server/runner/governor.h"

static size_t awake = 100;

// A world that would use `wanted` tests a tick, at 20 ns each, beside a fixed cost. Returns its last step's seconds.
static double run(Governor *governor, double fixed, uint64_t wanted, int ticks)
{
    double seconds = 0;
    for (int i = 0; i < ticks; i++) {
        uint64_t tests = wanted < governor->budget ? wanted : governor->budget;
        seconds = fixed + 20e-9 * (double)tests;
        governor_observe(governor, seconds, &(carom_step_stats){.awake = awake, .volume_tests = tests});
    }
    return seconds;
}

Test(governor, an_overloaded_world_gets_back_to_its_rate_within_a_second_of_ticks)
{
    Governor governor = governor_start(0, 60);
    double seconds = run(&governor, 0.004, 3000000, 60);
    cr_assert_lt(seconds, 1.0 / 60);
    cr_assert_gt(seconds, 0.4 / 60, "and uses the time that it has");
}

Test(governor, the_budget_returns_when_the_load_goes_but_not_past_the_scenes_own)
{
    Governor governor = governor_start(2000000, 60);
    run(&governor, 0.004, 3000000, 60);
    cr_assert_lt(governor.budget, 2000000);
    run(&governor, 0.004, 1000, 600);
    cr_assert_eq(governor.budget, 2000000);
}

Test(governor, overload_from_anything_but_meshes_leaves_the_budget_alone)
{
    Governor governor = governor_start(500000, 60);
    run(&governor, 0.1, 100, 600);
    cr_assert_eq(governor.budget, 500000);
}

Test(governor, a_hopeless_overload_leaves_each_body_its_share_however_many_they_are)
{
    Governor governor = governor_start(0, 60);
    awake = 1000;
    run(&governor, 0.1, 3000000, 600);
    uint64_t least = governor.budget;
    cr_assert_lt(least, 300000);
    awake = 4000;
    run(&governor, 0.1, 3000000, 600);
    cr_assert_eq(governor.budget, 4 * least);
}
