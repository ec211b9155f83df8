// The operation `get`.
#include "base/sort.h"
#include "carom/query.h"
#include "carom/vehicle.h"
#include "simulation/operations/operation_table.h"
#include "simulation/state/describe.h"

// What it costs to list a contact or a joint, as a carom_work_budget counts it.
enum { WORK_PER_LISTED_ITEM = 100 };

static void write_wheels(Writer *out, const Sight *sight, carom_id id)
{
    const carom_world *physics = sight->simulation->physics;
    carom_wheel_state wheels[CAROM_MAX_WHEELS];
    size_t count;
    if (carom_body_wheels(physics, id, wheels, CAROM_MAX_WHEELS, &count, NULL) != CAROM_OK || count == 0)
        return;
    write_array(write_key(out, "wheels"));
    for (const carom_wheel_state *wheel = wheels; wheel < wheels + count; wheel++) {
        write_map(out);
        if (carom_world_kind(physics, wheel->ground) != CAROM_KIND_NONE && sight_sees(sight, wheel->ground))
            write_integer(write_key(out, "ground"), wheel->ground);
        write_real(write_key(out, "compression"), wheel->compression);
        write_real(write_key(out, "steer"), wheel->steer);
        write_real(write_key(out, "angle"), wheel->angle);
        write_real(write_key(out, "spin"), wheel->spin);
        write_real(write_key(out, "load"), wheel->load);
        write_real(write_key(out, "slip"), wheel->slip);
        write_end(out);
    }
    write_end(out);
}

// A floor may touch every body of a world, so these lists draw on the work that a message's queries share.
static bool charge_listing(const Application *application, size_t count, const char *key)
{
    carom_work_budget *budget = application->query_budget;
    return !budget || (budget->spent += WORK_PER_LISTED_ITEM * count) <= budget->allowed ||
           fail(application->error, CAROM_ERROR_LIMIT, key, "are more than the queries of one message may list");
}

static bool write_contacts(const Application *application, const Sight *sight, carom_id id)
{
    const carom_world *physics = application->simulation->physics;
    size_t count;
    if (carom_body_contacts(physics, id, NULL, 0, &count, NULL) != CAROM_OK)
        heap_exhausted();
    if (!charge_listing(application, count, "contacts"))
        return false;
    carom_contact *contacts = heap_new(carom_contact, count);
    if (carom_body_contacts(physics, id, contacts, count, &count, NULL) != CAROM_OK)
        heap_exhausted();
    Writer *out = application->reply;
    write_array(write_key(out, "contacts"));
    for (size_t i = 0; i < count; i++) {
        if (!sight_sees(sight, contacts[i].body))
            continue;
        write_map(out);
        write_integer(write_key(out, "body"), contacts[i].body);
        if (contacts[i].sensor) {
            write_boolean(write_key(out, "sensor"), true);
        } else {
            write_vector(write_key(out, "point"), contacts[i].point);
            write_vector(write_key(out, "normal"), contacts[i].normal);
            write_real(write_key(out, "depth"), contacts[i].depth);
            write_vector(write_key(out, "force"), contacts[i].force);
        }
        write_end(out);
    }
    write_end(out);
    free(contacts);
    return true;
}

static bool write_attachments(const Application *application, const Sight *sight, carom_id id)
{
    const carom_world *physics = application->simulation->physics;
    size_t count;
    carom_body_attachments(physics, id, NULL, 0, &count, NULL);
    if (!charge_listing(application, count, "joints"))
        return false;
    carom_id *ids = heap_new(carom_id, count);
    carom_body_attachments(physics, id, ids, count, &count, NULL);
    KeyArray sorted = {0};
    for (size_t i = 0; i < count; i++)
        array_push(&sorted, ids[i]);
    sort_keys(sorted.items, sorted.count);
    for (carom_kind kind = CAROM_KIND_JOINT; kind <= CAROM_KIND_SOFT; kind++) {
        count = 0;
        array_each (const uint64_t, each, &sorted)
            if (carom_world_kind(physics, (carom_id)*each) == kind && sight_sees(sight, (carom_id)*each))
                ids[count++] = (carom_id)*each;
        write_ids(write_key(application->reply, kind == CAROM_KIND_JOINT ? "joints" : "soft"), ids, count);
    }
    array_free(&sorted);
    free(ids);
    return true;
}

static bool apply_get(const OperationItem *item, Application *application)
{
    carom_id id = 0;
    if (!resolve_subject(item, application, &id))
        return false;
    Simulation *simulation = application->simulation;
    const Entity *entity = entities_find(&simulation->entities, id);
    Sight sight = sight_of(simulation, rights_of(application));
    SceneWriting writing = {.purpose = FOR_REPLYING, .sight = &sight, .named = &simulation->library.meshes};
    write_map(write_key(application->reply, kind_key(entity->kind)));
    write_entity_keys(simulation, entity, &(SchemaWriter){application->reply, &writing, item->get.defaults});
    scene_writing_free(&writing);

    carom_body_def def;
    carom_body_state state;
    if (carom_body_get(simulation->physics, id, &state) == CAROM_OK) {
        carom_body_definition(simulation->physics, id, &def);
        if (def.mass == 0)
            write_real(write_key(application->reply, "mass"), state.mass);
        write_boolean(write_key(application->reply, "asleep"), state.asleep);
        if (def.motion == CAROM_MOTION_WALKER)
            write_boolean(write_key(application->reply, "grounded"), state.grounded);
        write_wheels(application->reply, &sight, id);
    }
    carom_joint_state joint;
    if (carom_joint_get(simulation->physics, id, &joint, NULL) == CAROM_OK) {
        write_vector(write_key(application->reply, "force"), joint.force);
        write_vector(write_key(application->reply, "torque"), joint.torque);
        write_real(write_key(application->reply, "position"), joint.position);
        write_real(write_key(application->reply, "speed"), joint.speed);
    }
    if ((item->get.contacts && !write_contacts(application, &sight, id)) ||
        (item->get.joints && !write_attachments(application, &sight, id)))
        return false;
    write_end(application->reply);
    return true;
}

static bool check_get(SchemaReader *in, Value *map, OperationItem *item)
{
    if (!check_one_subject(in, map, item))
        return false;
    return reference_is_given(item->body) || !(item->get.contacts || item->get.joints) ||
           fail(in->error, CAROM_ERROR_INVALID, item->get.contacts ? "contacts" : "joints", "is only for a `body`");
}

const OperationType get_operation = {
    {"get", "Describes a body, a joint or a soft body as it stands.",
     KEYS(BODY_KEY, JOINT_KEY, SOFT_KEY,
          {"contacts", &boolean_key, OPERATION_AT(get.contacts), .help = "Also lists what touches the body."},
          {"joints", &boolean_key, OPERATION_AT(get.joints), .help = "Also lists the joints and soft bodies on it."},
          {"defaults", &boolean_key, OPERATION_AT(get.defaults),
           .help = "Also gives numbers and switches at their defaults."})},
    ROLE_VIEW,
    .apply = apply_get,
    .check = check_get,
};
