// The start of a tick: who is awake, who is near whom, and who steps together.
#include "collision/broad_phase/broad_phase.h"
#include "soft/contact/obstacles.h"
#include "soft/contact/ties.h"
#include "soft/motion/motion.h"
#include "soft/set.h"
#include "soft/sharing.h"

void soft_open(SoftSet *set, SoftClock clock)
{
    set->clock = clock;
    set->substeps_done = 0;
    while (set->bodies.count < set->state.records.count)
        array_push(&set->bodies, (SoftBody){0});
    for (uint32_t i = 1; i < set->obstacles.count; i++)
        set->obstacle_places.items[set->obstacles.items[i].slot] = NONE;
    array_resize(&set->obstacles, 1);
    set->obstacles.items[0] = (SoftObstacle){.slot = NONE, .axes = dmat3_diagonal(dvec3_splat(1))};
}

static bool boxes_overlap(const SoftBody *a, const SoftBody *b)
{
    return gap_between_boxes(a->low, a->high, b->low, b->high) <= 0;
}

static void rouse(SoftSet *set, SoftBody *body)
{
    body->view.record->asleep = false;
    soft_body_look_ahead(body, &set->clock);
    if (body->model->kind == SOFT_SHEET)
        sheet_loosen(body, set->clock.duration);
    array_push(&set->awake, body);
}

static void spend_pair_tests(SoftBody *body, uint64_t tests)
{
    body->over_budget |= tests > body->budget.pair_tests;
    budget_spend(&body->budget.pair_tests, &body->budget.pair_tests, tests);
    body->work.pair_tests += tests;
}

// Sweep and prune along x.
static void find_meetings(SoftSet *set)
{
    set->meetings.count = set->order.count = 0;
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
            array_push(&set->meetings, (SoftMeeting){a, a});
        uint32_t end = float_key((float)a->high.x);
        for (uint32_t j = i + 1; j < set->order.count && set->order.items[j] >> 32 <= end && !a->over_budget; j++) {
            SoftBody *b = &set->bodies.items[(uint32_t)set->order.items[j]];
            bool overlap = boxes_overlap(a, b);
            spend_pair_tests(a, overlap ? OVERLAP_COST : 1);
            if (!overlap)
                continue;
            a->accompanied = b->accompanied = true;
            array_push(&set->meetings, a < b ? (SoftMeeting){a, b} : (SoftMeeting){b, a});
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
            rouse(set, &set->bodies.items[*sleeper]);
        }
    }
}

void soft_gather(SoftSet *set)
{
    uint32_t count = set->state.records.count;
    set->awake.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        soft_body_open(&set->bodies.items[i], &set->state, i);
        if (!set->state.records.items[i].asleep)
            rouse(set, &set->bodies.items[i]);
    }
    if (set->awake.count > 0 && set->awake.count < count)
        wake_sleepers(set);
    find_meetings(set);
}

bool soft_upholds(const SoftSet *set, uint32_t slot)
{
    uint32_t place = set->awake.count && slot < set->obstacle_places.count ? set->obstacle_places.items[slot] : NONE;
    return place != NONE && set->obstacles.items[place].upheld;
}

SoftObstacle *soft_obstacle_for(SoftSet *set, uint32_t slot)
{
    if (slot == NONE)
        return set->obstacles.items;
    while (set->obstacle_places.count <= slot)
        array_push(&set->obstacle_places, NONE);
    if (set->obstacle_places.items[slot] == NONE) {
        array_push(&set->obstacles, (SoftObstacle){.slot = slot, .first_body = NONE});
        set->obstacle_places.items[slot] = set->obstacles.count - 1;
    }
    return &set->obstacles.items[set->obstacle_places.items[slot]];
}

void soft_meet(SoftSet *set, SoftBody *body, SoftObstacle *obstacle)
{
    obstacle->neighbour_count++;
    array_push(&body->neighbours, (SoftNeighbour){.obstacle = (uint32_t)(obstacle - set->obstacles.items)});
}

void soft_part_all(SoftSet *set)
{
    array_resize(&set->parents, set->state.records.count);
    for (uint32_t i = 0; i < set->parents.count; i++)
        set->parents.items[i] = i;
}

