// Finding where a soft body may meet a rigid one within a substep. Each contact is a plane, taken where the two would
// first come near, so that a fast body is stopped and a near miss is not.
#include "soft/contact/nearest_point.h"
#include "soft/contact/obstacles.h"

enum { MOST_ADVANCES = 8 };
static const double recovery_rate = 20; // of an overlap, a second

typedef struct {
    SoftBody *body;
    SoftObstacle *obstacle;
    const carom_shape *shape; // its own, or its core
    SoftNeighbour *neighbour;
    double duration;
    double slack;
    double radius, clearance; // that points keep, and that edges and faces do
    double margin;            // for what velocities do not foretell
    double reach;             // nothing farther can make a contact
} ObstacleSearch;

static SoftSphere node_sphere(const SoftBody *body, uint32_t node)
{
    if (body->model->kind != SOFT_MODAL)
        return body->spheres.items[node];
    SoftSphere sphere = modes_sphere(&body->model->modes, node, modal_amounts(body->view.nodes));
    sphere.center = dvec3_add(body->view.nodes[MODAL_CENTER], dmat3_apply(body->axes, sphere.center));
    return sphere;
}

static const PointProbe *probe_point(const ObstacleSearch *search, uint32_t point, double limit)
{
    SoftBody *body = search->body;
    const SoftObstacle *obstacle = search->obstacle;
    PointProbe *probe = &body->probes.items[point];
    if (probe->visit == body->visit && (probe->distance < INFINITY || probe->limit >= limit))
        return probe;
    body->work.obstacle_tests++;
    SoftSurfacePoint surface_point = surface_point_at(body, point);
    Dvec3 position = starting_point(body, point);
    Dvec3 travel = dvec3_scale(dvec3_sub(surface_point_velocity(&surface_point), obstacle->velocity), search->duration);
    probe->position = dmat3_apply_transposed(obstacle->axes, dvec3_sub(position, obstacle->center));
    probe->travel = dmat3_apply_transposed(obstacle->axes, travel);
    SurfaceDistance nearest;
    bool found = body->spared.items[point] != obstacle->slot &&
                 shape_nearest(search->shape, probe->position, (float)limit, &nearest);
    probe->distance = found ? nearest.distance : INFINITY;
    probe->normal = found ? nearest.normal : (Vec3){0};
    probe->limit = (float)limit;
    probe->pace = (float)dvec3_length(travel);
    probe->visit = body->visit;
    return probe;
}

static bool is_chased(const ObstacleSearch *search, const SoftFeature *part)
{
    if (part->count < 3 || search->body->model->kind != SOFT_SHEET || !search->obstacle->movable ||
        search->shape->category != CATEGORY_CONVEX || search->shape->solid.kind != CONVEX_POINT)
        return false;
    const PointProbe *probes = search->body->probes.items;
    double longest = 0;
    for (int k = 0; k < 3; k++)
        longest =
            maxd(longest, dvec3_distance(probes[part->points[k]].position, probes[part->points[(k + 1) % 3]].position));
    return probes[part->points[0]].pace > search->shape->solid.radius / 2 || longest > 3 * search->body->model->spacing;
}

static void add_contact(const ObstacleSearch *search, const SoftFeature *part, const SurfacePointProbe *nearest,
                        double gap)
{
    SoftObstacle *obstacle = search->obstacle;
    ObstacleContact *contact = array_add(&search->body->contacts);
    contact->surface_point =
        (SoftSurfacePoint){search->body, *part, {nearest->weights[0], nearest->weights[1], nearest->weights[2]}};
    contact->obstacle = obstacle;
    contact->neighbour = search->neighbour;
    contact->arm = dmat3_apply(obstacle->axes, nearest->position);
    contact->backed = contact->bearing = false;
    contact->row.normal = dmat3_apply(obstacle->axes, nearest->normal);
    contact->round = is_chased(search, part) ? search->shape->solid.radius + search->clearance : 0;
    contact->row.friction = sqrt(obstacle->friction * search->body->model->def.friction);
    row_start(&contact->row, gap, dvec3_dot(surface_point_position(&contact->surface_point), contact->row.normal),
              mind(recovery_rate, 0.3 / search->duration));
}

