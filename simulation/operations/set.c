// The operation `set`. The keys that programs set in every tick are its own. All others are a patch of the thing's
// definition, which revision.c works out.
#include <assert.h>
#include <string.h>

#include "protocol/base/suggest.h"
#include "simulation/operations/revision.h"
#include "simulation/scene/footprint.h"
#include "simulation/scene/patch.h"
#include "simulation/scene/shape_schema.h"
#include "simulation/scene/writing.h"
#include "simulation/state/capacity.h"
#include "simulation/state/notices.h"
#include "simulation/state/permission.h"
#include "simulation/state/removal.h"

enum {
    POSE = CAROM_SET_POSITION | CAROM_SET_ROTATION,
    IN_FRAMES = POSE | CAROM_SET_VELOCITY | CAROM_SET_ANGULAR_VELOCITY,
    IN_PHYSICS = GIVEN_COLOR - 1,
};

// A patch costs a unit of work for this many bytes that it writes and reads.
enum { PATCH_BYTES_PER_UNIT = 128 };

#define AT(member) OPERATION_AT(set.member)

// The keys that set something come first, and key i has bit i of OperationItem.given.
static const SchemaKey set_keys[] = {
    POSE_KEYS(AT(pose), .no_default = true),
    {"velocity", &real_key, AT(velocity), "Of the centre of mass, in m/s.", VECTOR(SPEED_LIMIT), .no_default = true},
    {"angular_velocity", &real_key, AT(angular_velocity), "About world axes, in rad/s.", VECTOR(SPEED_LIMIT),
     .no_default = true},
    {"walk", &real_key, AT(walk), "The velocity [vx, vz] that a walker tries for.", .count = 2,
     RANGE(-WALK_LIMIT, WALK_LIMIT), .no_default = true},
    {"force", &real_key, AT(force), "A lasting force, in N.", VECTOR(FORCE_LIMIT), .no_default = true},
    {"torque", &real_key, AT(torque), "A lasting torque, in N·m.", VECTOR(FORCE_LIMIT), .no_default = true},
    {"color", &color_key, AT(color), .help = "As \"#rrggbb\"."},
    {"data", &data_key, AT(data), .help = "Any small value; null removes it."},
    {"shape", &shape_key, AT(shape), .help = "A body's new shape."},
    {"connected", &boolean_key, AT(connected),
     .help = "A new pose or velocity takes along all that is jointed to the body."},
    BODY_KEY,
    JOINT_KEY,
    SOFT_KEY,
    PATCHES(body_schema),
    PATCHES(joint_schema),
    {0},
};

static const char *const of_bodies[] = {"position", "rotation", "velocity", "angular_velocity", "walk",
                                        "force",    "torque",   "shape",    "connected",        NULL};
static const char *const not_patched[] = {
    "position", "rotation", "velocity", "angular_velocity", "walk", "force", "torque", "shape", "color", "data", NULL};

static bool is_fixed(const char *name)
{
    const SchemaKey *key = NULL;
    for (size_t i = 0; (key = schema_key_at(&body_schema, 0, i)); i++)
        if (strcmp(key->name, name) == 0)
            return key->is_fixed;
    return false;
}

static bool check_set(SchemaReader *in, Value *map, OperationItem *item)
{
    if (!check_one_subject(in, map, item))
        return false;
    const Schema *schema = value_get(map, "body")    ? &body_schema
                           : value_get(map, "joint") ? &joint_schema
                                                     : &label_schema;
    for (uint32_t i = 0; i < map->count; i++) {
        const char *key = map->members[i].key;
        if (is_fixed(key))
            return fail(in->error, CAROM_ERROR_INVALID, key, "cannot be set");
        if (schema_has_key(schema, key))
            continue;
        bool of_body = word_index(of_bodies, key) >= 0 || schema_has_key(&body_schema, key);
        if (of_body ? schema != &body_schema : schema_has_key(&joint_schema, key))
            return fail(in->error, CAROM_ERROR_INVALID, key, "can be set only with \"%s\"", of_body ? "body" : "joint");
    }
    return patch_read(in, schema, map, not_patched, &item->set.patch);
}

