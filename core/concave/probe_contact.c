// Time-critical contact (Hubbard 1996): a tree of spheres is held against the other shape's distance, level by level.
// A sphere that reaches it and is not opened, be it a leaf or one that the budget stopped at, gives the contact of its
// probe that lies farthest towards it. That is a point of the true surface, so a small budget misses detail but never
// invents overlap. Everything is in the world's axes about b's centre.
#include "concave/search.h"
#include "tree/cost_model.h"

enum { MOST_COMPARED = 24 }; // of a sphere's probes

static const float alignment = 0.9f; // the cosine of 26°

// One shape's probes, against the other shape.
typedef struct {
    float4 to_other[4]; // three axes and a shift: to the cells of the other's grid, or without the shift to its frame
    float4 to_own[3];   // for directions, back again
    dvec3 shift;        // to the other's centred frame
    const mesh_model *model;
    const carom_shape *other;
    const distance_grid *grid; // the other's; NULL to ask the shape itself
    mat3 turn;                 // to the world
    vec3 origin;               // of the probes, about b's centre
    float scale, other_scale;
    float roughness; // what a glance at the grid may be out by
    vec3 center;     // of mass, among the probes
    bool other_is_shell;
    float sense; // of a normal that leaves the other
} probing;

typedef struct {
    contact_search *search;
    probing sides[2];
    float4 left_out;   // the least gaps of the spheres that were too far
    vec3 overlap_area; // from a to b
    float overlap_size, deepest;
} probe_search;

static void begin_side(probing *side, const shape_pair *pair, bool of_b, bool by_grid)
{
    const concave_shape *own = (of_b ? pair->b : pair->a)->concave;
    quat rotation = of_b ? pair->rotation_b : pair->rotation_a,
         other_rotation = of_b ? pair->rotation_a : pair->rotation_b;
    *side = (probing){.model = own->model,
                      .other = of_b ? pair->a : pair->b,
                      .turn = mat3_from_rotation(rotation),
                      .scale = (float)own->scale,
                      .sense = of_b ? 1 : -1};
    dvec3 origin = widen(
        mat3_apply(side->turn, narrow(dvec3_scale(dvec3_sub(own->model->index.origin, own->center), own->scale))));
    side->origin = narrow(of_b ? origin : dvec3_sub(origin, pair->offset));
    side->shift =
        dquat_unrotate(dquat_unit(widen_rotation(other_rotation)), dvec3_add_scaled(origin, pair->offset, side->sense));
    side->center = narrow(dvec3_sub(own->center, own->model->index.origin));
    side->other_is_shell = side->other->form == FORM_CONCAVE && !side->other->concave->model->solid;
    float stretch = side->scale;
    if (by_grid) {
        const concave_shape *other = side->other->concave;
        side->grid = &other->model->grid;
        side->other_scale = (float)other->scale;
        side->to_other[3] =
            grid_place(side->grid, narrow(dvec3_sub(concave_to_mesh(other, side->shift), other->model->index.origin)));
        side->roughness = 0.2f * side->grid->cell * side->other_scale;
        stretch /= side->other_scale * side->grid->cell;
    }
    mat3 relative = mat3_from_rotation(quat_multiply(quat_inverse(other_rotation), rotation)),
         back = mat3_transpose(relative);
    for (int axis = 0; axis < 3; axis++) {
        side->to_other[axis] = float4_of(mat3_column(relative, axis)) * stretch;
        side->to_own[axis] = float4_of(mat3_column(back, axis));
    }
}

static float4 ask_shape(const probing *side, float4 offset, float limit)
{
    surface_distance nearest;
    if (!shape_nearest(side->other, dvec3_add(side->shift, widen(vec3_of(offset))), 2 * limit, &nearest))
        return (float4){0, 0, 0, 2 * limit};
    return (float4){nearest.normal.x, nearest.normal.y, nearest.normal.z, nearest.distance};
}

// The normal is in the probes' axes, and not of unit length. Past `limit`, the distance is a lower bound.
static inline __attribute__((always_inline)) surface_distance measure(const probing *side, vec3 point, float limit)
{
    float4 place =
        side->to_other[3] + side->to_other[0] * point.x + side->to_other[1] * point.y + side->to_other[2] * point.z;
    float4 sample = side->grid ? distance_grid_sample(side->grid, place) : ask_shape(side, place, limit);
    float4 normal = side->to_own[0] * sample[0] + side->to_own[1] * sample[1] + side->to_own[2] * sample[2];
    return (surface_distance){side->grid ? sample[3] * side->other_scale : sample[3], vec3_of(normal)};
}

static vec3 world_point(const probing *side, vec3 point)
{
    return vec3_add_scaled(side->origin, mat3_apply(side->turn, point), side->scale);
}