// The site was found after a share of the substep, with this gap.
static void keep_if_near(const ObstacleSearch *search, const SoftFeature *part, const SurfacePointProbe *surface_point,
                         double gap, double time)
{
    const PointProbe *probes = search->body->probes.items;
    double closing = 0;
    for (uint32_t k = 0; k < part->count; k++)
        closing -= surface_point->weights[k] * dvec3_dot(surface_point->normal, probes[part->points[k]].travel);
    double spare = gap - maxd(closing, 0) * (1 - time);
    if (spare < search->margin + probes[part->points[0]].pace / 4 && (time == 0 || gap + closing * time > 0))
        add_contact(search, part, surface_point, gap + closing * time);
}

// Conservative advancement of a feature, until it is near the shape or is seen to miss.
static void approach(const ObstacleSearch *search, const SoftFeature *part, double clearance)
{
    const PointProbe *probes = search->body->probes.items;
    FeatureProbe moving = {.shape = search->shape,
                           .tolerance = search->slack / (search->shape->category == CATEGORY_CONVEX ? 64 : 8),
                           .count = part->count};
    for (uint32_t k = 0; k < part->count; k++) {
        const PointProbe *probe = &probes[part->points[k]];
        moving.corners[k] =
            (SurfacePointProbe){probe->position, {k == 0, k == 1, k == 2}, widen(probe->normal), probe->distance};
    }
    double time = 0;
    for (int round = 1;; round++) {
        search->body->work.obstacle_tests += part->count;
        SurfacePointProbe nearest;
        bool within = nearest_surface_point(&moving, &nearest);
        double gap = nearest.distance - clearance, fastest = 0;
        for (uint32_t k = 0; k < part->count; k++)
            fastest = maxd(fastest, -dvec3_dot(nearest.normal, probes[part->points[k]].travel));
        if (gap > fastest * (1 - time) || gap < 2 * search->slack || round == MOST_ADVANCES) {
            SurfacePointProbe surface_points[MAX_FACE_CORNERS];
            surface_points[0] = nearest;
            bool cornered = part->count == 3 && moving.shape->category == CATEGORY_CONVEX &&
                            moving.shape->solid.kind != CONVEX_POINT;
            uint32_t count = cornered ? corners_over_face(&moving, surface_points) : within || is_chased(search, part);
            for (uint32_t i = 0; i < count; i++)
                keep_if_near(search, part, &surface_points[i], surface_points[i].distance - clearance, time);
            return;
        }
        time += (gap - search->slack) / fastest;
        for (uint32_t k = 0; k < part->count; k++) {
            const PointProbe *probe = &probes[part->points[k]];
            moving.corners[k].position = dvec3_add_scaled(probe->position, probe->travel, time);
            probe_shape(moving.shape, maxd(probe->distance, 0) + 2 * probe->pace, &moving.corners[k]);
        }
    }
}

// What a point is heading for need not be what is nearest to it, unless the shape is convex.
static void look_along(const ObstacleSearch *search, const SoftFeature *part)
{
    const PointProbe *probe = &search->body->probes.items[part->points[0]];
    double radius = search->radius;
    Dvec3 direction = dvec3_unit(probe->travel);
    // Along the very surface, a ray would meet the side of every part that lies flush with it.
    double lift = maxd(search->slack / 4 - probe->distance, 0);
    Dvec3 origin = dvec3_add_scaled(probe->position, widen(probe->normal), lift);
    RayHit hit;
    if (!shape_raycast(search->shape, origin, direction, probe->pace + 2 * radius, &hit) ||
        vec3_dot(hit.normal, probe->normal) > 0.999f)
        return;
    SurfacePointProbe met = {dvec3_add_scaled(probe->position, direction, hit.distance), {1}, widen(hit.normal), 0};
    double facing = -dvec3_dot(met.normal, direction);
    if (facing > 0)
        add_contact(search, part, &met, maxd(hit.distance * facing - radius, 0));
}

