// Finds the new pairs of the bodies whose fat boxes changed.
//
// n boxes that all overlap make n² pairs, so the work is bounded in two passes. The first stops a body's query at
// MANY_NEIGHBOURS, which nearly all bodies stay under. The second serves the others in full, for as long as a budget
// that is linear in the number of bodies lasts. A body that goes without is "overcrowded": it is paired with the static
// and kinematic bodies near it, and asks again in the next tick. Whether a query stops does not depend on the layout of
// the trees, and neither does the budget, so the pairs depend on the state alone.
#include "base/random.h"
#include "collision/broad_phase/broad_phase.h"
#include "collision/broad_phase/tuning.h"

enum { BODIES_PER_JOB = 32 };

typedef struct {
    BroadPhase *broad_phase;
    const BodySet *bodies;
    const ContactSet *contacts;
    uint64_t tick;
} PairSearch;

// If both bodies moved, both may report the pair. merge_found_pairs removes the repeat.
static void add_pairs(const PairSearch *search, PairFinder *finder, uint32_t body)
{
    const BodySet *bodies = search->bodies;
    const BodyAdjacency *adjacency = bodies->adjacency.items;
    array_each (const uint32_t, other, &finder->near)
        if (!aabb_overlaps(adjacency[body].paired_box, adjacency[*other].paired_box) && *other != body &&
            bodies_may_meet(bodies, body, *other) && contacts_find(search->contacts, body, *other) == NONE)
            array_push(&finder->pairs, make_key(minu(body, *other), maxu(body, *other)));
}

// Two static bodies never make a pair.
static BroadPhaseTree last_tree_for(const BodySet *bodies, uint32_t body)
{
    return body_has(bodies, body, BODY_DYNAMIC | BODY_KINEMATIC) ? TREE_STATIC : TREE_KINEMATIC;
}

static bool collect_neighbours(const PairSearch *search, PairFinder *finder, uint32_t body, BroadPhaseTree first,
                               uint32_t limit)
{
    bool whole = broad_phase_collect_some(search->broad_phase, search->bodies->adjacency.items[body].box, first,
                                          last_tree_for(search->bodies, body), limit, &finder->near);
    finder->neighbours += finder->near.count;
    return whole;
}

static void pair_bodies_with_few_neighbours(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const PairSearch *search = context;
    PairFinder *finder = &search->broad_phase->finders[worker];
    for (uint32_t i = begin; i < end; i++) {
        uint32_t body = search->broad_phase->unpaired.items[i];
        if (collect_neighbours(search, finder, body, TREE_AWAKE, MANY_NEIGHBOURS))
            add_pairs(search, finder, body);
        else
            array_push(&finder->deferred, body);
    }
}

// Whether so many bodies are inside this one that it was clearly put in a heap of them.
static bool is_in_heap(const BodySet *bodies, uint32_t body, const IndexArray *near)
{
    if (!body_has(bodies, body, BODY_DYNAMIC))
        return false;
    uint32_t inside = 0;
    float inner_radius = body_traits_of(bodies, body)->inner_radius;
    for (uint32_t i = 0; i < near->count && inside <= MAX_BODIES_INSIDE; i++) {
        uint32_t other = near->items[i];
        double reach = INSIDE_DISTANCE * minf(inner_radius, body_traits_of(bodies, other)->inner_radius);
        Dvec3 between = dvec3_sub(bodies->motions.items[other].center, bodies->motions.items[body].center);
        inside += dvec3_length_squared(between) < reach * reach && bodies_may_meet(bodies, body, other);
    }
    return inside > MAX_BODIES_INSIDE;
}

// A few contacts push a heap apart as well as all would. They are drawn at random, anew in each tick.
static void sample_neighbours(const PairSearch *search, uint32_t body, IndexArray *near)
{
    assert(near->count > CONTACTS_IN_A_HEAP);
    uint32_t contacts = 0, kept = 0;
    edges_each (at, &search->contacts->edges, search->bodies->adjacency.items[body].first_contact)
        contacts++;
    uint64_t wanted = CONTACTS_IN_A_HEAP - minu(contacts, CONTACTS_IN_A_HEAP),
             threshold = UINT64_MAX / near->count * wanted;
    uint64_t seed = mix_bits(make_key((uint32_t)search->tick, body));
    array_each (const uint32_t, other, near)
        if (mix_bits(seed + *other) < threshold || !body_has(search->bodies, *other, BODY_DYNAMIC))
            near->items[kept++] = *other;
    near->count = kept;
}

