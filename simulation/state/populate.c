#include "simulation/state/populate.h"

#include <stdio.h>
#include <string.h>

#include "simulation/scene/shape_schema.h"
#include "simulation/state/resolve.h"

typedef struct {
    Simulation *world;
    Population how;
    carom_error *error;
} Builder;

static bool add_meshes(const Builder *builder, MeshSet given)
{
    if (!given.count)
        return true;
    Library *library = &builder->world->library;
    for (size_t i = 0; i < given.count; i++) {
        const NamedMesh *other = mesh_list_find(&library->meshes, given.items[i].name, NULL);
        if (other && strcmp(other->content.text, given.items[i].content.text) != 0) {
            fail(builder->error, CAROM_ERROR_CONFLICT, other->name, "another mesh has this name; choose a new one");
            return error_within(builder->error, "meshes");
        }
    }
    MeshList meshes = {0};
    mesh_list_include_all(&meshes, &library->meshes);
    for (size_t i = 0; i < given.count; i++)
        mesh_list_include(&meshes, &given.items[i]);
    library_set_meshes(library, meshes);
    return true;
}

// Checks a label, and fills in what follows from who brings it.
static bool settle_label(const Builder *builder, Label *label, bool admins_only)
{
    const Simulation *simulation = builder->world;
    Actor sender = builder->how.sender;
    if (label->name && entities_id_of(&simulation->entities, label->name))
        return fail(builder->error, CAROM_ERROR_CONFLICT, "name", "\"%s\" is taken; names must be unique", label->name);
    if (builder->how.source != FROM_SPAWN) {
        label->owner = builder->how.source == FROM_CHECKPOINT ? label->owner : 0;
        return !label->id || carom_world_kind(simulation->physics, label->id) == CAROM_KIND_NONE ||
               fail(builder->error, CAROM_ERROR_CONFLICT, "id", "%u is taken; ids must be unique", label->id);
    }
    if (label->id || label->owner || label->spawned) {
        const char *key = label->owner ? "owner" : "spawned";
        return fail(builder->error, CAROM_ERROR_INVALID, label->id ? "id" : key,
                    "is for saved scenes; in a spawn, leave it out");
    }
    if (admins_only && sender.role != ROLE_ADMIN)
        return fail(builder->error, CAROM_ERROR_FORBIDDEN, "motion",
                    "only an admin may spawn a static or kinematic body");
    bool fixture = label->access == ACCESS_ADMIN || (label->access == ACCESS_DEFAULT && admins_only);
    label->owner = sender.client;
    label->spawned = !fixture || sender.role != ROLE_ADMIN;
    return true;
}

static bool enter(const Builder *builder, Label label, carom_kind kind, const carom_shape *shape)
{
    if (!label.id)
        return false;
    entities_add(&builder->world->entities, label, kind,
                 shape && shape_visit_surfaces(shape, NULL, NULL) ? shape : NULL);
    return true;
}

static carom_vector shifted(carom_vector point, carom_vector offset)
{
    return (carom_vector){point.x + offset.x, point.y + offset.y, point.z + offset.z};
}

// A saved body may have moved out of the bounds, which remove only dynamic ones, and only in a step.
static bool add_body(const Builder *builder, Label label, carom_body_def def)
{
    bool fixed = def.motion == CAROM_MOTION_STATIC || def.motion == CAROM_MOTION_KINEMATIC;
    bool saved = builder->how.source == FROM_CHECKPOINT || (label.id && def.motion != CAROM_MOTION_STATIC);
    if (!settle_label(builder, &label, fixed) ||
        (!saved && !check_in_bounds(builder->world, def.pose.position, "position", builder->error)))
        return false;
    def.id = label.id;
    label.id = carom_body_create(builder->world->physics, &def, builder->error);
    return enter(builder, label, CAROM_KIND_BODY, def.shape);
}

