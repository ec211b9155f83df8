// The bits of surface that trees are built over: in single precision, and measured from the middle of the mesh.
#pragma once

#include "bvh/hierarchy.h"
#include "geometry/mesh.h"

// A triangle, or a part of one that was too large for any one sphere.
typedef struct {
    Vec3 corners[3];
    uint32_t triangle;
} Piece;

typedef ARRAY(Piece) PieceArray;

typedef struct {
    Vec3 center;
    float radius;
} Ball;

Piece piece_of_triangle(const carom_mesh *mesh, uint32_t index);
Aabb piece_box(const Piece *part);

// The corner at which it starts.
int piece_longest_edge(const Piece *part);
float piece_length(const Piece *part);

// Cuts it across its longest edge.
void piece_halve(const Piece *whole, Piece halves[2]);

// The distance from a point to the farthest corner.
float piece_reach(const Piece *part, Vec3 point);

// Within a few percent of the smallest sphere around the pieces.
Ball pieces_ball(const Piece *pieces, uint32_t count);

// A hierarchy that is only a root, over the pieces.
Hierarchy pieces_hierarchy(const PieceArray *pieces);

// Puts the pieces in the order of the hierarchy's items, so that a cluster's range holds for both.
void pieces_follow(PieceArray *pieces, Hierarchy *shape);
