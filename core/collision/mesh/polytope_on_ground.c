// The fast path for a box or a hull on gentle ground: triangles with no sharp edge near it, which it has not sunk far
// into. There, three pairs of features make every contact: its vertices on faces, its edges across convex edges, and
// its faces on peaks. Each is tested once, by the triangle that owns the mesh's feature, and nothing is clipped.
#include "collision/mesh/convex_mesh.h"
#include "collision/mesh/polytope.h"
#include "collision/mesh/triangle_axis.h"
#include "collision/mesh/tuning.h"

typedef struct {
    ConvexMeshPair *pair;
    Polytope polytope;
    float deepest; // the least separation that is still ordinary contact
    float side;    // of the triangles so far, or 0 before the first
} GroundSearch;

// A triangle, with its plane and the planes that stand on its edges.
typedef struct {
    PlacedTriangle face;
    float offset, margin;
    Vec3 outwards[3]; // of unit length
    float borders[3];
} Prism;

// The functions that add points return false if one is too deep for this path.
static bool add_point(const GroundSearch *ground, Vec3 on_polytope, Vec3 normal, float separation)
{
    add_point_if_near(ground->pair, vec3_add_scaled(on_polytope, normal, -separation / 2), normal, separation);
    return separation >= ground->deepest;
}

static bool collide_vertices(const GroundSearch *ground, const Prism *prism)
{
    const Polytope *polytope = &ground->polytope;
    bool shallow = true;
    for (uint32_t first = 0; first < polytope->vertex_count; first += 4) {
        Vec3x4 vertices = polytope->vertices[first / 4];
        Float4 heights = vec3x4_dot(vertices, vec3x4_splat(prism->face.normal)) - prism->offset;
        // Above a convex edge, and under a concave one, a vertex projects onto neither face. The overhang closes that
        // gap.
        Float4 overhang =
            VERTEX_OVERHANG_SLOPE * float4_abs(heights) + VERTEX_OVERHANG * ground->pair->search->tolerance;
        Mask4 over = heights <= prism->margin;
#pragma GCC unroll 3
        for (int edge = 0; edge < 3; edge++)
            over &= vec3x4_dot(vertices, vec3x4_splat(prism->outwards[edge])) - prism->borders[edge] <= overhang;
        for (uint32_t lanes = mask4_bits(over) & lanes_in_use(first, polytope->vertex_count); lanes;) {
            int lane = take_lane(&lanes);
            shallow &= add_point(ground, vec3x4_lane(vertices, lane), prism->face.normal, heights[lane]);
        }
    }
    return shallow;
}

// Takes each edge of the polytope where it crosses the plane that stands on a convex edge of the mesh. The two edges'
// common normal must lie between those of the two faces, so the crossing edge falls by at most the bend.
static bool collide_edge(const GroundSearch *ground, const Prism *prism, int edge)
{
    const Polytope *polytope = &ground->polytope;
    const PlacedTriangle *face = &prism->face;
    float bend = ground->pair->mesh.model->active_features.bends[3 * face->index + edge];
    float leeway = allowed_sine(bend, GROUND_LEEWAY);
    Vec3 along = triangle_edge(face, edge);
    Vec3x4 up = vec3x4_splat(face->normal), outwards = vec3x4_splat(prism->outwards[edge]);
    bool shallow = true;
    for (uint32_t first = 0; first < polytope->edge_count; first += 4) {
        const FourEdges *edges = &polytope->edges[first / 4];
        Float4 run = vec3x4_dot(edges->span, outwards), rise = vec3x4_dot(edges->span, up);
        Float4 inverse = 1 / run, fractions = (prism->borders[edge] - vec3x4_dot(edges->start, outwards)) * inverse;
        Float4 heights = vec3x4_dot(edges->start, up) - prism->offset + fractions * rise, falls = -rise * inverse;
        Mask4 meets = (fractions >= 0) & (fractions <= 1) & (heights <= prism->margin) & (falls >= -leeway) &
                      (falls <= bend * MAX_TANGENT_PER_SINE + leeway);
        for (uint32_t lanes = mask4_bits(meets) & lanes_in_use(first, polytope->edge_count); lanes;) {
            int lane = take_lane(&lanes);
            Vec3 point =
                vec3_add_scaled(vec3x4_lane(edges->start, lane), vec3x4_lane(edges->span, lane), fractions[lane]);
            float share = vec3_dot(vec3_sub(point, face->corners[edge]), along) / vec3_length_squared(along);
            if (fabsf(share - 0.5f) > EDGE_HALF_SPAN)
                continue;
            float cosine = 1 / sqrtf(1 + falls[lane] * falls[lane]);
            Vec3 normal = vec3_scale(vec3_add_scaled(face->normal, prism->outwards[edge], falls[lane]), cosine);
            shallow &= add_point(ground, point, normal, heights[lane] * cosine);
        }
    }
    return shallow;
}

