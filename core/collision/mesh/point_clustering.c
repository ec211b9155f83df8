// From many touches to a few steady patches.
#include "collision/mesh/search.h"

enum { MOST_MANIFOLDS = 16, TILTS = 7 };

static uint32_t deepest_contact_point(const ContactPoint *contact_points, uint32_t count)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++)
        best = contact_points[i].separation < contact_points[best].separation ? i : best;
    return best;
}

// Moves the touches that face like the deepest into scratch->points, and returns their mean normal, in which those
// that hover count for next to nothing.
static Vec3 take_group(ContactSearch *search, float alignment)
{
    ConcaveScratch *scratch = search->scratch;
    ContactPoint *contact_points = scratch->contact_points.items,
                 seed = contact_points[deepest_contact_point(contact_points, scratch->contact_points.count)];
    work_charge(scratch->contact_points.count);
    float softness = 0.1f * search->tolerance;
    Vec3 sum = {0};
    uint32_t left = 0;
    array_reserve(&scratch->points, scratch->contact_points.count);
    scratch->points.count = 0;
    for (uint32_t i = 0; i < scratch->contact_points.count; i++) {
        if (vec3_dot(contact_points[i].normal, seed.normal) < alignment) {
            contact_points[left++] = contact_points[i];
            continue;
        }
        float weight = softness / (softness + contact_points[i].separation - seed.separation);
        sum = vec3_add_scaled(sum, contact_points[i].normal, weight * weight * weight);
        scratch->points.items[scratch->points.count++] =
            (ManifoldPoint){contact_points[i].position, contact_points[i].separation};
    }
    scratch->contact_points.count = left;
    return scratch->points.count > 1 ? vec3_unit_or(sum, seed.normal) : seed.normal;
}

// Whether the patch is wide, and leaves out a point that would touch before its own do.
static bool is_bumpy(const ContactSearch *search, const LocalManifold *group)
{
    const ManifoldPoint *corners = group->points;
    if (group->count < 3)
        return false;
    Vec3 u = vec3_sub(corners[1].position, corners[0].position), v = vec3_sub(corners[2].position, corners[0].position);
    float area = vec3_dot(vec3_cross(u, v), group->normal);
    float radius = minf(search->pair->a->radius, search->pair->b->radius);
    if (maxf(vec3_length_squared(u), vec3_length_squared(v)) < 0.1f * radius * radius || area == 0)
        return false;
    Vec3 slope =
        vec3_add(vec3_scale(vec3_cross(v, group->normal), (corners[1].separation - corners[0].separation) / area),
                 vec3_scale(vec3_cross(group->normal, u), (corners[2].separation - corners[0].separation) / area));
    array_each (ManifoldPoint, point, &search->scratch->points) {
        float expected = corners[0].separation + vec3_dot(slope, vec3_sub(point->position, corners[0].position));
        if (point->separation < expected - 0.05f * search->tolerance)
            return true;
    }
    return false;
}

// The deepest point, and those that would touch first if the body tilted about it, each way round.
static uint32_t first_to_touch(const ContactSearch *search, const LocalManifold *group, ManifoldPoint *chosen)
{
    static const float cosines[TILTS] = {1, 0.6235f, -0.2225f, -0.901f, -0.901f, -0.2225f, 0.6235f};
    static const float sines[TILTS] = {0, 0.7818f, 0.9749f, 0.4339f, -0.4339f, -0.9749f, -0.7818f};
    Vec3 u = vec3_perpendicular(group->normal), v = vec3_cross(group->normal, u);
    ManifoldPoint pivot = chosen[0] = group->points[0];
    const ManifoldPoint *firsts[TILTS] = {0};
    float rates[TILTS] = {0};
    array_each (ManifoldPoint, point, &search->scratch->points) {
        float gap = point->separation - pivot.separation + 0.1f * search->tolerance;
        Vec3 lever = vec3_scale(vec3_sub(point->position, pivot.position), 1 / gap);
        for (int tilt = 0; tilt < TILTS; tilt++) {
            float rate = vec3_dot(lever, u) * cosines[tilt] + vec3_dot(lever, v) * sines[tilt];
            firsts[tilt] = rate > rates[tilt] ? point : firsts[tilt];
            rates[tilt] = maxf(rate, rates[tilt]);
        }
    }
    uint32_t count = 1;
    for (int tilt = 0; tilt < TILTS; tilt++)
        if (firsts[tilt] && firsts[tilt] != firsts[(tilt + 1) % TILTS])
            chosen[count++] = *firsts[tilt];
    return count;
}