// The caller frees them.
static IdList moved_bodies(const OperationItem *item, const Application *application, carom_id id)
{
    carom_world *physics = application->simulation->physics;
    IdList ids = {0};
    array_push(&ids, id);
    if (!item->set.connected)
        return ids;
    size_t count = 0;
    if (carom_body_connected(physics, id, NULL, 0, &count, NULL) != CAROM_OK)
        heap_exhausted();
    array_resize(&ids, count);
    if (carom_body_connected(physics, id, ids.items, count, &count, NULL) != CAROM_OK)
        heap_exhausted();
    application->outcome->work += count - 1;
    return ids;
}

static bool check_may_move(const OperationItem *item, const Application *application, const IdList *moved)
{
    const Simulation *simulation = application->simulation;
    Actor sender = rights_of(application);
    for (size_t i = 0; i < moved->count; i++) {
        const char *key = i ? "connected" : "body";
        if ((i && !check_may_change(simulation, sender, moved->items[i], key, application->error)) ||
            (item->given & POSE && !check_may_uproot(simulation, sender, moved->items[i], key, application->error)))
            return false;
    }
    return true;
}

// The keys' ranges lie within the core's, so the core accepts whatever passes this.
static bool check_own_keys(const OperationItem *item, const Application *application, const Revision *revision,
                           const IdList *moved)
{
    if (item->given & CAROM_SET_WALK) {
        carom_body_def def = revision->body;
        if (!revision->redefines)
            carom_body_definition(application->simulation->physics, moved->items[0], &def);
        if (def.motion != CAROM_MOTION_WALKER)
            return fail(application->error, CAROM_ERROR_INVALID, "walk", "can be set only on a walker");
    }
    return check_may_move(item, application, moved) &&
           (!(item->given & CAROM_SET_POSITION) ||
            check_in_bounds(application->simulation, item->set.pose.position, "position", application->error));
}

static bool set_cannot_fail(const OperationItem *item, const Application *application)
{
    carom_id id = 0;
    return !item->set.patch.size && !item->set.shape && !item->set.connected && item->set.data.size <= FREE_TEXT &&
           is_within(item->set.velocity, SAFE_SPEED) && resolve_subject(item, application, &id) &&
           check_own_keys(item, application, &(Revision){0}, &(IdList){&id, 1, 1});
}

// The entity as it will be. An equal shape that the world has already takes the new one's place.
static Entity revised_entity(const OperationItem *item, Simulation *simulation, Revision *revision)
{
    const Entity *entity = revision->entity;
    AssetSource source = tally_asset_source(&simulation->entities.tally);
    SharedAsset *data = item->given & GIVEN_DATA ? asset_of_data(source, item->set.data) : asset_retain(entity->data);
    SharedAsset *shape = item->set.shape ? asset_of_shape(source, item->set.shape) : asset_retain(entity->shape);
    if (item->set.shape && shape)
        revision->body.shape = shape->shape;
    Entity revised = revision->redefines && entity->kind == CAROM_KIND_BODY
                         ? entity_of_body(simulation->physics, revision->label, &revision->body, shape, data)
                         : entity_create(simulation->physics, revision->label, shape, data);
    asset_release(data);
    asset_release(shape);
    return revised;
}

