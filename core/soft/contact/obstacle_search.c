// Finding where a soft body may meet a rigid one within a substep. Contacts are speculative: each is the tangent plane
// at the place where the two would first come near. So a fast body is stopped, and one that passes close by is not.
#include "geometry/triangle.h"
#include "soft/contact/nearest_point.h"
#include "soft/contact/obstacles.h"
#include "soft/contact/tuning.h"

typedef struct {
    SoftBody *body;
    SoftObstacle *obstacle;
    const carom_shape *shape; // the obstacle's, or its inscribed sphere
    SoftNeighbour *neighbour;
    double duration;
    double tolerance;
    double radius, clearance; // that points keep, and that edges and faces do
    double margin;            // for the motion that velocities do not predict
    double turning;           // how far the obstacle's rotation may move its surface
    bool tracks_faces;
    double reach; // nothing farther can make a contact
} ObstacleSearch;

static SoftSphere node_sphere(const SoftBody *body, uint32_t node)
{
    if (body->model->kind != SOFT_MODAL)
        return body->spheres.items[node];
    SoftSphere sphere = modes_sphere(&body->model->modes, node, modal_coordinates(body->view.nodes));
    sphere.center = dvec3_add(body->view.nodes[MODAL_CENTER], dmat3_apply(body->axes, sphere.center));
    return sphere;
}

static const PointProbe *probe_point(const ObstacleSearch *search, uint32_t point, double limit)
{
    assert(point < search->body->probes.count);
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
    bool found = body->ignored_bodies.items[point] != obstacle->slot &&
                 shape_nearest(search->shape, probe->position, (float)limit, &nearest);
    probe->distance = found ? nearest.distance : INFINITY;
    probe->normal = found ? nearest.normal : (Vec3){0};
    probe->limit = (float)limit;
    probe->travel_length = (float)dvec3_length(travel);
    probe->visit = body->visit;
    return probe;
}

static void add_contact(const ObstacleSearch *search, const SoftFeature *feature, const SurfacePointProbe *nearest,
                        double gap)
{
    assert(feature->count >= 1 && feature->count <= 3);
    assert(!(search->obstacle->friction < 0));
    SoftObstacle *obstacle = search->obstacle;
    ObstacleContact *contact = array_add(&search->body->contacts);
    contact->surface_point =
        (SoftSurfacePoint){search->body, *feature, {nearest->weights[0], nearest->weights[1], nearest->weights[2]}};
    contact->obstacle = obstacle;
    contact->neighbour = search->neighbour;
    contact->arm = dmat3_apply(obstacle->axes, nearest->position);
    contact->supported = contact->supporting = false;
    contact->row.normal = dmat3_apply(obstacle->axes, nearest->normal);
    contact->sphere_distance = 0;
    contact->row.friction = sqrt(obstacle->friction * search->body->model->def.friction);
    row_start(&contact->row, gap, dvec3_dot(surface_point_position(&contact->surface_point), contact->row.normal),
              mind(RECOVERY_RATE, BAUMGARTE / search->duration));
}

// Adds a contact if the surface point may touch within the substep. It has this gap at `time`, a fraction of the
// substep.
static void keep_if_near(const ObstacleSearch *search, const SoftFeature *feature,
                         const SurfacePointProbe *surface_point, double gap, double time)
{
    assert(!(time < 0));
    if (!is_unit_normal(surface_point->normal)) // rounding can leave a degenerate closest point with no direction
        return;
    const PointProbe *probes = search->body->probes.items;
    double closing = 0;
    for (uint32_t k = 0; k < feature->count; k++)
        closing -= surface_point->weights[k] * dvec3_dot(surface_point->normal, probes[feature->points[k]].travel);
    double spare = gap - maxd(closing, 0) * (1 - time);
    if (spare < search->margin + probes[feature->points[0]].travel_length * TRAVEL_MARGIN &&
        (time == 0 || gap + closing * time > 0))
        add_contact(search, feature, surface_point, gap + closing * time);
}

