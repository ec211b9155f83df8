#include "collision/contacts/narrow_phase.h"

#include "collision/contacts/body_pair.h"

// A group's pairs of boxes fill the lanes of the wide kernel, and still fit the nearest cache.
enum { WORDS_A_JOB = 4, GROUP_SIZE = 128 };

// A thread should get this many jobs, for their costs to even out. The second is a job's share of the contacts that are
// due, where those are listed first: a pair of convex shapes counts as one, and any other as the third.
enum { JOBS_A_WORKER = 8, DUE_A_JOB = 32, CONCAVE_COST = 8 };

typedef struct {
    NarrowPhase *phase;
    const ContactUpdate *update;
} ContactJob;

// If the number of manifolds is unchanged, they are overwritten in place. Otherwise that waits for gather_changes.
static void replace_manifolds(const ContactUpdate *update, Contact *contact, Vec3 offset, ContactUpdater *updater,
                              ContactChange *change)
{
    Manifold *stored = update->contacts->manifolds.items;
    uint32_t count = updater->collide.local_manifolds.count, before = 0;
    manifolds_each (at, update->contacts, contact)
        before++;
    array_reserve(&updater->manifolds, updater->manifolds.count + count);
    Manifold *built = updater->manifolds.items + updater->manifolds.count;
    if (count)
        build_manifolds(update, contact, &updater->collide.local_manifolds, offset, built);
    if (count != before) {
        change->what |= CHANGE_MANIFOLDS;
        change->first_manifold = updater->manifolds.count;
        change->manifold_count = count;
        updater->manifolds.count += count;
        return;
    }
    contact->points = count == 1 ? (uint16_t)built->count : 0;
    manifolds_each (at, update->contacts, contact) {
        built->next = stored[at].next;
        stored[at] = *built++;
    }
}

// Returns how far the bodies may move before one could enter or leave a sensor of the other.
static float sense(const ContactUpdate *update, const Contact *contact, Meeting meeting, float reach,
                   ContactUpdater *updater, ContactChange *change)
{
    if (!bodies_meet_so(update->bodies, contact->a, contact->b, meeting))
        return FLT_MAX;
    ShapePair shapes = shapes_of(update->bodies, contact->a, contact->b);
    float distance = body_distance((BodyPair){update->bodies, contact->a, contact->b}, meeting, &shapes,
                                   reach + shapes.b->margin, &updater->collide);
    if ((distance <= 0) != !!(contact->flags & meeting))
        change->what |= meeting == MEET_SENSOR_A ? CHANGE_SENSED_BY_A : CHANGE_SENSED_BY_B;
    return fabsf(distance);
}

static void refresh_contact(const ContactUpdate *update, Contact *contact, float reach, const BoxContact *boxes,
                            ContactUpdater *updater, ContactChange *change)
{
    const BodyAdjacency *adjacency = update->bodies->adjacency.items;
    if (!aabb_overlaps(adjacency[contact->a].box, adjacency[contact->b].box)) {
        change->what = CHANGE_PARTED;
        return;
    }
    updater->collide.local_manifolds.count = 0;
    float sensing_bound = FLT_MAX;
    if (contact->flags & CONTACT_SENSES) {
        sensing_bound = sense(update, contact, MEET_SENSOR_A, reach, updater, change);
        sensing_bound = minf(sensing_bound, sense(update, contact, MEET_SENSOR_B, reach, updater, change));
    }
    if (contact->flags & CONTACT_SENSOR) {
        contact->motion_bound = sensing_bound;
        return;
    }
    TestBudget budget = {.allowed = update->allowances && spends_budget(contact) ? update->allowances[change->contact]
                                                                                 : UINT32_MAX};
    if (budget.allowed == 0)
        return;
    Vec3 offset = {0};
    if (contact->flags & CONTACT_JOINED)
        contact->motion_bound = body_traits_of(update->bodies, contact->b)->radius;
    else if (collide_speculative(update, contact, reach, boxes, &budget, &updater->collide, &offset))
        change->what |= CHANGE_NEEDS_CCD;
    contact->motion_bound = minf(contact->motion_bound, sensing_bound);
    updater->volume_tests += budget.spent;
    if (spends_budget(contact))
        contact->demand = demand_after(budget);
    if (updater->collide.local_manifolds.count || contact->first_manifold != NONE)
        replace_manifolds(update, contact, offset, updater, change);
}

