// The start of a tick: which bodies are awake, which are near each other, and which form an island.
#include "collision/broad_phase/broad_phase.h"
#include "soft/contact/attachments.h"
#include "soft/contact/obstacles.h"
#include "soft/motion/motion.h"
#include "soft/set.h"
#include "soft/sharing.h"

void soft_open(SoftSet *set, SoftTick tick)
{
    assert(tick.substep > 0 && tick.substep <= tick.duration);
    assert(tick.kernels);
    assert(set->state.models.count == set->state.records.count);
    set->tick = tick;
    set->substeps_done = 0;
    while (set->bodies.count < set->state.records.count)
        array_push(&set->bodies, (SoftBody){0});
    for (uint32_t i = 1; i < set->obstacles.count; i++)
        set->obstacle_indices.items[set->obstacles.items[i].slot] = NONE;
    array_resize(&set->obstacles, 1);
    set->obstacles.items[0] = (SoftObstacle){.slot = NONE, .axes = dmat3_diagonal(dvec3_splat(1))};
}

static bool boxes_overlap(const SoftBody *a, const SoftBody *b)
{
    return gap_between_boxes(a->low, a->high, b->low, b->high) <= 0;
}

static void wake_soft_body(SoftSet *set, SoftBody *body)
{
    body->view.record->asleep = false;
    soft_body_predict(body, &set->tick);
    if (body->model->kind == SOFT_CLOTH)
        cloth_mark_overstretched(body, set->tick.duration);
    array_push(&set->awake, body);
}

static void spend_pair_tests(SoftBody *body, uint64_t tests)
{
    body->over_budget |= tests > body->budget.pair_tests;
    budget_spend(&body->budget.pair_tests, &body->budget.pair_tests, tests);
    body->work.pair_tests += tests;
}

// Sweep and prune along x.
static void find_body_pairs(SoftSet *set)
{
    set->body_pairs.count = set->order.count = 0;
    for (uint32_t i = 0; i < set->awake.count; i++) {
        SoftBody *body = set->awake.items[i];
        share_pair_budget(body, set->awake.count);
        if (!is_paused(body))
            array_push(&set->order, make_key(float_key((float)body->low.x), body->index));
    }
    sort_keys(set->order.items, set->order.count);
    for (uint32_t i = 0; i < set->order.count; i++) {
        SoftBody *a = &set->bodies.items[(uint32_t)set->order.items[i]];
        if (!a->model->convex)
            array_push(&set->body_pairs, (SoftBodyPair){a, a});
        uint32_t end = float_key((float)a->high.x);
        for (uint32_t j = i + 1; j < set->order.count && set->order.items[j] >> 32 <= end && !a->over_budget; j++) {
            SoftBody *b = &set->bodies.items[(uint32_t)set->order.items[j]];
            bool overlap = boxes_overlap(a, b);
            spend_pair_tests(a, overlap ? OVERLAP_COST : 1);
            if (!overlap)
                continue;
            a->near_soft_body = b->near_soft_body = true;
            array_push(&set->body_pairs, a < b ? (SoftBodyPair){a, b} : (SoftBodyPair){b, a});
        }
    }
}

Aabb soft_box_in_world(Dvec3 low, Dvec3 high)
{
    return box_in_world(dvec3_lerp(low, high, 0.5),
                        aabb_around((Vec3){0}, narrow(dvec3_scale(dvec3_sub(high, low), 0.5))));
}

// Wakes the sleepers that an awake body comes near, and those that they come near in turn.
static void wake_sleepers(SoftSet *set)
{
    box_tree_clear(&set->sleepers);
    for (uint32_t i = 0; i < set->state.records.count; i++)
        if (set->state.records.items[i].asleep)
            box_tree_insert(&set->sleepers, i, soft_box_in_world(set->bodies.items[i].low, set->bodies.items[i].high));
    box_tree_rebuild(&set->sleepers);
    for (uint32_t i = 0; i < set->awake.count && set->sleepers.leaf_count; i++) {
        const SoftBody *body = set->awake.items[i];
        set->parents.count = set->order.count = 0;
        box_tree_collect(&set->sleepers, soft_box_in_world(body->low, body->high), &set->parents);
        array_each (const uint32_t, sleeper, &set->parents)
            if (boxes_overlap(body, &set->bodies.items[*sleeper]))
                array_push(&set->order, *sleeper);
        sort_keys(set->order.items, set->order.count);
        array_each (const uint64_t, sleeper, &set->order) {
            box_tree_remove(&set->sleepers, (uint32_t)*sleeper);
            wake_soft_body(set, &set->bodies.items[*sleeper]);
        }
    }
}

