#include "dynamics/events/events.h"

#include "dynamics/bodies/inertia.h"

// A face that lands flat is stopped unevenly. Its points count as landing together if their separations differ by less
// than this share of the tick's travel.
#define LANDING_UNEVENNESS 0.2f

// Touching ends at a gap of this many slops, but begins at zero, so that a resting pair does not chatter.
#define SEPARATION_SLOPS 4

void add_event(EventLog *log, carom_event event)
{
    array_push(&log->list, event);
}

void copy_events(EventArray *to, const EventArray *from)
{
    array_resize(to, from->count);
    if (from->count)
        memcpy(to->items, from->items, from->count * sizeof *from->items);
}

static carom_event event_about(const BodyGraph *graph, carom_event_type type, uint32_t index)
{
    const Contact *contact = &graph->contacts->pairs.items[index];
    return (carom_event){
        .type = type, .a = body_id(graph->bodies, contact->a), .b = body_id(graph->bodies, contact->b)};
}

void report_sensor_event(EventLog *log, const BodyGraph *graph, uint32_t index, Meeting meeting, bool inside)
{
    assert(meeting != MEET_SOLIDS);
    carom_event event = event_about(graph, inside ? CAROM_EVENT_ENTER : CAROM_EVENT_EXIT, index);
    if (meeting == MEET_SENSOR_B)
        event = (carom_event){.type = event.type, .a = event.b, .b = event.a};
    add_event(log, event);
}

void report_contact_end(EventLog *log, const BodyGraph *graph, uint32_t index)
{
    if (graph->contacts->pairs.items[index].flags & CONTACT_INSIDE_A)
        report_sensor_event(log, graph, index, MEET_SENSOR_A, false);
    if (graph->contacts->pairs.items[index].flags & CONTACT_INSIDE_B)
        report_sensor_event(log, graph, index, MEET_SENSOR_B, false);
    if (log->reports_contacts && bitset_has(&graph->contacts->touching, index))
        add_event(log, event_about(graph, CAROM_EVENT_SEPARATE, index));
}

typedef struct {
    Vec3 anchor, normal;
    float separation, impulse;
} ContactAverage;

// Over the points that are about as deep as the deepest.
static ContactAverage average_contact(const ContactSet *contacts, const Contact *contact, float slop)
{
    ContactAverage sum = {.separation = FLT_MAX};
    manifolds_each (at, contacts, contact)
        for (uint32_t i = 0; i < contacts->manifolds.items[at].count; i++)
            sum.separation = minf(sum.separation, contacts->manifolds.items[at].separations[i]);
    float points = 0;
    manifolds_each (at, contacts, contact) {
        const Manifold *manifold = &contacts->manifolds.items[at];
        sum.impulse += manifold->impulse;
        for (uint32_t i = 0; i < manifold->count; i++)
            if (manifold->separations[i] <= maxf(sum.separation, 0) + slop) {
                sum.anchor = vec3_add(sum.anchor, manifold->anchors[i].offset);
                sum.normal = vec3_add(sum.normal, manifold->normal);
                points++;
            }
    }
    return (ContactAverage){vec3_scale(sum.anchor, 1 / maxf(points, 1)), vec3_unit(sum.normal), sum.separation,
                            sum.impulse};
}

// The solver does not record when in the tick the pair met. That time t follows from the gap g that it closed, at the
// speed v and the acceleration a: t = 2 g / (v + √(v² + 2 a g)).
carom_event describe_contact(const BodyGraph *graph, const IslandSet *island_set, const TickSettings *tick,
                             uint32_t index)
{
    assert(graph->contacts->pairs.items[index].first_manifold != NONE);
    const BodySet *bodies = graph->bodies;
    const Contact *contact = &graph->contacts->pairs.items[index];
    const BodyMotion *a = motion_before(island_set, bodies, contact->a),
                     *b = motion_before(island_set, bodies, contact->b);
    float unevenness = LANDING_UNEVENNESS * vec3_distance(a->velocity, b->velocity) * tick->duration;
    float slop = pair_slop(body_traits_of(bodies, contact->a), body_traits_of(bodies, contact->b));
    ContactAverage average = average_contact(graph->contacts, contact, slop + unevenness);
    Vec3 arm_a = vec3_add(average.anchor, narrow(dvec3_sub(b->center, a->center)));
    Vec3 relative = vec3_sub(velocity_at(b, average.anchor), velocity_at(a, arm_a));

    Vec3 moved = vec3_sub(bodies->travels.items[contact->b].moved, bodies->travels.items[contact->a].moved);
    float gap = maxf(average.separation - vec3_dot(moved, average.normal), 0),
          closing = -vec3_dot(relative, average.normal);
    Vec3 falling = body_acceleration(bodies, contact->b, tick->gravity);
    if (body_has(bodies, contact->a, BODY_DYNAMIC))
        falling = (Vec3){0};
    float speeds = closing + sqrtf(maxf(closing * closing - 2 * gap * vec3_dot(falling, average.normal), 0));
    float time = speeds > 0 ? minf(2 * gap / speeds, tick->duration) : 0;

    carom_event event = event_about(graph, CAROM_EVENT_CONTACT, index);
    event.point = dvec3_add(b->center, widen(vec3_add_scaled(average.anchor, b->velocity, time)));
    event.normal = widen(average.normal);
    event.relative_velocity = widen(vec3_add_scaled(relative, falling, time));
    event.impulse = average.impulse;
    return event;
}

