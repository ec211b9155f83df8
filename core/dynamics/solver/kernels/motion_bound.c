// Finds the contacts whose motion bound is spent, so that the narrow phase must update them. Most have some left, so it
// pays to test them in lanes.
#include "dynamics/solver/kernels/lanes.h"

typedef struct {
    Wide3 axis;
    WideMask along_axis;
} MotionBoundRule;

// motion_bound_used_by in lanes. `a` and `b` each point at half of a BodyTravel: a translation, then the turning.
KERNEL Wide used_by(const MotionBoundRule *rule, const Wide *a, const Wide *b)
{
    Wide3 motion = wide3_sub(wide3_from(b), wide3_from(a));
    Wide length = wide3_length(motion), closing = wide_max(-wide3_dot(rule->axis, motion), PARTING_SHARE * length);
    return wide_select(rule->along_axis, closing, length) + (a[3] + b[3]);
}

uint64_t PER_SET(use_motion_bound)(Contact *pairs, const BodyTravel *travels)
{
    uint64_t lasting = 0;
    for (uint32_t first = 0; first < 64; first += LANES) {
        WideRow row = rows_load(pairs + first, adjacent_rows);
        WideMask offsets[2] = {(WideMask)row.at[0] * ROW_FLOATS, (WideMask)row.at[1] * ROW_FLOATS};
        WideRow a = rows_load(travels, (const uint32_t *)&offsets[0]),
                b = rows_load(travels, (const uint32_t *)&offsets[1]);
        MotionBoundRule rule = {wide3_from(row.at + 5), (WideMask)row.at[3] == (int32_t)NONE};
        rule.along_axis &= ((WideMask)row.at[4] & (CONTACT_CONCAVE | CONTACT_SENSOR)) == 0;
        row.at[2] -= used_by(&rule, a.at, b.at);
        rows_store(pairs + first, adjacent_rows, row);
        lasting |= (uint64_t)wide_mask_bits(row.at[2] > used_by(&rule, a.at + 4, b.at + 4)) << first;
    }
    return ~lasting;
}
