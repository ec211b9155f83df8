#include "core/soft/soft_scenes.h"

static double rope_length(const carom_world *world, carom_id rope)
{
    carom_surface surface = surface_of(world, rope);
    return path_length(surface.vertices, surface.vertex_count, 1);
}

Test(soft_rope, hangs_as_a_catenary)
{
    carom_world *world = world_with_gravity(GRAVITY);
    // A catenary of parameter 1 over a span of 2.
    carom_soft_def def = rope_between((Dvec3){0}, (Dvec3){2 * sinh(1), 0, 0}, 50);
    with_pins(&def, {.point = 0}, {.point = 50, .anchored = true, .anchor = {2, 0, 0}});
    carom_id rope = put_soft(world, def);
    run_for(world, 15);
    expect_near(point_of(world, rope, 25).y, 1 - cosh(1), 0.005);
    carom_world_destroy(world);
}

Test(soft_rope, holds_a_falling_load_far_heavier_than_itself)
{
    const struct {
        uint32_t segments;
        double load, start;
    } cases[] = {{10, 100, 2}, {80, 100, 2}, {30, 1000, 2}, {30, 100, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        carom_world *world = world_with_gravity(GRAVITY);
        uint32_t last = cases[i].segments;
        carom_id load = put_body(world, body_at(ball_shape(0.1), (Dvec3){cases[i].start + 0.1, 0, 0}, cases[i].load));
        // A load that starts nearer has slack to take up, with a jerk.
        Dvec3 points[81];
        for (uint32_t k = 0; k <= last; k++)
            points[k] = (Dvec3){cases[i].start * k / last,
                                -sqrt(4 - cases[i].start * cases[i].start) * minu(k, last - k) / last, 0};
        carom_soft_def def = rope_between((Dvec3){0}, (Dvec3){2, 0, 0}, last);
        def.points = points;
        def.point_count = last + 1;
        with_pins(&def, {.point = 0}, {.point = last, .body = load});
        carom_id rope = put_soft(world, def);
        double longest = 0, leftmost = 0, energy = carom_world_energy(world), gain = 0;
        for (int tick = 0; tick < 150; tick++) {
            carom_world_step(world, NULL);
            longest = maxd(longest, rope_length(world, rope));
            leftmost = mind(leftmost, state_of(world, load).pose.position.x);
            gain = maxd(gain, carom_world_energy(world) - energy);
        }
        cr_expect(longest < 2 * 1.01, "case %zu: %g", i, longest);
        expect_below(leftmost, cases[i].start == 2 ? -2 : -0.5);
        expect_below(gain, 0.01 * cases[i].load * GRAVITY);
        carom_world_destroy(world);
    }
}

Test(soft_rope, with_a_stiffness_stretches_by_hookes_law)
{
    for (int explicit = 0; explicit < 2; explicit ++) {
        carom_world *world = world_with_gravity(GRAVITY);
        carom_soft_def def = rope_between((Dvec3){0}, (Dvec3){0, -2, 0}, 10);
        def.stiffness = 50;
        def.integrator = explicit ? CAROM_INTEGRATOR_RK4 : CAROM_INTEGRATOR_IMPLICIT;
        with_pins(&def, {.point = 0});
        carom_id rope = put_soft(world, def);
        run_for(world, 12);
        expect_near(rope_length(world, rope), 2 + GRAVITY / (2 * 50), 0.003);
        carom_world_destroy(world);
    }
}

Test(soft_rope, that_starts_too_long_shrinks_gently)
{
    carom_world *world = world_with_gravity(0);
    Dvec3 points[21];
    for (int i = 0; i <= 20; i++)
        points[i] = (Dvec3){sin(0.07 * i), cos(0.07 * i), 0};
    carom_soft_def def = rope_between((Dvec3){0}, (Dvec3){1, 0, 0}, 20);
    def.points = points;
    def.point_count = 21;
    carom_id rope = put_soft(world, def);
    run_for(world, 0.1);
    // Undone within one substep, the 0.4 m would give it a thousand joules.
    expect_below(carom_world_energy(world), 10);
    run_for(world, 2);
    expect_near(rope_length(world, rope), 1, 0.005);
    carom_world_destroy(world);
}

Test(soft_rope, bends_as_a_beam)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_soft_def def = rope_between((Dvec3){0}, (Dvec3){1.025, 0, 0}, 41);
    def.bend = 30;
    def.radius = 0.005;
    with_pins(&def, {.point = 0}, {.point = 1});
    carom_id rope = put_soft(world, def);
    run_for(world, 6);
    expect_near(point_of(world, rope, 41).y, -GRAVITY / (8 * 30), 0.003);
    carom_world_destroy(world);
}

