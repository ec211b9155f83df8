#include "simulation/state/entity.h"

#include <assert.h>
#include <string.h>

#include "carom/body.h"
#include "simulation/scene/footprint.h"

typedef struct SharedName {
    atomic_uint references;
    char text[];
} SharedName;

static SharedName *share_name(const char *text)
{
    size_t size = strlen(text) + 1;
    SharedName *name = heap_allocate(1, sizeof *name + size);
    atomic_init(&name->references, 1);
    memcpy(name->text, text, size);
    return name;
}

void entity_measure(carom_world *physics, Entity *entity)
{
    if (entity->kind == CAROM_KIND_BODY) {
        carom_body_def def;
        carom_body_definition(physics, entity->label.id, &def);
        entity->bytes = BODY_BYTES + path_footprint(def.path_count);
        entity->pieces = def.break_impulse > 0 ? def.pieces : 0;
    } else if (entity->kind == CAROM_KIND_SOFT) {
        carom_soft_def def;
        if (carom_soft_definition(physics, entity->label.id, &def) != CAROM_OK)
            heap_exhausted();
        entity->bytes = soft_footprint(&def, def.point_count);
        entity->soft_points = (uint32_t)carom_soft_weight(physics, entity->label.id);
    } else {
        assert(entity->kind == CAROM_KIND_JOINT);
        entity->bytes = JOINT_BYTES;
    }
}

Entity entity_create(carom_world *physics, Label label, SharedAsset *shape, SharedAsset *data)
{
    Entity entity = {label, carom_world_kind(physics, label.id), .shape = asset_retain(shape),
                     .data = asset_retain(data), .name = label.name ? share_name(label.name) : NULL};
    entity.label.name = entity.name ? entity.name->text : NULL;
    entity.label.data = data ? data->data : (EncodedValue){0};
    entity_measure(physics, &entity);
    return entity;
}

void entity_retain(const Entity *entity)
{
    if (entity->name)
        atomic_fetch_add(&entity->name->references, 1);
    asset_retain(entity->shape);
    asset_retain(entity->data);
}

void entity_release(const Entity *entity)
{
    if (entity->name && atomic_fetch_sub(&entity->name->references, 1) == 1)
        free(entity->name);
    asset_release(entity->shape);
    asset_release(entity->data);
}
