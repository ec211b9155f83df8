// All that changes about a world's soft bodies, in flat arrays with no pointers and no padding.
#pragma once

#include "soft/model/model.h"

typedef struct {
    carom_id id;
    uint32_t vector_count, rotation_count;
    uint32_t first_vector; // its nodes, their velocities, and then a solid's points or another's slack
    uint32_t first_rotation;
    uint32_t first_pin, pin_count; // hair has its roots first
    uint32_t steps;                // into which it last cut a substep
    uint32_t next_steps;
    uint32_t demand; // the most steps that it has wanted lately
    uint32_t asleep;
    uint32_t tangled;        // it may be crossing itself or another
    uint64_t surroundings;   // a hash of what was about it when it fell asleep
    double demand_time;      // seconds since it began to gather the demand
    double overstretch_time; // seconds
    double sleep_time;       // seconds
    dvec3 low, high;         // the box of its points
} soft_record;

typedef struct {
    uint32_t point;
    uint32_t slot;   // of the rigid body; NONE for the world
    dvec3 anchor;    // in that body's centred frame
    dvec3 direction; // in which a hair leaves its root
    double depth;    // of the anchor within the body
} soft_pin;

typedef struct {
    uint32_t holder;
    carom_id id;
    uint32_t point, unused;
    dvec3 offset; // from the point to where it was grabbed
    dvec3 target;
} soft_grab;

typedef ARRAY(carom_soft_model *) soft_models;

// A zeroed one is empty.
typedef struct {
    ARRAY(soft_record) records; // by rising id
    ARRAY(dvec3) vectors;
    ARRAY(dquat) rotations;
    ARRAY(soft_pin) pins;
    ARRAY(soft_grab) grabs;
    soft_models models; // one for each record, retained
} soft_state;

// One soft body's share of the state.
typedef struct {
    const carom_soft_model *model;
    soft_record *record;
    dvec3 *nodes, *velocities;
    dvec3 *points; // a solid's follow its nodes at the end of each tick
    dvec3 *slack;  // of the link from each point of a strand or sheet to the next along, and down; see motion_refine
    dquat *rotations;
    soft_pin *pins;
} soft_view;

static inline uint32_t soft_vector_count(const carom_soft_model *model)
{
    return 2 * model->node_count + (model->kind == SOFT_SPRINGS ? 0 : model->point_count);
}

// How many of its first links have a fixed length, or are threads of cloth, and so may have slack.
static inline uint32_t slack_link_count(const carom_soft_model *model)
{
    if (model->def.integrator != CAROM_INTEGRATOR_IMPLICIT)
        return 0;
    return model->kind == SOFT_SHEET                                  ? thread_link_count(model)
           : model->kind == SOFT_STRANDS && model->def.stiffness == 0 ? model->links.count
                                                                      : 0;
}

static inline double *link_slack(const soft_view *view, const carom_spring *link)
{
    return link->b == link->a + 1 ? &view->slack[link->a].x : &view->slack[link->a].y;
}

static inline double link_stretch(const soft_view *view, const carom_spring *link)
{
    return dvec3_distance(view->nodes[link->a], view->nodes[link->b]) - link->length;
}

soft_view soft_view_at(const soft_state *state, uint32_t index);

// Returns NONE if there is no such soft body.
uint32_t soft_find(const soft_state *state, carom_id id);

// Adds a soft body at rest, and returns its index. If memory runs out, the state is unchanged.
uint32_t soft_add(soft_state *state, carom_id id, carom_soft_model *model, const soft_pin *pins, uint32_t pin_count);
void soft_remove(soft_state *state, uint32_t index);

// Removes its pins on the rigid body in a slot.
void soft_unpin(soft_state *state, uint32_t index, uint32_t slot);

// Kinetic energy, plus gravity's potential from the origin.
double soft_energy(const soft_state *state, dvec3 gravity);

// Retains each of `from` and releases what `models` held. There must be room.
void soft_models_assign(soft_models *models, const soft_models *from);
void soft_models_free(soft_models *models);

void soft_wake(soft_record *record);
uint32_t soft_awake_count(const soft_state *state);

// Sets the record's box from the points.
void soft_enclose(const soft_view *view);
