// The bits of surface that trees are built over: in single precision, and measured from the middle of the mesh.
#pragma once

#include "bvh/hierarchy.h"
#include "geometry/mesh.h"

// A triangle, or a part of one that was too large for any one sphere.
typedef struct {
    vec3 corners[3];
    uint32_t triangle;
} piece;

typedef ARRAY(piece) piece_array;

typedef struct {
    vec3 center;
    float radius;
} ball;

piece piece_of_triangle(const carom_mesh *mesh, uint32_t index);
aabb piece_box(const piece *part);

// The corner at which it starts.
int piece_longest_edge(const piece *part);
float piece_length(const piece *part);

// Cuts it across its longest edge.
void piece_halve(const piece *whole, piece halves[2]);

// The distance from a point to the farthest corner.
float piece_reach(const piece *part, vec3 point);

// Within a few percent of the smallest sphere around the pieces.
ball pieces_ball(const piece *pieces, uint32_t count);

// A hierarchy that is only a root, over the pieces.
hierarchy pieces_hierarchy(const piece_array *pieces);

// Puts the pieces in the order of the hierarchy's items, so that a cluster's range holds for both.
void pieces_follow(piece_array *pieces, hierarchy *shape);
