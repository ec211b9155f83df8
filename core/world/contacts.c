// The world's side of contacts: making, ending and listing them, and acting on what the narrow phase found.
#include "world/world.h"

void remove_contact(carom_world *world, uint32_t index)
{
    report_contact_end(&world->events, &world->graph, index);
    contacts_remove(&world->contacts, &world->bodies, index);
}

static void toggle_overlap(carom_world *world, uint32_t index, Meeting meeting)
{
    Contact *contact = &world->contacts.pairs.items[index];
    contact->flags ^= meeting;
    report_sensor_event(&world->events, &world->graph, index, meeting, contact->flags & meeting);
}

static void act_on(carom_world *world, const ContactChange *change)
{
    if (change->what & CHANGE_PARTED) {
        remove_contact(world, change->contact);
        return;
    }
    if (change->what & CHANGE_SENSED_BY_A)
        toggle_overlap(world, change->contact, MEET_SENSOR_A);
    if (change->what & CHANGE_SENSED_BY_B)
        toggle_overlap(world, change->contact, MEET_SENSOR_B);
    const Contact *contact = &world->contacts.pairs.items[change->contact];
    if (change->what & CHANGE_WAKES)
        wake_body(&world->graph, bitset_has(&world->bodies.awake, contact->a) ? contact->b : contact->a);
}

void refresh_contacts(carom_world *world, carom_jobs *jobs)
{
    // Below the speed that gravity gives in a tick, a bounce could not be told from rest.
    float duration = tick_duration(world), least_bounce = (float)dvec3_length(world->settings.gravity) * duration;
    ContactUpdate update = {world->solver.kernels->use_motion_bound,
                            world->solver.kernels->collide_boxes,
                            &world->bodies,
                            &world->contacts,
                            duration,
                            maxf((float)world->settings.bounce_threshold, least_bounce),
                            NULL};
    world->narrow_phase.shares.rationed = false;
    if (world->settings.budget) {
        share_budget(&world->narrow_phase.shares, world->settings.budget, &world->bodies, &world->contacts);
        update.allowances = world->narrow_phase.shares.allowances.items;
    }
    update_contacts(&world->narrow_phase, &update, jobs);
    array_each (const ContactChange, change, &world->narrow_phase.changes)
        act_on(world, change);
}

void visit_contact_points(const carom_world *world, ContactPointVisitor *visit, void *context)
{
    const BodySet *bodies = &world->bodies;
    bitset_each (index, &world->contacts.active) {
        const Contact *contact = &world->contacts.pairs.items[index];
        float slop = pair_slop(body_traits_of(bodies, contact->a), body_traits_of(bodies, contact->b));
        manifolds_each (at, &world->contacts, contact) {
            const Manifold *manifold = &world->contacts.manifolds.items[at];
            for (uint32_t i = 0; i < manifold->count; i++)
                if (manifold->separations[i] <= slop)
                    visit(context,
                          &(carom_contact_point){
                              body_id(&world->bodies, contact->a), body_id(&world->bodies, contact->b),
                              dvec3_add(bodies->motions.items[contact->b].center, widen(manifold->anchors[i].offset)),
                              widen(manifold->normal)});
        }
    }
}

typedef struct {
    carom_contact_point *points;
    size_t capacity, count;
} PointListing;

static void list_point(void *context, const carom_contact_point *point)
{
    PointListing *listing = context;
    if (listing->count++ < listing->capacity)
        listing->points[listing->count - 1] = *point;
}

size_t carom_world_contact_points(const carom_world *world, carom_contact_point *points, size_t capacity)
{
    PointListing listing = {points, capacity, 0};
    visit_contact_points(world, list_point, &listing);
    return listing.count;
}

void carom_world_report_contacts(carom_world *world, bool report)
{
    set_contact_reporting(&world->events, &world->graph, report);
}

const carom_event *carom_world_events(const carom_world *world, size_t *count)
{
    *count = world->events.published.count;
    return world->events.published.items;
}
