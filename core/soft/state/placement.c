#include "soft/state/placement.h"

#include "soft/model/linear.h"
#include "soft/model/tuning.h"

// Row `point` of the Jacobian J: how a small change of a solid's nodes moves a point. A modal solid's is in its own
// frame.
static Dvec3 apply_jacobian(const SoftView *view, const Dvec3 *field, uint32_t point)
{
    assert(soft_is_solid(view->model) && point < view->model->point_count);
    const carom_soft_model *model = view->model;
    if (model->kind == SOFT_LATTICE)
        return embedded_value(&model->lattice.points[point], field);
    Dvec3 rigid = dvec3_add(field[MODAL_CENTER], dvec3_cross(field[MODAL_ROTATION], modal_arm(view, point)));
    return dvec3_add(rigid, modes_combine(&model->modes, model->modes.shapes, point, modal_coordinates(field)));
}

// Adds Jᵀ·value to a field.
static void add_jacobian_transpose(const SoftView *view, Dvec3 value, uint32_t point, Dvec3 *field)
{
    assert(soft_is_solid(view->model) && point < view->model->point_count);
    const carom_soft_model *model = view->model;
    if (model->kind == SOFT_LATTICE) {
        const EmbeddedPoint *embedded = &model->lattice.points[point];
        for (int k = 0; k < 8; k++)
            field[embedded->nodes[k]] = dvec3_add_scaled(field[embedded->nodes[k]], value, embedded->weights[k]);
        return;
    }
    field[MODAL_CENTER] = dvec3_add(field[MODAL_CENTER], value);
    field[MODAL_ROTATION] = dvec3_add(field[MODAL_ROTATION], dvec3_cross(modal_arm(view, point), value));
    for (uint32_t k = 0; k < model->modes.count; k++)
        modal_coordinates(field)[k] += dvec3_dot(value, mode_at(&model->modes, model->modes.shapes, point, k));
}

// The normal matrix JᵀJ + w·K, where a lattice's stiffness K makes it definite.
static void apply_normal_matrix(void *context, const Dvec3 *field, Dvec3 *product)
{
    const SoftView *view = context;
    const carom_soft_model *model = view->model;
    double weight = model->kind == SOFT_LATTICE ? FIT_SMOOTHNESS / (model->lattice.young * model->spacing) : 0;
    if (model->kind == SOFT_LATTICE)
        lattice_stiffness(&model->lattice, field, product);
    for (uint32_t i = 0; i < model->node_count; i++)
        product[i] = weight > 0 ? dvec3_scale(product[i], weight) : (Dvec3){0};
    for (uint32_t i = 0; i < model->point_count; i++)
        add_jacobian_transpose(view, apply_jacobian(view, field, i), i, product);
}

// Estimates the inverse of the normal matrix's diagonal. It affects only how fast the fit converges.
static void fill_preconditioner(const SoftView *view, Dvec3 *sums, Dmat3 *blocks)
{
    const carom_soft_model *model = view->model;
    if (model->kind == SOFT_LATTICE)
        for (uint32_t i = 0; i < model->point_count; i++)
            add_jacobian_transpose(view, dvec3_splat(1), i, sums);
    for (uint32_t i = 0; i < model->node_count; i++) {
        double modal = i == MODAL_CENTER ? 3 : i == MODAL_ROTATION ? 30 / (model->size * model->size) : 3 * model->mass;
        blocks[i] = dmat3_diagonal(dvec3_splat(model->kind == SOFT_MODAL ? modal : 1 / (sums[i].x + FIT_SMOOTHNESS)));
    }
}

// Returns the field x that minimises |J·x − misfits|², in a block for the caller to free.
static Dvec3 *least_squares(const SoftView *view, const Dvec3 *misfits)
{
    uint32_t size = view->model->node_count;
    Dvec3 *field = allocate(Dvec3, 4 * size), *right_side = field + size;
    Dmat3 *blocks = allocate(Dmat3, size);
    fill_preconditioner(view, field, blocks);
    for (uint32_t i = 0; i < view->model->point_count; i++)
        add_jacobian_transpose(view, misfits[i], i, right_side);
    LinearSystem system = {
        {size, apply_normal_matrix, (void *)view}, blocks, FIT_TOLERANCE, MAX_FIT_ITERATIONS, right_side + size};
    conjugate_gradients(&system, right_side, field);
    memory_free(blocks);
    return field;
}

