// Contacts from the spheres that a descent reached. Each gives the contact of its probe that lies farthest towards the
// other shape. That is a point of the true surface, so a small budget misses detail but never invents overlap.
// Everything is in the world's axes about b's centre.
#include "collision/mesh/probing.h"

enum {
    MOST_COMPARED = 24, // of a sphere's probes
    BURIED_TESTS = 400, // enough for the way out
};

static const float alignment = 0.9f; // the cosine of 26°

typedef struct {
    ContactSearch *search;
    Vec3 overlap_area; // from a to b
    float overlap_size, deepest;
} ProbeSearch;

static Vec3 world_point(const Probing *side, Vec3 point)
{
    return vec3_add_scaled(side->origin, mat3_apply(side->orientation, point), side->scale);
}

static void touch_probe(ProbeSearch *job, const Probing *side, const Probe *point, SurfaceDistance found, bool coarse)
{
    ContactSearch *search = job->search;
    if (search->measuring || found.distance > search->margin)
        return;
    Vec3 normal = vec3_unit(found.normal);
    float facing = -vec3_dot(normal, point->normal);
    if (!side->model->solid)
        facing = fabsf(facing);
    // Behind a shell, only the probe's own normal shows that it has gone through.
    bool through = side->other_is_shell && facing < -0.5f && found.distance < side->model->inner_radius * side->scale;
    if (through)
        found.distance = -found.distance;
    normal = mat3_apply(side->orientation, through ? vec3_negate(normal) : normal);
    job->deepest = minf(job->deepest, found.distance);
    if (through || facing >= (found.distance < 0 || coarse ? minf(point->facing, 0) : point->facing))
        search_add_point(search, vec3_add_scaled(world_point(side, point->position), normal, -found.distance / 2),
                         vec3_scale(normal, side->sense), found.distance);
}

static const Probe *leading_probe(const Probing *side, const NearSphere *near)
{
    const ProbeNode *node = &side->model->probes.nodes.items[near->node];
    const Probe *probes = side->model->probes.probes.items + node->first, *best = probes;
    Vec3 away = near->center.normal;
    if (side->other_is_shell &&
        vec3_dot(away, vec3_sub(side->center, probes->position)) * side->scale < -near->center.distance)
        away = vec3_negate(away); // the sphere has gone through, and left its body's centre behind
    float lowest = FLT_MAX;
    for (uint32_t i = 0; i < node->count; i += 1 + node->count / MOST_COMPARED) {
        float height = vec3_dot(probes[i].position, away);
        best = height < lowest ? &probes[i] : best;
        lowest = minf(height, lowest);
    }
    return best;
}

static void add_overlap(ProbeSearch *job, const Probing *side, const NearSphere *near)
{
    const MeshModel *model = side->model;
    const ProbeNode *node = &model->probes.nodes.items[near->node];
    float inside = minf(0.5f - near->center.distance / (near->radius + FLT_MIN), 1) * side->scale * side->scale;
    job->overlap_area =
        vec3_add_scaled(job->overlap_area, mat3_apply(side->orientation, node->area), -side->sense * inside);
    job->overlap_size +=
        inside * (float)model->mesh->surface.amount * (float)node->count / (float)model->probes.probes.count;
}

