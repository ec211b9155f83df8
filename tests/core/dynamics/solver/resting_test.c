// Bodies that bear each other's weight.
#include "core/scene.h"

RIGID_SUITE(resting);

// Returns the top one.
static carom_id stack(carom_shape *shape, Dvec3 base, double pitch, int count)
{
    carom_id top = 0;
    for (int i = 0; i < count; i++)
        top = spawn(shape, AT(base.x, base.y + pitch * (i + 0.5), base.z));
    return top;
}

Test(resting, stacks_stand_and_sleep_at_any_size_and_place)
{
    const double sizes[] = {0.002, 0.05, 1, 100};
    for (size_t i = 0; i < count_of(sizes); i++)
        for (int place = 0; place <= 80000; place += 80000)
            for (SolidKind kind = CUBE; kind < SOLIDS; kind++) {
                double size = sizes[i];
                start();
                spawn(block(20 * size, size, 20 * size), STATIC, AT(place, -size / 2, place));
                carom_id top = stack(solid_shape(kind, size), XYZ(place, 0, place), 1.01 * size, 3);
                run(size > 1 ? 12 : 3);
                assert_at(position(top), XYZ(place, 2.5 * size, place), 0.05 * size);
                cr_assert(state(top).asleep, "solid %d of size %g", kind, size);
            }
}

Test(resting, a_light_body_bears_a_thousand_times_its_weight)
{
    for (SolidKind kind = CUBE; kind < SOLIDS; kind++) {
        start();
        spawn_floor();
        spawn(solid_shape(kind, 1), AT(0, 0.5, 0), .mass = 1);
        carom_id heavy = spawn(cube(1), AT(0, 1.5, 0), .mass = 1000);
        during (3)
            assert_at(position(heavy), XYZ(0, 1.5, 0), 0.02);
        cr_assert(state(heavy).asleep, "on solid %d", kind);
    }
}

Test(resting, a_grain_rests_on_a_vast_block)
{
    start();
    spawn_floor();
    carom_id vast = spawn(cube(100), AT(0, 50, 0)), grain = spawn(cube(0.002), AT(31, 100.1, 17));
    run(3);
    assert_near(position(grain).y - position(vast).y, 50.001, 2e-4);
}

Test(resting, a_house_of_cards_stands)
{
    const double lean = 0.4, width = 2 * (sin(lean) + 0.01 * cos(lean)), height = cos(lean) + 0.01 * sin(lean);
    const Dvec3 gables[] = {{-0.55 * width, 0, 0}, {0.55 * width, 0, 0}, {0, height + 0.01, 0}};
    start();
    spawn_floor(.friction = 0.8);
    spawn(block(1.2, 0.01, 0.7), AT(0, height + 0.005, 0), .friction = 0.8);
    carom_id card = 0;
    for (size_t i = 0; i < count_of(gables); i++)
        for (int side = -1; side <= 1; side += 2)
            card = spawn(block(0.01, 1, 0.7), AT(gables[i].x + side * width / 4, gables[i].y + height / 2, 0),
                         .pose.rotation = turn(XYZ(0, 0, 1), side * lean), .friction = 0.8);
    run(4);
    assert_at(position(card), XYZ(width / 4, 1.5 * height + 0.01, 0), 0.03);
    cr_assert(state(card).asleep);
}

Test(resting, dominoes_all_fall)
{
    start();
    spawn_floor();
    carom_id first = spawn(block(0.15, 1, 0.5), AT(0, 0.5, 0), .velocity = {1.5, 0, 0}, .angular_velocity = {0, 0, -3});
    for (int i = 1; i < 12; i++)
        spawn(block(0.15, 1, 0.5), AT(0.6 * i, 0.5, 0));
    run(8);
    for (carom_id domino = first; domino < first + 12; domino++)
        assert_below(position(domino).y, 0.3);
}

Test(resting, a_buried_body_comes_up_with_no_speed_to_spare)
{
    for (SolidKind kind = BALL; kind < SOLIDS; kind++) {
        start();
        spawn_floor();
        carom_id it = spawn(solid_shape(kind, 1), AT(0, -2, 0), .restitution = 0.9);
        assert_near(highest(it, 3), 0.5, 0.05);
    }
}

