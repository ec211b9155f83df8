#include "collision/broad_phase/broad_phase.h"

static box_tree *tree_of(broad_phase *phase, const body_set *bodies, uint32_t body)
{
    if (bitset_has(&bodies->awake, body))
        return &phase->trees[TREE_AWAKE];
    return &phase->trees[body_has(bodies, body, BODY_DYNAMIC | BODY_KINEMATIC) ? TREE_ASLEEP : TREE_STATIC];
}

void broad_phase_add(broad_phase *phase, const body_set *bodies, uint32_t body)
{
    box_tree_insert(tree_of(phase, bodies, body), body, bodies->adjacency.items[body].box);
}

void broad_phase_remove(broad_phase *phase, const body_set *bodies, uint32_t body)
{
    box_tree_remove(tree_of(phase, bodies, body), body);
}

void broad_phase_move(broad_phase *phase, body_set *bodies, uint32_t body)
{
    box_tree_move(tree_of(phase, bodies, body), body, bodies->adjacency.items[body].box);
    bitset_add(&bodies->unpaired, body);
}

void broad_phase_rebuild(broad_phase *phase, const body_set *bodies)
{
    for (int tree = 0; tree < TREES; tree++)
        box_tree_clear(&phase->trees[tree]);
    for (uint32_t body = 0; body < bodies->traits.count; body++)
        if (bodies->traits.items[body].id)
            broad_phase_add(phase, bodies, body);
}

void broad_phase_free(broad_phase *phase)
{
    for (int tree = 0; tree < TREES; tree++)
        box_tree_free(&phase->trees[tree]);
    array_free(&phase->unpaired);
    for (pair_finder *finder = phase->finders; finder < phase->finders + MAX_WORKERS; finder++) {
        array_free(&finder->near);
        array_free(&finder->pairs);
        array_free(&finder->crowded);
    }
}

void broad_phase_collect(const broad_phase *phase, aabb box, index_array *found)
{
    found->count = 0;
    for (int tree = 0; tree < TREES; tree++)
        if (phase->trees[tree].leaf_count)
            box_tree_collect(&phase->trees[tree], box, found);
}

aabb box_in_world(dvec3 center, aabb local)
{
    vec3 middle = narrow(center), blur = vec3_scale(vec3_abs(middle), 2 * FLT_EPSILON);
    return (aabb){vec3_add(middle, vec3_sub(local.low, blur)), vec3_add(middle, vec3_add(local.high, blur))};
}

static inline aabb stretched(aabb box, vec3 by)
{
    return (aabb){vec3_add(box.low, vec3_min(by, (vec3){0})), vec3_add(box.high, vec3_max(by, (vec3){0}))};
}

static float girth(aabb box)
{
    return vec3_dot(vec3_sub(box.high, box.low), vec3_splat(1));
}

// What the shape covered in the last tick, and will in the next if nothing disturbs it.
static aabb needed_box(const body_set *bodies, uint32_t body)
{
    const body_motion *motion = &bodies->motions.items[body];
    const body_travel *travel = &bodies->travels.items[body];
    const body_traits *traits = &bodies->traits.items[body];
    aabb now = aabb_inflate(shape_bounds(body_shape(bodies, body), motion->rotation),
                            maxf(travel->angular_moved, travel->angular_ahead));
    now = (aabb){vec3_max(now.low, vec3_splat(-traits->radius)), vec3_min(now.high, vec3_splat(traits->radius))};
    aabb swept = aabb_union(stretched(now, vec3_negate(travel->moved)), stretched(now, travel->ahead));
    return box_in_world(motion->center, aabb_inflate(swept, traits->margin / 2));
}

bool fit_box(body_set *bodies, uint32_t body)
{
    const body_traits *traits = &bodies->traits.items[body];
    aabb needed = needed_box(bodies, body), *box = &bodies->adjacency.items[body].box;
    // Room to move costs pairs that never touch, and saves searches of the tree.
    float clearance = traits->flags & (BODY_DYNAMIC | BODY_KINEMATIC) ? traits->margin : 0;
    vec3 lead = vec3_scale(bodies->travels.items[body].ahead, 2.5f);
    lead = vec3_min(vec3_max(lead, vec3_splat(-traits->radius)), vec3_splat(traits->radius));
    aabb roomy = stretched(aabb_inflate(needed, clearance), lead);
    if (aabb_contains(*box, needed) && girth(*box) <= girth(roomy) + traits->radius)
        return false;
    *box = roomy;
    return true;
}
