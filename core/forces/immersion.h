// The part of a shape that lies within some planes: its volume, and the drag on its surface. Places are relative to the
// body's centre of mass, and all is in world axes.
#pragma once

#include "forces/tuning.h"
#include "geometry/polygon.h"
#include "shapes/shape.h"

// A convex region.
typedef struct {
    HalfSpace planes[MAX_WALLS];
    uint32_t count;
    uint32_t inner; // a bit for each plane that is no surface of the water, but only parts two cells
} Walls;

// How a body moves through one water, and how readily.
typedef struct {
    Dvec3 velocity, angular_velocity;
    Dvec3 up;
    double wave_speed; // √(g r)
    double inverse_mass;
    Dmat3 inverse_inertia;
} Swimmer;

// A sum of dampers, for water of density 1. Its `rate`, in 1/s, is the trace of M⁻¹ C for the damping matrix C, which
// is at least the fastest rate at which they slow any motion.
typedef struct {
    Dvec3 force, torque;
    double rate;
} Damping;

typedef struct {
    double volume;
    Dvec3 moment; // the volume times its centre
    double wet_area, waterplane_area;
    Damping drag;
    Damping waterplane; // of one unit an area, against the motion upwards
} Immersion;

// Adds a wall, unless the whole shape is within it. Returns false if none of the shape is, or there is no room.
bool walls_add(Walls *walls, HalfSpace plane, bool inner, const carom_shape *shape, Pose place);

// Adds `sign` times what is within the walls of a shape whose centred frame is at `place`. Sensor parts are left out.
void immerse(Immersion *sum, const Swimmer *swimmer, const carom_shape *shape, Pose place, const Walls *walls,
             double sign);
