// The patches of a compound's parts, taken together.
#include "collision/mesh/search.h"

enum { FEW_MANIFOLDS = 4, MOST_COMPARED = 32 };

static const float alignment = 0.995f; // the cosine of 6°

// A patch as a disc.
typedef struct {
    Vec3 middle, normal;
    float radius, separation;
} Disc;

static Disc disc_of(const LocalManifold *given)
{
    Disc outline = {.normal = given->normal, .separation = local_manifold_separation(given)};
    for (uint32_t i = 0; i < given->count; i++)
        outline.middle = vec3_add_scaled(outline.middle, given->points[i].position, 1 / (float)given->count);
    for (uint32_t i = 0; i < given->count; i++)
        outline.radius = maxf(outline.radius, vec3_distance(given->points[i].position, outline.middle));
    return outline;
}

// Where two compounds have seams that meet, the parts across them touch along an edge, and may each take the seam for
// their way out. That shows as two patches that pinch nothing between them, and neither is real.
static void drop_pinches(const ContactSearch *search, uint32_t first)
{
    LocalManifold *local_manifolds = search->local_manifolds->items + first;
    uint32_t count = search->local_manifolds->count - first, touching[MOST_COMPARED], compared = 0, kept = 0;
    Disc discs[MOST_COMPARED];
    for (uint32_t i = 0; i < count && compared < MOST_COMPARED; i++) {
        if (local_manifold_separation(&local_manifolds[i]) > search->tolerance)
            continue;
        Disc added = discs[compared] = disc_of(&local_manifolds[i]);
        for (uint32_t k = 0; k < compared; k++) {
            Vec3 between = vec3_sub(discs[k].middle, added.middle);
            if (vec3_dot(added.normal, discs[k].normal) < -0.9f &&
                fabsf(vec3_dot(between, added.normal)) < 0.5f * search->tolerance &&
                vec3_length(between) < added.radius + discs[k].radius + search->tolerance)
                local_manifolds[i].count = local_manifolds[touching[k]].count = 0;
        }
        touching[compared++] = i;
    }
    for (uint32_t i = 0; i < count; i++)
        if (local_manifolds[i].count)
            local_manifolds[kept++] = local_manifolds[i];
    search->local_manifolds->count = first + kept;
}

// Each part's patch knows only its own way out. Two that overlap and push against each other along one line have none
// in common, and would take ever more force. Side by side they are a lever, which a turn can undo.
static bool is_caught(const ContactSearch *search, const LocalManifold *first, const LocalManifold *end)
{
    Disc discs[MOST_COMPARED];
    uint32_t count = 0;
    for (const LocalManifold *given = first; given < end && count < MOST_COMPARED; given++) {
        if (local_manifold_separation(given) > search->tolerance)
            continue;
        Disc added = discs[count++] = disc_of(given);
        for (const Disc *other = discs; other < discs + count - 1; other++) {
            float overlap = -added.separation - other->separation;
            float apart = vec3_length(vec3_cross(vec3_sub(other->middle, added.middle), added.normal));
            if (vec3_dot(added.normal, other->normal) < -0.3f &&
                overlap > (apart < added.radius + other->radius + 4 * search->tolerance ? 0.5f : 3) * search->tolerance)
                return true;
        }
    }
    return false;
}

// Along the mean of the normals, weighted by depth. Where those cancel, the line between the centres decides.
static void pull_free(ContactSearch *search)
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
    if (scratch->local_manifolds.count < first + 2)
        return;
    ContactSearch search = search_begin(pair, 0, NULL, scratch);
    drop_pinches(&search, first);
    const LocalManifold *start = scratch->local_manifolds.items + first,
                        *end = scratch->local_manifolds.items + scratch->local_manifolds.count;
    bool caught = is_caught(&search, start, end);
    if (!caught && end - start <= FEW_MANIFOLDS)
        return;
    for (const LocalManifold *given = start; given < end; given++)
        for (uint32_t i = 0; i < given->count; i++)
            search_add_point(&search, given->points[i].position, given->normal, given->points[i].separation);
    scratch->local_manifolds.count = first;
    if (caught)
        pull_free(&search);
    cluster_contact_points(&search, &(SearchFrame){mat3_diagonal(vec3_splat(1)), .sense = 1}, alignment);
}