static bool collide_peak(const GroundSearch *ground, const PlacedTriangle *face, int corner)
{
    const PlacedMesh *mesh = &ground->pair->mesh;
    SurfaceDistance gap = polytope_face_gap(&ground->polytope, &face->corners[corner], 1);
    Vec3 normal = vec3_negate(gap.normal);
    if (gap.distance > margin_along(ground->pair, normal) || vec3_dot(normal, face->normal) <= 0 ||
        !vertex_is_active(&mesh->model->active_features, mesh->model->mesh->triangles[face->index].corners[corner],
                          direction_in_mesh(mesh, normal), GROUND_LEEWAY))
        return true;
    return add_point(ground, vec3_add_scaled(face->corners[corner], normal, gap.distance), normal, gap.distance);
}

static bool collide_features(const GroundSearch *ground, Prism *prism)
{
    const PlacedTriangle *face = &prism->face;
    for (int edge = 0; edge < 3; edge++) {
        prism->outwards[edge] = vec3_unit(edge_outwards(face, edge));
        prism->borders[edge] = vec3_dot(prism->outwards[edge], face->corners[edge]);
    }
    Facet facet = ground->pair->mesh.model->active_features.facets[face->index];
    for (uint32_t edges = facet.sharp_edges; edges;) {
        int edge = take_lane(&edges);
        Vec3 inwards = vec3_negate(prism->outwards[edge]);
        if (polytope_lowest(&ground->polytope, inwards) + prism->borders[edge] <= margin_along(ground->pair, inwards))
            return false;
    }
    bool shallow = collide_vertices(ground, prism);
    uint32_t convex_edges = face->side > 0 ? ~(uint32_t)facet.concave_edges : facet.concave_edges;
    for (uint32_t edges = facet.active_edges & convex_edges & ~(uint32_t)facet.sharp_edges; edges;)
        shallow &= collide_edge(ground, prism, take_lane(&edges));
    for (uint32_t corners = facet.active_vertices; corners;)
        shallow &= collide_peak(ground, face, take_lane(&corners));
    return shallow;
}

static bool collide_triangle(GroundSearch *ground, uint32_t index)
{
    ConvexMeshPair *pair = ground->pair;
    ContactSearch *search = pair->search;
    Prism prism;
    PlacedTriangle *face = &prism.face;
    place_triangle(&pair->mesh, index, face);
    if (vec3_dot(face->normal, face->corners[0]) > 0)
        flip_triangle(face);
    prism.offset = vec3_dot(face->normal, face->corners[0]);
    prism.margin = margin_along(pair, face->normal);
    float gap = polytope_lowest(&ground->polytope, face->normal) - prism.offset;
    bool apart = gap > prism.margin;
    if (!apart) {
        if (vec3_length_squared(face->normal) == 0)
            return true;
        work_charge_loop(ground->polytope.edge_count);
        SurfaceDistance by_faces = polytope_face_gap(&ground->polytope, face->corners, 3);
        gap = maxf(gap, by_faces.distance);
        apart = by_faces.distance > margin_along(pair, vec3_negate(by_faces.normal));
    }
    // A plane may cut through the polytope although its triangle does not.
    if (gap < ground->deepest)
        gap = triangle_axis(face, pair->convex, ground->deepest, search->tolerance).separation;
    search_lower_bound(search, gap);
    if (apart)
        return true;
    if (gap < ground->deepest || face->side == -ground->side)
        return false;
    ground->side = face->side;
    return collide_features(ground, &prism);
}

bool collide_polytope_on_ground(ConvexMeshPair *pair)
{
    assert(pair->convex->kind == CONVEX_BOX || pair->convex->kind == CONVEX_HULL);
    const MeshModel *model = pair->mesh.model;
    BoxColumns columns;
    GroundSearch ground = {pair,
                           pair->convex->kind == CONVEX_BOX ? polytope_of_box(pair->convex->half, &columns)
                                                            : polytope_of_hull(pair->convex->hull),
                           -minf(GROUND_MAX_DEPTH * pair->search->tolerance, pair->convex_shape->inner_radius),
                           model->solid};
    if (model->solid)
        ground.deepest = maxf(ground.deepest, -model->inner_radius * pair->mesh.scale);
    array_each (uint32_t, index, &pair->search->scratch->candidates)
        if (!collide_triangle(&ground, *index))
            return false;
    pair->center_is_outside = pair->search->scratch->contact_points.count > 0;
    return true;
}