// Conservative advancement: the feature moves on by its gap over its fastest closing speed, until it is near the shape
// or cannot reach it in the time left.
static void approach(const ObstacleSearch *search, const SoftFeature *feature, double clearance)
{
    const PointProbe *probes = search->body->probes.items;
    FeatureProbe moving = {.shape = search->shape,
                           .tolerance =
                               search->tolerance *
                               (search->shape->category == CATEGORY_CONVEX ? CONVEX_PRECISION : NONCONVEX_PRECISION),
                           .count = feature->count};
    for (uint32_t k = 0; k < feature->count; k++) {
        const PointProbe *probe = &probes[feature->points[k]];
        moving.corners[k] =
            (SurfacePointProbe){probe->position, {k == 0, k == 1, k == 2}, widen(probe->normal), probe->distance};
    }
    double time = 0;
    for (int round = 1;; round++) {
        search->body->work.obstacle_tests += feature->count;
        SurfacePointProbe nearest;
        bool within = nearest_surface_point(&moving, &nearest);
        double gap = nearest.distance - clearance, fastest = 0;
        for (uint32_t k = 0; k < feature->count; k++)
            fastest = maxd(fastest, -dvec3_dot(nearest.normal, probes[feature->points[k]].travel));
        if (gap > fastest * (1 - time) || gap < NEAR_TOLERANCES * search->tolerance || round == MAX_ADVANCES) {
            SurfacePointProbe surface_points[MAX_FACE_CORNERS];
            surface_points[0] = nearest;
            bool cornered = feature->count == 3 && moving.shape->category == CATEGORY_CONVEX &&
                            moving.shape->solid.kind != CONVEX_POINT;
            uint32_t count = cornered ? corners_over_face(&moving, surface_points) : within;
            for (uint32_t i = 0; i < count; i++)
                keep_if_near(search, feature, &surface_points[i], surface_points[i].distance - clearance, time);
            return;
        }
        time += (gap - search->tolerance) / fastest;
        for (uint32_t k = 0; k < feature->count; k++) {
            const PointProbe *probe = &probes[feature->points[k]];
            moving.corners[k].position = dvec3_add_scaled(probe->position, probe->travel, time);
            probe_shape(moving.shape, maxd(probe->distance, 0) + 2 * probe->travel_length, &moving.corners[k]);
        }
    }
}

// On a shape that is not convex, a point may be heading for another part than the nearest. A ray finds that part.
static void cast_ahead(const ObstacleSearch *search, const SoftFeature *feature)
{
    assert(feature->count == 1);
    const PointProbe *probe = &search->body->probes.items[feature->points[0]];
    double radius = search->radius;
    Dvec3 direction = dvec3_unit(probe->travel);
    // A ray along the surface itself would hit the side of every part that lies flush with it.
    double lift = maxd(search->tolerance * RAY_OFFSET - probe->distance, 0);
    Dvec3 origin = dvec3_add_scaled(probe->position, widen(probe->normal), lift);
    RayHit hit;
    if (!shape_raycast(search->shape, origin, direction, probe->travel_length + 2 * radius, &hit) ||
        vec3_dot(hit.normal, probe->normal) > SAME_FACE_COSINE)
        return;
    SurfacePointProbe met = {dvec3_add_scaled(probe->position, direction, hit.distance), {1}, widen(hit.normal), 0};
    double facing = -dvec3_dot(met.normal, direction);
    if (facing > 0)
        add_contact(search, feature, &met, maxd(hit.distance * facing - radius, 0));
}

