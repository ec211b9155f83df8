#include "soft/contact/untangle.h"

#include "base/random.h"
#include "base/sort.h"
#include "geometry/triangle.h"
#include "soft/contact/tuning.h"

static Triangle triangle_of(const SoftBody *body, const SoftFeature *face)
{
    const Dvec3 *points = body->view.points;
    return (Triangle){{points[face->points[0]], points[face->points[1]], points[face->points[2]]}};
}

// Tests the edge from corner `k` of the pair's first face against its second face. The gradient is
//   G = R − N·(E·R) / (E·N)
// for the edge E, the second face's normal N, and the contour's unit direction R into the first face.
static bool find_crossing(const FeaturePair *pair, int k, EdgeCrossing *found)
{
    assert(k >= 0 && k < 3);
    assert(pair->first.count == 3 && pair->second.count == 3);
    uint32_t start = pair->first.points[k], end = pair->first.points[(k + 1) % 3];
    for (int i = 0; pair->a == pair->b && i < 3; i++)
        if (pair->second.points[i] == start || pair->second.points[i] == end)
            return false;
    Triangle own = triangle_of(pair->a, &pair->first), other = triangle_of(pair->b, &pair->second);
    Dvec3 from = own.corners[k], edge = dvec3_sub(own.corners[(k + 1) % 3], from), normal = triangle_cross(&other);
    double before = dvec3_dot(dvec3_sub(from, other.corners[0]), normal);
    double after = dvec3_dot(dvec3_sub(own.corners[(k + 1) % 3], other.corners[0]), normal);
    if ((before > 0) == (after > 0))
        return false;
    double along = before / (before - after);
    Dvec3 point = dvec3_add_scaled(from, edge, along);
    *found = (EdgeCrossing){.edge = {pair->a, {2, {start, end, end}}, {1 - along, along}},
                            .face = {pair->b, pair->second, {0}}};
    for (int i = 0; i < 3; i++) {
        Triangle piece = {{point, other.corners[(i + 1) % 3], other.corners[(i + 2) % 3]}};
        double weight = dvec3_dot(triangle_cross(&piece), normal) / dvec3_length_squared(normal);
        if (weight < -CROSSING_SLOP)
            return false;
        found->face.weights[i] = maxd(weight, 0);
    }
    Dvec3 own_normal = triangle_cross(&own), inwards = dvec3_unit(dvec3_cross(own_normal, normal));
    if (dvec3_dot(inwards, dvec3_cross(own_normal, edge)) < 0)
        inwards = dvec3_negate(inwards);
    found->gradient =
        limited(dvec3_add_scaled(inwards, normal, -dvec3_dot(inwards, edge) / (after - before)), MAX_CONTOUR_GRADIENT);
    return true;
}

// Returns the root of a crossing's contour, and compresses the path to it.
static uint32_t contour_of(EdgeCrossing *crossings, uint32_t index)
{
    uint32_t root = index;
    bool flipped = false;
    for (; crossings[root].parent != root; root = crossings[root].parent)
        flipped ^= crossings[root].flipped;
    while (index != root) {
        EdgeCrossing *own = &crossings[index];
        bool rest = flipped ^ own->flipped;
        index = own->parent;
        own->parent = root;
        own->flipped = flipped;
        flipped = rest;
    }
    return root;
}

static uint32_t add_crossing(TangleFinder *finder, EdgeCrossing found)
{
    const uint32_t *ends = found.edge.feature.points, *corners = found.face.feature.points;
    uint64_t key = mix_bits(make_key(minu(ends[0], ends[1]), maxu(ends[0], ends[1])));
    key = mix_bits(key ^ make_key(corners[0], corners[1]));
    key = mix_bits(key ^ corners[2]) ^ make_key(found.face.body->index, found.edge.body->index);
    HashEntry entry = hash_table_put(&finder->places, key, finder->crossings.count);
    found.parent = entry.value;
    if (entry.added)
        array_push(&finder->crossings, found);
    else
        finder->crossings.items[entry.value].gradient =
            dvec3_add(finder->crossings.items[entry.value].gradient, found.gradient);
    return entry.value;
}

