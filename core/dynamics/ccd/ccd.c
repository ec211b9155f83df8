#include "dynamics/ccd/ccd.h"
#include "base/heap.h"
#include "base/work_meter.h"
#include "dynamics/ccd/impact_solve.h"
#include "dynamics/ccd/pair_search.h"
#include "dynamics/ccd/tuning.h"

// Returns false if the budget ran out before the work was done. The work is then abandoned where it stood.
static bool run_within(CcdPhase *ccd, carom_work_budget *budget, void (*work)(void *context), void *context)
{
    if (budget->exhausted)
        return false;
    if (work_run_within(budget, OVERDRAFT_UNWINDS, work, context))
        return true;
    if (budget->spent <= budget->allowed)
        memory_exhausted();              // that, and not the budget, is what unwound it
    collide_scratch_free(&ccd->collide); // it may be half updated
    return false;
}

// Queues the pair's first impact after the time `from`, if it has one. `flagged` if the narrow phase left it to CCD.
static void search_meeting(CcdPhase *ccd, BodyPair pair, Meeting meeting, double from, bool flagged)
{
    if (!bodies_meet_so(pair.bodies, pair.a, pair.b, meeting))
        return;
    PredictedImpact impact = {.a = swept_body_for(ccd, pair.a), .meeting = meeting};
    impact.b = swept_body_for(ccd, pair.b);
    const SweptBody *a = &ccd->swept_bodies.items[impact.a], *b = &ccd->swept_bodies.items[impact.b];
    PairToi search = {pair, meeting, a, b, .scratch = &ccd->collide};
    if (!plan_pair_search(ccd, &search, from, flagged))
        return;
    ccd->searches_left -= ccd->searches_left > 0 && search.input.from > 0;
    if (run_within(ccd, &ccd->search_budget, run_pair_search, &search)) {
        if (!search.hits)
            return;
        impact.time = search.time;
    } else {
        if (meeting != MEET_SOLIDS)
            return;
        impact.unsearched = true;
        impact.time = search.input.from; // the last time at which the pair is known to be apart
    }
    ccd->swept_bodies.items[impact.a].awaited = ccd->swept_bodies.items[impact.b].awaited = true;
    impact.impact_count_a = a->impact_count;
    impact.impact_count_b = b->impact_count;
    heap_push(&ccd->queue, make_key((uint32_t)(impact.time / search.input.to * INT32_MAX), ccd->predicted.count));
    array_push(&ccd->predicted, impact);
}

static void search_pair(CcdPhase *ccd, uint32_t one, uint32_t other, double from, bool flagged)
{
    assert(one != other && from >= 0);
    BodyPair pair = ordered_pair(ccd->graph.bodies, one, other);
    search_meeting(ccd, pair, MEET_SOLIDS, from, flagged);
    if (!body_has(pair.bodies, one, BODY_SENSES) && !body_has(pair.bodies, other, BODY_SENSES))
        return;
    search_meeting(ccd, pair, MEET_SENSOR_A, from, flagged);
    search_meeting(ccd, pair, MEET_SENSOR_B, from, flagged);
}

static void search_around(CcdPhase *ccd, uint32_t body, double from)
{
    collect_ccd_neighbours(&ccd->graph, body, &ccd->near);
    ccd->candidates.count = 0;
    array_each (const uint32_t, other, &ccd->near)
        if (may_need_ccd(ccd->graph.bodies, body, *other))
            array_push(&ccd->candidates, *other);
    sort_keys(ccd->candidates.items, ccd->candidates.count);
    array_each (const uint64_t, other, &ccd->candidates)
        search_pair(ccd, body, (uint32_t)*other, from, false);
}

static bool can_move(const CcdPhase *ccd, const SweptBody *swept)
{
    return body_has(ccd->graph.bodies, swept->body, BODY_DYNAMIC) && !swept->stopped;
}

