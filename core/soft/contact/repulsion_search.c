// Finding the features of soft bodies that may touch within a tick, and their contacts in each substep.
#include "geometry/triangle.h"
#include "soft/contact/internal_edges.h"
#include "soft/contact/repulsion.h"
#include "soft/contact/tuning.h"

static Dvec3 nearest_weights(const FeaturePair *pair, const Dvec3 first[2], const Dvec3 second[3],
                             SoftSurfacePoint surface_points[2])
{
    assert(pair->first.count + pair->second.count == 4 && pair->first.count <= 2);
    if (pair->first.count == 1) {
        TrianglePoint on_face = triangle_closest(&(Triangle){{second[0], second[1], second[2]}}, first[0]);
        surface_points[0] = (SoftSurfacePoint){pair->a, pair->first, {1}};
        surface_points[1] =
            (SoftSurfacePoint){pair->b, pair->second, {on_face.weights[0], on_face.weights[1], on_face.weights[2]}};
        return dvec3_sub(first[0], on_face.point);
    }
    SegmentPair closest = segments_closest(first[0], first[1], second[0], second[1]);
    surface_points[0] = (SoftSurfacePoint){pair->a, pair->first, {1 - closest.along_a, closest.along_a}};
    surface_points[1] = (SoftSurfacePoint){pair->b, pair->second, {1 - closest.along_b, closest.along_b}};
    return dvec3_negate(closest.offset);
}

Dvec3 nearest_surface_points(const FeaturePair *pair, const Dvec3 *a_points, const Dvec3 *b_points,
                             SoftSurfacePoint surface_points[2])
{
    const uint32_t *p = pair->first.points, *q = pair->second.points;
    return nearest_weights(pair, (Dvec3[]){a_points[p[0]], a_points[p[1]]},
                           (Dvec3[]){b_points[q[0]], b_points[q[1]], b_points[q[2]]}, surface_points);
}

bool pair_passes_through(const FeaturePair *pair)
{
    const uint8_t *a = pair->a->pass_through.items, *b = pair->b->pass_through.items;
    const uint32_t *p = pair->first.points, *q = pair->second.points;
    int first = a[p[0]] | a[p[1]], second = b[q[0]] | b[q[1]] | b[q[2]];
    return (first && second) || (first | second) & POINT_OVERSTRETCHED;
}

static double repulsion_margin(const carom_soft_model *model)
{
    return soft_is_solid(model) ? contact_margin(model) : REPULSION_MARGIN * model->soft_radius;
}

double repulsion_reach(const SoftBody *body)
{
    return body->model->soft_radius + repulsion_margin(body->model);
}

double repulsion_leeway(const SoftBody *body)
{
    return mind(LEEWAY_SAFETY * CLOSE_GAP * body->model->soft_radius, MAX_LEEWAY * body->model->spacing);
}

static Dvec3 face_normal(const SoftFeature *face, const Dvec3 *points)
{
    assert(face->count == 3);
    return dvec3_unit(
        triangle_cross(&(Triangle){{points[face->points[0]], points[face->points[1]], points[face->points[2]]}}));
}

// The gap that two features of one body keep, or 0 if they are so near at rest that they must not collide.
static double self_gap(const FeaturePair *pair, double gap)
{
    assert(pair->a == pair->b);
    const carom_soft_model *model = pair->a->model;
    if (model->kind == SOFT_CLOTH)
        return gap;
    SoftSurfacePoint surface_points[2];
    Dvec3 at_rest = nearest_surface_points(pair, model->rest, model->rest, surface_points);
    double distance = dvec3_length(at_rest);
    if (soft_is_solid(model))
        return distance > SOLID_SELF_DISTANCE * model->spacing ||
                       dvec3_dot(at_rest, face_normal(&pair->second, model->rest)) >
                           SOLID_FACING_COSINE * distance + gap
                   ? gap
                   : 0;
    // Different strands always collide. One strand must be free to bend round its own thickness.
    if (model->kind == SOFT_STRANDS &&
        pair->first.points[0] / (model->def.segments + 1) != pair->second.points[0] / (model->def.segments + 1))
        return gap;
    return distance > SELF_DISTANCE * gap ? gap : 0;
}

// A solid has an inside, so a point behind its face is pushed out by the face's normal. Returns false if the point is
// too deep, or beside the face, for that to be the way out.
static bool orient_by_solid(NearPair *near_pair, double distance)
{
    assert(near_pair->pair.first.count == 1 && soft_is_solid(near_pair->pair.b->model));
    const FeaturePair *pair = &near_pair->pair;
    Dvec3 outwards = face_normal(&pair->second, pair->b->view.points);
    double facing = dvec3_dot(outwards, near_pair->normal);
    if (distance > MIN_NORMAL_DISTANCE * near_pair->gap && facing >= 0)
        return true;
    near_pair->normal = outwards;
    near_pair->depth = distance;
    return distance < pair->b->model->def.shape->inner_radius &&
           (facing < -BEHIND_COSINE || distance < near_pair->gap / 2);
}

