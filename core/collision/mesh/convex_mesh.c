#include "collision/mesh/convex_mesh.h"

#include "collision/mesh/region.h"
#include "collision/mesh/triangle_axis.h"
#include "collision/mesh/tuning.h"

// The pivot is put at the smaller shape, which keeps the floats near the contact small.
static void begin_pair(ConvexMeshPair *both, SearchFrame *frame, ContactSearch *search)
{
    const ShapePair *pair = search->pair;
    bool mesh_first = pair->a->category == CATEGORY_CONCAVE;
    const carom_shape *mesh_shape = mesh_first ? pair->a : pair->b;
    both->search = search;
    both->convex_shape = mesh_first ? pair->b : pair->a;
    assert(mesh_shape->category == CATEGORY_CONCAVE && both->convex_shape->category == CATEGORY_CONVEX);
    both->convex = &both->convex_shape->solid;
    both->convex_is_larger = both->convex_shape->radius > mesh_shape->radius || both->convex->kind == CONVEX_HALF_SPACE;
    both->center_is_outside = false;

    Quat mesh_rotation = mesh_first ? pair->rotation_a : pair->rotation_b;
    Quat rotation = both->convex->kind == CONVEX_POINT ? mesh_rotation
                    : mesh_first                       ? pair->rotation_b
                                                       : pair->rotation_a;
    Quat relative = quat_multiply(quat_inverse(rotation), mesh_rotation);
    Dvec3 to_solid = mesh_first ? pair->offset : dvec3_negate(pair->offset);
    frame->axes = mat3_from_rotation(rotation);
    frame->sense = mesh_first ? 1 : -1;
    if (!both->convex_is_larger) {
        Dvec3 pivot = dquat_unrotate(dquat_unit(widen_rotation(mesh_rotation)), to_solid);
        place_mesh(&both->mesh, mesh_shape->concave, relative, pivot, (Vec3){0});
        both->mesh_center = mat3_apply_transposed(frame->axes, narrow(dvec3_negate(to_solid)));
        frame->origin = mesh_first ? (Vec3){0} : both->mesh_center;
        return;
    }
    Vec3 center = narrow(dquat_unrotate(dquat_unit(widen_rotation(rotation)), dvec3_negate(to_solid)));
    // A plane is the same everywhere, so its frame's origin is moved to under the mesh.
    both->mesh_center = both->convex->kind == CONVEX_HALF_SPACE ? (Vec3){0, center.y, 0} : center;
    place_mesh(&both->mesh, mesh_shape->concave, relative, (Dvec3){0}, both->mesh_center);
    frame->origin = mesh_first ? vec3_sub(both->mesh_center, center) : both->mesh_center;
}

// A sphere or a capsule needs all the triangles around it, whichever way it goes, as the nearer ones hide the ghosts of
// the farther.
static void foresee_motion(ConvexMeshPair *both, const SearchFrame *frame)
{
    const ContactSearch *search = both->search;
    bool directed = !both->convex_is_larger && both->convex->radius == 0 && search->margin > search->bare_margin;
    both->margin = directed ? search->bare_margin : search->margin;
    both->advance = both->rotation_vector = (Vec3){0};
    both->turning = 0;
    if (!directed)
        return;
    ShapePair seen = frame->sense > 0 ? *search->pair : pair_swapped(search->pair);
    both->advance = mat3_apply_transposed(frame->axes, seen.advance);
    both->rotation_vector = mat3_apply_transposed(frame->axes, seen.rotation_vector);
    both->turning = pair_turning(&seen);
}

// A slab that holds all of the mesh that is no farther along a direction than the convex shape's support point.
static Slab slab_behind(const ConvexMeshPair *pair, Vec3 direction)
{
    const Convex *convex = pair->convex;
    const MeshModel *model = pair->mesh.model;
    float front =
        convex->kind == CONVEX_HALF_SPACE ? 0 : vec3_dot(convex_support(convex, direction), direction) + convex->radius;
    float top =
        (front - vec3_dot(vec3_of(placed_lanes(&pair->mesh, model->index.origin)), direction)) / pair->mesh.scale;
    float bottom = minf(top, -(float)mesh_size(model->mesh));
    return (Slab){direction_in_mesh(&pair->mesh, direction), (top + bottom) / 2, (top - bottom) / 2};
}