// A set evicts nothing. What a thing takes counts against its owner, so a player may enlarge only their own, apart from
// its data. Data of up to FREE_TEXT bytes is part of a thing's fixed footprint, so a full world still takes it.
static bool check_fits(const OperationItem *item, const Application *application, const Entity *entity,
                       const Entity *revised)
{
    static const Resource resources[] = {RESOURCE_TRIANGLES, RESOURCE_REPEATS, RESOURCE_BYTES};
    Simulation *simulation = application->simulation;
    Tally *tally = &simulation->entities.tally;
    uint64_t before[RESOURCE_COUNT], after[RESOURCE_COUNT];
    for (size_t i = 0; i < count_of(resources); i++)
        before[resources[i]] = resource_usage(simulation, resources[i]);
    tally_add(tally, revised);
    tally_remove(tally, entity);
    for (size_t i = 0; i < count_of(resources); i++)
        after[resources[i]] = resource_usage(simulation, resources[i]);
    tally_add(tally, entity);
    tally_remove(tally, revised);

    const char *key = item->set.shape ? "shape" : item->given & GIVEN_DATA ? "data" : kind_key(entity->kind);
    Actor sender = rights_of(application);
    bool grows = revised->bytes > entity->bytes || (revised->shape && revised->shape != entity->shape);
    if (grows && sender.role != ROLE_ADMIN && (entity->label.owner != sender.client || entity->label.orphaned))
        return fail(application->error, CAROM_ERROR_FORBIDDEN, key,
                    "only its owner or an admin may make it take more memory");
    for (size_t i = 0; i < count_of(resources); i++) {
        Resource resource = resources[i];
        if (after[resource] > before[resource] && after[resource] > resource_limit(simulation, resource))
            return fail_over_limit(simulation, resource, after[resource], key, application->error);
    }
    return after[RESOURCE_BYTES] <= before[RESOURCE_BYTES] ||
           claim_size(application, after[RESOURCE_BYTES] - before[RESOURCE_BYTES], key);
}

// Only the core's check of the new definition can refuse it, and that comes before any change.
static bool redefine(const Revision *revision, Application *application)
{
    Simulation *simulation = application->simulation;
    carom_id id = revision->label.id;
    bool is_body = revision->entity->kind == CAROM_KIND_BODY;
    carom_status status = is_body ? carom_body_redefine(simulation->physics, &revision->body, application->error)
                                  : carom_joint_redefine(simulation->physics, &revision->joint, application->error);
    if (status == CAROM_ERROR_MEMORY)
        heap_exhausted();
    if (status != CAROM_OK || !is_body)
        return status == CAROM_OK;
    size_t attached = 0;
    carom_body_attachments(simulation->physics, id, NULL, 0, &attached, NULL);
    application->outcome->work += attached;
    bool can_be_held = revision->body.motion == CAROM_MOTION_DYNAMIC || revision->body.motion == CAROM_MOTION_WALKER;
    for (size_t i = simulation->holds.count; !can_be_held && i-- > 0;)
        if (simulation->holds.items[i].id == id)
            release_hold(simulation, simulation->holds.items[i].client);
    return true;
}

// Older snapshots keep alive what the thing no longer uses.
static void replace_entity(Simulation *simulation, Entity *entity, Entity revised, bool redefined)
{
    Entity old = *entity;
    simulation->released_bytes += old.data && old.data != revised.data ? old.data->data.size : 0;
    simulation->released_bytes += old.label.private_data.size;
    if (redefined && old.kind == CAROM_KIND_BODY)
        simulation->released_bytes += old.bytes - BODY_BYTES +
                                      (old.shape == revised.shape ? 0
                                       : old.shape                ? old.shape->bytes
                                                                  : PRIMITIVE_MEMORY);
    entities_replace(&simulation->entities, entity, revised);
}

static void set_own_keys(const OperationItem *item, Application *application, const IdList *moved)
{
    carom_body_def values = {.pose = item->set.pose,
                             .velocity = item->set.velocity,
                             .angular_velocity = item->set.angular_velocity,
                             .walk = {item->set.walk[0], item->set.walk[1]},
                             .force = item->set.force,
                             .torque = item->set.torque};
    uint32_t fields = (item->given & IN_PHYSICS) | (item->set.connected ? CAROM_SET_CONNECTED : 0);
    if (carom_body_set(application->simulation->physics, moved->items[0], fields, &values, application->error) !=
        CAROM_OK) {
        assert(application->error->code == CAROM_ERROR_MEMORY);
        heap_exhausted();
    }
    for (size_t i = 0; item->given & POSE && !application->outcome->silent && i < moved->count; i++)
        array_push(&application->outcome->teleported, moved->items[i]);
}

