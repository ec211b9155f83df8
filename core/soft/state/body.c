#include "soft/state/body.h"

void soft_body_open(SoftBody *body, const SoftState *state, uint32_t index)
{
    body->view = soft_view_at(state, index);
    body->model = body->view.model;
    body->index = index;
    body->unstable = body->swept = body->accompanied = body->over_budget = false;
    body->work = (SoftWork){0};
    body->sway = -1;
    body->neighbours.count = body->contacts.count = body->ties.count = body->pulls.count = 0;
    body->low = dvec3_sub(body->view.record->low, dvec3_splat(resting_reach(body->model)));
    body->high = dvec3_add(body->view.record->high, dvec3_splat(resting_reach(body->model)));
}

static void reserve_scratch(SoftBody *body)
{
    const carom_soft_model *model = body->model;
    uint32_t count = model->point_count;
    array_resize(&body->inverse_masses, maxu(count, model->modes.width));
    array_resize(&body->leaders, count);
    array_resize(&body->spared, count);
    array_resize(&body->backings, count);
    array_resize(&body->loose, count);
    array_resize(&body->depths, count);
    array_resize(&body->start, count);
    array_resize(&body->ahead, count);
    array_resize(&body->previous, model->node_count + 1); // the kernels read past the last
    array_resize(&body->spheres, model->tree.nodes.count);
    array_resize(&body->longest_edges, model->tree.nodes.count);
}

void soft_body_look_ahead(SoftBody *body, const SoftClock *clock)
{
    reserve_scratch(body);
    const carom_soft_model *model = body->model;
    const Dvec3 *points = body->view.points;
    Dvec3 *ahead = body->ahead.items;
    memcpy(body->start.items, points, model->point_count * sizeof *points);
    array_zero(&body->loose);
    array_zero(&body->longest_edges);
    memset(body->leaders.items, 0xff, model->point_count * sizeof *body->leaders.items);
    memset(body->spared.items, 0xff, model->point_count * sizeof *body->spared.items);
    soft_point_velocities(&body->view, ahead);
    double fastest = 0;
    for (uint32_t i = 0; i < model->point_count; i++) {
        fastest = maxd(fastest, dvec3_length_squared(ahead[i]));
        ahead[i] = dvec3_add_scaled(points[i], ahead[i], clock->duration);
    }
    // Any point may be turned any way, as when it swings or bounces.
    double travel = (sqrt(fastest) + dvec3_length(clock->gravity) * clock->duration) * clock->duration;
    body->low = dvec3_sub(body->low, dvec3_splat(travel));
    body->high = dvec3_add(body->high, dvec3_splat(travel));
}

void soft_body_free(SoftBody *body)
{
    void *blocks[] = {body->neighbours.items, body->contacts.items,       body->ties.items,
                      body->pulls.items,      body->inverse_masses.items, body->leaders.items,
                      body->spared.items,     body->backings.items,       body->loose.items,
                      body->start.items,      body->ahead.items,          body->previous.items,
                      body->late.items,       body->saved.items,          body->saved_rotations.items,
                      body->fields.items,     body->blocks.items,         body->spheres.items,
                      body->probes.items,     body->depths.items,         body->arms.items,
                      body->known_arms.items, body->records.items,        body->longest_edges.items,
                      body->resting.items,    body->involved.items,       body->last_contacts.items};
    for (size_t i = 0; i < count_of(blocks); i++)
        memory_free(blocks[i]);
    sweep_free(&body->sweep);
}
