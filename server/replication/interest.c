#include "server/replication/interest.h"

#include <math.h>

#include "base/random.h"
#include "carom/joint.h"
#include "protocol/base/id_set.h"
#include "simulation/state/removal.h"

// In radii from the centre. A thing enters before it is within the radius, so that it is there in time, and leaves
// farther out, so that it does not flicker at the edge. A centre that has gone the first margin needs a new survey.
#define ENTRY_DISTANCE 1.15
#define EXIT_DISTANCE 1.3
#define MAX_CENTER_TRAVEL (ENTRY_DISTANCE - 1)

// In radii. A moving thing is far beyond the first, and stays so down to the second.
#define FAR_DISTANCE 0.55
#define NEAR_DISTANCE 0.5

// While anything moves, the seconds between glances at what moves nearby, which is how late a very fast thing may
// enter; and between surveys, which also find what has come and fallen asleep between two glances.
static const double GLANCE_PERIOD = 0.2, SURVEY_PERIOD = 3;

// Each wait for those is cut by a random share of up to this, so that views which began together drift apart.
static const double MAX_JITTER = 0.3;

// A survey costs about as much as judging each known thing, and this many more.
enum { SURVEY_OVERHEAD = 64 };

static void include_attachments(const Simulation *simulation, IdList *ids)
{
    const size_t *counts = simulation->entities.counts;
    for (size_t i = 0, count = ids->count; (counts[CAROM_KIND_JOINT] || counts[CAROM_KIND_SOFT]) && i < count; i++) {
        if (carom_world_kind(simulation->physics, ids->items[i]) != CAROM_KIND_BODY)
            continue;
        IdList attachments = attachments_of(simulation, ids->items[i]);
        array_each (const carom_id, id, &attachments)
            array_push(ids, *id);
        array_free(&attachments);
    }
    id_set_sort(ids);
}

static void append_ids(IdList *ids, const IdList *more)
{
    array_each (const carom_id, id, more)
        array_push(ids, *id);
}

Stirred stirred_by(const Simulation *simulation, const Outcome *outcome)
{
    Stirred stirred = {0};
    append_ids(&stirred.things, &outcome->teleported);
    array_each (const Notice, notice, &outcome->notices) {
        if (notice->type == NOTICE_ADDED || notice->type == NOTICE_REMOVED || notice->changes_sight)
            append_ids(&stirred.things, &notice->ids);
        if (notice->changes_needs)
            append_ids(&stirred.restated, &notice->ids);
        if (notice->type >= NOTICE_JOINED && notice->type <= NOTICE_KICKED)
            append_ids(&stirred.players, &notice->ids);
    }
    append_ids(&stirred.things, &stirred.restated);
    include_attachments(simulation, &stirred.things);
    include_attachments(simulation, &stirred.restated);
    id_set_sort(&stirred.players);
    return stirred;
}

void stirred_free(Stirred *stirred)
{
    array_free(&stirred->things);
    array_free(&stirred->restated);
    array_free(&stirred->players);
}

void interest_change_free(InterestChange *change)
{
    array_free(&change->left);
    array_free(&change->entered);
}

void interest_free(Interest *interest)
{
    array_free(&interest->known);
    array_free(&interest->far);
    array_free(&interest->moved);
    array_free(&interest->near);
}

void interest_aim(Interest *interest, Actor actor, View view)
{
    if (actor.client != interest->actor.client || view.radius != interest->view.radius ||
        view.follow != interest->view.follow || view.has_position != interest->view.has_position)
        interest->survey_at = 0;
    interest->actor = actor;
    interest->view = view;
}

static double distance_between(carom_vector a, carom_vector b)
{
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
}

bool interest_reaches(const Interest *interest, carom_vector point)
{
    return interest->radius == INFINITY ||
           (interest->has_center && distance_between(point, interest->center) <= EXIT_DISTANCE * interest->radius);
}

// A view that the scene imposes follows the player's body, whatever the viewer asks. Any other stays where it was if
// its body goes, or is hidden.
static void find_center(Interest *interest, const Sight *sight)
{
    const View *view = &interest->view;
    bool is_imposed = sight->reach < INFINITY;
    interest->radius = fmin(view->radius > 0 ? view->radius : INFINITY, sight->reach / VIEW_LIMIT);
    carom_id followed = is_imposed || !(view->follow || view->has_position)
                            ? avatar_of(sight->simulation, sight->player)
                            : view->follow;
    carom_body_state state;
    bool follows =
        carom_body_get(sight->simulation->physics, followed, &state) == CAROM_OK && sight_allows(sight, followed);
    interest->followed = follows ? followed : 0;
    interest->has_center = follows || !is_imposed;
    interest->center = follows ? state.pose.position : view->has_position ? view->position : interest->center;
}