// Whether the shape may stand out between the corners by more than the tolerance. Along an edge e whose ends have the
// normals n₀ and n₁, a convex field dips by at most e·(n₁ − n₀) / 4 at a symmetric crease.
static inline bool may_bulge(const ObstacleSearch *search, const SoftFeature *feature, uint32_t count)
{
    assert(count == feature->count && count >= 2);
    const PointProbe *probes = search->body->probes.items;
    double nearest = INFINITY, travel_length = 0, spread = 0, squared = 0;
    for (uint32_t k = 0; k < count; k++) {
        const PointProbe *probe = &probes[feature->points[k]];
        if (probe->distance == INFINITY)
            return false;
        nearest = mind(nearest, probe->distance);
        travel_length = maxd(travel_length, probe->travel_length);
    }
    for (uint32_t k = 0; k < (count == 2 ? 1 : 3); k++) {
        const PointProbe *a = &probes[feature->points[k]], *b = &probes[feature->points[(k + 1) % count]];
        Dvec3 edge = dvec3_sub(a->position, b->position);
        spread = maxd(spread, dvec3_dot(edge, widen(vec3_sub(a->normal, b->normal))));
        squared = maxd(squared, dvec3_length_squared(edge));
    }
    // A mesh is far slower to query, so it is given a wider tolerance.
    double allowed =
        search->shape->category == CATEGORY_CONCAVE ? CONCAVE_TOLERANCE * search->tolerance : search->tolerance;
    // The field curves more tightly nearer to the shape, so the test allows for how far the feature can approach.
    double closing = clampd(nearest - search->radius, 0, travel_length);
    return spread * squared > 4 * allowed * (squared - closing * spread) &&
           nearest - spread / 2 - travel_length < search->radius + search->margin;
}

