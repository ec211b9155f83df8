// Contact points from the spheres that a descent reached. Each sphere gives its support probe: the one farthest towards
// the other shape. A probe lies on the true surface, so a small budget misses detail but never invents an overlap.
// Everything is in world axes, relative to b's centre.
#include "collision/mesh/probe_descent.h"
#include "collision/mesh/tuning.h"

typedef struct {
    ContactSearch *search;
    Vec3 overlap_area; // from a to b
    float overlap_size, deepest;
} ProbeSearch;

static Vec3 world_point(const ProbeSide *side, Vec3 point)
{
    return vec3_add_scaled(side->origin, mat3_apply(side->orientation, point), side->scale);
}

static void add_probe_point(ProbeSearch *probe_search, const ProbeSide *side, const Probe *point, SurfaceDistance found,
                            bool coarse)
{
    ContactSearch *search = probe_search->search;
    if (search->measuring || found.distance > search->margin)
        return;
    Vec3 normal = vec3_unit(found.normal);
    float facing = -vec3_dot(normal, point->normal);
    if (!side->model->solid)
        facing = fabsf(facing);
    // An open mesh's distance has no sign, so only the probe's own normal shows that it has passed through.
    bool through = side->other_is_shell && facing < -THROUGH_SHELL_COSINE &&
                   found.distance < side->model->inner_radius * side->scale;
    if (through)
        found.distance = -found.distance;
    normal = mat3_apply(side->orientation, through ? vec3_negate(normal) : normal);
    probe_search->deepest = minf(probe_search->deepest, found.distance);
    if (through || facing >= (found.distance < 0 || coarse ? minf(point->facing, 0) : point->facing))
        search_add_point(search, vec3_add_scaled(world_point(side, point->position), normal, -found.distance / 2),
                         vec3_scale(normal, side->sense), found.distance);
}

static const Probe *support_probe(const ProbeSide *side, const NearSphere *near)
{
    const ProbeNode *node = &side->model->probes.nodes.items[near->node];
    const Probe *probes = side->model->probes.probes.items + node->first, *best = probes;
    assert(node->count > 0);
    Vec3 away = near->center.normal;
    if (side->other_is_shell &&
        vec3_dot(away, vec3_sub(side->center, probes->position)) * side->scale < -near->center.distance)
        away = vec3_negate(away); // the sphere has passed through the open mesh, but its body's centre has not
    float lowest = FLT_MAX;
    for (uint32_t i = 0; i < node->count; i += 1 + node->count / MAX_SUPPORT_CANDIDATES) {
        float height = vec3_dot(probes[i].position, away);
        best = height < lowest ? &probes[i] : best;
        lowest = minf(height, lowest);
    }
    return best;
}

// Adds the sphere's vector area to the overlap's, weighted by about the share of the sphere that is inside.
static void add_overlap(ProbeSearch *probe_search, const ProbeSide *side, const NearSphere *near)
{
    const MeshModel *model = side->model;
    const ProbeNode *node = &model->probes.nodes.items[near->node];
    float inside = minf(0.5f - near->center.distance / (near->radius + FLT_MIN), 1) * side->scale * side->scale;
    probe_search->overlap_area =
        vec3_add_scaled(probe_search->overlap_area, mat3_apply(side->orientation, node->area), -side->sense * inside);
    probe_search->overlap_size +=
        inside * (float)model->mesh->surface.amount * (float)node->count / (float)model->probes.probes.count;
}

// Adds the contact points of one side's probes, and returns a lower bound on their distance.
static float collide_side(ProbeSearch *probe_search, const ProbeSide *side, float reach)
{
    ContactSearch *search = probe_search->search;
    ConcaveScratch *scratch = search->scratch;
    float least = probe_side_descend(side, search, reach), nearest = FLT_MAX,
          limit = search->margin + search->tolerance;
    work_charge((uint64_t)WORK_PROBE * scratch->reached.count);
    array_resize(&scratch->support_probes, scratch->reached.count);
    for (uint32_t i = 0; i < scratch->reached.count; i++)
        scratch->support_probes.items[i].point = support_probe(side, &scratch->reached.items[i]);
    array_each (SupportProbe, support, &scratch->support_probes) {
        support->found = probe_side_distance(side, support->point->position, limit);
        nearest = minf(nearest, support->found.distance);
    }
    // A leaf's support probe changes as the bodies move, and a load that rested on it alone would gain energy from the
    // jumps. So the leaves that touch give all their probes.
    float touching = fabsf(nearest) < RESTING_DISTANCE * search->tolerance && side->grid
                         ? maxf(nearest, 0) + RESTING_BAND * search->tolerance
                         : -FLT_MAX;
    for (uint32_t i = 0; i < scratch->reached.count; i++) {
        const NearSphere *near = &scratch->reached.items[i];
        const ProbeNode *node = &side->model->probes.nodes.items[near->node];
        SupportProbe support = scratch->support_probes.items[i];
        add_probe_point(probe_search, side, support.point, support.found,
                        node->child_count > 0 && near->center.distance < near->radius);
        least = minf(least, node->child_count ? near->center.distance - near->radius : FLT_MAX);
        if (near->center.distance < near->radius / 2)
            add_overlap(probe_search, side, near);
        if (node->child_count || support.found.distance > touching)
            continue;
        work_charge((uint64_t)WORK_PROBE * node->count);
        const Probe *first = side->model->probes.probes.items + node->first;
        for (const Probe *point = first; point < first + node->count; point++) {
            SurfaceDistance found = probe_side_distance(side, point->position, limit);
            nearest = minf(nearest, found.distance);
            if (point != support.point)
                add_probe_point(probe_search, side, point, found, false);
        }
    }
    search_lower_bound(search, nearest);
    return minf(least, nearest);
}

