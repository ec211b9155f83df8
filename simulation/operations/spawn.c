// The operations `spawn` and `remove`.
#include <assert.h>
#include <inttypes.h>

#include "simulation/operations/operation_table.h"
#include "simulation/scene/footprint.h"
#include "simulation/state/capacity.h"
#include "simulation/state/eviction.h"
#include "simulation/state/notices.h"
#include "simulation/state/permission.h"
#include "simulation/state/populate.h"
#include "simulation/state/removal.h"

static MeshList find_new_meshes(const Simulation *simulation, MeshSet given)
{
    MeshList meshes = {0};
    for (size_t i = 0; i < given.count; i++)
        if (!mesh_list_find(&simulation->library.meshes, given.items[i].name, NULL))
            mesh_list_add(&meshes, given.items[i]);
    return meshes;
}

// About the bytes of the `added` notice, without the triangles, which come once.
static uint64_t estimate_notice(const EntityList *entities)
{
    uint64_t bytes = 0;
    array_each (const Entity, entity, entities)
        bytes += (entity->soft_points ? entity->bytes / TEXT_WEIGHT : BODY_TEXT) +
                 (entity->shape ? entity->shape->text : 0) + entity->label.data.size;
    return bytes;
}

// The triangles that collision may have to test one by one. A convex shape has none.
static double count_concave_triangles(const carom_shape *shape)
{
    const carom_shape_def *def = carom_shape_definition(shape);
    double count = 0;
    for (size_t i = 0; def->type == CAROM_SHAPE_COMPOUND && i < def->part_count; i++)
        count += count_concave_triangles(def->parts[i].shape);
    bool is_exact_mesh = def->type == CAROM_SHAPE_MESH && def->collider == CAROM_COLLIDER_EXACT;
    if (is_exact_mesh || def->type == CAROM_SHAPE_VOXELS || def->type == CAROM_SHAPE_IMPLICIT)
        count += (double)carom_shape_surface(shape).triangle_count;
    return count;
}

// Copies of a shape share its memory, but each has its own contacts. A step cannot be broken off, so one message from a
// player may add only as much of that work as the world's limit on triangles stands for.
bool place_triangles(const Application *application, const carom_shape *shape, double copies)
{
    uint64_t limit = application->simulation->limits.triangles;
    if (!application->placed_triangles)
        return true;
    *application->placed_triangles += copies * count_concave_triangles(shape);
    return *application->placed_triangles <= (double)limit ||
           fail(application->error, CAROM_ERROR_LIMIT, "",
                "places %.0f triangles, counting each copy, over the limit of %" PRIu64 " a message (--max-triangles)",
                *application->placed_triangles, limit);
}

static bool check_placed_triangles(const Fragment *fragment, const Application *application)
{
    for (size_t i = 0; i < fragment->body_count; i++)
        if (!place_triangles(application, fragment->bodies[i].def.shape, body_copies(&fragment->bodies[i])))
            return error_within(application->error, "bodies[%zu]", i);
    return true;
}

static bool check_owned(const EntityList *entities, const Application *application)
{
    const Simulation *simulation = application->simulation;
    uint32_t limit = simulation->origin.item.players.max_owned;
    const Account *account = entities_account(&simulation->entities, application->sender.client);
    uint64_t owned = (uint64_t)(account ? account->count : 0) + entities->count;
    return !limit || owned <= limit || rights_of(application).role == ROLE_ADMIN ||
           fail(application->error, CAROM_ERROR_LIMIT, "",
                "would give this player %" PRIu64 " things, over the limit of %u (players.max_owned)", owned, limit);
}

static void commit_spawn(const Arrival *arrival, Population population, const Eviction *eviction,
                         Application *application)
{
    Simulation *simulation = application->simulation;
    carom_id first = carom_world_definition(simulation->physics).next_id;
    if (!populate(simulation, arrival->fragment, population, application->error)) {
        assert(application->error->code == CAROM_ERROR_MEMORY); // the rehearsal met every other fault
        heap_exhausted();
    }
    eviction_apply(simulation, eviction, application->outcome);
    notice_added(simulation, first, arrival->meshes, application->outcome);
    application->outcome->output += estimate_notice(arrival->entities);
    write_array(write_key(application->reply, "ids"));
    for (carom_id id = first, end = carom_world_definition(simulation->physics).next_id; id < end; id++)
        write_integer(application->reply, id);
    write_end(application->reply);
}

// Everything that can refuse a spawn comes before its first change, so it needs no snapshot to undo.
static bool apply_spawn(const OperationItem *item, Application *application)
{
    Simulation *simulation = application->simulation;
    const Fragment *fragment = &item->spawn;
    Population population = {FROM_SPAWN, application->sender, rights_of(application).role};
    EntityList entities = {0};
    MeshList meshes = find_new_meshes(simulation, fragment->meshes);
    Arrival arrival = {application->sender, application->replayed, fragment, &entities, &meshes};
    Eviction eviction = {0};
    carom_world *trial = NULL;
    bool accepted =
        check_counts(simulation, fragment, true, application->error) && check_placed_triangles(fragment, application) &&
        populate_rehearse(simulation, fragment, population, &entities, &trial, application->error) &&
        check_owned(&entities, application) &&
        eviction_plan(simulation, &arrival, &eviction, application->outcome, application->error) &&
        (!application->crowding ||
         check_crowding(application->crowding, simulation->physics, trial, &entities, application->error)) &&
        claim_size(application, eviction.growth, resource_key(RESOURCE_BYTES, fragment));
    carom_world_destroy(trial);
    if (accepted)
        commit_spawn(&arrival, population, &eviction, application);
    eviction_free(&eviction);
    entity_list_free(&entities);
    mesh_list_free(&meshes);
    return accepted;
}

const OperationType spawn_operation = {
    {"spawn", "Adds meshes, bodies, joints and soft bodies.", KEYS(FRAGMENT_KEYS(OPERATION_AT(spawn)))},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_spawn,
};

static bool apply_remove(const OperationItem *item, Application *application)
{
    carom_id id = 0;
    if (!resolve_subject(item, application, &id) ||
        (reference_is_given(item->body) &&
         !check_may_uproot(application->simulation, rights_of(application), id, "body", application->error)))
        return false;
    remove_things(application->simulation, &(IdList){&id, 1, 1}, application->outcome);
    return true;
}

const OperationType remove_operation = {
    {"remove", "Removes a body, a joint or a soft body.", KEYS(BODY_KEY, JOINT_KEY, SOFT_KEY)},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_remove,
    .check = check_one_subject,
};
