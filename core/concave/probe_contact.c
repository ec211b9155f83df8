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
    const mesh_model *model;
    const carom_shape *other;
    const distance_grid *grid; // the other's; NULL to ask the shape itself
    mat3 turn, other_turn;     // to the world
    vec3 origin;               // of the probes, about b's centre
    mat3 to_other;             // the probes' axes in the other's centred frame, or in its grid
    dvec3 shift;
    vec3 grid_shift;
    float scale, other_scale;
    float sense; // of a normal that leaves the other
} probing;

typedef struct {
    contact_search *search;
    probing sides[2];
    vec3 overlap_area; // from a to b
    float overlap_size, deepest;
} probe_search;

static probing probing_of(const shape_pair *pair, bool of_b, bool by_grid)
{
    const concave_shape *own = (of_b ? pair->b : pair->a)->concave;
    quat rotation = of_b ? pair->rotation_b : pair->rotation_a,
         other_rotation = of_b ? pair->rotation_a : pair->rotation_b;
    probing side = {own->model,
                    of_b ? pair->a : pair->b,
                    .turn = mat3_from_rotation(rotation),
                    .other_turn = mat3_from_rotation(other_rotation),
                    .scale = (float)own->scale,
                    .sense = of_b ? 1 : -1};
    dvec3 origin =
        widen(mat3_apply(side.turn, narrow(dvec3_scale(dvec3_sub(own->model->index.origin, own->center), own->scale))));
    side.origin = narrow(of_b ? origin : dvec3_sub(origin, pair->offset));
    side.shift =
        dquat_unrotate(dquat_unit(widen_rotation(other_rotation)), dvec3_add_scaled(origin, pair->offset, side.sense));
    side.to_other = mat3_scale(mat3_multiply(mat3_transpose(side.other_turn), side.turn), side.scale);
    if (by_grid) {
        const concave_shape *other = side.other->concave;
        side.grid = &other->model->grid;
        side.other_scale = (float)other->scale;
        side.to_other = mat3_scale(side.to_other, 1 / side.other_scale);
        side.grid_shift = narrow(dvec3_sub(concave_to_mesh(other, side.shift), other->model->index.origin));
    }
    return side;
}

// The normal is in the other's axes, and not of unit length. Past `limit`, the distance is a lower bound.
static inline surface_distance measure(const probing *side, vec3 point, float limit)
{
    vec3 turned = mat3_apply(side->to_other, point);
    if (side->grid) {
        grid_sample sample = distance_grid_sample(side->grid, vec3_add(side->grid_shift, turned));
        return (surface_distance){sample.distance * side->other_scale, sample.gradient};
    }
    surface_distance nearest;
    if (!shape_nearest(side->other, dvec3_add(side->shift, widen(turned)), 2 * limit, &nearest))
        nearest = (surface_distance){2 * limit, {0, 0, 0}};
    return nearest;
}

static vec3 world_point(const probing *side, vec3 point)
{
    return vec3_add_scaled(side->origin, mat3_apply(side->turn, point), side->scale);
}

static void touch_probe(probe_search *job, const probing *side, const probe *point, bool coarse)
{
    contact_search *search = job->search;
    surface_distance found = measure(side, point->position, search->margin + search->tolerance);
    search_saw(search, found.distance);
    if (search->measuring)
        search_measured(search, found.distance);
    if (search->measuring || found.distance > search->margin)
        return;
    vec3 normal = vec3_unit(mat3_apply(side->other_turn, found.normal));
    float facing = -vec3_dot(normal, mat3_apply(side->turn, point->normal));
    if (!side->model->solid)
        facing = fabsf(facing);
    // Behind a shell, only the probe's own normal shows that it has gone through.
    bool through = !side->grid && side->other->inner_radius == 0 && side->other->form == FORM_CONCAVE &&
                   facing < -0.5f && found.distance < side->model->inner_radius * side->scale;
    if (through)
        found.distance = -found.distance;
    normal = through ? vec3_negate(normal) : normal;
    job->deepest = minf(job->deepest, found.distance);
    if (through || facing >= (found.distance < 0 || coarse ? minf(point->facing, 0) : point->facing))
        search_touch(search, vec3_add_scaled(world_point(side, point->position), normal, -found.distance / 2),
                     vec3_scale(normal, side->sense), found.distance);
}