static void find_region(const ConvexMeshPair *pair, Region *region)
{
    const PlacedMesh *mesh = &pair->mesh;
    region->slab_count = 0;
    if (pair->convex_is_larger) {
        region->slabs[0] = slab_behind(pair, normal_towards(pair->convex, pair->mesh_center));
        region->slab_count = 1;
    }
    if (pair->convex->kind == CONVEX_HALF_SPACE) {
        region->box = aabb_around((Vec3){0}, vec3_splat(FLT_MAX / 4));
        return;
    }
    Aabb bounds = pair->convex_shape->bounds;
    bounds = aabb_union(bounds, (Aabb){vec3_add(bounds.low, pair->advance), vec3_add(bounds.high, pair->advance)});
    float shrink = 1 / mesh->scale, radius = pair->convex->radius * shrink;
    Vec3 half = vec3_scale(aabb_half(bounds), shrink), core = vec3_sub(half, vec3_splat(radius));
    Vec3 middle = narrow(dvec3_sub(point_in_mesh(mesh, aabb_center(bounds)), mesh->model->index.origin));
    Mat3 spans = {vec3_abs(mesh->orientation.x), vec3_abs(mesh->orientation.y), vec3_abs(mesh->orientation.z)};
    float rounding = 4 * FLT_EPSILON * vec3_largest(vec3_abs(middle));
    region->box = aabb_around(middle, vec3_add(mat3_apply_transposed(spans, core), vec3_splat(radius + rounding)));
    // A large shape's axis-aligned box is loose, so three slabs add its oriented box.
    const carom_mesh *triangles = mesh->model->mesh;
    bool spans_many =
        vec3_length_squared(core) * triangles->triangle_count > SLABS_MIN_TRIANGLES * triangles->surface.amount;
    for (int i = 0; i < 3 && spans_many; i++) {
        Vec3 axis = direction_in_mesh(mesh, vec3_axis(i));
        region->slabs[region->slab_count++] = (Slab){axis, vec3_dot(axis, middle), vec3_at(half, i) + 2 * rounding};
    }
}

// Lists the triangles whose boxes are within the margin of the region.
static void gather_triangles(const ConvexMeshPair *pair, const Region *region)
{
    ContactSearch *search = pair->search;
    IndexArray *found = &search->scratch->candidates;
    const StaticNode *nodes = pair->mesh.model->index.boxes.items;
    uint32_t stack[TREE_DEPTH * TREE_WIDTH], height = 1, count = 0;
    Float4 left_out = float4_splat(FLT_MAX);
    float reach = pair->margin + pair->turning;
    for (stack[0] = 0; height > 0;) {
        const StaticNode *node = &nodes[stack[--height]];
        if (!search_spend(search, node->count))
            break;
        assert(height + node->count <= count_of(stack));
        found->count = count;
        array_reserve(found, count + TREE_WIDTH);
        float gaps[TREE_WIDTH];
        for (uint32_t near = children_near(node, region, pair->mesh.scale, reach, gaps, &left_out); near;) {
            uint32_t child = node->children[take_lane(&near)], is_leaf = child / TREE_LEAF;
            // The child is written to both lists and counted in one, which needs no branch.
            stack[height] = child;
            found->items[count] = child & ~TREE_LEAF;
            height += !is_leaf;
            count += is_leaf;
        }
    }
    found->count = count;
    search->counters->triangle_tests += count;
    work_charge((uint64_t)WORK_TRIANGLE * count);
    search_lower_bound(search, float4_smallest(left_out));
}