// Whether the shape may come up between the corners, to judge by how their normals spread.
static inline bool may_bulge(const ObstacleSearch *search, const SoftFeature *part, uint32_t count)
{
    const PointProbe *probes = search->body->probes.items;
    double nearest = INFINITY, pace = 0, spread = 0, squared = 0;
    for (uint32_t k = 0; k < count; k++) {
        const PointProbe *probe = &probes[part->points[k]];
        if (probe->distance == INFINITY)
            return false;
        nearest = mind(nearest, probe->distance);
        pace = maxd(pace, probe->pace);
    }
    for (uint32_t k = 0; k < (count == 2 ? 1 : 3); k++) {
        const PointProbe *a = &probes[part->points[k]], *b = &probes[part->points[(k + 1) % count]];
        Dvec3 edge = dvec3_sub(a->position, b->position);
        spread = maxd(spread, dvec3_dot(edge, widen(vec3_sub(a->normal, b->normal))));
        squared = maxd(squared, dvec3_length_squared(edge));
    }
    // A concave shape costs far more to ask, so it may stand out nearly as far as the points keep from it.
    double allowed = search->shape->category == CATEGORY_CONCAVE ? 1.8 * search->slack : search->slack;
    // The field curves more tightly nearer to the shape, by as much as the feature can close in.
    double closing = clampd(nearest - search->radius, 0, pace);
    return spread * squared > 4 * allowed * (squared - closing * spread) &&
           nearest - spread / 2 - pace < search->radius + search->margin;
}

static void search_points(const ObstacleSearch *search, const FeatureNode *leaf, double limit)
{
    const uint32_t *points = search->body->model->tree.points.items + leaf->points.first;
    for (uint32_t i = 0; i < leaf->own_count; i++) {
        const PointProbe *probe = probe_point(search, points[i], limit);
        if (probe->distance - search->radius - 1.25 * probe->pace > search->margin)
            continue;
        SoftFeature point = {1, {points[i], points[i], points[i]}};
        approach(search, &point, search->radius);
        if (search->shape->category != CATEGORY_CONVEX && probe->pace > search->slack &&
            probe->distance > -search->slack)
            look_along(search, &point);
    }
}

static void search_between_points(const ObstacleSearch *search, const FeatureNode *leaf, double limit)
{
    const FeatureTree *tree = &search->body->model->tree;
    Vec3 least = vec3_splat(1), greatest = vec3_splat(-1);
    for (uint32_t i = leaf->points.first; i < leaf->points.first + leaf->points.count; i++) {
        const PointProbe *probe = probe_point(search, tree->points.items[i], limit);
        least = vec3_min(least, probe->normal);
        greatest = vec3_max(greatest, probe->normal);
    }
    if (vec3_largest(vec3_sub(greatest, least)) == 0)
        return;
    for (uint32_t i = leaf->edges.first; i < leaf->edges.first + leaf->edges.count; i++)
        if (may_bulge(search, &tree->edges.items[i], 2))
            approach(search, &tree->edges.items[i], search->clearance);
    for (uint32_t i = leaf->faces.first; i < leaf->faces.first + leaf->faces.count; i++)
        if (may_bulge(search, &tree->faces.items[i], 3))
            approach(search, &tree->faces.items[i], search->clearance);
}

// Measured once a tick.
static double squared_longest_edge(const SoftBody *body, uint32_t index)
{
    float *longest = &body->longest_edges.items[index];
    const FeatureTree *tree = &body->model->tree;
    const FeatureNode *leaf = &tree->nodes.items[index];
    IndexRun run = leaf->faces.count ? leaf->faces : leaf->edges;
    const SoftFeature *parts = (leaf->faces.count ? tree->faces.items : tree->edges.items) + run.first;
    for (uint32_t i = 0, count = *longest > 0 ? 0 : run.count; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            Dvec3 edge =
                dvec3_sub(body->start.items[parts[i].points[k]], body->start.items[parts[i].points[(k + 1) % 3]]);
            *longest = maxf(*longest, (float)dvec3_length_squared(edge));
        }
    }
    return *longest;
}

// A plane cannot come up between points, and what is rounded by a radius R does so by no more than edge² / 6R.
static bool is_too_round(const ObstacleSearch *search, uint32_t leaf)
{
    const carom_shape *shape = search->shape;
    if (shape->category != CATEGORY_CONVEX || shape->solid.kind == CONVEX_HALF_SPACE)
        return shape->category == CATEGORY_CONVEX;
    return shape->solid.radius > 0 && !soft_is_solid(search->body->model) &&
           squared_longest_edge(search->body, leaf) <= 6 * search->slack * shape->solid.radius;
}

