#include "dynamics/bodies/inertia.h"
#include "world/world.h"

void add_event(carom_world *world, carom_event event)
{
    array_push(&world->events.list, event);
}

void copy_events(EventArray *to, const EventArray *from)
{
    array_resize(to, from->count);
    if (from->count)
        memcpy(to->items, from->items, from->count * sizeof *from->items);
}

static carom_event event_about(const carom_world *world, carom_event_type type, uint32_t index)
{
    const Contact *pair = &world->contacts.pairs.items[index];
    return (carom_event){.type = type, .a = body_id(world, pair->a), .b = body_id(world, pair->b)};
}

void report_sensor_event(carom_world *world, uint32_t index, bool inside)
{
    carom_event event = event_about(world, inside ? CAROM_EVENT_ENTER : CAROM_EVENT_EXIT, index);
    if (!body_has(&world->bodies, world->contacts.pairs.items[index].a, BODY_SENSOR))
        event = (carom_event){.type = event.type, .a = event.b, .b = event.a};
    add_event(world, event);
}

void report_contact_end(carom_world *world, uint32_t index)
{
    if (world->contacts.pairs.items[index].flags & CONTACT_INSIDE)
        report_sensor_event(world, index, false);
    if (world->events.reports_contacts && bitset_has(&world->contacts.touching, index))
        add_event(world, event_about(world, CAROM_EVENT_SEPARATE, index));
}

typedef struct {
    Vec3 anchor, normal;
    float separation, impulse;
} TouchAverage;

// Over the points that are about as deep as the deepest.
static TouchAverage average_touch(const ContactSet *contacts, const Contact *pair, float slop)
{
    TouchAverage sum = {.separation = FLT_MAX};
    manifolds_each (at, contacts, pair)
        for (uint32_t i = 0; i < contacts->manifolds.items[at].count; i++)
            sum.separation = minf(sum.separation, contacts->manifolds.items[at].separations[i]);
    float points = 0;
    manifolds_each (at, contacts, pair) {
        const Manifold *touch = &contacts->manifolds.items[at];
        sum.impulse += touch->impulse;
        for (uint32_t i = 0; i < touch->count; i++)
            if (touch->separations[i] <= maxf(sum.separation, 0) + slop) {
                sum.anchor = vec3_add(sum.anchor, touch->anchors[i].offset);
                sum.normal = vec3_add(sum.normal, touch->normal);
                points++;
            }
    }
    return (TouchAverage){vec3_scale(sum.anchor, 1 / maxf(points, 1)), vec3_unit(sum.normal), sum.separation,
                          sum.impulse};
}

// The solver does not note when in the tick a pair met, but the gap that it closed tells.
carom_event describe_contact(const carom_world *world, uint32_t index)
{
    const BodySet *bodies = &world->bodies;
    const Contact *pair = &world->contacts.pairs.items[index];
    const BodyMotion *a = motion_before(world, pair->a), *b = motion_before(world, pair->b);
    // A face that lands flat is stopped a little unevenly, the more so the faster it came.
    float unevenness = 0.2f * vec3_distance(a->velocity, b->velocity) * tick_duration(world);
    float slop = pair_slop(body_traits_of(bodies, pair->a), body_traits_of(bodies, pair->b));
    TouchAverage touch = average_touch(&world->contacts, pair, slop + unevenness);
    Vec3 arm_a = vec3_add(touch.anchor, narrow(dvec3_sub(b->center, a->center)));
    Vec3 relative = vec3_sub(velocity_at(b, touch.anchor), velocity_at(a, arm_a));

    Vec3 moved = vec3_sub(bodies->travels.items[pair->b].moved, bodies->travels.items[pair->a].moved);
    float gap = maxf(touch.separation - vec3_dot(moved, touch.normal), 0), closing = -vec3_dot(relative, touch.normal);
    Vec3 falling = body_acceleration(bodies, pair->b, narrow(world->settings.gravity));
    if (body_has(bodies, pair->a, BODY_DYNAMIC))
        falling = (Vec3){0};
    float speeds = closing + sqrtf(maxf(closing * closing - 2 * gap * vec3_dot(falling, touch.normal), 0));
    float time = speeds > 0 ? minf(2 * gap / speeds, tick_duration(world)) : 0;

    carom_event event = event_about(world, CAROM_EVENT_CONTACT, index);
    event.point = dvec3_add(b->center, widen(vec3_add_scaled(touch.anchor, b->velocity, time)));
    event.normal = widen(touch.normal);
    event.relative_velocity = widen(vec3_add_scaled(relative, falling, time));
    event.impulse = touch.impulse;
    return event;
}