static void measure_triangle(const ConvexMeshPair *pair, uint32_t index)
{
    pair->search->counters->triangle_tests++;
    work_charge(WORK_TRIANGLE);
    if (pair->convex->kind != CONVEX_HALF_SPACE)
        measure_general_convex(pair, index);
    for (int i = 0; i < 3 && pair->convex->kind == CONVEX_HALF_SPACE; i++)
        search_found_distance(pair->search, placed_corner(&pair->mesh, index, i)[1]);
}

// Visits the nearest child first, since each triangle's distance narrows the search.
static void measure_distance(const ConvexMeshPair *pair, const Region *region)
{
    ContactSearch *search = pair->search;
    const StaticNode *nodes = pair->mesh.model->index.boxes.items;
    struct PendingChild {
        uint32_t child;
        float gap;
    } stack[TREE_DEPTH * TREE_WIDTH];
    stack[0] = (struct PendingChild){0, -FLT_MAX};
    Float4 left_out = float4_splat(FLT_MAX);
    for (struct PendingChild *top = stack + 1; top > stack && search->least > 0;) {
        struct PendingChild next = *--top;
        if (next.gap > search->margin)
            continue;
        if (next.child & TREE_LEAF) {
            measure_triangle(pair, next.child & ~TREE_LEAF);
            continue;
        }
        work_charge(2 * WORK_TREE_NODE); // its boxes and its slabs
        const StaticNode *node = &nodes[next.child];
        assert(top + node->count <= stack + count_of(stack));
        const struct PendingChild *siblings = top;
        float gaps[TREE_WIDTH];
        for (uint32_t near = children_near(node, region, pair->mesh.scale, search->margin, gaps, &left_out); near;) {
            int lane = take_lane(&near);
            struct PendingChild *place = top++;
            for (; place > siblings && place[-1].gap < gaps[lane]; place--)
                *place = place[-1];
            *place = (struct PendingChild){node->children[lane], gaps[lane]};
        }
    }
    search_lower_bound(search, float4_smallest(left_out));
}

static bool collide_by_fast_path(ConvexMeshPair *pair)
{
    switch (pair->convex->kind) {
    case CONVEX_HALF_SPACE:
        return collide_flat_face(pair);
    case CONVEX_POINT:
    case CONVEX_SEGMENT:
        return collide_sphere_or_capsule(pair);
    case CONVEX_BOX:
        return pair->convex_is_larger ? collide_flat_face(pair) : collide_polytope_on_ground(pair);
    case CONVEX_HULL:
        return !pair->convex_is_larger && collide_polytope_on_ground(pair);
    default:
        return false;
    }
}

// If the convex shape's centre is inside a solid mesh, one point towards the nearest surface replaces all the others.
static void depenetrate_if_inside(const ConvexMeshPair *pair)
{
    ContactSearch *search = pair->search;
    if (pair->center_is_outside || !pair->mesh.model->solid || pair->convex->kind == CONVEX_HALF_SPACE ||
        search->budget.ran_out || !mesh_model_contains(pair->mesh.model, point_in_mesh(&pair->mesh, (Vec3){0})))
        return;
    SurfaceDistance exit = mesh_depenetration(&pair->mesh, (Vec3){0});
    float extent = pair->convex->radius - vec3_dot(convex_support(pair->convex, vec3_negate(exit.normal)), exit.normal);
    search_lower_bound(search, exit.distance - extent);
    search->scratch->contact_points.count = 0;
    if (!search->measuring)
        search_add_point(search, (Vec3){0}, exit.normal, exit.distance - extent);
}

void search_convex_mesh(ContactSearch *search)
{
    work_charge(WORK_SHAPE);
    ConvexMeshPair pair;
    SearchFrame frame;
    Region region;
    begin_pair(&pair, &frame, search);
    foresee_motion(&pair, &frame);
    find_region(&pair, &region);
    (search->measuring ? measure_distance : gather_triangles)(&pair, &region);
    if (!search->measuring && search->scratch->candidates.count > 0 && !collide_by_fast_path(&pair))
        collide_general_convex(&pair);
    depenetrate_if_inside(&pair);
    cluster_contact_points(search, &frame, CONVEX_CLUSTER_COSINE);
}
