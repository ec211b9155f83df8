// Contact between a soft body and rigid ones, of any shape.
#pragma once

#include "soft/contact/rows.h"

// Fits spheres to the body's tree. Returns the greatest speed of any point against the first node.
double obstacles_fit(SoftBody *body);

// Appends the contacts that may arise with a neighbour within `duration`. Its tree must be fitted.
void obstacles_search(SoftBody *body, SoftObstacle *obstacle, SoftNeighbour *neighbour, double duration);

// Finds a substep's contacts with all of its neighbours.
void obstacles_find(SoftBody *body, SoftObstacle *obstacles, double substep);

// Once all supports are known, marks the contacts with movable obstacles that are supported.
void obstacles_mark_supported(SoftBody *body);

// Readies them for steps of body->step.
void obstacles_prepare(SoftBody *body);

// Resets the impulses, and solves the supporting contacts first, so that what they support starts from the right place.
void obstacles_begin_step(SoftBody *body, StepMoment moment);
void obstacles_solve(SoftBody *body, StepMoment moment);

// Raises body->step_error for how far movable bodies pushed the points in the last step.
void obstacles_measure(SoftBody *body);

// The contact's constraint value C, as ContactRow defines it.
static inline double obstacle_separation(const ObstacleContact *contact, double elapsed)
{
    Dvec3 position = dvec3_add_scaled(surface_point_position(&contact->surface_point),
                                      obstacle_velocity(contact->obstacle, contact->arm), -elapsed);
    return row_separation(&contact->row, dvec3_dot(position, contact->row.normal), elapsed);
}

// Moves points out of obstacles after a substep, and leaves their velocities alone. With `moved`, it takes only the
// contacts of marked points, and marks the points that it moves. With NULL, it takes the contacts with movable
// obstacles, and then the others if any point moved.
void obstacles_project(SoftBody *body, double substep, bool *moved);
