// The models that are points joined by links: springs, rope, hair and cloth.
#include "base/error.h"
#include "shapes/shape.h"
#include "soft/model/model.h"
#include "soft/model/tuning.h"

enum { MAX_SPRINGS = 8 * CAROM_MAX_SOFT_POINTS };

static bool check_spring(const carom_spring *spring, size_t point_count, carom_error *error)
{
    if (spring->a >= point_count || spring->b >= point_count || spring->a == spring->b) {
        error_set(error, CAROM_ERROR_INVALID, "", "must join two different points from 0 to %zu, not %u and %u",
                  point_count - 1, spring->a, spring->b);
        return false;
    }
    return check_range(spring->stiffness, 0, MAX_SOFT_STIFFNESS, "stiffness", error) &&
           check_range(spring->damping, 0, MAX_SOFT_STIFFNESS, "damping", error) &&
           (spring->length < 0 || check_range(spring->length, 0, 4 * MAX_SOFT_POSITION, "length", error));
}

carom_status build_springs(carom_soft_model *model, carom_error *error)
{
    const carom_soft_def *def = &model->def;
    if (!def->points || !def->point_count)
        return error_set(error, CAROM_ERROR_INVALID, "points", "must hold at least one point");
    if (def->spring_count > MAX_SPRINGS)
        return error_set(error, CAROM_ERROR_LIMIT, "springs", "has %zu springs; the limit is %d", def->spring_count,
                         MAX_SPRINGS);
    if (!check_items(def->springs, def->spring_count, "springs", error) ||
        !check_range(def->radius, 1e-5, 1e3, "radius", error))
        return CAROM_ERROR_INVALID;
    if (model_reserve_points(model, def->point_count, "points", error) != CAROM_OK)
        return CAROM_ERROR_LIMIT;
    for (size_t i = 0; i < def->point_count; i++) {
        if (!check_vector(def->points[i], MAX_SOFT_POSITION, "", error)) {
            error_within(error, "points[%zu]", i);
            return CAROM_ERROR_INVALID;
        }
        model->rest[i] = def->points[i];
    }
    for (size_t i = 0; i < def->spring_count; i++) {
        carom_spring spring = def->springs[i];
        if (!check_spring(&spring, def->point_count, error)) {
            error_within(error, "springs[%zu]", i);
            return CAROM_ERROR_INVALID;
        }
        if (spring.length < 0)
            spring.length = dvec3_distance(model->rest[spring.a], model->rest[spring.b]);
        array_push(&model->links, spring);
        model->spacing += spring.length / (double)def->spring_count;
    }
    model->kind = SOFT_SPRINGS;
    model->radius = model->soft_radius = def->radius;
    model->spacing = maxd(model->spacing, 2 * def->radius);
    return CAROM_OK;
}

typedef struct {
    uint32_t first, stride, count; // of its points
    double spacing, stiffness, bend;
} Thread;

static void add_thread(carom_soft_model *model, Thread thread)
{
    assert(thread.count >= 2 && thread.first + (thread.count - 1) * thread.stride < model->point_count);
    for (uint32_t i = 0, at = thread.first; i + 1 < thread.count; i++, at += thread.stride) {
        array_push(&model->links, (carom_spring){at, at + thread.stride, thread.stiffness, 0, thread.spacing});
        if (i > 0 && thread.bend > 0)
            array_push(&model->bends, (SoftBend){at - thread.stride, at, at + thread.stride, thread.bend});
    }
}

static carom_status reserve_strands(carom_soft_model *model, uint32_t strands, double length, carom_error *error)
{
    const carom_soft_def *def = &model->def;
    if (!check_range(def->segments, 1, UINT32_MAX, "segments", error) ||
        !check_range(def->radius, 1e-5, 1e3, "radius", error) || !check_stretches(def, error))
        return CAROM_ERROR_INVALID;
    model->kind = SOFT_STRANDS;
    model->radius = model->soft_radius = def->radius;
    model->spacing = length / def->segments;
    return model_reserve_points(model, strands * (def->segments + UINT64_C(1)), strands > 1 ? "strands" : "segments",
                                error);
}

static void add_strand(carom_soft_model *model, uint32_t strand, Dvec3 from, Dvec3 to)
{
    const carom_soft_def *def = &model->def;
    uint32_t count = def->segments + 1;
    double spacing = model->spacing, stiffness = def->type == CAROM_SOFT_ROPE ? def->stiffness * def->segments : 0;
    for (uint32_t i = 0; i < count; i++)
        model->rest[strand * count + i] = i < def->segments ? dvec3_lerp(from, to, (double)i / def->segments) : to;
    add_thread(model,
               (Thread){strand * count, 1, count, spacing, stiffness, def->bend / (spacing * spacing * spacing)});
}

carom_status build_rope(carom_soft_model *model, carom_error *error)
{
    const carom_soft_def *def = &model->def;
    if (!check_vector(def->from, MAX_SOFT_POSITION, "from", error) ||
        !check_vector(def->to, MAX_SOFT_POSITION, "to", error))
        return CAROM_ERROR_INVALID;
    double length = dvec3_distance(def->from, def->to);
    if (length < SMALLEST_SIZE || length > LARGEST_SIZE)
        return error_set(error, CAROM_ERROR_INVALID, "to", "is %g m from `from`; a rope's length must be from %g to %g",
                         length, SMALLEST_SIZE, LARGEST_SIZE);
    carom_status status = reserve_strands(model, 1, length, error);
    if (status == CAROM_OK)
        add_strand(model, 0, def->from, def->to);
    return status;
}

