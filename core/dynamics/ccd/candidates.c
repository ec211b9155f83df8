// The pairs whose paths through the tick must be searched, as the solver may have let them through.
#include "dynamics/ccd/ccd.h"

enum { WORDS_A_JOB = 4 };

// Two bodies that each move by less than this part of their inner radii cannot pass through each other.
static const float safe_travel = 0.5f;

// Two bodies that can both give way share the depth.
float solver_depth(const BodyTraits *a, const BodyTraits *b)
{
    const BodyTraits *smaller = a->radius < b->radius ? a : b;
    float shared = a->flags & b->flags & BODY_DYNAMIC ? minf(a->inner_radius, b->inner_radius) : 0;
    return maxf(0.4f * smaller->inner_radius + 0.3f * shared, 4 * pair_slop(a, b));
}

bool is_fast(const BodyTraits *traits, float travel)
{
    return travel > safe_travel * traits->inner_radius;
}

// Bodies that were heaped in one spot pass through each other until the crowd has spread.
bool may_need_ccd(const BodySet *bodies, uint32_t a, uint32_t b)
{
    bool both_dynamic = body_has(bodies, a, BODY_DYNAMIC) && body_has(bodies, b, BODY_DYNAMIC);
    return a != b && !(both_dynamic && (is_overcrowded(bodies, a) || is_overcrowded(bodies, b))) &&
           bodies_may_meet(bodies, a, b);
}

void collect_ccd_neighbours(const BodyGraph *graph, uint32_t body, IndexArray *near)
{
    const BodySet *bodies = graph->bodies;
    bool skips_dynamic = is_overcrowded(bodies, body) && body_has(bodies, body, BODY_DYNAMIC);
    broad_phase_collect_some(graph->broad_phase, bodies->adjacency.items[body].box,
                             skips_dynamic ? TREE_KINEMATIC : TREE_AWAKE, TREE_STATIC, UINT32_MAX, near);
}

// Whether a pair moved so far, against each other, that it may have passed through or sunk deep.
static bool is_candidate(const BodySet *bodies, uint32_t a, uint32_t b)
{
    const BodyTravel *of_a = &bodies->travels.items[a], *of_b = &bodies->travels.items[b];
    const BodyTraits *first = body_traits_of(bodies, a), *second = body_traits_of(bodies, b);
    const BodyTraits *smaller = first->radius < second->radius ? first : second;
    float thickness =
        maxf(smaller->inner_radius, minf(smaller->radius, maxf(first->inner_radius, second->inner_radius)));
    return vec3_distance(of_a->moved, of_b->moved) + of_a->angular_moved + of_b->angular_moved >
           safe_travel * thickness;
}

// A pair's key is its bodies, then 1 unless it is flagged, so that sorting puts the flagged one of twins first.
static uint64_t candidate_key(uint32_t one, uint32_t other, bool flagged)
{
    return make_key(minu(one, other), maxu(one, other) * 2 + !flagged);
}

// Whether what the narrow phase and the solver know of a pair shows that it sank no deeper than they can mend.
static bool was_kept_apart(const CcdPhase *ccd, const Contact *contact)
{
    const BodySet *bodies = ccd->graph.bodies;
    const BodyTravel *a = &bodies->travels.items[contact->a], *b = &bodies->travels.items[contact->b];
    if (contact->first_manifold == NONE)
        return contact->motion_bound > motion_bound_used(contact, bodies->travels.items).past;
    if (contact->flags & CONTACT_CONCAVE)
        return false;
    const Manifold *manifold = &ccd->graph.contacts->manifolds.items[contact->first_manifold];
    // The solver follows a turn at the points that it has; what it may miss is the tilt across the smaller body.
    float radius_a = body_traits_of(bodies, contact->a)->radius, radius_b = body_traits_of(bodies, contact->b)->radius;
    float tilt = (a->angular_moved / radius_a + b->angular_moved / radius_b) * minf(radius_a, radius_b), deepest = 0;
    for (uint32_t i = 0; i < manifold->count; i++)
        deepest = maxf(deepest, -manifold->separations[i]);
    float closed = a->angular_moved + b->angular_moved - vec3_dot(manifold->normal, vec3_sub(b->moved, a->moved));
    return maxf(tilt, minf(deepest, closed)) <
           solver_depth(body_traits_of(bodies, contact->a), body_traits_of(bodies, contact->b));
}

// A body that stayed in its box has a contact with all that it can have met.
static void list_candidates_of(const CcdPhase *ccd, uint32_t body, PairFinder *finder)
{
    const BodySet *bodies = ccd->graph.bodies;
    const BodyAdjacency *adjacency = bodies->adjacency.items;
    edges_each (at, &ccd->graph.contacts->edges, adjacency[body].first_contact) {
        const Contact *contact = &ccd->graph.contacts->pairs.items[at / 2];
        if (!(contact->flags & CONTACT_JOINED) && !was_kept_apart(ccd, contact) &&
            is_candidate(bodies, contact->a, contact->b) && may_need_ccd(bodies, contact->a, contact->b))
            array_push(&finder->pairs, candidate_key(contact->a, contact->b, false));
    }
    if (!bitset_has(&bodies->unpaired, body))
        return;
    collect_ccd_neighbours(&ccd->graph, body, &finder->near);
    array_each (const uint32_t, other, &finder->near)
        if (!aabb_overlaps(adjacency[body].paired_box, adjacency[*other].paired_box) &&
            is_candidate(bodies, body, *other) && may_need_ccd(bodies, body, *other))
            array_push(&finder->pairs, candidate_key(body, *other, false));
}

static void list_in_words(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    CcdPhase *ccd = context;
    const BodySet *bodies = ccd->graph.bodies;
    bitset_each_in (body, &bodies->awake, begin, end) {
        const BodyTravel *travel = &bodies->travels.items[body];
        if (is_fast(body_traits_of(bodies, body), vec3_length(travel->moved) + travel->angular_moved))
            list_candidates_of(ccd, body, &ccd->graph.broad_phase->finders[worker]);
    }
}

const KeyArray *list_ccd_candidates(CcdPhase *ccd, carom_jobs *jobs)
{
    KeyArray *flagged = &ccd->graph.broad_phase->finders->pairs;
    flagged->count = 0;
    array_each (const ContactChange, change, &ccd->narrow_phase->changes) {
        const Contact *contact = &ccd->graph.contacts->pairs.items[change->contact];
        if (change->what & CHANGE_NEEDS_CCD)
            array_push(flagged, candidate_key(contact->a, contact->b, true));
    }
    jobs_for(jobs, ccd->graph.bodies->awake.count, WORDS_A_JOB, list_in_words, ccd);
    return merge_found_pairs(ccd->graph.broad_phase, jobs_workers(jobs));
}
