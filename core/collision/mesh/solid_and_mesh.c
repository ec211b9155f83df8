#include "collision/mesh/solid_and_mesh.h"

#include "collision/mesh/region.h"
#include "collision/mesh/triangle_axis.h"

static const float alignment = 0.9986f; // the cosine of 3°

static void begin(SolidAndMesh *both, SearchFrame *frame, ContactSearch *search)
{
    const ShapePair *pair = search->pair;
    bool mesh_first = pair->a->category == CATEGORY_CONCAVE;
    const carom_shape *mesh_shape = mesh_first ? pair->a : pair->b;
    both->search = search;
    both->convex_shape = mesh_first ? pair->b : pair->a;
    both->solid = &both->convex_shape->solid;
    both->solid_is_larger = both->convex_shape->radius > mesh_shape->radius || both->solid->kind == CONVEX_HALF_SPACE;
    both->in_the_open = false;

    Quat mesh_rotation = mesh_first ? pair->rotation_a : pair->rotation_b;
    Quat rotation = both->solid->kind == CONVEX_POINT ? mesh_rotation
                    : mesh_first                      ? pair->rotation_b
                                                      : pair->rotation_a;
    Quat relative = quat_multiply(quat_inverse(rotation), mesh_rotation);
    Dvec3 to_solid = mesh_first ? pair->offset : dvec3_negate(pair->offset);
    frame->axes = mat3_from_rotation(rotation);
    frame->sense = mesh_first ? 1 : -1;
    if (!both->solid_is_larger) {
        Dvec3 pivot = dquat_unrotate(dquat_unit(widen_rotation(mesh_rotation)), to_solid);
        place_mesh(&both->mesh, mesh_shape->concave, relative, pivot, (Vec3){0});
        both->mesh_center = mat3_apply_transposed(frame->axes, narrow(dvec3_negate(to_solid)));
        frame->origin = mesh_first ? (Vec3){0} : both->mesh_center;
        return;
    }
    Vec3 center = narrow(dquat_unrotate(dquat_unit(widen_rotation(rotation)), dvec3_negate(to_solid)));
    // A plane is the same everywhere, so its frame moves under the mesh.
    both->mesh_center = both->solid->kind == CONVEX_HALF_SPACE ? (Vec3){0, center.y, 0} : center;
    place_mesh(&both->mesh, mesh_shape->concave, relative, (Dvec3){0}, both->mesh_center);
    frame->origin = mesh_first ? vec3_sub(both->mesh_center, center) : both->mesh_center;
}

// Holds all of the mesh that is no farther along a direction than the solid reaches.
static Slab behind_solid(const SolidAndMesh *pair, Vec3 direction)
{
    const Convex *solid = pair->solid;
    const MeshModel *model = pair->mesh.model;
    float front =
        solid->kind == CONVEX_HALF_SPACE ? 0 : vec3_dot(convex_support(solid, direction), direction) + solid->radius;
    float top =
        (front - vec3_dot(vec3_of(placed_lanes(&pair->mesh, model->index.origin)), direction)) / pair->mesh.scale;
    float bottom = minf(top, -(float)mesh_size(model->mesh));
    return (Slab){direction_in_mesh(&pair->mesh, direction), (top + bottom) / 2, (top - bottom) / 2};
}

static void find_region(const SolidAndMesh *pair, Region *area)
{
    const PlacedMesh *mesh = &pair->mesh;
    area->slab_count = 0;
    if (pair->solid_is_larger)
        area->slabs[area->slab_count++] = behind_solid(pair, normal_towards(pair->solid, pair->mesh_center));
    if (pair->solid->kind == CONVEX_HALF_SPACE) {
        area->box = aabb_around((Vec3){0}, vec3_splat(FLT_MAX / 4));
        return;
    }
    Aabb bounds = pair->convex_shape->bounds;
    float shrink = 1 / mesh->scale, radius = pair->solid->radius * shrink;
    Vec3 half = vec3_scale(aabb_half(bounds), shrink), core = vec3_sub(half, vec3_splat(radius));
    Vec3 middle = narrow(dvec3_sub(point_in_mesh(mesh, aabb_center(bounds)), mesh->model->index.origin));
    Mat3 spans = {vec3_abs(mesh->orientation.x), vec3_abs(mesh->orientation.y), vec3_abs(mesh->orientation.z)};
    float rounding = 4 * FLT_EPSILON * vec3_largest(vec3_abs(middle));
    area->box = aabb_around(middle, vec3_add(mat3_apply_transposed(spans, core), vec3_splat(radius + rounding)));
    // Its own box is worth testing too if that spans many triangles.
    const carom_mesh *triangles = mesh->model->mesh;
    bool spans_many = vec3_length_squared(core) * triangles->triangle_count > 4 * triangles->surface.amount;
    for (int i = 0; i < 3 && spans_many; i++) {
        Vec3 axis = direction_in_mesh(mesh, vec3_axis(i));
        area->slabs[area->slab_count++] = (Slab){axis, vec3_dot(axis, middle), vec3_at(half, i) + 2 * rounding};
    }
}