// A sleeper is woken by an awake dynamic body, or by a kinematic one that moves.
static bool disturbs_sleeper(const BodySet *bodies, const Contact *contact)
{
    bool a_awake = bitset_has(&bodies->awake, contact->a);
    if (a_awake == bitset_has(&bodies->awake, contact->b))
        return false;
    uint32_t awake = a_awake ? contact->a : contact->b;
    return body_has(bodies, contact->a ^ contact->b ^ awake, BODY_DYNAMIC) &&
           (body_has(bodies, awake, BODY_DYNAMIC) || is_moving(&bodies->motions.items[awake]));
}

// How far a pair's surfaces may move against each other in the coming tick.
static float reach_of(const BodySet *bodies, const Contact *contact)
{
    const BodyTravel *a = &bodies->travels.items[contact->a], *b = &bodies->travels.items[contact->b];
    return vec3_distance(a->ahead, b->ahead) + a->angular_ahead + b->angular_ahead;
}

static void update_contact(const ContactUpdate *update, uint32_t index, const BoxContact *boxes,
                           ContactUpdater *updater)
{
    assert(bitset_has(&update->contacts->awake, index));
    Contact *contact = &update->contacts->pairs.items[index];
    ContactChange change = {.contact = index};
    refresh_contact(update, contact, reach_of(update->bodies, contact), boxes, updater, &change);
    bool touches = change.what & CHANGE_MANIFOLDS ? change.manifold_count > 0 : contact->first_manifold != NONE;
    if (touches && disturbs_sleeper(update->bodies, contact))
        change.what |= CHANGE_WAKES;
    if (change.what)
        array_push(&updater->changes, change);
}

// The bodies of 64 contacts lie all over memory, so they are prefetched together. Unless this is inlined, GCC takes it
// for a function with no effect, and drops the call.
static inline __attribute__((always_inline)) void prefetch_contacts(const ContactUpdate *update, const Contact *pairs,
                                                                    uint64_t due)
{
    const BodySet *bodies = update->bodies;
    for (; due; due &= due - 1) {
        const Contact *contact = &pairs[__builtin_ctzll(due)];
        for (int side = 0; side < 2; side++) {
            uint32_t body = side ? contact->b : contact->a;
            __builtin_prefetch(&bodies->adjacency.items[body]);
            __builtin_prefetch(&bodies->motions.items[body]);
            __builtin_prefetch(&bodies->traits.items[body]);
            __builtin_prefetch(&bodies->assets.items[body]);
        }
        for (size_t at = 0; contact->first_manifold != NONE && at < sizeof(Manifold); at += 64)
            __builtin_prefetch((const char *)&update->contacts->manifolds.items[contact->first_manifold] + at, 1);
    }
}

static void update_group(const ContactUpdate *update, const uint32_t *due, uint32_t count, ContactUpdater *updater)
{
    assert(count <= GROUP_SIZE);
    BoxPair staged[GROUP_SIZE];
    BoxContact found[GROUP_SIZE];
    const BoxContact *boxes[GROUP_SIZE];
    uint32_t staged_count = 0;
    for (uint32_t i = 0; i < count; i++)
        boxes[i] = stage_speculative(update, &update->contacts->pairs.items[due[i]], &staged[staged_count])
                       ? &found[staged_count++]
                       : NULL;
    update->collide_boxes(staged, found, staged_count);
    for (uint32_t i = 0; i < count; i++)
        update_contact(update, due[i], boxes[i], updater);
}

static void update_words(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const ContactJob *job = context;
    const ContactUpdate *update = job->update;
    const Bitset *awake = &update->contacts->awake;
    uint32_t group[GROUP_SIZE], count = 0;
    for (uint32_t word = begin; (word = bitset_next_word(awake, word, end)) < end; word++) {
        Contact *pairs = update->contacts->pairs.items + (size_t)word * 64;
        uint64_t due = awake->items[word] & update->use_motion_bound(pairs, update->bodies->travels.items);
        prefetch_contacts(update, pairs, due);
        for (; due; due &= due - 1)
            group[count++] = word * 64 + (uint32_t)__builtin_ctzll(due);
        if (count > GROUP_SIZE - 64) {
            update_group(update, group, count, &job->phase->updaters.items[worker]);
            count = 0;
        }
    }
    update_group(update, group, count, &job->phase->updaters.items[worker]);
}

