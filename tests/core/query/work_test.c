// Queries do little work on large shapes, and are refused, never cut short, when they need more than they may do.
#include "core/scene.h"

RIGID_SUITE(query_work);

enum { ALLOWED = 4000000 }; // some tens of milliseconds

static carom_work_budget budget;

static const carom_filter *within(uint64_t allowed)
{
    static carom_filter filter;
    budget = (carom_work_budget){.allowed = allowed};
    filter = (carom_filter){.mask = UINT32_MAX, .budget = &budget};
    return &filter;
}

static Pose upright(double x, double y, double z)
{
    return (Pose){{x, y, z}, dquat_identity()};
}

// side³ copies of a part about the origin, as compounds nested three deep.
static carom_shape *lattice(carom_shape *part, int side, double spacing)
{
    carom_part row[64];
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < side; i++)
            row[i] = part_at(part, dvec3_scale(dvec3_axis(axis), spacing * (i - (side - 1) / 2.0)));
        part = compound_of(row, (size_t)side);
    }
    return part;
}

static carom_shape *terrain(uint32_t resolution)
{
    carom_shape_def def = carom_shape_defaults(CAROM_SHAPE_HEIGHTFIELD);
    def.size = XYZ(64, 0, 64);
    def.noise.resolution = resolution;
    return shape_from(def);
}

Test(query_work, thousands_of_parts_sweep_through_a_crowd_within_the_budget)
{
    start();
    spawn_floor();
    carom_shape *crate = cube(0.5), *cloud = lattice(ball(0.1), 16, 1);
    for (int i = 0; i < 1000; i++) {
        int x = i % 10, y = i / 100, z = i / 10 % 10;
        spawn(crate, STATIC, AT(x - 5, y + 1, z - 5));
    }
    carom_hit hit;
    // The balls fall through the gaps between the crates, until the lowest are 0.1 above the floor.
    cr_assert(carom_world_sweep(world, cloud, upright(0, 27.6, 0), upright(0, -12.4, 0), within(ALLOWED), &hit));
    assert_near(hit.time, 0.5, 1e-4);
    assert_at(hit.normal, XYZ(0, 1, 0), 1e-3);
    Pose turned = {{0, -12.4, 0}, turn(XYZ(1, 2, 3), 3)};
    cr_assert(carom_world_sweep(world, cloud, upright(0, 27.6, 0), turned, within(ALLOWED), &hit));
}

Test(query_work, two_lattices_of_thousands_of_parts_slide_through_each_other_within_the_budget)
{
    start();
    carom_shape *cloud = lattice(cube(0.2), 16, 1);
    spawn(cloud, STATIC);
    cr_assert_not(carom_world_sweep(world, cloud, upright(-30, 0.5, 0), upright(30, 0.5, 0), within(ALLOWED), NULL));
    cr_assert_not(budget.exhausted);
    cr_assert_eq(carom_world_overlap(world, cloud, upright(0, 0.5, 0), within(ALLOWED), NULL, 0), 0);
    cr_assert_not(budget.exhausted);
    carom_hit hit;
    cr_assert(carom_world_sweep(world, cloud, upright(-30, 0, 0), upright(30, 0, 0), within(ALLOWED), &hit));
    assert_near(hit.time, (30 - 15.2) / 60, 1e-4);
}

Test(query_work, a_long_diagonal_sweep_tests_only_what_is_near_its_path)
{
    start();
    carom_shape *pebble = ball(0.1);
    for (int i = 0; i < 8000; i++) {
        int x = i % 20, y = i / 20 % 20, z = i / 400;
        spawn(pebble, STATIC, AT(x, y, z));
    }
    cr_assert_not(carom_world_sweep(world, pebble, upright(-1, -0.5, -1), upright(20, 20.5, 20), within(8000), NULL));
    cr_assert_not(budget.exhausted);
}

