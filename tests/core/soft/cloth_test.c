#include "base/random.h"
#include "core/soft/soft_scenes.h"

static carom_id put_hammock(carom_world *world, uint32_t side)
{
    carom_soft_def def = level_cloth(0, 2, side);
    with_pins(&def, {.point = 0}, {.point = side - 1}, {.point = side * side - side}, {.point = side * side - 1});
    return put_soft(world, def);
}

Test(soft_cloth, hangs_from_two_corners_and_hardly_stretches)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_soft_def def = level_cloth(0, 2, 24);
    with_pins(&def, {.point = 0}, {.point = 23});
    carom_id cloth = put_soft(world, def);
    double longest = 0;
    for (int tick = 0; tick < 120; tick++) {
        carom_world_step(world, NULL);
        longest = maxd(longest, longest_thread(world, cloth));
    }
    expect_below(longest, 2 * 1.02);
    carom_world_destroy(world);
}

Test(soft_cloth, with_a_stiffness_stretches_by_it)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_soft_def def = cloth_from((Dvec3){0}, (Dvec3){1, 0, 0}, (Dvec3){0, -1, 0}, 4);
    def.stiffness = 100;
    with_pins(&def, {.point = 0}, {.point = 1}, {.point = 2}, {.point = 3});
    carom_id cloth = put_soft(world, def);
    run_for(world, 8);
    // The threads alone would give 4.9 cm; the diagonals take a little of the load.
    expect_near(lowest_corner(world, cloth).y, -1 - GRAVITY / (2 * 100), 0.008);
    carom_world_destroy(world);
}

Test(soft_cloth, bends_as_a_plate)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_soft_def def = cloth_from((Dvec3){0}, (Dvec3){0.2, 0, 0}, (Dvec3){0, 0, 1}, 2);
    def.resolution[1] = 12;
    def.mass = 0.2;
    def.bend = 10;
    with_pins(&def, {.point = 0}, {.point = 1}, {.point = 2}, {.point = 3});
    carom_id cloth = put_soft(world, def);
    run_for(world, 8);
    double sag = GRAVITY * pow(10.5 / 11, 4) / (8 * 10);
    expect_near(lowest_corner(world, cloth).y, -sag, 0.25 * sag);
    carom_world_destroy(world);
}

// A stiff strip, clamped along one end, with its points numbered along it or across it.
static double sag_of_strip(bool lengthwise)
{
    enum { ALONG = 16, WIDE = 3 };
    carom_world *world = world_with_gravity(GRAVITY);
    Dvec3 length = {0, 0, 1}, width = {2, 0, 0};
    carom_soft_def def = cloth_from((Dvec3){0}, lengthwise ? length : width, lengthwise ? width : length, WIDE);
    def.resolution[!lengthwise] = ALONG;
    def.mass = 2;
    def.bend = 10;
    carom_pin pins[2 * WIDE];
    for (uint32_t i = 0; i < 2 * WIDE; i++)
        pins[i] = (carom_pin){.point = lengthwise ? i / 2 * ALONG + i % 2 : i};
    def.pins = pins;
    def.pin_count = 2 * WIDE;
    carom_id cloth = put_soft(world, def);
    run_for(world, 8);
    double sag = -lowest_corner(world, cloth).y;
    carom_world_destroy(world);
    return sag;
}

Test(soft_cloth, bends_alike_whichever_way_its_points_are_numbered)
{
    double sag = GRAVITY * pow(14.5 / 15, 4) / (8 * 10);
    expect_near(sag_of_strip(true), sag, 0.25 * sag);
    expect_near(sag_of_strip(false), sag, 0.25 * sag);
}