static void search_points(const ObstacleSearch *search, const FeatureNode *leaf, double limit)
{
    assert(!leaf->right && leaf->own_count <= leaf->points.count);
    const uint32_t *points = search->body->model->tree.points.items + leaf->points.first;
    for (uint32_t i = 0; i < leaf->own_count; i++) {
        const PointProbe *probe = probe_point(search, points[i], limit);
        if (probe->distance - search->radius - (1 + TRAVEL_MARGIN) * probe->travel_length > search->margin)
            continue;
        SoftFeature point = {1, {points[i], points[i], points[i]}};
        approach(search, &point, search->radius);
        if (search->shape->category != CATEGORY_CONVEX && probe->travel_length > search->tolerance &&
            probe->distance > -search->tolerance)
            cast_ahead(search, &point);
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

// The square of a leaf's longest edge, which is measured once a tick.
static double squared_longest_edge(const SoftBody *body, uint32_t index)
{
    float *longest = &body->longest_edges.items[index];
    const FeatureTree *tree = &body->model->tree;
    const FeatureNode *leaf = &tree->nodes.items[index];
    IndexRun run = leaf->faces.count ? leaf->faces : leaf->edges;
    const SoftFeature *features = (leaf->faces.count ? tree->faces.items : tree->edges.items) + run.first;
    for (uint32_t i = 0, count = *longest > 0 ? 0 : run.count; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            Dvec3 edge =
                dvec3_sub(body->start.items[features[i].points[k]], body->start.items[features[i].points[(k + 1) % 3]]);
            *longest = maxf(*longest, (float)dvec3_length_squared(edge));
        }
    }
    return *longest;
}

// Whether edges and faces need no test. A plane cannot stand out between points, and a shape that is rounded by a
// radius R stands out of a triangle by at most edge² / (6·R).
static bool is_too_round(const ObstacleSearch *search, uint32_t leaf)
{
    const carom_shape *shape = search->shape;
    if (shape->category != CATEGORY_CONVEX || shape->solid.kind == CONVEX_HALF_SPACE)
        return shape->category == CATEGORY_CONVEX;
    return shape->solid.radius > 0 && !soft_is_solid(search->body->model) &&
           squared_longest_edge(search->body, leaf) <= 6 * search->tolerance * shape->solid.radius;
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
    return least - sqrt(fastest) * search->duration * TRAVEL_MARGIN > level;
}

// A face that is large beside a movable body, or that the body crosses quickly, may tilt and slide too much within a
// substep for any fixed plane to stand for it. Such a face is tracked against the body's inscribed sphere in every
// step, so the centre cannot get through the cloth.
static void track_faces(const ObstacleSearch *search, uint32_t index)
{
    SoftBody *body = search->body;
    const FeatureTree *tree = &body->model->tree;
    const SoftObstacle *obstacle = search->obstacle;
    IndexRun faces = tree->nodes.items[index].faces;
    double inner = search->shape->inner_radius;
    bool coarse = squared_longest_edge(body, index) > 4 * inner * inner;
    for (const SoftFeature *face = tree->faces.items + faces.first; faces.count--; face++) {
        Triangle corners;
        double squared = 0;
        bool ignored = false;
        for (int k = 0; k < 3; k++) {
            ignored |= body->ignored_bodies.items[face->points[k]] == obstacle->slot;
            corners.corners[k] = dvec3_sub(body->view.points[face->points[k]], obstacle->center);
            squared = maxd(squared,
                           dvec3_length_squared(dvec3_sub(body->view.velocities[face->points[k]], obstacle->velocity)));
        }
        double travel = sqrt(squared) * search->duration;
        if (ignored || (!coarse && travel + search->turning <= TRACKED_TRAVEL * inner))
            continue;
        body->work.obstacle_tests++;
        TrianglePoint nearest = triangle_closest(&corners, (Dvec3){0});
        double distance = dvec3_length(nearest.point);
        if (distance == 0 || distance > 2 * inner + search->margin + (1 + TRAVEL_MARGIN) * travel)
            continue;
        Dvec3 own = dmat3_apply_transposed(obstacle->axes, nearest.point);
        SurfacePointProbe probe = {
            own, {nearest.weights[0], nearest.weights[1], nearest.weights[2]}, dvec3_scale(own, 1 / distance), 0};
        add_contact(search, face, &probe, distance - inner - search->clearance);
        body->contacts.items[body->contacts.count - 1].sphere_distance = inner + search->clearance;
    }
}

static void search_node(const ObstacleSearch *search, uint32_t index)
{
    assert(index < search->body->model->tree.nodes.count);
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
        return;
    }
    if (search->tracks_faces)
        track_faces(search, index);
    if (!keeps_clear(search, node, sphere.center, nearest)) {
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
    assert(obstacle->shape && duration > 0);
    assert(!(body->relative_speed < 0) || body->model->kind == SOFT_MODAL);
    const carom_soft_model *model = body->model;
    const carom_shape *shape = obstacle->shape;
    double turning = shape_rotation_bound(shape, narrow_rotation(obstacle->rotation),
                                          narrow(dvec3_scale(obstacle->angular_velocity, duration)));
    double margin = contact_margin(model) + turning + dvec3_length(obstacle->acceleration) * duration * duration;
    double travel = (body->relative_speed + dvec3_distance(body->view.velocities[0], obstacle->velocity)) * duration;
    // Edges stay off the surface if they can, because the field is smooth only outside it. On an open shell every
    // feature must, since no inside says which way is out.
    double tolerance = contact_tolerance(model);
    double radius = shape->inner_radius > 0 ? model->radius : maxd(model->radius, 2 * tolerance);
    ObstacleSearch search = {body,
                             obstacle,
                             shape,
                             neighbour,
                             duration,
                             tolerance,
                             .radius = maxd(radius, tolerance * SURFACE_OFFSET),
                             .clearance = radius > 0 ? radius / 2 : -tolerance,
                             .margin = margin,
                             .reach = radius + margin + (1 + TRAVEL_MARGIN) * travel};
    bool solid_center = shape->category == CATEGORY_CONVEX || shape->radius < model->spacing;
    search.turning = turning;
    search.tracks_faces = model->kind == SOFT_CLOTH && obstacle->movable && solid_center && shape->inner_radius > 0;
    search_tree(&search);

    // A small body that is hit off centre may roll over its contacts within a substep. Its inscribed sphere cannot, so
    // that is searched too.
    if (obstacle->movable && !search.tracks_faces && solid_center && shape->symmetry != SYMMETRY_SPHERICAL &&
        travel + turning > shape->inner_radius * CORE_TRAVEL) {
        float inner = shape->inner_radius;
        carom_shape core = {.solid = {.kind = CONVEX_POINT, .radius = inner, .size = inner},
                            .bounds = aabb_around((Vec3){0}, vec3_splat(inner)),
                            .round_radius = inner};
        search.shape = &core;
        search_tree(&search);
    }
}