static void add_manifold(ContactSearch *search, const SearchFrame *frame, const LocalManifold *local)
{
    LocalManifold *added = array_add(search->local_manifolds);
    added->normal = vec3_scale(mat3_apply(frame->axes, local->normal), frame->sense);
    added->count = local->count;
    for (uint32_t i = 0; i < local->count; i++) {
        Vec3 position = mat3_apply(frame->axes, vec3_sub(local->points[i].position, frame->origin));
        added->points[i] = (ManifoldPoint){position, local->points[i].separation};
        search_saw(search, local->points[i].separation);
    }
}

// Neighbouring triangles report the points on their common edge twice.
static void drop_repeats(LocalManifold *group, float tolerance)
{
    uint32_t kept = 1;
    for (uint32_t i = 1; i < group->count; i++) {
        uint32_t twin = 0;
        while (twin < kept && vec3_length_squared(vec3_sub(group->points[i].position, group->points[twin].position)) >
                                  tolerance * tolerance)
            twin++;
        if (twin == kept || group->points[i].separation < group->points[twin].separation)
            group->points[twin] = group->points[i];
        kept += twin == kept;
    }
    group->count = kept;
}

// A body with a bumpy base would rock on four points of it, so it gets a second patch.
static void add_group(ContactSearch *search, const SearchFrame *frame, Vec3 normal)
{
    ConcaveScratch *scratch = search->scratch;
    LocalManifold group;
    group.normal = normal;
    local_manifold_reduce(&group, scratch->points.items, scratch->points.count);
    if (scratch->points.count <= MAX_MANIFOLD_POINTS || !is_bumpy(search, &group)) {
        drop_repeats(&group, search->tolerance);
        add_manifold(search, frame, &group);
        return;
    }
    ManifoldPoint chosen[TILTS + 1];
    uint32_t count = first_to_touch(search, &group, chosen), stride = count > MAX_MANIFOLD_POINTS ? 2 : 1;
    for (uint32_t first = 0; first < stride; first++) {
        group.count = 0;
        for (uint32_t i = first; i < count; i += stride)
            group.points[group.count++] = chosen[i];
        add_manifold(search, frame, &group);
    }
}

void cluster_contact_points(ContactSearch *search, const SearchFrame *frame, float alignment)
{
    ConcaveScratch *scratch = search->scratch;
    if (scratch->contact_points.count == 1) {
        ContactPoint only = array_pop(&scratch->contact_points);
        add_manifold(search, frame, &(LocalManifold){only.normal, 1, {{only.position, only.separation}}});
    }
    for (uint32_t made = 0; scratch->contact_points.count > 0 && made < MOST_MANIFOLDS; made++) {
        // The last few take all that face roughly their way, so that no side is left open.
        Vec3 normal = take_group(search, made < MOST_MANIFOLDS / 2 ? alignment : minf(alignment, 0.85f));
        add_group(search, frame, normal);
    }
    scratch->contact_points.count = 0;
}

void drop_opposing_points(ContactSearch *search, Vec3 normal)
{
    ConcaveScratch *scratch = search->scratch;
    uint32_t kept = 0;
    array_each (ContactPoint, contact, &scratch->contact_points) {
        float cosine = vec3_dot(contact->normal, normal);
        if (cosine < 0.999f)
            contact->separation = maxf(contact->separation, cosine > 0.7f ? -search->tolerance : 0);
        if (cosine > 0)
            scratch->contact_points.items[kept++] = *contact;
    }
    scratch->contact_points.count = kept;
}
