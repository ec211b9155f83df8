#include "core/scene.h"

RIGID_SUITE(events);

// One letter an event: contact, separate, in, out.
static const char *story(void)
{
    static char letters[256];
    size_t count = 0;
    array_each (const carom_event, event, &events)
        if (event->type <= CAROM_EVENT_EXIT && count + 1 < sizeof letters)
            letters[count++] = "csio"[event->type];
    letters[count] = 0;
    return letters;
}

Test(events, a_contact_tells_where_how_fast_and_how_hard)
{
    for (SolidKind kind = BALL; kind < SOLIDS; kind++)
        for (int trial = 0; trial < 4; trial++) {
            double pace = trial & 1 ? 4 : 60, restitution = trial & 2 ? 0.5 : 0;
            start(WEIGHTLESS);
            carom_world_report_contacts(world, true);
            carom_id floor = spawn_floor(.friction = 0, .restitution = restitution);
            carom_id it = spawn(solid_shape(kind, 1), AT(2, 0.81, 3), .mass = 2, .velocity = {1, -pace, 0});
            run(0.5);
            cr_assert_eq(count_events(CAROM_EVENT_CONTACT), 1);
            const carom_event *touch = events.items;
            cr_assert(touch->a == floor && touch->b == it);
            assert_at(touch->point, XYZ(2 + 0.31 / pace, 0, 3), 0.04);
            assert_at(touch->normal, XYZ(0, 1, 0), 1e-3);
            assert_at(touch->relative_velocity, XYZ(1, -pace, 0), 0.01 * pace);
            assert_near(touch->impulse, 2 * pace * (1 + restitution), 0.2 * pace);
        }
}

Test(events, each_bounce_begins_and_ends_once_and_rolling_is_silent)
{
    start();
    carom_world_report_contacts(world, true);
    spawn_floor();
    // It lands at 6, 3, 1.5 and 0.75 m/s, and the last is under the threshold.
    spawn(ball(0.5), AT(0, 0.5 + 18 / GRAVITY, 0), .velocity = {3, 0, 0}, .restitution = 0.5);
    run(5);
    cr_assert_str_eq(story(), "cscscsc");
}

Test(events, a_sensor_of_any_shape_sees_a_passer_at_any_speed_and_leaves_it_alone)
{
    for (SolidKind kind = BALL; kind < SOLIDS; kind++)
        for (int pace = 3; pace <= 3000; pace *= 10) {
            start(WEIGHTLESS);
            carom_id sensor = spawn(solid_shape(kind, 0.5), STATIC, .sensor = true);
            carom_id it = spawn(ball(0.02), AT(-2.1, 0, 0), .velocity = {pace, 0, 0});
            run(1);
            cr_assert_str_eq(story(), "io");
            cr_assert(events.items->a == sensor && events.items->b == it);
            assert_at(velocity(it), XYZ(pace, 0, 0), 0);
        }
}

Test(events, sensors_follow_a_bullet_as_it_rebounds_within_a_tick)
{
    start(WEIGHTLESS);
    spawn(block(0.1, 9, 9), STATIC, AT(3, 0, 0));
    spawn(cube(0.2), STATIC, AT(4, 0, 0), .sensor = true);
    carom_id behind = spawn(cube(0.2), STATIC, AT(-2, 0, 0), .sensor = true);
    spawn(ball(0.05), .velocity = {600, 0, 0}, .restitution = 1);
    run(0.5);
    cr_assert_str_eq(story(), "io");
    cr_assert_eq(events.items->a, behind);
}

Test(events, a_sensor_sees_a_sleeper_until_one_of_them_goes)
{
    start();
    spawn_floor();
    carom_id it = spawn(cube(0.5), AT(0, 0.25, 0));
    run(1);
    carom_id sensor = spawn(cube(3), STATIC, .sensor = true);
    run(2);
    cr_assert(state(it).asleep);
    cr_assert_str_eq(story(), "i");
    set_body(sensor, CAROM_SET_POSITION, AT(9, 0, 0));
    run(2);
    set_body(sensor, CAROM_SET_POSITION, AT(0, 0, 0));
    run(2);
    carom_world_remove(world, it);
    step();
    cr_assert_str_eq(story(), "ioio");
}