static bool add_copies(const Builder *builder, const BodyItem *body)
{
    if (builder->how.source == FROM_CHECKPOINT) // whose bodies nothing has counted against a limit
        return fail(builder->error, CAROM_ERROR_INVALID, "repeat", "has no place in a stored state");
    const uint32_t *count = body->repeat.count;
    carom_vector step = body->repeat.step;
    carom_path_key *path = heap_new(carom_path_key, body->path.count);
    char name[2 * NAME_LIMIT];
    bool added = true;
    for (size_t index = 0; added && index < (size_t)body_copies(body); index++) {
        size_t i = index % count[0], j = index / count[0] % count[1], k = index / count[0] / count[1];
        carom_vector offset = {step.x * (double)i, step.y * (double)j, step.z * (double)k};
        Label label = body->label;
        if (label.name && snprintf(name, sizeof name, "%s.%zu", label.name, index) > NAME_LIMIT)
            added = fail(builder->error, CAROM_ERROR_LIMIT, "name", "is over the limit of %d bytes when numbered",
                         NAME_LIMIT);
        label.name = label.name ? name : NULL;
        carom_body_def def = body->def;
        def.pose.position = shifted(def.pose.position, offset);
        for (size_t key = 0; key < def.path_count; key++) {
            path[key] = body->path.keys[key];
            path[key].pose.position = shifted(path[key].pose.position, offset);
        }
        def.path = def.path_count ? path : NULL;
        added = added && (!index || check_in_bounds(builder->world, def.pose.position, "repeat", builder->error)) &&
                add_body(builder, label, def);
    }
    free(path);
    return added;
}

// Anyone may tie something to a body that the tie cannot move.
static bool resolve_tied(const Builder *builder, Reference target, const char *key, carom_id *id,
                         carom_vector *position)
{
    if (!reference_is_given(target))
        return true;
    carom_body_state state;
    if (!resolve(builder->world, target, CAROM_KIND_BODY, key, id, builder->error))
        return false;
    carom_body_get(builder->world->physics, *id, &state);
    if (position)
        *position = state.pose.position;
    return state.mass == 0 ||
           resolve_changeable(builder->world, builder->how.sender, target, CAROM_KIND_BODY, key, id, builder->error);
}

static bool add_joint(const Builder *builder, const JointItem *joint)
{
    Label label = joint->label;
    carom_joint_def def = joint->def;
    carom_vector anchor = joint->anchor, anchor_b = joint->anchor_b;
    if (!settle_label(builder, &label, false) ||
        !resolve_tied(builder, joint->a, "a", &def.a, joint->has_anchor ? NULL : &anchor) ||
        !resolve_tied(builder, joint->b, "b", &def.b, joint->has_anchor_b ? NULL : &anchor_b))
        return false;
    if (def.a == def.b)
        return fail(builder->error, CAROM_ERROR_INVALID, "b",
                    "is the same body as a; name another, or none for the world");
    carom_world *physics = builder->world->physics;
    if (!joint->has_frames &&
        carom_joint_place(physics, &def, anchor, def.type == CAROM_JOINT_DISTANCE ? anchor_b : anchor, joint->axis,
                          builder->error) != CAROM_OK)
        return false;
    def.id = label.id;
    label.id = carom_joint_create(physics, &def, builder->error);
    label.spawned = false;
    return enter(builder, label, CAROM_KIND_JOINT, NULL);
}

static bool check_soft_in_bounds(const Builder *builder, const SoftItem *soft)
{
    const carom_soft_def *def = &soft->def;
    if (soft->label.id)
        return true;
    for (size_t i = 0; def->points && i < def->point_count; i++)
        if (!check_in_bounds(builder->world, def->points[i], "points", builder->error))
            return false;
    switch (def->type) {
    case CAROM_SOFT_ROPE:
        return check_in_bounds(builder->world, def->from, "from", builder->error) &&
               check_in_bounds(builder->world, def->to, "to", builder->error);
    case CAROM_SOFT_CLOTH:
        return check_in_bounds(builder->world, def->origin, "origin", builder->error);
    default:
        return def->type != CAROM_SOFT_SOLID ||
               check_in_bounds(builder->world, def->pose.position, "position", builder->error);
    }
}

