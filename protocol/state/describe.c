#include "protocol/state/describe.h"

static void write_soft_keys(simulation *world, label tag, form_writer *to)
{
    arena memory = {0};
    soft_item soft = soft_item_of(world->physics, tag, &memory);
    bool viewing = to->writing->purpose == FOR_VIEWERS;
    if (viewing)
        soft.def.velocities = NULL;
    form_write_keys(to, &soft_form, &soft);
    arena_free(&memory);
    carom_soft_state state;
    if (viewing && carom_soft_get(world->physics, tag.id, &state) == CAROM_OK && state.surface.triangle_count)
        write_triangles(to->out, state.surface);
}

void write_entity_keys(simulation *world, const entity *thing, form_writer *to)
{
    // A saved scene outlives its connections, so it names an owner only where that decides something.
    label tag = thing->label;
    if (to->writing->purpose == FOR_SAVING && tag.access != ACCESS_OWNER && !tag.transient)
        tag.owner = 0;
    if (thing->kind == CAROM_KIND_BODY) {
        body_item body = body_item_of(world->physics, tag);
        form_write_keys(to, &body_form, &body);
    } else if (thing->kind == CAROM_KIND_JOINT) {
        joint_item joint = joint_item_of(world->physics, tag);
        form_write_keys(to, &joint_form, &joint);
    } else {
        write_soft_keys(world, tag, to);
    }
}

static bool is_drawn_before(const entity_list *all, size_t end, const carom_shape *shape)
{
    for (size_t i = 0; i < end; i++)
        if (all->items[i].drawn == shape)
            return true;
    return false;
}

void write_contents(simulation *world, size_t first, scene_writing *writing, writer *out)
{
    static const char *const lists[] = {
        [CAROM_KIND_BODY] = "bodies", [CAROM_KIND_JOINT] = "joints", [CAROM_KIND_SOFT] = "soft"};
    const entity_list *all = &world->entities.all;
    const carom_shape *last_drawn = NULL;
    writing->named = &world->shared.meshes;
    for (carom_kind kind = CAROM_KIND_BODY; kind <= CAROM_KIND_SOFT; kind++) {
        write_array(write_key(out, lists[kind]));
        for (size_t i = first; i < all->count; i++) {
            const entity *thing = &all->items[i];
            if (thing->kind != kind)
                continue;
            if (thing->drawn && thing->drawn != last_drawn)
                writing->shape_is_known = is_drawn_before(all, first, last_drawn = thing->drawn);
            write_map(out);
            write_entity_keys(world, thing, &(form_writer){out, writing});
            write_end(out);
        }
        write_end(out);
    }
    write_meshes(writing, out);
}
