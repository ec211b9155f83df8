#include "vehicle/vehicle.h"

#include "vehicle/cast.h"
#include "vehicle/substep.h"

enum { VEHICLES_A_JOB = 32 };

// A wheel has no contact, so nothing else tells a sleeping vehicle of its ground.
static bool ground_has_changed(const BodySet *bodies, const IdMap *ids, const Wheel *wheel)
{
    if (!wheel->ground)
        return false;
    uint32_t ground = id_map_find(ids, wheel->ground, CAROM_KIND_BODY);
    return ground == NONE || bitset_has(&bodies->awake, ground) ||
           (!body_has(bodies, ground, BODY_DYNAMIC | BODY_KINEMATIC) && bitset_has(&bodies->changed, ground));
}

static void add_rig(VehicleSet *set, const BodySet *bodies, uint32_t first)
{
    uint32_t body = set->wheels.items[first].body, count = wheel_count(bodies, body);
    array_push(&set->rigs, (VehicleRig){.body = body,
                                        .count = count,
                                        .first_rig = set->wheel_rigs.count,
                                        .model = vehicle_model(bodies, body),
                                        .wheels = &set->wheels.items[first]});
    set->wheel_rigs.count += count;
}

typedef struct {
    VehicleSet *set;
    const BodyGraph *graph;
    const TickSettings *tick;
    uint32_t first;
} CastJob;

static void cast_wheels(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const CastJob *job = context;
    const BodySet *bodies = job->graph->bodies;
    for (uint32_t index = job->first + begin; index < job->first + end; index++) {
        VehicleRig *vehicle = &job->set->rigs.items[index];
        vehicle->rigs = &job->set->wheel_rigs.items[vehicle->first_rig];
        rig_vehicle(vehicle, bodies, job->tick->gravity, job->tick->duration);
        for (uint32_t i = 0; i < vehicle->count; i++) {
            WheelRig *rig = &vehicle->rigs[i];
            rig->ground = cast_wheel(job->graph, vehicle->body, rig, job->tick->duration);
            rig->tyre.friction = sqrtf((float)vehicle->model->wheels[i].grip * rig->ground.friction);
            vehicle->wheels[i].ground = rig->ground.body == NONE ? 0 : body_id(bodies, rig->ground.body);
        }
    }
}

static bool has_dynamic_ground(const BodySet *bodies, const WheelRig *rig)
{
    return rig->ground.body != NONE && body_has(bodies, rig->ground.body, BODY_DYNAMIC);
}

// Rigs the awake vehicles that are not yet in `rigged`. Returns whether their wheels woke anything.
static bool rig_awake_vehicles(VehicleSet *set, const BodyGraph *graph, const IdMap *ids, const TickSettings *tick,
                               carom_jobs *jobs)
{
    const BodySet *bodies = graph->bodies;
    array_each (const Wheel, wheel, &set->wheels)
        if (!bitset_has(&bodies->awake, wheel->body) && body_has(bodies, wheel->body, BODY_DYNAMIC) &&
            ground_has_changed(bodies, ids, wheel))
            wake_body(graph, wheel->body);
    CastJob job = {set, graph, tick, set->rigs.count};
    uint32_t first_new = set->wheel_rigs.count;
    for (uint32_t first = 0, body; first < set->wheels.count; first += wheel_count(bodies, body)) {
        body = set->wheels.items[first].body;
        if (bitset_has(&bodies->awake, body) && body_has(bodies, body, BODY_DYNAMIC) &&
            !bitset_has(&set->rigged, body)) {
            bitset_add(&set->rigged, body);
            add_rig(set, bodies, first);
        }
    }
    jobs_for(jobs, set->rigs.count - job.first, VEHICLES_A_JOB, cast_wheels, &job);
    bool woke = false;
    for (uint32_t i = first_new; i < set->wheel_rigs.count; i++) {
        const WheelRig *rig = &set->wheel_rigs.items[i];
        if (has_dynamic_ground(bodies, rig) && !bitset_has(&bodies->awake, rig->ground.body)) {
            wake_body(graph, rig->ground.body);
            woke = true;
        }
    }
    return woke;
}