static void write_shape_change(Simulation *simulation, const Entity *entity, const carom_body_def *def, Writer *out)
{
    SceneWriting writing = {.purpose = FOR_VIEWERS, .named = &simulation->library.meshes};
    shape_key.write(&(SchemaWriter){write_key(out, "shape"), .writing = &writing}, NULL, &def->shape);
    if (entity->shape && entity->shape->has_triangles)
        write_meshes(&writing, out);
    scene_writing_free(&writing);
}

static bool is_private_key(const char *key)
{
    return strcmp(key, "private_data") == 0;
}

// Writes the keys that differ or were given, and null for those that have gone. `type` is the message's own.
static void write_differences(const Revision *revision, const Value *after, uint32_t own, Writer *out)
{
    for (uint32_t i = 0; i < after->count; i++) {
        const Member *member = &after->members[i];
        int bit = word_index(not_patched, member->key);
        bool is_left_out = (bit >= 0 && (own | IN_FRAMES) & 1U << bit) || strcmp(member->key, "shape") == 0 ||
                           is_private_key(member->key);
        if (!is_left_out && (value_get(revision->patch, member->key) ||
                             !values_equal(&member->content, value_get(revision->before, member->key))))
            write_value(write_key(out, strcmp(member->key, "type") ? member->key : "joint_type"), &member->content);
    }
    for (uint32_t i = 0; i < revision->before->count; i++) {
        const char *key = revision->before->members[i].key;
        int bit = word_index(not_patched, key);
        if (!value_get(after, key) && !is_private_key(key) && !(bit >= 0 && (own | IN_FRAMES) & 1U << bit))
            write_null(write_key(out, key));
    }
}

// Frames leave static bodies out, so the pose of one goes into the notice.
static void notify_changes(const OperationItem *given, Application *application, Revision *revision,
                           const Entity *entity)
{
    Simulation *simulation = application->simulation;
    OperationItem item = *given;
    uint32_t own = item.given & (IN_PHYSICS | GIVEN_COLOR | GIVEN_DATA) & ~(uint32_t)IN_FRAMES;
    carom_body_def def = {0};
    bool has_new_motion = value_get(revision->patch, "motion");
    if (entity->kind == CAROM_KIND_BODY && (item.given & POSE || item.set.shape || has_new_motion))
        carom_body_definition(simulation->physics, entity->label.id, &def);
    item.set.pose = def.pose;
    own |= def.motion != CAROM_MOTION_STATIC ? 0 : has_new_motion ? POSE : item.given & POSE;
    const Value *patch = revision->patch;
    bool is_all_private = !item.set.shape && value_get(patch, "private_data") && patch->count == 1;
    if (!own && (!revision->before || is_all_private))
        return;
    Writer out;
    notice_begin(simulation, NOTICE_CHANGED, &out);
    carom_id id = entity->label.id;
    write_integer(write_key(&out, "id"), id);
    for (unsigned i = 0; 1U << i <= GIVEN_DATA; i++) {
        const SchemaKey *key = &set_keys[i];
        if (own & 1U << i)
            key->type->write(&(SchemaWriter){.out = write_key(&out, key->name)}, key,
                             (const char *)&item + key->offset);
    }
    if (revision->before)
        write_differences(revision, revision_describe(revision, simulation->physics, entity->label), own, &out);
    if (item.set.shape)
        write_shape_change(simulation, entity, &def, &out);
    application->outcome->output += BODY_TEXT + out.bytes.count;
    Notice *notice = notice_end(NOTICE_CHANGED, &(IdList){&id, 1, 1}, &out, application->outcome);
    if (!notice)
        return;
    notice->changes_sight = value_get(patch, "visible_to") || value_get(patch, "controller");
    notice->changes_needs = item.set.shape || value_get(patch, "a") || value_get(patch, "b");
}

