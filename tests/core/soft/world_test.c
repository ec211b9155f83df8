// Soft bodies as members of a world: sleep, grabs, saving, repeatability and bad input.
#include "core/soft/soft_scenes.h"

static bool is_asleep(const carom_world *world, carom_id soft)
{
    carom_soft_state state;
    carom_soft_get(world, soft, &state);
    return state.asleep;
}

enum { KINDS = 6 };

// One of each kind, falling on a floor and on each other.
static carom_world *crowded_world(Dvec3 origin, const char *simd, carom_id ids[KINDS])
{
    carom_world_def settings = carom_world_defaults();
    settings.simd = simd;
    carom_world *world = carom_world_create(&settings, NULL);
    put_body(world, body_at(block_shape((Dvec3){20, 1, 20}), dvec3_add(origin, (Dvec3){0, -0.5, 0}), 0));
    carom_id head = put_body(world, body_at(block_shape(dvec3_splat(0.3)), dvec3_add(origin, (Dvec3){3, 0.3, 0}), 5));
    ids[0] = put_soft(world, solid_at(block_shape(dvec3_splat(0.4)), dvec3_add(origin, (Dvec3){0, 0.25, 0}), 1e5, 0));
    ids[1] = put_soft(world, solid_at(ball_shape(0.2), dvec3_add(origin, (Dvec3){-3, 0.4, 0}), 1e5, 8));
    ids[2] = put_soft(world,
                      cloth_from(dvec3_add(origin, (Dvec3){-0.5, 0.6, -0.5}), (Dvec3){1, 0, 0}, (Dvec3){0, 0, 1}, 10));
    carom_soft_def def = rope_between(dvec3_add(origin, (Dvec3){3, 0.45, 0}), dvec3_add(origin, (Dvec3){3, 1, 1}), 12);
    with_pins(&def, {.point = 0, .body = head}, {.point = 12});
    ids[3] = put_soft(world, def);
    def = carom_soft_defaults(CAROM_SOFT_HAIR);
    def.body = head;
    def.strands = 12;
    def.bend = 1e-4; // limp hair that stands on end would buckle any way
    ids[4] = put_soft(world, def);
    def = carom_soft_defaults(CAROM_SOFT_SPRINGS);
    def.points = (Dvec3[]){dvec3_add(origin, (Dvec3){0, 0.3, 3}), dvec3_add(origin, (Dvec3){0.5, 0.4, 3})};
    def.point_count = 2;
    def.springs = &(carom_spring){0, 1, 100, 1, 0.4};
    def.spring_count = 1;
    def.integrator = CAROM_INTEGRATOR_RK4;
    ids[5] = put_soft(world, def);
    return world;
}

Test(soft_world, repeats_to_the_bit_on_any_threads_and_after_a_restore)
{
    carom_id ids[KINDS];
    carom_world *world = crowded_world((Dvec3){0}, "portable", ids), *threaded = crowded_world((Dvec3){0}, NULL, ids);
    carom_world *restored = world_with_gravity(0);
    carom_jobs *jobs = carom_jobs_create(3, NULL);
    for (int tick = 0; tick < 60; tick++) {
        if (tick % 20 == 5) {
            carom_snapshot *snapshot = carom_snapshot_create(world);
            cr_assert(carom_world_restore(restored, snapshot) == CAROM_OK);
            carom_snapshot_destroy(snapshot);
        }
        carom_world_step(world, NULL);
        carom_world_step(threaded, jobs);
        carom_world_step(restored, NULL);
        cr_assert(carom_world_hash(world) == carom_world_hash(threaded), "tick %d", tick);
        carom_step_stats work = carom_world_stats(world), threaded_work = carom_world_stats(threaded);
        cr_assert(work.soft_substeps >= 4 && work.soft_substeps == threaded_work.soft_substeps, "tick %d", tick);
        cr_assert(work.soft_contact_tests > 0 && work.soft_contact_tests == threaded_work.soft_contact_tests);
        cr_assert(tick < 5 || carom_world_hash(world) == carom_world_hash(restored), "tick %d", tick);
    }
    carom_jobs_destroy(jobs);
    carom_world_destroy(world);
    carom_world_destroy(threaded);
    carom_world_destroy(restored);
}

