#include "simulation/state/describe.h"

#include <assert.h>

#include "simulation/state/sight.h"

static const char *const lists[] = {
    [CAROM_KIND_BODY] = "bodies", [CAROM_KIND_JOINT] = "joints", [CAROM_KIND_SOFT] = "soft"};

static void write_soft_keys(Simulation *simulation, Label label, SchemaWriter *to)
{
    Arena arena = {0};
    SoftItem soft = soft_item_of(simulation->physics, label, &arena);
    bool viewing = to->writing->purpose == FOR_VIEWERS;
    if (viewing)
        soft.def.velocities = NULL;
    schema_write_keys(to, &soft_schema, &soft);
    arena_free(&arena);
    carom_soft_state state;
    if (viewing && carom_soft_get(simulation->physics, label.id, &state) == CAROM_OK && state.surface.triangle_count)
        write_triangles(to->out, state.surface);
}

Label label_to_write(const Entity *entity, const SceneWriting *writing)
{
    // A saved scene outlives its connections, so it names the owner only of what is transient or has `owner` access.
    Label label = entity->label;
    if (writing->purpose == FOR_SAVING && label.access != ACCESS_OWNER && !label.transient)
        label.owner = 0;
    if (writing->purpose != FOR_STORING)
        label.orphaned = label.by_player = false;
    if (writing->sight && !sight_reads_private(writing->sight, &label))
        label.private_data = (EncodedValue){0};
    return label;
}

void write_entity_keys(Simulation *simulation, const Entity *entity, SchemaWriter *to)
{
    assert(entity->kind != CAROM_KIND_NONE && carom_world_kind(simulation->physics, entity->label.id) == entity->kind);
    Label label = label_to_write(entity, to->writing);
    if (entity->kind == CAROM_KIND_BODY) {
        BodyItem body = body_item_of(simulation->physics, label);
        schema_write_keys(to, &body_schema, &body);
    } else if (entity->kind == CAROM_KIND_JOINT) {
        JointItem joint = joint_item_of(simulation->physics, label);
        schema_write_keys(to, &joint_schema, &joint);
    } else {
        write_soft_keys(simulation, label, to);
    }
}

// Whether a thing other than the new ones uses the shape, so that the viewers have its triangles already.
static bool is_known(const EntityTable *entities, const Tally *new_things, const SharedAsset *shape)
{
    return tally_find(&entities->tally, &shape->key)->users > tally_find(new_things, &shape->key)->users;
}

void write_contents(Simulation *simulation, size_t first, SceneWriting *writing, Writer *out)
{
    assert(first <= simulation->entities.all.count);
    const EntityList *all = &simulation->entities.all;
    Tally new_things = {0};
    for (size_t i = first; first > 0 && i < all->count; i++)
        if (all->items[i].shape)
            tally_add(&new_things, &all->items[i]);
    writing->named = &simulation->library.meshes;
    for (carom_kind kind = CAROM_KIND_BODY; kind <= CAROM_KIND_SOFT; kind++) {
        write_array(write_key(out, lists[kind]));
        for (size_t i = first; i < all->count; i++) {
            const Entity *entity = &all->items[i];
            if (entity->kind != kind)
                continue;
            writing->shape_is_known =
                first > 0 && entity->shape && is_known(&simulation->entities, &new_things, entity->shape);
            write_map(out);
            write_entity_keys(simulation, entity, &(SchemaWriter){out, .writing = writing});
            write_end(out);
        }
        write_end(out);
    }
    write_meshes(writing, out);
    tally_free(&new_things);
}

void write_selection(Simulation *simulation, const IdList *ids, SceneWriting *writing, Writer *out)
{
    writing->named = &simulation->library.meshes;
    writing->lists_named = true;
    for (carom_kind kind = CAROM_KIND_BODY; kind <= CAROM_KIND_SOFT; kind++) {
        write_array(write_key(out, lists[kind]));
        array_each (const carom_id, id, ids) {
            const Entity *entity = entities_find(&simulation->entities, *id);
            if (entity->kind != kind)
                continue;
            write_map(out);
            write_entity_keys(simulation, entity, &(SchemaWriter){out, .writing = writing});
            write_end(out);
        }
        write_end(out);
    }
}
