#include "collision/contacts/budget.h"

#include "collision/contacts/narrow_phase.h"

// What a pair with a static or kinematic body gets of a short budget, against a pair of dynamic ones.
enum { GROUND_WEIGHT = 8 };

// What a contact asks for: its last demand, and half as much again to grow by.
static uint32_t claim_of(const Contact *contact)
{
    return contact->demand ? contact->demand + minu(contact->demand / 2, UINT32_MAX / 8) + MIN_TESTS_TO_UPDATE
                           : INITIAL_TEST_ESTIMATE;
}

// How far past its motion bound a contact is, in 1/1024 of a margin. One with no manifold counts double, as nothing
// else holds it.
static uint32_t urgency_of(const Contact *contact, const BodySet *bodies)
{
    MotionBoundUse used = motion_bound_used(contact, bodies->travels.items);
    float margin = pair_margin(body_traits_of(bodies, contact->a), body_traits_of(bodies, contact->b));
    float overdue = (used.past + used.ahead - contact->motion_bound) / margin;
    return (uint32_t)clampf(overdue * (contact->first_manifold == NONE ? 2048.0f : 1024.0f), 0, 1e9f);
}

// With too little for all, the most urgent pairs are served and the rest wait, growing more urgent as they move.
static void defer_least_urgent(BudgetShares *shares, uint32_t served, const BodySet *bodies, const ContactSet *contacts)
{
    assert(served <= shares->claims.count);
    array_each (uint64_t, claim, &shares->claims)
        *claim = make_key(~urgency_of(&contacts->pairs.items[(uint32_t)*claim], bodies), (uint32_t)*claim);
    sort_keys(shares->claims.items, shares->claims.count);
    shares->claims.count = served;
    array_each (uint64_t, claim, &shares->claims)
        *claim = make_key(claim_of(&contacts->pairs.items[(uint32_t)*claim]), (uint32_t)*claim);
}

// A body that sinks into another comes out again, but one that sinks through the ground is lost.
static uint64_t weight_of(const Contact *contact, const BodySet *bodies)
{
    return body_has(bodies, contact->a, BODY_DYNAMIC) && body_has(bodies, contact->b, BODY_DYNAMIC) ? 1 : GROUND_WEIGHT;
}

// Weighted max-min fair sharing: small claims are met in full, and the large ones share what is left by weight.
static void ration(BudgetShares *shares, uint64_t left, const BodySet *bodies, const ContactSet *contacts)
{
    uint64_t weights = 0;
    array_each (uint64_t, claim, &shares->claims) {
        uint64_t weight = weight_of(&contacts->pairs.items[(uint32_t)*claim], bodies);
        weights += weight;
        *claim = make_key((uint32_t)((*claim >> 32) / weight), (uint32_t)*claim);
    }
    sort_keys(shares->claims.items, shares->claims.count);
    array_each (uint64_t, key, &shares->claims) {
        const Contact *contact = &contacts->pairs.items[(uint32_t)*key];
        uint64_t weight = weight_of(contact, bodies), claim = claim_of(contact), fair = left * weight / weights;
        uint32_t share = (uint32_t)(claim < fair ? claim : fair);
        shares->allowances.items[(uint32_t)*key] = share;
        left -= share;
        weights -= weight;
    }
}

void share_budget(BudgetShares *shares, uint64_t budget, const BodySet *bodies, const ContactSet *contacts)
{
    assert(budget > 0);
    array_resize(&shares->allowances, contacts->pairs.count);
    shares->claims.count = 0;
    uint64_t claimed = 0;
    bitset_each (index, &contacts->awake) {
        const Contact *contact = &contacts->pairs.items[index];
        if (!spends_budget(contact))
            continue;
        shares->allowances.items[index] = 0;
        MotionBoundUse used = motion_bound_used(contact, bodies->travels.items);
        if (!(contact->motion_bound - used.past > used.ahead)) {
            array_push(&shares->claims, make_key(claim_of(contact), index));
            claimed += claim_of(contact);
        }
    }
    shares->rationed = claimed > budget;
    if (!shares->rationed) {
        uint64_t extra = (budget - claimed) / maxu(shares->claims.count, 1);
        array_each (uint64_t, claim, &shares->claims)
            shares->allowances.items[(uint32_t)*claim] =
                (uint32_t)mind((double)(*claim >> 32) + (double)extra, UINT32_MAX);
        return;
    }
    if (budget / MIN_TESTS_TO_UPDATE < shares->claims.count)
        defer_least_urgent(shares, maxu((uint32_t)(budget / MIN_TESTS_TO_UPDATE), 1), bodies, contacts);
    ration(shares, budget, bodies, contacts);
}

void budget_shares_free(BudgetShares *shares)
{
    array_free(&shares->allowances);
    array_free(&shares->claims);
}
