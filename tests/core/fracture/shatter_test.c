#include "core/collision/mesh/scenes.h"

enum { MOST_BODIES = 64 };

typedef struct {
    double mass;
    Dvec3 moment, momentum, angular_momentum; // about the origin
} Totals;

static Totals totals_of(const carom_world *world)
{
    carom_body_state states[MOST_BODIES];
    Totals sum = {0};
    for (size_t count = carom_body_states(world, CAROM_SELECT_MOVABLE, states, MOST_BODIES); count-- > 0;) {
        carom_body_state body = states[count];
        carom_body_def def;
        carom_body_definition(world, body.id, &def);
        MassProperties mass = mass_placed(def.shape->mass, body.pose);
        Dvec3 momentum = dvec3_scale(body.velocity, body.mass);
        Dvec3 spin = dvec3_scale(dmat3_apply(mass.inertia, body.angular_velocity), body.mass / mass.volume);
        sum = (Totals){sum.mass + body.mass, dvec3_add_scaled(sum.moment, mass.center, body.mass),
                       dvec3_add(sum.momentum, momentum),
                       dvec3_add(sum.angular_momentum, dvec3_add(spin, dvec3_cross(mass.center, momentum)))};
    }
    return sum;
}

// A ball of 10 kg is shot at a spinning target of 50 kg, which is body 1.
static carom_world *shoot(carom_world *world, carom_shape *shape, double strength, double speed)
{
    carom_body_def target = body_at(shape, dvec3_negate(shape->mass.center)),
                   ball = body_at(ball_shape(0.45), (Dvec3){-2, 0.05, 0.1});
    target.mass = 50;
    target.angular_velocity = (Dvec3){0.5, 1, 0.2};
    target.break_impulse = strength;
    ball.mass = 10;
    ball.velocity.x = speed;
    add(world, target);
    add(world, ball);
    return world;
}

static const carom_event *run_until_break(carom_world *world, int ticks)
{
    for (int tick = 0; tick < ticks; tick++) {
        run(world, 1);
        size_t count;
        for (const carom_event *event = carom_world_events(world, &count); count-- > 0; event++)
            if (event->type == CAROM_EVENT_BREAK)
                return event;
    }
    return NULL;
}

static carom_shape *target_shape(int kind)
{
    if (kind < CONVEX_SAMPLES)
        return convex_sample(kind);
    if (kind < CONVEX_SAMPLES + 2)
        return kind % 2 ? ring_shape() : elbow_shape(0.4);
    carom_part parts[] = {{block_shape(0.2, 1, 0.2), .pose = {{0, 0, 0}, {0, 0, 0, 1}}},
                          {ball_shape(0.2), .pose = {{0, 0.7, 0}, {0, 0, 0, 1}}}};
    carom_shape *mallet = shape_from((carom_shape_def){CAROM_SHAPE_COMPOUND, .parts = parts, .part_count = 2});
    carom_shape_release(parts[0].shape);
    carom_shape_release(parts[1].shape);
    return mallet;
}

Test(concave_shatter, pieces_keep_the_mass_and_both_momenta_of_a_twin_that_does_not_break)
{
    for (int kind = 0; kind < CONVEX_SAMPLES + 3; kind++) {
        carom_shape *shape = target_shape(kind);
        carom_world *twin = shoot(world_with(0, 0), carom_shape_retain(shape), 0, 20);
        carom_world *world = shoot(world_with(0, 0), shape, 20, 20);
        double energy = carom_world_energy(world);
        const carom_event *event = run_until_break(world, 30);
        cr_assert_not_null(event, "shape %d", kind);
        cr_assert_eq(event->a, 1);
        cr_assert_eq(event->id_count, 12);
        cr_assert_eq(carom_world_kind(world, 1), CAROM_KIND_NONE);
        for (size_t i = 0; i < event->id_count; i++)
            cr_assert_eq(carom_world_kind(world, event->ids[i]), CAROM_KIND_BODY);

        run(twin, (int)carom_world_definition(world).tick);
        Totals broken = totals_of(world), whole = totals_of(twin);
        assert_near(broken.mass, 60, 1e-4);
        assert_near(dvec3_distance(broken.moment, whole.moment), 0, 1e-4);
        assert_near(dvec3_distance(broken.momentum, whole.momentum), 0, 1e-3);
        assert_near(dvec3_distance(broken.angular_momentum, whole.angular_momentum), 0, 1e-3);
        cr_assert_gt(carom_world_energy(world), carom_world_energy(twin)); // they fly apart
        cr_assert_lt(carom_world_energy(world), energy);
        cr_assert_null(run_until_break(world, 30));
        carom_world_destroy(world);
        carom_world_destroy(twin);
    }
}

