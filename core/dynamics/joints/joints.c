#include "dynamics/joints/joints.h"

static uint32_t take_slot(JointSet *joints)
{
    if (joints->free_slots.count)
        return array_pop(&joints->free_slots);
    uint32_t index = joints->records.count;
    array_reserve(&joints->records, index + 1);
    array_reserve(&joints->settings, index + 1);
    array_reserve(&joints->edges, 2 * (size_t)index + 2);
    array_reserve(&joints->free_slots, index + 1);
    bitset_cover(&joints->awake, index + 1);
    array_add_zero(&joints->records);
    array_add_zero(&joints->settings);
    array_add_zero(&joints->edges);
    array_add_zero(&joints->edges);
    return index;
}

uint32_t joints_add(JointSet *joints, BodySet *bodies, uint32_t a, uint32_t b)
{
    assert(a != b);
    assert(body_id(bodies, a) && (b == NONE || body_id(bodies, b)));
    uint32_t index = take_slot(joints);
    joints->records.items[index].a = a;
    joints->records.items[index].b = b;
    block_stamps_touch(&bodies->stamps, a);
    block_stamps_touch(&bodies->stamps, b);
    edge_attach(&joints->edges, 2 * index, &bodies->adjacency.items[a].first_joint);
    if (b != NONE)
        edge_attach(&joints->edges, 2 * index + 1, &bodies->adjacency.items[b].first_joint);
    return index;
}

void joints_remove(JointSet *joints, BodySet *bodies, uint32_t index)
{
    assert(joints->records.items[index].id);
    Joint *joint = &joints->records.items[index];
    block_stamps_touch(&bodies->stamps, joint->a);
    block_stamps_touch(&bodies->stamps, joint->b);
    edge_detach(&joints->edges, 2 * index, &bodies->adjacency.items[joint->a].first_joint);
    if (joint->b != NONE)
        edge_detach(&joints->edges, 2 * index + 1, &bodies->adjacency.items[joint->b].first_joint);
    *joint = (Joint){0};
    joints->settings.items[index] = (JointSettings){0};
    bitset_remove(&joints->awake, index);
    array_push(&joints->free_slots, index);
}

bool joints_disable_collision(const JointSet *joints, const BodySet *bodies, uint32_t one, uint32_t other)
{
    if (bodies->adjacency.items[other].first_joint == NONE)
        return false;
    edges_each (at, &joints->edges, bodies->adjacency.items[one].first_joint)
        if (joint_partner(joints, at) == other && !joints->settings.items[at / 2].collides)
            return true;
    return false;
}