// Returns its separation.
static float touch_probe(probe_search *job, const probing *side, const probe *point, bool coarse)
{
    contact_search *search = job->search;
    surface_distance found = measure(side, point->position, search->margin + search->tolerance);
    search_saw(search, found.distance);
    if (search->measuring)
        search_measured(search, found.distance);
    if (search->measuring || found.distance > search->margin)
        return found.distance;
    vec3 normal = vec3_unit(found.normal);
    float facing = -vec3_dot(normal, point->normal);
    if (!side->model->solid)
        facing = fabsf(facing);
    // Behind a shell, only the probe's own normal shows that it has gone through.
    bool through = side->other_is_shell && facing < -0.5f && found.distance < side->model->inner_radius * side->scale;
    if (through)
        found.distance = -found.distance;
    normal = mat3_apply(side->turn, through ? vec3_negate(normal) : normal);
    job->deepest = minf(job->deepest, found.distance);
    if (through || facing >= (found.distance < 0 || coarse ? minf(point->facing, 0) : point->facing))
        search_touch(search, vec3_add_scaled(world_point(side, point->position), normal, -found.distance / 2),
                     vec3_scale(normal, side->sense), found.distance);
    return found.distance;
}

static void touch_sphere(probe_search *job, near_sphere *near)
{
    const probing *side = &job->sides[near->side];
    const probe_node *node = &side->model->probes.nodes.items[near->node];
    const probe *probes = side->model->probes.probes.items + node->first, *best = probes;
    vec3 away = near->center.normal;
    if (side->other_is_shell &&
        vec3_dot(away, vec3_sub(side->center, probes->position)) * side->scale < -near->center.distance)
        away = vec3_negate(away); // the sphere has gone through, and left its body's centre behind
    float lowest = FLT_MAX;
    for (uint32_t i = 0; i < node->count; i += 1 + node->count / MOST_COMPARED) {
        float height = vec3_dot(probes[i].position, away);
        best = height < lowest ? &probes[i] : best;
        lowest = minf(height, lowest);
    }
    float radius = near->radius + FLT_MIN;
    if (node->child_count)
        search_saw(job->search, near->center.distance - radius);
    near->chosen = node->child_count ? NULL : best;
    near->separation = touch_probe(job, side, best, node->child_count > 0 && near->center.distance < radius);
    float inside = clampf(0.5f - near->center.distance / radius, 0, 1) * side->scale * side->scale;
    if (inside > 0) {
        job->overlap_area =
            vec3_add_scaled(job->overlap_area, mat3_apply(side->turn, node->area), -side->sense * inside);
        job->overlap_size += inside * (float)side->model->mesh->surface.amount * (float)node->count /
                             (float)side->model->probes.probes.count;
    }
}

static inline vec3x4 apply_to_four(const float4 *axes, vec3x4 v)
{
    return (vec3x4){v.x * axes[0][0] + v.y * axes[1][0] + v.z * axes[2][0],
                    v.x * axes[0][1] + v.y * axes[1][1] + v.z * axes[2][1],
                    v.x * axes[0][2] + v.y * axes[1][2] + v.z * axes[2][2]};
}

// With the gradients in the probes' axes.
static inline four_samples measure_four(const probing *side, const probe_bounds *bounds, uint32_t count, float reach)
{
    vec3x4 places = apply_to_four(side->to_other, bounds->centers);
    four_samples found;
    if (side->grid) {
        float4 shift = side->to_other[3];
        found =
            distance_grid_glance(side->grid, (vec3x4){places.x + shift[0], places.y + shift[1], places.z + shift[2]});
        found.distance *= side->other_scale;
    } else {
        float4 answers[4] = {0};
        for (int lane = 0; lane < (int)count; lane++)
            answers[lane] =
                ask_shape(side, float4_of(vec3x4_lane(places, lane)), bounds->radii[lane] * side->scale + reach);
        found.gradient = vec3x4_gather(answers[0], answers[1], answers[2], answers[3]);
        found.distance = (float4){answers[0][3], answers[1][3], answers[2][3], answers[3][3]};
    }
    found.gradient = apply_to_four(side->to_own, found.gradient);
    return found;
}

// Which spheres have only probes that face away from the other shape, however its normal turns across them. The
// nearest point is then elsewhere.
static inline mask4 face_away(const probe_bounds *bounds, const four_samples *centers, float4 radii)
{
    float4 swing = radii / (float4_max(centers->distance, radii / 2) + radii + FLT_MIN);
    float4 least = bounds->cone_cosines * float4_root(1 - swing * swing) - bounds->cone_sines * swing;
    return (centers->distance > radii / 2) & (bounds->cone_cosines > -0.7f) &
           (-vec3x4_dot(centers->gradient, bounds->axes) < least);
}

