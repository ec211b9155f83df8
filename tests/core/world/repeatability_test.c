// The same state, to the bit, however it was reached.
#include "core/scene.h"

RIGID_SUITE(repeatability);

typedef struct {
    carom_id loose, fixed, hinge;
} Landmarks;

// Something of everything, with enough bodies that threads share the work.
static Landmarks start_busy_scene(const char *simd, int heap)
{
    uint64_t seed = 7;
    start(.simd = simd);
    Landmarks marks = {.fixed = spawn_floor()};
    spawn(block(8, 0.5, 0.2), KINEMATIC, AT(0, 0.3, 0), .angular_velocity = {0, 1, 0});
    spawn(cube(3), STATIC, .sensor = true);
    spawn(capsule(0.3, 1), AT(-5, 0.8, 0), .motion = CAROM_MOTION_WALKER, .walk = {3, 0});
    spawn(ball(0.05), AT(30, 1, 0), .velocity = {-150, 0, 0}, .restitution = 0.5);
    for (int i = 0; i < heap; i++) {
        Dvec3 place = {i % 12 * 0.6 - 3, 1 + 0.6 * floor(i / 144.0), floor(i % 144 / 12.0) * 0.6 - 3};
        carom_id id = spawn(solid_shape(i % SOLIDS, 0.4), .pose = {place, random_rotation(&seed)},
                            .restitution = i % 7 ? 0 : 0.6, .stiffness = i % 11 ? 0 : 1e6);
        if (i % 12 == 5)
            join(i / 12 % 5, place, XYZ(0, 0, 1), .a = id, .b = marks.loose);
        marks.loose = id;
    }
    marks.hinge = join(CAROM_JOINT_HINGE, XYZ(9, 3, 0), XYZ(0, 0, 1), .a = spawn(cube(1), AT(10, 3, 0)),
                       .motor = {.speed = 1, .max_force = 1e4});
    carom_world_grab(world, 1, marks.loose, position(marks.loose), NULL);
    carom_world_drag(world, 1, XYZ(0, 3, 0), NULL);
    return marks;
}

static uint64_t hash_after(int ticks, carom_jobs *jobs)
{
    while (ticks--)
        cr_assert_eq(carom_world_step(world, jobs), CAROM_OK);
    return carom_world_hash(world);
}

Test(repeatability, threads_and_instruction_sets_agree)
{
    start_busy_scene("portable", 576);
    uint64_t wanted = hash_after(45, NULL);
    const char *sets[] = {"portable", "avx2", "avx512"};
    for (unsigned i = 0; i < count_of(sets); i++) {
        carom_world_def def = carom_world_defaults();
        def.simd = sets[i];
        carom_world *supported = carom_world_create(&def, NULL);
        start_busy_scene(supported ? sets[i] : NULL, 576);
        carom_world_destroy(supported);
        carom_jobs *jobs = carom_jobs_create(2 + i, NULL);
        cr_assert_eq(hash_after(45, jobs), wanted, "on %s", sets[i]);
        carom_jobs_destroy(jobs);
    }
}

// Islands of many sizes, with and without joints, and one that is large enough for all threads to share.
static void start_many_islands(void)
{
    uint64_t seed = 3;
    start();
    spawn_floor();
    carom_shape *link = capsule(0.05, 0.3), *crate = cube(0.5);
    for (int i = 0; i < 1600; i++)
        spawn(crate, AT(-30 + 0.5 * (i % 20), 0.25 + 0.5 * floor(i / 400.0), 0.5 * floor(i % 400 / 20.0)));
    for (int chain = 0; chain < 150; chain++) {
        Dvec3 place = {2.0 * (chain % 15), 0.3, 2 * floor(chain / 15.0)}, thrown = random_vector(&seed, 20);
        carom_id below = spawn(link, .pose.position = place, .velocity = thrown, .restitution = 0.5);
        for (int i = 0; i < chain % 7; i++) {
            place.y += 0.4;
            carom_id above = spawn(link, .pose.position = place);
            join(CAROM_JOINT_BALL, dvec3_add(place, XYZ(0, -0.2, 0)), XYZ(0, 1, 0), .a = above, .b = below);
            below = above;
        }
    }
}

Test(repeatability, how_islands_are_dealt_to_threads_changes_nothing)
{
    start_many_islands();
    uint64_t wanted = hash_after(15, NULL);
    for (uint32_t threads = 2; threads <= 5; threads += 3) {
        start_many_islands();
        carom_jobs *jobs = carom_jobs_create(threads, NULL);
        cr_assert_eq(hash_after(15, jobs), wanted, "on %u threads", threads);
        carom_jobs_destroy(jobs);
    }
}

