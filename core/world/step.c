// One tick. The table `phases` is its table of contents, and docs/physics.md explains each phase.
#include <time.h>

#include "base/error.h"
#include "character/steering.h"
#include "dynamics/bodies/kinematic_path.h"
#include "dynamics/islands/sleep.h"
#include "soft/phases.h"
#include "world/soft.h"

static void follow_path(const BodyGraph *graph, uint32_t body, const TickSettings *tick)
{
    PathStep step = path_step(graph->bodies, body, tick);
    if (step.jumps)
        place_body(graph, body, step.target, tick);
    set_body_velocities(graph->bodies, body, step.velocity, step.angular_velocity);
    body_redirected(graph, body, tick);
}

static void steer_bodies(carom_world *world)
{
    TickSettings tick = tick_settings_of(world);
    CharacterScene scene = character_scene_of(world);
    bitset_each (body, &world->bodies.steered) {
        if (!bitset_has(&world->bodies.awake, body))
            continue;
        if (body_has(&world->bodies, body, BODY_CHARACTER))
            steer_character(&scene, body);
        else if (body_has(&world->bodies, body, BODY_DYNAMIC))
            push_by_move(&scene, body);
        else
            follow_path(&world->graph, body, &tick);
    }
    pull_grabs(&world->grabs, &world->graph, &tick);
}

static void run_broad_phase(carom_world *world, carom_jobs *jobs)
{
    steer_bodies(world);
    const KeyArray *pairs =
        find_pairs(&world->broad_phase, &world->bodies, &world->contacts, world->settings.tick, jobs);
    array_each (const uint64_t, key, pairs)
        add_contact(&world->graph, (uint32_t)(*key >> 32), (uint32_t)*key);
}

static void apply_forces(carom_world *world, carom_jobs *jobs)
{
    TickSettings tick = tick_settings_of(world);
    begin_forces(&world->forces, &world->graph, &tick, jobs);
}

static void cast_wheels(carom_world *world, carom_jobs *jobs)
{
    TickSettings tick = tick_settings_of(world);
    vehicles_begin_tick(&world->vehicles, &world->graph, &world->ids, &tick, jobs);
}

static void plan_islands(carom_world *world, carom_jobs *jobs)
{
    solver_plan(&world->solver, &world->bodies, &world->contacts, &world->joints, tick_settings_of(world),
                jobs_workers(jobs));
}

static void load_solver_bodies(carom_world *world, carom_jobs *jobs)
{
    solver_begin(&world->solver, &world->bodies, &world->contacts, &world->joints, jobs);
}

// Wheels and soft bodies act on the rigid bodies between substeps.
static void solve_substeps(carom_world *world, carom_jobs *jobs)
{
    if (!world->vehicles.rigs.count && !world->soft.awake.count) {
        solver_advance(&world->solver, world->settings.substeps, jobs);
        return;
    }
    for (uint32_t substep = 0; substep < world->settings.substeps; substep++) {
        vehicles_solve_substep(&world->vehicles, &world->solver, &world->bodies,
                               tick_duration(world) / (float)world->settings.substeps, jobs);
        if (world->soft.awake.count)
            soft_solve_substep(&world->soft, &world->solver, jobs);
        solver_advance(&world->solver, 1, jobs);
        if (world->soft.awake.count)
            soft_correct_substep(&world->soft, &world->solver);
    }
    vehicles_end_substeps(&world->vehicles, &world->solver, &world->bodies, jobs);
}

static void integrate(carom_world *world, carom_jobs *jobs)
{
    integrate_bodies(&world->solver, &world->graph, jobs);
}

static void collide_continuously(carom_world *world, carom_jobs *jobs)
{
    solve_continuous(&world->ccd, &world->graph, &world->solver.island_set, &world->narrow_phase, &world->solver.tick,
                     jobs);
    conserve(&world->conservation, &world->graph, &world->solver.island_set, &world->ccd.couplings,
             &world->solver.tick);
    array_each (const SensorEntry, entry, &world->ccd.sensor_entries)
        report_sensor_event(&world->events, &world->graph, entry->contact, entry->meeting, true);
}

static bool is_within(Dvec3 point, const Dvec3 *bounds)
{
    return gap_between_boxes(bounds[0], bounds[1], point, point) <= 0;
}

static bool is_within_speed_limit(Vec3 velocity)
{
    return fabsf(velocity.x) <= MAX_SPEED && fabsf(velocity.y) <= MAX_SPEED && fabsf(velocity.z) <= MAX_SPEED;
}

// Impacts, soft bodies, shattering and paths set velocities after the solver has clamped them. A tick must end in a
// state that can be stored and restored, so this clamps them once more, and stops a body whose velocity is NaN.
static void limit_speeds(carom_world *world)
{
    TickSettings tick = tick_settings_of(world);
    bitset_each (body, &world->bodies.changed) {
        BodyMotion *motion = &world->bodies.motions.items[body];
        if (is_within_speed_limit(motion->velocity) && is_within_speed_limit(motion->angular_velocity))
            continue;
        bool is_nan = isnan(vec3_length_squared(motion->velocity) + vec3_length_squared(motion->angular_velocity));
        motion->velocity = is_nan ? (Vec3){0} : within_speed_limit(motion->velocity);
        motion->angular_velocity = is_nan ? (Vec3){0} : within_speed_limit(motion->angular_velocity);
        body_redirected(&world->graph, body, &tick);
    }
}

