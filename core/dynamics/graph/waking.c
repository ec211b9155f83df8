// Sleeping and waking. The bodies of a sleeping island are linked in a ring, so that waking one wakes them all.
#include "dynamics/graph/graph.h"

static bool is_awake(const BodyGraph *graph, uint32_t body)
{
    return body != NONE && bitset_has(&graph->bodies->awake, body);
}

static void set_awake(const BodyGraph *graph, uint32_t body, bool awake)
{
    assert(is_awake(graph, body) != awake);
    assert(body_has(graph->bodies, body, BODY_DYNAMIC | BODY_KINEMATIC));
    BodySet *bodies = graph->bodies;
    touch_body(bodies, graph->contacts, body);
    broad_phase_remove(graph->broad_phase, bodies, body);
    bitset_put(&bodies->awake, body, awake);
    broad_phase_add(graph->broad_phase, bodies, body);
    edges_each (at, &graph->contacts->edges, bodies->adjacency.items[body].first_contact) {
        bitset_put(&graph->contacts->awake, at / 2, awake || is_awake(graph, contact_partner(graph->contacts, at)));
        // The narrow phase must update the contact, since that is what wakes a sleeper at its other end.
        graph->contacts->pairs.items[at / 2].motion_bound = 0;
    }
    edges_each (at, &graph->joints->edges, bodies->adjacency.items[body].first_joint)
        bitset_put(&graph->joints->awake, at / 2, awake || is_awake(graph, joint_partner(graph->joints, at)));
}

void wake_body(const BodyGraph *graph, uint32_t body)
{
    if (body == NONE || !body_has(graph->bodies, body, BODY_DYNAMIC | BODY_KINEMATIC))
        return;
    graph->bodies->traits.items[body].sleep_time = 0;
    while (!is_awake(graph, body)) {
        set_awake(graph, body, true);
        graph->bodies->traits.items[body].sleep_time = 0;
        body = graph->bodies->traits.items[body].next_asleep;
    }
}

void wake_neighbours(const BodyGraph *graph, uint32_t body)
{
    const BodyAdjacency *adjacency = &graph->bodies->adjacency.items[body];
    edges_each (at, &graph->contacts->edges, adjacency->first_contact)
        if (!(graph->contacts->pairs.items[at / 2].flags & CONTACT_SENSOR) || body_has(graph->bodies, body, BODY_WATER))
            wake_body(graph, contact_partner(graph->contacts, at));
    edges_each (at, &graph->joints->edges, adjacency->first_joint)
        wake_body(graph, joint_partner(graph->joints, at));
}

void put_to_sleep(const BodyGraph *graph, uint32_t body, uint32_t *first)
{
    assert(*first == NONE || !is_awake(graph, *first));
    BodySet *bodies = graph->bodies;
    BodyTraits *traits = bodies->traits.items;
    traits[body].next_asleep = *first == NONE ? body : traits[*first].next_asleep;
    *first = *first == NONE ? body : *first;
    traits[*first].next_asleep = body;
    bodies->motions.items[body].velocity = bodies->motions.items[body].angular_velocity = (Vec3){0};
    bodies->travels.items[body] = (BodyTravel){0};
    set_awake(graph, body, false);
}
