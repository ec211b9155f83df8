// One tick, stage by stage.
#include <time.h>

#include "base/error.h"
#include "world/soft.h"

static void steer_bodies(carom_world *world)
{
    bitset_each (body, &world->bodies.steered)
        if (bitset_has(&world->bodies.awake, body))
            (body_has(&world->bodies, body, BODY_CHARACTER) ? steer_character : follow_path)(world, body);
    pull_grabs(world);
}

static void find_contacts(carom_world *world, carom_jobs *jobs)
{
    steer_bodies(world);
    const KeyArray *pairs = find_pairs(&world->broad, &world->bodies, &world->contacts, world->settings.tick, jobs);
    array_each (const uint64_t, key, pairs)
        add_contact(world, (uint32_t)(*key >> 32), (uint32_t)*key);
}

static void plan_islands(carom_world *world, carom_jobs *jobs)
{
    (void)jobs;
    solver_plan(&world->solve, &world->bodies, &world->contacts, &world->joints, tick_settings_of(world));
}

static void prepare_constraints(carom_world *world, carom_jobs *jobs)
{
    solver_begin(&world->solve, &world->bodies, &world->contacts, &world->joints, jobs);
}

static void solve_substeps(carom_world *world, carom_jobs *jobs)
{
    for (uint32_t substep = 0; substep < world->settings.substeps; substep++) {
        if (world->soft.awake.count)
            soft_push(&world->soft, &world->solve, jobs);
        solver_substep(&world->solve, jobs);
        if (world->soft.awake.count)
            soft_follow(&world->soft, &world->solve);
    }
    solver_end(&world->solve, &world->bodies, jobs);
}

static bool is_within(Dvec3 point, const Dvec3 *bounds)
{
    return gap_between_boxes(bounds[0], bounds[1], point, point) <= 0;
}

static void remove_escaped(carom_world *world)
{
    bitset_each (body, &world->changed)
        if (!is_within(world->bodies.motions.items[body].center, world->settings.bounds) &&
            body_has(&world->bodies, body, BODY_DYNAMIC))
            remove_body(world, body, true);
}

static void settle(carom_world *world, carom_jobs *jobs)
{
    (void)jobs;
    report_contact_events(world);
    bitset_each (body, &world->bodies.steered)
        if (body_has(&world->bodies, body, BODY_CHARACTER) && bitset_has(&world->bodies.awake, body))
            update_ground_state(world, body);
    break_joints(world);
    put_islands_to_sleep(world);
    shatter_bodies(world);
    remove_escaped(world);
}

static const struct {
    const char *name;
    void (*run)(carom_world *world, carom_jobs *jobs);
} phases[PHASE_COUNT] = {
    [PHASE_BROAD] = {"broad_phase", find_contacts},
    [PHASE_NARROW] = {"narrow_phase", refresh_contacts},
    [PHASE_SOFT_CONTACT] = {"soft_contact", begin_soft_bodies},
    [PHASE_ISLANDS] = {"islands", plan_islands},
    [PHASE_PREPARE] = {"prepare", prepare_constraints},
    [PHASE_SOLVE] = {"solve", solve_substeps},
    [PHASE_INTEGRATE] = {"integrate", integrate_bodies},
    [PHASE_CONTINUOUS] = {"continuous", solve_continuous},
    [PHASE_SOFT_CONTINUOUS] = {"soft_continuous", finish_soft_bodies},
    [PHASE_EVENTS] = {"events", settle},
};

static double milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

typedef struct {
    carom_world *world;
    carom_jobs *jobs;
} StepRequest;

static carom_status run_phases(void *context)
{
    const StepRequest *request = context;
    carom_world *world = request->world;
    double start = milliseconds_now();
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        phases[phase].run(world, request->jobs);
        double end = milliseconds_now();
        world->phase_times[phase] = (carom_stage_time){phases[phase].name, end - start};
        start = end;
    }
    copy_events(&world->events.published, &world->events.list);
    world->events.list.count = 0;
    world->settings.tick++;
    return CAROM_OK;
}

carom_status carom_world_step(carom_world *world, carom_jobs *jobs)
{
    StepRequest request = {world, jobs_acquire(jobs)};
    carom_status status = guarded(run_phases, &request, NULL);
    jobs_release(request.jobs);
    return status;
}

carom_step_stats carom_world_stats(const carom_world *world)
{
    return (carom_step_stats){.awake = bitset_count(&world->bodies.awake) + soft_awake_count(&world->soft.state),
                              .contacts = bitset_count(&world->contacts.active),
                              .volume_tests = world->narrow.volume_tests,
                              .stages = world->phase_times,
                              .stage_count = world->phase_times[PHASE_COUNT - 1].name ? PHASE_COUNT : 0};
}
