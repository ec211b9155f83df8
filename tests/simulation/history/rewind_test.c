#include "simulation/fixture.h"
#include "simulation/history/history_internal.h"

// It never sleeps, so that every tick has a hash of its own.
static const char SPINNER[] = "{'bodies': [" FLOOR ", {'name': 'toy', 'position': [0,3,0], " BALL "},"
                              "{'motion': 'kinematic', 'position': [9,9,9], 'angular_velocity': [0,1,0], " BALL "}]}";

static void open_spinner(void)
{
    open_world(SPINNER);
}

TestSuite(rewind, .init = open_spinner, .fini = close_world);

static void rewind_to(uint64_t tick, const char *more)
{
    cr_assert_eq(number_at(expect_ok(ADMIN, json("{'op': 'rewind', 'tick': %d%s}", (int)tick, more)), "tick"), tick);
}

static size_t count_holds(void)
{
    size_t count = 0;
    simulation_holds(history_simulation(tested), &count);
    return count;
}

Test(rewind, a_tick_comes_back_as_it_was_first_reached_with_its_id_counter)
{
    advance(70);
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'name': 'kept', " BALL "}]}");
    advance(50);
    const char *then = text_at(current_scene(), "");
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'name': 'undone', " BALL "}]}");
    expect_ok(ADMIN, "{'op': 'configure', 'paused': true, 'gravity': [0,0,0]}");
    advance(100);
    rewind_to(120, "");
    cr_assert_eq(happened.notices.items[happened.notices.count - 1].type, NOTICE_AFRESH);
    cr_assert_str_eq(text_at(current_scene(), ""), then);
    cr_assert(simulation_get_status(history_simulation(tested)).paused);
    expect_error(ADMIN, "{'op': 'rewind', 'tick': 121}", "invalid", "tick");
}

Test(rewind, scrubbing_goes_both_ways_until_the_world_changes)
{
    advance(30);
    expect_ok(ALICE, "{'op': 'impulse', 'body': 'toy', 'impulse': [900,0,0]}");
    advance(170);
    uint64_t end = current_hash();
    rewind_to(10, ", 'scrub': true");
    expect_ok(WATCHER, "{'op': 'ping'}");
    rewind_to(200, ", 'scrub': true");
    cr_assert_eq(current_hash(), end);
    rewind_to(10, ", 'scrub': true");
    advance(190);
    cr_assert_neq(current_hash(), end, "the impulse belongs to the future that was dropped");
}

Test(rewind, those_who_left_or_let_go_since_stay_so)
{
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'transient': true, " BALL "}]}");
    expect_ok(BOB, "{'op': 'grab', 'body': 'toy'}");
    expect_ok(ADMIN, "{'op': 'grab', 'body': 'toy'}");
    advance(20);
    history_leave(tested, ALICE.client, &happened);
    expect_ok(BOB, "{'op': 'release'}");
    advance(20);
    rewind_to(10, "");
    cr_assert_eq(at(current_scene(), "bodies")->count, 3);
    cr_assert_eq(count_holds(), 1);
    expect_ok(ADMIN, "{'op': 'drag', 'target': [1,1,1]}");
}

Test(rewind, the_hosts_budget_outlasts_a_rewind_and_a_reset)
{
    advance(10);
    history_set_budget(tested, 777);
    advance(10);
    rewind_to(5, "");
    cr_assert_eq(carom_world_definition(simulation_physics(history_simulation(tested))).budget, 777);
    expect_ok(ADMIN, "{'op': 'reset'}");
    cr_assert_eq(carom_world_definition(simulation_physics(history_simulation(tested))).budget, 777);
    cr_assert_null(at(current_scene(), "budget"));
}

static size_t memory_in_use(void)
{
    size_t bytes = tested->timeline.journal.count;
    array_each (const Keyframe, frame, &tested->timeline.keyframes)
        bytes += frame->snapshot->bytes;
    return bytes;
}

Test(rewind, the_last_minute_stays_in_reach_within_the_cap)
{
    size_t cap = 6 * memory_in_use() + 50000;
    open_world_within(SPINNER, WIDEST_LIMITS, cap);
    advance(9000 - 3600);
    uint64_t then = current_hash();
    for (int second = 0; second < 60; second++) {
        advance(60);
        cr_assert_leq(memory_in_use(), cap + 5 * 3600,
                      "a keyframe comes, and the cap is enforced, once a minute at least");
    }
    expect_error(ADMIN, "{'op': 'rewind', 'tick': 0}", "invalid", "tick");
    rewind_to(9000 - 3600, "");
    cr_assert_eq(current_hash(), then);
}

Test(rewind, the_history_of_a_long_life_is_bounded)
{
    advance(40000);
    size_t settled = memory_in_use();
    advance(40000);
    cr_assert_leq(memory_in_use(), settled * 5 / 4);
}

Test(rewind, a_refused_operation_keeps_the_ticks_ahead_of_a_scrub)
{
    open_world("{'bodies': [{'name': 'ball', " BALL "}]}");
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{" BALL ", 'position': [5,0,0], 'transient': true}]}");
    advance(100);
    uint64_t hash = current_hash();
    history_leave(tested, ALICE.client, &happened);
    expect_ok(ADMIN, "{'op': 'rewind', 'tick': 10, 'scrub': true}");
    expect_error(BOB, "{'op': 'remove', 'body': 'nobody'}", "not_found", "body");
    expect_ok(ADMIN, "{'op': 'rewind', 'tick': 100, 'scrub': true}");
    cr_assert_eq(current_hash(), hash);
}