// Lists the triangles whose boxes are near the region.
static void gather(const SolidAndMesh *pair, const Region *area)
{
    ContactSearch *search = pair->search;
    IndexArray *found = &search->scratch->candidates;
    const FixedNode *nodes = pair->mesh.model->index.boxes.items;
    uint32_t stack[TREE_DEPTH * TREE_WIDTH], height = 1, count = 0;
    Float4 left_out = float4_splat(FLT_MAX);
    for (stack[0] = 0; height > 0;) {
        const FixedNode *node = &nodes[stack[--height]];
        if (!search_spend(search, node->count))
            break;
        found->count = count;
        array_reserve(found, count + TREE_WIDTH);
        float gaps[TREE_WIDTH];
        for (uint32_t near = children_near(node, area, pair->mesh.scale, search->margin, gaps, &left_out); near;) {
            uint32_t child = node->children[take_lane(&near)], is_leaf = child / TREE_LEAF;
            stack[height] = child;
            found->items[count] = child & ~TREE_LEAF;
            height += !is_leaf;
            count += is_leaf;
        }
    }
    found->count = count;
    search->counters->triangle_tests += count;
    work_charge((uint64_t)WORK_TRIANGLE * count);
    search_saw(search, float4_smallest(left_out));
}

static void measure_triangle(const SolidAndMesh *pair, uint32_t index)
{
    pair->search->counters->triangle_tests++;
    work_charge(WORK_TRIANGLE);
    if (pair->solid->kind != CONVEX_HALF_SPACE)
        measure_any_solid(pair, index);
    for (int i = 0; i < 3 && pair->solid->kind == CONVEX_HALF_SPACE; i++)
        search_measured(pair->search, placed_corner(&pair->mesh, index, i)[1]);
}

// Nearest first, as each triangle narrows the search.
static void measure(const SolidAndMesh *pair, const Region *area)
{
    ContactSearch *search = pair->search;
    const FixedNode *nodes = pair->mesh.model->index.boxes.items;
    struct waiting {
        uint32_t child;
        float gap;
    } stack[TREE_DEPTH * TREE_WIDTH];
    stack[0] = (struct waiting){0, -FLT_MAX};
    Float4 left_out = float4_splat(FLT_MAX);
    for (struct waiting *top = stack + 1; top > stack && search->least > 0;) {
        struct waiting next = *--top;
        if (next.gap > search->margin)
            continue;
        if (next.child & TREE_LEAF) {
            measure_triangle(pair, next.child & ~TREE_LEAF);
            continue;
        }
        work_charge(2 * WORK_TREE_NODE); // its boxes and its slabs
        const FixedNode *node = &nodes[next.child];
        const struct waiting *siblings = top;
        float gaps[TREE_WIDTH];
        for (uint32_t near = children_near(node, area, pair->mesh.scale, search->margin, gaps, &left_out); near;) {
            int lane = take_lane(&near);
            struct waiting *place = top++;
            for (; place > siblings && place[-1].gap < gaps[lane]; place--)
                *place = place[-1];
            *place = (struct waiting){node->children[lane], gaps[lane]};
        }
    }
    search_saw(search, float4_smallest(left_out));
}

static bool touch_by_short_cut(SolidAndMesh *pair)
{
    switch (pair->solid->kind) {
    case CONVEX_HALF_SPACE:
        return collide_flat_face(pair);
    case CONVEX_POINT:
    case CONVEX_SEGMENT:
        return collide_round_solid(pair);
    case CONVEX_BOX:
        return pair->solid_is_larger ? collide_flat_face(pair) : collide_box_on_ground(pair);
    default:
        return false;
    }
}

// A solid whose centre is inside the mesh takes the shortest way out.
static void release_if_buried(const SolidAndMesh *pair)
{
    ContactSearch *search = pair->search;
    if (pair->in_the_open || !pair->mesh.model->solid || pair->solid->kind == CONVEX_HALF_SPACE ||
        search->budget.ran_out || !mesh_model_contains(pair->mesh.model, point_in_mesh(&pair->mesh, (Vec3){0})))
        return;
    SurfaceDistance exit = mesh_depenetration(&pair->mesh, (Vec3){0});
    float extent = pair->solid->radius - vec3_dot(convex_support(pair->solid, vec3_negate(exit.normal)), exit.normal);
    search_saw(search, exit.distance - extent);
    search->scratch->contact_points.count = 0;
    if (!search->measuring)
        search_add_point(search, (Vec3){0}, exit.normal, exit.distance - extent);
}

void search_convex(ContactSearch *search)
{
    work_charge(WORK_SHAPE);
    SolidAndMesh pair;
    SearchFrame frame;
    Region area;
    begin(&pair, &frame, search);
    find_region(&pair, &area);
    (search->measuring ? measure : gather)(&pair, &area);
    if (!search->measuring && search->scratch->candidates.count > 0 && !touch_by_short_cut(&pair))
        collide_any_solid(&pair);
    release_if_buried(&pair);
    cluster_contact_points(search, &frame, alignment);
}
