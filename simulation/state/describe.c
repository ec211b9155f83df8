#include "simulation/state/describe.h"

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

void write_entity_keys(Simulation *simulation, const Entity *entity, SchemaWriter *to)
{
    // A saved scene outlives its connections, so it names an owner only where that decides something.
    Label label = entity->label;
    if (to->writing->purpose == FOR_SAVING && label.access != ACCESS_OWNER && !label.transient)
        label.owner = 0;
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

static bool is_drawn_before(const EntityList *all, size_t end, const carom_shape *shape)
{
    for (size_t i = 0; i < end; i++)
        if (all->items[i].drawn == shape)
            return true;
    return false;
}

void write_contents(Simulation *simulation, size_t first, SceneWriting *writing, Writer *out)
{
    static const char *const lists[] = {
        [CAROM_KIND_BODY] = "bodies", [CAROM_KIND_JOINT] = "joints", [CAROM_KIND_SOFT] = "soft"};
    const EntityList *all = &simulation->entities.all;
    const carom_shape *last_drawn = NULL;
    writing->named = &simulation->library.meshes;
    for (carom_kind kind = CAROM_KIND_BODY; kind <= CAROM_KIND_SOFT; kind++) {
        write_array(write_key(out, lists[kind]));
        for (size_t i = first; i < all->count; i++) {
            const Entity *entity = &all->items[i];
            if (entity->kind != kind)
                continue;
            if (entity->drawn && entity->drawn != last_drawn)
                writing->shape_is_known = is_drawn_before(all, first, last_drawn = entity->drawn);
            write_map(out);
            write_entity_keys(simulation, entity, &(SchemaWriter){out, writing});
            write_end(out);
        }
        write_end(out);
    }
    write_meshes(writing, out);
}
