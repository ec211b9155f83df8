// Checks of the joints, and of the lists that lead to them from their bodies.
#include "snapshot/validation/lists.h"
#include "snapshot/validation/numbers.h"
#include "snapshot/validation/validation.h"
#include "world/world.h"

static bool is_vacant(const void *joints, uint32_t index)
{
    return !((const JointSet *)joints)->records.items[index].id;
}

static uint32_t body_at(const void *joints, uint32_t at)
{
    return is_vacant(joints, at / 2) ? NONE : joint_partner(joints, at ^ 1);
}

static bool frame_is_sound(const JointFrame *frame)
{
    return is_within_reach(widen(frame->anchor), MAX_STATE_POSITION) &&
           is_unit(quat_dot(frame->rotation, frame->rotation));
}

static bool joint_is_sound(const carom_world *world, uint32_t index)
{
    const BodySet *bodies = &world->bodies;
    const Joint *constraint = &world->joints.records.items[index];
    if (!is_live_body(bodies, constraint->a) || (constraint->b != NONE && !is_live_body(bodies, constraint->b)) ||
        constraint->a == constraint->b || constraint->kind > CONSTRAINT_SPRING ||
        !are_finite(constraint, offsetof(Joint, kind)))
        return false;
    carom_joint_def def = joint_definition(world, index);
    return frame_is_sound(&constraint->frame_a) && frame_is_sound(&constraint->frame_b) && check_joint(&def, NULL) &&
           bitset_has(&world->joints.awake, index) ==
               (is_awake_body(bodies, constraint->a) || is_awake_body(bodies, constraint->b));
}

bool joints_are_valid(carom_world *world)
{
    const JointSet *joints = &world->joints;
    uint32_t slots = joints->records.count;
    if (joints->settings.count != slots || joints->edges.count != 2 * (uint64_t)slots ||
        !set_fits(&joints->awake, slots) || !lists_vacancies(&joints->free_slots, slots, is_vacant, joints))
        return false;
    size_t ends = 0, listed = 0;
    for (uint32_t index = 0; index < slots; index++) {
        const Joint *constraint = &joints->records.items[index];
        if (constraint->id ? !joint_is_sound(world, index)
                           : !is_zeroed(constraint, sizeof *constraint) || bitset_has(&joints->awake, index))
            return false;
        ends += constraint->id ? 1 + (constraint->b != NONE) : 0;
    }
    for (uint32_t body = 0; body < world->bodies.traits.count; body++)
        if (is_live_body(&world->bodies, body) &&
            !edges_hold(&joints->edges, world->bodies.adjacency.items[body].first_joint, body, body_at, joints,
                        &listed))
            return false;
    return listed == ends;
}
