// A shape as lines, for debug drawing. They show what it collides as, which for a mesh may not be its surface.
#pragma once

#include "shapes/shape.h"

typedef struct {
    void (*line)(void *context, Dvec3 from, Dvec3 to);
    void *context;
    Dvec3 focus; // in the world: a plane has no end, so it is drawn as a grid under this point
} Pen;

// `frame` is the shape's centred one, in the world.
void draw_shape(const Pen *pen, const carom_shape *shape, Pose frame);

// From `u` towards `v`, which are its radii at right angles. `turns` is 1 for a whole circle.
void draw_arc(const Pen *pen, Pose frame, Dvec3 center, Dvec3 u, Dvec3 v, double turns);

// The edges of a box about the frame's origin.
void draw_box(const Pen *pen, Pose frame, Dvec3 half);
