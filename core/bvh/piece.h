// The pieces of surface that trees are built over. They are in single precision, relative to the middle of the mesh.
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
Aabb piece_box(const Piece *piece);

// Returns the corner at which that edge starts.
int piece_longest_edge(const Piece *piece);
float piece_length(const Piece *piece);

// Cuts it across its longest edge.
void piece_halve(const Piece *whole, Piece halves[2]);

// The distance from a point to the farthest corner.
float piece_reach(const Piece *piece, Vec3 point);

// A bounding sphere within a few percent of the smallest.
Ball pieces_ball(const Piece *pieces, uint32_t count);

// Begins a hierarchy over the pieces, with only its root.
Hierarchy pieces_hierarchy(const PieceArray *pieces);

// Puts the pieces in the order of the hierarchy's items, so that a cluster's range holds for both.
void pieces_reorder(PieceArray *pieces, Hierarchy *hierarchy);
