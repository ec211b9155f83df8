// The model: what never changes about a soft body. Nodes carry its mass, and points make its surface. They are the same
// thing, except in a solid.
#pragma once

#include <stdatomic.h>

#include "carom/soft.h"
#include "soft/model/feature_tree.h"
#include "soft/model/lattice.h"
#include "soft/model/modes.h"

// The limits of input, which keep squares and products far from overflow.
#define MAX_SOFT_POSITION 1e9   // m
#define MAX_SOFT_SPEED 1e4      // m/s; an explicit body that passes twice this has blown up
#define MAX_SOFT_STIFFNESS 1e15 // N/m or Pa

// Which solver moves the body.
typedef enum { SOFT_SPRINGS, SOFT_STRANDS, SOFT_CLOTH, SOFT_LATTICE, SOFT_MODAL } SoftKind;

// A modal solid's "nodes" are its centre, a small rotation vector that is not yet in its quaternion, and then its modal
// coordinates, three to a node.
enum { MODAL_CENTER, MODAL_ROTATION, MODAL_COORDINATES };

// Three points in a row, with the energy ½·stiffness·|a − 2b + c|².
typedef struct {
    uint32_t a, b, c;
    double stiffness;
} SoftBend;

struct carom_soft_model {
    carom_soft_def def; // with no pins, points or velocities; it retains the shape, and `springs` are the links
    SoftKind kind;
    uint32_t point_count, node_count, rotation_count;
    Dvec3 *rest; // the points; a solid's are about its centre of mass
    Pose place;  // of a solid's centre of mass, at the start
    double mass;
    double radius;      // how far its points, edges and faces keep from a body
    double soft_radius; // and from soft bodies, itself included
    double spacing;     // the length of a typical edge
    double finest;      // and of the shortest
    double size;        // the diagonal of its box at rest
    bool convex;        // so it needs no self-collision

    ARRAY(carom_spring) links; // a stiffness of 0 in a strand or cloth is a fixed length
    ARRAY(SoftBend) bends;
    ARRAY(carom_triangle) faces;
    uint32_t *point_faces; // of a solid: one face at each point
    FeatureTree tree;

    SoftLattice lattice;
    SoftModes modes;
    atomic_uint references;
};

carom_soft_model *soft_model_retain(carom_soft_model *model);

static inline double point_mass(const carom_soft_model *model)
{
    return model->mass / model->point_count;
}

static inline bool soft_is_solid(const carom_soft_model *model)
{
    return model->kind >= SOFT_LATTICE;
}

// Each checks model->def, and fills in all but the size and the tree. They run under a memory guard.
carom_status build_springs(carom_soft_model *model, carom_error *error);
carom_status build_rope(carom_soft_model *model, carom_error *error);
carom_status build_hair(carom_soft_model *model, carom_error *error);
carom_status build_cloth(carom_soft_model *model, carom_error *error);
carom_status build_solid(carom_soft_model *model, carom_error *error);

// Allocates the rest points, unless there are too many. `path` names the key that sets their number.
carom_status model_reserve_points(carom_soft_model *model, uint64_t count, const char *path, carom_error *error);

// Refuses an explicit integrator for a body of fixed lengths, which is infinitely stiff.
bool check_stretches(const carom_soft_def *def, carom_error *error);

// The direction in which a strand grows. They are spread evenly over the sphere, on a Fibonacci spiral.
Dvec3 hair_direction(uint32_t strand, uint32_t strands);

// A cloth's links are its threads across, its threads down, and then the diagonals of each cell.
static inline uint32_t thread_link_count(const carom_soft_model *model)
{
    assert(model->def.type == CAROM_SOFT_CLOTH);
    return 2 * model->point_count - model->def.resolution[0] - model->def.resolution[1];
}

static inline Dvec3 bend_offset(const SoftBend *bend, const Dvec3 *points)
{
    return dvec3_add(dvec3_sub(points[bend->a], points[bend->b]), dvec3_sub(points[bend->c], points[bend->b]));
}
