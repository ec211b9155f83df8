// Sharing a tick's budget of bounding-volume tests among the pairs that will search a mesh. It is shared out before
// any is searched, and from the state alone, so no thread's pace can change the result.
#pragma once

#include "base/sort.h"
#include "collision/contacts/contacts.h"

typedef struct {
    IndexArray allowances; // of each contact that is due; 0 if it must wait, with the manifolds that it has
    KeyArray claims;
    bool rationed; // the claims came to more than the budget
} BudgetShares;

void share_budget(BudgetShares *shares, uint64_t budget, const BodySet *bodies, const ContactSet *contacts);
void budget_shares_free(BudgetShares *shares);

// What a pair will ask for next time.
static inline uint32_t demand_after(TestBudget budget)
{
    return budget.ran_out ? 2 * minu(budget.allowed, UINT32_MAX / 4) : budget.spent;
}
