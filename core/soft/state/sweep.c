// Fitting boxes to a tree. A modal solid's come from its bounded-deformation spheres, and only where a search goes.
#include "soft/state/body.h"

static Float4 to_lanes(Dvec3 vector)
{
    return (Float4){(float)vector.x, (float)vector.y, (float)vector.z, 0};
}

static Float4 lanes_cross(Float4 a, Float4 b)
{
    Float4 turned = a * (Float4){b[1], b[2], b[0], b[3]} - (Float4){a[1], a[2], a[0], a[3]} * b;
    return (Float4){turned[1], turned[2], turned[0], turned[3]};
}

// A slab along the mean normal bounds a slanted patch far more tightly than a box does.
static void fit_slab(const SoftSweep *sweep, SweepNode *node, const uint32_t *points, uint32_t count)
{
    Float4 axis = node->least_normal + node->greatest_normal, squares = axis * axis;
    float squared = squares[0] + squares[1] + squares[2];
    node->facing = axis * (squared > FLT_MIN ? 1 / sqrtf(squared) : 0);
    node->slab = float4_splat(FLT_MAX);
    for (uint32_t i = 0; i < count; i++)
        node->slab = float4_min(node->slab, heights(&sweep->points.items[points[i]], node->facing));
}

static void fit_segments(SoftSweep *sweep, const FeatureTree *tree, uint32_t index)
{
    _Static_assert(CLUSTER_SEGMENTS == 4, "a leaf's segments fill the lanes of a Float4");
    IndexRun edges = tree->nodes.items[index].edges;
    assert(edges.count <= CLUSTER_SEGMENTS);
    for (int end = 0; end < 2 && edges.count; end++) {
        const MovingPoint *points[4];
        for (uint32_t lane = 0; lane < 4; lane++)
            points[lane] =
                &sweep->points.items[tree->edges.items[edges.first + minu(lane, edges.count - 1)].points[end]];
        for (int time = 0; time < 2; time++)
            sweep->segments.items[index].ends[time][end] =
                vec3x4_gather(points[0]->at[time], points[1]->at[time], points[2]->at[time], points[3]->at[time]);
    }
}

static void fit_leaf(SoftSweep *sweep, const FeatureTree *tree, uint32_t index)
{
    assert(index < tree->nodes.count && !tree->nodes.items[index].right);
    const FeatureNode *leaf = &tree->nodes.items[index];
    SweepNode *node = &sweep->nodes.items[index];
    node->box = feature_box(sweep, tree->points.items + leaf->points.first, leaf->points.count);
    if (!tree->faces.count)
        fit_segments(sweep, tree, index);
    Float4 least = FLT_MAX - (Float4){0}, greatest = -least;
    for (uint32_t i = 0; i < leaf->faces.count; i++) {
        const uint32_t *corners = tree->faces.items[leaf->faces.first + i].points;
        const MovingPoint *a = &sweep->points.items[corners[0]], *b = &sweep->points.items[corners[1]];
        const MovingPoint *c = &sweep->points.items[corners[2]];
        Float4 before = lanes_cross(b->at[0] - a->at[0], c->at[0] - a->at[0]);
        Float4 after = lanes_cross(b->at[1] - a->at[1], c->at[1] - a->at[1]);
        least = float4_min(least, float4_min(before, after));
        greatest = float4_max(greatest, float4_max(before, after));
    }
    node->least_normal = least;
    node->greatest_normal = greatest;
    fit_slab(sweep, node, tree->points.items + leaf->points.first, leaf->points.count);
}

const SweepNode *sweep_fit_lazily(SoftBody *body, uint32_t index)
{
    assert(body->model->kind == SOFT_MODAL);
    assert(index < body->sweep.nodes.count);
    SoftSweep *sweep = &body->sweep;
    SweepNode *node = &sweep->nodes.items[index];
    node->fitted = true;
    if (!body->model->tree.nodes.items[index].right) {
        fit_leaf(sweep, &body->model->tree, index);
        return node;
    }
    SoftSphere sphere = modes_sphere(&body->model->modes, index, modal_coordinates(body->view.nodes));
    Dvec3 center = dvec3_add(dvec3_sub(body->view.nodes[MODAL_CENTER], sweep->origin),
                             dquat_rotate(*body->view.rotations, sphere.center));
    for (int end = 0; end < 2; end++) {
        Float4 middle = to_lanes(dvec3_add(center, sweep->shifts[end]));
        Float4 half = to_lanes(dvec3_splat(sphere.radius + sweep->deviations[end]));
        node->box.low[end] = middle - half;
        node->box.high[end] = middle + half;
    }
    return node;
}

