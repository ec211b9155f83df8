// The model of a solid: a skin in a lattice, and perhaps the lattice's slowest modes.
#include "base/error.h"
#include "soft/model/model.h"
#include "soft/model/skin.h"
#include "soft/model/tuning.h"

// The width at which about the wanted number of cells covers the shape, however thin it is.
static double cell_width(const carom_soft_def *def)
{
    Dvec3 extent = dvec3_scale(widen(aabb_half(def->shape->bounds)), 2);
    double cells = def->modes ? maxu(MODAL_CELLS, CELLS_PER_MODE * def->modes) : LATTICE_CELLS;
    double fill = clampd(2 * def->shape->mass.volume / (extent.x * extent.y * extent.z), MIN_BOUNDS_FILL, 1);
    double width = dvec3_largest(extent) / MAX_CELLS_ALONG;
    while (fill * maxd(extent.x / width, 1) * maxd(extent.y / width, 1) * maxd(extent.z / width, 1) > cells)
        width *= CELL_GROWTH;
    // A stiff solid deforms little, so it can do with wider cells.
    return def->modes ? width
                      : clampd(MIN_CROSSING_TIME * sqrt(def->young / def->density), width, MAX_CELL_WIDENING * width);
}

static bool check_solid(const carom_soft_def *def, carom_error *error)
{
    if (!def->shape || !(def->shape->mass.volume > 0) || def->shape->inner_radius <= 0) {
        error_set(error, CAROM_ERROR_INVALID, "shape", "must be closed, and hold a volume");
        return false;
    }
    return check_pose(def->pose, MAX_SOFT_POSITION, error) && check_range(def->density, 1e-6, 1e9, "density", error) &&
           check_range(def->young, 1e-3, MAX_SOFT_STIFFNESS, "young", error) &&
           check_range(def->poisson, -0.9, 0.499, "poisson", error) &&
           check_range(def->modes, 0, CAROM_MAX_SOFT_MODES, "modes", error);
}

// Moves the model's origin to the lattice's centre of mass, which is not quite the shape's.
static void center_on_nodes(carom_soft_model *model)
{
    SoftLattice *lattice = &model->lattice;
    Dvec3 center = {0};
    for (uint32_t i = 0; i < lattice->nodes.count; i++)
        center = dvec3_add_scaled(center, lattice->nodes.items[i], lattice->masses[i] / model->mass);
    array_each (Dvec3, node, &lattice->nodes)
        *node = dvec3_sub(*node, center);
    for (uint32_t i = 0; i < model->point_count; i++)
        model->rest[i] = dvec3_sub(model->rest[i], center);
    Pose given = {model->def.pose.position, dquat_unit(model->def.pose.rotation)};
    model->place = (Pose){pose_apply(given, dvec3_add(model->def.shape->mass.center, center)), given.rotation};
}

static void find_point_faces(carom_soft_model *model)
{
    model->point_faces = allocate(uint32_t, model->point_count);
    for (uint32_t face = 0; face < model->faces.count; face++)
        for (int k = 0; k < 3; k++)
            model->point_faces[model->faces.items[face].corners[k]] = face;
}

carom_status build_solid(carom_soft_model *model, carom_error *error)
{
    const carom_soft_def *def = &model->def;
    if (!check_solid(def, error))
        return CAROM_ERROR_INVALID;
    SoftSkin skin = {0};
    model->spacing = cell_width(def);
    skin_build(&skin, def->shape, model->spacing);
    carom_status status = model_reserve_points(model, skin.points.count, "shape", error);
    if (status == CAROM_OK) {
        memcpy(model->rest, skin.points.items, skin.points.count * sizeof *model->rest);
        array_each (carom_triangle, face, &skin.faces)
            array_push(&model->faces, *face);
    }
    array_free(&skin.points);
    array_free(&skin.faces);
    if (status != CAROM_OK)
        return status;

    find_point_faces(model);
    lattice_build(&model->lattice, &(LatticeDef){def->shape, model->rest, model->point_count, model->spacing,
                                                 def->density, def->young, def->poisson});
    model->mass = def->density * def->shape->mass.volume;
    center_on_nodes(model);
    model->soft_radius = mind(SOLID_RADIUS * model->spacing, MAX_SOLID_RADIUS * def->shape->inner_radius);
    // A slender one may bend until it meets itself.
    model->convex =
        def->shape->category == CATEGORY_CONVEX && def->shape->radius < SLENDERNESS * def->shape->inner_radius;
    if (def->modes) {
        modes_build(&model->modes, &model->lattice, model->point_count, def->modes);
        model->kind = SOFT_MODAL;
        model->node_count = MODAL_COORDINATES + model->modes.width / 3;
        model->rotation_count = 1;
    } else {
        model->kind = SOFT_LATTICE;
        model->node_count = model->lattice.nodes.count;
        model->rotation_count = model->lattice.cells.count;
    }
    return CAROM_OK;
}