// The first of the parts' own hits is the compound's.
Test(query_work, a_compound_hits_when_the_first_of_its_parts_does)
{
    uint64_t seed = 3;
    int hits = 0;
    for (int trial = 0; trial < 150; trial++) {
        start();
        for (int i = 0; i < 6; i++)
            spawn(solid_shape(i % SOLIDS, 1), STATIC, .pose = {random_vector(&seed, 3), random_rotation(&seed)});
        carom_part parts[4];
        for (int i = 0; i < 4; i++)
            parts[i] = (carom_part){solid_shape((trial + i) % SOLIDS, 0.5),
                                    .pose = {random_vector(&seed, 2), random_rotation(&seed)}};
        carom_shape *whole = compound_of(parts, 4);
        Pose from = {dvec3_scale(dvec3_unit(random_vector(&seed, 1)), 10), random_rotation(&seed)};
        Pose to = {random_vector(&seed, 3), trial % 2 ? from.rotation : random_rotation(&seed)};
        carom_hit hit;
        bool found = carom_world_sweep(world, whole, from, to, NULL, &hit);
        // An overlap test, which shares no code with the sweep's culling, finds nothing before that time.
        Screw motion = screw_between(from, to);
        for (int i = 0; i < 200; i++) {
            Pose pose = screw_at(&motion, ((found ? hit.time : 1) - 0.01) * i / 199);
            cr_assert_eq(carom_world_overlap(world, whole, pose, NULL, NULL, 0), 0, "trial %d", trial);
        }
        if (found)
            cr_assert_geq(carom_world_overlap(world, whole, screw_at(&motion, hit.time + 2e-4), NULL, NULL, 0), 1);
        hits += found;
    }
    assert_below(50, hits);
}

Test(query_work, a_query_gives_its_whole_answer_or_none_whatever_the_budget)
{
    start();
    spawn(terrain(33), STATIC);
    spawn(lattice(cube(0.3), 4, 1), STATIC, AT(0, 4, 0));
    carom_shape *probe = lattice(cylinder(0.2, 0.4), 3, 0.7);
    Pose from = upright(0.3, 12, 0.2), to = {{0, -3, 0}, turn(XYZ(0, 1, 1), 1)};
    carom_hit whole, hit;
    cr_assert(carom_world_sweep(world, probe, from, to, within(UINT64_MAX), &whole));
    uint64_t needed = budget.spent;
    for (uint64_t allowed = 0; allowed < needed; allowed += 1 + needed / 200) {
        cr_assert_not(carom_world_sweep(world, probe, from, to, within(allowed), &hit));
        cr_assert(budget.exhausted);
    }
    cr_assert(carom_world_sweep(world, probe, from, to, within(needed), &hit));
    cr_assert(hit.body == whole.body && hit.time == whole.time && budget.spent == needed && !budget.exhausted);
}

static void assert_refused_promptly(bool found)
{
    cr_assert(budget.exhausted && !found);
    assert_below(budget.spent, 1.1 * ALLOWED / 10);
}

Test(query_work, parts_that_all_lie_near_each_other_are_refused)
{
    start();
    carom_shape *heap = lattice(ball(1), 16, 1e-5);
    for (int i = 0; i < 50; i++)
        spawn(heap, STATIC);
    // Every box meets every other, and no ball touches.
    const uint64_t allowed = ALLOWED / 10;
    assert_refused_promptly(carom_world_overlap(world, heap, upright(1.5, 1.5, 0), within(allowed), NULL, 0));
    assert_refused_promptly(
        carom_world_sweep(world, heap, upright(1.5, 1.5, -5), upright(1.5, 1.5, 5), within(allowed), NULL));
    assert_refused_promptly(carom_world_raycast(world, XYZ(0.9, 0.9, -5), XYZ(0, 0, 1), 10, within(allowed), NULL));
}

Test(query_work, a_shape_that_covers_a_whole_terrain_is_refused)
{
    start();
    spawn(terrain(129), STATIC);
    assert_refused_promptly(
        carom_world_sweep(world, cylinder(40, 2), upright(0, 0, 0), upright(0, 1, 0), within(ALLOWED / 10), NULL));
}