static void touch_sphere(probe_search *job, const near_sphere *near)
{
    const probing *side = &job->sides[near->side];
    const probe_node *node = &side->model->probes.nodes.items[near->node];
    const probe *probes = side->model->probes.probes.items + node->first, *best = probes;
    vec3 away = mat3_apply_transposed(side->to_other, near->center.normal);
    float lowest = FLT_MAX;
    for (uint32_t i = 0; i < node->count; i += 1 + node->count / MOST_COMPARED) {
        float height = vec3_dot(probes[i].position, away);
        best = height < lowest ? &probes[i] : best;
        lowest = minf(height, lowest);
    }
    float radius = node->radius * side->scale + FLT_MIN;
    if (node->child_count)
        search_saw(job->search, near->center.distance - radius);
    touch_probe(job, side, best, node->child_count > 0);
    float inside = clampf(0.5f - near->center.distance / radius, 0, 1) * side->scale * side->scale;
    if (inside > 0) {
        job->overlap_area =
            vec3_add_scaled(job->overlap_area, mat3_apply(side->turn, node->area), -side->sense * inside);
        job->overlap_size += inside * (float)side->model->mesh->surface.amount * (float)node->count /
                             (float)side->model->probes.probes.count;
    }
}

static inline void test_sphere(probe_search *job, uint32_t side_index, uint32_t index)
{
    contact_search *search = job->search;
    const probing *side = &job->sides[side_index];
    const probe_node *node = &side->model->probes.nodes.items[index];
    float radius = node->radius * side->scale;
    surface_distance center = measure(side, node->center, radius + maxf(search->margin, search->tolerance));
    if (center.distance - radius > search->margin) {
        search_saw(search, center.distance - radius);
        return;
    }
    array_push(&search->scratch->spheres, (near_sphere){side_index, index, center});
    if (search->measuring)
        search->margin = minf(search->margin, center.distance + radius);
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
        float reach = node->radius * job->sides[near->side].scale + job->search->margin + FLT_MIN;
        float work = pair_work(node->work, node->work, clampf(1 - near->center.distance / reach, 0, 1));
        scratch->order.items[i - first] = make_key(UINT32_MAX - (uint32_t)minf(1024 * work, 1e9f), i);
    }
    if (short_of_tests)
        sort_keys(scratch->order.items, scratch->order.count);
}

static void descend(probe_search *job, uint32_t side_count)
{
    contact_search *search = job->search;
    concave_scratch *scratch = search->scratch;
    scratch->spheres.count = 0;
    for (uint32_t side = 0; side < side_count && search_spend(search, 1); side++)
        test_sphere(job, side, 0);
    for (uint32_t first = 0, end; first < scratch->spheres.count; first = end) {
        end = scratch->spheres.count;
        order_level(job, first, end);
        for (uint32_t i = 0; i < end - first; i++) {
            near_sphere near = scratch->spheres.items[(uint32_t)scratch->order.items[i]];
            const probe_node *node = node_of(job, &near);
            float radius = node->radius * job->sides[near.side].scale;
            if (search->measuring && near.center.distance - radius > search->margin)
                continue;
            if (!node->child_count || near.center.distance + radius < 0 || !search_spend(search, node->child_count)) {
                touch_sphere(job, &near);
                continue;
            }
            for (uint32_t child = 0; child < node->child_count; child++)
                test_sphere(job, near.side, node->first_child + child);
        }
    }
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
    if (search->measuring ||
        (core.distance >= 0 &&
         depth < maxf(0.7f * minf(pair->a->inner_radius, pair->b->inner_radius), search->tolerance)))
        return;
    vec3 normal = vec3_unit(job->overlap_area);
    if (vec3_length(job->overlap_area) <= 0.03f * job->overlap_size)
        normal = vec3_unit(vec3_scale(mat3_apply(smaller->other_turn, core.normal), smaller->sense));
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
    probe_search job = {
        search, .sides = {probing_of(search->pair, b_smaller, true), probing_of(search->pair, !b_smaller, true)}};
    descend(&job, 2);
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
        job.sides[0] = probing_of(pair, of_b, false);
        descend(&job, 1);
    } else {
        touch_nearest_plane(search, of_b);
    }
    finish(&job);
}