Test(soft_world, an_image_restores_over_the_same_bodies_made_afresh)
{
    carom_id ids[KINDS];
    carom_world *world = crowded_world((Dvec3){0}, NULL, ids), *fresh = crowded_world((Dvec3){0}, NULL, ids);
    run_for(world, 0.4);
    carom_snapshot *snapshot = carom_snapshot_create(world);
    size_t size;
    const void *image = carom_snapshot_image(snapshot, &size);
    cr_assert(carom_world_restore_image(fresh, image, size, NULL) == CAROM_OK);
    run_for(world, 0.2);
    run_for(fresh, 0.2);
    cr_expect(carom_world_hash(world) == carom_world_hash(fresh));
    carom_world_remove(fresh, ids[2]);
    cr_expect(carom_world_restore_image(fresh, image, size, NULL) != CAROM_OK);
    carom_snapshot_destroy(snapshot);
    carom_world_destroy(world);
    carom_world_destroy(fresh);
}

Test(soft_world, behaves_far_from_the_origin_as_near_it)
{
    carom_id ids[KINDS];
    Dvec3 far = {80000, 300, -80000};
    carom_world *here = crowded_world((Dvec3){0}, NULL, ids), *there = crowded_world(far, NULL, ids);
    run_for(here, 0.6);
    run_for(there, 0.6);
    for (int i = 0; i < KINDS; i++)
        expect_near(dvec3_distance(dvec3_add(mean_point(here, ids[i]), far), mean_point(there, ids[i])), 0, 0.005);
    carom_world_destroy(here);
    carom_world_destroy(there);
}

Test(soft_world, a_body_made_from_its_definition_carries_on_as_it_did)
{
    carom_id ids[KINDS];
    carom_world *world = crowded_world((Dvec3){0}, NULL, ids), *copy = crowded_world((Dvec3){0}, NULL, ids);
    run_for(world, 0.3);
    run_for(copy, 0.3);
    carom_id again[KINDS];
    for (int i = 0; i < KINDS; i++) {
        carom_soft_def def;
        carom_soft_definition(world, ids[i], &def);
        def.id = 0;
        carom_world_remove(copy, ids[i]);
        cr_assert(again[i] = carom_soft_create(copy, &def, NULL, NULL));
    }
    run_for(world, 0.05);
    run_for(copy, 0.05);
    for (int i = 0; i < KINDS; i++) {
        double worst = 0;
        for (size_t k = 0; k < surface_of(world, ids[i]).vertex_count; k++)
            worst = maxd(worst, dvec3_distance(point_of(world, ids[i], k), point_of(copy, again[i], k)));
        cr_expect(worst < 0.015, "kind %d is off by %g", i, worst);
    }
    carom_world_destroy(world);
    carom_world_destroy(copy);
}

Test(soft_world, every_kind_comes_to_rest_and_sleeps)
{
    carom_id ids[KINDS];
    carom_world *world = crowded_world((Dvec3){0}, NULL, ids);
    // The block that wears the hair would lie on some of it, which keeps both astir, so a fixed ball stands in.
    carom_soft_def hair;
    carom_soft_definition(world, ids[4], &hair);
    carom_world_remove(world, hair.body);
    hair = carom_soft_defaults(CAROM_SOFT_HAIR);
    hair.body = put_body(world, body_at(ball_shape(0.2), (Dvec3){6, 1, 0}, 0));
    ids[4] = put_soft(world, hair);
    run_for(world, 20);
    for (int i = 0; i < KINDS; i++)
        cr_expect(is_asleep(world, ids[i]), "kind %d", i);
    carom_world_destroy(world);
}

static void expect_cloth_to_follow(void (*disturb)(carom_world *world, carom_id table, carom_id cloth))
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_id table = put_body(world, body_at(block_shape((Dvec3){3, 1, 3}), (Dvec3){0, -0.5, 0}, 0));
    carom_id cloth = put_soft(world, level_cloth(0.02, 1, 8));
    carom_id cup = put_body(world, body_at(block_shape(dvec3_splat(0.2)), (Dvec3){0, 0.15, 0}, 0.3));
    run_for(world, 3);
    cr_assert(is_asleep(world, cloth) && state_of(world, cup).asleep);
    disturb(world, table, cloth);
    run_for(world, 0.5);
    expect_below(0.2, fabs(mean_point(world, cloth).y));
    expect_below(0.1, fabs(state_of(world, cup).pose.position.y - 0.11));
    carom_world_destroy(world);
}