// Private data has a notice of its own, which a new controller needs too.
static void notify_private_data(Application *application, const Value *patch, const Label *label)
{
    application->outcome->tells_secrets |= is_secret(label);
    if (!value_get(patch, "private_data") && !(value_get(patch, "controller") && label->private_data.size))
        return;
    Writer out;
    carom_id id = label->id;
    notice_begin(application->simulation, NOTICE_CHANGED, &out);
    write_integer(write_key(&out, "id"), id);
    data_key.write(&(SchemaWriter){.out = write_key(&out, "private_data")}, NULL, &label->private_data);
    application->outcome->output += BODY_TEXT + out.bytes.count;
    Notice *notice = notice_end(NOTICE_CHANGED, &(IdList){&id, 1, 1}, &out, application->outcome);
    if (notice)
        notice->is_private = true;
}

// The end of a joint on the world has moved with its body, and viewers draw it.
static void notify_world_anchors(Application *application, const IdList *moved)
{
    Simulation *simulation = application->simulation;
    array_each (const carom_id, body, moved) {
        IdList attachments = attachments_of(simulation, *body);
        array_each (carom_id, id, &attachments) {
            carom_joint_def def;
            if (carom_joint_definition(simulation->physics, *id, &def) != CAROM_OK || def.b)
                continue;
            Writer out;
            notice_begin(simulation, NOTICE_CHANGED, &out);
            write_integer(write_key(&out, "id"), *id);
            schema_write(&(SchemaWriter){.out = write_key(&out, "frame_b")}, &pose_schema, &def.frame_b);
            application->outcome->output += BODY_TEXT;
            notice_end(NOTICE_CHANGED, &(IdList){id, 1, 1}, &out, application->outcome);
        }
        array_free(&attachments);
    }
}

// Everything that can refuse it comes before its first change.
static bool commit_revision(const OperationItem *item, Application *application, Revision *revision, Entity *entity)
{
    if (!revision->before && !(item->given & GIVEN_DATA))
        return true;
    Entity revised = revised_entity(item, application->simulation, revision);
    if (!check_fits(item, application, entity, &revised) || (revision->redefines && !redefine(revision, application))) {
        entity_release(&revised);
        return false;
    }
    replace_entity(application->simulation, entity, revised, revision->redefines);
    return true;
}

static bool apply_set(const OperationItem *item, Application *application)
{
    carom_id id = 0;
    if (!resolve_subject(item, application, &id))
        return false;
    Entity *entity = entities_find(&application->simulation->entities, id);
    IdList moved = moved_bodies(item, application, id);
    Revision revision;
    bool applied = revision_plan(&revision, item, application, entity) &&
                   check_own_keys(item, application, &revision, &moved) &&
                   commit_revision(item, application, &revision, entity);
    if (applied && item->given & GIVEN_COLOR)
        entity->label.color = item->set.color;
    if (applied && item->given & IN_PHYSICS)
        set_own_keys(item, application, &moved);
    if (applied) {
        notify_changes(item, application, &revision, entity);
        notify_private_data(application, revision.patch, &entity->label);
    }
    if (applied && item->set.connected && item->given & POSE)
        notify_world_anchors(application, &moved);
    application->outcome->work += revision.bytes / PATCH_BYTES_PER_UNIT;
    arena_free(&revision.memory);
    array_free(&moved);
    return applied;
}

const OperationType set_operation = {
    {"set", "Changes a body, a joint or a soft body.", set_keys},
    ROLE_PLAY,
    .changes_world = true,
    .apply = apply_set,
    .cannot_fail = set_cannot_fail,
    .check = check_set,
};
