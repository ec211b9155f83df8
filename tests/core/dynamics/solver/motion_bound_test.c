// The wide kernels and the plain code must agree on which pairs are due, or the budget would starve some.
#include <criterion/criterion.h>

#include "base/random.h"
#include "dynamics/solver/kernels.h"

enum { BODIES = 20, PAIRS = 64 };

static Vec3 random_travel(uint64_t *seed)
{
    return (Vec3){(float)random_between(seed, -1, 1), (float)random_between(seed, -1, 1),
                  (float)random_between(seed, -1, 1)};
}

static Contact random_pair(uint64_t *seed)
{
    const uint16_t flags[] = {0, CONTACT_CONCAVE, CONTACT_SENSOR, CONTACT_COMPLIANT};
    return (Contact){.a = random_bits(seed) % BODIES,
                     .b = random_bits(seed) % BODIES,
                     .motion_bound = (float)random_between(seed, 0, 5),
                     .first_manifold = random_bits(seed) % 2 ? NONE : 3,
                     .flags = flags[random_bits(seed) % count_of(flags)],
                     .axis = vec3_unit(random_travel(seed))};
}

static void compare_once(const KernelSet *kernels, uint64_t *seed)
{
    _Alignas(64) BodyTravel travels[BODIES];
    _Alignas(64) Contact pairs[PAIRS], before[PAIRS];
    for (int i = 0; i < BODIES; i++)
        travels[i] = (BodyTravel){random_travel(seed), (float)random_between(seed, 0, 0.3), random_travel(seed),
                                  (float)random_between(seed, 0, 0.3)};
    for (int i = 0; i < PAIRS; i++)
        pairs[i] = before[i] = random_pair(seed);
    uint64_t due = kernels->use_motion_bound(pairs, travels);
    for (int i = 0; i < PAIRS; i++) {
        MotionBoundUse used = motion_bound_used(&before[i], travels);
        cr_assert_eq(pairs[i].motion_bound, before[i].motion_bound - used.past, "%s", kernels->name);
        cr_assert_eq(due >> i & 1, !(pairs[i].motion_bound > used.ahead), "%s", kernels->name);
    }
}

Test(motion_bound, is_used_alike_in_every_instruction_set)
{
    const char *names[] = {"portable", "avx2", "avx512"};
    uint64_t seed = 1;
    for (size_t i = 0; i < count_of(names); i++)
        for (int round = 0; round < 20 && kernels_named(names[i]); round++)
            compare_once(kernels_named(names[i]), &seed);
}
