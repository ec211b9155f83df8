#include "forces/forces.h"

#include "dynamics/bodies/definition.h"
#include "forces/water.h"
#include "math/screw.h"

enum { BODIES_PER_JOB = 8 };

typedef struct {
    const ForcePhase *phase;
    const BodyGraph *graph;
    const TickSettings *tick;
} ForceJob;

static void add_pull(BodySet *bodies, uint32_t body, Dvec3 force, Dvec3 torque)
{
    const Dvec3 most = dvec3_splat(MAX_FORCE), least = dvec3_negate(most);
    BodySettings *settings = &bodies->settings.items[body];
    settings->pull_force = vec3_add(settings->pull_force, narrow(dvec3_min(dvec3_max(force, least), most)));
    settings->pull_torque = vec3_add(settings->pull_torque, narrow(dvec3_min(dvec3_max(torque, least), most)));
    bodies->traits.items[body].flags |= BODY_HAS_EXTRAS;
}

// The mean of a vector of the body over a tick in which it turns by a rotation vector of the angle 2 a: the part along
// the axis stays, and the rest is turned halfway and shortened to sin a / a.
static Dvec3 mean_while_turning(Dvec3 vector, Dvec3 turn)
{
    double half = dvec3_length(turn) / 2;
    if (half == 0)
        return vector;
    Dvec3 axis = dvec3_unit(turn), along = dvec3_scale(axis, dvec3_dot(vector, axis));
    Dvec3 across = dquat_rotate(rotation_from_vector(dvec3_scale(turn, 0.5)), dvec3_sub(vector, along));
    return dvec3_add_scaled(along, across, sine(half) / half);
}

static void add_local_forces(BodySet *bodies, uint32_t body, const TickSettings *tick)
{
    const BodyOptions *options = bodies->assets.items[body].options;
    const BodyMotion *motion = &bodies->motions.items[body];
    Dquat rotation = dquat_unit(widen_rotation(motion->rotation));
    Dvec3 turn = dvec3_scale(widen(motion->angular_velocity), tick->duration);
    add_pull(bodies, body, mean_while_turning(dquat_rotate(rotation, options->local_force), turn),
             mean_while_turning(dquat_rotate(rotation, options->local_torque), turn));
}

// The added mass has inertia but no weight.
static void add_water_forces(const BodyGraph *graph, uint32_t body, const TickSettings *tick)
{
    WaterLoad load = water_load(graph, body, tick);
    if (!load.is_wet)
        return;
    BodyTraits *traits = &graph->bodies->traits.items[body];
    float factor = (float)mind(load.mass_factor, MAX_MASS / traits->mass), mass = traits->mass * factor;
    Dvec3 force =
        dvec3_add_scaled(load.force, widen(tick->gravity), ((double)traits->mass - mass) * traits->gravity_scale);
    add_pull(graph->bodies, body, force, load.torque);
    traits->mass = mass;
    traits->inverse_mass /= factor;
    traits->inverse_root_inertia = vec3_scale(traits->inverse_root_inertia, 1 / sqrtf(factor));
}

static void force_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const ForceJob *job = context;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t body = job->phase->forced.items[i].body;
        if (bitset_has(&job->graph->bodies->forcing, body))
            add_local_forces(job->graph->bodies, body, job->tick);
        add_water_forces(job->graph, body, job->tick);
    }
}

// Water that moves wakes what it comes near.
static void wake_floaters(const BodyGraph *graph, uint32_t water)
{
    edges_each (at, &graph->contacts->edges, graph->bodies->adjacency.items[water].first_contact)
        if (!bitset_has(&graph->bodies->awake, contact_partner(graph->contacts, at)))
            wake_body(graph, contact_partner(graph->contacts, at));
}

// However slow a belt is, what lies on it is not at rest.
static void rouse_load(const BodyGraph *graph, uint32_t conveyor)
{
    BodySet *bodies = graph->bodies;
    edges_each (at, &graph->contacts->edges, bodies->adjacency.items[conveyor].first_contact)
        if (bitset_has(&graph->contacts->active, at / 2) && bitset_has(&graph->contacts->awake, at / 2)) {
            bodies->traits.items[conveyor].sleep_time = 0;
            bodies->traits.items[contact_partner(graph->contacts, at)].sleep_time = 0;
        }
}

static void mark_if_awake(ForcePhase *phase, const BodySet *bodies, uint32_t body)
{
    if (body_has(bodies, body, BODY_DYNAMIC) && bitset_has(&bodies->awake, body))
        bitset_add(&phase->marked, body);
}

void begin_forces(ForcePhase *phase, const BodyGraph *graph, const TickSettings *tick, carom_jobs *jobs)
{
    BodySet *bodies = graph->bodies;
    phase->forced.count = 0;
    bitset_cover(&phase->marked, bodies->traits.count);
    bitset_each (body, &bodies->forcing)
        if (body_has(bodies, body, BODY_WATER) && is_moving(&bodies->motions.items[body]))
            wake_floaters(graph, body);
        else if (dvec3_length_squared(bodies->assets.items[body].options->surface_velocity) > 0)
            rouse_load(graph, body);
    bitset_each (body, &bodies->forcing) {
        mark_if_awake(phase, bodies, body);
        if (body_has(bodies, body, BODY_WATER))
            edges_each (at, &graph->contacts->edges, bodies->adjacency.items[body].first_contact)
                mark_if_awake(phase, bodies, contact_partner(graph->contacts, at));
    }
    bitset_each (body, &phase->marked) {
        const BodyTraits *traits = body_traits_of(bodies, body);
        const BodySettings *settings = &bodies->settings.items[body];
        array_push(&phase->forced, (ForcedBody){body, traits->mass, traits->inverse_mass, traits->inverse_root_inertia,
                                                settings->pull_force, settings->pull_torque});
        bitset_remove(&phase->marked, body);
    }
    jobs_for(jobs, phase->forced.count, BODIES_PER_JOB, force_bodies, &(ForceJob){phase, graph, tick});
}

void end_forces(ForcePhase *phase, BodySet *bodies)
{
    array_each (const ForcedBody, forced, &phase->forced) {
        BodyTraits *traits = &bodies->traits.items[forced->body];
        traits->mass = forced->mass;
        traits->inverse_mass = forced->inverse_mass;
        traits->inverse_root_inertia = forced->inverse_root_inertia;
        bodies->settings.items[forced->body].pull_force = forced->pull_force;
        bodies->settings.items[forced->body].pull_torque = forced->pull_torque;
    }
    phase->forced.count = 0;
}

void force_phase_free(ForcePhase *phase)
{
    array_free(&phase->forced);
    array_free(&phase->marked);
}
