// Two compounds, against each pair of their parts.
#include "collision/dispatch/collide.h"
#include "core/scene.h"

static CollideScratch scratch;

static void end_test(void)
{
    collide_scratch_free(&scratch);
    end_scene();
}

TestSuite(compound_pairs, .fini = end_test);

static carom_shape *any_compound(uint64_t *seed)
{
    carom_part parts[12];
    for (size_t i = 0; i < count_of(parts); i++) {
        parts[i] = part_at(solid_shape(i % 2 ? CUBE : i / 2 % TWO_HALVES, random_between(seed, 0.1, 0.3)),
                           random_vector(seed, 0.6));
        parts[i].pose.rotation = random_rotation(seed);
    }
    return compound_of(parts, count_of(parts));
}

Test(compound_pairs, the_gap_that_they_report_is_a_useful_lower_bound)
{
    const float margin = 0.02f;
    uint64_t seed = 9;
    double reported = 0, actual = 0;
    int touching = 0;
    for (int trial = 0; trial < 400; trial++) {
        ShapePair pair = {.a = any_compound(&seed)};
        pair.b = any_compound(&seed);
        pair.rotation_a = narrow_rotation(random_rotation(&seed));
        pair.rotation_b = narrow_rotation(random_rotation(&seed));
        pair.offset = random_vector(&seed, 1.2);
        float distance = shape_distance(&pair, 10, &scratch);
        scratch.local_manifolds.count = 0;
        float bound = collide_shapes(&pair, margin, NULL, &scratch);
        assert_below(bound, maxf(distance, 0) + 1e-3);
        cr_assert(distance > 0.9f * margin || scratch.local_manifolds.count > 0, "trial %d has no contact", trial);
        touching += distance < margin;
        reported += distance > margin ? bound : 0;
        actual += distance > margin ? distance : 0;
    }
    cr_assert_gt(touching, 40);
    assert_below(0.2 * actual, reported); // the margin alone would give a tenth
}
