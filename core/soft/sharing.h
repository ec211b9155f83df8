// Sharing out the budgets of soft/state/budget.h among bodies and islands.
#pragma once

#include "base/sort.h"
#include "soft/island.h"

// Gives a body its budget for the searches among soft bodies in a tick.
void share_pair_budget(SoftBody *body, uint32_t awake_count);

// At the end of a tick, counts towards the start or the end of a pause.
void note_pair_budget(SoftBody *body);

// The most rigid bodies that one soft body may list as near it.
uint64_t neighbour_limit(const carom_soft_model *model, uint32_t soft_count, uint32_t rigid_count);

// Gives a body its budget for the searches against rigid bodies. All bodies must have listed their neighbours.
void share_obstacle_budget(SoftBody *body, const SoftObstacle *obstacles, uint32_t awake_count);

// Sets each island's `allowance` for a substep. `order` is scratch.
void share_solver_work(SoftIsland *islands, uint32_t count, KeyArray *order);
