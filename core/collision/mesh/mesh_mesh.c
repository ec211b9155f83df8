// Two meshes, exactly: a simultaneous traversal of both trees, down to the pairs of triangles that are near each other.
#include "collision/mesh/region.h"
#include "collision/mesh/triangle_pairs.h"
#include "collision/mesh/tuning.h"
#include "geometry/triangle_pair.h"

// A node or a triangle of each mesh, with its box.
typedef struct {
    uint32_t children[2];
    Aabb boxes[2];
    float gap;
} NodePair;

// The similarity transform from one mesh's index coordinates to the other's.
typedef struct {
    Mat3 orientation;
    Vec3 shift;
    float ratio;
} IndexMap;

static IndexMap map_between(const PlacedMesh *from, const PlacedMesh *to)
{
    Vec3 origin = vec3_of(placed_lanes(from, from->model->index.origin));
    return (IndexMap){mat3_multiply(mat3_transpose(to->orientation), from->orientation),
                      narrow(dvec3_sub(point_in_mesh(to, origin), to->model->index.origin)), from->scale / to->scale};
}

static Vec3 map_point(const IndexMap *map, Vec3 point)
{
    return vec3_add_scaled(map->shift, mat3_apply(map->orientation, point), map->ratio);
}

static Region region_of_box(const IndexMap *map, Aabb box)
{
    Vec3 center = map_point(map, aabb_center(box)), half = vec3_scale(aabb_half(box), map->ratio);
    Mat3 spans = {vec3_abs(map->orientation.x), vec3_abs(map->orientation.y), vec3_abs(map->orientation.z)};
    Region region = {aabb_around(center, mat3_apply(spans, half)), .slab_count = 3};
    for (int i = 0; i < 3; i++)
        region.slabs[i] = (Slab){mat3_column(map->orientation, i), vec3_dot(center, mat3_column(map->orientation, i)),
                                 vec3_at(half, i)};
    return region;
}

static Region region_of_triangle(const IndexMap *map, const MeshModel *model, uint32_t index)
{
    Triangle face = mesh_triangle(model->mesh, index);
    Region region = {aabb_empty(), .slab_count = 1};
    Vec3 corner = {0}, normal = mat3_apply(map->orientation, model->active_features.facets[index].normal);
    for (int i = 0; i < 3; i++) {
        corner = map_point(map, narrow(dvec3_sub(face.corners[i], model->index.origin)));
        region.box = aabb_include(region.box, corner);
    }
    region.slabs[0] = (Slab){normal, vec3_dot(normal, corner), 0};
    return region;
}

static Triangle widened(const PlacedTriangle *face)
{
    return (Triangle){{widen(face->corners[0]), widen(face->corners[1]), widen(face->corners[2])}};
}

static void test_triangles(const MeshPair *pair, const NodePair *leaves)
{
    assert(leaves->children[0] & leaves->children[1] & TREE_LEAF);
    pair->search->counters->triangle_tests++;
    work_charge(WORK_TRIANGLE_PAIR);
    PlacedTriangle faces[2];
    for (int side = 0; side < 2; side++)
        place_triangle(&pair->meshes[side], leaves->children[side] & ~TREE_LEAF, &faces[side]);
    if (!pair->search->measuring) {
        collide_triangle_pair(pair, &faces[0], &faces[1]);
        return;
    }
    Triangle a = widened(&faces[0]), b = widened(&faces[1]);
    search_found_distance(pair->search, (float)triangles_distance(&a, &b, pair->search->margin + pair->epsilon));
}

// Opens the larger of the two nodes, or the one that is not a triangle.
static int side_to_open(const MeshPair *pair, const NodePair *nodes)
{
    if ((nodes->children[0] | nodes->children[1]) & TREE_LEAF)
        return nodes->children[0] & TREE_LEAF ? 1 : 0;
    return vec3_largest(aabb_half(nodes->boxes[1])) * pair->meshes[1].scale >
           vec3_largest(aabb_half(nodes->boxes[0])) * pair->meshes[0].scale;
}

static void traverse_trees(const MeshPair *pair)
{
    ContactSearch *search = pair->search;
    IndexMap maps[2] = {map_between(&pair->meshes[1], &pair->meshes[0]),
                        map_between(&pair->meshes[0], &pair->meshes[1])};
    NodePair stack[2 * TREE_DEPTH * TREE_WIDTH];
    Float4 left_out = float4_splat(FLT_MAX);
    stack[0] = (NodePair){.gap = -FLT_MAX};
    for (int side = 0; side < 2; side++) {
        const MeshModel *model = pair->meshes[side].model;
        stack[0].boxes[side] = mesh_index_region(&model->index, model->mesh->low, model->mesh->high);
    }
    for (NodePair *top = stack + 1; top > stack && !(search->measuring && search->least <= 0);) {
        NodePair next = *--top;
        if (next.gap > search->margin)
            continue;
        if (next.children[0] & next.children[1] & TREE_LEAF) {
            test_triangles(pair, &next);
            continue;
        }
        int side = side_to_open(pair, &next);
        const StaticNode *node = &pair->meshes[side].model->index.boxes.items[next.children[side]];
        if (!search_spend(search, node->count))
            return;
        uint32_t held = next.children[!side];
        Region region = held & TREE_LEAF ? region_of_triangle(&maps[side], pair->meshes[!side].model, held & ~TREE_LEAF)
                                         : region_of_box(&maps[side], next.boxes[!side]);
        float gaps[TREE_WIDTH];
        assert(top + node->count <= stack + count_of(stack));
        const NodePair *siblings = top;
        for (uint32_t near = children_near(node, &region, pair->meshes[side].scale, search->margin, gaps, &left_out);
             near;) {
            int lane = take_lane(&near);
            next.children[side] = node->children[lane];
            next.boxes[side] = (Aabb){lane_of(&node->low, lane), lane_of(&node->high, lane)};
            next.gap = gaps[lane];
            NodePair *place = top++;
            for (; search->measuring && place > siblings && place[-1].gap < next.gap; place--)
                *place = place[-1];
            *place = next;
        }
    }
    search_lower_bound(search, float4_smallest(left_out));
}

