#include "simulation/state/populate.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "simulation/scene/footprint.h"
#include "simulation/state/capacity.h"
#include "simulation/state/permission.h"
#include "simulation/state/resolve.h"

// The asset that was last made, and what it was made of. The copies of a body then need no hashing.
typedef struct {
    const void *source;
    SharedAsset *asset;
} LastAsset;

typedef struct {
    Simulation *simulation; // that things are added to
    const Simulation *real; // the same, except in a rehearsal
    Population population;
    carom_error *error;
    LastAsset shape, data;

    Table stand_ins; // in a rehearsal: from a real body's id to that of its copy
    Arena stand_in_keys;
} Builder;

static bool is_rehearsal(const Builder *builder)
{
    return builder->simulation != builder->real;
}

static SharedAsset *find_asset(const void *context, const Digest *key)
{
    const Builder *builder = context;
    const AssetUse *use = tally_find(&builder->real->entities.tally, key);
    use = use ? use : tally_find(&builder->simulation->entities.tally, key);
    return use ? use->asset : NULL;
}

static void remember(LastAsset *last, const void *source, SharedAsset *asset)
{
    asset_release(last->asset);
    *last = (LastAsset){source, asset};
}

// Returns the shape to use in its place, which is the world's own if it has an equal one.
static carom_shape *share_shape(Builder *builder, carom_shape *shape)
{
    if (shape != builder->shape.source)
        remember(&builder->shape, shape, asset_of_shape((AssetSource){find_asset, builder}, shape));
    return builder->shape.asset ? builder->shape.asset->shape : shape;
}

static bool add_meshes(const Builder *builder, MeshSet given)
{
    for (size_t i = 0; i < given.count; i++) {
        const NamedMesh *other = mesh_list_find(&builder->real->library.meshes, given.items[i].name, NULL);
        if (other && strcmp(other->content.text, given.items[i].content.text) != 0) {
            fail(builder->error, CAROM_ERROR_CONFLICT, other->name, "another mesh has this name; choose a new one");
            return error_within(builder->error, "meshes");
        }
    }
    if (!given.count || is_rehearsal(builder))
        return true;
    Library *library = &builder->simulation->library;
    MeshList meshes = {0};
    mesh_list_include_all(&meshes, &library->meshes);
    for (size_t i = 0; i < given.count; i++)
        mesh_list_include(&meshes, &given.items[i]);
    library_set_meshes(library, meshes);
    return true;
}

static bool complete_spawned_label(const Builder *builder, Label *label, bool is_immovable)
{
    const struct {
        const char *key;
        bool is_given;
    } saved[] = {{"id", label->id},
                 {"owner", label->owner},
                 {"spawned", label->spawned},
                 {"orphaned", label->orphaned},
                 {"by_player", label->by_player}};
    for (size_t i = 0; i < count_of(saved); i++)
        if (saved[i].is_given)
            return fail(builder->error, CAROM_ERROR_INVALID, saved[i].key,
                        "is for saved scenes; in a spawn, leave it out");
    bool has_all_rights = builder->population.rights == ROLE_ADMIN;
    if (is_immovable && !has_all_rights)
        return fail(builder->error, CAROM_ERROR_FORBIDDEN, "motion",
                    "only an admin may spawn a static or kinematic body");
    if (label->access == ACCESS_ADMIN && !has_all_rights)
        return fail(builder->error, CAROM_ERROR_FORBIDDEN, "access",
                    "only an admin may give the access \"admin\"; use \"owner\"");
    Actor sender = builder->population.sender;
    if (!check_may_name_controller(builder->real, (Actor){sender.client, builder->population.rights}, label->controller,
                                   builder->error))
        return false;
    bool is_fixture = label->access == ACCESS_ADMIN || (label->access == ACCESS_DEFAULT && is_immovable);
    label->owner = sender.client;
    label->by_player = sender.role != ROLE_ADMIN;
    label->spawned = !is_fixture || sender.role != ROLE_ADMIN;
    return true;
}