// Splits the points' displacement from where they are now into its mean and the greatest deviation from that.
static void measure_deviation(SoftBody *body, const Dvec3 *points, int end)
{
    const Dvec3 *now = body->view.points;
    uint32_t count = points == now ? 0 : body->model->point_count;
    Dvec3 shift = {0};
    double squared = 0;
    for (uint32_t i = 0; i < count; i++)
        shift = dvec3_add_scaled(shift, dvec3_sub(points[i], now[i]), 1.0 / count);
    for (uint32_t i = 0; i < count; i++)
        squared = maxd(squared, dvec3_length_squared(dvec3_sub(dvec3_sub(points[i], now[i]), shift)));
    body->sweep.shifts[end] = shift;
    body->sweep.deviations[end] = sqrt(squared);
}

static void mark_changed(SoftBody *body)
{
    const FeatureTree *tree = &body->model->tree;
    SoftSweep *sweep = &body->sweep;
    for (uint32_t i = tree->nodes.count; i--;) {
        const FeatureNode *shape = &tree->nodes.items[i];
        SweepNode *node = &sweep->nodes.items[i];
        bool changed = shape->right && (node[1].changed || sweep->nodes.items[shape->right].changed);
        for (uint32_t k = 0; !shape->right && k < shape->points.count; k++)
            changed |= sweep->moved.items[tree->points.items[shape->points.first + k]];
        node->changed = changed;
    }
    array_zero(&sweep->moved);
}

static void fit_branch(SweepNode *node, const SweepNode *left, const SweepNode *right)
{
    for (int end = 0; end < 2; end++) {
        node->box.low[end] = float4_min(left->box.low[end], right->box.low[end]);
        node->box.high[end] = float4_max(left->box.high[end], right->box.high[end]);
    }
    node->least_normal = float4_min(left->least_normal, right->least_normal);
    node->greatest_normal = float4_max(left->greatest_normal, right->greatest_normal);
}

static void fit_nodes(SoftBody *body, bool all)
{
    const FeatureTree *tree = &body->model->tree;
    SoftSweep *sweep = &body->sweep;
    for (uint32_t i = tree->nodes.count; i--;) {
        uint32_t right = tree->nodes.items[i].right;
        SweepNode *node = &sweep->nodes.items[i];
        if (!(node->changed = all || node->changed))
            continue;
        node->fitted = body->model->kind != SOFT_MODAL;
        if (node->fitted && right)
            fit_branch(node, node + 1, &sweep->nodes.items[right]);
        else if (node->fitted)
            fit_leaf(sweep, tree, i);
    }
}

void sweep_fit(SoftBody *body, const Dvec3 *from, const Dvec3 *to, double pad)
{
    assert(from && to && pad >= 0);
    const carom_soft_model *model = body->model;
    SoftSweep *sweep = &body->sweep;
    sweep->from = from;
    sweep->to = to;
    sweep->origin = from[0];
    sweep->pad = (float)(pad + 4 * FLT_EPSILON * dvec3_distance(body->view.record->low, body->view.record->high));
    array_resize(&sweep->points, model->point_count);
    array_resize(&sweep->moved, model->point_count);
    array_resize(&sweep->sides, 2 * model->point_count);
    array_resize(&sweep->nodes, model->tree.nodes.count);
    array_resize(&sweep->segments, model->tree.faces.count ? 0 : model->tree.nodes.count);
    for (uint32_t i = 0; i < model->point_count; i++)
        sweep->points.items[i] =
            (MovingPoint){{to_lanes(dvec3_sub(from[i], sweep->origin)), to_lanes(dvec3_sub(to[i], sweep->origin))}};
    if (model->kind == SOFT_MODAL) {
        measure_deviation(body, from, 0);
        measure_deviation(body, to, 1);
    }
    array_zero(&sweep->moved);
    fit_nodes(body, true);
}

void sweep_mark_strays(SoftBody *body, const Dvec3 *expected, double distance)
{
    assert(body->sweep.moved.count == body->model->point_count);
    SoftSweep *sweep = &body->sweep;
    for (uint32_t i = 0; i < sweep->moved.count; i++)
        sweep->moved.items[i] = dvec3_length_squared(dvec3_sub(sweep->to[i], expected[i])) > distance * distance;
    mark_changed(body);
}

void sweep_refit(SoftBody *body)
{
    assert(body->sweep.moved.count == body->model->point_count);
    SoftSweep *sweep = &body->sweep;
    for (uint32_t i = 0; i < sweep->moved.count; i++)
        if (sweep->moved.items[i])
            sweep->points.items[i].at[1] = to_lanes(dvec3_sub(sweep->to[i], sweep->origin));
    mark_changed(body);
    fit_nodes(body, false);
}

void sweep_free(SoftSweep *sweep)
{
    array_free(&sweep->points);
    array_free(&sweep->nodes);
    array_free(&sweep->segments);
    array_free(&sweep->moved);
    array_free(&sweep->sides);
}
