// Adding contacts to the graph, and switching them off between jointed bodies.
#include "dynamics/graph/graph.h"

static bool is_awake_and_moving(const BodySet *bodies, uint32_t body)
{
    return bitset_has(&bodies->awake, body) &&
           (body_has(bodies, body, BODY_DYNAMIC) || is_moving(&bodies->motions.items[body]));
}

uint32_t add_contact(const BodyGraph *graph, uint32_t one, uint32_t other)
{
    bool joined = joints_disable_collision(graph->joints, graph->bodies, one, other);
    uint32_t index = contacts_add(graph->contacts, graph->bodies, one, other, joined);
    // If neither is moving, one was just created or teleported, perhaps among sleepers, which must react to it.
    if (!is_awake_and_moving(graph->bodies, one) && !is_awake_and_moving(graph->bodies, other)) {
        wake_body(graph, one);
        wake_body(graph, other);
    }
    return index;
}

uint32_t contact_between(const BodyGraph *graph, uint32_t one, uint32_t other)
{
    uint32_t index = contacts_find(graph->contacts, one, other);
    return index != NONE ? index : add_contact(graph, one, other);
}

void review_joined(const BodyGraph *graph, uint32_t one, uint32_t other)
{
    assert(one != NONE && one != other);
    uint32_t index = other == NONE ? NONE : contacts_find(graph->contacts, one, other);
    if (index == NONE)
        return;
    Contact *contact = &graph->contacts->pairs.items[index];
    bool joined = joints_disable_collision(graph->joints, graph->bodies, one, other);
    contact->flags = (uint16_t)((contact->flags & ~CONTACT_JOINED) | (joined ? CONTACT_JOINED : 0));
    contact->motion_bound = 0;
    block_stamps_touch(&graph->contacts->stamps, index);
}
