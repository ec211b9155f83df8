#include "soft/contact/zones.h"

#include "soft/contact/obstacles.h"
#include "soft/contact/tuning.h"
#include "soft/model/linear.h"

void zones_reset(ImpactZones *zones, uint32_t point_count)
{
    array_each (ZoneMember, member, &zones->members)
        zones->places.items[member->place] = NONE;
    zones->members.count = 0;
    while (zones->places.count < point_count)
        array_push(&zones->places, NONE);
}

void zones_free(ImpactZones *zones)
{
    array_free(&zones->members);
    array_free(&zones->places);
}

static ZoneMember *zone_of(const ImpactZones *zones, uint32_t index)
{
    assert(index < zones->members.count);
    ZoneMember *members = zones->members.items;
    while (members[index].parent != index)
        index = members[index].parent = members[members[index].parent].parent;
    return &members[index];
}

static uint32_t add_member(ImpactZones *zones, SoftBody *body, uint32_t point)
{
    assert(body->first_point != NONE && body->first_point + point < zones->places.count);
    assert(!soft_is_solid(body->model));
    uint32_t place = body->first_point + point, *index = &zones->places.items[place];
    if (*index == NONE) {
        *index = zones->members.count;
        array_push(&zones->members, (ZoneMember){.body = body, .point = point, .place = place, .parent = *index});
    }
    return zone_of(zones, *index)->parent;
}

bool zones_join(ImpactZones *zones, const FeaturePair *pair)
{
    uint32_t zone = add_member(zones, pair->a, pair->first.points[0]);
    bool grown = false;
    for (int k = 1; k < 5; k++) {
        uint32_t other = k < 2 ? add_member(zones, pair->a, pair->first.points[k])
                               : add_member(zones, pair->b, pair->second.points[k - 2]);
        grown |= other != zone;
        zone = zones->members.items[maxu(zone, other)].parent = minu(zone, other);
    }
    zones->members.items[zone].changed |= grown;
    return grown;
}

// Offsets are from where the zone's first member started.
static void add_to_sums(ZoneMember *zone, const ZoneMember *member)
{
    const SoftBody *body = member->body;
    Dvec3 start = body->start.items[member->point], shift = dvec3_sub(body->view.points[member->point], start);
    Dvec3 arm = dvec3_sub(start, zone->body->start.items[zone->point]);
    double mass = point_mass(body->model);
    ZoneSums *sums = &zone->sums;
    if (zone == member)
        *sums = (ZoneSums){0};
    sums->mass += mass;
    sums->center = dvec3_add_scaled(sums->center, arm, mass);
    sums->shift = dvec3_add_scaled(sums->shift, shift, mass);
    sums->rotation_vector = dvec3_add_scaled(sums->rotation_vector, dvec3_cross(arm, shift), mass);
    sums->spread = dmat3_add(sums->spread, dmat3_outer(arm, dvec3_scale(arm, mass)));
    if (body->primary_attachments.items[member->point] != NONE) {
        sums->pinned++;
        sums->pinned_shift = dvec3_add(sums->pinned_shift, shift);
    }
}

// Finds the rigid motion with the same linear and angular momentum. A zone with pinned points moves with their mean,
// and does not turn.
static void find_motion(ZoneSums *sums)
{
    assert(sums->mass > 0);
    Dvec3 center = dvec3_scale(sums->center, 1 / sums->mass);
    Dmat3 spread = dmat3_add(sums->spread, dmat3_outer(center, dvec3_negate(sums->center)));
    Dvec3 turn = angular_velocity_of(spread, dvec3_sub(sums->rotation_vector, dvec3_cross(center, sums->shift)));
    sums->center = center;
    sums->rotation_vector = sums->pinned > 0 ? (Dvec3){0} : limited(turn, MAX_ZONE_ROTATION);
    sums->shift =
        sums->pinned > 0 ? dvec3_scale(sums->pinned_shift, 1 / sums->pinned) : dvec3_scale(sums->shift, 1 / sums->mass);
}

static void place_members(const ImpactZones *zones, double duration)
{
    assert(duration > 0);
    for (uint32_t i = 0; i < zones->members.count; i++) {
        const ZoneMember *member = &zones->members.items[i], *zone = zone_of(zones, i);
        if (!zone->changed)
            continue;
        SoftBody *body = member->body;
        Dvec3 start = body->start.items[member->point];
        Dvec3 arm = dvec3_sub(dvec3_sub(start, zone->body->start.items[zone->point]), zone->sums.center);
        Dvec3 move =
            dvec3_add(zone->sums.shift,
                      dvec3_sub(dquat_rotate(rotated_by(dquat_identity(), zone->sums.rotation_vector), arm), arm));
        body->view.points[member->point] = dvec3_add(dvec3_add(start, move), zone->sums.lift);
        body->view.velocities[member->point] = dvec3_scale(dvec3_add(move, zone->sums.lift), 1 / duration);
        body->sweep.moved.items[member->point] = true;
    }
}

static void lift_zones(const ImpactZones *zones, const SoftBody *body, double substep)
{
    array_each (const ObstacleContact, contact, &body->contacts) {
        uint32_t index = zones->places.items[body->first_point + contact->surface_point.feature.points[0]];
        ZoneMember *zone = index == NONE ? NULL : zone_of(zones, index);
        if (!zone || !zone->changed || zone->sums.pinned > 0)
            continue;
        double separation = obstacle_separation(contact, substep) + dvec3_dot(zone->sums.lift, contact->row.normal);
        zone->sums.lift = dvec3_add_scaled(zone->sums.lift, contact->row.normal,
                                           maxd(-separation - body->model->radius * PROJECTION_SLOP, 0));
    }
}

void zones_move(ImpactZones *zones, SoftBody *const *bodies, uint32_t body_count, const SoftTick *tick)
{
    for (uint32_t i = 0; i < zones->members.count; i++)
        if (zone_of(zones, i)->changed)
            add_to_sums(zone_of(zones, i), &zones->members.items[i]);
    for (uint32_t i = 0; i < zones->members.count; i++)
        if (zones->members.items[i].parent == i && zones->members.items[i].changed)
            find_motion(&zones->members.items[i].sums);
    place_members(zones, tick->duration);
    for (int pass = 0; pass < ZONE_LIFT_PASSES; pass++)
        for (uint32_t i = 0; i < body_count; i++)
            lift_zones(zones, bodies[i], tick->substep);
    place_members(zones, tick->duration);
    array_each (ZoneMember, member, &zones->members)
        member->changed = false;
}