// Over a ball and under a block, by one corner.
static uint64_t hash_of_drape(uint32_t across, uint32_t down, double stiffness, const char *simd)
{
    carom_world_def settings = carom_world_defaults();
    settings.simd = simd;
    carom_world *world = carom_world_create(&settings, NULL);
    if (!world)
        return 0;
    put_floor(world);
    put_body(world, body_at(ball_shape(0.2), (Dvec3){0}, 0));
    put_body(world, body_at(block_shape(dvec3_splat(0.2)), (Dvec3){0.3, 0.4, 0.3}, 0.5));
    carom_soft_def def = level_cloth(0.25, 1, across);
    def.resolution[1] = down;
    def.stiffness = stiffness;
    with_pins(&def, {.point = across * down - 1});
    carom_id cloth = put_soft(world, def);
    run_for(world, 0.3);
    cr_assert(carom_world_kind(world, cloth) == CAROM_KIND_SOFT, "%u by %u blew up", across, down);
    expect_below(dvec3_distance(lowest_corner(world, cloth), highest_corner(world, cloth)), 1.6);
    uint64_t hash = carom_world_hash(world);
    carom_world_destroy(world);
    return hash;
}

Test(soft_cloth, of_any_size_is_the_same_on_every_instruction_set)
{
    const uint32_t sizes[][2] = {{2, 2}, {2, 301}, {301, 2}, {17, 3}, {3, 17}, {4, 5}, {9, 16}, {18, 33}};
    for (size_t i = 0; i < 2 * sizeof sizes / sizeof *sizes; i++) {
        uint32_t across = sizes[i / 2][0], down = sizes[i / 2][1];
        double stiffness = i % 2 ? 500 : 0;
        uint64_t portable = hash_of_drape(across, down, stiffness, "portable");
        for (int wider = 0; wider < 2; wider++) {
            uint64_t hash = hash_of_drape(across, down, stiffness, wider ? "avx512" : "avx2");
            cr_expect(!hash || hash == portable, "%u by %u", across, down); // 0 where the machine lacks the set
        }
    }
}

Test(soft_cloth, stops_small_fast_and_heavy_bodies_wherever_they_strike)
{
    const struct {
        double radius, mass, speed;
    } shots[] = {{0.01, 0.02, 100}, {0.03, 0.5, 30}, {0.25, 60, 3}, {0.005, 0.005, 5}};
    uint64_t seed = 1;
    size_t each = getenv("CAROM_LONG") ? 200 : 40;
    for (size_t i = 0; i < 4 * each; i++) {
        carom_world *world = world_with_gravity(GRAVITY);
        put_hammock(world, 10);
        double radius = shots[i / each].radius, x = random_between(&seed, -0.3, 0.3),
               z = random_between(&seed, -0.3, 0.3);
        carom_shape *shape = i % 2 ? block_shape(dvec3_splat(2 * radius)) : ball_shape(radius);
        carom_body_def def = body_at(shape, (Dvec3){x, 0.6, z}, shots[i / each].mass);
        def.velocity.y = -shots[i / each].speed;
        carom_id shot = put_body(world, def);
        double lowest = 0;
        for (int tick = 0; tick < 30; tick++) {
            carom_world_step(world, NULL);
            lowest = mind(lowest, state_of(world, shot).pose.position.y);
        }
        cr_expect(lowest > -0.6, "shot %zu reached %g", i, lowest);
        carom_world_destroy(world);
    }
}

Test(soft_cloth, lets_a_near_miss_go_by)
{
    carom_world *world = world_with_gravity(0);
    carom_id cloth = put_soft(world, level_cloth(0, 2, 10));
    carom_body_def def = body_at(ball_shape(0.02), (Dvec3){1.06, 3, 0.1}, 0.1);
    def.velocity.y = -200;
    carom_id shot = put_body(world, def);
    run_for(world, 0.1);
    expect_near(state_of(world, shot).velocity.y, -200, 1e-3);
    expect_near(dvec3_length(mean_velocity(world, cloth)), 0, 1e-6);
    carom_world_destroy(world);
}

