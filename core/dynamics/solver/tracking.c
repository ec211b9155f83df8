#include "collision/contacts/speculative.h"
#include "dynamics/solver/solver.h"

enum { CONTACTS_A_JOB = 8 };

void begin_tracking(Solver *solver, ContactSet *contacts)
{
    Tracking *tracking = &solver->tracking;
    tracking->contacts = contacts;
    array_resize(&tracking->clearances, solver->island_set.tracked.count);
    array_zero(&tracking->clearances);
    if (solver->island_set.tracked.count)
        array_reserve(&tracking->restitutions, contacts->manifolds.count);
    solver->data.restitutions = tracking->restitutions.items;
}

typedef struct {
    Solver *solver;
    const BatchRun *run;
    float elapsed;
    ContactUpdate update; // whose duration is a substep
} TrackingJob;

static BodyMotion motion_now(const TrackingJob *job, uint32_t body)
{
    const SolverBody *solver_body = solver_body_of(job->solver, body);
    if (!solver_body) {
        CoupledBody read = solver_read_unsolved(job->solver, body, job->elapsed);
        return (BodyMotion){read.center, read.rotation, read.velocity, read.angular_velocity};
    }
    SolverBodyResult now = solver_result(job->solver, solver_body);
    return (BodyMotion){dvec3_add(job->update.bodies->motions.items[body].center, widen(now.moved)), now.rotation,
                        now.velocity, now.angular_velocity};
}

// Moves the `count` nearest manifolds to the front, and drops the others.
static void keep_nearest(LocalManifoldArray *manifolds, uint32_t count)
{
    for (uint32_t kept = 0; kept < count && count < manifolds->count; kept++)
        for (uint32_t i = kept + 1; i < manifolds->count; i++)
            if (local_manifold_separation(&manifolds->items[i]) < local_manifold_separation(&manifolds->items[kept])) {
                LocalManifold nearer = manifolds->items[i];
                manifolds->items[i] = manifolds->items[kept];
                manifolds->items[kept] = nearer;
            }
    manifolds->count = minu(manifolds->count, count);
}

// It keeps its points, for the event that reports the contact, but they bear nothing.
static void vacate(Manifold *manifold, float clearance)
{
    manifold->friction_force = manifold->rolling_torque = (Vec3){0};
    manifold->twist_torque = 0;
    for (uint32_t i = 0; i < MAX_MANIFOLD_POINTS; i++) {
        manifold->anchors[i].present = manifold->forces[i] = 0;
        manifold->separations[i] = clearance;
    }
}

// Each place keeps the impulse that it has had in this tick.
static void replace_contents(const TrackingJob *job, const Contact *contact, Vec3 offset, Tracker *tracker,
                             float clearance)
{
    ContactSet *contacts = job->update.contacts;
    LocalManifoldArray *found = &tracker->collide.local_manifolds;
    uint32_t places = 0, next = 0;
    manifolds_each (at, contacts, contact)
        places++;
    keep_nearest(found, places);
    array_reserve(&tracker->built, found->count);
    if (found->count)
        build_manifolds(&job->update, contact, found, offset, tracker->built.items);
    float restitution = pair_restitution(body_traits_of(job->update.bodies, contact->a),
                                         body_traits_of(job->update.bodies, contact->b));
    manifolds_each (at, contacts, contact) {
        Manifold *place = &contacts->manifolds.items[at];
        job->solver->tracking.restitutions.items[at] = restitution;
        if (next == found->count) {
            vacate(place, clearance);
            continue;
        }
        Manifold *built = &tracker->built.items[next++];
        built->next = place->next;
        built->impulse = place->impulse;
        *place = *built;
        tracker->has_elastic |= restitution > 0;
    }
}

static void track_contact(const TrackingJob *job, uint32_t index, Tracker *tracker)
{
    const BodySet *bodies = job->update.bodies;
    Contact *contact = &job->update.contacts->pairs.items[job->solver->plan.tracked_contacts.items[index]];
    BodyMotion a = motion_now(job, contact->a), b = motion_now(job, contact->b);
    SpeculativePair forecast = forecast_substep(&job->update, contact, &a, &b);
    float reach = vec3_length(forecast.advance) +
                  shape_rotation_bound(body_shape(bodies, contact->a), a.rotation, forecast.rotation_vector_a) +
                  shape_rotation_bound(body_shape(bodies, contact->b), b.rotation, forecast.rotation_vector_b);
    float *clearance = &job->solver->tracking.clearances.items[index];
    *clearance -= 2 * reach; // the last substep's, which an impact may have changed, and this one's
    if (*clearance > forecast.margin)
        return;
    tracker->collide.local_manifolds.count = 0;
    *clearance = collide_for_substep(&forecast, reach, &tracker->collide);
    replace_contents(job, contact, narrow(forecast.shapes.offset), tracker, maxf(*clearance, forecast.margin));
    if (tracker->collide.local_manifolds.count)
        *clearance = 0;
    if (contact->points)
        contact->points = (uint16_t)job->update.contacts->manifolds.items[contact->first_manifold].count;
}

static void track_contacts(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const TrackingJob *job = context;
    uint32_t first = job->run->batch->tracked_contacts.begin;
    for (uint32_t index = first + begin; index < first + end; index++)
        track_contact(job, index, &job->solver->workers.items[job->run->worker + worker].tracker);
}

bool collide_tracked(const BatchRun *run, float elapsed)
{
    Solver *solver = run->solver;
    TrackingJob job = {solver,
                       run,
                       elapsed,
                       {.bodies = run->data.bodies,
                        .contacts = solver->tracking.contacts,
                        .duration = run->data.classes[run->batch->solve_class].substep}};
    Range contacts = run->batch->tracked_contacts;
    jobs_for(run->jobs, contacts.end - contacts.begin, CONTACTS_A_JOB, track_contacts, &job);
    bool has_elastic = false;
    for (uint32_t i = 0; i < jobs_workers(run->jobs); i++) {
        Tracker *tracker = &solver->workers.items[run->worker + i].tracker;
        has_elastic |= tracker->has_elastic;
        tracker->has_elastic = false;
    }
    return has_elastic;
}

void tracker_free(Tracker *tracker)
{
    collide_scratch_free(&tracker->collide);
    array_free(&tracker->built);
}

void tracking_free(Tracking *tracking)
{
    array_free(&tracking->clearances);
    array_free(&tracking->restitutions);
}