Dvec3 hair_direction(uint32_t strand, uint32_t strands)
{
    assert(strand < strands);
    double golden_angle = PI * (3 - sqrt(5)), height = 1 - (2.0 * strand + 1) / strands;
    double ring = sqrt(1 - height * height);
    return (Dvec3){ring * cosine(strand * golden_angle), height, ring * sine(strand * golden_angle)};
}

// The model does not know its rigid body, so its strands stand on a sphere. That is enough for the tree to tell which
// are neighbours.
carom_status build_hair(carom_soft_model *model, carom_error *error)
{
    const carom_soft_def *def = &model->def;
    if (!check_range(def->strands, 1, UINT32_MAX, "strands", error) ||
        !check_range(def->length, SMALLEST_SIZE, LARGEST_SIZE, "length", error))
        return CAROM_ERROR_INVALID;
    carom_status status = reserve_strands(model, def->strands, def->length, error);
    for (uint32_t i = 0; status == CAROM_OK && i < def->strands; i++) {
        Dvec3 root = dvec3_scale(hair_direction(i, def->strands), def->length);
        add_strand(model, i, root, dvec3_scale(root, 2));
    }
    return status;
}

static bool check_cloth(const carom_soft_def *def, carom_error *error)
{
    if (!check_vector(def->origin, MAX_SOFT_POSITION, "origin", error) ||
        !check_vector(def->u, LARGEST_SIZE, "u", error) || !check_vector(def->v, LARGEST_SIZE, "v", error) ||
        !check_range(minu(def->resolution[0], def->resolution[1]), 2, UINT32_MAX, "resolution", error) ||
        !check_range(def->thickness, 1e-5, 1e3, "thickness", error) || !check_stretches(def, error))
        return false;
    double u = dvec3_length(def->u), v = dvec3_length(def->v);
    if (mind(u, v) < SMALLEST_SIZE)
        error_set(error, CAROM_ERROR_INVALID, u < v ? "u" : "v", "must be at least %g m long", SMALLEST_SIZE);
    else if (dvec3_length(dvec3_cross(def->u, def->v)) < MIN_CLOTH_SINE * u * v)
        error_set(error, CAROM_ERROR_INVALID, "v", "is parallel to `u`; the two must span an area");
    else
        return true;
    return false;
}

// The diagonals alternate, so that the cloth folds alike both ways.
static void add_cell(carom_soft_model *model, uint32_t i, uint32_t j, double shear)
{
    assert(i + 1 < model->def.resolution[0] && j + 1 < model->def.resolution[1]);
    uint32_t across = model->def.resolution[0], first = j * across + i, turn = (i + j) % 2;
    uint32_t ring[4] = {first, first + across, first + across + 1, first + 1};
    for (uint32_t k = 0; k < 2; k++) {
        uint32_t start = turn + 2 * k;
        array_push(&model->faces, (carom_triangle){{ring[start], ring[(start + 1) % 4], ring[(start + 2) % 4]}});
        double length = dvec3_distance(model->rest[ring[k]], model->rest[ring[k + 2]]);
        array_push(&model->links, (carom_spring){ring[k], ring[k + 2], shear, SHEAR_DAMPING_TIME * shear, length});
    }
}

carom_status build_cloth(carom_soft_model *model, carom_error *error)
{
    const carom_soft_def *def = &model->def;
    uint32_t across = def->resolution[0], along = def->resolution[1];
    if (!check_cloth(def, error))
        return CAROM_ERROR_INVALID;
    if (model_reserve_points(model, (uint64_t)across * along, "resolution", error) != CAROM_OK)
        return CAROM_ERROR_LIMIT;
    for (uint32_t j = 0; j < along; j++)
        for (uint32_t i = 0; i < across; i++)
            model->rest[j * across + i] = dvec3_add(
                def->origin, dvec3_add_scaled(dvec3_scale(def->u, i / (across - 1.0)), def->v, j / (along - 1.0)));

    // Each thread stands for a strip of the cloth's width.
    double width = dvec3_length(def->u), height = dvec3_length(def->v);
    double du = width / (across - 1), dv = height / (along - 1), row = height / along / du,
           column = width / across / dv;
    for (uint32_t j = 0; j < along; j++)
        add_thread(model, (Thread){j * across, 1, across, du, def->stiffness * row, def->bend * row / (du * du)});
    for (uint32_t i = 0; i < across; i++)
        add_thread(model, (Thread){i, across, along, dv, def->stiffness * column, def->bend * column / (dv * dv)});

    // With no stiffness given, the shear stiffness follows from the weight.
    double shear =
        def->stiffness > 0 ? def->stiffness / STRETCH_TO_SHEAR : SHEAR_ACCELERATION * def->mass / sqrt(width * height);
    for (uint32_t j = 0; j + 1 < along; j++)
        for (uint32_t i = 0; i + 1 < across; i++)
            add_cell(model, i, j, shear);

    model->kind = SOFT_CLOTH;
    model->spacing = maxd(du, dv);
    model->radius = def->thickness / 2;
    model->soft_radius = mind(model->radius, MAX_CLOTH_RADIUS * mind(du, dv));
    return CAROM_OK;
}