Test(soft_rope, runs_over_a_pulley_as_in_atwoods_machine)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_body(world, body_at(ball_shape(0.3), (Dvec3){0}, 0));
    enum { SEGMENTS = 80 };
    double radius = 0.32, arc = PI * radius, length = 3 + arc;
    Dvec3 points[SEGMENTS + 1];
    for (int i = 0; i <= SEGMENTS; i++) {
        double along = length * i / SEGMENTS - 1.5, round = clampd(along, 0, arc);
        points[i] = (Dvec3){-radius * cos(round / radius), radius * sin(round / radius) - fabs(along - round), 0};
    }
    carom_id light = put_body(world, body_at(ball_shape(0.1), (Dvec3){-radius, -1.6, 0}, 20));
    carom_id heavy = put_body(world, body_at(ball_shape(0.1), (Dvec3){radius, -1.6, 0}, 30));
    carom_soft_def def = rope_between((Dvec3){0}, (Dvec3){length, 0, 0}, SEGMENTS);
    def.friction = 0;
    def.mass = 0.3;
    def.points = points;
    def.point_count = SEGMENTS + 1;
    with_pins(&def, {.point = 0, .body = light}, {.point = SEGMENTS, .body = heavy});
    put_soft(world, def);
    run_for(world, 0.8);
    double travel = GRAVITY * 10 / 50.3 * 0.8 * 0.8 / 2;
    expect_near(state_of(world, light).pose.position.y, -1.6 + travel, 0.05);
    expect_near(state_of(world, heavy).pose.position.y, -1.6 - travel, 0.05);
    carom_world_destroy(world);
}

Test(soft_rope, catches_on_a_bar_thinner_than_its_segments_and_on_another_rope)
{
    for (int soft = 0; soft < 2; soft++) {
        carom_world *world = world_with_gravity(GRAVITY);
        carom_soft_def line = rope_between((Dvec3){0, 0, -1}, (Dvec3){0, 0, 1}, 7);
        with_pins(&line, {.point = 0}, {.point = 7});
        if (soft)
            put_soft(world, line);
        else
            put_body(world, body_at(block_shape((Dvec3){0.004, 0.004, 2}), (Dvec3){0}, 0));
        carom_id rope = put_soft(world, rope_between((Dvec3){-1, 2, 0}, (Dvec3){1, 2, 0}, 9));
        run_for(world, 2);
        expect_near(highest_corner(world, rope).y, 0, 0.15);
        carom_world_destroy(world);
    }
}

Test(soft_rope, heaps_up_without_passing_through_itself)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    carom_id rope = put_soft(world, rope_between((Dvec3){0, 0.1, 0}, (Dvec3){0.05, 5, 0.02}, 100));
    run_for(world, 4);
    const Dvec3 *points = surface_of(world, rope).vertices;
    double nearest = INFINITY;
    for (int i = 0; i <= 100; i++)
        for (int j = i + 4; j <= 100; j++)
            nearest = mind(nearest, dvec3_distance(points[i], points[j]));
    expect_below(0.03, nearest);
    expect_below(highest_corner(world, rope).y, 0.4);
    expect_near(rope_length(world, rope), 4.9, 0.05);
    carom_world_destroy(world);
}

static carom_id put_hair(carom_world *world, carom_id head, double bend)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_HAIR);
    def.body = head;
    def.strands = 60;
    def.segments = 8;
    def.length = 0.4;
    def.bend = bend;
    return put_soft(world, def);
}

Test(soft_hair, sleeps_with_the_block_that_lies_on_it)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    put_hair(world, put_body(world, body_at(block_shape((Dvec3){0.4, 0.4, 0.4}), (Dvec3){0, 0.6, 0}, 2)), 0);
    run_for(world, 10);
    cr_assert_eq(carom_world_stats(world).awake, 0);
    carom_world_destroy(world);
}

Test(soft_hair, keeps_its_length_and_its_roots_on_a_bouncing_block)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    carom_body_def block = body_at(block_shape((Dvec3){0.4, 0.4, 0.4}), (Dvec3){0, 1.5, 0}, 20);
    block.angular_velocity = (Dvec3){1, 4, 2};
    carom_id head = put_body(world, block), hair = put_hair(world, head, 0);
    run_for(world, 3);
    carom_pose place = state_of(world, head).pose;
    expect_near(place.position.y, 0.2, 0.01);
    const Dvec3 *points = surface_of(world, hair).vertices;
    for (int i = 0; i < 60 * 9; i++) {
        double outside = dvec3_largest(dvec3_abs(pose_unapply(place, points[i]))) - 0.2;
        expect_below(-outside, 0.005);
        if (i % 9 == 0) {
            expect_near(outside, 0, 0.002);
            expect_near(path_length(points + i, 9, 1), 0.4, 0.008);
        }
    }
    carom_world_destroy(world);
}