Test(soft_cloth, and_a_body_that_strikes_it_keep_their_momentum)
{
    carom_world *world = world_with_gravity(0);
    carom_id cloth = put_soft(world, level_cloth(0, 1, 12));
    carom_body_def def = body_at(ball_shape(0.1), (Dvec3){0.05, 0.5, 0}, 2);
    def.velocity = (Dvec3){0.3, -6, 0};
    carom_id ball = put_body(world, def);
    run_for(world, 1);
    Dvec3 momentum = dvec3_add_scaled(mean_velocity(world, cloth), state_of(world, ball).velocity, 2);
    expect_near(dvec3_distance(momentum, dvec3_scale(def.velocity, 2)), 0, 0.01);
    expect_below(mean_velocity(world, cloth).y, -2);
    carom_world_destroy(world);
}

Test(soft_cloth, does_not_sink_over_a_spike_or_a_table_edge)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_body(world, body_at(block_shape((Dvec3){0.01, 2, 0.01}), (Dvec3){0.013, -1, 0.021}, 0));
    put_body(world, body_at(block_shape((Dvec3){0.9, 0.02, 0.9}), (Dvec3){5, -0.01, 0}, 0));
    carom_soft_def def = level_cloth(0.1, 2, 12);
    carom_id on_spike = put_soft(world, def);
    def.origin.x += 5;
    carom_id on_table = put_soft(world, def);
    run_for(world, 0.7);
    expect_below(-0.02, highest_corner(world, on_spike).y);
    run_for(world, 2);
    carom_surface surface = surface_of(world, on_table);
    for (size_t i = 0; i < 3 * surface.triangle_count; i++) {
        const uint32_t *corners = surface.triangles[i / 3].corners;
        for (int along = 0; along < 50; along++) {
            Dvec3 at =
                dvec3_lerp(surface.vertices[corners[i % 3]], surface.vertices[corners[(i + 1) % 3]], along / 50.0);
            cr_assert(maxd(maxd(fabs(at.x - 5), fabs(at.z)) - 0.45, fabs(at.y + 0.01) - 0.01) > -0.003);
        }
    }
    expect_below(0, highest_corner(world, on_table).y);
    carom_world_destroy(world);
}

Test(soft_cloth, holds_on_a_slope_or_slides_by_coulombs_law)
{
    for (int steep = 0; steep < 2; steep++) {
        double angle = steep ? 0.6 : 0.4;
        carom_world *world = world_with_gravity(0);
        carom_world_set_gravity(world, (Dvec3){GRAVITY * sin(angle), -GRAVITY * cos(angle), 0}, NULL);
        put_floor(world);
        carom_id cloth = put_soft(world, level_cloth(0.005, 1, 6));
        run_for(world, 1);
        expect_near(mean_point(world, cloth).x, GRAVITY * maxd(sin(angle) - 0.5 * cos(angle), 0) / 2, 0.01);
        carom_world_destroy(world);
    }
}

Test(soft_cloth, on_the_floor_bears_a_heavy_block_and_grips_it)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    carom_id cloth = put_soft(world, level_cloth(0.005, 2, 12));
    carom_body_def def = body_at(block_shape(dvec3_splat(0.5)), (Dvec3){-0.3, 0.26, 0}, 200);
    def.velocity.x = 2;
    carom_id block = put_body(world, def);
    run_for(world, 1.5);
    expect_near(state_of(world, block).pose.position.y, 0.26, 0.004);
    expect_near(state_of(world, block).pose.position.x, -0.3 + 4 / (2 * 0.5 * GRAVITY), 0.08);
    expect_below(0, lowest_corner(world, cloth).y);
    carom_world_destroy(world);
}

Test(soft_cloth, in_layers_bears_a_heavy_block)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    for (uint32_t layer = 0; layer < 3; layer++)
        put_soft(world, level_cloth(0.005 + 0.01 * layer, 1.5, 8 + layer));
    carom_id block = put_body(world, body_at(block_shape(dvec3_splat(0.5)), (Dvec3){0, 0.5, 0}, 100));
    run_for(world, 1.5);
    expect_near(dvec3_distance(state_of(world, block).pose.position, (Dvec3){0, 0.28, 0}), 0, 0.01);
    carom_world_destroy(world);
}