uint32_t soft_first_of(SoftSet *set, uint32_t index)
{
    uint32_t *parents = set->parents.items;
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

void soft_join(SoftSet *set, uint32_t a, uint32_t b)
{
    a = soft_first_of(set, a);
    b = soft_first_of(set, b);
    set->parents.items[maxu(a, b)] = minu(a, b);
}

static void share_obstacle(SoftSet *set, const SoftBody *body, SoftObstacle *obstacle)
{
    if (!obstacle->dynamic)
        return;
    if (obstacle->first_body == NONE)
        obstacle->first_body = body->index;
    soft_join(set, obstacle->first_body, body->index);
}

static void attach(SoftSet *set, SoftBody *body)
{
    for (uint32_t i = 0; i < body->view.record->pin_count; i++) {
        SoftObstacle *obstacle = soft_obstacle_for(set, body->view.pins[i].slot);
        ties_add(body, obstacle);
        share_obstacle(set, body, obstacle);
    }
    ties_count(body);
    share_obstacle_budget(body, set->obstacles.items, set->awake.count);
    array_each (const SoftNeighbour, neighbour, &body->neighbours)
        share_obstacle(set, body, &set->obstacles.items[neighbour->obstacle]);
}

static void find_tangles(SoftSet *set, bool audit)
{
    set->partings.count = 0;
    tangle_finder_reset(&set->tangles);
    for (uint32_t i = 0; i < set->awake.count; i++) {
        SoftBody *body = set->awake.items[i];
        body->may_be_tangled = audit || body->view.record->tangled;
        body->view.record->tangled = is_paused(body);
    }
    array_each (SoftMeeting, meeting, &set->meetings) {
        SoftBody *a = meeting->a, *b = meeting->b;
        if ((a->may_be_tangled || b->may_be_tangled) && untangle(&set->tangles, a, b, &set->partings)) {
            a->view.record->tangled = b->view.record->tangled = true;
            soft_join(set, a->index, b->index);
        }
    }
}

static SoftGroup *group_of(SoftSet *set, uint32_t index)
{
    return &set->groups.items[set->bodies.items[soft_first_of(set, index)].group];
}

static void form_groups(SoftSet *set)
{
    set->group_count = 0;
    for (uint32_t i = 0; i < set->awake.count; i++) {
        SoftBody *body = set->awake.items[i];
        if (soft_first_of(set, body->index) != body->index)
            continue;
        body->group = set->group_count++;
        if (set->groups.count < set->group_count)
            array_push(&set->groups, (SoftGroup){0});
        SoftGroup *group = &set->groups.items[body->group];
        group->bodies.count = group->obstacles.count = group->pairs.count = group->partings.count = 0;
    }
    for (uint32_t i = 0; i < set->awake.count; i++) {
        SoftGroup *group = group_of(set, set->awake.items[i]->index);
        array_push(&group->bodies, set->awake.items[i]);
    }
    array_each (SoftObstacle, obstacle, &set->obstacles) {
        SoftGroup *group = obstacle->dynamic ? group_of(set, obstacle->first_body) : NULL;
        if (group)
            array_push(&group->obstacles, obstacle);
    }
    array_each (const NearPair, near, &set->pairs) {
        SoftGroup *group = group_of(set, near->pair.a->index);
        array_push(&group->pairs, *near);
    }
    array_each (const SoftContact, parting, &set->partings) {
        SoftGroup *group = group_of(set, parting->surface_points[0].body->index);
        array_push(&group->partings, *parting);
    }
}

static void fit_once(SoftBody *body)
{
    if (!body->swept)
        sweep_fit(body, body->view.points, body->ahead.items, repulsion_reach(body));
    body->swept = true;
}

void soft_plan(SoftSet *set, bool audit)
{
    soft_part_all(set);
    for (uint32_t i = 0; i < set->awake.count; i++)
        attach(set, set->awake.items[i]);
    array_each (SoftMeeting, meeting, &set->meetings) {
        fit_once(meeting->a);
        fit_once(meeting->b);
    }
    find_tangles(set, audit);
    set->pairs.count = 0;
    array_each (SoftMeeting, meeting, &set->meetings) {
        uint32_t before = set->pairs.count;
        repulsion_find(meeting->a, meeting->b, &set->pairs);
        if (set->pairs.count > before)
            soft_join(set, meeting->a->index, meeting->b->index);
    }
    form_groups(set);
}

bool soft_may_touch(SoftSet *set, SoftBody *body, SoftNeighbour *neighbour)
{
    if (body->work.obstacle_tests >= body->budget.obstacle_tests)
        return false;
    if (body->sway < 0) {
        surface_points_begin(body);
        body->sway = obstacles_fit(body);
    }
    body->contacts.count = 0;
    obstacles_search(body, &set->obstacles.items[neighbour->obstacle], neighbour, set->clock.duration);
    return body->contacts.count > 0;
}
