// Riding on the inside of a curve, where a normal that lagged would add energy or let a body through.
#include "core/collision/mesh/scenes.h"

// The lower half of a ball of radius 1, but for a little at its rim.
static Dvec3 on_dish(double u, double v)
{
    return dvec3_unit((Dvec3){3 * v - 1.5, -1, 3 * u - 1.5});
}

Test(curves, a_ball_swings_in_a_dish_at_its_period_and_never_higher)
{
    const double starts[] = {0.05, 0.4}, track = 1 - 0.1 - 0.005;
    for (size_t i = 0; i < count_of(starts); i++) {
        carom_world *world = world_with(9.81, 0);
        add_static(world, exact_shape(grid_mesh(96, 96, on_dish), 1), (Dvec3){0});
        Dvec3 start = {track * sin(starts[i]), -track * cos(starts[i]), 0};
        carom_id ball = add(world, body_at(ball_shape(0.1), start));
        double last = start.x, farthest = 0, fifth_crossing = 0;
        for (int tick = 1, crossings = 0; tick <= 900; tick++) {
            run(world, 1);
            double x = state_of(world, ball).pose.position.x;
            if (x * last < 0 && ++crossings == 5)
                fifth_crossing = tick / 60.0;
            farthest = fmax(farthest, fabs(x));
            last = x;
        }
        double period = 2 * PI * sqrt(1.4 * track / 9.81);
        assert_near(fifth_crossing, 2.25 * period, 0.1 * period);
        cr_assert(farthest < start.x + 0.005, "it swung to %g from %g", farthest, start.x);
        carom_world_destroy(world);
    }
}

// A shell of radius 1 about z, with a lip at each end.
static Dvec3 on_drum(double u, double v)
{
    double z = 2 * v - 1, radius = fmin(1, 2.2 - 1.6 * fabs(z));
    return (Dvec3){radius * cos(2 * PI * u), radius * sin(2 * PI * u), 0.7 * z};
}

static carom_shape *cage_shape(void)
{
    carom_part walls[6];
    for (int i = 0; i < 6; i++) {
        Dvec3 axis = dvec3_axis(i / 2), size = dvec3_add_scaled(dvec3_splat(1.4), axis, -1.38);
        walls[i] = (carom_part){block_shape(size.x, size.y, size.z),
                                .pose = {dvec3_scale(axis, i % 2 ? 0.65 : -0.65), {.w = 1}}};
    }
    carom_shape *cage = shape_from((carom_shape_def){CAROM_SHAPE_COMPOUND, .parts = walls, .part_count = 6});
    for (int i = 0; i < 6; i++)
        carom_shape_release(walls[i].shape);
    return cage;
}

Test(curves, a_spinning_drum_keeps_its_load)
{
    enum { LOAD = 8 };
    for (int trial = 0; trial < 4; trial++) {
        carom_world *world = world_with(9.81, 0);
        carom_body_def drum = body_at(trial % 2 ? cage_shape() : exact_shape(grid_mesh(32, 8, on_drum), 1), (Dvec3){0});
        drum.motion = CAROM_MOTION_KINEMATIC;
        drum.angular_velocity.z = 11;
        for (int end = -1; end <= 1 && trial % 2 == 0; end += 2) // lids, as a load may tumble out of an open end
            add_static(world, block_shape(3, 3, 1), (Dvec3){0, 0, 1.2 * end});
        carom_id first = add(world, drum) + 1;
        for (int i = 0; i < LOAD; i++)
            add(world, body_at(trial / 2 ? ball_shape(0.07) : block_shape(0.14, 0.14, 0.14),
                               (Dvec3){0.3 * (i & 1) - 0.2, 0.15 * (i & 2) - 0.3, 0.07 * (i & 4) - 0.14}));
        run(world, 360);
        for (carom_id id = first; id < first + LOAD; id++) {
            Dvec3 place = state_of(world, id).pose.position;
            cr_assert(hypot(place.x, place.y) < 1, "in trial %d, body %u is %g out", trial, id,
                      hypot(place.x, place.y));
        }
        carom_world_destroy(world);
    }
}

Test(curves, a_weighted_ball_rocks_on_and_never_farther)
{
    carom_part parts[] = {{ball_shape(0.5), .pose = {.rotation.w = 1}},
                          {ball_shape(0.3), .pose = {{0, -0.19, 0}, {.w = 1}}}};
    carom_world *world = world_with(9.81, 0);
    add_floor(world);
    carom_shape_def toy = {CAROM_SHAPE_COMPOUND, .parts = parts, .part_count = 2};
    carom_body_def def = body_at(shape_from(toy), (Dvec3){0, 0.5, 0});
    def.pose.rotation = turn_about((Dvec3){0, 0, 1}, 0.3);
    carom_id id = add(world, def);
    run(world, 1200);
    double farthest = 0;
    for (int tick = 0; tick < 600; tick++) {
        run(world, 1);
        farthest = fmax(farthest, 2 * asin(fabs(state_of(world, id).pose.rotation.z)));
    }
    cr_assert(farthest > 0.27 && farthest <= 0.3, "it rocks by %g", farthest);
    carom_world_destroy(world);
    carom_shape_release(parts[0].shape);
    carom_shape_release(parts[1].shape);
}

Test(curves, a_ring_slides_freely_down_a_rod)
{
    const carom_shape_def rods[] = {{CAROM_SHAPE_CYLINDER, .radius = 0.05, .height = 8},
                                    {CAROM_SHAPE_BOX, .size = {0.07, 8, 0.07}}};
    const Dquat tilt = turn_about((Dvec3){0, 0, 1}, 1.2);
    for (size_t i = 0; i < count_of(rods); i++) {
        carom_world *world = world_with(9.81, 0);
        carom_body_def rod = body_at(shape_from(rods[i]), (Dvec3){0});
        carom_body_def ring =
            body_at(exact_shape(grid_mesh(32, 12, on_torus), 0.11), dquat_rotate(tilt, (Dvec3){-0.03, 0, 0}));
        rod.motion = CAROM_MOTION_STATIC;
        rod.friction = 0;
        rod.pose.rotation = ring.pose.rotation = tilt;
        add(world, rod);
        carom_id id = add(world, ring);
        run(world, 60);
        assert_near(-dquat_unrotate(tilt, state_of(world, id).velocity).y, 9.81 * cos(1.2), 0.02);
        carom_world_destroy(world);
    }
}
