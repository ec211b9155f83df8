#include "fracture/voronoi.h"

#include "core/collision/mesh/samples.h"

static void release(ShardArray *shards)
{
    array_each (Shard, piece, shards)
        carom_shape_release(piece->shape);
    array_free(shards);
}

// `tolerance` is a share of the volume.
static void check_pieces_make_the_whole(carom_shape *shape, uint32_t count, double tolerance)
{
    uint64_t seed = count;
    ShardArray shards = shape_fracture(shape, dvec3_scale(any_direction(&seed), shape->radius), count, seed);
    cr_assert_eq(shards.count, count);
    MassProperties sum = {0};
    array_each (Shard, piece, &shards) {
        cr_assert_lt(dvec3_length(piece->shape->mass.center), 1e-6);
        sum = mass_combined(sum, mass_placed(piece->shape->mass, (Pose){piece->center, dquat_identity()}));
    }
    assert_near(sum.volume / shape->mass.volume, 1, tolerance);
    assert_near(sum.inertia.x.x / shape->mass.inertia.x.x, 1, 2 * tolerance);
    cr_assert_lt(dvec3_length(sum.center), tolerance * shape->radius / 2);
    release(&shards);
    carom_shape_release(shape);
}

Test(concave_fracture, pieces_of_a_convex_polyhedron_fill_it_exactly)
{
    for (uint32_t count = 2; count < 60; count += 5) {
        check_pieces_make_the_whole(block_shape(3, 0.1, 1), count, 1e-3);
        check_pieces_make_the_whole(convex_sample(4), count, 1e-3);
    }
}

Test(concave_fracture, pieces_of_a_concave_polyhedron_fill_it_exactly)
{
    for (uint32_t count = 2; count < 60; count += 5)
        check_pieces_make_the_whole(elbow_shape(0.5), count, 1e-3);
    carom_part parts[] = {{block_shape(1, 2, 3), .pose = {{4, 0, 0}, {1, 2, 3, 4}}},
                          {elbow_shape(1), .pose = {{0, 1, 0}, {0, 1, 0, 1}}}};
    check_pieces_make_the_whole(shape_from((carom_shape_def){CAROM_SHAPE_COMPOUND, .parts = parts, .part_count = 2}), 9,
                                1e-3);
    carom_shape_release(parts[0].shape);
    carom_shape_release(parts[1].shape);
}

Test(concave_fracture, pieces_of_round_shapes_are_a_close_likeness)
{
    for (int kind = 0; kind < CONVEX_SAMPLES; kind++)
        check_pieces_make_the_whole(convex_sample(kind), 12, 0.08);
    for (uint32_t count = 2; count < 30; count += 9)
        check_pieces_make_the_whole(ring_shape(), count, 0.08);
}

Test(concave_fracture, pieces_are_finer_near_the_impact)
{
    carom_shape *bar = block_shape(4, 1, 1);
    for (uint64_t seed = 0; seed < 10; seed++) {
        ShardArray shards = shape_fracture(bar, (Dvec3){2, 0, 0}, 24, seed);
        uint32_t near = 0;
        array_each (Shard, piece, &shards)
            near += piece->center.x > 0;
        cr_assert_geq(near, 16);
        release(&shards);
    }
    carom_shape_release(bar);
}