Test(soft_cloth, never_crosses_itself_another_or_a_rope_when_thrown_together)
{
    for (uint64_t trial = 0; trial < 4; trial++) {
        uint64_t seed = trial;
        carom_world *world = world_with_gravity(GRAVITY);
        put_floor(world);
        carom_id ids[3];
        for (int i = 0; i < 2; i++) {
            double lean = random_between(&seed, -0.3, 0.3), heading = random_between(&seed, 0, PI);
            Dvec3 u = {cos(heading), 0, sin(heading)};
            carom_soft_def def =
                cloth_from((Dvec3){-u.x / 2, 0.1 + 1.2 * i, -u.z / 2}, u, (Dvec3){-lean * u.z, 1, lean * u.x}, 12);
            def.velocity.y = -random_between(&seed, 0, 8.0 * i);
            ids[i] = put_soft(world, def);
        }
        ids[2] = put_soft(world, rope_between((Dvec3){-0.5, 2.6, 0.1}, (Dvec3){0.5, 2.8, 0}, 15));
        for (int look = 0; look < 20; look++) {
            run_for(world, 0.1);
            for (int i = 0; i < 2; i++) {
                cr_assert(lowest_corner(world, ids[i]).y > 0, "trial %d, look %d", (int)trial, look);
                for (int j = i; j < 3; j++)
                    cr_assert(crossings_between(world, ids[i], ids[j]) == 0, "trial %d, look %d", (int)trial, look);
            }
        }
        carom_world_destroy(world);
    }
}

Test(soft_cloth, does_not_pass_through_another_at_any_speed)
{
    for (int speed = 5; speed <= 500; speed *= 10) {
        carom_world *world = world_with_gravity(0);
        carom_id target = put_soft(world, level_cloth(0, 2, 9));
        carom_soft_def def = level_cloth(0.7, 0.6, 6);
        def.velocity.y = -speed;
        carom_id shot = put_soft(world, def);
        for (int tick = 0; tick < 20; tick++) {
            carom_world_step(world, NULL);
            cr_assert(crossings_between(world, shot, target) == 0, "at %d m/s", speed);
        }
        expect_below(mean_velocity(world, target).y, -0.1 * speed);
        carom_world_destroy(world);
    }
}

static void expect_to_come_free(carom_world *world, carom_id a, carom_id b)
{
    cr_assert(crossings_between(world, a, b) > 0);
    run_for(world, 4);
    cr_expect_eq(crossings_between(world, a, b), 0);
    carom_world_destroy(world);
}

Test(soft_tangle, two_cloths_that_start_through_each_other_come_free)
{
    for (int trial = 0; trial < 4; trial++) {
        carom_world *world = world_with_gravity(trial % 2 * GRAVITY);
        put_floor(world);
        double width = trial < 2 ? 1 : 0.5;
        carom_id level = put_soft(world, level_cloth(0.6, 1, 12));
        carom_id upright =
            put_soft(world, cloth_from((Dvec3){-width / 2, 0.1, 0}, (Dvec3){width, 0, 0}, (Dvec3){0, 1, 0}, 12));
        expect_to_come_free(world, level, upright);
    }
}

Test(soft_tangle, a_bulge_through_another_cloth_goes_back)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_id hammock = put_hammock(world, 12);
    carom_soft_def def = level_cloth(0.1, 1, 12);
    Dvec3 points[144];
    for (int i = 0; i < 144; i++) {
        double x = i % 12 / 11.0 - 0.5, z = floor(i / 12.0) / 11 - 0.5;
        points[i] = (Dvec3){0.95 * x, 0.1 - 0.2 * exp(-12 * (x * x + z * z)), 0.95 * z};
    }
    def.points = points;
    def.point_count = 144;
    expect_to_come_free(world, hammock, put_soft(world, def));
}

