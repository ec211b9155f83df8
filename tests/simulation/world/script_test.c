#include "simulation/fixture.h"

TestSuite(script, .fini = close_world);

static const char *reply_ticks(void)
{
    const char *ticks = "";
    for (size_t i = 0; i < happened.script_replies.count; i++)
        ticks = json("%s %s", ticks, text_at(script_reply_at(i), "tick"));
    return ticks;
}

Test(script, an_entry_runs_before_the_first_tick_at_or_after_its_time)
{
    open_world("{'script': [{'op': 'ping', 'time': 0.11}, {'op': 'ping', 'time': 0}, {'op': 'ping', 'time': 0.1}]}");
    advance(20);
    cr_assert_str_eq(reply_ticks(), " 0 6 7");
}

Test(script, a_period_does_not_drift_and_may_be_shorter_than_a_tick)
{
    open_world("{'script': [{'op': 'ping', 'time': 0.1, 'every': 0.1}]}");
    advance(6001);
    cr_assert_eq(happened.script_replies.count, 1000);
    cr_assert_eq(number_at(script_reply_at(999), "tick"), 6000);

    open_world("{'rate': 10, 'script': [{'op': 'ping', 'time': 0, 'every': 0.05}]}");
    advance(3);
    cr_assert_str_eq(reply_ticks(), " 0 1 1 2 2");
}

Test(script, a_saved_world_does_not_run_its_past_again)
{
    open_world("{'tick': 100, 'script': [{'op': 'ping', 'time': 1}, {'op': 'ping', 'time': 0, 'every': 1}]}");
    cr_assert_eq(simulation_get_status(history_simulation(tested)).next_script_tick, 120);
    advance(100);
    cr_assert_str_eq(reply_ticks(), " 120 180");
}

Test(script, a_refused_entry_is_a_reply_and_the_rest_go_on)
{
    open_world("{'script': [{'op': 'remove', 'body': 'ghost', 'time': 0}, {'op': 'ping', 'time': 0, 'seq': 5}]}");
    advance(1);
    cr_assert_str_eq(text_at(script_reply_at(0), "path"), "'script[0].body'");
    cr_assert_str_eq(text_at(script_reply_at(1), ""), "{'type':'ok','seq':5,'tick':0}");
}

Test(script, a_reset_loops_the_scene_and_its_script)
{
    open_world("{'script': [{'op': 'spawn', 'time': 0, 'bodies': [{" BALL
               "}]}, {'op': 'reset', 'time': 0, 'every': 1}]}");
    advance(130);
    cr_assert_eq(current_tick(), 10);
    cr_assert_eq(at(current_scene(), "bodies")->count, 1);
    cr_assert_eq(history_oldest_tick(tested), 1);
}
