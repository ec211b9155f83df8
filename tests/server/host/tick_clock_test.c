#include <criterion/criterion.h>

#include "server/host/tick_clock.h"

// Steps as a room does, each timer 1 ms late, and returns the ticks done in 60 s.
static uint64_t run_a_minute(tick_clock *timing, double step_seconds)
{
    uint64_t ticks = 0;
    double now = 0;
    tick_clock_set_rate(timing, 60, now);
    while (now < 60) {
        if (tick_clock_owed(timing, now) == 0)
            now = tick_clock_due_at(timing, 0) + 0.001;
        now += step_seconds;
        tick_clock_advance(timing, 1, true, now);
        ticks++;
    }
    return ticks;
}

Test(tick_clock, lateness_does_not_add_up)
{
    tick_clock timing = {0};
    cr_assert_eq(run_a_minute(&timing, 0.005), 3600);
    cr_assert_eq(timing.overloaded_until, 0);
}

Test(tick_clock, an_overloaded_world_gives_up_time_and_says_so)
{
    tick_clock timing = {0};
    cr_assert_eq(run_a_minute(&timing, 0.05), 1200);
    cr_assert_gt(timing.overloaded_until, 60);
    cr_assert_lt(tick_clock_lag(&timing, 60), 1);
}

Test(tick_clock, a_sleeping_world_keeps_all_its_ticks)
{
    tick_clock timing = {0};
    tick_clock_set_rate(&timing, 60, 0);
    tick_clock_advance(&timing, 100, false, 10.001);
    cr_assert_eq(tick_clock_owed(&timing, 10.001), 500);
}

Test(tick_clock, a_pause_owes_nothing)
{
    tick_clock timing = {0};
    tick_clock_set_rate(&timing, 60, 0);
    tick_clock_set_rate(&timing, 0, 1);
    cr_assert_eq(tick_clock_owed(&timing, 100), 0);
    tick_clock_set_rate(&timing, 60, 100);
    cr_assert_eq(tick_clock_owed(&timing, 100.02), 1);
}
