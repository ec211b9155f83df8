// Taking things out of a world, and waking what they held up.
#include "base/error.h"
#include "world/soft.h"

void forget_id(carom_world *world, carom_id id, bool announce)
{
    user_data_forget(&world->user_data, id, announce);
    id_map_remove(&world->ids, id);
    if (announce)
        add_event(&world->events, (carom_event){.type = CAROM_EVENT_REMOVED, .a = id});
}

static void remove_joint(carom_world *world, uint32_t index, bool announce)
{
    Joint gone = world->joints.records.items[index];
    wake_body(&world->graph, gone.a);
    wake_body(&world->graph, gone.b);
    forget_id(world, gone.id, announce);
    joints_remove(&world->joints, &world->bodies, index);
    review_joined(&world->graph, gone.a, gone.b);
}

void remove_body(carom_world *world, uint32_t body, bool announce)
{
    drop_pins(world, body, announce);
    // Awake, it is in no ring of sleepers.
    wake_body(&world->graph, body);
    wake_neighbours(&world->graph, body);
    const BodyAdjacency *adjacency = &world->bodies.adjacency.items[body];
    while (adjacency->first_contact != NONE)
        remove_contact(world, adjacency->first_contact / 2);
    while (adjacency->first_joint != NONE)
        remove_joint(world, adjacency->first_joint / 2, announce);
    drop_grabs(&world->grabs, &world->bodies, body);
    remove_wheels(&world->vehicles.wheels, body);
    forget_id(world, body_id(&world->bodies, body), announce);
    broad_phase_remove(&world->broad_phase, &world->bodies, body);
    bodies_free_slot(&world->bodies, body);
}

static bool exceeds(Vec3 load, double strength)
{
    return strength > 0 && vec3_length(load) > strength;
}

void break_joints(carom_world *world)
{
    bitset_each (index, &world->joints.awake) {
        const Joint *joint = &world->joints.records.items[index];
        const JointSettings *settings = &world->joints.settings.items[index];
        if (joint->layout.is_breakable &&
            (exceeds(joint->force, settings->break_force) || exceeds(joint->torque, settings->break_torque))) {
            add_event(&world->events, (carom_event){.type = CAROM_EVENT_BREAK, .a = joint->id});
            remove_joint(world, index, true);
        }
    }
}

typedef struct {
    carom_world *world;
    IdMapEntry entry;
} Removal;

static carom_status remove_entry(void *context)
{
    const Removal *request = context;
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
    const IdMapEntry *entry = id_map_entry_of(&world->ids, id);
    return entry ? guarded(remove_entry, &(Removal){world, *entry}, NULL) : CAROM_ERROR_NOT_FOUND;
}
