#include <criterion/criterion.h>
#include <math.h>

#include "server/stage/governor.h"

static size_t awake = 100;

// A world that would use `wanted` tests a tick, at 20 ns each, beside a fixed cost. Returns its last step's seconds.
static double run(governor *pace, double fixed, uint64_t wanted, int ticks)
{
    double seconds = 0;
    for (int i = 0; i < ticks; i++) {
        uint64_t tests = wanted < pace->budget ? wanted : pace->budget;
        seconds = fixed + 20e-9 * (double)tests;
        governor_observe(pace, seconds, &(carom_step_stats){.awake = awake, .volume_tests = tests});
    }
    return seconds;
}

Test(governor, an_overloaded_world_gets_back_to_its_rate_within_a_second_of_ticks)
{
    governor pace = governor_start(0, 60);
    double seconds = run(&pace, 0.004, 3000000, 60);
    cr_assert_lt(seconds, 1.0 / 60);
    cr_assert_gt(seconds, 0.4 / 60, "and uses the time that it has");
}

Test(governor, the_budget_returns_when_the_load_goes_but_not_past_the_scenes_own)
{
    governor pace = governor_start(2000000, 60);
    run(&pace, 0.004, 3000000, 60);
    cr_assert_lt(pace.budget, 2000000);
    run(&pace, 0.004, 1000, 600);
    cr_assert_eq(pace.budget, 2000000);
}

Test(governor, overload_from_anything_but_meshes_leaves_the_budget_alone)
{
    governor pace = governor_start(500000, 60);
    run(&pace, 0.1, 100, 600);
    cr_assert_eq(pace.budget, 500000);
}

Test(governor, a_hopeless_overload_leaves_each_body_its_share_however_many_they_are)
{
    governor pace = governor_start(0, 60);
    awake = 1000;
    run(&pace, 0.1, 3000000, 600);
    uint64_t least = pace.budget;
    cr_assert_lt(least, 300000);
    awake = 4000;
    run(&pace, 0.1, 3000000, 600);
    cr_assert_eq(pace.budget, 4 * least);
}