// Checks a label, and fills in what follows from who brings it.
static bool complete_label(const Builder *builder, Label *label, bool is_immovable)
{
    const Simulation *simulation = builder->simulation;
    if (label->name &&
        (entities_id_of(&simulation->entities, label->name) || entities_id_of(&builder->real->entities, label->name)))
        return fail(builder->error, CAROM_ERROR_CONFLICT, "name", "\"%s\" is taken; names must be unique", label->name);
    if (builder->population.source == FROM_SPAWN)
        return complete_spawned_label(builder, label, is_immovable);
    if (builder->population.source != FROM_CHECKPOINT) { // a scene's owners are connections that have gone
        label->owner = 0;
        label->orphaned = label->by_player = false;
    }
    return !label->id || carom_world_kind(simulation->physics, label->id) == CAROM_KIND_NONE ||
           fail(builder->error, CAROM_ERROR_CONFLICT, "id", "%u is taken; ids must be unique", label->id);
}

// Whether what it makes may yet turn out to be too large. The rest has been checked or accepted before.
static bool is_size_checked(const Builder *builder)
{
    return is_rehearsal(builder) || builder->population.source == FROM_NEW_SCENE;
}

// Stops as soon as the fragment alone is too large, so that a refusal takes no more memory than a world may.
static bool check_size(const Builder *builder, const char *key)
{
    for (Resource resource = RESOURCE_REPEATS; is_size_checked(builder) && resource <= RESOURCE_BYTES; resource++) {
        uint64_t usage = builder->simulation->entities.tally.totals[resource];
        if (usage > resource_limit(builder->real, resource))
            return fail_over_limit(builder->real, resource, usage, key, builder->error);
    }
    return true;
}

// For a thing that the physics has just made, or has refused if its id is 0. `share_shape` must have had its shape.
static bool add_entity(Builder *builder, Label label, bool has_shape)
{
    if (!label.id)
        return false;
    if (label.data.bytes != builder->data.source)
        remember(&builder->data, label.data.bytes, asset_of_data((AssetSource){find_asset, builder}, label.data));
    Simulation *simulation = builder->simulation;
    entities_add(&simulation->entities, entity_create(simulation->physics, label,
                                                      has_shape ? builder->shape.asset : NULL, builder->data.asset));
    return true;
}

static carom_vector shifted(carom_vector point, carom_vector offset)
{
    return (carom_vector){point.x + offset.x, point.y + offset.y, point.z + offset.z};
}

// The bounds remove only dynamic bodies, and only in a step, so a saved body may lie outside them.
static bool add_body(Builder *builder, Label label, carom_body_def def)
{
    bool is_immovable = def.motion == CAROM_MOTION_STATIC || def.motion == CAROM_MOTION_KINEMATIC;
    bool is_saved = builder->population.source == FROM_CHECKPOINT || (label.id && def.motion != CAROM_MOTION_STATIC);
    if (!complete_label(builder, &label, is_immovable) ||
        (!is_saved && !check_in_bounds(builder->simulation, def.pose.position, "position", builder->error)))
        return false;
    def.id = label.id;
    def.shape = share_shape(builder, def.shape);
    label.id = carom_body_create(builder->simulation->physics, &def, builder->error);
    return add_entity(builder, label, true);
}

// Each copy has a path of its own, moved with it, so the tally cannot tell that it is repeated.
static bool check_repeated_path(const Builder *builder, const BodyItem *body)
{
    uint64_t text = ((uint64_t)body_copies(body) - 1) * body->path.count * PATH_KEY_TEXT;
    return !is_size_checked(builder) || text <= resource_limit(builder->real, RESOURCE_REPEATS) ||
           fail_over_limit(builder->real, RESOURCE_REPEATS, text, "repeat", builder->error);
}

