// Preparing a model: the checks and the steps that all types share.
#include "soft/model/model.h"

#include "base/error.h"
#include "carom/shape.h"

static carom_status (*const builders[])(carom_soft_model *, carom_error *) = {
    [CAROM_SOFT_SPRINGS] = build_springs, [CAROM_SOFT_ROPE] = build_rope,   [CAROM_SOFT_HAIR] = build_hair,
    [CAROM_SOFT_CLOTH] = build_cloth,     [CAROM_SOFT_SOLID] = build_solid,
};

carom_soft_def carom_soft_defaults(carom_soft_type type)
{
    return (carom_soft_def){
        .type = type,
        .integrator = CAROM_INTEGRATOR_IMPLICIT,
        .mass = type == CAROM_SOFT_HAIR ? 0.1 : 1,
        .friction = 0.5,
        .bend = type == CAROM_SOFT_CLOTH ? 3e-4 : 0,
        .radius = type == CAROM_SOFT_ROPE   ? 0.02
                  : type == CAROM_SOFT_HAIR ? 0.001
                                            : 0.005,
        .segments = type == CAROM_SOFT_HAIR ? 8 : 20,
        .strands = 100,
        .length = 0.3,
        .resolution = {20, 20},
        .thickness = 0.01,
        .pose = pose_identity(),
        .density = 1000,
        .young = 1e5,
        .poisson = 0.3,
    };
}

carom_status model_reserve_points(carom_soft_model *model, uint64_t count, const char *path, carom_error *error)
{
    assert(!model->rest);
    if (count > CAROM_MAX_SOFT_POINTS)
        return error_set(error, CAROM_ERROR_LIMIT, path, "makes %llu points; the limit is %d",
                         (unsigned long long)count, CAROM_MAX_SOFT_POINTS);
    model->point_count = model->node_count = (uint32_t)count;
    model->rest = allocate(Dvec3, count);
    return CAROM_OK;
}

bool check_stretches(const carom_soft_def *def, carom_error *error)
{
    if (def->integrator == CAROM_INTEGRATOR_IMPLICIT || (def->stiffness > 0 && def->type != CAROM_SOFT_HAIR))
        return true;
    error_set(error, CAROM_ERROR_INVALID, "integrator",
              "fixed lengths are too stiff for an explicit integrator; use `implicit`%s",
              def->type == CAROM_SOFT_HAIR ? "" : ", or give a `stiffness`");
    return false;
}

static bool check_shared_keys(const carom_soft_def *def, carom_error *error)
{
    return check_range(def->type, CAROM_SOFT_SPRINGS, CAROM_SOFT_SOLID, "type", error) &&
           check_range(def->integrator, CAROM_INTEGRATOR_EULER, CAROM_INTEGRATOR_IMPLICIT, "integrator", error) &&
           check_range(def->friction, 0, 1e3, "friction", error) &&
           check_range(def->stiffness, 0, MAX_SOFT_STIFFNESS, "stiffness", error) &&
           check_range(def->bend, 0, 1e9, "bend", error) &&
           (def->type == CAROM_SOFT_SOLID || check_range(def->mass, 1e-9, 1e12, "mass", error));
}

// The key by which the tree sorts a primitive. Those of one tile of 2 × 2 cells of cloth, or of one run of a strand,
// have the same key and so share a leaf.
static Dvec3 cluster_key(const carom_soft_model *model, const SoftFeature *primitives, uint32_t index)
{
    if (model->kind == SOFT_CLOTH) {
        uint32_t cell = index / 2, across = model->def.resolution[0] - 1;
        return (Dvec3){cell % across & ~1U, cell / across & ~1U, 0};
    }
    if (model->kind == SOFT_STRANDS)
        index -= index % model->def.segments % CLUSTER_SEGMENTS;
    return feature_center(&primitives[index], model->rest);
}

static void bound_nodes_at_rest(carom_soft_model *model)
{
    uint32_t across = model->kind == SOFT_CLOTH ? model->def.resolution[0] : 0;
    array_each (FeatureNode, node, &model->tree.nodes) {
        node->rest = aabb_empty();
        for (uint32_t k = node->points.first; k < node->points.first + node->points.count; k++) {
            uint32_t point = model->tree.points.items[k], row = across ? point / across : 0;
            Vec3 place = across ? (Vec3){(float)(point % across), (float)row, 0} : narrow(model->rest[point]);
            node->rest = aabb_include(node->rest, place);
        }
    }
}