// A slow body that only felt the impact through others is left to the solver in the next tick.
static bool needs_search(const CcdPhase *ccd, const SweptBody *swept, double time)
{
    const Trajectory *path = &swept->path;
    float speed =
        vec3_length(path->velocity) + shape_rotation_bound(path->shape, path->rotation, path->angular_velocity);
    const BodyTraits *traits = body_traits_of(ccd->graph.bodies, swept->body);
    return swept->awaited || traits->restitution > 0 || is_fast(traits, speed * (float)(ccd->tick.duration - time));
}

// The next narrow phase finds out whether the body is still inside.
static void sense_in_passing(CcdPhase *ccd, uint32_t a, uint32_t b, Meeting meeting)
{
    uint32_t index = contact_between(&ccd->graph, a, b);
    Contact *contact = &ccd->graph.contacts->pairs.items[index];
    assert(contact->a == a);
    if (!(contact->flags & meeting))
        array_push(&ccd->sensor_entries, (SensorEntry){index, meeting});
    contact->flags |= meeting;
    contact->motion_bound = 0;
}

// The body stays where it is at `time` for the rest of the tick, and keeps its velocity.
static void stop_body(CcdPhase *ccd, SweptBody *swept, double time)
{
    if (!body_has(ccd->graph.bodies, swept->body, BODY_DYNAMIC))
        return;
    swept->stopped = true;
    swept_body_deflect(ccd, swept, time, swept_body_velocity(swept, time), swept->spin, (Vec3){0});
}

static void search_around_zone(CcdPhase *ccd)
{
    ccd->searches_left -= minu(ccd->searches_left, ccd->zone.count);
    array_each (const uint32_t, member, &ccd->zone)
        search_around(ccd, ccd->swept_bodies.items[*member].body, 0);
}

// Stops a body that is about to pass through another. Those in whose way it then stands are searched again.
static void hold_back(CcdPhase *ccd, uint32_t index, double time)
{
    SweptBody *swept = &ccd->swept_bodies.items[index];
    if (!can_move(ccd, swept))
        return;
    if (is_held_with_others(ccd, swept->body)) {
        hold_still(ccd, index, time);
        search_around_zone(ccd);
    } else {
        stop_body(ccd, swept, time);
        search_around(ccd, swept->body, time);
    }
}

typedef struct {
    CcdPhase *ccd;
    const PredictedImpact *impact;
    uint32_t deflected[MAX_IMPACT_BODIES];
    uint32_t count;
} EventCall;

// All its metered work comes before it changes any path, so an event that is abandoned has no effect.
static void run_event(void *context)
{
    EventCall *call = context;
    call->count = solve_toi_event(call->ccd, call->impact, call->deflected);
}

static void resolve_impact(CcdPhase *ccd, PredictedImpact impact)
{
    assert(impact.a != impact.b);
    assert(impact.time >= 0 && impact.time <= ccd->tick.duration);
    SweptBody *a = &ccd->swept_bodies.items[impact.a], *b = &ccd->swept_bodies.items[impact.b];
    if (a->impact_count != impact.impact_count_a || b->impact_count != impact.impact_count_b)
        return;
    if (impact.meeting != MEET_SOLIDS) {
        sense_in_passing(ccd, a->body, b->body, impact.meeting);
        return;
    }
    if (!can_move(ccd, a) && !can_move(ccd, b))
        return;
    bool is_held = is_held_with_others(ccd, a->body) || is_held_with_others(ccd, b->body);
    bool is_spent = maxu(a->impact_count, b->impact_count) >= IMPACTS_PER_BODY;
    if ((is_held || is_spent) && !impact.unsearched && ccd->searches_left > 0 &&
        hold_together(ccd, impact.a, impact.b, impact.time)) {
        search_around_zone(ccd);
        return;
    }
    if (is_held) {
        hold_back(ccd, impact.a, impact.time);
        hold_back(ccd, impact.b, impact.time);
        return;
    }
    // A body that has stopped cannot give way, so what hits it stops too.
    a = &ccd->swept_bodies.items[impact.a], b = &ccd->swept_bodies.items[impact.b];
    if (a->stopped || b->stopped || is_spent || ccd->searches_left == 0) {
        a->stopped = body_has(ccd->graph.bodies, a->body, BODY_DYNAMIC);
        b->stopped = true;
    }
    bool spreads = ccd->searches_left > 0;
    EventCall call = {.ccd = ccd, .impact = &impact};
    if (impact.unsearched || !run_within(ccd, &ccd->event_budget, run_event, &call)) {
        stop_body(ccd, &ccd->swept_bodies.items[impact.a], impact.time);
        stop_body(ccd, &ccd->swept_bodies.items[impact.b], impact.time);
        return;
    }
    for (uint32_t i = 0; i < call.count; i++) {
        SweptBody *swept = &ccd->swept_bodies.items[call.deflected[i]];
        if (!needs_search(ccd, swept, impact.time))
            continue;
        if (spreads)
            search_around(ccd, swept->body, impact.time);
        else
            stop_body(ccd, swept, impact.time);
    }
}

