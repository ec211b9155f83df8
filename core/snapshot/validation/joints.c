// Checks of the joints, and of the lists that lead to them from their bodies.
#include "dynamics/joints/definition.h"
#include "dynamics/joints/rows.h"
#include "snapshot/validation/lists.h"
#include "snapshot/validation/numbers.h"
#include "snapshot/validation/validation.h"

static bool is_vacant(const void *joints, uint32_t index)
{
    return !((const JointSet *)joints)->records.items[index].id;
}

static uint32_t body_at(const void *joints, uint32_t at)
{
    return is_vacant(joints, at / 2) ? NONE : joint_partner(joints, at ^ 1);
}

static bool frame_is_valid(const JointFrame *frame)
{
    return is_within_reach(widen(frame->anchor), MAX_STATE_POSITION) &&
           is_unit(quat_dot(frame->rotation, frame->rotation));
}

static bool has_its_rows(const Joint *joint, const JointSettings *settings)
{
    Joint derived = {0};
    set_joint_rows(&derived, joint_type(joint), settings);
    for (uint32_t i = 0; i < derived.layout.row_count; i++)
        derived.rows[i].force = joint->rows[i].force;
    return joint->frame_a.size > 0 && joint->tension >= 0 && joint->torsion >= 0 && joint->ratio == derived.ratio &&
           is_unit(quat_dot(joint->target, joint->target)) &&
           memcmp(&derived.layout, &joint->layout, sizeof joint->layout) == 0 &&
           memcmp((const char *)derived.rows, (const char *)joint->rows, sizeof joint->rows) == 0;
}

static bool joint_is_valid(const WorldState *state, uint32_t index)
{
    const BodySet *bodies = state->bodies;
    const Joint *joint = &state->joints->records.items[index];
    if (!is_live_body(bodies, joint->a) || (joint->b != NONE && !is_live_body(bodies, joint->b)) ||
        joint->a == joint->b || !are_finite(joint, offsetof(Joint, a)))
        return false;
    carom_joint_def def = joint_definition(state->joints, state->bodies, index);
    return frame_is_valid(&joint->frame_a) && frame_is_valid(&joint->frame_b) && check_joint(&def, NULL) &&
           has_its_rows(joint, &state->joints->settings.items[index]) &&
           bitset_has(&state->joints->awake, index) ==
               (is_awake_body(bodies, joint->a) || is_awake_body(bodies, joint->b));
}

bool joints_are_valid(const WorldState *state)
{
    const JointSet *joints = state->joints;
    uint32_t slots = joints->records.count;
    if (joints->settings.count != slots || joints->edges.count != 2 * (uint64_t)slots ||
        !set_fits(&joints->awake, slots) || !lists_vacancies(&joints->free_slots, slots, is_vacant, joints))
        return false;
    size_t ends = 0, listed = 0;
    for (uint32_t index = 0; index < slots; index++) {
        const Joint *joint = &joints->records.items[index];
        if (joint->id ? !joint_is_valid(state, index)
                      : !is_zeroed(joint, sizeof *joint) || bitset_has(&joints->awake, index))
            return false;
        ends += joint->id ? 1 + (joint->b != NONE) : 0;
    }
    for (uint32_t body = 0; body < state->bodies->traits.count; body++)
        if (is_live_body(state->bodies, body) &&
            !edges_hold(&joints->edges, state->bodies->adjacency.items[body].first_joint, body, body_at, joints,
                        &listed))
            return false;
    return listed == ends;
}
