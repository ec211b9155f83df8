// A restore copies only the stale blocks. These worlds have many blocks, of which most sleep.
#include <stdlib.h>

#include "world/world.h"
// After that, whose parameters would shadow its `world`.
#include "core/scene.h"

RIGID_SUITE(stale_blocks);

enum { SIDE = 24, KEPT = 4 };

// Each place has two crates, one on the other. Some stand on a static slab, are jointed, or can break.
static void start_field(void)
{
    start();
    spawn_floor();
    carom_shape *crate = cube(0.5), *slab = block(1, 0.2, 1);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        Dvec3 place = XYZ(1.5 * (i % SIDE), i % 3 ? 0.25 : 0.45, 1.5 * row);
        if (i % 3 == 0)
            spawn(slab, STATIC, AT(place.x, 0.1, place.z), .break_impulse = i % 2 ? 400 : 0, .pieces = 3);
        carom_id low = spawn(crate, .pose.position = place, .break_impulse = i % 5 ? 0 : 300, .pieces = 3);
        carom_id high = spawn(crate, AT(place.x, place.y + 0.5, place.z));
        if (i % 7 == 0)
            join(CAROM_JOINT_FIXED, XYZ(place.x, place.y + 0.25, place.z), XYZ(0, 1, 0), .a = low, .b = high);
    }
    run(1.5);
    cr_assert_eq(carom_world_stats(world).awake, 0);
}

static void redefine(carom_id id, uint64_t *seed)
{
    carom_body_def def;
    if (carom_body_definition(world, id, &def) != CAROM_OK)
        return;
    switch (random_bits(seed) % 7) {
    case 0:
        def.friction = random_between(seed, 0, 1);
        break;
    case 1:
        def.motion = (carom_motion)(random_bits(seed) % 3);
        def.velocity = def.angular_velocity = XYZ(0, 0, 0);
        break;
    case 2:
        def.mask ^= 1;
        break;
    case 3:
        def.shape = ball(0.3);
        break;
    case 4:
        def.surface_velocity.x = 1 - def.surface_velocity.x;
        break;
    case 5:
        def.sensor = !def.sensor;
        break;
    default:
        def.local_force.y = 1 - def.local_force.y;
    }
    carom_body_redefine(world, &def, NULL);
}

// It may be one that the world refuses.
static void edit(uint64_t *seed)
{
    carom_id id = 2 + (carom_id)(random_bits(seed) % carom_world_definition(world).next_id);
    Dvec3 place = XYZ(random_between(seed, 0, 1.5 * SIDE), 1.5, random_between(seed, 0, 1.5 * SIDE));
    Dvec3 push = random_vector(seed, 300);
    carom_joint_def joint = JOINT(CAROM_JOINT_BALL, .a = id, .b = id + 1);
    switch (random_bits(seed) % 11) {
    case 0:
        spawn(ball(0.4), .pose.position = place, .velocity = {0, -30, 0}, .restitution = 0.5);
        break;
    case 1:
        spawn(block(2, 3, 0.1), STATIC, .pose.position = place);
        break;
    case 2:
        carom_world_remove(world, id);
        break;
    case 3:
        carom_body_impulse(world, id, push, NULL, NULL);
        break;
    case 4:
        carom_body_set(world, id, CAROM_SET_POSITION | (id % 2 ? CAROM_SET_CONNECTED : 0),
                       &BODY(.pose.position = place), NULL);
        break;
    case 5:
        carom_world_explode(world, &(carom_explosion){place, 3, .impulse = 500}, NULL);
        break;
    case 6:
        if (carom_joint_place(world, &joint, place, place, XYZ(0, 1, 0), NULL) == CAROM_OK)
            carom_joint_create(world, &joint, NULL);
        break;
    case 7:
        carom_body_shatter(world, id, NULL);
        break;
    case 8:
        carom_world_grab(world, 1, id, place, NULL);
        break;
    default:
        redefine(id, seed);
    }
}

static void live(uint64_t seed)
{
    for (uint64_t edits = random_bits(&seed) % 4; edits > 0; edits--) {
        edit(&seed);
        for (uint64_t ticks = random_bits(&seed) % 3 * (random_bits(&seed) % 30); ticks > 0; ticks--)
            step();
    }
}

static void assert_is(const carom_snapshot *wanted)
{
    carom_snapshot *now = carom_snapshot_create(world);
    size_t size, wanted_size;
    const void *image = carom_snapshot_image(now, &size), *wanted_image = carom_snapshot_image(wanted, &wanted_size);
    cr_assert(size == wanted_size && memcmp(image, wanted_image, size) == 0);
    carom_snapshot_destroy(now);
}

// The table of contacts and the trees are no part of the image, so a new world, which builds them whole, must go on
// alike.
static void assert_goes_on_as_a_new_world(const carom_snapshot *from, uint64_t seed)
{
    carom_world *own = world;
    carom_world_def def = carom_world_defaults();
    world = carom_world_create(&def, NULL);
    carom_world_restore(world, from);
    live(seed);
    uint64_t hash = carom_world_hash(world);
    carom_world_destroy(world);
    world = own;
    live(seed);
    cr_assert_eq(carom_world_hash(world), hash);
}

Test(stale_blocks, any_snapshot_comes_back_to_the_bit_in_either_of_two_worlds)
{
    for (uint64_t trial = 0; trial < (getenv("CAROM_LONG") ? 100 : 4); trial++) {
        uint64_t seed = trial;
        start_field();
        carom_world_def def = carom_world_defaults();
        carom_world *other = carom_world_create(&def, NULL);
        carom_snapshot *kept[KEPT];
        for (int i = 0; i < KEPT; i++)
            kept[i] = carom_snapshot_create(world);
        for (int round = 0; round < 40; round++) {
            carom_snapshot_retake(kept[random_bits(&seed) % KEPT], world);
            live(random_bits(&seed));
            if (round % 3 == 0) {
                carom_world *left = world;
                world = other;
                other = left;
            }
            const carom_snapshot *wanted = kept[random_bits(&seed) % KEPT];
            cr_assert_eq(carom_world_restore(world, wanted), CAROM_OK);
            assert_is(wanted);
            assert_goes_on_as_a_new_world(wanted, random_bits(&seed));
        }
        for (int i = 0; i < KEPT; i++)
            carom_snapshot_destroy(kept[i]);
        carom_world_destroy(other);
    }
}

Test(stale_blocks, what_slept_throughout_is_not_copied)
{
    start_field();
    carom_snapshot *snapshot = carom_snapshot_create(world);
    carom_body_impulse(world, 4, XYZ(0, 100, 0), NULL, NULL);
    run(0.2);
    carom_world_restore(world, snapshot);
    assert_is(snapshot);
    for (SlotKind kind = 0; kind < SLOT_KINDS; kind++)
        cr_assert_leq(bitset_count(&world->stale.of[kind]), 2, "of about 20 blocks");
    carom_snapshot_destroy(snapshot);
}