static carom_vector mean_of(const carom_vector *vectors, size_t count)
{
    carom_vector sum = {0};
    for (size_t i = 0; vectors && i < count; i++)
        sum = shifted(sum, vectors[i]);
    return (carom_vector){sum.x / (double)count, sum.y / (double)count, sum.z / (double)count};
}

// Another release may give a solid other points than those that were stored. It then starts undeformed and unpinned,
// where it was and as fast.
static carom_id create_soft(const Builder *builder, carom_soft_def def, carom_soft_model *model, carom_error *error)
{
    carom_id id = carom_soft_create(builder->world->physics, &def, model, error);
    if (id || builder->how.source != FROM_CHECKPOINT || def.type != CAROM_SOFT_SOLID || !def.points)
        return id;
    def.pose.position = mean_of(def.points, def.point_count);
    def.velocity = mean_of(def.velocities, def.point_count);
    def.points = def.velocities = NULL;
    def.point_count = def.pin_count = 0;
    return carom_soft_create(builder->world->physics, &def, NULL, error);
}

static bool add_soft(const Builder *builder, const SoftItem *soft)
{
    Label label = soft->label;
    carom_soft_def def = soft->def;
    carom_pin *pins = heap_new(carom_pin, soft->pin_count);
    bool sound = settle_label(builder, &label, false) && check_soft_in_bounds(builder, soft) &&
                 resolve_tied(builder, soft->body, "body", &def.body, NULL);
    for (size_t i = 0; sound && i < soft->pin_count; i++) {
        pins[i] = soft->pins[i].def;
        sound = resolve_tied(builder, soft->pins[i].body, "body", &pins[i].body, NULL) ||
                error_within(builder->error, "pins[%zu]", i);
    }
    def.id = label.id;
    def.pins = pins;
    label.id = sound ? create_soft(builder, def, soft->model, builder->error) : 0;
    free(pins);
    return sound && enter(builder, label, CAROM_KIND_SOFT, def.shape);
}

static bool add_all(Builder builder, const Fragment *fragment)
{
    carom_error *error = builder.error;
    if (!add_meshes(&builder, fragment->meshes))
        return false;
    for (size_t i = 0; i < fragment->body_count; i++) {
        const BodyItem *body = &fragment->bodies[i];
        if (!(body->repeat.count[0] ? add_copies(&builder, body) : add_body(&builder, body->label, body->def)))
            return error_within(error, "bodies[%zu]", i);
    }
    for (size_t i = 0; i < fragment->joint_count; i++)
        if (!add_joint(&builder, &fragment->joints[i]))
            return error_within(error, "joints[%zu]", i);
    for (size_t i = 0; i < fragment->soft_count; i++)
        if (!add_soft(&builder, &fragment->soft[i]))
            return error_within(error, "soft[%zu]", i);
    return true;
}

// The physics' own limit is for shattering. Here it is lifted, since a capped world makes room only afterwards.
bool populate(Simulation *simulation, const Fragment *fragment, Population population, carom_error *error)
{
    carom_world_set_max_bodies(simulation->physics, 0);
    bool added = add_all((Builder){simulation, population, error}, fragment);
    simulation_set_limits(simulation, simulation->limits);
    if (population.source != FROM_SPAWN)
        entities_sort(&simulation->entities);
    return added;
}

bool populate_is_sure(const Simulation *simulation, const Fragment *fragment, Population population)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    Simulation trial = {.physics = carom_world_create(&def, NULL)};
    carom_error unheard;
    bool sure = trial.physics && populate(&trial, fragment, population, &unheard);
    array_each (const Entity, thing, &trial.entities.all)
        sure = sure && !(thing->label.name && entities_id_of(&simulation->entities, thing->label.name));
    entities_free(&trial.entities);
    carom_world_destroy(trial.physics);
    return sure;
}