static void remove_escaped(carom_world *world)
{
    bitset_each (body, &world->bodies.changed)
        if (!is_within(world->bodies.motions.items[body].center, world->settings.bounds) &&
            body_has(&world->bodies, body, BODY_DYNAMIC))
            remove_body(world, body, true);
}

// It grows again to what the next step needs.
static void drop_scratch(carom_world *world)
{
    narrow_phase_free(&world->narrow_phase);
    solver_free(&world->solver);
    ccd_phase_free(&world->ccd);
}

// The phases' scratch grew with the contacts, so it goes too.
static void shrink_after_flood(carom_world *world)
{
    if (!contacts_are_sparse(&world->contacts))
        return;
    contacts_compact(&world->contacts, &world->bodies);
    drop_scratch(world);
}

static void find_character_ground(carom_world *world, uint32_t body)
{
    CharacterScene scene = character_scene_of(world);
    carom_id upholder = soft_upholder(&world->soft, body);
    uint32_t index = upholder ? soft_find(&world->soft.state, upholder) : NONE;
    if (index == NONE) {
        update_ground_state(&scene, body, NULL);
        return;
    }
    SoftView view = soft_view_at(&world->soft.state, index);
    update_ground_state(&scene, body,
                        &(SoftGround){narrow(soft_mean_velocity(&view)), (float)view.model->def.friction,
                                      view.record->pin_count ? INFINITY : (float)view.model->mass});
}

static void finish_tick(carom_world *world, carom_jobs *jobs)
{
    (void)jobs;
    end_forces(&world->forces, &world->bodies);
    report_contact_events(&world->events, &world->graph, &world->solver.island_set, &world->ccd, &world->solver.tick);
    bitset_each (body, &world->bodies.steered)
        if (body_has(&world->bodies, body, BODY_CHARACTER) && bitset_has(&world->bodies.awake, body))
            find_character_ground(world, body);
    break_joints(world);
    vehicles_share_rest(&world->vehicles, &world->bodies);
    if (world->settings.sleep) {
        put_islands_to_sleep(&world->solver.island_set, &world->graph, world_time(world));
        soft_put_to_sleep(&world->soft, &world->graph);
    }
    shatter_bodies(world);
    limit_speeds(world);
    remove_escaped(world);
    QueryScene whole_world = query_scene_of(world, NULL);
    sense_soft_bodies(&world->soft_sensing, &whole_world, &world->soft.state, &world->events);
    shrink_after_flood(world);
}

static const struct {
    const char *name;
    void (*run)(carom_world *world, carom_jobs *jobs);
} phases[PHASE_COUNT] = {
    [PHASE_BROAD] = {"broad_phase", run_broad_phase},
    [PHASE_NARROW] = {"narrow_phase", refresh_contacts},
    [PHASE_FORCES] = {"forces", apply_forces},
    [PHASE_SOFT_CONTACT] = {"soft_contact", begin_soft_bodies},
    [PHASE_WHEELS] = {"wheels", cast_wheels},
    [PHASE_ISLANDS] = {"islands", plan_islands},
    [PHASE_PREPARE] = {"prepare", load_solver_bodies},
    [PHASE_SOLVE] = {"solve", solve_substeps},
    [PHASE_INTEGRATE] = {"integrate", integrate},
    [PHASE_CONTINUOUS] = {"continuous", collide_continuously},
    [PHASE_SOFT_CONTINUOUS] = {"soft_continuous", finish_soft_bodies},
    [PHASE_EVENTS] = {"events", finish_tick},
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
    user_data_begin_step(&world->user_data);
    double start = milliseconds_now();
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        phases[phase].run(world, request->jobs);
        double end = milliseconds_now();
        world->phase_times[phase] = (carom_stage_time){phases[phase].name, end - start};
        start = end;
    }
    stamp_new_blocks(&world->state);
    copy_events(&world->events.published, &world->events.list);
    world->events.list.count = 0;
    world->settings.tick++;
    world->settings.last_rate = 0;
    return CAROM_OK;
}

carom_status carom_world_step(carom_world *world, carom_jobs *jobs)
{
    StepRequest request = {world, jobs_acquire(jobs)};
    carom_status status = guarded(run_phases, &request, NULL);
    jobs_release(request.jobs);
    if (status != CAROM_OK) {
        forget_stamps(&world->state);
        drop_scratch(world); // half written, it would outlast a restore
    }
    return status;
}

carom_step_stats carom_world_stats(const carom_world *world)
{
    return (carom_step_stats){.awake = bitset_count(&world->bodies.awake) + soft_awake_count(&world->soft.state),
                              .contacts = bitset_count(&world->contacts.active),
                              .volume_tests = world->narrow_phase.volume_tests,
                              .stages = world->phase_times,
                              .stage_count = world->phase_times[PHASE_COUNT - 1].name ? PHASE_COUNT : 0,
                              .box_overlaps = world->broad_phase.neighbours,
                              .substeps = world->solver.counters.substeps,
                              .solver_iterations = world->solver.counters.iterations,
                              .triangle_tests =
                                  world->narrow_phase.counters.triangle_tests + world->ccd.counters.triangle_tests,
                              .toi_samples = world->narrow_phase.counters.toi_samples + world->ccd.counters.toi_samples,
                              .soft_substeps = world->soft.work.steps,
                              .soft_contact_tests = world->soft.work.pair_tests + world->soft.work.obstacle_tests};
}
