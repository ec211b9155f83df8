// Sharing a tick's budget of bounding-volume tests among the pairs that will search a mesh. It is shared out before
// any is searched, and from the state alone, so no thread's pace can change the result.
#pragma once

#include "base/sort.h"
#include "collision/contacts/contacts.h"

typedef struct {
    index_array allowances; // of each contact that is due; 0 if it must wait, with the manifolds that it has
    key_array claims;
    bool rationed; // the claims came to more than the budget
} budget_shares;

void share_budget(budget_shares *shares, uint64_t budget, const body_set *bodies, const contact_set *contacts);
void budget_shares_free(budget_shares *shares);

// What a pair will ask for next time.
static inline uint32_t demand_after(test_budget budget)
{
    return budget.ran_out ? 2 * minu(budget.allowed, UINT32_MAX / 4) : budget.spent;
}