static void search_candidates(CcdPhase *ccd, const KeyArray *candidates, carom_jobs *jobs)
{
    for (uint32_t first = 0; first < candidates->count; first += SCREENED_AT_ONCE) {
        const uint64_t *keys = candidates->items + first;
        uint32_t count = minu(candidates->count - first, SCREENED_AT_ONCE);
        bool is_screened = screen_candidates(ccd, keys, count, jobs);
        for (uint32_t i = 0; i < count; i++)
            if (!is_screened || !take_screened_miss(ccd, i))
                search_pair(ccd, (uint32_t)(keys[i] >> 32), (uint32_t)keys[i] / 2, 0, keys[i] % 2 == 0);
    }
}

void solve_continuous(CcdPhase *ccd, const BodyGraph *graph, const IslandSet *island_set,
                      const NarrowPhase *narrow_phase, const TickSettings *tick, carom_jobs *jobs)
{
    ccd->graph = *graph;
    ccd->island_set = island_set;
    ccd->narrow_phase = narrow_phase;
    ccd->tick = *tick;
    ccd->sensor_entries.count = ccd->couplings.count = 0;
    ccd->collide.counters = (CollideCounters){0};
    ccd->swept_bodies.count = ccd->predicted.count = ccd->queue.count = ccd->toi_events.count = 0;
    while (ccd->swept_body_of.count < ccd->graph.bodies->traits.count)
        array_push(&ccd->swept_body_of, NONE);
    ccd->searches_left = SEARCHES_PER_TICK + SEARCHES_PER_BODY * island_set->awake_count;
    ccd->search_budget = ccd->event_budget =
        (carom_work_budget){.allowed = WORK_PER_TICK + (uint64_t)WORK_PER_BODY * island_set->awake_count};
    search_candidates(ccd, list_ccd_candidates(ccd, jobs), jobs);
    while (ccd->queue.count)
        resolve_impact(ccd, ccd->predicted.items[(uint32_t)heap_pop(&ccd->queue)]);
    array_each (const SweptBody, swept, &ccd->swept_bodies)
        if (swept->impact_count)
            swept_body_finish(ccd, swept);
    ccd->counters = ccd->collide.counters;
}

void ccd_phase_free(CcdPhase *ccd)
{
    array_free(&ccd->swept_bodies);
    array_free(&ccd->swept_body_of);
    array_free(&ccd->predicted);
    array_free(&ccd->queue);
    array_free(&ccd->toi_events);
    array_free(&ccd->couplings);
    array_free(&ccd->sensor_entries);
    array_free(&ccd->near);
    array_free(&ccd->zone);
    array_free(&ccd->candidates);
    collide_scratch_free(&ccd->collide);
    array_free(&ccd->screenings);
    array_each (Screener, screener, &ccd->screeners)
        collide_scratch_free(&screener->collide);
    array_free(&ccd->screeners);
}
