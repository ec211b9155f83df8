// The substeps of a tick, and its end.
#include "soft/contact/obstacles.h"
#include "soft/motion/motion.h"
#include "soft/set.h"
#include "soft/sharing.h"
#include "soft/tuning.h"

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
    obstacle->angular_velocity = obstacle->start_angular_velocity = widen(body->angular_velocity);
    obstacle->acceleration = widen(body->acceleration);
    obstacle->inverse_mass = widen(body->inverse_mass);
    obstacle->inverse_inertia = widen_matrix(body->inverse_inertia);
    obstacle->impulse = obstacle->angular_impulse = (Dvec3){0};
    Mat3 turning = body->inverse_inertia;
    obstacle->movable =
        obstacle->dynamic && vec3_largest(body->inverse_mass) + turning.x.x + turning.y.y + turning.z.z > 0;
}

static void begin_islands(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    SoftSet *set = context;
    double time = set->tick.time + set->substeps_done * set->tick.substep;
    for (uint32_t i = begin; i < end; i++)
        soft_island_begin_substep(&set->islands.items[i], &set->state, set->obstacles.items, &set->tick, time);
}

static void solve_islands(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    SoftSet *set = context;
    for (uint32_t i = begin; i < end; i++)
        soft_island_solve_substep(&set->islands.items[i], &set->tick);
}

void soft_solve_substep(SoftSet *set, Solver *solver, carom_jobs *jobs)
{
    assert(set->awake.count > 0 && set->island_count > 0);
    for (uint32_t i = 1; i < set->obstacles.count; i++) {
        CoupledBody body = solver_read_body(solver, set->obstacles.items[i].slot);
        soft_obstacle_load(&set->obstacles.items[i], &body);
    }
    jobs_for(jobs, set->island_count, 1, begin_islands, set);
    share_solver_work(set->islands.items, set->island_count, &set->order);
    jobs_for(jobs, set->island_count, 1, solve_islands, set);
    array_each (const SoftObstacle, obstacle, &set->obstacles)
        if (dvec3_length_squared(obstacle->impulse) + dvec3_length_squared(obstacle->angular_impulse) > 0)
            solver_push_body(solver, obstacle->slot, narrow(obstacle->impulse), narrow(obstacle->angular_impulse));
    set->substeps_done++;
}

// Contacts and joints may have sent a rigid body elsewhere than the soft bodies expected. Its velocity is replaced by
// the one that gives its true motion, and the contacts are projected again with that.
void soft_correct_substep(SoftSet *set, const Solver *solver)
{
    assert(set->substeps_done > 0);
    bool any = false;
    array_each (SoftObstacle, obstacle, &set->obstacles) {
        if (!obstacle->movable)
            continue;
        CoupledBody body = solver_read_body(solver, obstacle->slot);
        Dquat turn = dquat_multiply(widen_rotation(body.rotation), dquat_inverse(obstacle->rotation));
        obstacle->velocity = dvec3_scale(dvec3_sub(body.center, obstacle->center), 1 / set->tick.substep);
        obstacle->angular_velocity = dvec3_scale(dquat_vector(turn), (turn.w < 0 ? -2 : 2) / set->tick.substep);
        any = true;
    }
    for (uint32_t i = 0; any && i < set->awake.count; i++)
        obstacles_project(set->awake.items[i], set->tick.substep, NULL);
}

static bool is_finite(const SoftBody *body)
{
    double sum = 0;
    for (uint32_t i = 0; i < 2 * body->model->node_count; i++)
        sum += dvec3_length_squared(body->view.nodes[i]);
    return isfinite(sum);
}

static bool has_moving_obstacle(const SoftSet *set, const SoftBody *body)
{
    bool moving = false;
    array_each (const SoftNeighbour, neighbour, &body->neighbours)
        moving |= set->obstacles.items[neighbour->obstacle].moving;
    array_each (const Attachment, attachment, &body->attachments)
        moving |= attachment->obstacle->moving;
    return moving;
}

// Whether nothing would slow the body: it drifts free, or it is springs, which have no internal damping.
static bool is_coasting(const SoftBody *body)
{
    return !body->contacts.count && !body->near_soft_body &&
           (!body->attachments.count || body->model->kind == SOFT_SPRINGS);
}

