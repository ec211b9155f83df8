// Parts that have a material, a filter or a sensor of their own.
#include "core/scene.h"

RIGID_SUITE(parts);

#define PART(its_shape, x, y, z, ...) ((carom_part){(its_shape), {{x, y, z}, {0, 0, 0, 1}}, __VA_ARGS__})
#define COMPOUND(...) compound_of((carom_part[]){__VA_ARGS__}, count_of(((carom_part[]){__VA_ARGS__})))
#define SENSOR .own = CAROM_PART_SENSOR, .sensor = true

// Two lanes, at z = -1 and z = 1, whose top is at y = 0. The second has the material that is given.
#define LANES(...)                                                                                                     \
    COMPOUND(PART(block(60, 1, 2), 0, -0.5, -1, .own = 0), PART(block(60, 1, 2), 0, -0.5, 1, __VA_ARGS__))

Test(parts, each_has_its_own_friction)
{
    start();
    spawn(LANES(.own = CAROM_PART_FRICTION, .friction = 0.02), STATIC);
    carom_id rough = spawn(block(0.5, 0.1, 0.5), AT(0, 0.05, -1), .velocity = {3, 0, 0});
    carom_id icy = spawn(block(0.5, 0.1, 0.5), AT(0, 0.05, 1), .velocity = {3, 0, 0});
    run(4);
    assert_near(position(rough).x, 9 / (2 * 0.5 * GRAVITY), 0.02);
    assert_near(position(icy).x, 9 / (2 * 0.1 * GRAVITY), 0.05);
}

Test(parts, each_has_its_own_restitution_be_it_more_or_less_than_the_body_s)
{
    for (int less = 0; less < 2; less++) {
        start();
        spawn(LANES(.own = CAROM_PART_RESTITUTION, .restitution = less ? 0 : 0.8), STATIC,
              .restitution = less ? 0.8 : 0);
        carom_id dead = spawn(ball(0.1), AT(0, 1.1, less ? 1 : -1)),
                 lively = spawn(ball(0.1), AT(0, 1.1, less ? -1 : 1));
        run(0.6);
        assert_near(position(dead).y, 0.1, 0.002);
        assert_near(highest(lively, 1), 0.74, 0.01);
    }
}

Test(parts, each_has_its_own_filter_at_any_speed)
{
    for (int fast = 0; fast < 2; fast++) {
        start();
        spawn(LANES(.own = CAROM_PART_GROUP | CAROM_PART_MASK, .group = 2, .mask = 4), STATIC, .mask = 1);
        for (uint32_t group = 1; group <= 4; group += 3)
            for (int lane = -1; lane <= 1; lane += 2) {
                carom_id it = spawn(cube(0.2), AT(group, 1, lane), .group = group, .velocity = {0, fast ? -200 : 0, 0});
                run(1);
                cr_assert_eq(position(it).y > 0, (group == 4) == (lane == 1), "group %u in lane %d", group, lane);
            }
    }
}

Test(parts, densities_give_the_mass_and_its_centre)
{
    start(WEIGHTLESS);
    carom_id it = spawn(
        COMPOUND(PART(cube(1), 0, 0, 0, .own = 0), PART(cube(1), 4, 0, 0, .own = CAROM_PART_DENSITY, .density = 30)),
        .density = 10);
    assert_near(state(it).mass, 40, 1e-9);
    cr_assert_eq(carom_body_impulse(world, it, XYZ(0, 40, 0), &XYZ(3, 0, 0), NULL), CAROM_OK);
    assert_at(spin(it), XYZ(0, 0, 0), 1e-6);
}

Test(parts, an_inner_part_keeps_what_it_has_and_inherits_the_rest)
{
    start();
    carom_shape *lanes = LANES(.own = CAROM_PART_FRICTION, .friction = 0);
    spawn(COMPOUND(PART(lanes, 0, 0, 0, .own = CAROM_PART_FRICTION, .friction = 0.08)), KINEMATIC,
          .has_center_of_mass = true, .center_of_mass = {5, 5, 5});
    carom_id inherited = spawn(block(0.5, 0.1, 0.5), AT(0, 0.05, -1), .velocity = {3, 0, 0});
    carom_id own = spawn(block(0.5, 0.1, 0.5), AT(0, 0.05, 1), .velocity = {3, 0, 0});
    run(1);
    assert_near(velocity(inherited).x, 3 - 0.2 * GRAVITY, 0.02);
    assert_near(velocity(own).x, 3, 1e-3);
}

