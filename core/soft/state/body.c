#include "soft/state/body.h"

void soft_body_open(SoftBody *body, const SoftState *state, uint32_t index)
{
    body->view = soft_view_at(state, index);
    body->model = body->view.model;
    body->index = index;
    body->unstable = body->swept = body->near_soft_body = body->over_budget = false;
    body->work = (SoftWork){0};
    body->relative_speed = -1;
    body->neighbours.count = body->contacts.count = body->attachments.count = body->grabs.count = 0;
    body->low = dvec3_sub(body->view.record->low, dvec3_splat(resting_reach(body->model)));
    body->high = dvec3_add(body->view.record->high, dvec3_splat(resting_reach(body->model)));
}

static void reserve_scratch(SoftBody *body)
{
    const carom_soft_model *model = body->model;
    uint32_t count = model->point_count;
    array_resize(&body->inverse_masses, maxu(count, model->modes.width));
    array_resize(&body->primary_attachments, count);
    array_resize(&body->ignored_bodies, count);
    array_resize(&body->supports, count);
    array_resize(&body->pass_through, count);
    array_resize(&body->depths, count);
    array_resize(&body->start, count);
    array_resize(&body->predicted, count);
    array_resize(&body->previous, model->node_count + 1); // the kernels read past the last
    array_resize(&body->spheres, model->tree.nodes.count);
    array_resize(&body->longest_edges, model->tree.nodes.count);
}

void soft_body_predict(SoftBody *body, const SoftTick *tick)
{
    assert(!body->view.record->asleep);
    assert(body->model == body->view.model);
    reserve_scratch(body);
    const carom_soft_model *model = body->model;
    const Dvec3 *points = body->view.points;
    Dvec3 *predicted = body->predicted.items;
    memcpy(body->start.items, points, model->point_count * sizeof *points);
    array_zero(&body->pass_through);
    array_zero(&body->longest_edges);
    memset(body->primary_attachments.items, 0xff, model->point_count * sizeof *body->primary_attachments.items);
    memset(body->ignored_bodies.items, 0xff, model->point_count * sizeof *body->ignored_bodies.items);
    soft_point_velocities(&body->view, predicted);
    double fastest = 0;
    for (uint32_t i = 0; i < model->point_count; i++) {
        fastest = maxd(fastest, dvec3_length_squared(predicted[i]));
        predicted[i] = dvec3_add_scaled(points[i], predicted[i], tick->duration);
    }
    // The box allows for the fastest point going any way, since a swing or a bounce may turn it.
    double travel = (sqrt(fastest) + dvec3_length(tick->gravity) * tick->duration) * tick->duration;
    body->low = dvec3_sub(body->low, dvec3_splat(travel));
    body->high = dvec3_add(body->high, dvec3_splat(travel));
}

void soft_body_free(SoftBody *body)
{
    void *blocks[] = {body->neighbours.items,
                      body->contacts.items,
                      body->attachments.items,
                      body->grabs.items,
                      body->inverse_masses.items,
                      body->primary_attachments.items,
                      body->ignored_bodies.items,
                      body->supports.items,
                      body->pass_through.items,
                      body->start.items,
                      body->predicted.items,
                      body->previous.items,
                      body->pending_velocities.items,
                      body->saved.items,
                      body->saved_rotations.items,
                      body->fields.items,
                      body->blocks.items,
                      body->spheres.items,
                      body->probes.items,
                      body->depths.items,
                      body->arms.items,
                      body->known_arms.items,
                      body->records.items,
                      body->longest_edges.items,
                      body->resting.items,
                      body->general.items,
                      body->last_contacts.items};
    for (size_t i = 0; i < count_of(blocks); i++)
        memory_free(blocks[i]);
    sweep_free(&body->sweep);
}
