#include "base/heap.h"
#include "dynamics/ccd/impact_solve.h"
#include "world/world.h"

// These bound a tick's work. A body that runs out stops where it is, keeps its velocity, and loses only time.
enum { BLOWS_A_BODY = 48, SEARCHES_A_TICK = 8192, SEARCHES_A_BODY = 8 };

static bool needs_exact_blow(const body_traits *a, const body_traits *b)
{
    return pair_restitution(a, b) > 0 || pair_crushes(a, b);
}

static bool has_sensor(const body_set *bodies, const mover *a, const mover *b)
{
    return body_has(bodies, a->body, BODY_SENSOR) || body_has(bodies, b->body, BODY_SENSOR);
}

// Returns false if there is nothing to find.
static bool plan_search(const carom_world *world, const mover *a, const mover *b, bool flagged, impact_search *search)
{
    const body_set *bodies = &world->bodies;
    const body_traits *of_a = body_traits_of(bodies, a->body), *of_b = body_traits_of(bodies, b->body);
    uint32_t index = contacts_find(&world->contacts, a->body, b->body);
    const contact *pair = index == NONE ? NULL : &world->contacts.pairs.items[index];
    if (has_sensor(bodies, a, b)) {
        search->depth = search->touching_depth = search->slop;
        return !pair || !(pair->flags & CONTACT_INSIDE);
    }
    if (pair ? pair->flags & CONTACT_JOINED : joints_keep_apart(&world->joints, bodies, b->body, a->body))
        return false;
    const manifold *touch =
        pair && pair->first_manifold != NONE ? &world->contacts.manifolds.items[pair->first_manifold] : NULL;
    bool deflected = a->blows + b->blows > 0, rebounds = needs_exact_blow(of_a, of_b) && (deflected || flagged);
    float deep = solver_depth(of_a, of_b), shallow = 2 * search->slop;
    if (touch && touch->stiffness > 0)
        shallow = deep = 2.5f * deep;
    search->depth = touch && !deflected && !flagged ? deep : shallow;
    search->touching_depth = rebounds ? shallow : deep;
    search->rewinds_touching = rebounds;
    if (pair && !(pair->flags & CONTACT_CONCAVE))
        search->axis = pair->axis;
    return true;
}

// Whether the spheres around two movers stay apart. A parabola strays from its tangent by half its acceleration.
static bool spheres_miss(const trajectory *a, const trajectory *b, double from, float span)
{
    vec3 offset = narrow(dvec3_sub(trajectory_center(b, from), trajectory_center(a, from)));
    vec3 velocity = vec3_sub(trajectory_velocity(b, from), trajectory_velocity(a, from));
    float nearest = clampf(-vec3_dot(offset, velocity) / (vec3_length_squared(velocity) + FLT_MIN), 0, span);
    float stray = vec3_distance(a->acceleration, b->acceleration) * span * span / 2;
    return vec3_length(vec3_add_scaled(offset, velocity, nearest)) > a->shape->radius + b->shape->radius + stray;
}

// While the budget is short, two loose meshes are followed only if the middle of one could pass that of the other.
// Any less overlap is undone the way that it came.
static float travel_let_pass(const carom_world *world, uint32_t one, uint32_t other)
{
    const body_set *bodies = &world->bodies;
    const carom_shape *a = body_shape(bodies, one), *b = body_shape(bodies, other);
    bool loose = body_has(bodies, one, BODY_DYNAMIC) && body_has(bodies, other, BODY_DYNAMIC);
    bool spared = world->settings.budget && world->narrow.shares.rationed && loose && a->form == FORM_CONCAVE &&
                  b->form == FORM_CONCAVE;
    return spared ? a->inner_radius + b->inner_radius : 0;
}

// `flagged` if the narrow phase left the pair to this stage.
static void search_pair(carom_world *world, uint32_t one, uint32_t other, double from, bool flagged)
{
    impact_stage *stage = &world->impacts;
    uint32_t body_b = takes_side_b(&world->bodies, one, other) ? one : other;
    foreseen_impact impact = {.a = mover_for(world, one ^ other ^ body_b), .b = mover_for(world, body_b)};
    const mover *a = &stage->movers.items[impact.a], *b = &stage->movers.items[impact.b];
    impact_search search = {
        .from = from,
        .to = tick_duration(world),
        .slop = pair_slop(body_traits_of(&world->bodies, a->body), body_traits_of(&world->bodies, b->body))};
    if (spheres_miss(&a->path, &b->path, from, (float)(search.to - from)) ||
        !plan_search(world, a, b, flagged, &search) ||
        trajectories_travel(&a->path, &b->path, from, search.to) <
            maxf(minf(search.depth, search.touching_depth), flagged ? 0 : travel_let_pass(world, one, other)))
        return;
    stage->searches_left -= stage->searches_left > 0 && from > 0;
    if (time_of_impact(&a->path, &b->path, &search, &stage->collide, &impact.time) == IMPACT_NONE)
        return;
    stage->movers.items[impact.a].awaited = stage->movers.items[impact.b].awaited = true;
    impact.blows_a = a->blows;
    impact.blows_b = b->blows;
    heap_push(&stage->queue, make_key((uint32_t)(impact.time / search.to * INT32_MAX), stage->foreseen.count));
    array_push(&stage->foreseen, impact);
}

