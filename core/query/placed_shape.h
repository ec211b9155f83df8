// A body's shape, or a part of it at any depth, where it stands in the world.
#pragma once

#include "dynamics/bodies/bodies.h"

// What a part takes from the compounds that it is in, and at last from its body.
typedef struct {
    uint32_t part; // the index of the outermost part that it is in, or NONE
    Material material;
} PartLineage;

typedef struct {
    const carom_shape *shape;
    Pose frame; // centred
    PartLineage lineage;
} PlacedShape;

PartLineage lineage_of_body(const BodySet *bodies, uint32_t body);
PartLineage lineage_of_part(PartLineage outer, const carom_shape *compound, uint32_t index);

PlacedShape placed_body(const BodySet *bodies, uint32_t body);
PlacedShape placed_part(const PlacedShape *compound, uint32_t index);

// Returns whether to go on.
typedef bool LeafVisitor(void *context, const PlacedShape *leaf);

// Visits the parts that are no compounds and may be within `reach` of a point, in an order that depends on the shape
// alone. Returns false if the visitor did.
bool visit_leaves_near(const PlacedShape *placed, Dvec3 point, double reach, LeafVisitor *visit, void *context);

// The triangle of a leaf's surface that holds a point of the world, or NONE if it does not collide by its triangles.
// `known` is the triangle of a concave shape's model that holds it, or NONE to search for that.
uint32_t surface_triangle_at(const PlacedShape *leaf, Dvec3 point, uint32_t known);