static bool is_within(const SoftSurfacePoint *surface_point)
{
    return surface_point->feature.count == 1 || (surface_point->weights[0] > 0 && surface_point->weights[1] > 0 &&
                                                 (surface_point->feature.count == 2 || surface_point->weights[2] > 0));
}

// Returns the least distance along a direction between two predicted corners. `slide` gets the most that two corners
// move against each other in the tick.
static double least_apart(const FeaturePair *pair, Dvec3 direction, double *slide)
{
    double least = INFINITY, squared = 0;
    for (uint32_t i = 0; i < pair->first.count; i++) {
        for (uint32_t j = 0; j < pair->second.count; j++) {
            uint32_t p = pair->first.points[i], q = pair->second.points[j];
            Dvec3 now = dvec3_sub(pair->a->view.points[p], pair->b->view.points[q]);
            Dvec3 predicted = dvec3_sub(pair->a->predicted.items[p], pair->b->predicted.items[q]);
            least = mind(least, dvec3_dot(predicted, direction));
            squared = maxd(squared, dvec3_length_squared(dvec3_sub(predicted, now)));
        }
    }
    *slide = sqrt(squared);
    return least;
}

static void keep_if_near(NearPairArray *pairs, const FeaturePair *pair)
{
    const SoftBody *a = pair->a, *b = pair->b;
    SoftSurfacePoint surface_points[2];
    Dvec3 between = nearest_surface_points(pair, a->view.points, b->view.points, surface_points);
    double distance = dvec3_length(between), gap = a->model->soft_radius + b->model->soft_radius, slide;
    Dvec3 normal = dvec3_scale(between, 1 / (distance + DBL_MIN));
    double least = mind(distance, least_apart(pair, normal, &slide));
    if (least > repulsion_reach(a) + repulsion_reach(b) || pair_passes_through(pair))
        return;
    NearPair near_pair = {*pair,
                          normal,
                          gap,
                          0,
                          least < CLOSE_GAP * gap,
                          slide < maxd(gap, mind(a->model->spacing, b->model->spacing) / STEADY_SPACINGS) / 2,
                          {{0}}};
    // If an edge is closest at its end, a pair of that point and a face gives the same contact.
    if (near_pair.steady && !near_pair.close && pair->first.count == 2 && a->model->faces.count &&
        b->model->faces.count && !(is_within(&surface_points[0]) && is_within(&surface_points[1])))
        return;
    if (a == b && (near_pair.gap = self_gap(pair, gap)) == 0)
        return;
    for (int side = 0; side < 2; side++)
        memcpy(near_pair.weights[side], surface_points[side].weights, sizeof near_pair.weights[side]);
    bool sided = pair->first.count == 1 && soft_is_solid(b->model);
    if (sided ? orient_by_solid(&near_pair, distance) : distance > MIN_NORMAL_DISTANCE * near_pair.gap)
        array_push(pairs, near_pair);
}

typedef struct {
    NearPairArray *pairs;
    uint64_t limit; // of their count
} NearPairSink;

static bool consider_pair(void *context, const FeaturePair *pair)
{
    NearPairSink *sink = context;
    keep_if_near(sink->pairs, pair);
    return sink->pairs->count <= sink->limit;
}

// A point inside a solid leaves by the nearest face alone.
static void drop_deeper_faces(NearPairArray *pairs, uint32_t first)
{
    assert(first <= pairs->count);
    for (int stage = 0; stage < 2; stage++) {
        for (uint32_t i = first; i < pairs->count; i++) {
            const FeaturePair *pair = &pairs->items[i].pair;
            SoftSurfacePoint surface_points[2];
            double *least = &pair->a->depths.items[pair->first.points[0]];
            if (pair->first.count == 1)
                *least = stage ? mind(*least, dvec3_length(nearest_surface_points(
                                                  pair, pair->a->view.points, pair->b->view.points, surface_points)))
                               : INFINITY;
        }
    }
    uint32_t kept = first;
    for (uint32_t i = first; i < pairs->count; i++) {
        const NearPair *near_pair = &pairs->items[i];
        if (near_pair->depth == 0 ||
            near_pair->depth <= NEAREST_FACE_RATIO * near_pair->pair.a->depths.items[near_pair->pair.first.points[0]])
            pairs->items[kept++] = *near_pair;
    }
    pairs->count = kept;
}