static void remove_table(carom_world *world, carom_id table, carom_id cloth)
{
    (void)cloth;
    carom_world_remove(world, table);
}

static void lower_table(carom_world *world, carom_id table, carom_id cloth)
{
    (void)cloth;
    carom_body_def def = body_at(NULL, (Dvec3){0, -1, 0}, 0);
    carom_body_set(world, table, CAROM_SET_POSITION, &def, NULL);
}

static void reverse_gravity(carom_world *world, carom_id table, carom_id cloth)
{
    (void)table, (void)cloth;
    carom_world_set_gravity(world, (Dvec3){0, GRAVITY, 0}, NULL);
}

static void lift_cloth(carom_world *world, carom_id table, carom_id cloth)
{
    (void)table;
    cr_assert(carom_world_grab(world, 7, cloth, (Dvec3){0}, NULL) == CAROM_OK);
    cr_assert(carom_world_drag(world, 7, (Dvec3){0, 1, 0}, NULL) == CAROM_OK);
}

Test(soft_world, a_sleeper_and_its_load_wake_when_anything_about_them_changes)
{
    expect_cloth_to_follow(remove_table);
    expect_cloth_to_follow(lower_table);
    expect_cloth_to_follow(reverse_gravity);
    expect_cloth_to_follow(lift_cloth);
}

Test(soft_world, a_load_asleep_in_a_hammock_falls_when_that_goes)
{
    carom_world *world = world_with_gravity(GRAVITY);
    carom_soft_def def = level_cloth(0, 2, 8);
    with_pins(&def, {.point = 0}, {.point = 7}, {.point = 56}, {.point = 63});
    carom_id cloth = put_soft(world, def);
    carom_id load = put_body(world, body_at(block_shape(dvec3_splat(0.4)), (Dvec3){0, 0.22, 0}, 5));
    run_for(world, 25);
    cr_assert(is_asleep(world, cloth) && state_of(world, load).asleep);
    carom_world_remove(world, cloth);
    run_for(world, 1);
    expect_below(state_of(world, load).pose.position.y, -4);
    carom_world_destroy(world);
}

Test(soft_world, a_grab_takes_every_kind_to_its_target_until_it_is_released)
{
    for (int kind = 0; kind < 3; kind++) {
        carom_id ids[KINDS];
        carom_world *world = crowded_world((Dvec3){0}, NULL, ids);
        Dvec3 held = point_of(world, ids[kind], 3), target = dvec3_add(held, (Dvec3){0, 1.5, -1});
        cr_assert(carom_world_grab(world, 1, ids[kind], held, NULL) == CAROM_OK);
        carom_world_drag(world, 1, target, NULL);
        run_for(world, 1.5);
        expect_near(dvec3_distance(point_of(world, ids[kind], 3), target), 0, 0.05);
        carom_world_let_go(world, 1);
        run_for(world, 1);
        expect_below(point_of(world, ids[kind], 3).y, target.y - 0.5);
        carom_world_destroy(world);
    }
}

Test(soft_world, pins_let_go_of_a_removed_body_and_a_body_out_of_bounds_goes)
{
    carom_world_def settings = carom_world_defaults();
    settings.bounds[0].y = -10;
    carom_world *world = carom_world_create(&settings, NULL);
    carom_id hook = put_body(world, body_at(ball_shape(0.1), (Dvec3){0}, 0));
    carom_soft_def def = rope_between((Dvec3){0}, (Dvec3){0, -1, 0}, 20);
    with_pins(&def, {.point = 0, .body = hook});
    carom_id rope = put_soft(world, def);
    run_for(world, 2);
    expect_near(point_of(world, rope, 20).y, -1, 0.002);
    carom_world_remove(world, hook);
    run_for(world, 2);
    cr_expect(carom_world_kind(world, rope) == CAROM_KIND_NONE);
    carom_world_destroy(world);
}

static void expect_refusal(carom_soft_def def, const char *path)
{
    carom_world *world = world_with_gravity(GRAVITY);
    uint64_t before = carom_world_hash(world);
    carom_error error = {0};
    cr_expect(!carom_soft_create(world, &def, NULL, &error), "%s", path);
    cr_expect_str_eq(error.path, path);
    cr_expect(carom_world_hash(world) == before);
    carom_shape_release(def.shape);
    carom_world_destroy(world);
}

