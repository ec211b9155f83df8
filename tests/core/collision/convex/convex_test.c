#include "base/work_meter.h"
#include "collision/convex/convex_pair.h"
#include "collision/dispatch/collide.h"
#include "core/scene.h"

RIGID_SUITE(convex);

static carom_shape *random_convex(uint64_t *seed, int kind)
{
    Dvec3 size = dvec3_add(dvec3_splat(0.6), random_vector(seed, 0.4)), points[14];
    for (size_t i = 0; i < count_of(points); i++)
        points[i] = random_vector(seed, 0.6);
    carom_shape_def defs[] = {
        [CONVEX_POINT] = {CAROM_SHAPE_SPHERE, .radius = size.x / 2},
        [CONVEX_SEGMENT] = {CAROM_SHAPE_CAPSULE, .radius = size.x / 2, .length = size.y},
        [CONVEX_BOX] = {CAROM_SHAPE_BOX, .size = size},
        [CONVEX_HULL] = {CAROM_SHAPE_HULL, .points = points, .point_count = count_of(points)},
        [CONVEX_CYLINDER] = {CAROM_SHAPE_CYLINDER, .radius = size.x / 2, .height = size.y},
    };
    return shape_from(defs[kind]);
}

static float gap_along(const ConvexPair *pair, Vec3 normal)
{
    Vec3 between = vec3_sub(support_of_b(pair, vec3_negate(normal)), convex_support(pair->a, normal));
    return vec3_dot(between, normal) - pair->a->radius - pair->b->radius;
}

// Tries directions at random, in an ever narrower cone about the best.
static float widest_gap(const ConvexPair *pair, uint64_t *seed)
{
    Vec3 best = {0};
    float widest = -FLT_MAX;
    for (int trial = 0; trial < 3000; trial++) {
        Vec3 jitter = narrow(random_vector(seed, trial < 1000 ? 100 : ldexp(0.3, (1000 - trial) / 200)));
        Vec3 normal = vec3_unit(vec3_add(best, jitter));
        float gap = gap_along(pair, normal);
        best = gap > widest ? normal : best;
        widest = maxf(widest, gap);
    }
    return widest;
}

// Slides b along the axis until the pair stands `separation` apart across it.
static ConvexPair random_pair(uint64_t *seed, int kind_a, int kind_b, float separation)
{
    ConvexPair pair = {.a = &random_convex(seed, kind_a)->solid};
    pair.b = &random_convex(seed, kind_b)->solid;
    pair.position = narrow(dvec3_scale(dvec3_unit(random_vector(seed, 1)), 2.2));
    pair.axes = mat3_from_rotation(kind_b == CONVEX_POINT ? quat_identity() : narrow_rotation(random_rotation(seed)));
    for (int move = 0; move < 4; move++) {
        SeparatingAxis axis = convex_axis(&pair, (Vec3){0}, FLT_MAX);
        pair.position = vec3_add_scaled(pair.position, axis.normal, separation - axis.separation);
    }
    return pair;
}

// How many of 300 pairs, of every two kinds, have a direction that parts them better than their axis.
static int count_bettered(float separation)
{
    uint64_t seed = 4;
    int bettered = 0;
    for (int a = CONVEX_POINT; a <= CONVEX_CYLINDER; a++)
        for (int b = CONVEX_POINT; b <= a; b++)
            for (int trial = 0; trial < 20; trial++) {
                ConvexPair pair = random_pair(&seed, a, b, separation);
                SeparatingAxis axis = convex_axis(&pair, (Vec3){0}, FLT_MAX);
                assert_near(axis.separation, gap_along(&pair, axis.normal), 1e-4);
                bettered += widest_gap(&pair, &seed) > axis.separation + 2e-3f;
            }
    return bettered;
}

Test(convex, no_direction_parts_a_near_pair_better_than_its_axis)
{
    cr_assert_eq(count_bettered(0.002f), 0);
}

// The search is local, so two ways out that are about as short may be mistaken for each other.
Test(convex, an_overlap_is_given_its_shortest_way_out_nineteen_times_in_twenty)
{
    assert_below(count_bettered(-0.01f), 15);
}

static double distance_to(const carom_shape *shape, Dvec3 point)
{
    SurfaceDistance nearest;
    return shape_nearest(shape, point, 1, &nearest) ? nearest.distance : 1;
}

