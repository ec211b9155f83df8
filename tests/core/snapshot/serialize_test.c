// An image whose checksum is right may still hold anything.
#include "snapshot/serialize.h"
#include "world/world.h"

#include "core/scene.h"

static carom_snapshot *sound;

// Sleepers, a hull on a box, joints, hair, a pinned rope, grabs, and vacant slots of every kind.
static void start_mixed_scene(void)
{
    start();
    spawn_floor();
    carom_id crate = spawn(cube(1), AT(0, 0.5, 0)), gone = spawn(ball(0.5), AT(5, 0.5, 0));
    spawn(solid_shape(HULL_CUBE, 0.5), AT(0, 1.25, 0));
    spawn(cube(1), AT(-9, 0.5, 0));
    spawn(cube(1), AT(-9, 1.5, 0));
    join(CAROM_JOINT_HINGE, XYZ(0, 0.5, 0), XYZ(0, 1, 0), .a = crate);
    join(CAROM_JOINT_BALL, XYZ(5, 0.5, 0), XYZ(0, 1, 0), .a = gone);
    carom_soft_def hair = carom_soft_defaults(CAROM_SOFT_HAIR), rope = carom_soft_defaults(CAROM_SOFT_ROPE);
    hair.body = crate;
    hair.strands = 3;
    rope.from = XYZ(0, 1, 5);
    rope.to = XYZ(1, 1, 5);
    rope.pins = &(carom_pin){.point = 0};
    rope.pin_count = 1;
    cr_assert(carom_soft_create(world, &hair, NULL, NULL));
    cr_assert_eq(carom_world_grab(world, 1, carom_soft_create(world, &rope, NULL, NULL), rope.to, NULL), CAROM_OK);
    cr_assert_eq(carom_world_grab(world, 2, crate, XYZ(0, 1, 0), NULL), CAROM_OK);
    run(1.5);
    carom_world_remove(world, gone);
    sound = carom_snapshot_create(world);
}

static void end_mixed_scene(void)
{
    carom_snapshot_destroy(sound);
    end_scene();
}

TestSuite(serialize, .init = start_mixed_scene, .fini = end_mixed_scene);

// Offers the image of the world as it has been damaged to the world as it was.
static carom_error offer_damaged(void)
{
    ByteSpan image = serialize_state(&world->state, memory_reserve(serialized_size(&world->state), 1));
    forget_stamps(&world->state); // the damage touched none
    carom_world_restore(world, sound);
    uint64_t hash = carom_world_hash(world);
    carom_error error = {0};
    if (carom_world_restore_image(world, image.bytes, image.size, &error) != CAROM_OK)
        cr_assert_eq(carom_world_hash(world), hash);
    memory_free(image.bytes);
    return error;
}

