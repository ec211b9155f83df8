// One instant of impact: the impulses between a striking pair, and in whatever holds either of them.
#pragma once

#include "collision/local_manifold.h"
#include "dynamics/joints/joints.h"

enum { MAX_BLOW_BODIES = 16, MAX_BLOW_ROWS = 192 };

typedef struct {
    vec3 velocity, angular_velocity;
    vec3 inverse_mass;
    mat3 inverse_inertia;
} blow_body;

// A stop is a joint's limit. Two friction rows follow each normal one.
typedef enum { ROW_HELD, ROW_STOP, ROW_NORMAL, ROW_FRICTION } blow_row_kind;

typedef struct {
    blow_row_kind kind;
    uint32_t a, b;
    vec3 direction, lever_a, lever_b; // the impulse on b, and the angular impulses
    vec3 turn_a, turn_b;
    float mass, friction;
    float rate_before, target, impulse;
} blow_row;

// Fill in the bodies and the time, add the striking pair's patches, note `striking_rows`, then add the rest.
typedef struct {
    blow_body bodies[MAX_BLOW_BODIES];
    blow_row rows[MAX_BLOW_ROWS];
    uint32_t body_count, row_count, striking_rows;
    float time_left; // of the tick, in which no joint may pass a limit
} blow;

// Both leave out what there is no room for. `offset` leads from a's centre to b's, about which a patch is given.
void blow_add_patch(blow *hit, uint32_t a, uint32_t b, vec3 offset, const patch *touch, float friction);
void blow_add_joint(blow *hit, uint32_t a, uint32_t b, vec3 offset, const joint *link, quat rotation_a,
                    quat rotation_b);

// How fast the striking pair's fastest point closes.
float blow_approach(const blow *hit);

// Changes the bodies' velocities so that the pair rebounds by `restitution`, or as near as adds no energy.
void blow_solve(blow *hit, float restitution);

// The linear impulse that a range of rows gave to their b.
vec3 blow_impulse(const blow *hit, uint32_t begin, uint32_t end);