static bool is_touching(const BodyGraph *graph, uint32_t index, bool was_touching)
{
    const Contact *contact = &graph->contacts->pairs.items[index];
    float slop = pair_slop(body_traits_of(graph->bodies, contact->a), body_traits_of(graph->bodies, contact->b));
    manifolds_each (at, graph->contacts, contact) {
        const Manifold *manifold = &graph->contacts->manifolds.items[at];
        for (uint32_t i = 0; i < manifold->count; i++)
            if (manifold->impulse > 0 || manifold->separations[i] <= (was_touching ? SEPARATION_SLOPS * slop : 0))
                return true;
    }
    return false;
}

// A pair's TOI events in one tick make one `contact` event: the first, with the impulse of them all.
static void report_toi_events(EventLog *log, const BodyGraph *graph, const CcdPhase *ccd)
{
    log->order.count = 0;
    for (uint32_t i = 0; i < ccd->toi_events.count; i++)
        array_push(&log->order, make_key(ccd->toi_events.items[i].contact, i));
    sort_keys(log->order.items, log->order.count);
    bool begins = false;
    array_each (const uint64_t, key, &log->order) {
        const ToiEvent *impact = &ccd->toi_events.items[(uint32_t)*key];
        if (!bitset_has(&log->impacted, impact->contact)) {
            bitset_add(&log->impacted, impact->contact);
            begins = !bitset_has(&graph->contacts->touching, impact->contact);
            bitset_add(&graph->contacts->touching, impact->contact);
            if (begins)
                add_event(log, impact->event);
        } else if (begins) {
            log->list.items[log->list.count - 1].impulse += impact->event.impulse;
        }
    }
}

static void track_contacts(EventLog *log, const BodyGraph *graph)
{
    array_zero(&graph->contacts->touching);
    bitset_each (index, &graph->contacts->active)
        bitset_put(&graph->contacts->touching, index, is_touching(graph, index, false));
    log->tracks_contacts = true;
}

void report_contact_events(EventLog *log, const BodyGraph *graph, const IslandSet *island_set, const CcdPhase *ccd,
                           const TickSettings *tick)
{
    ContactSet *contacts = graph->contacts;
    if (!log->reports_contacts) {
        log->tracks_contacts = false;
        return;
    }
    if (!log->tracks_contacts)
        track_contacts(log, graph);
    bitset_cover(&log->impacted, contacts->pairs.count);
    array_zero(&log->impacted);
    report_toi_events(log, graph, ccd);
    bitset_each (index, &contacts->awake) {
        bool was = bitset_has(&contacts->touching, index);
        if (!(was || bitset_has(&contacts->active, index)) || bitset_has(&log->impacted, index) ||
            is_touching(graph, index, was) == was)
            continue;
        bitset_put(&contacts->touching, index, !was);
        add_event(log, was ? event_about(graph, CAROM_EVENT_SEPARATE, index)
                           : describe_contact(graph, island_set, tick, index));
    }
}

void set_contact_reporting(EventLog *log, const BodyGraph *graph, bool report)
{
    log->reports_contacts = report;
    if (report && !log->tracks_contacts)
        track_contacts(log, graph);
}

void event_log_free(EventLog *log)
{
    array_free(&log->list);
    array_free(&log->published);
    array_free(&log->pieces);
    array_free(&log->order);
    array_free(&log->impacted);
}