Test(soft_hair, stands_out_if_it_is_stiff_and_goes_with_its_body)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_id head = put_body(world, body_at(ball_shape(0.3), (Dvec3){0}, 0)), hair = put_hair(world, head, 1);
    run_for(world, 1);
    for (int strand = 0; strand < 60; strand++)
        expect_near(dvec3_length(point_of(world, hair, strand * 9 + 8)), 0.7, 0.002);
    carom_world_remove(world, head);
    cr_expect(carom_world_kind(world, hair) == CAROM_KIND_NONE);
    carom_world_destroy(world);
}

Test(soft_hair, that_is_pinched_under_its_own_body_gives_way)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    carom_id head = put_body(world, body_at(ball_shape(0.25), (Dvec3){0, 0.75, 0}, 2));
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_HAIR);
    def.body = head;
    def.segments = 4;
    put_soft(world, def);
    run_for(world, 0.6);
    for (int look = 0; look < 20; look++) {
        run_for(world, 0.1);
        expect_near(state_of(world, head).pose.position.y, 0.25, 0.04);
    }
    expect_below(dvec3_length(state_of(world, head).velocity), 0.3);
    carom_world_destroy(world);
}

// Planks that each hang from two ropes by four pins, so that the bars between the pins brace against them.
static carom_world *bridge(uint32_t planks, uint32_t pitch, double plank_mass, double span, carom_id *ids)
{
    enum { MOST_PINS = 64 };
    carom_world *world = world_with_gravity(GRAVITY);
    uint32_t segments = pitch * (planks + 1);
    double spacing = 0.6 / pitch, length = segments * spacing;
    for (uint32_t i = 0; i < planks; i++)
        ids[i] =
            put_body(world, body_at(block_shape((Dvec3){0.45, 0.08, 1.5}), (Dvec3){0.6 * (i + 1), 0, 0}, plank_mass));
    for (int side = -1; side < 2; side += 2) {
        double z = 0.85 * side;
        carom_pin pins[MOST_PINS] = {{.point = 0},
                                     {.point = segments, .anchored = true, .anchor = {span * length, 0, z}}};
        for (uint32_t i = 0; i < 2 * planks; i++)
            pins[2 + i] = (carom_pin){.point = pitch * (i / 2 + 1) + 2 * (i % 2) - 1, .body = ids[i / 2]};
        carom_soft_def def = rope_between((Dvec3){0, 0, z}, (Dvec3){length, 0, z}, segments);
        def.pins = pins;
        def.pin_count = 2 + 2 * planks;
        ids[planks] = put_soft(world, def);
    }
    return world;
}

Test(soft_rope, carries_a_bridge_of_planks_on_many_pins)
{
    const struct {
        uint32_t planks, pitch;
        double mass, span; // the far end is drawn in at once to this share of the length
    } bridges[] = {{3, 4, 0.2, 1}, {8, 3, 0.05, 0.95}, {6, 3, 30, 0.97}, {10, 4, 4, 0.8}, {5, 6, 1, 0.97}};
    for (size_t i = 0; i < sizeof bridges / sizeof *bridges; i++) {
        carom_id ids[16];
        uint32_t planks = bridges[i].planks;
        carom_world *world = bridge(planks, bridges[i].pitch, bridges[i].mass, bridges[i].span, ids);
        double length = 0.6 * (planks + 1);
        run_for(world, 0.5);
        // Nothing can hang lower than the ropes pulled into a V, or move faster than a fall from there and a whip.
        double depth = length / 2 * sqrt(1.02 * 1.02 - bridges[i].span * bridges[i].span);
        for (int tick = 0; tick < 150; tick++) {
            carom_world_step(world, NULL);
            for (uint32_t plank = 0; plank < planks; plank++) {
                cr_assert_lt(fabs(state_of(world, ids[plank]).pose.position.y), depth, "bridge %zu", i);
                cr_assert_lt(dvec3_length(state_of(world, ids[plank]).velocity), 2 * sqrt(2 * GRAVITY * depth),
                             "bridge %zu", i);
            }
        }
        expect_below(rope_length(world, ids[planks]), 1.02 * length);
        carom_world_destroy(world);
    }
}