// A distance field points to the nearest surface, which past the middle of a limb is the wrong one. So a deep overlap
// is resolved along its area-weighted normal. If the normals cancel, as for a body wholly inside, the field at the
// body's core gives the direction.
static void depenetrate_if_deep(ProbeSearch *probe_search, const ProbeSide *smaller, SurfaceDistance core)
{
    ContactSearch *search = probe_search->search;
    const ShapePair *pair = search->pair;
    float depth =
        core.distance < 0 ? smaller->model->core_radius * smaller->scale - core.distance : -probe_search->deepest;
    float shallow = clampf(DEEP_IN_INNER_RADII * minf(pair->a->inner_radius, pair->b->inner_radius), search->tolerance,
                           MAX_SHALLOW_DEPTH * search->tolerance);
    if (search->measuring || (core.distance >= 0 && depth < shallow))
        return;
    Vec3 normal = vec3_unit(probe_search->overlap_area);
    if (vec3_length(probe_search->overlap_area) <= CANCELLED_OVERLAP * probe_search->overlap_size)
        normal = vec3_unit(vec3_scale(mat3_apply(smaller->orientation, core.normal), smaller->sense));
    depth = minf(depth, minf(pair->a->radius, pair->b->radius) / 2);
    bool any = false;
    array_each (ContactPoint, contact, &search->scratch->contact_points) {
        if (contact->separation < -search->tolerance) {
            *contact = (ContactPoint){contact->position, -depth, normal};
            any = true;
        }
    }
    drop_opposing_points(search, normal);
    if (!any)
        search_add_point(search, world_point(smaller, smaller->model->core), normal, -depth);
}

static void finish(ProbeSearch *probe_search)
{
    cluster_contact_points(probe_search->search, &(SearchFrame){mat3_diagonal(vec3_splat(1)), .sense = 1},
                           PROBE_CLUSTER_COSINE);
}

// The smaller mesh's probes go first. The larger mesh's add only what pokes between those, so they are tested only
// close up.
void search_grids(ContactSearch *search)
{
    assert(search->pair->a->category == CATEGORY_CONCAVE && search->pair->b->category == CATEGORY_CONCAVE);
    bool b_smaller = search->pair->b->radius <= search->pair->a->radius;
    ProbeSearch probe_search = {.search = search};
    ProbeSide smaller, larger;
    probe_side_begin(&smaller, search->pair, b_smaller, true);
    SurfaceDistance core = probe_side_distance(&smaller, smaller.model->core, search->tolerance);
    search_lower_bound(search, core.distance < 0 ? core.distance : FLT_MAX);
    if (search->measuring && core.distance < 0)
        return;
    uint32_t allowed = search->budget.allowed, left = allowed - search->budget.spent;
    uint32_t reserved = core.distance < 0 ? left - minu(left, BURIED_TESTS) : left / LARGER_SHARE_DIVISOR;
    search->budget.allowed -= reserved;
    search_lower_bound(search, collide_side(&probe_search, &smaller, search->margin));
    search->budget.allowed = allowed;
    float close = minf(search->margin, LARGER_PROBES_REACH * search->tolerance);
    if (core.distance >= 0 && search->least < close + smaller.model->grid.cell * smaller.scale) {
        probe_side_begin(&larger, search->pair, !b_smaller, true);
        collide_side(&probe_search, &larger, close);
    }
    depenetrate_if_deep(&probe_search, &smaller, core);
    finish(&probe_search);
}

// The coarse method for a convex shape, which has no probes. It collides with the tangent plane of the surface at the
// closest point to its centre.
static void collide_nearest_plane(ContactSearch *search, bool of_b)
{
    const ShapePair *pair = search->pair;
    const carom_shape *own = of_b ? pair->b : pair->a;
    assert(own->category == CATEGORY_CONVEX);
    Quat rotation = of_b ? pair->rotation_b : pair->rotation_a,
         other_rotation = of_b ? pair->rotation_a : pair->rotation_b;
    float sense = of_b ? 1 : -1;
    Dvec3 center = dquat_unrotate(dquat_unit(widen_rotation(other_rotation)), dvec3_scale(pair->offset, sense));
    SurfaceDistance nearest;
    if (!search_spend(search, 1) ||
        !leaf_shape_nearest(of_b ? pair->a : pair->b, center, own->radius + search->margin, &nearest))
        return;
    Vec3 normal = quat_rotate(other_rotation, nearest.normal);
    ConvexFace face;
    convex_facing(&own->solid, quat_unrotate(rotation, vec3_negate(normal)), &face);
    for (uint32_t i = 0; i < face.count; i++) {
        Vec3 corner = vec3_add_scaled(quat_rotate(rotation, face.corners[i]), normal, -own->solid.radius);
        float separation = nearest.distance + vec3_dot(corner, normal);
        // Away from the centre the plane is only a guess, so it may stop the body but not lift it.
        separation = maxf(separation, minf(nearest.distance - own->inner_radius, 0));
        if (separation <= search->margin)
            search_add_point(search, of_b ? corner : vec3_sub(corner, narrow(pair->offset)), vec3_scale(normal, sense),
                             separation);
    }
}

void search_coarsely(ContactSearch *search)
{
    const ShapePair *pair = search->pair;
    bool of_b = pair->b->radius <= pair->a->radius;
    ProbeSearch probe_search = {.search = search};
    if ((of_b ? pair->b : pair->a)->category == CATEGORY_CONCAVE) {
        ProbeSide side;
        probe_side_begin(&side, pair, of_b, false);
        search_lower_bound(search, collide_side(&probe_search, &side, search->margin));
    } else {
        collide_nearest_plane(search, of_b);
    }
    finish(&probe_search);
}
