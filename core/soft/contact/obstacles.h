// Contact between a soft body and rigid ones, of any shape.
#pragma once

#include "soft/contact/rows.h"

// Fits the body's tree to where it stands, and returns its sway.
double obstacles_fit(SoftBody *body);

// Appends the contacts that may arise with a neighbour within `duration`. Its tree must be fitted.
void obstacles_search(SoftBody *body, SoftObstacle *obstacle, SoftNeighbour *neighbour, double duration);

// Finds a substep's contacts with all of its neighbours.
void obstacles_find(SoftBody *body, SoftObstacle *obstacles, double substep);

// Once all backings are known, finds the contacts with movable obstacles that are backed.
void obstacles_lean(SoftBody *body);

// Readies them for steps of body->step.
void obstacles_prepare(SoftBody *body);

// Puts the points that back other contacts where they belong, before those are solved.
void obstacles_begin_step(SoftBody *body, StepMoment moment);
void obstacles_solve(SoftBody *body, StepMoment moment);

// How far a contact is from breaking its bound.
static inline double obstacle_slack(const ObstacleContact *contact, double elapsed)
{
    Dvec3 position = dvec3_add_scaled(surface_point_position(&contact->surface_point),
                                      obstacle_velocity(contact->obstacle, contact->arm), -elapsed);
    return row_slack(&contact->row, dvec3_dot(position, contact->row.normal), elapsed);
}

// After a substep, moves points out of the obstacles and leaves their velocities alone. With `moved`, it takes only
// contacts of the marked points, and marks what it moves; without, those with movable obstacles, and the rest if those
// moved anything.
void obstacles_mend(SoftBody *body, double substep, bool *moved);