Test(soft_tangle, a_cloth_that_loops_through_itself_comes_free)
{
    carom_world *world = world_with_gravity(0);
    carom_soft_def def = cloth_from((Dvec3){0}, (Dvec3){0.5, 0, 0}, (Dvec3){0, 0, 2}, 6);
    def.resolution[1] = 24;
    Dvec3 points[6 * 24], at = {0};
    for (int j = 0; j < 24; j++) {
        double heading = 1.6 * PI * clampd((j - 5) / 12.0, 0, 1);
        for (int i = 0; i < 6; i++)
            points[6 * j + i] = (Dvec3){0.1 * i + 0.002 * j, at.y, at.z};
        at = dvec3_add_scaled(at, (Dvec3){0, sin(heading), cos(heading)}, 2.0 / 23);
    }
    def.points = points;
    def.point_count = sizeof points / sizeof *points;
    carom_id cloth = put_soft(world, def);
    expect_to_come_free(world, cloth, cloth);
}

Test(soft_tangle, a_cloth_forced_through_another_by_its_pin_comes_free_when_let_go)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_soft_def fixed = level_cloth(0, 2, 6);
    carom_pin pins[36];
    for (; fixed.pin_count < 36; fixed.pin_count++)
        pins[fixed.pin_count] = (carom_pin){.point = (uint32_t)fixed.pin_count};
    fixed.pins = pins;
    carom_id frame = put_soft(world, fixed);
    carom_body_def def = body_at(ball_shape(0.01), (Dvec3){0, 0.02, 0}, 0);
    def.motion = CAROM_MOTION_KINEMATIC;
    def.mask = 0;
    def.velocity.y = -0.5;
    carom_id needle = put_body(world, def);
    carom_soft_def sheet = level_cloth(0.02, 1.2, 11);
    with_pins(&sheet, {.point = 60, .body = needle});
    carom_id cloth = put_soft(world, sheet);
    run_for(world, 0.4);
    expect_below(carom_world_energy(world), 10);
    carom_world_remove(world, needle);
    expect_to_come_free(world, frame, cloth);
}

Test(soft_wind, lifts_a_flag_and_carries_a_loose_cloth_with_it)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_world_set_wind(world, (Dvec3){12, 0, 0}, NULL);
    carom_soft_def def = cloth_from((Dvec3){0}, (Dvec3){1.2, 0, 0}, (Dvec3){0, -0.8, 0}, 12);
    def.mass = 0.15;
    def.origin.z = 50;
    carom_id loose = put_soft(world, def);
    def.origin.z = 0;
    with_pins(&def, {.point = 0}, {.point = 132});
    carom_id flag = put_soft(world, def);
    run_for(world, 3);
    expect_below(0.45, mean_point(world, flag).x);
    expect_below(0.02, highest_corner(world, flag).z - lowest_corner(world, flag).z);
    expect_near(mean_velocity(world, loose).x, 12, 3);
    carom_world_destroy(world);
}

Test(soft_cloth, swings_calmly_with_weights_pinned_by_their_middles)
{
    const uint32_t grids[][2] = {{3, 20}, {19, 3}, {14, 18}, {18, 9}};
    for (size_t i = 0; i < sizeof grids / sizeof *grids; i++) {
        carom_world *world = world_with_gravity(GRAVITY);
        carom_id ball = put_body(world, body_at(ball_shape(0.15), (Dvec3){0, 0, 1.5}, 17));
        carom_id box = put_body(world, body_at(block_shape((Dvec3){0.25, 0.125, 0.19}), (Dvec3){1.5, 0, 1.5}, 10));
        carom_soft_def def = cloth_from((Dvec3){0}, (Dvec3){1.5, 0, 0}, (Dvec3){0, 0, 1.5}, grids[i][0]);
        uint32_t count = grids[i][0] * grids[i][1];
        def.resolution[1] = grids[i][1];
        def.mass = 6;
        with_pins(&def, {.point = 0}, {.point = grids[i][0] - 1}, {.point = count - grids[i][0], .body = ball},
                  {.point = count - 1, .body = box});
        put_soft(world, def);
        for (int tick = 0; tick < 180; tick++) {
            carom_world_step(world, NULL);
            double energy = 17 * dvec3_length_squared(state_of(world, ball).velocity) / 2 +
                            10 * dvec3_length_squared(state_of(world, box).velocity) / 2;
            cr_assert_lt(energy, 33 * GRAVITY * 1.5, "more than the fall of all three gives, on grid %zu", i);
        }
        carom_world_destroy(world);
    }
}