static void update_sleep_time(SoftBody *body, double duration)
{
    assert(body->start.count == body->model->point_count);
    assert(body->model->size > 0);
    double speed = is_coasting(body) ? COASTING_SLEEP_SPEED : SOFT_SLEEP_SPEED;
    double farthest = 0, total = 0, limit = speed * mind(body->model->size, 1) * duration;
    for (uint32_t i = 0; i < body->model->point_count; i++) {
        double squared = dvec3_length_squared(dvec3_sub(body->view.points[i], body->start.items[i]));
        farthest = maxd(farthest, squared);
        total += squared;
    }
    double squared_motion =
        maxd(farthest / (MAX_POINT_SPEED_RATIO * MAX_POINT_SPEED_RATIO), total / body->model->point_count);
    SoftRecord *record = body->view.record;
    record->sleep_time = squared_motion > limit * limit || body->grabs.count ? 0 : record->sleep_time + duration;
}

// Bodies that are near each other sleep together, or one would wake the other at once.
void soft_fall_asleep(SoftSet *set)
{
    soft_sets_reset(set);
    array_each (const SoftBodyPair, body_pair, &set->body_pairs)
        soft_sets_unite(set, body_pair->a->index, body_pair->b->index);
    for (uint32_t i = 0; i < set->awake.count; i++)
        set->awake.items[i]->view.record->asleep = true;
    for (uint32_t i = 0; i < set->awake.count; i++) {
        const SoftBody *body = set->awake.items[i];
        if (body->view.record->sleep_time < SOFT_SLEEP_TIME || has_moving_obstacle(set, body))
            set->state.records.items[soft_sets_find(set, body->index)].asleep = false;
    }
    for (uint32_t i = 0; i < set->awake.count; i++) {
        const SoftBody *body = set->awake.items[i];
        body->view.record->asleep = set->state.records.items[soft_sets_find(set, body->index)].asleep;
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

// A body that its pins have flung past the range of a valid state could not be restored from a snapshot.
static bool is_within_range(const SoftState *state, const SoftRecord *record)
{
    for (uint32_t i = 0; i < record->vector_count; i++)
        if (!(dvec3_length_squared(state->vectors.items[record->first_vector + i]) <= MAX_SOFT_VALUE * MAX_SOFT_VALUE))
            return false;
    return true;
}

void soft_finish(SoftSet *set)
{
    assert(set->substeps_done > 0);
    for (uint32_t i = 0; i < set->awake.count; i++) {
        SoftBody *body = set->awake.items[i];
        body->unstable |= !is_finite(body);
        apply_damping(body, &set->tick);
        motion_take_up_slack(body, set->tick.duration);
        soft_update_points(&body->view);
    }
    impacts_resolve(&set->impacts, set->body_pairs.items, set->body_pairs.count, &set->pairs, &set->tick);
    for (uint32_t i = 0; i < set->awake.count; i++) {
        set->awake.items[i]->unstable |= !is_within_range(&set->state, set->awake.items[i]->view.record);
        soft_update_box(&set->awake.items[i]->view);
        update_sleep_time(set->awake.items[i], set->tick.duration);
        note_pair_budget(set->awake.items[i]);
        add_work(&set->work, &set->awake.items[i]->work);
    }
}

void soft_free_scratch(SoftSet *set)
{
    array_each (SoftDefinitionArrays, arrays, &set->definition_arrays) {
        array_free(&arrays->velocities);
        array_free(&arrays->pins);
    }
    array_free(&set->definition_arrays);
    array_each (SoftBody, body, &set->bodies)
        soft_body_free(body);
    array_each (SoftIsland, island, &set->islands)
        soft_island_free(island);
    array_free(&set->bodies);
    array_free(&set->awake);
    array_free(&set->body_pairs);
    box_tree_free(&set->sleepers);
    array_free(&set->order);
    array_free(&set->parents);
    array_free(&set->obstacles);
    array_free(&set->obstacle_indices);
    array_free(&set->pairs);
    array_free(&set->untangling_contacts);
    array_free(&set->islands);
    set->island_count = 0;
    tangle_finder_free(&set->tangles);
    impact_solver_free(&set->impacts);
}