typedef struct {
    Dmat3 matrix;
    Dvec3 offset;
} AffineMap;

// The affine map that takes the rest points most nearly to the values, by least squares.
static AffineMap fit_affine(const carom_soft_model *model, const Dvec3 *values)
{
    Dvec3 from = {0}, to = {0};
    for (uint32_t i = 0; i < model->point_count; i++) {
        from = dvec3_add_scaled(from, model->rest[i], 1.0 / model->point_count);
        to = dvec3_add_scaled(to, values[i], 1.0 / model->point_count);
    }
    Dmat3 mixed = {0}, own = {0};
    for (uint32_t i = 0; i < model->point_count; i++) {
        Dvec3 arm = dvec3_sub(model->rest[i], from);
        mixed = dmat3_add(mixed, dmat3_outer(dvec3_sub(values[i], to), arm));
        own = dmat3_add(own, dmat3_outer(arm, arm));
    }
    Dmat3 matrix = dmat3_multiply(mixed, dmat3_inverse(own));
    return (AffineMap){matrix, dvec3_sub(to, dmat3_apply(matrix, from))};
}

// The guess is turned a little first, because a guess that is exactly half a turn off has no gradient.
static Dquat nearest_rotation(Dquat guess, Dmat3 matrix)
{
    Dquat rotation = rotated_by(guess, (Dvec3){0.01, 0.02, 0.03});
    for (int round = 0; round < ROTATION_ITERATIONS; round++)
        rotation = rotate_towards(rotation, matrix);
    return rotation;
}

static void fit_lattice(const SoftView *view, const Dvec3 *values, Dvec3 *misfits, Dvec3 *field)
{
    assert(view->model->kind == SOFT_LATTICE);
    const carom_soft_model *model = view->model;
    AffineMap map = fit_affine(model, values);
    for (uint32_t i = 0; i < model->node_count; i++)
        field[i] = dvec3_add(map.offset, dmat3_apply(map.matrix, model->lattice.nodes.items[i]));
    for (uint32_t i = 0; i < model->point_count; i++)
        misfits[i] = dvec3_sub(values[i], apply_jacobian(view, field, i));
    Dvec3 *change = least_squares(view, misfits);
    field_add_scaled(field, change, 1, model->node_count);
    memory_free(change);
}

// Adds the best fit of the misfits, which are in world axes, to a modal solid's field.
static void fit_modes(const SoftView *view, Dvec3 *misfits, Dvec3 *field)
{
    assert(view->model->kind == SOFT_MODAL);
    for (uint32_t i = 0; i < view->model->point_count; i++)
        misfits[i] = dquat_unrotate(*view->rotations, misfits[i]);
    Dvec3 *change = least_squares(view, misfits);
    for (int k = 0; k < MODAL_COORDINATES; k++)
        change[k] = dquat_rotate(*view->rotations, change[k]);
    field_add_scaled(field, change, 1, view->model->node_count);
    memory_free(change);
}

static void fit_points(const SoftView *view, const Dvec3 *points, Dvec3 *misfits)
{
    const carom_soft_model *model = view->model;
    AffineMap map = fit_affine(model, points);
    view->rotations[0] = nearest_rotation(model->place.rotation, map.matrix);
    if (model->kind == SOFT_LATTICE) {
        fit_lattice(view, points, misfits, view->nodes);
        for (uint32_t i = model->rotation_count; i--;)
            view->rotations[i] =
                nearest_rotation(view->rotations[0], cell_deformation(&model->lattice, i, view->nodes));
        return;
    }
    view->nodes[MODAL_CENTER] = map.offset;
    for (int round = 0; round < MODAL_FITS; round++) {
        soft_update_points(view);
        for (uint32_t i = 0; i < model->point_count; i++)
            misfits[i] = dvec3_sub(points[i], view->points[i]);
        fit_modes(view, misfits, view->nodes);
        *view->rotations = rotated_by(*view->rotations, view->nodes[MODAL_ROTATION]);
        view->nodes[MODAL_ROTATION] = (Dvec3){0};
    }
}

