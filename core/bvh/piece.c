#include "bvh/piece.h"

// The steps of pieces_ball, which bring it within a few percent of the smallest sphere.
enum { BALL_STEPS = 12 };

Piece piece_of_triangle(const carom_mesh *mesh, uint32_t index)
{
    Triangle face = mesh_triangle(mesh, index);
    Piece whole = {.triangle = index};
    for (int k = 0; k < 3; k++)
        whole.corners[k] = narrow(dvec3_sub(face.corners[k], mesh_middle(mesh)));
    return whole;
}

Aabb piece_box(const Piece *piece)
{
    return aabb_include(aabb_include((Aabb){piece->corners[0], piece->corners[0]}, piece->corners[1]),
                        piece->corners[2]);
}

static Vec3 edge_lengths(const Piece *piece)
{
    const Vec3 *corners = piece->corners;
    return (Vec3){vec3_distance(corners[0], corners[1]), vec3_distance(corners[1], corners[2]),
                  vec3_distance(corners[2], corners[0])};
}

int piece_longest_edge(const Piece *piece)
{
    return vec3_largest_axis(edge_lengths(piece));
}

void piece_halve(const Piece *whole, Piece halves[2])
{
    int start = piece_longest_edge(whole), end = (start + 1) % 3;
    halves[0] = halves[1] = *whole;
    halves[0].corners[end] = halves[1].corners[start] = vec3_lerp(whole->corners[start], whole->corners[end], 0.5f);
}

float piece_length(const Piece *piece)
{
    return vec3_largest(edge_lengths(piece));
}

float piece_reach(const Piece *piece, Vec3 point)
{
    float squared = 0;
    for (int k = 0; k < 3; k++)
        squared = maxf(squared, vec3_length_squared(vec3_sub(piece->corners[k], point)));
    return sqrtf(squared);
}

static Vec3 farthest_corner(const Piece *pieces, uint32_t count, Vec3 point)
{
    Vec3 farthest = point;
    float most = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            float squared = vec3_length_squared(vec3_sub(pieces[i].corners[k], point));
            if (squared > most) {
                most = squared;
                farthest = pieces[i].corners[k];
            }
        }
    }
    return farthest;
}

// Starts at the middle of the box, and takes ever smaller steps towards the farthest corner (after Bădoiu and Clarkson,
// 2003).
Ball pieces_ball(const Piece *pieces, uint32_t count)
{
    assert(count > 0);
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < count; i++)
        box = aabb_union(box, piece_box(&pieces[i]));
    Ball best = {.radius = FLT_MAX};
    Vec3 center = aabb_center(box);
    for (int step = 0; step < BALL_STEPS; step++) {
        Vec3 farthest = farthest_corner(pieces, count, center);
        if (vec3_distance(farthest, center) < best.radius)
            best = (Ball){center, vec3_distance(farthest, center)};
        center = vec3_lerp(center, farthest, 1 / (float)(8 + 3 * step));
    }
    return best;
}

Hierarchy pieces_hierarchy(const PieceArray *pieces)
{
    Hierarchy hierarchy = {0};
    array_resize(&hierarchy.items, pieces->count);
    for (uint32_t i = 0; i < pieces->count; i++)
        hierarchy.items.items[i] = (HierarchyItem){piece_box(&pieces->items[i]), i};
    hierarchy_begin(&hierarchy);
    return hierarchy;
}

void pieces_reorder(PieceArray *pieces, Hierarchy *hierarchy)
{
    assert(pieces->count == hierarchy->items.count);
    Piece *before = duplicate(Piece, pieces->items, pieces->count);
    for (uint32_t i = 0; i < pieces->count; i++) {
        pieces->items[i] = before[hierarchy->items.items[i].index];
        hierarchy->items.items[i].index = i;
    }
    memory_free(before);
}
