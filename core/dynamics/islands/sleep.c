#include "dynamics/islands/sleep.h"

#include "dynamics/bodies/kinematic_path.h"

static const float time_to_sleep = 0.5f;

static bool kinematic_may_sleep(const IslandSet *island_set, const BodySet *bodies, uint32_t body, double time)
{
    // It stays up for a tick after it stops, so that its contacts take in its last move.
    return bitset_has(&bodies->awake, body) && !is_moving(&bodies->motions.items[body]) &&
           !is_moving(motion_before(island_set, bodies, body)) && !path_is_running(bodies, body, time);
}

void put_islands_to_sleep(IslandSet *island_set, const BodyGraph *graph, double time)
{
    array_each (const SolverBody, entry, &island_set->solver_bodies)
        if (!entry->is_proxy) {
            Island *island = &island_set->islands.items[entry->island];
            island->sleep_time = minf(island->sleep_time, body_traits_of(graph->bodies, entry->body)->sleep_time);
        }
    array_each (const SolverBody, entry, &island_set->solver_bodies) {
        Island *island = entry->is_proxy ? NULL : &island_set->islands.items[entry->island];
        if (island && !island->driven && island->sleep_time >= time_to_sleep)
            put_to_sleep(graph, entry->body, &island->first_asleep);
        else if (body_has(graph->bodies, entry->body, BODY_KINEMATIC) &&
                 kinematic_may_sleep(island_set, graph->bodies, entry->body, time))
            put_to_sleep(graph, entry->body, &(uint32_t){NONE});
    }
}