static void place_solid(const SoftView *view, const Dvec3 *points, const Dvec3 *velocities)
{
    assert(view->rotations && view->model->rotation_count > 0);
    const carom_soft_model *model = view->model;
    for (uint32_t i = 0; i < model->rotation_count; i++)
        view->rotations[i] = model->place.rotation;
    view->nodes[MODAL_CENTER] = model->place.position;
    for (uint32_t i = 0; model->kind == SOFT_LATTICE && i < model->node_count; i++)
        view->nodes[i] = pose_apply(model->place, model->lattice.nodes.items[i]);
    Dvec3 *misfits = allocate(Dvec3, model->point_count);
    if (points)
        fit_points(view, points, misfits);
    if (velocities && model->kind == SOFT_LATTICE)
        fit_lattice(view, velocities, misfits, view->velocities);
    else if (velocities)
        fit_modes(view, memcpy(misfits, velocities, model->point_count * sizeof *misfits), view->velocities);
    memory_free(misfits);
    soft_update_points(view);
}

void soft_place(const SoftView *view, const Dvec3 *points, const Dvec3 *velocities, Dvec3 velocity)
{
    const carom_soft_model *model = view->model;
    size_t size = model->point_count * sizeof *points;
    if (soft_is_solid(model))
        place_solid(view, points, velocities);
    else if (velocities)
        memcpy(view->velocities, velocities, size);
    if (points || !soft_is_solid(model))
        memcpy(view->points, points ? points : model->rest, size);
    for (uint32_t i = 0; i < (model->kind == SOFT_MODAL ? 1 : model->node_count); i++)
        view->velocities[i] = dvec3_add(view->velocities[i], velocity);
    // A link of fixed length that starts too long would snap back with enormous energy, so the excess becomes slack.
    for (uint32_t i = 0; points && model->def.stiffness == 0 && i < slack_link_count(model); i++)
        *link_slack(view, &model->links.items[i]) = maxd(link_stretch(view, &model->links.items[i]), 0);
    soft_update_box(view);
}

void soft_update_points(const SoftView *view)
{
    const carom_soft_model *model = view->model;
    if (model->kind == SOFT_LATTICE) {
        for (uint32_t i = 0; i < model->point_count; i++)
            view->points[i] = embedded_value(&model->lattice.points[i], view->nodes);
    } else if (model->kind == SOFT_MODAL) {
        Dmat3 axes = dmat3_from_rotation(*view->rotations);
        for (uint32_t i = 0; i < model->point_count; i++)
            view->points[i] = dvec3_add(view->nodes[MODAL_CENTER], dmat3_apply(axes, modal_arm(view, i)));
    }
}

void soft_point_velocities(const SoftView *view, Dvec3 *velocities)
{
    const carom_soft_model *model = view->model;
    for (uint32_t i = 0; i < model->point_count; i++) {
        if (model->kind == SOFT_MODAL) {
            Dvec3 own = modes_combine(&model->modes, model->modes.shapes, i, modal_coordinates(view->velocities));
            Dvec3 arm = dvec3_sub(view->points[i], view->nodes[MODAL_CENTER]);
            velocities[i] = dvec3_add(dvec3_add(view->velocities[MODAL_CENTER], dquat_rotate(*view->rotations, own)),
                                      dvec3_cross(view->velocities[MODAL_ROTATION], arm));
        } else {
            velocities[i] =
                model->kind == SOFT_LATTICE ? apply_jacobian(view, view->velocities, i) : view->velocities[i];
        }
    }
}