// Returns whether the body got all its pairs.
static bool pair_deferred_body(const PairSearch *search, PairFinder *finder, uint32_t body, bool within_budget)
{
    if (!within_budget) {
        if (collect_neighbours(search, finder, body, TREE_KINEMATIC, MANY_NEIGHBOURS))
            add_pairs(search, finder, body);
        return false;
    }
    collect_neighbours(search, finder, body, TREE_AWAKE, UINT32_MAX);
    bool in_heap = is_in_heap(search->bodies, body, &finder->near);
    if (in_heap)
        sample_neighbours(search, body, &finder->near);
    add_pairs(search, finder, body);
    return !in_heap;
}

// Who is served first changes from tick to tick, so that none waits for ever.
static void pair_deferred_bodies(const PairSearch *search, uint32_t workers)
{
    BroadPhase *broad_phase = search->broad_phase;
    PairFinder *finder = broad_phase->finders;
    KeyArray *order = &broad_phase->deferred_order;
    order->count = 0;
    for (PairFinder *each = finder; each < finder + workers; each++) {
        array_each (const uint32_t, body, &each->deferred)
            array_push(order, make_key((uint32_t)mix_bits(make_key((uint32_t)search->tick, *body)), *body));
        each->deferred.count = 0;
    }
    sort_keys(order->items, order->count);

    uint64_t bodies = body_count(search->bodies), first_pairs = finder->pairs.count;
    uint64_t contacts = search->contacts->pairs.count - search->contacts->free_slots.count;
    uint64_t last_neighbour = finder->neighbours + NEIGHBOURS_BASE + NEIGHBOURS_PER_BODY * bodies;
    array_each (const uint64_t, key, order) {
        bool within_budget = finder->neighbours < last_neighbour &&
                             contacts + finder->pairs.count - first_pairs < CONTACTS_BASE + CONTACTS_PER_BODY * bodies;
        if (!pair_deferred_body(search, finder, (uint32_t)*key, within_budget))
            array_push(&broad_phase->overcrowded, (uint32_t)*key);
    }
}

const KeyArray *merge_found_pairs(BroadPhase *broad_phase, uint32_t workers)
{
    assert(workers >= 1 && workers <= MAX_WORKERS);
    KeyArray *pairs = &broad_phase->finders->pairs;
    for (PairFinder *finder = broad_phase->finders + 1; finder < broad_phase->finders + workers; finder++) {
        array_each (const uint64_t, key, &finder->pairs)
            array_push(pairs, *key);
        finder->pairs.count = 0;
    }
    sort_distinct_keys(pairs);
    return pairs;
}

// Moves and insertions only ever loosen a tree. The awake one is loosened all the time, so it is rebuilt less eagerly.
static void rebuild_worn_trees(BroadPhase *broad_phase)
{
    for (BroadPhaseTree kind = 0; kind < TREES; kind++) {
        BoxTree *tree = &broad_phase->trees[kind];
        if (tree->wear > (kind == TREE_AWAKE ? AWAKE_EDITS_PER_LEAF * tree->leaf_count : tree->leaf_count / 2))
            box_tree_rebuild(tree);
    }
}

const KeyArray *find_pairs(BroadPhase *broad_phase, BodySet *bodies, const ContactSet *contacts, uint64_t tick,
                           carom_jobs *jobs)
{
    KeyArray *pairs = &broad_phase->finders->pairs;
    pairs->count = broad_phase->unpaired.count = broad_phase->overcrowded.count = 0;
    broad_phase->neighbours = 0;
    bitset_each (body, &bodies->unpaired)
        array_push(&broad_phase->unpaired, body);
    if (broad_phase->unpaired.count == 0)
        return pairs;
    array_zero(&bodies->unpaired);
    rebuild_worn_trees(broad_phase);

    uint32_t workers = jobs_workers(jobs);
    PairSearch search = {broad_phase, bodies, contacts, tick};
    jobs_for(jobs, broad_phase->unpaired.count, BODIES_PER_JOB, pair_bodies_with_few_neighbours, &search);
    pair_deferred_bodies(&search, workers);
    for (PairFinder *finder = broad_phase->finders; finder < broad_phase->finders + workers; finder++) {
        broad_phase->neighbours += finder->neighbours;
        finder->neighbours = 0;
    }
    array_each (const uint32_t, body, &broad_phase->unpaired) {
        block_stamps_touch(&bodies->stamps, *body);
        bodies->adjacency.items[*body].paired_box = bodies->adjacency.items[*body].box;
    }
    array_each (const uint32_t, body, &broad_phase->overcrowded) {
        bodies->adjacency.items[*body].paired_box = aabb_empty();
        bitset_add(&bodies->unpaired, *body);
    }
    return merge_found_pairs(broad_phase, workers);
}
