// The substeps of a tick, and its end.
#include "soft/contact/obstacles.h"
#include "soft/motion/motion.h"
#include "soft/set.h"
#include "soft/sharing.h"

static const double sleep_delay = 0.5;  // seconds
static const double still_speed = 0.01; // on average, in m/s, or of its own size a second if that is less
static const double coasting_speed = 1e-4;
static const double tremor = 6; // how many times faster any one point may move

static Dmat3 widen_matrix(Mat3 matrix)
{
    return (Dmat3){widen(matrix.x), widen(matrix.y), widen(matrix.z)};
}

void soft_obstacle_load(SoftObstacle *obstacle, const CoupledBody *body)
{
    obstacle->center = body->center;
    obstacle->rotation = dquat_unit(widen_rotation(body->rotation));
    obstacle->axes = dmat3_from_rotation(obstacle->rotation);
    obstacle->velocity = obstacle->start_velocity = widen(body->velocity);
    obstacle->spin = obstacle->start_spin = widen(body->angular_velocity);
    obstacle->acceleration = widen(body->acceleration);
    obstacle->inverse_mass = widen(body->inverse_mass);
    obstacle->inverse_inertia = widen_matrix(body->inverse_inertia);
    obstacle->impulse = obstacle->angular_impulse = (Dvec3){0};
    Mat3 turning = body->inverse_inertia;
    obstacle->movable =
        obstacle->dynamic && vec3_largest(body->inverse_mass) + turning.x.x + turning.y.y + turning.z.z > 0;
}

static void begin_groups(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    SoftSet *set = context;
    double time = set->clock.time + set->substeps_done * set->clock.substep;
    for (uint32_t i = begin; i < end; i++)
        group_begin_substep(&set->groups.items[i], &set->state, set->obstacles.items, &set->clock, time);
}

static void solve_groups(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    SoftSet *set = context;
    for (uint32_t i = begin; i < end; i++)
        group_solve_substep(&set->groups.items[i], &set->clock);
}

void soft_push(SoftSet *set, Solver *solve, carom_jobs *jobs)
{
    for (uint32_t i = 1; i < set->obstacles.count; i++) {
        CoupledBody body = solver_read_body(solve, set->obstacles.items[i].slot);
        soft_obstacle_load(&set->obstacles.items[i], &body);
    }
    jobs_for(jobs, set->group_count, 1, begin_groups, set);
    share_solver_work(set->groups.items, set->group_count, &set->order);
    jobs_for(jobs, set->group_count, 1, solve_groups, set);
    array_each (const SoftObstacle, obstacle, &set->obstacles)
        if (dvec3_length_squared(obstacle->impulse) + dvec3_length_squared(obstacle->angular_impulse) > 0)
            solver_push_body(solve, obstacle->slot, narrow(obstacle->impulse), narrow(obstacle->angular_impulse));
    set->substeps_done++;
}

// Contacts and joints may have sent a body elsewhere than the soft ones expected.
void soft_follow(SoftSet *set, const Solver *solve)
{
    bool any = false;
    array_each (SoftObstacle, obstacle, &set->obstacles) {
        if (!obstacle->movable)
            continue;
        CoupledBody body = solver_read_body(solve, obstacle->slot);
        Dquat turn = dquat_multiply(widen_rotation(body.rotation), dquat_inverse(obstacle->rotation));
        obstacle->velocity = dvec3_scale(dvec3_sub(body.center, obstacle->center), 1 / set->clock.substep);
        obstacle->spin = dvec3_scale(dquat_vector(turn), (turn.w < 0 ? -2 : 2) / set->clock.substep);
        any = true;
    }
    for (uint32_t i = 0; any && i < set->awake.count; i++)
        obstacles_mend(set->awake.items[i], set->clock.substep, NULL);
}

static bool is_finite(const SoftBody *body)
{
    double sum = 0;
    for (uint32_t i = 0; i < 2 * body->model->node_count; i++)
        sum += dvec3_length_squared(body->view.nodes[i]);
    return isfinite(sum);
}

