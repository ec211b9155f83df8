// One instant of impact: the impulses between a striking pair, and in whatever holds either of them.
#pragma once

#include "collision/local_manifold.h"
#include "dynamics/joints/joints.h"

enum { MAX_IMPACT_BODIES = 16, MAX_IMPACT_ROWS = 192 };

typedef struct {
    vec3 velocity, angular_velocity;
    vec3 inverse_mass;
    mat3 inverse_inertia;
} impact_body;

// A stop is a joint's limit. Two friction rows follow each normal one.
typedef enum { ROW_HELD, ROW_STOP, ROW_NORMAL, ROW_FRICTION } impact_row_kind;

typedef struct {
    impact_row_kind kind;
    uint32_t a, b;
    vec3 direction, lever_a, lever_b; // the impulse on b, and the angular impulses
    vec3 angular_response_a, angular_response_b;
    float mass, friction;
    float rate_before, target, impulse;
} impact_row;

// Fill in the bodies and the time, add the striking pair's patches, note `striking_rows`, then add the rest.
typedef struct {
    impact_body bodies[MAX_IMPACT_BODIES];
    impact_row rows[MAX_IMPACT_ROWS];
    uint32_t body_count, row_count, impact_pair_rows;
    float time_left; // of the tick, in which no joint may pass a limit
} impact_system;

// Both leave out what there is no room for. `offset` leads from a's centre to b's, about which a patch is given.
void impact_add_manifold(impact_system *hit, uint32_t a, uint32_t b, vec3 offset,
                         const local_manifold *contact_manifold, float friction);
void impact_add_joint(impact_system *hit, uint32_t a, uint32_t b, vec3 offset, const joint *constraint, quat rotation_a,
                      quat rotation_b);

// How fast the striking pair's fastest point closes.
float impact_approach_speed(const impact_system *hit);

// Changes the bodies' velocities so that the pair rebounds by `restitution`, or as near as adds no energy.
void impact_solve(impact_system *hit, float restitution);

// The linear impulse that a range of rows gave to their b.
vec3 impact_impulse(const impact_system *hit, uint32_t begin, uint32_t end);