void soft_gather(SoftSet *set)
{
    assert(set->bodies.count >= set->state.records.count);
    uint32_t count = set->state.records.count;
    set->awake.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        soft_body_open(&set->bodies.items[i], &set->state, i);
        if (!set->state.records.items[i].asleep)
            wake_soft_body(set, &set->bodies.items[i]);
    }
    if (set->awake.count > 0 && set->awake.count < count)
        wake_sleepers(set);
    find_body_pairs(set);
}

carom_id soft_upholder(const SoftSet *set, uint32_t slot)
{
    uint32_t place = set->awake.count && slot < set->obstacle_indices.count ? set->obstacle_indices.items[slot] : NONE;
    return place == NONE ? 0 : set->obstacles.items[place].upholder;
}

SoftObstacle *soft_obstacle_for(SoftSet *set, uint32_t slot)
{
    if (slot == NONE)
        return set->obstacles.items;
    while (set->obstacle_indices.count <= slot)
        array_push(&set->obstacle_indices, NONE);
    if (set->obstacle_indices.items[slot] == NONE) {
        array_push(&set->obstacles, (SoftObstacle){.slot = slot, .first_body = NONE});
        set->obstacle_indices.items[slot] = set->obstacles.count - 1;
    }
    return &set->obstacles.items[set->obstacle_indices.items[slot]];
}

void soft_add_neighbour(SoftSet *set, SoftBody *body, SoftObstacle *obstacle)
{
    assert(obstacle > set->obstacles.items && obstacle < set->obstacles.items + set->obstacles.count);
    assert(obstacle->shape);
    obstacle->neighbour_count++;
    array_push(&body->neighbours, (SoftNeighbour){.obstacle = (uint32_t)(obstacle - set->obstacles.items)});
}

void soft_sets_reset(SoftSet *set)
{
    array_resize(&set->parents, set->state.records.count);
    for (uint32_t i = 0; i < set->parents.count; i++)
        set->parents.items[i] = i;
}