// A convex shape lies wholly behind the plane where it is nearest to `center`, so points that keep clear of that plane
// keep their edges and faces clear of the shape.
static bool keeps_clear(const ObstacleSearch *search, const FeatureNode *leaf, Dvec3 center, SurfaceDistance nearest)
{
    const SoftBody *body = search->body;
    if (search->shape->category != CATEGORY_CONVEX || soft_is_solid(body->model))
        return false;
    Dvec3 normal = dmat3_apply(search->obstacle->axes, widen(nearest.normal));
    double level = dvec3_dot(center, normal) - nearest.distance + search->radius + search->margin;
    const uint32_t *points = body->model->tree.points.items + leaf->points.first;
    double least = INFINITY, fastest = 0;
    for (uint32_t i = 0; i < leaf->points.count; i++) {
        Dvec3 velocity = dvec3_sub(body->view.velocities[points[i]], search->obstacle->velocity);
        double closing = mind(dvec3_dot(velocity, normal), 0) * search->duration;
        least = mind(least, dvec3_dot(body->view.points[points[i]], normal) + closing);
        fastest = maxd(fastest, dvec3_length_squared(velocity));
    }
    return least - sqrt(fastest) * search->duration / 4 > level;
}

static void search_node(const ObstacleSearch *search, uint32_t index)
{
    const SoftObstacle *obstacle = search->obstacle;
    search->body->work.obstacle_tests++;
    SoftSphere sphere = node_sphere(search->body, index);
    Dvec3 center = dmat3_apply_transposed(obstacle->axes, dvec3_sub(sphere.center, obstacle->center));
    SurfaceDistance nearest;
    if (!shape_nearest(search->shape, center, (float)(sphere.radius + search->reach), &nearest))
        return;
    const FeatureNode *node = &search->body->model->tree.nodes.items[index];
    if (node->right) {
        search_node(search, index + 1);
        search_node(search, node->right);
    } else if (!keeps_clear(search, node, sphere.center, nearest)) {
        search_points(search, node, 2 * sphere.radius + search->reach);
        if (!is_too_round(search, index))
            search_between_points(search, node, 2 * sphere.radius + search->reach);
    }
}

static void search_tree(const ObstacleSearch *search)
{
    SoftBody *body = search->body;
    if (body->probes.count != body->model->point_count || body->visit == UINT32_MAX) {
        array_resize(&body->probes, body->model->point_count);
        array_zero(&body->probes);
        body->visit = 0;
    }
    body->visit++;
    search_node(search, 0);
}

void obstacles_search(SoftBody *body, SoftObstacle *obstacle, SoftNeighbour *neighbour, double duration)
{
    const carom_soft_model *model = body->model;
    const carom_shape *shape = obstacle->shape;
    double turning =
        shape_rotation_bound(shape, narrow_rotation(obstacle->rotation), narrow(dvec3_scale(obstacle->spin, duration)));
    double margin = contact_margin(model) + turning + dvec3_length(obstacle->acceleration) * duration * duration;
    double travel = (body->sway + dvec3_distance(body->view.velocities[0], obstacle->velocity)) * duration;
    // Edges keep off the surface if they can, as the field is smooth only outside it. All must keep off a shell, which
    // has no inside to say which way is out. Points keep a hair off anyway: just within a corner, out may be sideways.
    double slack = allowed_bulge(model);
    double radius = shape->inner_radius > 0 ? model->radius : maxd(model->radius, 2 * slack);
    ObstacleSearch search = {body,
                             obstacle,
                             shape,
                             neighbour,
                             duration,
                             slack,
                             .radius = maxd(radius, slack / 8),
                             .clearance = radius > 0 ? radius / 2 : -slack,
                             .margin = margin,
                             .reach = radius + margin + 1.25 * travel};
    search_tree(&search);

    // A small body that is struck off centre may roll over its contacts within a substep. The ball within it cannot.
    bool solid_center = shape->category == CATEGORY_CONVEX || shape->radius < model->spacing;
    if (obstacle->movable && solid_center && shape->symmetry != SYMMETRY_SPHERICAL &&
        travel + turning > shape->inner_radius / 4) {
        float inner = shape->inner_radius;
        carom_shape core = {.solid = {.kind = CONVEX_POINT, .radius = inner, .size = inner},
                            .bounds = aabb_around((Vec3){0}, vec3_splat(inner)),
                            .round_radius = inner};
        search.shape = &core;
        search_tree(&search);
    }
}