static void move_center(Interest *interest, const MotionLog *log)
{
    const Motion *motion = motion_log_find(log, interest->followed, 0);
    if (motion)
        interest->center = motion->state.pose.position;
    else if (!interest->followed && interest->view.has_position)
        interest->center = interest->view.position;
}

static bool is_near_enough(const Interest *interest, carom_id id, double distance)
{
    return distance <= ENTRY_DISTANCE * interest->radius ||
           (distance <= EXIT_DISTANCE * interest->radius && id_set_has(&interest->known, id));
}

// Of the candidates, adds the joints whose bodies are both wanted.
static void want_joints(const Simulation *simulation, const IdList *candidates, IdList *wanted)
{
    IdList joints = {0};
    array_each (const carom_id, id, candidates) {
        carom_joint_def def;
        if (carom_world_kind(simulation->physics, *id) == CAROM_KIND_JOINT &&
            carom_joint_definition(simulation->physics, *id, &def) == CAROM_OK && id_set_has(wanted, def.a) &&
            (!def.b || id_set_has(wanted, def.b)))
            array_push(&joints, *id);
    }
    id_set_unite(wanted, &joints);
    array_free(&joints);
}

typedef ARRAY(carom_nearby) NearbyThings;

static NearbyThings find_nearby(const Interest *interest, const Simulation *simulation, bool only_moving)
{
    NearbyThings near = {0};
    double radius = EXIT_DISTANCE * interest->radius;
    size_t count = interest->has_center ? 2 * (size_t)interest->known.count + SURVEY_OVERHEAD : 0;
    while (count > near.capacity) {
        array_reserve(&near, count);
        if (carom_world_nearby(simulation->physics, interest->center, radius, only_moving, near.items, near.capacity,
                               &count, NULL) == CAROM_ERROR_MEMORY)
            heap_exhausted();
    }
    near.count = (uint32_t)count;
    return near;
}

// Finds which moving things are far, and adds those that have come near enough to the candidates.
static void glance(Interest *interest, const Simulation *simulation, IdList *candidates)
{
    IdList strangers = {0}, far = {0};
    NearbyThings near = find_nearby(interest, simulation, true);
    array_each (const carom_nearby, each, &near) {
        if (each->distance <= ENTRY_DISTANCE * interest->radius && !id_set_has(&interest->known, each->id))
            array_push(&strangers, each->id);
        if (each->distance > (id_set_has(&interest->far, each->id) ? NEAR_DISTANCE : FAR_DISTANCE) * interest->radius)
            array_push(&far, each->id);
    }
    id_set_sort(&far);
    array_free(&interest->far);
    interest->far = far;
    if (strangers.count)
        include_attachments(simulation, &strangers);
    id_set_unite(candidates, &strangers);
    array_free(&strangers);
    array_free(&near);
}

// All that it should know of, found from scratch.
static IdList survey(const Interest *interest, const Sight *sight)
{
    const Simulation *simulation = sight->simulation;
    if (interest->radius == INFINITY)
        return sight_list(sight);
    IdList wanted = {0};
    NearbyThings near = find_nearby(interest, simulation, false);
    array_each (const carom_nearby, each, &near)
        if (is_near_enough(interest, each->id, each->distance) && sight_allows(sight, each->id))
            array_push(&wanted, each->id);
    array_free(&near);
    id_set_sort(&wanted);
    if (simulation->entities.counts[CAROM_KIND_JOINT]) {
        IdList candidates = id_set_difference(&wanted, &(IdList){0});
        include_attachments(simulation, &candidates);
        want_joints(simulation, &candidates, &wanted);
        array_free(&candidates);
    }
    return wanted;
}

// The same, if only the candidates can have changed.
static IdList reconsider(const Interest *interest, const Sight *sight, const IdList *candidates)
{
    const carom_world *physics = sight->simulation->physics;
    IdList wanted = id_set_difference(&interest->known, candidates), passed = {0};
    array_each (const carom_id, id, candidates) {
        double distance = carom_world_distance(physics, *id, interest->center);
        if (interest->has_center && distance < INFINITY && is_near_enough(interest, *id, distance) &&
            sight_allows(sight, *id))
            array_push(&passed, *id);
    }
    id_set_unite(&wanted, &passed);
    array_free(&passed);
    want_joints(sight->simulation, candidates, &wanted);
    return wanted;
}

