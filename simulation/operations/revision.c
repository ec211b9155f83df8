#include "simulation/operations/revision.h"

#include <assert.h>
#include <string.h>

#include "protocol/base/suggest.h"
#include "simulation/scene/patch.h"
#include "simulation/state/permission.h"
#include "simulation/state/populate.h"

static bool patches(const Revision *revision, const char *key)
{
    return value_get(revision->patch, key);
}

static bool patches_any(const Revision *revision, const char *const *keys)
{
    while (*keys && !patches(revision, *keys))
        keys++;
    return *keys;
}

// The first key of the patch that is neither of the label nor among the `others`, or NULL.
static const char *physical_key(const Revision *revision, const char *const *others)
{
    for (uint32_t i = 0; i < revision->patch->count; i++) {
        const char *key = revision->patch->members[i].key;
        if (!schema_key_named(&label_schema, key) && word_index(others, key) < 0)
            return key;
    }
    return NULL;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

const Value *revision_describe(Revision *revision, const carom_world *physics, Label label)
{
    label.data = (EncodedValue){0};
    label.color = (Color){0};
    if (revision->entity->kind == CAROM_KIND_BODY) {
        BodyItem body = body_item_of(physics, label);
        return record_as_map(&revision->memory, &body_schema, &body, &revision->bytes);
    }
    if (revision->entity->kind == CAROM_KIND_JOINT) {
        JointItem joint = joint_item_of(physics, label);
        return record_as_map(&revision->memory, &joint_schema, &joint, &revision->bytes);
    }
    return record_as_map(&revision->memory, &label_schema, &label, &revision->bytes);
}

// Drops the key that an error is about, if it is only left over from before. Returns whether it did.
static bool drop_leftover(const Revision *revision, Value *map, const carom_error *error)
{
    bool is_leftover =
        value_get(map, error->path) && !patches(revision, error->path) && strcmp(error->path, "motion") != 0;
    if (is_leftover)
        map_drop(map, error->path);
    return is_leftover;
}

// With a new `kind`, which is a motion or a type, the keys that it cannot have are dropped.
static bool read_merged(Revision *revision, const Application *application, const Schema *schema, Value *map,
                        carom_shape *shape, const char *kind, void *record)
{
    Simulation *simulation = application->simulation;
    carom_error error;
    do {
        SceneReading reading = {&revision->memory, &simulation->library, simulation->limits, .in_operation = true,
                                .patched_shape = shape};
        if (scene_read(&reading, schema, map, record, &error))
            return true;
    } while (kind && patches(revision, kind) && drop_leftover(revision, map, &error));
    *application->error = error;
    return false;
}

static bool is_immovable(carom_motion motion)
{
    return motion == CAROM_MOTION_STATIC || motion == CAROM_MOTION_KINEMATIC;
}

// A fixture is never evicted.
static bool is_fixture(Label label, bool immovable)
{
    return label.access == ACCESS_ADMIN || (label.access == ACCESS_DEFAULT && immovable);
}

static bool check_label(const Revision *revision, const Application *application)
{
    const Label *label = &revision->label, *old = &revision->entity->label;
    Actor sender = rights_of(application);
    for (const char *const *key = WORDS("name", "access", "transient", "controller", "visible_to", "private_data");
         *key; key++)
        if (patches(revision, *key) && sender.role != ROLE_ADMIN && (old->owner != sender.client || old->orphaned))
            return fail(application->error, CAROM_ERROR_FORBIDDEN, *key, "only its owner or an admin may change that");
    if (label->access == ACCESS_ADMIN && sender.role != ROLE_ADMIN)
        return fail(application->error, CAROM_ERROR_FORBIDDEN, "access",
                    "only an admin may give the access \"admin\"; use \"owner\"");
    carom_id named = label->name ? entities_id_of(&application->simulation->entities, label->name) : 0;
    if (named && named != old->id)
        return fail(application->error, CAROM_ERROR_CONFLICT, "name", "\"%s\" is taken; names must be unique",
                    label->name);
    return !patches(revision, "controller") ||
           check_may_name_controller(application->simulation, sender, label->controller, application->error);
}

// What an admin makes a fixture can no longer be evicted, and what a client spawned can again once it is none.
static void take_label(Revision *revision, const Application *application, Label label, bool was_immovable,
                       bool immovable)
{
    const Label *old = &revision->entity->label;
    label.color = old->color;
    bool fixture = is_fixture(label, immovable);
    if (fixture != is_fixture(*old, was_immovable) && application->sender.role == ROLE_ADMIN)
        label.spawned = !fixture && label.owner;
    revision->label = label;
}

static void put_vector(Revision *revision, Value *map, const char *key, carom_vector vector)
{
    map_put(&revision->memory, map, key,
            value_of_reals(&revision->memory, (double[]){vector.x, vector.y, vector.z}, 3));
}

static bool check_body_rights(const Revision *revision, const OperationItem *item, const Application *application)
{
    Actor sender = rights_of(application);
    if (sender.role != ROLE_ADMIN && is_immovable(revision->body.motion) &&
        (item->set.shape || patches(revision, "motion")))
        return fail(application->error, CAROM_ERROR_FORBIDDEN, patches(revision, "motion") ? "motion" : "shape",
                    "only an admin may make or reshape a static or kinematic body");
    return check_may_uproot(application->simulation, sender, revision->label.id, "body", application->error) &&
           (!item->set.shape || place_triangles(application, item->set.shape, 1) ||
            error_within(application->error, "shape"));
}

static bool plan_body(Revision *revision, const OperationItem *item, const Application *application)
{
    carom_body_def present;
    carom_body_definition(application->simulation->physics, revision->label.id, &present);
    Value *map = patch_merge(&revision->memory, &body_schema, revision->before, revision->patch);
    // Each of `mass` and `density` takes the other's place.
    if (patches(revision, "mass") != patches(revision, "density") &&
        value_get(map, patches(revision, "mass") ? "mass" : "density"))
        map_drop(map, patches(revision, "mass") ? "density" : "mass");
    // A new path starts from the new pose.
    const carom_pose *pose = &item->set.pose;
    if (item->given & CAROM_SET_POSITION)
        put_vector(revision, map, "position", pose->position);
    if (item->given & CAROM_SET_ROTATION)
        map_put(&revision->memory, map, "rotation",
                value_of_reals(&revision->memory,
                               (double[]){pose->rotation.x, pose->rotation.y, pose->rotation.z, pose->rotation.w}, 4));
    BodyItem body;
    if (!read_merged(revision, application, &body_schema, map, item->set.shape ? item->set.shape : present.shape,
                     "motion", &body))
        return false;
    take_label(revision, application, body.label, is_immovable(present.motion), is_immovable(body.def.motion));
    revision->body = body.def;
    revision->body.id = present.id;
    revision->body.pose = present.pose;
    revision->body.velocity = present.velocity;
    revision->body.angular_velocity = present.angular_velocity;
    revision->redefines = item->set.shape || physical_key(revision, WORDS("controller", "visible_to", "private_data"));
    return !revision->redefines || check_body_rights(revision, item, application);
}

// Gives the joint's present place in world coordinates wherever the patch gives none, in place of its frames.
static void anchor_anew(Revision *revision, Value *map, const carom_world *physics, const carom_joint_def *present)
{
    carom_vector anchor_a, anchor_b, axis;
    carom_joint_anchors(physics, present->id, &anchor_a, &anchor_b, &axis, NULL);
    map_drop(map, "frame_a");
    map_drop(map, "frame_b");
    if (!patches(revision, "anchor"))
        put_vector(revision, map, "anchor", within_range(anchor_a, POSITION_LIMIT));
    if (!patches(revision, "axis"))
        put_vector(revision, map, "axis", axis);
    if (!patches(revision, "anchor_b") &&
        word_index(WORDS("distance", "pulley"), value_text(value_get(map, "type"))) >= 0)
        put_vector(revision, map, "anchor_b", within_range(anchor_b, POSITION_LIMIT));
}

static bool plan_joint(Revision *revision, const Application *application)
{
    Simulation *simulation = application->simulation;
    carom_joint_def present;
    carom_joint_definition(simulation->physics, revision->label.id, &present);
    Value *map = patch_merge(&revision->memory, &joint_schema, revision->before, revision->patch);
    // A motor that is off is not written, and stays off until it is given a force.
    Value *motor = value_get(map, "motor");
    if (motor && motor->type == VALUE_MAP && !value_get(motor, "max_force"))
        map_put(&revision->memory, motor, "max_force", (Value){VALUE_REAL, .real = 0});
    bool has_frames = patches_any(revision, WORDS("frame_a", "frame_b"));
    bool turns = patches_any(revision, WORDS("axis", "axis_b", "a", "b")) ||
                 (patches(revision, "type") && strcmp(value_text(value_get(map, "type")), "gear") == 0);
    bool is_placed = !has_frames && (turns || patches_any(revision, WORDS("anchor", "anchor_b")));
    if (is_placed)
        anchor_anew(revision, map, simulation->physics, &present);
    if (turns && !patches(revision, "angle"))
        map_drop(map, "angle");
    JointItem joint;
    if (!read_merged(revision, application, &joint_schema, map, NULL, "type", &joint))
        return false;
    take_label(revision, application, joint.label, false, false);
    revision->redefines = physical_key(revision, WORDS(NULL));
    // Whoever may change a joint may drive it. Any more is as good as tying a new one.
    Population population = {FROM_SPAWN, application->sender,
                             physical_key(revision, WORDS("motor", "limits")) ? rights_of(application).role
                                                                              : ROLE_ADMIN};
    if (!populate_place_joint(simulation, &joint, population, &revision->joint, application->error))
        return false;
    revision->joint.id = present.id;
    if (is_placed && !turns) { // only the anchor moves, so the angle's zero stays
        revision->joint.frame_a.rotation = present.frame_a.rotation;
        revision->joint.frame_b.rotation = present.frame_b.rotation;
    }
    return true;
}

static bool plan_soft(Revision *revision, const Application *application)
{
    Label label;
    Value *map = patch_merge(&revision->memory, &label_schema, revision->before, revision->patch);
    if (!read_merged(revision, application, &label_schema, map, NULL, NULL, &label))
        return false;
    take_label(revision, application, label, false, false);
    return true;
}

bool revision_plan(Revision *revision, const OperationItem *item, const Application *application, const Entity *entity)
{
    *revision = (Revision){.entity = entity, .label = entity->label};
    if (!item->set.patch.size && !item->set.shape)
        return true;
    revision->patch = patch_open(&revision->memory, item->set.patch);
    revision->before = revision_describe(revision, application->simulation->physics, entity->label);
    bool planned = entity->kind == CAROM_KIND_BODY    ? plan_body(revision, item, application)
                   : entity->kind == CAROM_KIND_JOINT ? plan_joint(revision, application)
                                                      : plan_soft(revision, application);
    return planned && check_label(revision, application);
}
