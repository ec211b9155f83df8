// What never changes about a soft body. Its nodes carry the mass and its points make the surface; they are one and the
// same, but in a solid.
#pragma once

#include <stdatomic.h>

#include "carom/soft.h"
#include "soft/model/feature_tree.h"
#include "soft/model/lattice.h"
#include "soft/model/modes.h"

#define FARTHEST_POINT 1e9
#define FASTEST_POINT 1e4
#define STIFFEST 1e15

// How it moves.
typedef enum { SOFT_SPRINGS, SOFT_STRANDS, SOFT_SHEET, SOFT_LATTICE, SOFT_MODAL } SoftKind;

// A modal solid's nodes: its centre, a small turn since its rotation was last set, then the modal coordinates by
// threes.
enum { MODAL_CENTER, MODAL_ROTATION, MODAL_AMOUNTS };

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
    Pose place;  // which starts here
    double mass;
    double radius;      // how far its points, edges and faces keep from a body
    double soft_radius; // and from soft bodies, itself included
    double spacing;     // the length of a typical edge
    double finest;      // and of the shortest
    double size;        // across it all
    bool convex;        // so it never meets itself

    ARRAY(carom_spring) links; // a stiffness of 0 in a strand or sheet is a fixed length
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

// Makes room for the points at rest, unless there are too many; `path` names the key that says how many.
carom_status model_reserve_points(carom_soft_model *model, uint64_t count, const char *path, carom_error *error);

// Refuses an explicit integrator for a body of fixed lengths, which is infinitely stiff.
bool check_stretches(const carom_soft_def *def, carom_error *error);

// The way that one of many strands grows, spread evenly over the sphere.
Dvec3 hair_direction(uint32_t strand, uint32_t strands);

// A sheet's links are its threads across, its threads down, and then the diagonals of each cell.
static inline uint32_t thread_link_count(const carom_soft_model *model)
{
    return 2 * model->point_count - model->def.resolution[0] - model->def.resolution[1];
}

static inline Dvec3 bend_offset(const SoftBend *bend, const Dvec3 *points)
{
    return dvec3_add(dvec3_sub(points[bend->a], points[bend->b]), dvec3_sub(points[bend->c], points[bend->b]));
}