// Head on, the impulse is about the reduced mass times the speed: 25 N·s at 3 m/s.
Test(concave_shatter, a_body_breaks_only_over_its_impulse)
{
    for (int strength = 20; strength <= 30; strength += 10) {
        carom_world *world = shoot(world_with(0, 0), ball_shape(0.5), strength, 3);
        cr_assert_eq(run_until_break(world, 60) != NULL, strength < 25);
        carom_world_destroy(world);
    }
}

Test(concave_shatter, pieces_stay_within_the_limit_on_bodies)
{
    for (uint32_t limit = 2; limit < 8; limit += 5) {
        carom_world_def def = carom_world_defaults();
        def.gravity = (Dvec3){0};
        def.max_bodies = limit;
        carom_world *world = shoot(carom_world_create(&def, NULL), block_shape(1, 1, 1), 20, 20);
        cr_assert_eq(run_until_break(world, 30) != NULL, limit > 2);
        cr_assert_eq(carom_world_ids(world, CAROM_KIND_BODY, NULL, 0), limit);
        assert_near(totals_of(world).mass, 60, 1e-4);
        carom_world_destroy(world);
    }
}

Test(concave_shatter, a_static_pane_falls_in_pieces_that_come_to_rest_on_the_floor)
{
    carom_world *world = world_with(9.81, 0);
    add_floor(world);
    carom_body_def pane = body_at(block_shape(0.1, 2, 2), (Dvec3){0, 1, 0}),
                   ball = body_at(ball_shape(0.1), (Dvec3){-1, 1.2, 0});
    pane.motion = CAROM_MOTION_STATIC;
    pane.break_impulse = 10;
    pane.pieces = 20;
    ball.velocity.x = 40;
    add(world, pane);
    carom_id ball_id = add(world, ball);
    cr_assert_not_null(run_until_break(world, 10));
    carom_world_remove(world, ball_id);
    run(world, 480);
    Totals rest = totals_of(world);
    assert_near(rest.mass, 400, 1e-2);
    assert_near(dvec3_length(rest.momentum), 0, 1);
    cr_assert_gt(rest.moment.y / rest.mass, 0.045);
    carom_world_destroy(world);
}

Test(concave_shatter, what_cannot_break_is_refused)
{
    carom_world *world = world_with(0, 0);
    carom_body_def def = body_at(ball_shape(1), (Dvec3){0});
    carom_error error;
    def.break_impulse = 1;
    def.pieces = 1;
    cr_assert_eq(carom_body_create(world, &def, &error), 0);
    cr_assert_str_eq(error.path, "pieces");
    carom_shape_release(def.shape);
    def.shape = shape_from((carom_shape_def){.type = CAROM_SHAPE_PLANE});
    def.motion = CAROM_MOTION_STATIC;
    cr_assert_eq(carom_body_create(world, &def, &error), 0);
    cr_assert_str_eq(error.path, "break_impulse");
    carom_shape_release(def.shape);
    carom_world_destroy(world);
}

Test(concave_shatter, the_interlocking_pieces_of_a_mesh_are_not_thrown_about)
{
    carom_shape *blob = exact_shape(grid_mesh(40, 20, on_blob), 0.7);
    for (int trial = 0; trial < 4; trial++) {
        carom_world *world = world_with(9.81, 0);
        add_floor(world);
        carom_body_def def = body_at(carom_shape_retain(blob), (Dvec3){0, 3 + 0.3 * trial, 0});
        def.mass = 10;
        def.break_impulse = 20;
        def.pieces = 20;
        add(world, def);
        double energy = carom_world_energy(world);
        cr_assert_not_null(run_until_break(world, 90));
        for (int tick = 0; tick < 60; tick++) {
            run(world, 1);
            cr_assert_lt(carom_world_energy(world), energy);
        }
        carom_world_destroy(world);
    }
    carom_shape_release(blob);
}

Test(concave_shatter, bodies_that_break_at_once_shatter_a_few_in_each_tick_and_none_is_forgotten)
{
    enum { COUNT = 40, PIECES = 32 };
    carom_world *world = world_with(9.81, 0);
    add_floor(world);
    for (int i = 0; i < COUNT; i++) {
        carom_body_def def = body_at(ball_shape(0.5), (Dvec3){5.0 * i, 0.51, 0});
        def.velocity.y = -3;
        def.mass = 1;
        def.break_impulse = 1;
        def.pieces = PIECES;
        add(world, def);
    }
    size_t before = COUNT;
    for (int tick = 0; tick < 8; tick++) {
        run(world, 1);
        size_t now = carom_body_states(world, CAROM_SELECT_MOVABLE, NULL, 0);
        cr_assert_leq(now - before, 256);
        before = now;
    }
    for (carom_id id = 2; id < 2 + COUNT; id++)
        cr_assert_eq(carom_world_kind(world, id), CAROM_KIND_NONE);
    carom_world_destroy(world);
}