#define expect_refused(part, ...)                                                                                      \
    do {                                                                                                               \
        __VA_ARGS__;                                                                                                   \
        carom_error error = offer_damaged();                                                                           \
        cr_expect(error.code == CAROM_ERROR_INVALID && strcmp(error.path, part) == 0, "%s gives %d at \"%s\"",         \
                  #__VA_ARGS__, error.code, error.path);                                                               \
        carom_world_restore(world, sound);                                                                             \
    } while (0)

enum { FLOOR, CRATE, VACANT, HULL, SLEEPER }; // slots

Test(serialize, a_sound_one_is_taken)
{
    cr_assert_eq(offer_damaged().code, CAROM_OK);
}

Test(serialize, damaged_settings_ids_and_grabs_are_refused)
{
    expect_refused("settings", world->settings.rate = 0);
    expect_refused("settings", world->settings.integrator = CAROM_INTEGRATOR_IMPLICIT);
    expect_refused("ids", world->ids.entries.items[0].slot = CRATE);
    expect_refused("ids", world->ids.entries.items[0].kind = 4);
    expect_refused("ids", world->ids.next_id = 3);
    expect_refused("ids", world->ids.removed = 0);
    expect_refused("grabs", world->grabs.items->body = VACANT);
    expect_refused("grabs", world->grabs.items->target.x = NAN);
}

Test(serialize, damaged_bodies_are_refused)
{
    BodySet *bodies = &world->bodies;
    cr_assert(!bitset_has(&bodies->awake, SLEEPER));
    expect_refused("bodies", bodies->motions.items[CRATE].center.y = INFINITY);
    expect_refused("bodies", bodies->motions.items[CRATE].rotation = (Quat){0});
    expect_refused("bodies", bodies->travels.items[CRATE].angular_moved = NAN);
    expect_refused("bodies", bodies->settings.items[CRATE].motion = 9);
    expect_refused("bodies", bodies->traits.items[FLOOR].flags |= BODY_DYNAMIC);
    expect_refused("bodies", bodies->traits.items[CRATE].inverse_mass = 0);
    expect_refused("bodies", bodies->traits.items[SLEEPER].next_asleep = SLEEPER);
    expect_refused("bodies", bodies->traits.items[SLEEPER].next_asleep = 999);
    expect_refused("bodies", bodies->free_slots.items[0] = CRATE);
    expect_refused("bodies", bitset_add(&bodies->awake, VACANT));
    expect_refused("bodies", bitset_add(&bodies->unpaired, 63));
    expect_refused("bodies", bitset_add(&bodies->steered, CRATE));
    expect_refused("bodies", bitset_add(&world->bodies.changed, VACANT));
}

Test(serialize, damaged_joints_are_refused)
{
    JointSet *joints = &world->joints;
    expect_refused("joints", joints->records.items[0].b = VACANT);
    expect_refused("joints", joints->records.items[0].layout.row_count = MAX_JOINT_ROWS + 1);
    expect_refused("joints", joints->records.items[0].rows[2].force = NAN);
    expect_refused("joints", joints->edges.items[0].next = 0);
    expect_refused("joints", joints->free_slots.items[0] = 0);
    expect_refused("joints", world->bodies.adjacency.items[CRATE].first_joint = NONE);
    expect_refused("joints", world->bodies.adjacency.items[HULL].first_joint = 1);
}

Test(serialize, damaged_contacts_are_refused)
{
    ContactSet *contacts = &world->contacts;
    uint32_t index = contacts_find(contacts, CRATE, HULL);
    Contact *pair = &contacts->pairs.items[index];
    Manifold *touch = &contacts->manifolds.items[pair->first_manifold];
    expect_refused("contacts", pair->a = 999);
    expect_refused("contacts", pair->flags |= CONTACT_CONCAVE);
    expect_refused("contacts", pair->first_manifold = contacts->manifolds.count);
    expect_refused("contacts", touch->next = pair->first_manifold);
    expect_refused("contacts", touch->count = pair->points = MAX_MANIFOLD_POINTS + 1);
    expect_refused("contacts", touch->forces[0] = NAN);
    expect_refused("contacts", contacts->hints.items[index] = (SimplexCache){.of_a = {8}, .count = 1});
    expect_refused("contacts", contacts->edges.items[2 * index].next = 2 * index);
    expect_refused("contacts", contacts->free_manifolds.items[0] = pair->first_manifold);
    expect_refused("contacts", contacts->pairs.items[63].a = contacts->pairs.items[63].b = 999);
}

Test(serialize, damaged_soft_bodies_are_refused)
{
    SoftState *soft = &world->soft.state;
    expect_refused("soft bodies", soft->records.items[1].first_vector++);
    expect_refused("soft bodies", soft->records.items[1].steps = 0);
    expect_refused("soft bodies", soft->vectors.items[5].z = NAN);
    expect_refused("soft bodies", soft->pins.items[0].slot = NONE);
    expect_refused("soft bodies", soft->pins.items[3].point = 999);
    expect_refused("soft bodies", soft->pins.items[3].slot = VACANT);
    expect_refused("soft bodies", soft->grabs.items->id = 1);
}

Test(serialize, no_array_may_lose_an_item_but_those_of_grabs)
{
    for (const StateEntry *entry = state_table; entry < state_table + state_table_count; entry++) {
        if (!entry->is_array || state_bytes(&world->state, entry).size == 0)
            continue;
        const void *items = state_bytes(&world->state, entry).bytes;
        bool of_grabs = items == world->grabs.items || items == world->soft.state.grabs.items;
        ByteSpan whole = state_bytes(&world->state, entry);
        void *copy = duplicate(char, whole.bytes, whole.size);
        set_state_bytes(&world->state, entry, (ByteSpan){copy, whole.size - entry->size});
        memory_free(copy);
        cr_expect_eq(offer_damaged().code == CAROM_OK, of_grabs, "entry %td", entry - state_table);
        carom_world_restore(world, sound);
    }
}

Test(serialize, one_that_is_cut_short_or_of_another_build_is_refused)
{
    ByteSpan image = serialize_state(&world->state, memory_reserve(serialized_size(&world->state), 1));
    char *bytes = (char *)image.bytes;
    carom_error error;
    bytes[0] ^= 1;
    cr_assert_eq(carom_world_restore_image(world, bytes, image.size, &error), CAROM_ERROR_INVALID);
    cr_assert_str_eq(error.message, "the image is from another build");
    for (size_t size = 16; size < image.size; size += 101) {
        serialized_state_seal(bytes, size);
        cr_assert_eq(carom_world_restore_image(world, bytes, size, NULL), CAROM_ERROR_INVALID);
    }
    memory_free(bytes);
}

Test(serialize, one_of_other_shapes_is_refused)
{
    start();
    spawn(ball(1));
    ByteSpan image = serialize_state(&world->state, memory_reserve(serialized_size(&world->state), 1));
    start();
    spawn(cube(1));
    cr_assert_eq(carom_world_restore_image(world, image.bytes, image.size, NULL), CAROM_ERROR_INVALID);
    memory_free(image.bytes);
}