static void update_due(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const ContactJob *job = context;
    for (; begin < end; begin += GROUP_SIZE)
        update_group(job->update, job->phase->due.items + begin, minu(end - begin, GROUP_SIZE),
                     &job->phase->updaters.items[worker]);
}

// Few contacts may still be much work, as when compounds lie on a mesh. They are then shared out one by one.
static void update_few(ContactJob *job, carom_jobs *jobs)
{
    const ContactUpdate *update = job->update;
    IndexArray *listed = &job->phase->due;
    uint32_t cost = 1;
    listed->count = 0;
    for (uint32_t word = 0; word < update->contacts->awake.count; word++) {
        Contact *pairs = update->contacts->pairs.items + (size_t)word * 64;
        uint64_t due = update->contacts->awake.items[word];
        for (due &= due ? update->use_motion_bound(pairs, update->bodies->travels.items) : 0; due; due &= due - 1) {
            array_push(listed, word * 64 + (uint32_t)__builtin_ctzll(due));
            cost += pairs[__builtin_ctzll(due)].flags & CONTACT_CONCAVE ? CONCAVE_COST : 1;
        }
    }
    jobs_for(jobs, listed->count, 1 + DUE_A_JOB * listed->count / cost, update_due, job);
}

// Applies and lists the changes in the order of the contacts, whichever threads found them.
static void gather_changes(NarrowPhase *narrow_phase, ContactSet *contacts, uint32_t workers)
{
    narrow_phase->order.count = narrow_phase->changes.count = 0;
    for (uint32_t worker = 0; worker < workers; worker++)
        for (uint32_t i = 0; i < narrow_phase->updaters.items[worker].changes.count; i++)
            array_push(&narrow_phase->order, make_key(narrow_phase->updaters.items[worker].changes.items[i].contact,
                                                      i * MAX_WORKERS + worker));
    if (workers > 1)
        sort_keys(narrow_phase->order.items, narrow_phase->order.count);
    array_each (const uint64_t, key, &narrow_phase->order) {
        const ContactUpdater *updater = &narrow_phase->updaters.items[*key % MAX_WORKERS];
        ContactChange change = updater->changes.items[(uint32_t)*key / MAX_WORKERS];
        if (change.what & CHANGE_MANIFOLDS)
            contacts_set_manifolds(contacts, change.contact,
                                   change.manifold_count ? &updater->manifolds.items[change.first_manifold] : NULL,
                                   change.manifold_count);
        if (change.what != CHANGE_MANIFOLDS)
            array_push(&narrow_phase->changes, change);
    }
}

void update_contacts(NarrowPhase *narrow_phase, const ContactUpdate *update, carom_jobs *jobs)
{
    uint32_t workers = jobs_workers(jobs);
    while (narrow_phase->updaters.count < workers)
        array_add_zero(&narrow_phase->updaters);
    for (ContactUpdater *updater = narrow_phase->updaters.items; updater < narrow_phase->updaters.items + workers;
         updater++) {
        updater->volume_tests = updater->changes.count = updater->manifolds.count = 0;
        updater->collide.counters = (CollideCounters){0};
        updater->collide.collide_boxes = update->collide_boxes;
    }
    ContactJob job = {narrow_phase, update};
    if (workers > 1 && update->contacts->awake.count < WORDS_A_JOB * JOBS_A_WORKER * workers)
        update_few(&job, jobs);
    else
        jobs_for(jobs, update->contacts->awake.count, WORDS_A_JOB, update_words, &job);
    gather_changes(narrow_phase, update->contacts, workers);
    narrow_phase->volume_tests = 0;
    narrow_phase->counters = (CollideCounters){0};
    for (const ContactUpdater *updater = narrow_phase->updaters.items; updater < narrow_phase->updaters.items + workers;
         updater++) {
        narrow_phase->volume_tests += updater->volume_tests;
        narrow_phase->counters.triangle_tests += updater->collide.counters.triangle_tests;
        narrow_phase->counters.toi_samples += updater->collide.counters.toi_samples;
    }
}

void narrow_phase_free(NarrowPhase *narrow_phase)
{
    array_each (ContactUpdater, updater, &narrow_phase->updaters) {
        collide_scratch_free(&updater->collide);
        array_free(&updater->changes);
        array_free(&updater->manifolds);
    }
    array_free(&narrow_phase->updaters);
    budget_shares_free(&narrow_phase->shares);
    array_free(&narrow_phase->order);
    array_free(&narrow_phase->due);
    array_free(&narrow_phase->changes);
}