// If the surfaces do not intersect, the smaller mesh is wholly inside the other if any one of its vertices is.
static void depenetrate_if_inside(const MeshPair *pair, Vec3 center_a)
{
    ContactSearch *search = pair->search;
    int inner = search->pair->b->radius <= search->pair->a->radius;
    const PlacedMesh *outer = &pair->meshes[!inner];
    Vec3 vertex = vec3_of(placed_corner(&pair->meshes[inner], 0, 0));
    if (!outer->model->solid || !mesh_model_contains(outer->model, point_in_mesh(outer, vertex)))
        return;
    SurfaceDistance exit = mesh_depenetration(outer, vertex);
    float separation = exit.distance - (inner ? search->pair->b : search->pair->a)->radius / BURIED_RADIUS_DIVISOR;
    search_lower_bound(search, separation);
    search->scratch->contact_points.count = 0;
    if (!search->measuring)
        search_add_point(search, inner ? (Vec3){0} : center_a, vec3_scale(exit.normal, inner ? 1 : -1), separation);
}

static void resolve_overlap(const MeshPair *pair, Vec3 center_a)
{
    ConcaveScratch *scratch = pair->search->scratch;
    if (scratch->crossings.count > 0) {
        separate_crossed_meshes(pair, center_a);
        return;
    }
    // Surfaces that do not intersect do not overlap. A point that says otherwise is a vertex that passes behind an open
    // mesh's border.
    uint32_t kept = 0;
    array_each (ContactPoint, contact, &scratch->contact_points)
        if (contact->separation + pair->skin > -pair->epsilon)
            scratch->contact_points.items[kept++] = *contact;
    scratch->contact_points.count = kept;
    if (pair->search->least > 0 || (kept == 0 && !pair->search->measuring))
        depenetrate_if_inside(pair, center_a);
}

void search_mesh_mesh(ContactSearch *search)
{
    assert(search->pair->a->category == CATEGORY_CONCAVE && search->pair->b->category == CATEGORY_CONCAVE);
    const ShapePair *shapes = search->pair;
    MeshPair pair = {search, .border_depth = MESH_BORDER_DEPTH * search->tolerance,
                     .epsilon = MESH_EPSILON * search->tolerance};
    int solids = shapes->a->concave->model->solid + shapes->b->concave->model->solid;
    pair.depth = minf((solids == 2 ? SOLID_MESH_DEPTH : 1) * search->tolerance,
                      shapes->a->inner_radius + shapes->b->inner_radius);
    pair.skin = solids > 0 ? 0 : search->tolerance;
    pair.reach = search->margin + pair.skin;
    search->margin = search->measuring ? pair.reach : maxf(pair.reach, pair.depth);

    // Exactly coplanar faces have no clear curve of intersection, so a is moved slightly in an arbitrary direction.
    Dvec3 perturbation = dvec3_scale((Dvec3){0.071, -0.043, 0.056}, search->measuring ? 0 : pair.epsilon);
    Dvec3 center_a = dvec3_sub(perturbation, shapes->offset);
    Dvec3 pivot = dquat_unrotate(dquat_unit(widen_rotation(shapes->rotation_a)), dvec3_negate(center_a));
    if (shapes->a->radius > shapes->b->radius)
        place_mesh(&pair.meshes[0], shapes->a->concave, shapes->rotation_a, pivot, (Vec3){0});
    else
        place_mesh(&pair.meshes[0], shapes->a->concave, shapes->rotation_a, (Dvec3){0}, narrow(center_a));
    place_mesh(&pair.meshes[1], shapes->b->concave, shapes->rotation_b, (Dvec3){0}, (Vec3){0});
    search->scratch->crossings.count = 0;
    traverse_trees(&pair);
    if (!search->budget.ran_out)
        resolve_overlap(&pair, narrow(center_a));
    search->least -= pair.skin;
    search->margin = pair.reach - pair.skin;
    cluster_contact_points(search, &(SearchFrame){mat3_diagonal(vec3_splat(1)), .sense = 1}, MESH_CLUSTER_COSINE);
}