Test(resting, a_body_put_inside_any_solid_comes_out)
{
    for (SolidKind outer = BALL; outer < SOLIDS; outer++)
        for (SolidKind inner = BALL; inner < SOLIDS; inner++) {
            start(WEIGHTLESS);
            spawn(solid_shape(outer, 3), STATIC);
            carom_id it = spawn(solid_shape(inner, 0.5), AT(0.1, 0.05, 0));
            during (2)
                assert_below(speed(it), 4);
            cr_assert_eq(carom_world_overlap(world, ball(0.1), state(it).pose, NULL, NULL, 0), 1, "%d in %d", inner,
                         outer);
        }
}

Test(resting, bouncy_bodies_put_in_one_spot_part_gently)
{
    for (SolidKind kind = BALL; kind <= HULL_CUBE; kind++) {
        start();
        carom_id first = spawn_floor() + 1;
        for (int i = 0; i < 10; i++)
            spawn(solid_shape(kind, 0.5), AT(0, 0.25, 0), .restitution = 0.8);
        during (3)
            for (carom_id id = first; id < first + 10; id++)
                assert_below(speed(id), 12);
        for (carom_id id = first; id < first + 10; id++)
            cr_assert_leq(carom_world_overlap(world, ball(0.1), state(id).pose, NULL, NULL, 0), 1);
    }
}

Test(resting, a_penalty_contact_sinks_by_weight_over_stiffness)
{
    for (SolidKind kind = BALL; kind < SOLIDS; kind++)
        for (int springs = 1; springs <= 2; springs++) {
            start();
            spawn_floor(.stiffness = springs == 2 ? 2000 : 0);
            carom_id it = spawn(solid_shape(kind, 1), AT(0, 0.5, 0), .mass = 10, .stiffness = 2000);
            // Critical damping does not overshoot.
            double depth = springs * 10 * GRAVITY / 2000;
            during (2)
                assert_below(0.5 - position(it).y, depth + 0.002);
            assert_near(0.5 - position(it).y, depth, 0.002);
        }
}

Test(resting, a_pair_collides_only_if_each_group_meets_the_other_mask)
{
    start();
    spawn_floor(.group = 1, .mask = 2);
    carom_id held = spawn(ball(0.5), AT(0, 1, 0), .group = 6, .mask = 1);
    carom_id unseen = spawn(ball(0.5), AT(2, 1, 0), .group = 4),
             blind = spawn(ball(0.5), AT(4, 1, 0), .group = 2, .mask = 2);
    run(1);
    assert_near(position(held).y, 0.5, 0.01);
    assert_below(maxd(position(unseen).y, position(blind).y), -3);
}

Test(resting, inelastic_boxes_that_strike_a_wall_together_hardly_rebound)
{
    double total = 0;
    for (int trial = 0; trial < 12; trial++) {
        start(WEIGHTLESS);
        spawn(block(0.3, 2, 2), STATIC, AT(1 + 0.0031 * trial, 0, 0));
        carom_id last = 0;
        for (int i = 0; i < 2 + trial % 3; i++)
            last = spawn(cube(0.7), AT(-0.7 * i, 0, 0), .mass = i && trial % 2 ? 2 : 1, .velocity = {2, 0, 0});
        run(1);
        assert_below(speed(last), 0.02 * 2);
        total += speed(last);
    }
    assert_below(total / 12, 0.01 * 2);
}

Test(resting, a_stack_that_lands_flat_hardly_rebounds)
{
    for (int trial = 0; trial < 6; trial++) {
        start();
        spawn_floor();
        carom_id top = 0;
        for (int i = 0; i < 4; i++)
            top = spawn(cube(1), AT(0, 2.3 + 0.017 * trial + i, 0));
        during (1.5)
            assert_below(velocity(top).y, 0.15 * 6);
    }
}

Test(resting, a_row_of_a_hundred_stops_dead_at_a_wall)
{
    enum { COUNT = 100 };
    for (int round = 0; round < 2; round++) {
        start(WEIGHTLESS);
        spawn(block(1, 4, 4), STATIC, AT(-1, 0, 0));
        carom_shape *shape = round ? ball(0.25) : cube(0.5);
        carom_id last = 0;
        for (int i = 0; i < COUNT; i++)
            last = spawn(shape, AT(0.5 * i, 0, 0), .velocity = {-3, 0, 0});
        run(3);
        for (carom_id id = last - COUNT + 1; id <= last; id++)
            assert_below(speed(id), 0.03 * 3);
    }
}
