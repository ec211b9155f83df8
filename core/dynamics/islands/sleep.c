// Islands that stay still fall asleep, as a ring of bodies that wakes as one.
#include "world/world.h"

static const float time_to_sleep = 0.5f;

static bool is_awake(const carom_world *world, uint32_t body)
{
    return body != NONE && bitset_has(&world->bodies.awake, body);
}

static void set_awake(carom_world *world, uint32_t body, bool awake)
{
    BodySet *bodies = &world->bodies;
    broad_phase_remove(&world->broad, bodies, body);
    bitset_put(&bodies->awake, body, awake);
    broad_phase_add(&world->broad, bodies, body);
    edges_each (at, &world->contacts.edges, bodies->adjacency.items[body].first_contact) {
        bitset_put(&world->contacts.awake, at / 2, awake || is_awake(world, contact_partner(&world->contacts, at)));
        // Only a contact that is looked at wakes the sleeper at its other end.
        world->contacts.pairs.items[at / 2].motion_bound = 0;
    }
    edges_each (at, &world->joints.edges, bodies->adjacency.items[body].first_joint)
        bitset_put(&world->joints.awake, at / 2, awake || is_awake(world, joint_partner(&world->joints, at)));
}

void wake_body(carom_world *world, uint32_t body)
{
    if (body == NONE || !body_has(&world->bodies, body, BODY_DYNAMIC | BODY_KINEMATIC))
        return;
    world->bodies.traits.items[body].sleep_time = 0;
    while (!is_awake(world, body)) {
        set_awake(world, body, true);
        world->bodies.traits.items[body].sleep_time = 0;
        body = world->bodies.traits.items[body].next_asleep;
    }
}

void wake_neighbours(carom_world *world, uint32_t body)
{
    const BodyAdjacency *adjacency = &world->bodies.adjacency.items[body];
    edges_each (at, &world->contacts.edges, adjacency->first_contact)
        if (!(world->contacts.pairs.items[at / 2].flags & CONTACT_SENSOR))
            wake_body(world, contact_partner(&world->contacts, at));
    edges_each (at, &world->joints.edges, adjacency->first_joint)
        wake_body(world, joint_partner(&world->joints, at));
}

// `first` is any body of the ring, or NONE to begin one.
static void put_to_sleep(carom_world *world, uint32_t body, uint32_t *first)
{
    BodySet *bodies = &world->bodies;
    BodyTraits *traits = bodies->traits.items;
    traits[body].next_asleep = *first == NONE ? body : traits[*first].next_asleep;
    *first = *first == NONE ? body : *first;
    traits[*first].next_asleep = body;
    bodies->motions.items[body].velocity = bodies->motions.items[body].angular_velocity = (Vec3){0};
    bodies->travels.items[body] = (BodyTravel){0};
    set_awake(world, body, false);
}

static bool kinematic_may_sleep(const carom_world *world, uint32_t body)
{
    const BodySet *bodies = &world->bodies;
    // It stays up for a tick after it stops, so that its contacts take in its last move.
    return is_awake(world, body) && !is_moving(&bodies->motions.items[body]) &&
           !is_moving(motion_before(world, body)) && !path_is_running(world, body);
}

void put_islands_to_sleep(carom_world *world)
{
    if (!world->settings.sleep)
        return;
    IslandSet *found = &world->solve.found;
    array_each (const SolverBody, entry, &found->solver_bodies)
        if (!entry->is_proxy) {
            Island *group = &found->islands.items[entry->island];
            group->sleep_time = minf(group->sleep_time, body_traits_of(&world->bodies, entry->body)->sleep_time);
        }
    array_each (const SolverBody, entry, &found->solver_bodies) {
        Island *group = entry->is_proxy ? NULL : &found->islands.items[entry->island];
        if (group && !group->driven && group->sleep_time >= time_to_sleep)
            put_to_sleep(world, entry->body, &group->first_asleep);
        else if (body_has(&world->bodies, entry->body, BODY_KINEMATIC) && kinematic_may_sleep(world, entry->body))
            put_to_sleep(world, entry->body, &(uint32_t){NONE});
    }
}
