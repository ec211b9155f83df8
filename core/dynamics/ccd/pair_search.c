#include "dynamics/ccd/pair_search.h"

#include "dynamics/ccd/tuning.h"

static bool has_joints(const BodySet *bodies, const SweptBody *a, const SweptBody *b)
{
    return body_is_jointed(bodies, a->body) || body_is_jointed(bodies, b->body);
}

// How deep a pair may sink before the solver could push it apart the wrong way.
static float passing_depth(const BodyTraits *a, const BodyTraits *b)
{
    float of_a = a->flags & BODY_DYNAMIC ? a->inner_radius : 0, of_b = b->flags & BODY_DYNAMIC ? b->inner_radius : 0;
    return PASSING_DEPTH_SHARE * (of_a + of_b);
}

// An impact in a heap nudges many neighbours. Those that close too slowly to bounce are left to the solver, or ever
// smaller impacts would use up the tick's work. Returns by how much the pair may close so.
static float slow_closing(const CcdPhase *ccd, const SweptBody *a, const SweptBody *b, const ToiInput *search)
{
    const BodyTraits *of_a = body_traits_of(ccd->graph.bodies, a->body),
                     *of_b = body_traits_of(ccd->graph.bodies, b->body);
    if (a->impact_count + b->impact_count == 0 || !(of_a->flags & of_b->flags & BODY_DYNAMIC))
        return 0;
    double speed = mind(ccd->tick.bounce_threshold, solver_depth(of_a, of_b) / ccd->tick.duration);
    return (float)(speed * (search->to - search->from));
}

// Sets how deep the pair must sink to count as an impact. Returns false if the pair needs no search.
static bool set_depths(const CcdPhase *ccd, const SweptBody *a, const SweptBody *b, Meeting meeting, bool flagged,
                       ToiInput *search)
{
    const BodySet *bodies = ccd->graph.bodies;
    const BodyTraits *of_a = body_traits_of(bodies, a->body), *of_b = body_traits_of(bodies, b->body);
    uint32_t index = contacts_find(ccd->graph.contacts, a->body, b->body);
    const Contact *contact = index == NONE ? NULL : &ccd->graph.contacts->pairs.items[index];
    if (meeting != MEET_SOLIDS) {
        search->depth = search->touching_depth = search->slop;
        return !contact || !(contact->flags & meeting);
    }
    if (contact ? contact->flags & CONTACT_JOINED
                : joints_disable_collision(ccd->graph.joints, bodies, b->body, a->body))
        return false;
    const Manifold *manifold = contact && contact->first_manifold != NONE
                                   ? &ccd->graph.contacts->manifolds.items[contact->first_manifold]
                                   : NULL;
    bool deflected = a->impact_count + b->impact_count > 0,
         rebounds = pair_restitution(of_a, of_b) > 0 && (deflected || flagged);
    float deep = solver_depth(of_a, of_b), shallow = 2 * search->slop;
    if (manifold && manifold->stiffness > 0)
        shallow = deep = PENALTY_DEPTH_FACTOR * deep;
    search->depth = manifold && !deflected && !flagged ? deep : shallow;
    search->touching_depth = rebounds ? maxf(shallow, slow_closing(ccd, a, b, search)) : deep;
    search->rewinds_touching = rebounds;
    if (has_joints(bodies, a, b)) {
        search->depth = search->touching_depth = maxf(deep, passing_depth(of_a, of_b));
        search->rewinds_touching = false;
    }
    if (contact && !(contact->flags & CONTACT_CONCAVE))
        search->axis = contact->axis;
    return true;
}

// While the budget is short, two dynamic meshes are searched only if one's centre could pass the other's. The solver
// undoes any smaller overlap the way that it came.
static float ignored_travel(const CcdPhase *ccd, uint32_t one, uint32_t other)
{
    const BodySet *bodies = ccd->graph.bodies;
    const carom_shape *a = body_shape(bodies, one), *b = body_shape(bodies, other);
    bool loose = body_has(bodies, one, BODY_DYNAMIC) && body_has(bodies, other, BODY_DYNAMIC);
    bool spared = ccd->narrow_phase->shares.rationed && loose && a->category == CATEGORY_CONCAVE &&
                  b->category == CATEGORY_CONCAVE;
    return spared ? a->inner_radius + b->inner_radius : 0;
}

bool plan_pair_search(const CcdPhase *ccd, PairToi *search, double from, bool flagged)
{
    const BodySet *bodies = ccd->graph.bodies;
    const SweptBody *a = search->a, *b = search->b;
    ToiInput *input = &search->input;
    *input = (ToiInput){.from = maxd(from, maxd(a->path.start, b->path.start)),
                        .to = ccd->tick.duration,
                        .slop = pair_slop(body_traits_of(bodies, a->body), body_traits_of(bodies, b->body))};
    float closing = search->meeting == MEET_SOLIDS ? maxf(input->slop, slow_closing(ccd, a, b, input)) : 0;
    return !trajectories_miss(&a->path, &b->path, input->from, input->to, closing) &&
           set_depths(ccd, a, b, search->meeting, flagged, input) &&
           trajectories_travel(&a->path, &b->path, input->from, input->to) >=
               maxf(minf(input->depth, input->touching_depth), flagged ? 0 : ignored_travel(ccd, a->body, b->body));
}

void run_pair_search(void *search)
{
    PairToi *call = search;
    call->hits = body_time_of_impact(call->pair, call->meeting, &call->a->path, &call->b->path, &call->input,
                                     call->scratch, &call->time) != TOI_NONE;
}