static bool has_restless_obstacle(const SoftSet *set, const SoftBody *body)
{
    bool restless = false;
    array_each (const SoftNeighbour, neighbour, &body->neighbours)
        restless |= set->obstacles.items[neighbour->obstacle].restless;
    array_each (const SoftTie, tie, &body->ties)
        restless |= tie->obstacle->restless;
    return restless;
}

// Whether nothing would slow it: it drifts free, or it is springs, which have no damping of their own.
static bool is_coasting(const SoftBody *body)
{
    return !body->contacts.count && !body->accompanied && (!body->ties.count || body->model->kind == SOFT_SPRINGS);
}

static void time_stillness(SoftBody *body, double duration)
{
    double speed = is_coasting(body) ? coasting_speed : still_speed;
    double farthest = 0, total = 0, limit = speed * mind(body->model->size, 1) * duration;
    for (uint32_t i = 0; i < body->model->point_count; i++) {
        double squared = dvec3_length_squared(dvec3_sub(body->view.points[i], body->start.items[i]));
        farthest = maxd(farthest, squared);
        total += squared;
    }
    double stir = maxd(farthest / (tremor * tremor), total / body->model->point_count);
    SoftRecord *record = body->view.record;
    record->sleep_time = stir > limit * limit || body->pulls.count ? 0 : record->sleep_time + duration;
}

// Bodies that are near each other sleep together, or one would wake the other at once.
static void fall_asleep(SoftSet *set)
{
    soft_part_all(set);
    array_each (const SoftMeeting, meeting, &set->meetings)
        soft_join(set, meeting->a->index, meeting->b->index);
    for (uint32_t i = 0; i < set->awake.count; i++)
        set->awake.items[i]->view.record->asleep = true;
    for (uint32_t i = 0; i < set->awake.count; i++) {
        const SoftBody *body = set->awake.items[i];
        if (body->view.record->sleep_time < sleep_delay || has_restless_obstacle(set, body))
            set->state.records.items[soft_first_of(set, body->index)].asleep = false;
    }
    for (uint32_t i = 0; i < set->awake.count; i++) {
        const SoftBody *body = set->awake.items[i];
        body->view.record->asleep = set->state.records.items[soft_first_of(set, body->index)].asleep;
        if (body->view.record->asleep)
            memset(body->view.velocities, 0, body->model->node_count * sizeof *body->view.velocities);
    }
}

static void add_work(SoftWork *total, const SoftWork *work)
{
    total->steps += work->steps;
    total->solver_work += work->solver_work;
    total->pair_tests += work->pair_tests;
    total->obstacle_tests += work->obstacle_tests;
    total->contacts += work->contacts;
}

void soft_finish(SoftSet *set, bool may_sleep)
{
    for (uint32_t i = 0; i < set->awake.count; i++) {
        SoftBody *body = set->awake.items[i];
        body->unstable |= !is_finite(body);
        dampen(body, &set->clock);
        motion_take_up_slack(body, set->clock.duration);
        soft_follow_nodes(&body->view);
    }
    impacts_resolve(&set->impacts, set->meetings.items, set->meetings.count, &set->pairs, &set->clock);
    for (uint32_t i = 0; i < set->awake.count; i++) {
        soft_enclose(&set->awake.items[i]->view);
        time_stillness(set->awake.items[i], set->clock.duration);
        note_pair_budget(set->awake.items[i]);
        add_work(&set->work, &set->awake.items[i]->work);
    }
    if (may_sleep)
        fall_asleep(set);
}

void soft_free_scratch(SoftSet *set)
{
    array_each (SoftReport, report, &set->reports) {
        array_free(&report->velocities);
        array_free(&report->pins);
    }
    array_free(&set->reports);
    array_each (SoftBody, body, &set->bodies)
        soft_body_free(body);
    array_each (SoftGroup, group, &set->groups)
        group_free(group);
    array_free(&set->bodies);
    array_free(&set->awake);
    array_free(&set->meetings);
    box_tree_free(&set->sleepers);
    array_free(&set->order);
    array_free(&set->parents);
    array_free(&set->obstacles);
    array_free(&set->obstacle_places);
    array_free(&set->pairs);
    array_free(&set->partings);
    array_free(&set->groups);
    tangle_finder_free(&set->tangles);
    impact_solver_free(&set->impacts);
}