uint32_t soft_sets_find(SoftSet *set, uint32_t index)
{
    assert(index < set->parents.count);
    uint32_t *parents = set->parents.items;
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

void soft_sets_unite(SoftSet *set, uint32_t a, uint32_t b)
{
    a = soft_sets_find(set, a);
    b = soft_sets_find(set, b);
    set->parents.items[maxu(a, b)] = minu(a, b);
}

// Two bodies that may push one dynamic body must be in one island.
static void share_obstacle(SoftSet *set, const SoftBody *body, SoftObstacle *obstacle)
{
    if (!obstacle->dynamic)
        return;
    if (obstacle->first_body == NONE)
        obstacle->first_body = body->index;
    soft_sets_unite(set, obstacle->first_body, body->index);
}

static void attach(SoftSet *set, SoftBody *body)
{
    for (uint32_t i = 0; i < body->view.record->pin_count; i++) {
        SoftObstacle *obstacle = soft_obstacle_for(set, body->view.pins[i].slot);
        assert(obstacle->slot == NONE || obstacle->shape);
        attachments_add(body, obstacle);
        share_obstacle(set, body, obstacle);
    }
    attachments_count(body);
    share_obstacle_budget(body, set->obstacles.items, set->awake.count);
    array_each (const SoftNeighbour, neighbour, &body->neighbours)
        share_obstacle(set, body, &set->obstacles.items[neighbour->obstacle]);
}

static void find_tangles(SoftSet *set, bool check_tangles)
{
    set->untangling_contacts.count = 0;
    tangle_finder_reset(&set->tangles);
    for (uint32_t i = 0; i < set->awake.count; i++) {
        SoftBody *body = set->awake.items[i];
        body->may_be_tangled = check_tangles || body->view.record->tangled;
        body->view.record->tangled = is_paused(body);
    }
    array_each (SoftBodyPair, body_pair, &set->body_pairs) {
        SoftBody *a = body_pair->a, *b = body_pair->b;
        if ((a->may_be_tangled || b->may_be_tangled) && untangle(&set->tangles, a, b, &set->untangling_contacts)) {
            a->view.record->tangled = b->view.record->tangled = true;
            soft_sets_unite(set, a->index, b->index);
        }
    }
}

static SoftIsland *island_of(SoftSet *set, uint32_t index)
{
    assert(set->bodies.items[soft_sets_find(set, index)].island < set->island_count);
    return &set->islands.items[set->bodies.items[soft_sets_find(set, index)].island];
}

static void form_islands(SoftSet *set)
{
    set->island_count = 0;
    for (uint32_t i = 0; i < set->awake.count; i++) {
        SoftBody *body = set->awake.items[i];
        if (soft_sets_find(set, body->index) != body->index)
            continue;
        body->island = set->island_count++;
        if (set->islands.count < set->island_count)
            array_push(&set->islands, (SoftIsland){0});
        SoftIsland *island = &set->islands.items[body->island];
        island->bodies.count = island->obstacles.count = island->pairs.count = island->untangling_contacts.count = 0;
    }
    for (uint32_t i = 0; i < set->awake.count; i++) {
        SoftIsland *island = island_of(set, set->awake.items[i]->index);
        array_push(&island->bodies, set->awake.items[i]);
    }
    array_each (SoftObstacle, obstacle, &set->obstacles) {
        SoftIsland *island = obstacle->dynamic ? island_of(set, obstacle->first_body) : NULL;
        if (island)
            array_push(&island->obstacles, obstacle);
    }
    array_each (const NearPair, near_pair, &set->pairs) {
        SoftIsland *island = island_of(set, near_pair->pair.a->index);
        assert(island == island_of(set, near_pair->pair.b->index));
        array_push(&island->pairs, *near_pair);
    }
    array_each (const SoftContact, untangling, &set->untangling_contacts) {
        SoftIsland *island = island_of(set, untangling->surface_points[0].body->index);
        assert(island == island_of(set, untangling->surface_points[1].body->index));
        array_push(&island->untangling_contacts, *untangling);
    }
}

static void fit_once(SoftBody *body)
{
    if (!body->swept)
        sweep_fit(body, body->view.points, body->predicted.items, repulsion_reach(body));
    body->swept = true;
}

void soft_plan(SoftSet *set, bool check_tangles)
{
    soft_sets_reset(set);
    for (uint32_t i = 0; i < set->awake.count; i++)
        attach(set, set->awake.items[i]);
    array_each (SoftBodyPair, body_pair, &set->body_pairs) {
        fit_once(body_pair->a);
        fit_once(body_pair->b);
    }
    find_tangles(set, check_tangles);
    set->pairs.count = 0;
    array_each (SoftBodyPair, body_pair, &set->body_pairs) {
        uint32_t before = set->pairs.count;
        repulsion_find(body_pair->a, body_pair->b, &set->pairs);
        if (set->pairs.count > before)
            soft_sets_unite(set, body_pair->a->index, body_pair->b->index);
    }
    form_islands(set);
}

bool soft_may_touch(SoftSet *set, SoftBody *body, SoftNeighbour *neighbour)
{
    assert(neighbour->obstacle < set->obstacles.count);
    if (body->work.obstacle_tests >= body->budget.obstacle_tests)
        return false;
    if (body->relative_speed < 0) {
        surface_points_begin(body);
        body->relative_speed = obstacles_fit(body);
    }
    body->contacts.count = 0;
    obstacles_search(body, &set->obstacles.items[neighbour->obstacle], neighbour, set->tick.duration);
    return body->contacts.count > 0;
}
