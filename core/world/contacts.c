// The world's side of contacts: making, ending and listing them, and acting on what the narrow phase found.
#include "world/world.h"

static bool is_lively(const BodySet *bodies, uint32_t body)
{
    return bitset_has(&bodies->awake, body) &&
           (body_has(bodies, body, BODY_DYNAMIC) || is_moving(&bodies->motions.items[body]));
}

uint32_t add_contact(carom_world *world, uint32_t one, uint32_t other)
{
    bool joined = joints_keep_apart(&world->joints, &world->bodies, one, other);
    uint32_t index = contacts_add(&world->contacts, &world->bodies, one, other, joined);
    // What neither moves nor is dynamic gains a pair only when it is put there, perhaps among sleepers.
    if (!is_lively(&world->bodies, one) && !is_lively(&world->bodies, other)) {
        wake_body(world, one);
        wake_body(world, other);
    }
    return index;
}

uint32_t contact_between(carom_world *world, uint32_t one, uint32_t other)
{
    uint32_t index = contacts_find(&world->contacts, one, other);
    return index != NONE ? index : add_contact(world, one, other);
}

void sense_in_passing(carom_world *world, uint32_t one, uint32_t other)
{
    uint32_t index = contact_between(world, one, other);
    Contact *pair = &world->contacts.pairs.items[index];
    if (!(pair->flags & CONTACT_INSIDE))
        report_sensor_event(world, index, true);
    pair->flags |= CONTACT_INSIDE;
    pair->motion_bound = 0;
}

void remove_contact(carom_world *world, uint32_t index)
{
    report_contact_end(world, index);
    contacts_remove(&world->contacts, &world->bodies, index);
}

static void act_on(carom_world *world, const ContactChange *change)
{
    Contact *pair = &world->contacts.pairs.items[change->contact];
    if (change->what & CHANGE_PARTED) {
        remove_contact(world, change->contact);
    } else if (change->what & CHANGE_SENSED) {
        pair->flags ^= CONTACT_INSIDE;
        report_sensor_event(world, change->contact, pair->flags & CONTACT_INSIDE);
    } else if (change->what & CHANGE_WAKES) {
        wake_body(world, bitset_has(&world->bodies.awake, pair->a) ? pair->b : pair->a);
    }
}

void refresh_contacts(carom_world *world, carom_jobs *jobs)
{
    // Below the speed that gravity gives in a tick, a bounce could not be told from rest.
    float duration = tick_duration(world), least_bounce = (float)dvec3_length(world->settings.gravity) * duration;
    ContactUpdate update = {world->solve.kernels->use_motion_bound,
                            &world->bodies,
                            &world->contacts,
                            duration,
                            maxf((float)world->settings.bounce_threshold, least_bounce),
                            NULL};
    if (world->settings.budget) {
        share_budget(&world->narrow.shares, world->settings.budget, &world->bodies, &world->contacts);
        update.allowances = world->narrow.shares.allowances.items;
    }
    update_contacts(&world->narrow, &update, jobs);
    array_each (const ContactChange, change, &world->narrow.changes)
        act_on(world, change);
}

void review_joined(carom_world *world, uint32_t one, uint32_t other)
{
    uint32_t index = other == NONE ? NONE : contacts_find(&world->contacts, one, other);
    if (index == NONE)
        return;
    Contact *pair = &world->contacts.pairs.items[index];
    bool joined = joints_keep_apart(&world->joints, &world->bodies, one, other);
    pair->flags = (uint16_t)((pair->flags & ~CONTACT_JOINED) | (joined ? CONTACT_JOINED : 0));
    pair->motion_bound = 0;
}

size_t carom_world_contact_points(const carom_world *world, carom_contact_point *points, size_t capacity)
{
    const BodySet *bodies = &world->bodies;
    size_t count = 0;
    bitset_each (index, &world->contacts.active) {
        const Contact *pair = &world->contacts.pairs.items[index];
        float slop = pair_slop(body_traits_of(bodies, pair->a), body_traits_of(bodies, pair->b));
        manifolds_each (at, &world->contacts, pair) {
            const Manifold *contact_manifold = &world->contacts.manifolds.items[at];
            for (uint32_t i = 0; i < contact_manifold->count; i++)
                if (contact_manifold->separations[i] <= slop && count++ < capacity)
                    points[count - 1] = (carom_contact_point){
                        body_id(world, pair->a), body_id(world, pair->b),
                        dvec3_add(bodies->motions.items[pair->b].center, widen(contact_manifold->anchors[i].offset)),
                        widen(contact_manifold->normal)};
        }
    }
    return count;
}