// Fast balls in a closed room, which use up continuous collision's searches, and many islands on one moving platform.
static void start_spent_budget(void)
{
    uint64_t seed = 11;
    start();
    carom_shape *wall = cube(3), *crate = cube(0.5), *shot = ball(0.05);
    for (int side = 0; side < 6; side++) {
        double out = side % 2 ? 3 : -3;
        spawn(wall, STATIC, AT(side / 2 == 0 ? out : 0, 20 + (side / 2 == 1 ? out : 0), side / 2 == 2 ? out : 0));
    }
    for (int i = 0; i < 1000; i++)
        spawn(shot, AT(0.25 * (i % 10) - 1.1, 18.9 + 0.25 * floor(i / 100.0), 0.25 * floor(i % 100 / 10.0) - 1.1),
              .velocity = random_vector(&seed, 900), .restitution = 1);
    spawn(block(40, 1, 40), KINEMATIC, AT(15, -0.5, 15), .velocity = {0.1, 0, 0});
    for (int i = 0; i < 900; i++)
        spawn(crate, AT(i % 30, 0.25, floor(i / 30.0)));
}

Test(repeatability, a_budget_runs_out_at_the_same_place_on_any_threads)
{
    start_spent_budget();
    uint64_t wanted = hash_after(3, NULL);
    start_spent_budget();
    carom_jobs *jobs = carom_jobs_create(5, NULL);
    cr_assert_eq(hash_after(3, jobs), wanted);
    carom_jobs_destroy(jobs);
}

// Rewires a heap of jointed bodies at random. With `forgets`, each tick is taken by a new world.
static uint64_t hash_of_rewired_heap(uint64_t seed, bool forgets)
{
    enum { BODIES = 10 };
    start();
    carom_id first = spawn_floor() + 1;
    carom_id joints[8] = {0};
    for (int i = 0; i < BODIES; i++)
        spawn(solid_shape(i % SOLIDS, 0.3), AT(0.7 * i, 0.15, 0));
    for (int tick = 0; tick < 200; tick++) {
        carom_id a = first + (carom_id)random_between(&seed, 0, BODIES), b = first + (a - first + 1) % BODIES;
        carom_id *joint = &joints[(int)random_between(&seed, 0, 8)];
        int choice = (int)random_between(&seed, 0, 12);
        carom_body_def def;
        cr_assert_eq(carom_body_definition(world, a, &def), CAROM_OK);
        if (choice < 4) {
            carom_world_remove(world, *joint);
            *joint = join(tick % 5, position(a), XYZ(0, 0, 1), .a = a, .b = choice ? b : 0);
        } else if (choice < 7) {
            def.motion = choice == 4 ? CAROM_MOTION_KINEMATIC : CAROM_MOTION_DYNAMIC;
            def.lock = choice == 5;
            def.shape = solid_shape(tick % SOLIDS, 0.3);
            carom_body_redefine(world, &def, NULL);
        }
        if (forgets) {
            carom_snapshot *snapshot = carom_snapshot_create(world);
            start();
            cr_assert_eq(carom_world_restore(world, snapshot), CAROM_OK);
            carom_snapshot_destroy(snapshot);
        }
        step();
    }
    return carom_world_hash(world);
}

Test(repeatability, mechanisms_that_are_kept_between_ticks_are_those_that_a_new_world_finds)
{
    for (uint64_t seed = 1; seed <= 8; seed++)
        cr_assert_eq(hash_of_rewired_heap(seed, false), hash_of_rewired_heap(seed, true), "seed %d", (int)seed);
}

Test(repeatability, a_restored_world_steps_as_if_it_had_never_stopped)
{
    for (int ticks = 0; ticks <= 90; ticks += 15) {
        start_busy_scene(NULL, 72);
        uint64_t saved = hash_after(ticks, NULL);
        carom_snapshot *snapshot = carom_snapshot_create(world);
        uint64_t later = hash_after(30, NULL);
        cr_assert_neq(later, saved);

        size_t size;
        const void *image = carom_snapshot_image(snapshot, &size);
        cr_assert_eq(carom_world_restore_image(world, image, size, NULL), CAROM_OK);
        cr_assert_eq(carom_world_hash(world), saved);
        cr_assert_eq(hash_after(30, NULL), later);

        start(WEIGHTLESS);
        cr_assert_eq(carom_world_restore(world, snapshot), CAROM_OK);
        carom_snapshot_destroy(snapshot);
        cr_assert_eq(hash_after(30, NULL), later);
    }
}