Test(parts, a_sensor_part_reports_what_passes_and_the_rest_stops_it)
{
    for (int fast = 0; fast < 2; fast++) {
        start();
        carom_id goal = spawn(
            COMPOUND(PART(block(4, 1, 4), 0, -0.5, 0, .own = 0), PART(block(4, 0.1, 4), 0, 2, 0, SENSOR)), STATIC);
        carom_id it = spawn(ball(0.1), AT(0, 3, 0), .velocity = {0, fast ? -150 : 0, 0});
        run(2);
        assert_near(position(it).y, 0.1, 0.002);
        cr_assert(count_events(CAROM_EVENT_ENTER) == 1 && count_events(CAROM_EVENT_EXIT) == 1);
        array_each (const carom_event, event, &events)
            cr_assert(event->type != CAROM_EVENT_ENTER || (event->a == goal && event->b == it));
    }
}

Test(parts, two_bodies_sense_each_other_each_at_its_own_range)
{
    start(WEIGHTLESS);
    carom_id keen = spawn(COMPOUND(PART(ball(0.5), 0, 0, 0, .own = 0), PART(ball(3), 0, 0, 0, SENSOR)), .mass = 1);
    carom_id dull = spawn(COMPOUND(PART(ball(0.5), 0, 0, 0, .own = 0), PART(ball(1), 0, 0, 0, SENSOR)), .mass = 1,
                          AT(4, 0, 0), .velocity = {-1, 0, 0});
    run(1);
    cr_assert(count_events(CAROM_EVENT_ENTER) == 1 && events.items[0].a == keen);
    run(1.7);
    cr_assert(count_events(CAROM_EVENT_ENTER) == 2 && events.items[1].a == dull);
    run(1);
    assert_near(velocity(keen).x, -0.5, 0.05);
    carom_world_remove(world, dull);
    step();
    cr_assert_eq(count_events(CAROM_EVENT_EXIT), 2);
}

Test(parts, rays_pass_sensor_parts_and_those_outside_their_mask)
{
    start();
    spawn(COMPOUND(PART(cube(1), 0, 0, 0, .own = 0), PART(cube(1), 0, 2, 0, .own = CAROM_PART_GROUP, .group = 2),
                   PART(cube(1), 0, 4, 0, SENSOR)),
          STATIC);
    for (uint32_t mask = 1; mask <= 3; mask++) {
        carom_hit hit;
        cr_assert(carom_world_raycast(world, XYZ(0, 9, 0), XYZ(0, -1, 0), 20, &(carom_filter){.mask = mask}, &hit));
        assert_near(hit.point.y, mask & 2 ? 2.5 : 0.5, 1e-5);
    }
}

Test(parts, a_walker_stands_on_its_solid_feet_and_slides_on_an_icy_part)
{
    start();
    spawn(LANES(.own = CAROM_PART_FRICTION, .friction = 0), STATIC);
    carom_shape *figure = COMPOUND(PART(capsule(0.3, 1.2), 0, 0, 0, .own = 0), PART(ball(0.5), 0, -1, 0, SENSOR));
    for (int lane = -1; lane <= 1; lane += 2) {
        carom_id it = spawn(figure, .motion = CAROM_MOTION_WALKER, AT(0, 0.9, lane), .mass = 80);
        run(0.2);
        cr_assert_eq(carom_body_impulse(world, it, XYZ(160, 0, 0), NULL, NULL), CAROM_OK);
        run(1);
        assert_near(position(it).y, 0.9, 0.005);
        assert_near(velocity(it).x, lane == 1 ? 2 : 0, 0.01);
    }
}

Test(parts, too_many_materials_are_refused)
{
    carom_part parts[65];
    for (size_t i = 0; i < count_of(parts); i++)
        parts[i] = PART(cube(1), (double)i, 0, 0, .own = CAROM_PART_FRICTION, .friction = (double)i);
    cr_assert_eq(carom_shape_material_count(compound_of(parts, 64)), 64);
    carom_error error;
    cr_assert_null(
        carom_shape_create(&(carom_shape_def){CAROM_SHAPE_COMPOUND, .parts = parts, .part_count = 65}, &error));
    cr_assert_str_eq(error.path, "parts");
}
