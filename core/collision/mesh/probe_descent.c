#include "collision/mesh/probe_descent.h"

#include "bvh/cost_model.h"
#include "collision/mesh/tuning.h"

// Expected work is sorted in fixed point, capped so that it fits 32 bits.
static const float WORK_KEY_SCALE = 1024, MAX_WORK_KEY = 1e9f;

typedef struct {
    Float4 left_out;     // the least gaps of the spheres that were out of reach
    Float4 upper_bounds; // upper bounds on the distance between the surfaces
    const ProbeSide *side;
    ContactSearch *search;
    float reach;
} Descent;

void probe_side_begin(ProbeSide *side, const ShapePair *pair, bool of_b, bool by_grid)
{
    assert((of_b ? pair->b : pair->a)->category == CATEGORY_CONCAVE);
    assert(!by_grid || (of_b ? pair->a : pair->b)->concave->model->grid.nodes);
    const ConcaveShape *own = (of_b ? pair->b : pair->a)->concave;
    Quat rotation = of_b ? pair->rotation_b : pair->rotation_a,
         other_rotation = of_b ? pair->rotation_a : pair->rotation_b;
    *side = (ProbeSide){.model = own->model,
                        .other = of_b ? pair->a : pair->b,
                        .orientation = mat3_from_rotation(rotation),
                        .scale = (float)own->scale,
                        .sense = of_b ? 1 : -1};
    Dvec3 origin = widen(mat3_apply(side->orientation,
                                    narrow(dvec3_scale(dvec3_sub(own->model->index.origin, own->center), own->scale))));
    side->origin = narrow(of_b ? origin : dvec3_sub(origin, pair->offset));
    side->shift =
        dquat_unrotate(dquat_unit(widen_rotation(other_rotation)), dvec3_add_scaled(origin, pair->offset, side->sense));
    side->center = narrow(dvec3_sub(own->center, own->model->index.origin));
    side->other_is_shell = side->other->category == CATEGORY_CONCAVE && !side->other->concave->model->solid;
    float stretch = side->scale;
    if (by_grid) {
        const ConcaveShape *other = side->other->concave;
        side->grid = &other->model->grid;
        side->other_scale = (float)other->scale;
        side->to_other[3] =
            grid_place(side->grid, narrow(dvec3_sub(concave_to_mesh(other, side->shift), other->model->index.origin)));
        side->roughness = NEAREST_NODE_ERROR * side->grid->cell * side->other_scale;
        stretch /= side->other_scale * side->grid->cell;
    }
    Mat3 relative = mat3_from_rotation(quat_multiply(quat_inverse(other_rotation), rotation)),
         back = mat3_transpose(relative);
    for (int axis = 0; axis < 3; axis++) {
        side->to_other[axis] = float4_of(mat3_column(relative, axis)) * stretch;
        side->to_own[axis] = float4_of(mat3_column(back, axis));
    }
}

Float4 probe_side_query_shape(const ProbeSide *side, Float4 offset, float limit)
{
    SurfaceDistance nearest;
    if (!leaf_shape_nearest(side->other, dvec3_add(side->shift, widen(vec3_of(offset))), 2 * limit, &nearest))
        return (Float4){0, 0, 0, 2 * limit};
    return (Float4){nearest.normal.x, nearest.normal.y, nearest.normal.z, nearest.distance};
}

static inline Vec3x4 apply_to_four(const Float4 *axes, Vec3x4 v)
{
    return (Vec3x4){v.x * axes[0][0] + v.y * axes[1][0] + v.z * axes[2][0],
                    v.x * axes[0][1] + v.y * axes[1][1] + v.z * axes[2][1],
                    v.x * axes[0][2] + v.y * axes[1][2] + v.z * axes[2][2]};
}

// Samples the distance at four spheres' centres. The gradients are in the probes' axes.
static inline FourSamples measure_four(const ProbeSide *side, const ProbeBounds *bounds, uint32_t count, float reach)
{
    assert(count >= 1 && count <= 4);
    Vec3x4 places = apply_to_four(side->to_other, bounds->centers);
    FourSamples found;
    if (side->grid) {
        Float4 shift = side->to_other[3];
        found = distance_grid_sample_nearest(side->grid,
                                             (Vec3x4){places.x + shift[0], places.y + shift[1], places.z + shift[2]});
        found.distance *= side->other_scale;
    } else {
        Float4 answers[4] = {0};
        for (int lane = 0; lane < (int)count; lane++)
            answers[lane] = probe_side_query_shape(side, float4_of(vec3x4_lane(places, lane)),
                                                   bounds->radii[lane] * side->scale + reach);
        found.gradient = vec3x4_gather(answers[0], answers[1], answers[2], answers[3]);
        found.distance = (Float4){answers[0][3], answers[1][3], answers[2][3], answers[3][3]};
    }
    found.gradient = apply_to_four(side->to_own, found.gradient);
    return found;
}

// Back-face culling by normal cones. Returns the spheres whose probes all face away from the other shape, even if its
// normal turns across the sphere by the angle whose sine is `swing`. The closest point cannot be in such a sphere.
static inline Mask4 face_away(const ProbeBounds *bounds, const FourSamples *centers, Float4 radii)
{
    Float4 swing = radii / (float4_max(centers->distance, radii / 2) + radii + FLT_MIN);
    Float4 least = bounds->cone_cosines * float4_root(1 - swing * swing) - bounds->cone_sines * swing;
    return (centers->distance > radii / 2) & (bounds->cone_cosines > -WIDEST_CULLED_CONE) &
           (-vec3x4_dot(centers->gradient, bounds->axes) < least);
}

