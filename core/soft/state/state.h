// All that changes about a world's soft bodies, in flat arrays with no pointers and no padding.
#pragma once

#include "base/sort.h"
#include "soft/model/model.h"

typedef struct {
    carom_id id;
    uint32_t vector_count, rotation_count;
    uint32_t first_vector; // its nodes, their velocities, and then a solid's points or the slack of links
    uint32_t first_rotation;
    uint32_t first_pin, pin_count; // hair has its roots first
    uint32_t steps;                // into which it last cut a substep
    uint32_t next_steps;
    uint32_t demand; // the most steps that it has needed in the present window
    uint32_t asleep;
    uint32_t tangled;           // it may be crossing itself or another
    uint32_t over_budget_ticks; // in a row, and then those of the pause that follows; see budget.h
    uint32_t saved_pair_tests;  // what it has left unspent lately
    uint64_t surroundings;      // a hash of what was about it when it fell asleep
    double demand_time;         // seconds since that window began
    double overstretch_time;    // seconds
    double sleep_time;          // seconds
    Dvec3 low, high;            // the box of its points
} SoftRecord;

typedef struct {
    uint32_t point;
    uint32_t slot;   // of the rigid body; NONE for the world
    Dvec3 anchor;    // in that body's centred frame
    Dvec3 direction; // in which a hair leaves its root
    double depth;    // of the anchor within the body
} SoftPin;

typedef struct {
    uint32_t holder;
    carom_id id;
    uint32_t point, unused;
    Dvec3 offset; // from the point to where it was grabbed
    Dvec3 target;
} SoftGrab;

typedef ARRAY(carom_soft_model *) SoftModels;

// A zeroed one is empty.
typedef struct {
    ARRAY(SoftRecord) records; // by rising id
    ARRAY(Dvec3) vectors;
    ARRAY(Dquat) rotations;
    ARRAY(SoftPin) pins;
    ARRAY(SoftGrab) grabs;
    KeyArray sensed;   // as last reported: a soft body's id and that of a sensor that held it, in rising order
    SoftModels models; // one for each record, retained
} SoftState;

// One soft body's share of the state.
typedef struct {
    const carom_soft_model *model;
    SoftRecord *record;
    Dvec3 *nodes, *velocities;
    Dvec3 *points; // a solid's follow its nodes at the end of each tick
    Dvec3 *slack;  // by point: x of the link to the next point along, y down; see motion_refine
    Dquat *rotations;
    SoftPin *pins;
} SoftView;

static inline uint32_t soft_vector_count(const carom_soft_model *model)
{
    return 2 * model->node_count + (model->kind == SOFT_SPRINGS ? 0 : model->point_count);
}

// How many links may have slack: a strand's of fixed length, or the threads of cloth. They come first.
static inline uint32_t slack_link_count(const carom_soft_model *model)
{
    if (model->def.integrator != CAROM_INTEGRATOR_IMPLICIT)
        return 0;
    return model->kind == SOFT_CLOTH                                  ? thread_link_count(model)
           : model->kind == SOFT_STRANDS && model->def.stiffness == 0 ? model->links.count
                                                                      : 0;
}

static inline double *link_slack(const SoftView *view, const carom_spring *link)
{
    assert(view->model->kind == SOFT_CLOTH || view->model->kind == SOFT_STRANDS);
    assert(link->a < link->b && link->b < view->model->point_count);
    return link->b == link->a + 1 ? &view->slack[link->a].x : &view->slack[link->a].y;
}

static inline double link_stretch(const SoftView *view, const carom_spring *link)
{
    assert(link->a < view->model->node_count && link->b < view->model->node_count);
    return dvec3_distance(view->nodes[link->a], view->nodes[link->b]) - link->length;
}

SoftView soft_view_at(const SoftState *state, uint32_t index);

// Returns NONE if there is no such soft body.
uint32_t soft_find(const SoftState *state, carom_id id);

// Adds a soft body at rest, and returns its index. If memory runs out, the state is unchanged.
uint32_t soft_add(SoftState *state, carom_id id, carom_soft_model *model, const SoftPin *pins, uint32_t pin_count);
void soft_remove(SoftState *state, uint32_t index);

// Removes its pins on the rigid body in a slot.
void soft_unpin(SoftState *state, uint32_t index, uint32_t slot);

// What a body counts as against a limit on points.
size_t soft_weight(const SoftState *state, uint32_t index);

// Retains each of `from` and releases what `models` held. `models` must have the capacity.
void soft_models_assign(SoftModels *models, const SoftModels *from);
void soft_models_free(SoftModels *models);

Dvec3 soft_mean_velocity(const SoftView *view);

void soft_wake(SoftRecord *record);
uint32_t soft_awake_count(const SoftState *state);

// Sets the record's box from the points.
void soft_update_box(const SoftView *view);
