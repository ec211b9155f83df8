#include <criterion/criterion.h>

#include "base/random.h"
#include "math/screw.h"

Test(scalar, functions_agree_with_libm)
{
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        double x = random_between(&seed, -100, 100), y = random_between(&seed, -100, 100);
        cr_assert_float_eq(sine(x), sin(x), 1e-14);
        cr_assert_float_eq(cosine(x), cos(x), 1e-14);
        cr_assert_float_eq(arc_tangent(y, x), atan2(y, x), 1e-14);
        cr_assert_float_eq(cube_root(x), cbrt(x), 1e-14);
    }
}

Test(screw, a_quarter_turn_with_a_rise_is_a_helix)
{
    Pose from = {{2, 0, 0}, dquat_identity()}, to = {{0, 3, -2}, rotation_from_vector((Dvec3){0, PI / 2, 0})};
    Screw motion = screw_between(from, to);
    cr_assert_lt(dvec3_distance(screw_at(&motion, 0.5).position, (Dvec3){sqrt(2), 1.5, -sqrt(2)}), 1e-12);
    cr_assert_lt(dvec3_distance(screw_at(&motion, 1).position, to.position), 1e-12);
}