Test(soft_cloth, swings_calmly_with_a_rod_far_lighter_than_its_hem)
{
    enum { SIDE = 16 };
    for (int trial = 0; trial < 3; trial++) {
        double mass = 0.005 * pow(6, trial);
        carom_world *world = world_with_gravity(GRAVITY);
        carom_id rod = put_body(world, body_at(block_shape((Dvec3){1.5, 0.04, 0.04}), (Dvec3){0.75, 0, 1.5}, mass));
        carom_soft_def def = cloth_from((Dvec3){0}, (Dvec3){1.5, 0, 0}, (Dvec3){0, 0, 1.5}, SIDE);
        carom_pin pins[SIDE + 2] = {{.point = 0}, {.point = SIDE - 1}};
        for (uint32_t i = 0; i < SIDE; i++)
            pins[2 + i] = (carom_pin){.point = SIDE * (SIDE - 1) + i, .body = rod};
        def.pins = pins;
        def.pin_count = SIDE + 2;
        def.mass = 8;
        put_soft(world, def);
        for (int tick = 0; tick < 150; tick++) {
            carom_world_step(world, NULL);
            cr_assert_lt(state_of(world, rod).pose.position.y, 0, "a rod of %g kg rose above its start", mass);
        }
        carom_world_destroy(world);
    }
}

Test(soft_cloth, that_is_trapped_under_jelly_does_not_fling_it)
{
    for (int trial = 0; trial < 4; trial++) {
        carom_world *world = world_with_gravity(GRAVITY);
        put_floor(world);
        put_body(world, body_at(ball_shape(0.3), (Dvec3){0.1 + 0.05 * trial, 0.3, 0.1}, 0));
        carom_soft_def cloth = level_cloth(0.9, 1.4, 12 + trial);
        cloth.mass = 0.3;
        put_soft(world, cloth);
        carom_id jelly = put_soft(world, solid_at(ball_shape(0.17), (Dvec3){-0.1, 2, 0}, 5e4, trial % 2 * 8));
        for (int tick = 0; tick < 120; tick++) {
            carom_world_step(world, NULL);
            double height =
                mean_point(world, jelly).y + dvec3_length_squared(mean_velocity(world, jelly)) / (2 * GRAVITY);
            cr_assert_lt(height, 2.1, "in trial %d it has the energy of a height of %g m", trial, height);
        }
        carom_world_destroy(world);
    }
}

Test(soft_cloth, that_a_heavy_ball_draws_out_far_still_holds_it)
{
    enum { SIDE = 20 };
    carom_pin rim[4 * SIDE];
    carom_soft_def def = level_cloth(0, 3, SIDE);
    for (uint32_t point = 0; point < SIDE * SIDE; point++)
        if (point % SIDE % (SIDE - 1) == 0 || point / SIDE % (SIDE - 1) == 0)
            rim[def.pin_count++] = (carom_pin){.point = point};
    def.pins = rim;
    def.stiffness = 1000;
    def.mass = 3;
    carom_world *world = world_with_gravity(GRAVITY);
    carom_id cloth = put_soft(world, def),
             ball = put_body(world, body_at(ball_shape(0.25), (Dvec3){0.1, 2, -0.2}, 300));
    run_for(world, 2.5);
    expect_below(lowest_corner(world, cloth).y, state_of(world, ball).pose.position.y);
    carom_world_destroy(world);
}
