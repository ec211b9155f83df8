// Clusters many contact points into a few manifolds by their normals, and reduces each to four points.
#include "collision/mesh/search.h"
#include "collision/mesh/tuning.h"

// The directions in which a body is imagined to tip. With the deepest point they fill two manifolds.
enum { TILTS = 7 };

static uint32_t deepest_contact_point(const ContactPoint *contact_points, uint32_t count)
{
    assert(count > 0);
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++)
        best = contact_points[i].separation < contact_points[best].separation ? i : best;
    return best;
}

// Moves the points whose normals are like the deepest point's into scratch->points. Returns their mean normal, weighted
// by (s / (s + h))³ for the softness s and the height h above the deepest point.
static Vec3 take_cluster(ContactSearch *search, float alignment)
{
    ConcaveScratch *scratch = search->scratch;
    ContactPoint *contact_points = scratch->contact_points.items,
                 seed = contact_points[deepest_contact_point(contact_points, scratch->contact_points.count)];
    work_charge(scratch->contact_points.count);
    float softness = CLUSTER_SOFTNESS * search->tolerance;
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

// Whether the manifold is wide, and the reduction left out a point that is below the plane of those it kept.
static bool is_bumpy(const ContactSearch *search, const LocalManifold *manifold)
{
    const ManifoldPoint *corners = manifold->points;
    if (manifold->count < 3)
        return false;
    Vec3 u = vec3_sub(corners[1].position, corners[0].position), v = vec3_sub(corners[2].position, corners[0].position);
    float area = vec3_dot(vec3_cross(u, v), manifold->normal);
    float radius = minf(search->pair->a->radius, search->pair->b->radius);
    if (maxf(vec3_length_squared(u), vec3_length_squared(v)) < WIDE_MANIFOLD_SQUARED * radius * radius || area == 0)
        return false;
    Vec3 slope =
        vec3_add(vec3_scale(vec3_cross(v, manifold->normal), (corners[1].separation - corners[0].separation) / area),
                 vec3_scale(vec3_cross(manifold->normal, u), (corners[2].separation - corners[0].separation) / area));
    array_each (ManifoldPoint, point, &search->scratch->points) {
        float expected = corners[0].separation + vec3_dot(slope, vec3_sub(point->position, corners[0].position));
        if (point->separation < expected - BUMP_HEIGHT * search->tolerance)
            return true;
    }
    return false;
}

// Chooses the deepest point and, for each direction of tipping about it, the point that would touch first: the one with
// the greatest lever / gap. Returns how many it chose.
static uint32_t choose_supports(const ContactSearch *search, const LocalManifold *manifold, ManifoldPoint *chosen)
{
    static const float cosines[TILTS] = {1, 0.6235f, -0.2225f, -0.901f, -0.901f, -0.2225f, 0.6235f};
    static const float sines[TILTS] = {0, 0.7818f, 0.9749f, 0.4339f, -0.4339f, -0.9749f, -0.7818f};
    Vec3 u = vec3_perpendicular(manifold->normal), v = vec3_cross(manifold->normal, u);
    ManifoldPoint pivot = chosen[0] = manifold->points[0];
    const ManifoldPoint *firsts[TILTS] = {0};
    float rates[TILTS] = {0};
    array_each (ManifoldPoint, point, &search->scratch->points) {
        float gap = point->separation - pivot.separation + CLUSTER_SOFTNESS * search->tolerance;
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
    assert(local->count >= 1 && local->count <= MAX_MANIFOLD_POINTS);
    LocalManifold *added = array_add(search->local_manifolds);
    added->normal = vec3_scale(mat3_apply(frame->axes, local->normal), frame->sense);
    added->count = local->count;
    for (uint32_t i = 0; i < local->count; i++) {
        Vec3 position = mat3_apply(frame->axes, vec3_sub(local->points[i].position, frame->origin));
        added->points[i] = (ManifoldPoint){position, local->points[i].separation};
        search_lower_bound(search, local->points[i].separation);
    }
}

// Neighbouring triangles both report a point on their common edge.
static void drop_duplicates(LocalManifold *manifold, float tolerance)
{
    assert(manifold->count >= 1);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < manifold->count; i++) {
        uint32_t twin = 0;
        while (twin < kept && vec3_length_squared(vec3_sub(manifold->points[i].position,
                                                           manifold->points[twin].position)) > tolerance * tolerance)
            twin++;
        if (twin == kept || manifold->points[i].separation < manifold->points[twin].separation)
            manifold->points[twin] = manifold->points[i];
        kept += twin == kept;
    }
    manifold->count = kept;
}

// A body with a bumpy base would rock on any four points, so it gets up to eight, in two manifolds.
static void add_cluster(ContactSearch *search, const SearchFrame *frame, Vec3 normal)
{
    ConcaveScratch *scratch = search->scratch;
    LocalManifold manifold;
    manifold.normal = normal;
    local_manifold_reduce(&manifold, scratch->points.items, scratch->points.count);
    if (scratch->points.count <= MAX_MANIFOLD_POINTS || !is_bumpy(search, &manifold)) {
        drop_duplicates(&manifold, search->tolerance);
        add_manifold(search, frame, &manifold);
        return;
    }
    ManifoldPoint chosen[TILTS + 1];
    uint32_t count = choose_supports(search, &manifold, chosen), stride = count > MAX_MANIFOLD_POINTS ? 2 : 1;
    assert(count <= stride * MAX_MANIFOLD_POINTS);
    for (uint32_t first = 0; first < stride; first++) {
        manifold.count = 0;
        for (uint32_t i = first; i < count; i += stride)
            manifold.points[manifold.count++] = chosen[i];
        add_manifold(search, frame, &manifold);
    }
}

void cluster_contact_points(ContactSearch *search, const SearchFrame *frame, float alignment)
{
    ConcaveScratch *scratch = search->scratch;
    if (scratch->contact_points.count == 1) {
        ContactPoint only = array_pop(&scratch->contact_points);
        add_manifold(search, frame, &(LocalManifold){only.normal, 1, .points = {{only.position, only.separation}}});
    }
    for (uint32_t made = 0; scratch->contact_points.count > 0 && made < MAX_CLUSTERS; made++) {
        Vec3 normal = take_cluster(search, made < MAX_CLUSTERS / 2 ? alignment : minf(alignment, LATE_CLUSTER_COSINE));
        add_cluster(search, frame, normal);
    }
    scratch->contact_points.count = 0;
}

void drop_opposing_points(ContactSearch *search, Vec3 normal)
{
    ConcaveScratch *scratch = search->scratch;
    uint32_t kept = 0;
    array_each (ContactPoint, contact, &scratch->contact_points) {
        float cosine = vec3_dot(contact->normal, normal);
        if (cosine < ALIGNED_COSINE)
            contact->separation = maxf(contact->separation, cosine > HELPING_COSINE ? -search->tolerance : 0);
        if (cosine > 0)
            scratch->contact_points.items[kept++] = *contact;
    }
    scratch->contact_points.count = kept;
}