void repulsion_find(SoftBody *a, SoftBody *b, NearPairArray *pairs)
{
    assert(a->swept && b->swept);
    uint32_t first = pairs->count;
    uint64_t cost = (uint64_t)NEAR_PAIR_COST * maxu(contact_cost(a), contact_cost(b));
    uint64_t capacity = budget_joint(&a->budget.near_pairs, &b->budget.near_pairs);
    uint64_t afforded = budget_joint(&a->budget.pair_tests, &b->budget.pair_tests) / cost;
    NearPairSink sink = {pairs, first + (afforded < capacity ? afforded : capacity)};
    if (!sweep_pairs(a, b, PAIRS_THAT_TOUCH, consider_pair, &sink))
        pairs->count = first;
    budget_spend(&a->budget.near_pairs, &b->budget.near_pairs, pairs->count - first);
    budget_spend(&a->budget.pair_tests, &b->budget.pair_tests, cost * (pairs->count - first));
    bool inside = false;
    for (uint32_t i = first; i < pairs->count; i++)
        inside |= pairs->items[i].depth > 0;
    if (inside)
        drop_deeper_faces(pairs, first);
}

static void read_corners(SoftBody *body, const SoftFeature *feature, Dvec3 corners[3])
{
    for (uint32_t k = 0; k < feature->count; k++)
        corners[k] = starting_point(body, feature->points[k]);
}

// Updates the closest points and the normal. Returns the signed distance, or infinity if one feature has gone round the
// other's border.
static double locate_surface_points(NearPair *near_pair, SoftSurfacePoint surface_points[2])
{
    const FeaturePair *pair = &near_pair->pair;
    if (near_pair->steady) {
        const double *first = near_pair->weights[0], *second = near_pair->weights[1];
        surface_points[0] = (SoftSurfacePoint){pair->a, pair->first, {first[0], first[1], first[2]}};
        surface_points[1] = (SoftSurfacePoint){pair->b, pair->second, {second[0], second[1], second[2]}};
        Dvec3 between =
            dvec3_sub(surface_point_position(&surface_points[0]), surface_point_position(&surface_points[1]));
        return dvec3_dot(between, near_pair->normal);
    }
    Dvec3 first[3] = {0}, second[3] = {0};
    read_corners(pair->a, &pair->first, first);
    read_corners(pair->b, &pair->second, second);
    Dvec3 between = nearest_weights(pair, first, second, surface_points);
    double distance = dvec3_length(between);
    if (dvec3_dot(between, near_pair->normal) < 0) {
        if (!(is_within(&surface_points[0]) && is_within(&surface_points[1])) &&
            dvec3_dot(between, near_pair->normal) > -BEHIND_COSINE * distance)
            return INFINITY;
        distance = -distance;
    }
    if (fabs(distance) > MIN_NORMAL_DISTANCE * near_pair->gap)
        near_pair->normal = dvec3_scale(between, 1 / distance);
    return distance;
}

void repulsion_refresh(NearPair *near_pair, double substep, SoftContactArray *contacts)
{
    assert(substep > 0 && near_pair->gap > 0);
    const FeaturePair *pair = &near_pair->pair;
    SoftSurfacePoint surface_points[2];
    double distance = locate_surface_points(near_pair, surface_points);
    Dvec3 normal = near_pair->normal,
          approach = dvec3_sub(surface_point_velocity(&surface_points[1]), surface_point_velocity(&surface_points[0]));
    if (distance - APPROACH_SAFETY * maxd(dvec3_dot(approach, normal) * substep, 0) >
        near_pair->gap + (repulsion_margin(pair->a->model) + repulsion_margin(pair->b->model)) / 2)
        return;
    double position = distance;
    if (!near_pair->steady && distance > 0 && !(is_within(&surface_points[0]) && is_within(&surface_points[1]))) {
        normal = grazing_normal(surface_points, dvec3_scale(normal, distance), near_pair->gap, approach);
        position *= dvec3_dot(normal, near_pair->normal);
    }
    SoftContact contact = {
        {surface_points[0], surface_points[1]},
        {.normal = normal, .friction = sqrt(pair->a->model->def.friction * pair->b->model->def.friction)},
        {surface_point_claim_support(&surface_points[0], normal),
         surface_point_claim_support(&surface_points[1], dvec3_negate(normal))},
        false};
    // What presses on a solid is as heavy as a rigid body, and a quick recovery would add to its bounce.
    bool solid = soft_is_solid(pair->a->model) || soft_is_solid(pair->b->model);
    row_start(&contact.row, distance - near_pair->gap, position,
              mind(BAUMGARTE / substep, solid ? RECOVERY_RATE : INFINITY));
    array_push(contacts, contact);
}
