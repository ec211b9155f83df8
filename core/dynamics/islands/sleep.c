#include "dynamics/islands/sleep.h"

#include "dynamics/bodies/kinematic_path.h"

static bool kinematic_may_sleep(const IslandSet *island_set, const BodySet *bodies, uint32_t body, double time)
{
    // It stays awake for one tick after it stops, so that its contacts are updated for its last move.
    return bitset_has(&bodies->awake, body) && !is_moving(&bodies->motions.items[body]) &&
           !is_moving(motion_before(island_set, bodies, body)) && !path_is_running(bodies, body, time);
}

void put_islands_to_sleep(IslandSet *island_set, const BodyGraph *graph, double time)
{
    array_each (const SolverBody, solver_body, &island_set->solver_bodies)
        if (!solver_body->is_proxy) {
            Island *island = &island_set->islands.items[solver_body->island];
            island->sleep_time = minf(island->sleep_time, body_traits_of(graph->bodies, solver_body->body)->sleep_time);
        }
    array_each (const SolverBody, solver_body, &island_set->solver_bodies) {
        Island *island = solver_body->is_proxy ? NULL : &island_set->islands.items[solver_body->island];
        if (island && !island->kept_awake && island->sleep_time >= TIME_TO_SLEEP)
            put_to_sleep(graph, solver_body->body, &island->first_asleep);
        else if (body_has(graph->bodies, solver_body->body, BODY_KINEMATIC) &&
                 kinematic_may_sleep(island_set, graph->bodies, solver_body->body, time))
            put_to_sleep(graph, solver_body->body, &(uint32_t){NONE});
    }
}