// It takes a push or an overlap to begin touching, and a clear gap to stop, so a resting pair does not chatter.
static bool is_touching(const carom_world *world, uint32_t index, bool was_touching)
{
    const Contact *pair = &world->contacts.pairs.items[index];
    float slop = pair_slop(body_traits_of(&world->bodies, pair->a), body_traits_of(&world->bodies, pair->b));
    manifolds_each (at, &world->contacts, pair) {
        const Manifold *touch = &world->contacts.manifolds.items[at];
        for (uint32_t i = 0; i < touch->count; i++)
            if (touch->impulse > 0 || touch->separations[i] <= (was_touching ? 4 * slop : 0))
                return true;
    }
    return false;
}

// A pair's blows in one tick make one event: the first, with the impulse of all.
static void report_toi_events(carom_world *world)
{
    EventLog *log = &world->events;
    const CcdPhase *impacts = &world->impacts;
    log->order.count = 0;
    for (uint32_t i = 0; i < impacts->toi_events.count; i++)
        array_push(&log->order, make_key(impacts->toi_events.items[i].contact, i));
    sort_keys(log->order.items, log->order.count);
    bool begins = false;
    array_each (const uint64_t, key, &log->order) {
        const ToiEvent *impact = &impacts->toi_events.items[(uint32_t)*key];
        if (!bitset_has(&log->impacted, impact->contact)) {
            bitset_add(&log->impacted, impact->contact);
            begins = !bitset_has(&world->contacts.touching, impact->contact);
            bitset_add(&world->contacts.touching, impact->contact);
            if (begins)
                add_event(world, impact->event);
        } else if (begins) {
            log->list.items[log->list.count - 1].impulse += impact->event.impulse;
        }
    }
}

static void track_contacts(carom_world *world)
{
    array_zero(&world->contacts.touching);
    bitset_each (index, &world->contacts.active)
        bitset_put(&world->contacts.touching, index, is_touching(world, index, false));
    world->events.tracks_contacts = true;
}

void report_contact_events(carom_world *world)
{
    ContactSet *contacts = &world->contacts;
    if (!world->events.reports_contacts) {
        world->events.tracks_contacts = false;
        return;
    }
    if (!world->events.tracks_contacts)
        track_contacts(world);
    bitset_cover(&world->events.impacted, contacts->pairs.count);
    array_zero(&world->events.impacted);
    report_toi_events(world);
    bitset_each (index, &contacts->awake) {
        bool was = bitset_has(&contacts->touching, index);
        if (!(was || bitset_has(&contacts->active, index)) || bitset_has(&world->events.impacted, index) ||
            is_touching(world, index, was) == was)
            continue;
        bitset_put(&contacts->touching, index, !was);
        add_event(world, was ? event_about(world, CAROM_EVENT_SEPARATE, index) : describe_contact(world, index));
    }
}

void carom_world_report_contacts(carom_world *world, bool report)
{
    world->events.reports_contacts = report;
    if (report && !world->events.tracks_contacts)
        track_contacts(world);
}

const carom_event *carom_world_events(const carom_world *world, size_t *count)
{
    *count = world->events.published.count;
    return world->events.published.items;
}