Test(convex, the_points_of_a_manifold_lie_on_both_shapes)
{
    uint64_t seed = 5;
    CollideScratch scratch = {0};
    for (int trial = 0; trial < 500; trial++) {
        Dquat rotation_a = random_rotation(&seed), rotation_b = random_rotation(&seed);
        ShapePair pair = {random_convex(&seed, trial % 5), random_convex(&seed, trial / 5 % 5),
                          narrow_rotation(rotation_a), narrow_rotation(rotation_b), .offset = XYZ(3, 0, 0)};
        while (shape_distance(&pair, 9, &scratch) > 0.002f)
            pair.offset.x -= 0.9 * shape_distance(&pair, 9, &scratch);
        scratch.local_manifolds.count = 0;
        collide_shapes(&pair, 0.01f, NULL, &scratch);
        cr_assert_eq(scratch.local_manifolds.count, 1);
        const LocalManifold *touch = scratch.local_manifolds.items;
        for (uint32_t i = 0; i < touch->count; i++) {
            Dvec3 point = widen(touch->points[i].position);
            assert_near(distance_to(pair.a, dquat_unrotate(rotation_a, dvec3_add(point, pair.offset))), 0, 0.012);
            assert_near(distance_to(pair.b, dquat_unrotate(rotation_b, point)), 0, 0.012);
        }
    }
    collide_scratch_free(&scratch);
}

typedef struct {
    ConvexPair pair;
    SeparatingAxis axis;
} AxisCall;

static void find_axis_again(void *context)
{
    AxisCall *call = context;
    call->axis = convex_axis(&call->pair, call->axis.normal, FLT_MAX);
}

// GJK alone takes a dozen simplices or more for a curved surface.
Test(convex, a_cylinder_that_touches_takes_few_simplices)
{
    uint64_t seed = 6;
    for (int kind = CONVEX_SEGMENT; kind <= CONVEX_CYLINDER; kind++) {
        carom_work_budget budget = {.allowed = UINT64_MAX};
        int bettered[2] = {0};
        for (int trial = 0; trial < 100; trial++) {
            AxisCall call = {.pair = random_pair(&seed, CONVEX_CYLINDER, kind, trial % 2 ? 0.003f : -0.001f)};
            find_axis_again(&call);
            cr_assert(work_run_within(&budget, OVERDRAFT_CONTINUES, find_axis_again, &call));
            assert_near(call.axis.separation, gap_along(&call.pair, call.axis.normal), 1e-5);
            bettered[trial % 2] += widest_gap(&call.pair, &seed) > call.axis.separation + 5e-5;
        }
        cr_assert_eq(bettered[1], 0);
        cr_assert_eq(bettered[0], 0);
        assert_below(budget.spent / 100.0, 12 * WORK_SIMPLEX);
    }
}

// Each shape is 200 km across, and has its top at y = 0 around a point 30 km from its middle, or at the middle if it is
// round. Floats are 2 to 8 mm apart there.
Test(convex, a_small_shape_meets_a_vast_one_to_a_hundredth_of_a_millimetre)
{
    const double half = 1e5;
    Dvec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = XYZ(i & 1 ? half : -half, i & 2 ? half : -half, i & 4 ? half : -half);
    const struct {
        carom_shape *shape;
        double along, height;
    } vast[] = {{cube(2 * half), 3e4, half},
                {hull_of(corners, 8), 3e4, half},
                {cylinder(half, 2 * half), 3e4, half},
                {ball(half), 0, half},
                {capsule(half, 2), 0, half + 1}};
    uint64_t seed = 7;
    CollideScratch scratch = {0};
    for (size_t i = 0; i < count_of(vast); i++)
        for (int trial = 0; trial < 25; trial++) {
            carom_shape *small = random_convex(&seed, trial % 5);
            Quat rotation = narrow_rotation(random_rotation(&seed));
            double reach = shape_reach(small, quat_unrotate(rotation, (Vec3){0, -1, 0}));
            ShapePair pair = {vast[i].shape, small, quat_identity(), rotation,
                              .offset = XYZ(vast[i].along + 0.0123, vast[i].height + reach + 0.001, 0)};
            scratch.local_manifolds.count = 0;
            collide_shapes(&pair, 0.01f, NULL, &scratch);
            cr_assert_eq(scratch.local_manifolds.count, 1);
            assert_near(local_manifold_separation(scratch.local_manifolds.items), 0.001, 1e-5);
            assert_at(widen(scratch.local_manifolds.items->normal), XYZ(0, 1, 0), 1e-6);
        }
    collide_scratch_free(&scratch);
}
