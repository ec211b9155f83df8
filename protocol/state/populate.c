#include "protocol/state/populate.h"

#include <stdio.h>
#include <string.h>

#include "protocol/scene/shape_form.h"
#include "protocol/state/resolve.h"

typedef struct {
    simulation *world;
    population how;
    problem *why;
} builder;

static bool add_meshes(const builder *build, mesh_set given)
{
    if (!given.count)
        return true;
    library *shared = &build->world->shared;
    for (size_t i = 0; i < given.count; i++) {
        const named_mesh *other = mesh_list_find(&shared->meshes, given.items[i].name, NULL);
        if (other && strcmp(other->content.text, given.items[i].content.text) != 0) {
            refuse(build->why, PROBLEM_CONFLICT, other->name, "another mesh has this name; choose a new one");
            return refuse_within(build->why, "meshes");
        }
    }
    mesh_list meshes = {0};
    mesh_list_include_all(&meshes, &shared->meshes);
    for (size_t i = 0; i < given.count; i++)
        mesh_list_include(&meshes, &given.items[i]);
    library_set_meshes(shared, meshes);
    return true;
}

// Checks a label, and fills in what follows from who brings it.
static bool settle_label(const builder *build, label *tag, bool admins_only)
{
    const simulation *world = build->world;
    actor sender = build->how.sender;
    if (tag->name && entities_id_of(&world->entities, tag->name))
        return refuse(build->why, PROBLEM_CONFLICT, "name", "\"%s\" is taken; names must be unique", tag->name);
    if (build->how.source != FROM_SPAWN) {
        tag->owner = build->how.source == FROM_CHECKPOINT ? tag->owner : 0;
        return !tag->id || carom_world_kind(world->physics, tag->id) == CAROM_KIND_NONE ||
               refuse(build->why, PROBLEM_CONFLICT, "id", "%u is taken; ids must be unique", tag->id);
    }
    if (tag->id || tag->owner || tag->spawned) {
        const char *key = tag->owner ? "owner" : "spawned";
        return refuse(build->why, PROBLEM_INVALID, tag->id ? "id" : key,
                      "is for saved scenes; in a spawn, leave it out");
    }
    if (admins_only && sender.role != ROLE_ADMIN)
        return refuse(build->why, PROBLEM_FORBIDDEN, "motion", "only an admin may spawn a static or kinematic body");
    bool fixture = tag->access == ACCESS_ADMIN || (tag->access == ACCESS_DEFAULT && admins_only);
    tag->owner = sender.client;
    tag->spawned = !fixture || sender.role != ROLE_ADMIN;
    return true;
}

static bool enter(const builder *build, label tag, carom_kind kind, const carom_shape *shape, const carom_error *error)
{
    if (!tag.id)
        return refuse_as_core(build->why, error);
    entities_add(&build->world->entities, tag, kind, shape && shape_visit_surfaces(shape, NULL, NULL) ? shape : NULL);
    return true;
}

static carom_vector shifted(carom_vector point, carom_vector offset)
{
    return (carom_vector){point.x + offset.x, point.y + offset.y, point.z + offset.z};
}

// A saved body may have moved out of the bounds, which remove only dynamic ones, and only in a step.
static bool add_body(const builder *build, label tag, carom_body_def def)
{
    bool fixed = def.motion == CAROM_MOTION_STATIC || def.motion == CAROM_MOTION_KINEMATIC;
    bool saved = build->how.source == FROM_CHECKPOINT || (tag.id && def.motion != CAROM_MOTION_STATIC);
    if (!settle_label(build, &tag, fixed) ||
        (!saved && !check_in_bounds(build->world, def.pose.position, "position", build->why)))
        return false;
    carom_error error;
    def.id = tag.id;
    tag.id = carom_body_create(build->world->physics, &def, &error);
    return enter(build, tag, CAROM_KIND_BODY, def.shape, &error);
}

static bool add_copies(const builder *build, const body_item *body)
{
    if (build->how.source == FROM_CHECKPOINT) // whose bodies nothing has counted against a limit
        return refuse(build->why, PROBLEM_INVALID, "repeat", "has no place in a stored state");
    const uint32_t *count = body->repeat.count;
    carom_vector step = body->repeat.step;
    carom_path_key *path = heap_new(carom_path_key, body->path.count);
    char name[2 * NAME_LIMIT];
    bool added = true;
    for (size_t index = 0; added && index < (size_t)body_copies(body); index++) {
        size_t i = index % count[0], j = index / count[0] % count[1], k = index / count[0] / count[1];
        carom_vector offset = {step.x * (double)i, step.y * (double)j, step.z * (double)k};
        label tag = body->label;
        if (tag.name && snprintf(name, sizeof name, "%s.%zu", tag.name, index) > NAME_LIMIT)
            added =
                refuse(build->why, PROBLEM_LIMIT, "name", "is over the limit of %d bytes when numbered", NAME_LIMIT);
        tag.name = tag.name ? name : NULL;
        carom_body_def def = body->def;
        def.pose.position = shifted(def.pose.position, offset);
        for (size_t key = 0; key < def.path_count; key++) {
            path[key] = body->path.keys[key];
            path[key].pose.position = shifted(path[key].pose.position, offset);
        }
        def.path = def.path_count ? path : NULL;
        added = added && (!index || check_in_bounds(build->world, def.pose.position, "repeat", build->why)) &&
                add_body(build, tag, def);
    }
    free(path);
    return added;
}

