// Taking things out of a world, and waking what they held up.
#include "base/error.h"
#include "world/soft.h"

void forget_id(carom_world *world, carom_id id, bool announce)
{
    directory_remove(&world->ids, id);
    if (announce)
        add_event(world, (carom_event){.type = CAROM_EVENT_REMOVED, .a = id});
}

static void remove_joint(carom_world *world, uint32_t index, bool announce)
{
    joint gone = world->joints.links.items[index];
    wake_body(world, gone.a);
    wake_body(world, gone.b);
    forget_id(world, gone.id, announce);
    joints_remove(&world->joints, &world->bodies, index);
    review_joined(world, gone.a, gone.b);
}

void remove_body(carom_world *world, uint32_t body, bool announce)
{
    drop_pins(world, body, announce);
    // Awake, it is in no ring of sleepers.
    wake_body(world, body);
    wake_neighbours(world, body);
    const body_links *links = &world->bodies.links.items[body];
    while (links->first_contact != NONE)
        remove_contact(world, links->first_contact / 2);
    while (links->first_joint != NONE)
        remove_joint(world, links->first_joint / 2, announce);
    drop_grabs(world, body);
    forget_id(world, body_id(world, body), announce);
    broad_phase_remove(&world->broad, &world->bodies, body);
    bitset_remove(&world->changed, body);
    bodies_free_slot(&world->bodies, body);
}

void break_joints(carom_world *world)
{
    bitset_each (index, &world->joints.awake) {
        const joint *link = &world->joints.links.items[index];
        if (link->flags & JOINT_BREAKABLE &&
            vec3_length(link->impulse) * world->settings.rate > world->joints.settings.items[index].break_force) {
            add_event(world, (carom_event){.type = CAROM_EVENT_BREAK, .a = link->id});
            remove_joint(world, index, true);
        }
    }
}

typedef struct {
    carom_world *world;
    directory_entry entry;
} removal;

static carom_status remove_entry(void *context)
{
    const removal *request = context;
    if (request->entry.kind == CAROM_KIND_BODY)
        remove_body(request->world, request->entry.slot, false);
    else if (request->entry.kind == CAROM_KIND_JOINT)
        remove_joint(request->world, request->entry.slot, false);
    else if (request->entry.kind == CAROM_KIND_SOFT)
        remove_soft(request->world, request->entry.id, false);
    return CAROM_OK;
}

carom_status carom_world_remove(carom_world *world, carom_id id)
{
    const directory_entry *entry = directory_entry_of(&world->ids, id);
    return entry ? guarded(remove_entry, &(removal){world, *entry}, NULL) : CAROM_ERROR_NOT_FOUND;
}
