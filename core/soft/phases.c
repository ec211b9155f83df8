// Soft bodies are no part of the rigid bodies' islands. A sleeper keeps a hash of the rigid bodies around it and of the
// world's forces, and wakes when that changes, so no edit of the world has to notify it.
#include "soft/phases.h"

#include "base/hash.h"
#include "soft/sharing.h"
#include "soft/tuning.h"

static bool is_awake_or_moving(const BodySet *bodies, uint32_t body)
{
    return body_has(bodies, body, BODY_DYNAMIC) ? bitset_has(&bodies->awake, body)
                                                : is_moving(&bodies->motions.items[body]);
}

typedef struct {
    IndexArray *found;
    uint64_t limit; // of their count
} NeighbourSearch;

static bool list_neighbour(void *context, uint32_t body)
{
    NeighbourSearch *search = context;
    array_push(search->found, body);
    return search->found->count <= search->limit;
}

// Appends the bodies that overlap a box in some of the trees, or none if that would pass the limit. Keeping only some
// would depend on the trees' layout, which is no part of the state.
static void collect_within_limit(const BoxTree *trees, int tree_count, Aabb box, NeighbourSearch *search)
{
    uint32_t before = search->found->count;
    for (int i = 0; i < tree_count; i++)
        if (trees[i].leaf_count)
            box_tree_visit(&trees[i], box, list_neighbour, search);
    if (search->found->count > search->limit)
        search->found->count = before;
}

// Lists in set->order, by slot, the bodies near a box.
static void collect_near(SoftSet *set, const BodyGraph *graph, const carom_soft_model *model, Dvec3 low, Dvec3 high)
{
    const BoxTree *trees = graph->broad_phase->trees;
    uint32_t rigid_count = trees[TREE_AWAKE].leaf_count + trees[TREE_ASLEEP].leaf_count + trees[TREE_STATIC].leaf_count;
    NeighbourSearch search = {&set->parents, neighbour_limit(model, set->state.records.count, rigid_count)};
    set->parents.count = 0;
    collect_within_limit(&trees[TREE_STATIC], 1, soft_box_in_world(low, high), &search);
    _Static_assert(TREE_STATIC == TREES - 1, "the trees of moving bodies must come first");
    collect_within_limit(trees, TREE_STATIC, soft_box_in_world(low, high), &search);
    set->order.count = 0;
    array_each (const uint32_t, body, &set->parents)
        if (body_soft_shape(graph->bodies, *body))
            array_push(&set->order, *body);
    sort_keys(set->order.items, set->order.count);
}

static void collect_at_rest(SoftSet *set, const BodyGraph *graph, const SoftView *view)
{
    Dvec3 reach = dvec3_splat(resting_reach(view->model));
    collect_near(set, graph, view->model, dvec3_sub(view->record->low, reach), dvec3_add(view->record->high, reach));
    for (uint32_t i = 0; i < view->record->pin_count; i++)
        if (view->pins[i].slot != NONE && (i == 0 || view->pins[i].slot != view->pins[i - 1].slot))
            array_push(&set->order, view->pins[i].slot);
}

// Hashes the forces and the poses of the rigid bodies around a soft one. Returns 0 if any of those is moving.
static uint64_t hash_surroundings(SoftSet *set, const BodyGraph *graph, uint32_t index)
{
    SoftView view = soft_view_at(&set->state, index);
    const Dvec3 forces[] = {set->tick.gravity, set->tick.wind};
    uint64_t hash = hash_of(0, forces, sizeof forces);
    collect_at_rest(set, graph, &view);
    array_each (const uint64_t, slot, &set->order) {
        uint32_t body = (uint32_t)*slot;
        if (is_awake_or_moving(graph->bodies, body))
            return 0;
        hash = hash_of(hash + body_id(graph->bodies, body), &graph->bodies->motions.items[body],
                       offsetof(BodyMotion, velocity));
    }
    return hash | 1;
}

static SoftObstacle *obstacle_for(SoftSet *set, const BodyGraph *graph, uint32_t body)
{
    assert(body == NONE || body < graph->bodies->motions.count);
    SoftObstacle *obstacle = soft_obstacle_for(set, body);
    if (body == NONE || obstacle->shape)
        return obstacle;
    const BodyMotion *motion = &graph->bodies->motions.items[body];
    const carom_shape *met = body_soft_shape(graph->bodies, body);
    obstacle->shape = met ? met : body_shape(graph->bodies, body); // a pin may hold on to any body
    obstacle->friction = body_traits_of(graph->bodies, body)->friction;
    obstacle->dynamic = body_has(graph->bodies, body, BODY_DYNAMIC);
    soft_obstacle_load(obstacle, &(CoupledBody){.center = motion->center, .rotation = motion->rotation});
    return obstacle;
}

