#include "simulation/state/entity.h"

#include <assert.h>
#include <string.h>

#include "carom/body.h"
#include "simulation/scene/footprint.h"

typedef struct SharedBytes {
    atomic_uint references;
    char bytes[];
} SharedBytes;

static SharedBytes *share_bytes(const void *bytes, size_t size)
{
    if (!size)
        return NULL;
    SharedBytes *shared = heap_allocate(1, sizeof *shared + size);
    atomic_init(&shared->references, 1);
    memcpy(shared->bytes, bytes, size);
    return shared;
}

static size_t size_of_text(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static SharedBytes *share_text(const char *text)
{
    return share_bytes(text, size_of_text(text));
}

static const char *bytes_in(const SharedBytes *shared)
{
    return shared ? shared->bytes : NULL;
}

static void retain_bytes(SharedBytes *shared)
{
    if (shared)
        atomic_fetch_add(&shared->references, 1);
}

static void release_bytes(SharedBytes *shared)
{
    if (shared && atomic_fetch_sub(&shared->references, 1) == 1)
        free(shared);
}

static void measure_body(const carom_body_def *def, Entity *entity)
{
    entity->bytes = body_footprint(def) +
                    (1 + TEXT_WEIGHT) * (size_of_text(entity->label.visible_to) + entity->label.private_data.size);
    entity->pieces = def->break_impulse > 0 ? def->pieces : 0;
}

void entity_measure(carom_world *physics, Entity *entity)
{
    if (entity->kind == CAROM_KIND_BODY) {
        carom_body_def def;
        carom_body_definition(physics, entity->label.id, &def);
        measure_body(&def, entity);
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
    Entity entity = {label,
                     carom_world_kind(physics, label.id),
                     .shape = asset_retain(shape),
                     .data = asset_retain(data),
                     .name = share_text(label.name),
                     .controller = share_text(label.controller),
                     .visible_to = share_text(label.visible_to),
                     .private_data = share_bytes(label.private_data.bytes, label.private_data.size)};
    entity.label.name = bytes_in(entity.name);
    entity.label.controller = bytes_in(entity.controller);
    entity.label.visible_to = bytes_in(entity.visible_to);
    entity.label.private_data.bytes = bytes_in(entity.private_data);
    entity.label.data = data ? data->data : (EncodedValue){0};
    entity_measure(physics, &entity);
    return entity;
}

Entity entity_of_body(carom_world *physics, Label label, const carom_body_def *def, SharedAsset *shape,
                      SharedAsset *data)
{
    Entity entity = entity_create(physics, label, shape, data);
    measure_body(def, &entity);
    return entity;
}

void entity_retain(const Entity *entity)
{
    retain_bytes(entity->name);
    retain_bytes(entity->controller);
    retain_bytes(entity->visible_to);
    retain_bytes(entity->private_data);
    asset_retain(entity->shape);
    asset_retain(entity->data);
}

void entity_release(const Entity *entity)
{
    release_bytes(entity->name);
    release_bytes(entity->controller);
    release_bytes(entity->visible_to);
    release_bytes(entity->private_data);
    asset_release(entity->shape);
    asset_release(entity->data);
}