// Returns a lower bound on the distance of the side's probes.
static float touch_side(ProbeSearch *job, const Probing *side, float reach)
{
    ContactSearch *search = job->search;
    ConcaveScratch *scratch = search->scratch;
    float least = probing_descend(side, search, reach), nearest = FLT_MAX, limit = search->margin + search->tolerance;
    work_charge((uint64_t)WORK_PROBE * scratch->reached.count);
    array_resize(&scratch->leaders, scratch->reached.count);
    for (uint32_t i = 0; i < scratch->reached.count; i++)
        scratch->leaders.items[i].point = leading_probe(side, &scratch->reached.items[i]);
    array_each (NearProbe, leader, &scratch->leaders) {
        leader->found = probing_measure(side, leader->point->position, limit);
        nearest = minf(nearest, leader->found.distance);
    }
    // Which probe leads a leaf jumps about as the bodies move, and a load that rode on those jumps would gain energy.
    // So the leaves that touch give all their probes.
    float touching =
        fabsf(nearest) < 2 * search->tolerance && side->grid ? maxf(nearest, 0) + 0.6f * search->tolerance : -FLT_MAX;
    for (uint32_t i = 0; i < scratch->reached.count; i++) {
        const NearSphere *near = &scratch->reached.items[i];
        const ProbeNode *node = &side->model->probes.nodes.items[near->node];
        NearProbe leader = scratch->leaders.items[i];
        touch_probe(job, side, leader.point, leader.found,
                    node->child_count > 0 && near->center.distance < near->radius);
        least = minf(least, node->child_count ? near->center.distance - near->radius : FLT_MAX);
        if (near->center.distance < near->radius / 2)
            add_overlap(job, side, near);
        if (node->child_count || leader.found.distance > touching)
            continue;
        work_charge((uint64_t)WORK_PROBE * node->count);
        const Probe *first = side->model->probes.probes.items + node->first;
        for (const Probe *point = first; point < first + node->count; point++) {
            SurfaceDistance found = probing_measure(side, point->position, limit);
            nearest = minf(nearest, found.distance);
            if (point != leader.point)
                touch_probe(job, side, point, found, false);
        }
    }
    search_saw(search, nearest);
    return minf(least, nearest);
}

// Distances lead to the nearest surface, which past the middle of a limb is the wrong one. So deep overlap is undone
// along the area-weighted normal instead, and a body that is wholly inside follows its core to the surface.
static void part_if_deep(ProbeSearch *job, const Probing *smaller, SurfaceDistance core)
{
    ContactSearch *search = job->search;
    const ShapePair *pair = search->pair;
    float depth = core.distance < 0 ? smaller->model->core_radius * smaller->scale - core.distance : -job->deepest;
    float shallow =
        clampf(0.7f * minf(pair->a->inner_radius, pair->b->inner_radius), search->tolerance, 8 * search->tolerance);
    if (search->measuring || (core.distance >= 0 && depth < shallow))
        return;
    Vec3 normal = vec3_unit(job->overlap_area);
    if (vec3_length(job->overlap_area) <= 0.03f * job->overlap_size)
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

static void finish(ProbeSearch *job)
{
    cluster_contact_points(job->search, &(SearchFrame){mat3_diagonal(vec3_splat(1)), .sense = 1}, alignment);
}

// The larger shape's probes add only what pokes between the smaller one's, so they are needed only close up.
void search_grids(ContactSearch *search)
{
    bool b_smaller = search->pair->b->radius <= search->pair->a->radius;
    ProbeSearch job = {.search = search};
    Probing smaller, larger;
    probing_begin(&smaller, search->pair, b_smaller, true);
    SurfaceDistance core = probing_measure(&smaller, smaller.model->core, search->tolerance);
    search_saw(search, core.distance < 0 ? core.distance : FLT_MAX);
    if (search->measuring && core.distance < 0)
        return;
    uint32_t allowed = search->budget.allowed, left = allowed - search->budget.spent;
    uint32_t kept_back = core.distance < 0 ? left - minu(left, BURIED_TESTS) : left / 3;
    search->budget.allowed -= kept_back;
    search_saw(search, touch_side(&job, &smaller, search->margin));
    search->budget.allowed = allowed;
    float close = minf(search->margin, 1.2f * search->tolerance);
    if (core.distance >= 0 && search->least < close + smaller.model->grid.cell * smaller.scale) {
        probing_begin(&larger, search->pair, !b_smaller, true);
        touch_side(&job, &larger, close);
    }
    part_if_deep(&job, &smaller, core);
    finish(&job);
}

// A convex solid has no probes, so it meets the plane of the surface that is nearest to its centre.
static void touch_nearest_plane(ContactSearch *search, bool of_b)
{
    const ShapePair *pair = search->pair;
    const carom_shape *own = of_b ? pair->b : pair->a;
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
        // The plane is only a guess away from the centre, so it holds the body but does not lift it.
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
    ProbeSearch job = {.search = search};
    if ((of_b ? pair->b : pair->a)->category == CATEGORY_CONCAVE) {
        Probing side;
        probing_begin(&side, pair, of_b, false);
        search_saw(search, touch_side(&job, &side, search->margin));
    } else {
        touch_nearest_plane(search, of_b);
    }
    finish(&job);
}