// Lists those of the ids that have moved since the stamp, and returns those of them that may now be too far.
static IdList read_motion(Interest *interest, const Simulation *simulation, const MotionLog *log, const IdList *ids,
                          uint64_t since)
{
    IdList strays = {0};
    for (size_t i = 0; i < ids->count && since != log->stamp; i++) {
        const Motion *motion = motion_log_find(log, ids->items[i], since);
        if (!motion)
            continue;
        array_push(&interest->moved, ids->items[i]);
        if (!interest_reaches(interest, motion->state.pose.position))
            array_push(&strays, ids->items[i]);
    }
    if (strays.count)
        include_attachments(simulation, &strays);
    return strays;
}

static void choose_near(Interest *interest)
{
    interest->near.count = 0;
    id_set_unite(&interest->near, &interest->moved);
    id_set_subtract(&interest->near, &interest->far);
    interest->has_far_motion = interest->near.count < interest->moved.count;
}

static void take_wanted(Interest *interest, IdList wanted, const IdList *restated, InterestChange *change)
{
    IdList kept = id_set_difference(&wanted, restated);
    change->left = id_set_difference(&interest->known, &kept);
    id_set_subtract(&interest->known, &change->left);
    change->entered = id_set_difference(&wanted, &interest->known);
    id_set_subtract(&interest->moved, &change->left);
    id_set_subtract(&interest->near, &change->left);
    array_free(&kept);
    array_free(&interest->known);
    interest->known = wanted;
}

static double jittered(Interest *interest, double amount)
{
    return amount * random_between(&interest->seed, 1 - MAX_JITTER, 1);
}

// Returns the things that it should judge again.
static IdList follow_motion(Interest *interest, const Simulation *simulation, const MotionLog *log, MotionScope scope,
                            double now)
{
    interest->moved.count = 0;
    if (scope == FOLLOW_NOTHING)
        return (IdList){0};
    IdList candidates = scope == FOLLOW_NEAR
                            ? read_motion(interest, simulation, log, &interest->near, interest->near_stamp)
                            : read_motion(interest, simulation, log, &interest->known, interest->read_stamp);
    interest->near_stamp = log->stamp;
    if (scope == FOLLOW_NEAR)
        return candidates;
    interest->read_stamp = log->stamp;
    if (interest->radius == INFINITY) {
        interest->far.count = 0;
    } else if (log->stamp != interest->glance_stamp && now >= interest->glance_at) {
        glance(interest, simulation, &candidates);
        interest->glance_stamp = log->stamp;
        interest->glance_at = now + jittered(interest, GLANCE_PERIOD);
    }
    choose_near(interest);
    return candidates;
}

InterestChange interest_update(Interest *interest, const Simulation *simulation, const Stirred *stirred,
                               const MotionLog *log, MotionScope scope, double now)
{
    InterestChange change = {0};
    move_center(interest, log);
    IdList candidates = follow_motion(interest, simulation, log, scope, now);
    id_set_unite(&candidates, &stirred->things);
    bool may_have_strangers =
        scope == FOLLOW_ALL && interest->radius < INFINITY && log->stamp != interest->survey_stamp;
    bool is_due = interest->survey_at == 0 || id_set_has(&stirred->players, interest->actor.client) ||
                  (may_have_strangers && now >= interest->survey_at);
    bool has_travelled = distance_between(interest->center, interest->surveyed_from) > interest->free_travel;
    if (!is_due && !has_travelled && !candidates.count)
        return change;

    Sight sight = sight_of(simulation, interest->actor);
    carom_id followed = interest->followed;
    find_center(interest, &sight);
    bool surveys = is_due || has_travelled || (interest->radius < INFINITY && followed != interest->followed) ||
                   candidates.count > interest->known.count + SURVEY_OVERHEAD;
    take_wanted(interest, surveys ? survey(interest, &sight) : reconsider(interest, &sight, &candidates),
                &stirred->restated, &change);
    if (surveys) {
        interest->surveyed_from = interest->center;
        interest->survey_stamp = interest->read_stamp;
        interest->survey_at = now + jittered(interest, SURVEY_PERIOD);
        interest->free_travel = jittered(interest, MAX_CENTER_TRAVEL * interest->radius);
    }
    array_free(&candidates);
    return change;
}
