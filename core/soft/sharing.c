#include "soft/sharing.h"

void share_pair_budget(SoftBody *body, uint32_t awake_count)
{
    assert(awake_count > 0);
    uint64_t points = body->model->point_count, income = PAIR_TESTS_PER_POINT * points + PAIR_TESTS_BASE / awake_count;
    uint64_t saved = body->view.record->saved_pair_tests;
    body->budget.pair_tests = income + (saved < SAVED_TICKS * income ? saved : SAVED_TICKS * income);
    body->budget.near_pairs = NEAR_PAIRS_PER_POINT * points + NEAR_PAIRS_BASE / awake_count;
}

void note_pair_budget(SoftBody *body)
{
    uint32_t *ticks = &body->view.record->over_budget_ticks;
    bool solvent = !body->over_budget && !is_paused(body);
    assert(body->budget.pair_tests <= UINT32_MAX);
    body->view.record->saved_pair_tests = solvent ? (uint32_t)body->budget.pair_tests : 0;
    *ticks = solvent ? 0 : *ticks + 1;
    if (*ticks >= OVER_BUDGET_PATIENCE + OVER_BUDGET_PAUSE)
        *ticks = OVER_BUDGET_PATIENCE - 1;
}

uint64_t neighbour_limit(const carom_soft_model *model, uint32_t soft_count, uint32_t rigid_count)
{
    assert(soft_count > 0);
    return (uint64_t)NEIGHBOURS_PER_POINT * model->point_count +
           (NEIGHBOURS_BASE + (uint64_t)NEIGHBOURS_PER_RIGID_BODY * rigid_count) / soft_count;
}

void share_obstacle_budget(SoftBody *body, const SoftObstacle *obstacles, uint32_t awake_count)
{
    assert(awake_count > 0);
    double obstacle_count = 0, points = body->model->point_count;
    array_each (const SoftNeighbour, neighbour, &body->neighbours) {
        assert(obstacles[neighbour->obstacle].neighbour_count > 0);
        obstacle_count += 1.0 / obstacles[neighbour->obstacle].neighbour_count;
    }
    body->budget.obstacle_tests =
        (uint64_t)(OBSTACLE_TESTS_PER_POINT * points + OBSTACLE_TESTS_PER_OBSTACLE * obstacle_count) +
        OBSTACLE_TESTS_BASE / awake_count;
    body->budget.obstacle_contacts =
        (uint64_t)(OBSTACLE_CONTACTS_PER_POINT * points + OBSTACLE_CONTACTS_PER_OBSTACLE * obstacle_count) +
        OBSTACLE_CONTACTS_BASE / awake_count;
}

// Max-min fairness: from the smallest demand up, each island gets what it asks for, or an equal part of what is left if
// that is less. So a greedy island takes nothing from a modest one. All then share the remainder, as room to grow.
void share_solver_work(SoftIsland *islands, uint32_t count, KeyArray *order)
{
    array_resize(order, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t demand = islands[i].step_cost * islands[i].steps_wanted;
        order->items[i] = make_key(demand < SOLVER_WORK_BASE ? (uint32_t)demand : SOLVER_WORK_BASE, i);
    }
    sort_keys(order->items, count);
    uint32_t left = SOLVER_WORK_BASE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t granted = minu((uint32_t)(order->items[i] >> 32), left / (count - i));
        islands[(uint32_t)order->items[i]].allowance = granted;
        left -= granted;
    }
    for (uint32_t i = 0; i < count; i++)
        islands[i].allowance += left / count;
}
