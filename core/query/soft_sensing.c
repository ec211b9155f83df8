#include "query/soft_sensing.h"

#include "query/candidates.h"
#include "soft/set.h"
#include "soft/sharing.h"

// The work that a soft body may spend on its sensors in a tick, as a carom_work_budget counts it. That is enough to
// test each feature a few times. The world's soft bodies share the base. A pair that needs more stays as it was.
enum { SENSING_WORK_PER_POINT = 256, SENSING_WORK_BASE = 200000 };

typedef struct {
    const BodySet *bodies;
    KeyArray *sensors;
    uint64_t visits_left;
} SensorSearch;

static bool list_sensor(void *context, uint32_t body)
{
    SensorSearch *search = context;
    const BodyAdjacency *adjacency = &search->bodies->adjacency.items[body];
    if (body_has(search->bodies, body, BODY_SENSOR | BODY_SENSES) && adjacency->group && adjacency->mask & SOFT_GROUP)
        array_push(search->sensors, make_key(body_id(search->bodies, body), body));
    return --search->visits_left > 0;
}

// Returns false if too many bodies are near to go through them all.
static bool find_sensors(const QueryScene *scene, const SoftTarget *target, KeyArray *sensors)
{
    const SoftRecord *record = target->view.record;
    Dvec3 reach = dvec3_splat(target->view.model->radius);
    Aabb box = soft_box_in_world(dvec3_sub(record->low, reach), dvec3_add(record->high, reach));
    SensorSearch search = {
        scene->bodies, sensors,
        1 + neighbour_limit(target->view.model, scene->soft->records.count, body_count(scene->bodies))};
    sensors->count = 0;
    for (int tree = 0; tree < TREES && search.visits_left > 0; tree++)
        box_tree_visit(&scene->broad_phase->trees[tree], box, list_sensor, &search);
    sort_keys(sensors->items, sensors->count);
    return search.visits_left > 0;
}

typedef struct {
    const SoftTarget *target;
    PlacedShape sensor;
    bool inside;
} PairTest;

static bool misses(void *context, const PlacedShape *leaf)
{
    const PairTest *test = context;
    Material material = leaf->lineage.material;
    return !material.sensor || !material.group || !(material.mask & SOFT_GROUP) || !soft_overlaps(test->target, leaf);
}

static void test_pair(void *context)
{
    PairTest *test = context;
    Dvec3 center;
    double radius = soft_target_sphere(test->target, &center);
    test->inside = !visit_leaves_near(&test->sensor, center, radius, misses, test);
}

// `last` is the run of the last tick's pairs that are this body's.
static void sense_body(SoftSensing *sensing, const QueryScene *scene, const SoftTarget *target, const uint64_t *last,
                       uint32_t last_count)
{
    if (!find_sensors(scene, target, &sensing->sensors)) {
        for (uint32_t i = 0; i < last_count; i++)
            array_push(&sensing->inside, last[i]);
        return;
    }
    uint64_t work = (uint64_t)SENSING_WORK_PER_POINT * target->view.model->point_count +
                    SENSING_WORK_BASE / scene->soft->records.count;
    uint32_t at = 0;
    array_each (const uint64_t, sensor, &sensing->sensors) {
        uint64_t pair = make_key(target->view.record->id, (uint32_t)(*sensor >> 32));
        while (at < last_count && last[at] < pair)
            at++;
        PairTest test = {target, placed_body(scene->bodies, (uint32_t)*sensor), false};
        carom_work_budget budget = {.allowed = work / sensing->sensors.count};
        bool decided = work_run_within(&budget, OVERDRAFT_UNWINDS, test_pair, &test);
        if (decided ? test.inside : at < last_count && last[at] == pair)
            array_push(&sensing->inside, pair);
    }
}

// Adds an event for each of the sorted `pairs` that is not among the sorted `others`.
static void report_difference(const KeyArray *pairs, const KeyArray *others, carom_event_type type, EventLog *log)
{
    uint32_t at = 0;
    array_each (const uint64_t, pair, pairs) {
        while (at < others->count && others->items[at] < *pair)
            at++;
        if (at == others->count || others->items[at] != *pair)
            add_event(log, (carom_event){.type = type, .a = (carom_id)*pair, .b = (carom_id)(*pair >> 32)});
    }
}

void sense_soft_bodies(SoftSensing *sensing, const QueryScene *scene, SoftState *state, EventLog *log)
{
    assert(scene->soft == state);
    KeyArray *last = &state->sensed;
    sensing->inside.count = 0;
    for (uint32_t i = 0, start = 0, end = 0; i < state->records.count; i++, start = end) {
        SoftTarget target = soft_target_at(state, scene->soft_bounds, i);
        while (start < last->count && last->items[start] >> 32 < target.view.record->id)
            start++;
        for (end = start; end < last->count && last->items[end] >> 32 == target.view.record->id;)
            end++;
        sense_body(sensing, scene, &target, end > start ? &last->items[start] : NULL, end - start);
    }
    report_difference(last, &sensing->inside, CAROM_EVENT_EXIT, log);
    report_difference(&sensing->inside, last, CAROM_EVENT_ENTER, log);
    last->count = 0;
    array_each (const uint64_t, pair, &sensing->inside)
        array_push(last, *pair);
}

void soft_sensing_free(SoftSensing *sensing)
{
    array_free(&sensing->sensors);
    array_free(&sensing->inside);
}
