#include <criterion/criterion.h>

#include "server/rooms/tick_clock.h"

// Steps as a room does, each timer 1 ms late, and returns the ticks done in 60 s.
static uint64_t run_a_minute(TickClock *tick_clock, double step_seconds)
{
    uint64_t ticks = 0;
    double now = 0;
    tick_clock_set_rate(tick_clock, 60, now);
    while (now < 60) {
        if (tick_clock_owed(tick_clock, now) == 0)
            now = tick_clock_due_at(tick_clock, 0) + 0.001;
        now += step_seconds;
        tick_clock_advance(tick_clock, 1, true, now);
        ticks++;
    }
    return ticks;
}

Test(tick_clock, lateness_does_not_add_up)
{
    TickClock tick_clock = {0};
    cr_assert_eq(run_a_minute(&tick_clock, 0.005), 3600);
    cr_assert_eq(tick_clock.overloaded_until, 0);
}

Test(tick_clock, an_overloaded_world_gives_up_time_and_says_so)
{
    TickClock tick_clock = {0};
    cr_assert_eq(run_a_minute(&tick_clock, 0.05), 1200);
    cr_assert_gt(tick_clock.overloaded_until, 60);
    cr_assert_lt(tick_clock_lag(&tick_clock, 60), 1);
}

Test(tick_clock, a_sleeping_world_keeps_all_its_ticks)
{
    TickClock tick_clock = {0};
    tick_clock_set_rate(&tick_clock, 60, 0);
    tick_clock_advance(&tick_clock, 100, false, 10.001);
    cr_assert_eq(tick_clock_owed(&tick_clock, 10.001), 500);
}

Test(tick_clock, a_pause_owes_nothing)
{
    TickClock tick_clock = {0};
    tick_clock_set_rate(&tick_clock, 60, 0);
    tick_clock_set_rate(&tick_clock, 0, 1);
    cr_assert_eq(tick_clock_owed(&tick_clock, 100), 0);
    tick_clock_set_rate(&tick_clock, 60, 100);
    cr_assert_eq(tick_clock_owed(&tick_clock, 100.02), 1);
}
