// Queries that name a tick.
#include <math.h>

#include "simulation/fixture.h"

TestSuite(past, .fini = close_world, .timeout = 120);

#define RUNNER "{'gravity': [0,0,0], 'bodies': [{'name': 'runner', 'velocity': [6,0,0], " BALL "}]}"

// From z = -10 along z.
static const Value *shoot(double x, double tick)
{
    return expect_ok(WATCHER,
                     json("{'op': 'raycast', 'origin': [%.9g,0,-10], 'direction': [0,0,1], 'tick': %.9g}", x, tick));
}

static bool hits(double x, double tick)
{
    return at(shoot(x, tick), "hit")->boolean;
}

Test(past, each_query_finds_a_body_between_two_ticks)
{
    open_world(RUNNER);
    advance(90);
    for (int step = 0; step <= 16; step++) {
        double tick = 30 + 3.75 * step, x = tick / 10;
        cr_assert_float_eq(number_at(shoot(x + 0.3, tick), "distance"), 10 - 0.4, 1e-4, "at tick %g", tick);
        const Value *sweep = expect_ok(WATCHER, json("{'op': 'sweep', " BALL ", 'from': {'position': [-10,0,0]},"
                                                     " 'to': {'position': [10,0,0]}, 'tick': %g}",
                                                     tick));
        cr_assert_float_eq(number_at(sweep, "time"), (x - 1 + 10) / 20, 1e-4);
        const char *overlap = "{'op': 'overlap', " BALL ", 'position': [%g,0,0], 'tick': %g}";
        cr_assert_str_eq(text_at(expect_ok(WATCHER, json(overlap, x + 0.99, tick)), "ids"), "[1]");
        cr_assert_str_eq(text_at(expect_ok(WATCHER, json(overlap, x + 1.01, tick)), "ids"), "[]");
    }
}

Test(past, a_turning_body_is_met_at_its_angle)
{
    open_world("{'bodies': [{'motion': 'kinematic', 'angular_velocity': [0,3,0],"
               " 'shape': {'type': 'box', 'size': [8,1,0.2]}}]}");
    advance(40);
    double angle = 3 * 10.5 / 60;
    cr_assert_float_eq(number_at(shoot(1, 10.5), "distance"), 10 - tan(angle) - 0.1 / cos(angle), 1e-4);
}

Test(past, it_reaches_a_second_back_and_not_ahead)
{
    open_world(RUNNER);
    advance(100);
    cr_assert(hits(4, 40) && hits(10, 100));
    expect_error(WATCHER, "{'op': 'raycast', 'origin': [0,0,0], 'direction': [0,0,1], 'tick': 39.9}", "invalid",
                 "tick");
    expect_error(WATCHER, "{'op': 'overlap', " BALL ", 'tick': 100.1}", "invalid", "tick");
}

Test(past, a_teleport_takes_no_time_and_a_newcomer_was_not_there)
{
    open_world("{'gravity': [0,0,0], 'bodies': [{'name': 'post', 'motion': 'static', " BALL "},"
               " {'name': 'gone', 'position': [5,0,0], " BALL "}]}");
    advance(10);
    expect_ok(ADMIN, "{'op': 'set', 'body': 'post', 'position': [-7,0,0]}");
    cr_assert(hits(0, 9.9) && hits(-7, 10));
    expect_ok(ADMIN, "{'op': 'set', 'body': 'post', 'position': [-4,0,0]}");
    expect_ok(ADMIN, "{'op': 'remove', 'body': 'gone'}");
    expect_ok(ADMIN, "{'op': 'spawn', 'bodies': [{'position': [8,0,0], " BALL "}]}");
    for (int round = 0; round < 2; round++, advance(5)) {
        cr_assert(hits(0, 9.5) && !hits(-2, 9.5) && !hits(-4, 9.5) && !hits(5, 9.5) && !hits(8, 9.5));
        cr_assert(!hits(0, 10) && !hits(-7, 10) && hits(-4, 10) && hits(8, 10));
    }
}

Test(past, an_edit_that_is_undone_leaves_no_trace)
{
    open_world("{'bodies': [{'name': 'post', 'motion': 'static', " BALL "}]}");
    advance(10);
    expect_error(ADMIN,
                 "{'op': 'batch', 'ops': [{'op': 'set', 'body': 'post', 'position': [3,0,0]},"
                 " {'op': 'overlap', " BALL ", 'tick': 5}, {'op': 'remove', 'body': 'nobody'}]}",
                 "not_found", "ops[2].body");
    advance(5);
    expect_ok(ADMIN, "{'op': 'set', 'body': 'post', 'position': [6,0,0]}");
    advance(5);
    cr_assert(hits(0, 5) && hits(0, 12) && !hits(3, 12) && hits(6, 15));
}

Test(past, after_a_rewind_it_is_the_past_of_the_new_present)
{
    open_world(RUNNER);
    advance(50);
    expect_ok(ADMIN, "{'op': 'rewind', 'tick': 20}");
    expect_ok(ADMIN, "{'op': 'set', 'body': 'runner', 'velocity': [-6,0,0]}");
    advance(30);
    cr_assert(hits(1, 10) && hits(0, 40) && !hits(4, 40));
}

// The bodies fall asleep at different times, and some are woken again.
Test(past, in_a_pile_every_ray_finds_what_it_found_at_the_time)
{
    enum { TICKS = 200, BACK = 45, RAYS = 8 };
    const char *ray = "{'op': 'raycast', 'origin': [%g,9,0.1], 'direction': [0.05,-1,0]%s}", *found[TICKS][RAYS];
    open_world("{'bodies': [" FLOOR ", {'shape': {'type': 'box', 'size': [1,0.6,0.8]}, 'position': [0,0.5,0],"
               " 'repeat': {'count': [4,3,1], 'step': [1.6,0.9,0]}}],"
               " 'script': [{'time': 2, 'op': 'impulse', 'body': 3, 'impulse': [3000,4000,0]}]}");
    for (int tick = 0; tick < TICKS; tick++, advance(1)) {
        for (int i = 0; i < RAYS; i++) {
            found[tick][i] = text_at(expect_ok(WATCHER, json(ray, 0.7 * i, "")), "point");
            if (tick < BACK)
                continue;
            const Value *reply = expect_ok(WATCHER, json(ray, 0.7 * i, json(", 'tick': %d", tick - BACK)));
            cr_assert_str_eq(text_at(reply, "point"), found[tick - BACK][i], "tick %d, ray %d", tick - BACK, i);
        }
    }
}