static void count_sharers(VehicleSet *set, const BodySet *bodies)
{
    while (set->sharers.count < bodies->traits.count)
        array_push(&set->sharers, 0);
    array_each (const WheelRig, rig, &set->wheel_rigs)
        if (has_dynamic_ground(bodies, rig))
            set->sharers.items[rig->ground.body]++;
    array_each (WheelRig, rig, &set->wheel_rigs)
        rig->ground_sharers = has_dynamic_ground(bodies, rig) ? (float)set->sharers.items[rig->ground.body] : 0;
    array_each (const WheelRig, rig, &set->wheel_rigs)
        if (has_dynamic_ground(bodies, rig))
            set->sharers.items[rig->ground.body] = 0;
}

void vehicles_begin_tick(VehicleSet *set, const BodyGraph *graph, const IdMap *ids, const TickSettings *tick,
                         carom_jobs *jobs)
{
    set->rigs.count = set->wheel_rigs.count = 0;
    if (set->wheels.count == 0)
        return;
    array_reserve(&set->rigs, set->wheels.count);
    array_reserve(&set->wheel_rigs, set->wheels.count);
    bitset_cover(&set->rigged, graph->bodies->traits.count);
    array_zero(&set->rigged);
    // What a wheel wakes may be another vehicle, or the ground of one.
    while (rig_awake_vehicles(set, graph, ids, tick, jobs)) {
    }
    count_sharers(set, graph->bodies);
}

typedef struct {
    VehicleSet *set;
    const Solver *solver;
    const BodySet *bodies;
    float substep;
} SolveJob;

static void solve_vehicles(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const SolveJob *job = context;
    for (uint32_t i = begin; i < end; i++)
        solve_wheels(&job->set->rigs.items[i], job->solver, job->bodies, job->substep);
}

void vehicles_solve_substep(VehicleSet *set, Solver *solver, const BodySet *bodies, float substep, carom_jobs *jobs)
{
    jobs_for(jobs, set->rigs.count, VEHICLES_A_JOB, solve_vehicles, &(SolveJob){set, solver, bodies, substep});
    array_each (const VehicleRig, vehicle, &set->rigs)
        apply_wheel_forces(vehicle, solver, bodies, substep);
}

static void settle_vehicles(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const SolveJob *job = context;
    for (uint32_t i = begin; i < end; i++)
        settle_wheels(&job->set->rigs.items[i], job->solver, job->bodies);
}

void vehicles_end_substeps(VehicleSet *set, const Solver *solver, const BodySet *bodies, carom_jobs *jobs)
{
    jobs_for(jobs, set->rigs.count, VEHICLES_A_JOB, settle_vehicles, &(SolveJob){set, solver, bodies, 0});
}

void vehicles_share_rest(const VehicleSet *set, BodySet *bodies)
{
    BodyTraits *traits = bodies->traits.items;
    array_each (const VehicleRig, vehicle, &set->rigs) {
        float *rest = &traits[vehicle->body].sleep_time;
        if (vehicle->throttle != 0 || vehicle->wheels[0].steering != (float)bodies->settings.items[vehicle->body].steer)
            *rest = 0;
        for (const WheelRig *rig = vehicle->rigs; rig < vehicle->rigs + vehicle->count; rig++)
            if (vec3_length_squared(rig->ground.belt) > 0)
                *rest = 0;
            else if (rig->ground.body != NONE && bitset_has(&bodies->awake, rig->ground.body))
                *rest = has_dynamic_ground(bodies, rig) ? minf(*rest, traits[rig->ground.body].sleep_time) : 0;
    }
    array_each (const VehicleRig, vehicle, &set->rigs)
        for (const WheelRig *rig = vehicle->rigs; rig < vehicle->rigs + vehicle->count; rig++)
            if (has_dynamic_ground(bodies, rig))
                traits[rig->ground.body].sleep_time =
                    minf(traits[rig->ground.body].sleep_time, traits[vehicle->body].sleep_time);
}

void vehicles_free_scratch(VehicleSet *set)
{
    array_free(&set->rigs);
    array_free(&set->wheel_rigs);
    array_free(&set->rigged);
    array_free(&set->sharers);
}