// Two faces that cross share a segment of a contour, so the crossings at its ends are joined.
static bool cross_faces(void *context, const FeaturePair *pair)
{
    TangleFinder *finder = context;
    const FeaturePair both[2] = {*pair, {pair->b, pair->a, pair->second, pair->first}};
    uint32_t first = NONE;
    int first_side = 0;
    for (int edge = 0; edge < 6; edge++) {
        EdgeCrossing found;
        if (!find_crossing(&both[edge / 3], edge % 3, &found))
            continue;
        uint32_t index = add_crossing(finder, found);
        if (first == NONE) {
            first = index;
            first_side = edge / 3;
        }
        EdgeCrossing *crossings = finder->crossings.items;
        uint32_t root = contour_of(crossings, first), other = contour_of(crossings, index);
        if (root != other) {
            bool flipped = crossings[first].flipped ^ crossings[index].flipped ^ (first_side != edge / 3);
            crossings[maxu(root, other)].parent = minu(root, other);
            crossings[maxu(root, other)].flipped = flipped;
        }
    }
    return finder->crossings.count <= finder->limit;
}

// A contour from border to border may keep its length whichever way things move. So the gradient is biased by a fixed
// direction, which ends it.
static Dvec3 untangling_direction(const EdgeCrossing *root)
{
    const SoftRecord *a = root->edge.body->view.record, *b = root->face.body->view.record;
    Dvec3 apart = dvec3_sub(dvec3_add(a->low, a->high), dvec3_add(b->low, b->high));
    Triangle face = triangle_of(root->face.body, &root->face.feature);
    Dvec3 steady = dvec3_unit_or(apart, dvec3_unit(triangle_cross(&face)));
    return dvec3_unit(dvec3_add_scaled(root->gradient, steady, UNTANGLING_BIAS));
}

static void mark_tangled(const SoftSurfacePoint *surface_point)
{
    for (uint32_t k = 0; k < surface_point->feature.count; k++)
        surface_point->body->pass_through.items[surface_point->feature.points[k]] |= POINT_TANGLED;
}

void tangle_finder_reset(TangleFinder *finder)
{
    if (finder->crossings.count)
        hash_table_clear(&finder->places);
    finder->crossings.count = 0;
}

bool untangle(TangleFinder *finder, SoftBody *a, SoftBody *b, SoftContactArray *contacts)
{
    assert(a->swept && b->swept);
    if (!a->model->faces.count || !b->model->faces.count || (soft_is_solid(a->model) && soft_is_solid(b->model)))
        return false;
    uint32_t first = finder->crossings.count;
    finder->limit = first + budget_joint(&a->budget.near_pairs, &b->budget.near_pairs);
    bool whole = sweep_pairs(a, b, PAIRS_THAT_CROSS, cross_faces, finder);
    budget_spend(&a->budget.near_pairs, &b->budget.near_pairs, finder->crossings.count - first);
    if (!whole)
        return false;
    EdgeCrossing *crossings = finder->crossings.items;
    for (uint32_t i = first; i < finder->crossings.count; i++) {
        EdgeCrossing *root = &crossings[contour_of(crossings, i)];
        if (root != &crossings[i])
            root->gradient = dvec3_add_scaled(root->gradient, crossings[i].gradient, crossings[i].flipped ? -1 : 1);
    }
    double speed = mind(UNTANGLING_RATE * maxd(a->model->spacing, b->model->spacing), MAX_UNTANGLING_SPEED);
    for (uint32_t i = first; i < finder->crossings.count; i++) {
        const EdgeCrossing *crossing = &crossings[i];
        assert(crossing->parent >= first && crossings[crossing->parent].parent == crossing->parent);
        Dvec3 normal = dvec3_scale(untangling_direction(&crossings[crossing->parent]), crossing->flipped ? -1 : 1);
        array_push(contacts, (SoftContact){.surface_points = {crossing->edge, crossing->face},
                                           .row = {.normal = normal, .recovery_speed = speed},
                                           .untangling = true});
        mark_tangled(&crossing->edge);
        mark_tangled(&crossing->face);
    }
    return finder->crossings.count > first;
}

void tangle_finder_free(TangleFinder *finder)
{
    array_free(&finder->crossings);
    hash_table_free(&finder->places);
}
