// Keeping the contacts and the broad phase in step with a body that was moved from outside the solver.
#include "dynamics/bodies/travel.h"
#include "dynamics/graph/graph.h"

// Wakes the bodies that touch this one or are jointed to it.
static void wake_passengers(const BodyGraph *graph, uint32_t body)
{
    const BodyAdjacency *adjacency = &graph->bodies->adjacency.items[body];
    edges_each (at, &graph->contacts->edges, adjacency->first_contact)
        if (bitset_has(&graph->contacts->active, at / 2))
            wake_body(graph, contact_partner(graph->contacts, at));
    edges_each (at, &graph->joints->edges, adjacency->first_joint)
        wake_body(graph, joint_partner(graph->joints, at));
}

void body_redirected(const BodyGraph *graph, uint32_t body, const TickSettings *tick)
{
    assert(body_id(graph->bodies, body));
    BodySet *bodies = graph->bodies;
    wake_body(graph, body);
    if (body_has(bodies, body, BODY_KINEMATIC) && is_moving(&bodies->motions.items[body]))
        wake_passengers(graph, body);
    forecast_travel(bodies, body, tick);
    if (fit_box(bodies, body))
        broad_phase_move(graph->broad_phase, bodies, body);
    bitset_add(&graph->bodies->changed, body);
}

void place_body(const BodyGraph *graph, uint32_t body, Pose pose, const TickSettings *tick)
{
    wake_neighbours(graph, body);
    set_body_pose(graph->bodies, body, pose);
    graph->bodies->travels.items[body] = (BodyTravel){0};
    edges_each (at, &graph->contacts->edges, graph->bodies->adjacency.items[body].first_contact) {
        graph->contacts->pairs.items[at / 2].motion_bound = 0;
        if (graph->contacts->pairs.items[at / 2].flags & CONTACT_SENSES)
            wake_body(graph, contact_partner(graph->contacts, at));
    }
    body_redirected(graph, body, tick);
}
