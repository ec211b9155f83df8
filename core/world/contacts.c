// The world's side of contacts: making and ending them, and acting on what the narrow phase found.
#include "world/world.h"

uint32_t add_contact(carom_world *world, uint32_t one, uint32_t other)
{
    bool joined = joints_keep_apart(&world->joints, &world->bodies, one, other);
    uint32_t index = contacts_add(&world->contacts, &world->bodies, one, other, joined);
    // Neither is awake only if something static was put among sleepers.
    if (!bitset_has(&world->contacts.awake, index)) {
        wake_body(world, one);
        wake_body(world, other);
    }
    return index;
}

void remove_contact(carom_world *world, uint32_t index)
{
    report_parting(world, index);
    contacts_remove(&world->contacts, &world->bodies, index);
}

static void act_on(carom_world *world, const contact_change *change)
{
    contact *pair = &world->contacts.pairs.items[change->contact];
    if (change->what & CHANGE_PARTED) {
        remove_contact(world, change->contact);
    } else if (change->what & CHANGE_SENSED) {
        pair->flags ^= CONTACT_INSIDE;
        report_sensed(world, change->contact, pair->flags & CONTACT_INSIDE);
    } else if (change->what & CHANGE_WAKES) {
        wake_body(world, bitset_has(&world->bodies.awake, pair->a) ? pair->b : pair->a);
    }
}

void refresh_contacts(carom_world *world, carom_jobs *jobs)
{
    // Below the speed that gravity gives in a tick, a bounce could not be told from rest.
    float duration = tick_duration(world), least_bounce = (float)dvec3_length(world->settings.gravity) * duration;
    contact_update update = {&world->bodies, &world->contacts, duration,
                             maxf((float)world->settings.bounce_threshold, least_bounce), NULL};
    if (world->settings.budget) {
        share_budget(&world->narrow.shares, world->settings.budget, &world->bodies, &world->contacts);
        update.allowances = world->narrow.shares.allowances.items;
    }
    update_contacts(&world->narrow, &update, jobs);
    array_each (const contact_change, change, &world->narrow.changes)
        act_on(world, change);
}

void review_joined(carom_world *world, uint32_t one, uint32_t other)
{
    uint32_t index = other == NONE ? NONE : contacts_find(&world->contacts, &world->bodies, one, other);
    if (index == NONE)
        return;
    contact *pair = &world->contacts.pairs.items[index];
    bool joined = joints_keep_apart(&world->joints, &world->bodies, one, other);
    pair->flags = (uint16_t)((pair->flags & ~CONTACT_JOINED) | (joined ? CONTACT_JOINED : 0));
    pair->slack = 0;
}