static void build_tree(carom_soft_model *model)
{
    ARRAY(SoftFeature) primitives = {0};
    array_each (carom_triangle, face, &model->faces)
        array_push(&primitives, (SoftFeature){3, {face->corners[0], face->corners[1], face->corners[2]}});
    if (!model->faces.count) {
        bool *linked = allocate(bool, model->point_count);
        array_each (carom_spring, link, &model->links) {
            array_push(&primitives, (SoftFeature){2, {link->a, link->b, link->b}});
            linked[link->a] = linked[link->b] = true;
        }
        for (uint32_t i = 0; i < model->point_count; i++)
            if (!linked[i])
                array_push(&primitives, (SoftFeature){2, {i, i, i}});
        memory_free(linked);
    }
    Dvec3 *keys = allocate(Dvec3, primitives.count);
    for (uint32_t i = 0; i < primitives.count; i++)
        keys[i] = cluster_key(model, primitives.items, i);
    feature_tree_build(&model->tree, primitives.items, keys, primitives.count);
    bound_nodes_at_rest(model);
    memory_free(keys);
    array_free(&primitives);
}

typedef struct {
    const carom_soft_def *def;
    carom_soft_model *model;
    carom_error *error;
} Preparation;

static carom_status prepare(void *context)
{
    Preparation *preparation = context;
    carom_soft_model *model = preparation->model = allocate(carom_soft_model, 1);
    atomic_init(&model->references, 1);
    model->def = *preparation->def;
    model->def.shape =
        model->def.type == CAROM_SOFT_SOLID && model->def.shape ? carom_shape_retain(model->def.shape) : NULL;
    model->mass = model->def.mass;
    carom_status status = builders[model->def.type](model, preparation->error);
    if (status != CAROM_OK)
        return status;

    assert(model->point_count > 0 && model->point_count <= CAROM_MAX_SOFT_POINTS);
    assert(model->mass > 0 && model->spacing > 0 && model->soft_radius > 0);
    Dvec3 low = model->rest[0], high = low;
    for (uint32_t i = 1; i < model->point_count; i++) {
        low = dvec3_min(low, model->rest[i]);
        high = dvec3_max(high, model->rest[i]);
    }
    model->size = maxd(dvec3_distance(low, high), model->spacing);
    model->finest = model->spacing;
    array_each (const carom_spring, link, &model->links)
        model->finest = mind(model->finest, link->length);
    build_tree(model);
    if (model->kind == SOFT_MODAL)
        modes_bound_tree(&model->modes, &model->tree, model->rest);

    carom_soft_def *def = &model->def;
    def->points = def->velocities = NULL;
    def->pins = NULL;
    def->point_count = def->pin_count = 0;
    def->velocity = (Dvec3){0};
    def->springs = def->type == CAROM_SOFT_SPRINGS ? model->links.items : NULL;
    def->spring_count = def->type == CAROM_SOFT_SPRINGS ? model->links.count : 0;
    return CAROM_OK;
}

carom_soft_model *carom_soft_model_create(const carom_soft_def *def, carom_error *error)
{
    Preparation preparation = {.def = def, .error = error};
    if (check_shared_keys(def, error) && guarded(prepare, &preparation, error) == CAROM_OK)
        return preparation.model;
    carom_soft_model_release(preparation.model);
    return NULL;
}

carom_soft_model *soft_model_retain(carom_soft_model *model)
{
    assert(atomic_load(&model->references) > 0);
    atomic_fetch_add(&model->references, 1);
    return model;
}

void carom_soft_model_release(carom_soft_model *model)
{
    if (!model || atomic_fetch_sub(&model->references, 1) > 1)
        return;
    carom_shape_release(model->def.shape);
    memory_free(model->rest);
    array_free(&model->links);
    array_free(&model->bends);
    array_free(&model->faces);
    memory_free(model->point_faces);
    feature_tree_free(&model->tree);
    lattice_free(&model->lattice);
    modes_free(&model->modes);
    memory_free(model);
}