// Anyone may tie something to a body that the tie cannot move.
static bool resolve_tied(const builder *build, reference target, const char *key, carom_id *id, carom_vector *position)
{
    if (!reference_is_given(target))
        return true;
    carom_body_state state;
    if (!resolve(build->world, target, CAROM_KIND_BODY, key, id, build->why))
        return false;
    carom_body_get(build->world->physics, *id, &state);
    if (position)
        *position = state.pose.position;
    return state.mass == 0 ||
           resolve_changeable(build->world, build->how.sender, target, CAROM_KIND_BODY, key, id, build->why);
}

static bool add_joint(const builder *build, const joint_item *joint)
{
    label tag = joint->label;
    carom_joint_def def = joint->def;
    carom_vector anchor = joint->anchor, anchor_b = joint->anchor_b;
    if (!settle_label(build, &tag, false) ||
        !resolve_tied(build, joint->a, "a", &def.a, joint->has_anchor ? NULL : &anchor) ||
        !resolve_tied(build, joint->b, "b", &def.b, joint->has_anchor_b ? NULL : &anchor_b))
        return false;
    if (def.a == def.b)
        return refuse(build->why, PROBLEM_INVALID, "b", "is the same body as a; name another, or none for the world");
    carom_error error;
    carom_world *physics = build->world->physics;
    if (!joint->has_frames &&
        carom_joint_place(physics, &def, anchor, def.type == CAROM_JOINT_DISTANCE ? anchor_b : anchor, joint->axis,
                          &error) != CAROM_OK)
        return refuse_as_core(build->why, &error);
    def.id = tag.id;
    tag.id = carom_joint_create(physics, &def, &error);
    tag.spawned = false;
    return enter(build, tag, CAROM_KIND_JOINT, NULL, &error);
}

static bool check_soft_in_bounds(const builder *build, const soft_item *soft)
{
    const carom_soft_def *def = &soft->def;
    if (soft->label.id)
        return true;
    for (size_t i = 0; def->points && i < def->point_count; i++)
        if (!check_in_bounds(build->world, def->points[i], "points", build->why))
            return false;
    switch (def->type) {
    case CAROM_SOFT_ROPE:
        return check_in_bounds(build->world, def->from, "from", build->why) &&
               check_in_bounds(build->world, def->to, "to", build->why);
    case CAROM_SOFT_CLOTH:
        return check_in_bounds(build->world, def->origin, "origin", build->why);
    default:
        return def->type != CAROM_SOFT_SOLID ||
               check_in_bounds(build->world, def->pose.position, "position", build->why);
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
static carom_id create_soft(const builder *build, carom_soft_def def, carom_soft_model *model, carom_error *error)
{
    carom_id id = carom_soft_create(build->world->physics, &def, model, error);
    if (id || build->how.source != FROM_CHECKPOINT || def.type != CAROM_SOFT_SOLID || !def.points)
        return id;
    def.pose.position = mean_of(def.points, def.point_count);
    def.velocity = mean_of(def.velocities, def.point_count);
    def.points = def.velocities = NULL;
    def.point_count = def.pin_count = 0;
    return carom_soft_create(build->world->physics, &def, NULL, error);
}

static bool add_soft(const builder *build, const soft_item *soft)
{
    label tag = soft->label;
    carom_soft_def def = soft->def;
    carom_pin *pins = heap_new(carom_pin, soft->pin_count);
    bool sound = settle_label(build, &tag, false) && check_soft_in_bounds(build, soft) &&
                 resolve_tied(build, soft->body, "body", &def.body, NULL);
    for (size_t i = 0; sound && i < soft->pin_count; i++) {
        pins[i] = soft->pins[i].def;
        sound = resolve_tied(build, soft->pins[i].body, "body", &pins[i].body, NULL) ||
                refuse_within(build->why, "pins[%zu]", i);
    }
    carom_error error;
    def.id = tag.id;
    def.pins = pins;
    tag.id = sound ? create_soft(build, def, soft->model, &error) : 0;
    free(pins);
    return sound && enter(build, tag, CAROM_KIND_SOFT, def.shape, &error);
}

static bool add_all(builder build, const fragment *content)
{
    problem *why = build.why;
    if (!add_meshes(&build, content->meshes))
        return false;
    for (size_t i = 0; i < content->body_count; i++) {
        const body_item *body = &content->bodies[i];
        if (!(body->repeat.count[0] ? add_copies(&build, body) : add_body(&build, body->label, body->def)))
            return refuse_within(why, "bodies[%zu]", i);
    }
    for (size_t i = 0; i < content->joint_count; i++)
        if (!add_joint(&build, &content->joints[i]))
            return refuse_within(why, "joints[%zu]", i);
    for (size_t i = 0; i < content->soft_count; i++)
        if (!add_soft(&build, &content->soft[i]))
            return refuse_within(why, "soft[%zu]", i);
    return true;
}

// The physics' own limit is for shattering. Here it is lifted, since a capped world makes room only afterwards.
bool populate(simulation *world, const fragment *content, population how, problem *why)
{
    carom_world_set_max_bodies(world->physics, 0);
    bool added = add_all((builder){world, how, why}, content);
    simulation_set_limits(world, world->limits);
    if (how.source != FROM_SPAWN)
        entities_sort(&world->entities);
    return added;
}

bool populate_is_sure(const simulation *world, const fragment *content, population how)
{
    carom_world_def def = carom_world_definition(world->physics);
    simulation trial = {.physics = carom_world_create(&def, NULL)};
    problem unheard;
    bool sure = trial.physics && populate(&trial, content, how, &unheard);
    list_each (const entity, thing, &trial.entities.all)
        sure = sure && !(thing->label.name && entities_id_of(&world->entities, thing->label.name));
    entities_free(&trial.entities);
    carom_world_destroy(trial.physics);
    return sure;
}
