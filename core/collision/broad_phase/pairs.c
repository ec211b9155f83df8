// Turning the boxes that changed into new pairs.
#include "base/random.h"
#include "collision/broad_phase/broad_phase.h"

// Thousands of bodies put in one spot would make millions of pairs. A body with more than CROWD others sunk into it
// keeps only a few contacts with its like, drawn anew each tick, until the crowd has spread.
enum { MANY_NEIGHBOURS = 64, CROWD = 12, CONTACTS_IN_A_CROWD = 16, BODIES_A_JOB = 32 };

typedef struct {
    BroadPhase *phase;
    const BodySet *bodies;
    const ContactSet *contacts;
    uint64_t tick;
} PairSearch;

static bool is_crowded(const BodySet *bodies, uint32_t body, const IndexArray *near)
{
    if (near->count <= MANY_NEIGHBOURS || !body_has(bodies, body, BODY_DYNAMIC))
        return false;
    uint32_t sunk = 0;
    float thickness = body_traits_of(bodies, body)->inner_radius;
    for (uint32_t i = 0; i < near->count && sunk <= CROWD; i++) {
        uint32_t other = near->items[i];
        double reach = 1.4f * minf(thickness, body_traits_of(bodies, other)->inner_radius);
        Dvec3 between = dvec3_sub(bodies->motions.items[other].center, bodies->motions.items[body].center);
        sunk += dvec3_length_squared(between) < reach * reach && bodies_may_meet(bodies, body, other);
    }
    return sunk > CROWD;
}

static void thin_crowd(const PairSearch *search, uint32_t body, IndexArray *near)
{
    uint32_t held = 0, kept = 0;
    edges_each (at, &search->contacts->edges, search->bodies->adjacency.items[body].first_contact)
        held++;
    uint64_t wanted = CONTACTS_IN_A_CROWD - minu(held, CONTACTS_IN_A_CROWD),
             threshold = UINT64_MAX / near->count * wanted;
    uint64_t seed = mix_bits(make_key((uint32_t)search->tick, body));
    array_each (const uint32_t, other, near)
        if (mix_bits(seed + *other) < threshold || !body_has(search->bodies, *other, BODY_DYNAMIC))
            near->items[kept++] = *other;
    near->count = kept;
}

static void pair_body(const PairSearch *search, PairFinder *finder, uint32_t body)
{
    const BodySet *bodies = search->bodies;
    const BodyAdjacency *adjacency = bodies->adjacency.items;
    broad_phase_collect(search->phase, adjacency[body].box, &finder->near);
    if (is_crowded(bodies, body, &finder->near)) {
        thin_crowd(search, body, &finder->near);
        array_push(&finder->crowded, body);
    }
    // If both moved, both may report the pair; sorting brings the two together.
    array_each (const uint32_t, other, &finder->near)
        if (!aabb_overlaps(adjacency[body].paired_box, adjacency[*other].paired_box) && *other != body &&
            bodies_may_meet(bodies, body, *other) && contacts_find(search->contacts, body, *other) == NONE)
            array_push(&finder->pairs, make_key(minu(body, *other), maxu(body, *other)));
}

static void pair_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const PairSearch *search = context;
    for (uint32_t i = begin; i < end; i++)
        pair_body(search, &search->phase->finders[worker], search->phase->unpaired.items[i]);
}

static void note_crowds(BroadPhase *broad_phase, BodySet *bodies, uint32_t workers)
{
    for (PairFinder *finder = broad_phase->finders; finder < broad_phase->finders + workers; finder++) {
        array_each (const uint32_t, body, &finder->crowded) {
            bodies->adjacency.items[*body].paired_box = aabb_empty();
            bitset_add(&bodies->unpaired, *body);
        }
        finder->crowded.count = 0;
    }
}

const KeyArray *merge_found_pairs(BroadPhase *broad_phase, uint32_t workers)
{
    KeyArray *pairs = &broad_phase->finders->pairs;
    for (PairFinder *finder = broad_phase->finders + 1; finder < broad_phase->finders + workers; finder++) {
        array_each (const uint64_t, key, &finder->pairs)
            array_push(pairs, *key);
        finder->pairs.count = 0;
    }
    sort_distinct_keys(pairs);
    return pairs;
}

const KeyArray *find_pairs(BroadPhase *broad_phase, BodySet *bodies, const ContactSet *contacts, uint64_t tick,
                           carom_jobs *jobs)
{
    KeyArray *pairs = &broad_phase->finders->pairs;
    pairs->count = broad_phase->unpaired.count = 0;
    bitset_each (body, &bodies->unpaired)
        array_push(&broad_phase->unpaired, body);
    if (broad_phase->unpaired.count == 0)
        return pairs;
    array_zero(&bodies->unpaired);
    for (BoxTree *tree = broad_phase->trees; tree < broad_phase->trees + TREES; tree++)
        if (tree->wear > (tree == &broad_phase->trees[TREE_AWAKE] ? 3 * tree->leaf_count : tree->leaf_count / 2))
            box_tree_rebuild(tree);
    jobs_for(jobs, broad_phase->unpaired.count, BODIES_A_JOB, pair_bodies,
             &(PairSearch){broad_phase, bodies, contacts, tick});
    array_each (const uint32_t, body, &broad_phase->unpaired)
        bodies->adjacency.items[*body].paired_box = bodies->adjacency.items[*body].box;
    note_crowds(broad_phase, bodies, jobs_workers(jobs));
    return merge_found_pairs(broad_phase, jobs_workers(jobs));
}