static void search_around(carom_world *world, uint32_t body, double from)
{
    impact_stage *stage = &world->impacts;
    broad_phase_collect(&world->broad, world->bodies.links.items[body].box, &stage->near);
    stage->suspects.count = 0;
    array_each (const uint32_t, other, &stage->near)
        if (may_strike(&world->bodies, body, *other))
            array_push(&stage->suspects, *other);
    sort_keys(stage->suspects.items, stage->suspects.count);
    array_each (const uint64_t, other, &stage->suspects)
        search_pair(world, body, (uint32_t)*other, from, false);
}

static bool can_move(const carom_world *world, const mover *moving)
{
    return body_has(&world->bodies, moving->body, BODY_DYNAMIC) && !moving->stopped;
}

// A body that only felt the blow through others, and is slow, is left to the solver.
static bool needs_search(const carom_world *world, const mover *moving, double time)
{
    const trajectory *path = &moving->path;
    float speed = vec3_length(path->velocity) + shape_turn_reach(path->shape, path->rotation, path->angular_velocity);
    const body_traits *traits = body_traits_of(&world->bodies, moving->body);
    return moving->awaited || traits->restitution > 0 || is_fast(traits, speed * (float)(tick_duration(world) - time));
}

static void resolve_impact(carom_world *world, foreseen_impact impact)
{
    impact_stage *stage = &world->impacts;
    mover *a = &stage->movers.items[impact.a], *b = &stage->movers.items[impact.b];
    if (a->blows != impact.blows_a || b->blows != impact.blows_b)
        return;
    if (has_sensor(&world->bodies, a, b)) {
        sense_in_passing(world, a->body, b->body);
        return;
    }
    if (!can_move(world, a) && !can_move(world, b))
        return;
    // A body that has stopped cannot give way, so what strikes it stops too.
    if (a->stopped || b->stopped || maxu(a->blows, b->blows) >= BLOWS_A_BODY || stage->searches_left == 0) {
        a->stopped = body_has(&world->bodies, a->body, BODY_DYNAMIC);
        b->stopped = true;
    }
    uint32_t deflected[MAX_BLOW_BODIES];
    bool spreads = stage->searches_left > 0;
    uint32_t count = deal_blow(world, &impact, deflected);
    for (uint32_t i = 0; i < count; i++) {
        mover *moving = &stage->movers.items[deflected[i]];
        if (!needs_search(world, moving, impact.time))
            continue;
        if (spreads) {
            search_around(world, moving->body, impact.time);
        } else {
            moving->stopped = true;
            deflect_mover(world, moving, impact.time, mover_velocity(moving, impact.time), moving->spin);
        }
    }
}

void resolve_impacts(carom_world *world, carom_jobs *jobs)
{
    impact_stage *stage = &world->impacts;
    stage->movers.count = stage->foreseen.count = stage->queue.count = stage->strikes.count = 0;
    while (stage->mover_of.count < world->bodies.traits.count)
        array_push(&stage->mover_of, NONE);
    stage->searches_left = SEARCHES_A_TICK + SEARCHES_A_BODY * world->solve.found.members.count;
    const key_array *suspects = list_suspects(world, jobs);
    for (uint32_t i = 0; i < suspects->count; i++) {
        uint64_t key = suspects->items[i];
        if (i == 0 || key / 2 != suspects->items[i - 1] / 2)
            search_pair(world, (uint32_t)(key >> 32), (uint32_t)key / 2, 0, key % 2 == 0);
    }
    while (stage->queue.count)
        resolve_impact(world, stage->foreseen.items[(uint32_t)heap_pop(&stage->queue)]);
    array_each (const mover, moving, &stage->movers)
        if (moving->blows)
            land_mover(world, moving);
}

void impact_stage_free(impact_stage *stage)
{
    array_free(&stage->movers);
    array_free(&stage->mover_of);
    array_free(&stage->foreseen);
    array_free(&stage->queue);
    array_free(&stage->strikes);
    array_free(&stage->near);
    array_free(&stage->suspects);
    collide_scratch_free(&stage->collide);
}