// Lists those of up to four siblings that reach the other shape.
static void test_spheres(probe_search *job, uint32_t side_index, uint32_t first, uint32_t count)
{
    contact_search *search = job->search;
    const probing *side = &job->sides[side_index];
    const probe_bounds *bounds = &side->model->probes.bounds.items[first / 4];
    four_samples centers = measure_four(side, bounds, count, maxf(search->margin, search->tolerance));
    float4 radii = bounds->radii * side->scale + side->roughness, gaps = centers.distance - radii;
    mask4 present = (mask4){0, 1, 2, 3}<(int32_t)count, far = gaps> search->margin;
    job->left_out = float4_min(job->left_out, float4_select(present & far, gaps, job->left_out));
    if (side->model->solid && !side->other_is_shell)
        far |= face_away(bounds, &centers, radii);
    concave_scratch *scratch = search->scratch;
    array_reserve(&scratch->spheres, scratch->spheres.count + 4);
    for (uint32_t near = mask4_bits(present & ~far); near;) {
        int lane = take_lane(&near);
        scratch->spheres.items[scratch->spheres.count++] =
            (near_sphere){side_index,
                          first + lane,
                          {centers.distance[lane], vec3x4_lane(centers.gradient, lane)},
                          .radius = radii[lane]};
        if (search->measuring)
            search->margin = minf(search->margin, centers.distance[lane] + radii[lane]);
    }
}

static const probe_node *node_of(const probe_search *job, const near_sphere *near)
{
    return &job->sides[near->side].model->probes.nodes.items[near->node];
}

// When a level costs more than is left, the spheres with the most work under them, by the cost model, go first.
static void order_level(probe_search *job, uint32_t first, uint32_t end)
{
    concave_scratch *scratch = job->search->scratch;
    uint32_t cost = 0;
    for (uint32_t i = first; i < end; i++)
        cost += node_of(job, &scratch->spheres.items[i])->child_count;
    bool short_of_tests = cost > job->search->budget.allowed - job->search->budget.spent;
    array_resize(&scratch->order, end - first);
    for (uint32_t i = first; i < end; i++) {
        const near_sphere *near = &scratch->spheres.items[i];
        scratch->order.items[i - first] = i;
        if (!short_of_tests)
            continue;
        const probe_node *node = node_of(job, near);
        float reach = near->radius + job->search->margin + FLT_MIN;
        float work = pair_work(node->work, node->work, clampf(1 - near->center.distance / reach, 0, 1));
        scratch->order.items[i - first] = make_key(UINT32_MAX - (uint32_t)minf(1024 * work, 1e9f), i);
    }
    if (short_of_tests)
        sort_keys(scratch->order.items, scratch->order.count);
}

// Which probe stands for a leaf jumps about as the bodies move, and a load that rode on those jumps would gain energy.
// So the leaves that touch most deeply give all their probes.
static void refine(probe_search *job)
{
    float deepest = FLT_MAX;
    array_each (near_sphere, near, &job->search->scratch->spheres)
        deepest = minf(deepest, near->chosen ? near->separation : FLT_MAX);
    float touching = maxf(deepest, 0) + 0.6f * job->search->tolerance;
    array_each (near_sphere, near, &job->search->scratch->spheres) {
        if (!near->chosen || near->separation > touching || deepest > 2 * job->search->tolerance)
            continue;
        const probe_node *node = node_of(job, near);
        const probe *first = job->sides[near->side].model->probes.probes.items + node->first;
        for (const probe *point = first; point < first + node->count; point++)
            if (point != near->chosen)
                touch_probe(job, &job->sides[near->side], point, false);
    }
}

static void descend(probe_search *job, uint32_t side_count)
{
    contact_search *search = job->search;
    concave_scratch *scratch = search->scratch;
    scratch->spheres.count = 0;
    job->left_out = float4_splat(FLT_MAX);
    for (uint32_t side = 0; side < side_count && search_spend(search, 1); side++)
        test_spheres(job, side, 0, 1);
    for (uint32_t first = 0, end; first < scratch->spheres.count; first = end) {
        end = scratch->spheres.count;
        order_level(job, first, end);
        for (uint32_t i = 0; i < end - first; i++) {
            near_sphere near = scratch->spheres.items[(uint32_t)scratch->order.items[i]];
            const probe_node *node = node_of(job, &near);
            float radius = near.radius;
            float gap = near.center.distance - radius;
            if (search->measuring && gap > search->margin)
                continue;
            // Detail matters less the farther off it is.
            bool settled = !node->child_count || near.center.distance + radius < 0 ||
                           radius < (search->measuring ? 0.4f : 1) * gap;
            if (settled || !search_spend(search, node->child_count)) {
                touch_sphere(job, &scratch->spheres.items[(uint32_t)scratch->order.items[i]]);
                continue;
            }
            for (uint32_t child = 0; child < node->child_count; child += 4)
                test_spheres(job, near.side, node->first_child + child, minu(node->child_count - child, 4));
        }
    }
    search_saw(search, float4_smallest(job->left_out));
}