static bool add_copies(Builder *builder, const BodyItem *body)
{
    if (builder->population.source == FROM_CHECKPOINT) // nothing has counted its bodies against a limit
        return fail(builder->error, CAROM_ERROR_INVALID, "repeat", "has no place in a stored state");
    const uint32_t *count = body->repeat.count;
    carom_vector step = body->repeat.step;
    carom_path_key *path = heap_new(carom_path_key, body->path.count);
    char name[2 * NAME_LIMIT];
    bool added = check_repeated_path(builder, body);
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
        added = added &&
                (!index || check_in_bounds(builder->simulation, def.pose.position, "repeat", builder->error)) &&
                add_body(builder, label, def) && check_size(builder, "repeat");
    }
    free(path);
    return added;
}

// The rehearsal's copy of a real body, or 0 with an error.
static carom_id stand_in_for(Builder *builder, carom_id body)
{
    size_t copy = 0;
    if (table_find(&builder->stand_ins, &body, sizeof body, &copy))
        return (carom_id)copy;
    carom_body_def def;
    carom_body_definition(builder->real->physics, body, &def);
    def.id = 0;
    def.path_count = 0;
    def.velocity = def.angular_velocity = (carom_vector){0};
    copy = carom_body_create(builder->simulation->physics, &def, builder->error);
    table_insert(&builder->stand_ins, arena_copy(&builder->stand_in_keys, &body, sizeof body), sizeof body, copy);
    return (carom_id)copy;
}

// Finds the body that a joint, pin or hair is tied to, if it names one. `position` may be NULL.
static bool resolve_tied(Builder *builder, Reference reference, const char *key, carom_id *id, carom_vector *position)
{
    if (!reference_is_given(reference))
        return true;
    const EntityTable *added = &builder->simulation->entities;
    bool is_new = is_rehearsal(builder) &&
                  entities_find(added, reference.name ? entities_id_of(added, reference.name) : reference.id);
    const Simulation *home = is_new ? builder->simulation : builder->real;
    Actor sender = {builder->population.sender.client, builder->population.rights};
    Sight sight = sight_of(home, is_new ? SCRIPT_ACTOR : sender);
    if (!resolve(&sight, reference, CAROM_KIND_BODY, key, id, builder->error) ||
        !check_may_tie(home, sender, *id, key, builder->error))
        return false;
    if (home != builder->simulation && !(*id = stand_in_for(builder, *id)))
        return error_within(builder->error, "%s", key);
    carom_body_state state;
    carom_body_get(builder->simulation->physics, *id, &state);
    if (position)
        *position = state.pose.position;
    return true;
}

static bool place_joint(Builder *builder, const JointItem *joint, carom_joint_def *def)
{
    *def = joint->def;
    carom_vector anchor = joint->anchor, anchor_b = joint->anchor_b;
    if (!resolve_tied(builder, joint->a, "a", &def->a, joint->has_anchor ? NULL : &anchor) ||
        !resolve_tied(builder, joint->b, "b", &def->b, joint->has_anchor_b ? NULL : &anchor_b))
        return false;
    if (def->a == def->b)
        return fail(builder->error, CAROM_ERROR_INVALID, "b",
                    "is the same body as a; name another, or none for the world");
    const carom_world *physics = builder->simulation->physics;
    if (joint->has_axis_b)
        return carom_joint_place_cross(physics, def, anchor, joint->axis, joint->axis_b, builder->error) == CAROM_OK;
    bool spans = def->type == CAROM_JOINT_DISTANCE || def->type == CAROM_JOINT_PULLEY;
    return joint->has_frames ||
           carom_joint_place(physics, def, anchor, spans ? anchor_b : anchor, joint->axis, builder->error) == CAROM_OK;
}

bool populate_place_joint(Simulation *simulation, const JointItem *joint, Population population, carom_joint_def *def,
                          carom_error *error)
{
    return place_joint(&(Builder){simulation, simulation, population, .error = error}, joint, def);
}

static bool add_joint(Builder *builder, const JointItem *joint)
{
    Label label = joint->label;
    carom_joint_def def;
    if (!complete_label(builder, &label, false) || !place_joint(builder, joint, &def))
        return false;
    def.id = label.id;
    label.id = carom_joint_create(builder->simulation->physics, &def, builder->error);
    return add_entity(builder, label, false);
}