Test(soft_world, bad_definitions_are_refused_by_name)
{
    expect_refusal(rope_between((Dvec3){0}, (Dvec3){0}, 5), "to");
    expect_refusal(rope_between((Dvec3){NAN, 0, 0}, (Dvec3){0}, 5), "from");
    expect_refusal(rope_between((Dvec3){0}, (Dvec3){1, 0, 0}, UINT32_MAX), "segments");
    expect_refusal(cloth_from((Dvec3){0}, (Dvec3){1, 0, 0}, (Dvec3){2, 0, 0}, 5), "v");
    expect_refusal(level_cloth(0, 1, 100000), "resolution");
    expect_refusal(level_cloth(0, 1, 1), "resolution");
    expect_refusal(
        solid_at(carom_shape_create(&(carom_shape_def){.type = CAROM_SHAPE_PLANE}, NULL), (Dvec3){0}, 1e5, 0), "shape");
    expect_refusal(solid_at(ball_shape(1), (Dvec3){0}, -1, 0), "young");
    expect_refusal(carom_soft_defaults(CAROM_SOFT_HAIR), "body");
    expect_refusal(carom_soft_defaults(CAROM_SOFT_SPRINGS), "points");
    carom_soft_def def = level_cloth(0, 1, 2);
    with_pins(&def, {.point = 0}, {.point = 4});
    expect_refusal(def, "pins[1].point");
    with_pins(&def, {.point = 0, .body = 99});
    expect_refusal(def, "pins[0].body");
    def.pin_count = 0;
    def.points = (Dvec3[]){{0, 0, 0}};
    def.point_count = 1;
    expect_refusal(def, "points");
    def.integrator = CAROM_INTEGRATOR_RK4;
    expect_refusal(def, "integrator");
}

Test(soft_world, a_cloth_crushed_to_a_point_stays_finite)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    static const Dvec3 points[400] = {0};
    carom_soft_def def = level_cloth(0, 1, 20);
    def.points = points;
    def.point_count = 400;
    carom_id cloth = put_soft(world, def);
    run_for(world, 0.2);
    expect_below(dvec3_distance(lowest_corner(world, cloth), highest_corner(world, cloth)), 2);
    carom_world_destroy(world);
}

Test(soft_world, what_nothing_slows_stays_awake_however_gently_it_moves)
{
    carom_world *world = world_with_gravity(0);
    carom_soft_def cloth = level_cloth(5, 1, 6), spring = carom_soft_defaults(CAROM_SOFT_SPRINGS);
    cloth.velocity.x = 0.004;
    spring.points = (Dvec3[]){{0, 0, 0}, {1, 0, 0}};
    spring.velocities = (Dvec3[]){{0, 0, 0}, {0.004, 0, 0}};
    spring.point_count = 2;
    spring.springs = &(carom_spring){0, 1, 5, 0, -1};
    spring.spring_count = 1;
    with_pins(&spring, {.point = 0});
    carom_id drifting = put_soft(world, cloth), swinging = put_soft(world, spring);
    carom_id still = put_soft(world, level_cloth(-5, 1, 6));
    run_for(world, 5);
    expect_near(mean_point(world, drifting).x, 0.02, 1e-6);
    cr_expect(!is_asleep(world, swinging) && is_asleep(world, still));
    carom_world_destroy(world);
}

Test(soft_world, a_walker_is_grounded_on_a_mat_until_it_jumps)
{
    carom_world *world = world_with_gravity(GRAVITY);
    put_floor(world);
    put_soft(world, solid_at(block_shape((Dvec3){2, 0.5, 2}), (Dvec3){0, 0.25, 0}, 1e6, 0));
    carom_body_def def = body_at(ball_shape(0.3), (Dvec3){0, 0.81, 0}, 70);
    def.motion = CAROM_MOTION_WALKER;
    carom_id walker = put_body(world, def);
    run_for(world, 2);
    cr_expect(state_of(world, walker).grounded);
    carom_body_impulse(world, walker, (Dvec3){0, 70 * 4, 0}, NULL, NULL);
    run_for(world, 0.2);
    cr_expect(!state_of(world, walker).grounded);
    carom_world_destroy(world);
}