// Distances lead to the nearest surface, which past the middle of a limb is the wrong one. So deep overlap is undone
// along the area-weighted normal instead, and a body that is wholly inside follows its core to the surface.
static void part_if_deep(probe_search *job, const probing *smaller)
{
    contact_search *search = job->search;
    const shape_pair *pair = search->pair;
    surface_distance core = measure(smaller, smaller->model->core, search->tolerance);
    float depth = core.distance < 0 ? smaller->model->core_radius * smaller->scale - core.distance : -job->deepest;
    if (core.distance < 0)
        search_saw(search, core.distance);
    float shallow =
        clampf(0.7f * minf(pair->a->inner_radius, pair->b->inner_radius), search->tolerance, 8 * search->tolerance);
    if (search->measuring || (core.distance >= 0 && depth < shallow))
        return;
    vec3 normal = vec3_unit(job->overlap_area);
    if (vec3_length(job->overlap_area) <= 0.03f * job->overlap_size)
        normal = vec3_unit(vec3_scale(mat3_apply(smaller->turn, core.normal), smaller->sense));
    depth = minf(depth, minf(pair->a->radius, pair->b->radius) / 2);
    bool any = false;
    array_each (touch, contact, &search->scratch->touches) {
        if (contact->separation < -search->tolerance) {
            *contact = (touch){contact->position, -depth, normal};
            any = true;
        }
    }
    clear_way_out(search, normal);
    if (!any)
        search_touch(search, world_point(smaller, smaller->model->core), normal, -depth);
}

static void finish(probe_search *job)
{
    group_touches(job->search, &(search_frame){mat3_diagonal(vec3_splat(1)), .sense = 1}, alignment);
}

void search_grids(contact_search *search)
{
    bool b_smaller = search->pair->b->radius <= search->pair->a->radius;
    probe_search job = {.search = search};
    begin_side(&job.sides[0], search->pair, b_smaller, true);
    begin_side(&job.sides[1], search->pair, !b_smaller, true);
    descend(&job, 2);
    refine(&job);
    part_if_deep(&job, &job.sides[0]);
    finish(&job);
}

// A convex solid has no probes, so it meets the plane of the surface that is nearest to its centre.
static void touch_nearest_plane(contact_search *search, bool of_b)
{
    const shape_pair *pair = search->pair;
    const carom_shape *own = of_b ? pair->b : pair->a;
    quat rotation = of_b ? pair->rotation_b : pair->rotation_a,
         other_rotation = of_b ? pair->rotation_a : pair->rotation_b;
    float sense = of_b ? 1 : -1;
    dvec3 center = dquat_unrotate(dquat_unit(widen_rotation(other_rotation)), dvec3_scale(pair->offset, sense));
    surface_distance nearest;
    if (!search_spend(search, 1) ||
        !shape_nearest(of_b ? pair->a : pair->b, center, own->radius + search->margin, &nearest))
        return;
    vec3 normal = quat_rotate(other_rotation, nearest.normal);
    convex_face face;
    convex_facing(&own->solid, quat_unrotate(rotation, vec3_negate(normal)), &face);
    for (uint32_t i = 0; i < face.count; i++) {
        vec3 corner = vec3_add_scaled(quat_rotate(rotation, face.corners[i]), normal, -own->solid.radius);
        float separation = nearest.distance + vec3_dot(corner, normal);
        // The plane is only a guess away from the centre, so it holds the body but does not lift it.
        separation = maxf(separation, minf(nearest.distance - own->inner_radius, 0));
        if (separation <= search->margin)
            search_touch(search, of_b ? corner : vec3_sub(corner, narrow(pair->offset)), vec3_scale(normal, sense),
                         separation);
    }
}

void search_coarsely(contact_search *search)
{
    const shape_pair *pair = search->pair;
    bool of_b = pair->b->radius <= pair->a->radius;
    probe_search job = {.search = search};
    if ((of_b ? pair->b : pair->a)->form == FORM_CONCAVE) {
        begin_side(&job.sides[0], pair, of_b, false);
        descend(&job, 1);
    } else {
        touch_nearest_plane(search, of_b);
    }
    finish(&job);
}