// A soft body that is moving keeps awake what it touches or is pinned to.
static void wake_touched_bodies(SoftSet *set, const BodyGraph *graph, SoftBody *body)
{
    array_each (const Attachment, attachment, &body->attachments)
        if (attachment->obstacle->dynamic)
            wake_body(graph, attachment->obstacle->slot);
    array_each (SoftNeighbour, neighbour, &body->neighbours) {
        const SoftObstacle *obstacle = &set->obstacles.items[neighbour->obstacle];
        if (obstacle->dynamic && !bitset_has(&graph->bodies->awake, obstacle->slot) &&
            soft_may_touch(set, body, neighbour))
            wake_body(graph, obstacle->slot);
    }
}

void soft_begin_tick(SoftSet *set, const BodyGraph *graph, const SoftTick *tick, uint64_t number)
{
    set->awake.count = 0;
    set->work = (SoftWork){0};
    if (!set->state.records.count)
        return;
    soft_open(set, *tick);
    for (uint32_t i = 0; i < set->state.records.count; i++) {
        SoftRecord *record = &set->state.records.items[i];
        uint64_t surroundings = record->asleep ? hash_surroundings(set, graph, i) : 0;
        if (record->asleep && (!surroundings || surroundings != record->surroundings))
            record->asleep = false;
    }
    soft_gather(set);
    for (uint32_t i = 0; i < set->awake.count; i++) {
        SoftBody *body = set->awake.items[i];
        collect_near(set, graph, body->model, body->low, body->high);
        array_each (const uint64_t, slot, &set->order)
            soft_add_neighbour(set, body, obstacle_for(set, graph, (uint32_t)*slot));
        for (uint32_t pin = 0; pin < body->view.record->pin_count; pin++)
            obstacle_for(set, graph, body->view.pins[pin].slot);
    }
    soft_plan(set, number % TANGLE_CHECK_TICKS == 0);
    for (uint32_t i = 0; i < set->awake.count; i++)
        if (set->awake.items[i]->view.record->sleep_time == 0)
            wake_touched_bodies(set, graph, set->awake.items[i]);
}

// A rigid body that fell asleep first would be immovable to the soft one, which would jolt, and wake it again.
static void share_rest(const BodyGraph *graph, const SoftRecord *record, const SoftObstacle *obstacle)
{
    if (!obstacle->dynamic || record->sleep_time >= SOFT_SLEEP_TIME)
        return;
    float *sleep_time = &graph->bodies->traits.items[obstacle->slot].sleep_time;
    if (record->sleep_time == 0)
        wake_body(graph, obstacle->slot);
    else if (bitset_has(&graph->bodies->awake, obstacle->slot))
        *sleep_time = minf(*sleep_time, (float)SOFT_SLEEP_TIME / 2);
}

void soft_end_tick(SoftSet *set, const BodyGraph *graph)
{
    assert(set->awake.count > 0);
    soft_finish(set);
    for (uint32_t i = 0; i < set->awake.count; i++) {
        const SoftBody *body = set->awake.items[i];
        array_each (const SoftNeighbour, neighbour, &body->neighbours)
            if (neighbour->touched)
                share_rest(graph, body->view.record, &set->obstacles.items[neighbour->obstacle]);
    }
}

void soft_put_to_sleep(SoftSet *set, const BodyGraph *graph)
{
    // If one was lost in this tick, the others have moved in memory, and wait for the next.
    if (!set->awake.count || set->has_spare_scratch)
        return;
    for (uint32_t i = 1; i < set->obstacles.count; i++)
        set->obstacles.items[i].moving = is_awake_or_moving(graph->bodies, set->obstacles.items[i].slot);
    soft_fall_asleep(set);
    for (uint32_t i = 0; i < set->awake.count; i++)
        if (set->awake.items[i]->view.record->asleep)
            set->awake.items[i]->view.record->surroundings = hash_surroundings(set, graph, set->awake.items[i]->index);
}

void soft_wake_around(SoftSet *set, const BodyGraph *graph, uint32_t index)
{
    SoftState *state = &set->state;
    SoftView view = soft_view_at(state, index);
    array_each (SoftRecord, other, &state->records)
        if (gap_between_boxes(other->low, other->high, view.record->low, view.record->high) <=
            resting_reach(view.model) + resting_reach(state->models.items[other - state->records.items]))
            soft_wake(other);
    collect_at_rest(set, graph, &view);
    array_each (const uint64_t, slot, &set->order)
        wake_body(graph, (uint32_t)*slot);
}