Test(repeatability, a_snapshot_is_retaken_in_place_and_restored_over_other_bodies)
{
    start(WEIGHTLESS);
    carom_snapshot *snapshot = carom_snapshot_create(world);
    Landmarks marks = start_busy_scene(NULL, 72);
    carom_id sleeper = spawn(cube(1), AT(-20, 0.5, 0));
    for (int round = 0; round < 4; round++) {
        uint64_t saved = hash_after(20, NULL);
        cr_assert_eq(carom_snapshot_retake(snapshot, world), CAROM_OK);
        uint64_t later = hash_after(20, NULL);

        carom_world_remove(world, round % 2 ? marks.fixed : sleeper);
        spawn(cube(2), STATIC, AT(0, 1, 0));
        spawn(ball(1), AT(-20, 1, 0));
        hash_after(20, NULL);
        cr_assert_eq(carom_world_restore(world, snapshot), CAROM_OK);
        cr_assert_eq(carom_world_hash(world), saved);
        cr_assert_eq(hash_after(20, NULL), later);
        carom_nearby found[4];
        size_t all, moving;
        cr_assert_eq(carom_world_nearby(world, XYZ(-20, 1, 0), 1, false, found, count_of(found), &all, NULL), CAROM_OK);
        cr_assert_eq(carom_world_nearby(world, XYZ(-20, 1, 0), 1, true, found, count_of(found), &moving, NULL),
                     CAROM_OK);
        cr_assert(all == 2 && moving == 0, "the floor and the sleeper, but %zu things and %zu moving", all, moving);
    }
    carom_snapshot_destroy(snapshot);
}

Test(repeatability, watching_changes_nothing)
{
    start_busy_scene(NULL, 72);
    uint64_t unwatched = hash_after(60, NULL);
    start_busy_scene(NULL, 72);
    carom_world_report_contacts(world, true);
    during (1)
        cr_assert(carom_world_sweep(world, ball(1), (Pose){{0, 9, 0}, dquat_identity()}, pose_identity(), NULL,
                                    &(carom_hit){0}));
    cr_assert_eq(carom_world_hash(world), unwatched);
}

static void make_wrong_calls(Landmarks marks)
{
    carom_shape *shape = cube(1);
    const carom_body_def bodies[] = {BODY(.shape = NULL),
                                     BODY(.shape = plane()),
                                     BODY(.shape = shape, AT(NAN, 0, 0)),
                                     BODY(.shape = shape, .pose.rotation = (Dquat){0}),
                                     BODY(.shape = shape, .mass = -1),
                                     BODY(.shape = shape, .friction = INFINITY),
                                     BODY(.shape = shape, .id = marks.loose)};
    for (size_t i = 0; i < count_of(bodies); i++)
        cr_assert_eq(carom_body_create(world, &bodies[i], NULL), 0, "body %zu", i);
    for (int i = 0; i < 3; i++) {
        carom_joint_def joint = carom_joint_defaults(CAROM_JOINT_HINGE);
        joint.a = marks.loose;
        joint.b = (carom_id[]){9999, marks.loose, 0}[i];
        joint.limits = (carom_limits){i == 2, 1, -1};
        cr_assert_eq(carom_joint_create(world, &joint, NULL), 0, "joint %d", i);
    }
    const carom_status statuses[] = {
        carom_body_set(world, marks.loose, CAROM_SET_POSITION | CAROM_SET_FORCE, &BODY(.force = {NAN, 0, 0}), NULL),
        carom_body_impulse(world, marks.loose, XYZ(1e17, 0, 0), NULL, NULL),
        carom_body_impulse(world, marks.fixed, XYZ(1, 0, 0), NULL, NULL),
        carom_joint_set(world, marks.hinge, &(carom_motor){.speed = 5, .max_force = 5}, &(carom_limits){true, NAN, 1},
                        NULL),
        carom_world_grab(world, 1, marks.fixed, XYZ(0, 0, 0), NULL),
        carom_world_drag(world, 1, XYZ(NAN, 0, 0), NULL),
        carom_world_remove(world, 9999),
        carom_world_restore_image(world, "not an image", 12, NULL),
    };
    for (size_t i = 0; i < count_of(statuses); i++)
        cr_assert_neq(statuses[i], CAROM_OK, "call %zu", i);
}

Test(repeatability, calls_that_fail_change_nothing)
{
    start_busy_scene(NULL, 24);
    uint64_t before = hash_after(20, NULL), after = hash_after(20, NULL);
    Landmarks marks = start_busy_scene(NULL, 24);
    hash_after(20, NULL);
    make_wrong_calls(marks);
    cr_assert_eq(carom_world_hash(world), before);
    cr_assert_eq(hash_after(20, NULL), after);
}