// Lists those of up to four siblings that are within reach. No branch depends on the grid, so the loads of several
// calls can overlap.
static inline void test_spheres(Descent *descent, uint32_t first, uint32_t count)
{
    assert(first % 4 == 0);
    assert(descent->search->scratch->spheres.count + 4 <= descent->search->scratch->spheres.capacity);
    const ProbeSide *side = descent->side;
    ConcaveScratch *scratch = descent->search->scratch;
    const ProbeBounds *bounds = &side->model->probes.bounds.items[first / 4];
    FourSamples centers = measure_four(side, bounds, count, maxf(descent->reach, descent->search->tolerance));
    Float4 radii = bounds->radii * side->scale + side->roughness, gaps = centers.distance - radii;
    Mask4 absent = (Mask4){0, 1, 2, 3} >= (int32_t)count;
    Mask4 far = gaps > descent->reach;
    descent->left_out = float4_min(descent->left_out, float4_select(far & ~absent, gaps, descent->left_out));
    descent->upper_bounds =
        float4_min(descent->upper_bounds, float4_select(absent, descent->upper_bounds, centers.distance + radii));
    if (side->model->solid && !side->other_is_shell)
        far |= face_away(bounds, &centers, radii);
    uint32_t near = mask4_bits(~(far | absent)), listed = scratch->spheres.count;
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++) {
        scratch->spheres.items[listed] =
            (NearSphere){first + lane, radii[lane], {centers.distance[lane], vec3x4_lane(centers.gradient, lane)}};
        listed += near >> lane & 1;
    }
    scratch->spheres.count = listed;
}

// Sorts a level's spheres into scratch->order, to be opened, and scratch->reached. Returns the tests that opening would
// take.
static uint32_t choose_spheres_to_open(const Descent *descent, uint32_t first, uint32_t end)
{
    assert(first <= end && end <= descent->search->scratch->spheres.count);
    ConcaveScratch *scratch = descent->search->scratch;
    array_reserve(&scratch->order, end - first);
    array_reserve(&scratch->reached, scratch->reached.count + end - first);
    uint32_t cost = 0, opened = 0, reached = scratch->reached.count;
    float detail = descent->search->measuring ? DISTANCE_DETAIL : 1;
    for (uint32_t i = first; i < end; i++) {
        const NearSphere *near = &scratch->spheres.items[i];
        uint32_t children = descent->side->model->probes.nodes.items[near->node].child_count;
        float gap = near->center.distance - near->radius;
        bool wanted = gap <= descent->reach,
             opens = wanted & (children > 0) & (gap > -2 * near->radius) & (near->radius > detail * gap);
        scratch->order.items[opened] = i;
        scratch->reached.items[reached] = *near;
        opened += opens;
        reached += wanted & !opens;
        cost += opens ? children : 0;
    }
    scratch->order.count = opened;
    scratch->reached.count = reached;
    return cost;
}

// When the budget cannot pay for a whole level, the spheres with the most expected work under them (bvh/cost_model.h)
// are opened first, as contact is likeliest there. The key is that work in fixed point, descending.
static void order_by_work(const Descent *descent)
{
    ConcaveScratch *scratch = descent->search->scratch;
    array_each (uint64_t, key, &scratch->order) {
        const NearSphere *near = &scratch->spheres.items[*key];
        float own = descent->side->model->probes.nodes.items[near->node].work;
        float work =
            pair_work(own, own, clampf(1 - near->center.distance / (near->radius + descent->reach + FLT_MIN), 0, 1));
        *key = make_key(UINT32_MAX - (uint32_t)minf(WORK_KEY_SCALE * work, MAX_WORK_KEY), (uint32_t)*key);
    }
    sort_keys(scratch->order.items, scratch->order.count);
}

float probe_side_descend(const ProbeSide *side, ContactSearch *search, float reach)
{
    ConcaveScratch *scratch = search->scratch;
    Descent descent = {float4_splat(FLT_MAX), float4_splat(FLT_MAX), side, search, reach};
    scratch->spheres.count = scratch->reached.count = 0;
    array_reserve(&scratch->spheres, 4);
    if (search_spend(search, 1))
        test_spheres(&descent, 0, 1);
    for (uint32_t first = 0, end; first < scratch->spheres.count; first = end) {
        end = scratch->spheres.count;
        if (search->measuring)
            descent.reach = minf(descent.reach, float4_smallest(descent.upper_bounds));
        uint32_t cost = choose_spheres_to_open(&descent, first, end);
        if (cost > search->budget.allowed - search->budget.spent)
            order_by_work(&descent);
        array_reserve(&scratch->spheres, end + cost + 4);
        array_each (uint64_t, key, &scratch->order) {
            const NearSphere *near = &scratch->spheres.items[(uint32_t)*key];
            const ProbeNode *node = &side->model->probes.nodes.items[near->node];
            if (!search_spend(search, node->child_count)) {
                array_push(&scratch->reached, *near);
                continue;
            }
            for (uint32_t child = 0; child < node->child_count; child += 4)
                test_spheres(&descent, node->first_child + child, minu(node->child_count - child, 4));
        }
    }
    return float4_smallest(descent.left_out);
}