static bool check_soft_in_bounds(const Builder *builder, const SoftItem *soft)
{
    const carom_soft_def *def = &soft->def;
    if (soft->label.id)
        return true;
    for (size_t i = 0; def->points && i < def->point_count; i++)
        if (!check_in_bounds(builder->simulation, def->points[i], "points", builder->error))
            return false;
    switch (def->type) {
    case CAROM_SOFT_ROPE:
        return check_in_bounds(builder->simulation, def->from, "from", builder->error) &&
               check_in_bounds(builder->simulation, def->to, "to", builder->error);
    case CAROM_SOFT_CLOTH:
        return check_in_bounds(builder->simulation, def->origin, "origin", builder->error);
    default:
        return def->type != CAROM_SOFT_SOLID ||
               check_in_bounds(builder->simulation, def->pose.position, "position", builder->error);
    }
}

static bool add_soft(Builder *builder, const SoftItem *soft)
{
    Label label = soft->label;
    carom_soft_def def = soft->def;
    carom_pin *pins = heap_new(carom_pin, soft->pin_count);
    bool valid = complete_label(builder, &label, false) && check_soft_in_bounds(builder, soft) &&
                 resolve_tied(builder, soft->body, "body", &def.body, NULL);
    for (size_t i = 0; valid && i < soft->pin_count; i++) {
        pins[i] = soft->pins[i].def;
        valid = resolve_tied(builder, soft->pins[i].body, "body", &pins[i].body, NULL) ||
                error_within(builder->error, "pins[%zu]", i);
    }
    def.id = label.id;
    def.pins = pins;
    label.id = valid ? carom_soft_create(builder->simulation->physics, &def, soft->model, builder->error) : 0;
    free(pins);
    share_shape(builder, def.shape);
    return add_entity(builder, label, true);
}

static bool add_all(Builder *builder, const Fragment *fragment)
{
    carom_error *error = builder->error;
    if (!add_meshes(builder, fragment->meshes))
        return false;
    for (size_t i = 0; i < fragment->body_count; i++) {
        const BodyItem *body = &fragment->bodies[i];
        if (!(body->repeat.count[0] ? add_copies(builder, body) : add_body(builder, body->label, body->def)) ||
            !check_size(builder, ""))
            return error_within(error, "bodies[%zu]", i);
    }
    for (size_t i = 0; i < fragment->joint_count; i++)
        if (!add_joint(builder, &fragment->joints[i]) || !check_size(builder, ""))
            return error_within(error, "joints[%zu]", i);
    for (size_t i = 0; i < fragment->soft_count; i++)
        if (!add_soft(builder, &fragment->soft[i]) || !check_size(builder, ""))
            return error_within(error, "soft[%zu]", i);
    if (builder->population.source != FROM_SPAWN) // a scene may give its ids in any order
        entities_sort(&builder->simulation->entities);
    return true;
}

// The physics' own limit on bodies is for shattering. It is lifted here, since a capped world evicts only afterwards.
static bool build(Builder builder, const Fragment *fragment)
{
    carom_world_set_max_bodies(builder.simulation->physics, 0);
    bool added = add_all(&builder, fragment);
    simulation_set_limits(builder.simulation, builder.real->limits);
    asset_release(builder.shape.asset);
    asset_release(builder.data.asset);
    table_free(&builder.stand_ins);
    arena_free(&builder.stand_in_keys);
    return added;
}

bool populate(Simulation *simulation, const Fragment *fragment, Population population, carom_error *error)
{
    return build((Builder){simulation, simulation, population, .error = error}, fragment);
}

bool populate_rehearse(const Simulation *simulation, const Fragment *fragment, Population population,
                       EntityList *entities, carom_world **world, carom_error *error)
{
    assert(population.source == FROM_SPAWN);
    carom_world_def def = carom_world_definition(simulation->physics);
    Simulation trial = {.physics = carom_world_create(&def, error)};
    bool added = trial.physics && build((Builder){&trial, simulation, population, .error = error}, fragment);
    if (added)
        *entities = entities_copy(&trial.entities.all);
    entities_free(&trial.entities);
    *world = trial.physics;
    return added;
}
