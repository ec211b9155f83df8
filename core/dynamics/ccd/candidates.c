// Lists the CCD candidates: the pairs that the solver may have let pass through each other.
#include "dynamics/ccd/ccd.h"
#include "dynamics/ccd/tuning.h"

enum { WORDS_A_JOB = 2, LISTS_AT_ONCE = 32 };

float solver_depth(const BodyTraits *a, const BodyTraits *b)
{
    const BodyTraits *smaller = a->radius < b->radius ? a : b;
    float shared = a->flags & b->flags & BODY_DYNAMIC ? minf(a->inner_radius, b->inner_radius) : 0;
    return maxf(SOLVER_DEPTH_SHARE * smaller->inner_radius + SHARED_DEPTH_SHARE * shared,
                SOLVER_DEPTH_SLOPS * pair_slop(a, b));
}

bool is_fast(const BodyTraits *traits, float travel)
{
    return travel > SAFE_TRAVEL * traits->inner_radius;
}

// Two overcrowded bodies mostly overlap, and have no contact, so they are not swept against each other either.
bool may_need_ccd(const BodySet *bodies, uint32_t a, uint32_t b)
{
    bool both_dynamic = body_has(bodies, a, BODY_DYNAMIC) && body_has(bodies, b, BODY_DYNAMIC);
    return a != b && !(both_dynamic && is_overcrowded(bodies, a) && is_overcrowded(bodies, b)) &&
           bodies_may_meet(bodies, a, b);
}

// It is left to the dynamic bodies that are not overcrowded to find those that are.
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
           SAFE_TRAVEL * thickness;
}

// Sorting puts a flagged pair just before its unflagged repeat.
static uint64_t candidate_key(uint32_t one, uint32_t other, bool flagged)
{
    assert(one != other);
    return make_key(minu(one, other), maxu(one, other) * 2 + !flagged);
}

// A body that stayed in its fat box has a contact with all that it can have met. The lists of several bodies are walked
// side by side, so that their reads from memory overlap.
static void list_contacts(const CcdPhase *ccd, uint32_t *edges, uint32_t count, PairFinder *finder)
{
    const BodySet *bodies = ccd->graph.bodies;
    const ContactSet *contacts = ccd->graph.contacts;
    for (uint32_t left = 0; count; count = left, left = 0)
        for (uint32_t i = 0; i < count; i++) {
            const Contact *contact = &contacts->pairs.items[edges[i] / 2];
            uint32_t next = edges[left] = contacts->edges.items[edges[i]].next;
            left += next != NONE;
            __builtin_prefetch(&contacts->pairs.items[next == NONE ? 0 : next / 2]);
            if (!(contact->flags & CONTACT_JOINED) && is_candidate(bodies, contact->a, contact->b) &&
                !was_kept_apart(ccd, contact) && may_need_ccd(bodies, contact->a, contact->b))
                array_push(&finder->pairs, candidate_key(contact->a, contact->b, false));
        }
}

// For a body that left its fat box.
static void list_strangers(const CcdPhase *ccd, uint32_t body, PairFinder *finder)
{
    const BodySet *bodies = ccd->graph.bodies;
    const BodyAdjacency *adjacency = bodies->adjacency.items;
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
    PairFinder *finder = &ccd->graph.broad_phase->finders[worker];
    uint32_t edges[LISTS_AT_ONCE], count = 0;
    bitset_each_in (body, &bodies->awake, begin, end) {
        const BodyTravel *travel = &bodies->travels.items[body];
        if (!is_fast(body_traits_of(bodies, body), vec3_length(travel->moved) + travel->angular_moved))
            continue;
        if (bitset_has(&bodies->unpaired, body))
            list_strangers(ccd, body, finder);
        edges[count] = bodies->adjacency.items[body].first_contact;
        count += edges[count] != NONE;
        if (count == LISTS_AT_ONCE) {
            list_contacts(ccd, edges, count, finder);
            count = 0;
        }
    }
    list_contacts(ccd, edges, count, finder);
}

const KeyArray *list_ccd_candidates(CcdPhase *ccd, carom_jobs *jobs)
{
    KeyArray *candidates = &ccd->graph.broad_phase->finders->pairs;
    candidates->count = 0;
    array_each (const ContactChange, change, &ccd->narrow_phase->changes) {
        const Contact *contact = &ccd->graph.contacts->pairs.items[change->contact];
        if (change->what & CHANGE_NEEDS_CCD)
            array_push(candidates, candidate_key(contact->a, contact->b, true));
    }
    jobs_for(jobs, ccd->graph.bodies->awake.count, WORDS_A_JOB, list_in_words, ccd);
    merge_found_pairs(ccd->graph.broad_phase, jobs_workers(jobs));
    uint32_t kept = 0;
    array_each (const uint64_t, key, candidates)
        if (kept == 0 || *key / 2 != candidates->items[kept - 1] / 2)
            candidates->items[kept++] = *key;
    candidates->count = kept;
    return candidates;
}
