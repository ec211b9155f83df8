// Merges the manifolds that a compound's parts found one by one.
#include "collision/mesh/search.h"
#include "collision/mesh/tuning.h"

// The disc that bounds a manifold.
typedef struct {
    Vec3 middle, normal;
    float radius, separation;
} Disc;

static Disc disc_of(const LocalManifold *manifold)
{
    assert(manifold->count >= 1 && manifold->count <= MAX_MANIFOLD_POINTS);
    Disc disc = {.normal = manifold->normal, .separation = local_manifold_separation(manifold)};
    for (uint32_t i = 0; i < manifold->count; i++)
        disc.middle = vec3_add_scaled(disc.middle, manifold->points[i].position, 1 / (float)manifold->count);
    for (uint32_t i = 0; i < manifold->count; i++)
        disc.radius = maxf(disc.radius, vec3_distance(manifold->points[i].position, disc.middle));
    return disc;
}

// Where a seam of one compound meets a seam of another, diagonal parts touch along an edge, and each pair may take the
// seam as its axis. That gives two opposed manifolds with nothing between them. Both are ghosts, and are dropped.
static void drop_pinches(const ContactSearch *search, uint32_t first)
{
    LocalManifold *manifolds = search->local_manifolds->items + first;
    uint32_t count = search->local_manifolds->count - first, touching[MAX_COMPARED_MANIFOLDS], compared = 0, kept = 0;
    Disc discs[MAX_COMPARED_MANIFOLDS];
    for (uint32_t i = 0; i < count && compared < MAX_COMPARED_MANIFOLDS; i++) {
        if (local_manifold_separation(&manifolds[i]) > search->tolerance)
            continue;
        Disc added = discs[compared] = disc_of(&manifolds[i]);
        for (uint32_t k = 0; k < compared; k++) {
            Vec3 between = vec3_sub(discs[k].middle, added.middle);
            if (vec3_dot(added.normal, discs[k].normal) < -PINCH_COSINE &&
                fabsf(vec3_dot(between, added.normal)) < PINCH_THICKNESS * search->tolerance &&
                vec3_length(between) < added.radius + discs[k].radius + search->tolerance)
                manifolds[i].count = manifolds[touching[k]].count = 0;
        }
        touching[compared++] = i;
    }
    for (uint32_t i = 0; i < count; i++)
        if (manifolds[i].count)
            manifolds[kept++] = manifolds[i];
    search->local_manifolds->count = first + kept;
}

// Each part's manifold knows only its own way out. Two that overlap and push against each other along one line cannot
// both be satisfied, and their impulses would grow without limit. Side by side they make a couple, which a rotation can
// resolve, so they may be deeper.
static bool are_interlocked(const ContactSearch *search, const LocalManifold *first, const LocalManifold *end)
{
    Disc discs[MAX_COMPARED_MANIFOLDS];
    uint32_t count = 0;
    for (const LocalManifold *manifold = first; manifold < end && count < MAX_COMPARED_MANIFOLDS; manifold++) {
        if (local_manifold_separation(manifold) > search->tolerance)
            continue;
        Disc added = discs[count++] = disc_of(manifold);
        for (const Disc *other = discs; other < discs + count - 1; other++) {
            float overlap = -added.separation - other->separation;
            float apart = vec3_length(vec3_cross(vec3_sub(other->middle, added.middle), added.normal));
            if (vec3_dot(added.normal, other->normal) < -INTERLOCK_COSINE &&
                overlap > (apart < added.radius + other->radius + INTERLOCK_OFFSET * search->tolerance
                               ? INTERLOCK_DEPTH_IN_LINE
                               : INTERLOCK_DEPTH_APART) *
                              search->tolerance)
                return true;
        }
    }
    return false;
}

// Gives every overlapping point one normal: their mean, weighted by depth, plus the direction between the centres,
// which decides where they cancel.
static void separate_along_mean(ContactSearch *search)
{
    Vec3 sum = {0};
    float total = FLT_MIN;
    array_each (ContactPoint, contact, &search->scratch->contact_points) {
        sum = vec3_add_scaled(sum, contact->normal, maxf(-contact->separation, 0));
        total += maxf(-contact->separation, 0);
    }
    Vec3 normal = vec3_unit(vec3_add_scaled(vec3_unit(narrow(search->pair->offset)), sum, 1 / total));
    array_each (ContactPoint, contact, &search->scratch->contact_points)
        contact->normal = contact->separation < 0 ? normal : contact->normal;
    drop_opposing_points(search, normal);
}

void merge_manifolds(const ShapePair *pair, uint32_t first, CollideScratch *scratch)
{
    assert(first <= scratch->local_manifolds.count);
    if (scratch->local_manifolds.count < first + 2)
        return;
    ContactSearch search = search_begin(pair, 0, NULL, scratch);
    drop_pinches(&search, first);
    const LocalManifold *start = scratch->local_manifolds.items + first,
                        *end = scratch->local_manifolds.items + scratch->local_manifolds.count;
    bool interlocked = are_interlocked(&search, start, end);
    if (!interlocked && end - start <= MAX_UNMERGED_MANIFOLDS)
        return;
    for (const LocalManifold *manifold = start; manifold < end; manifold++)
        for (uint32_t i = 0; i < manifold->count; i++)
            search_add_point(&search, manifold->points[i].position, manifold->normal, manifold->points[i].separation);
    scratch->local_manifolds.count = first;
    if (interlocked)
        separate_along_mean(&search);
    cluster_contact_points(&search, &(SearchFrame){mat3_diagonal(vec3_splat(1)), .sense = 1}, PARTS_CLUSTER_COSINE);
}
