#include "protocol/simulation/state.h"

#include <inttypes.h>

#include "protocol/base/suggest.h"
#include "protocol/simulation/notices.h"

enum { MOST_SUGGESTIONS = 1000 };

const char *const role_names[] = {"view", "play", "admin", NULL};

const char *kind_key(carom_kind kind)
{
    static const char *const keys[] = {
        [CAROM_KIND_BODY] = "body", [CAROM_KIND_JOINT] = "joint", [CAROM_KIND_SOFT] = "soft"};
    return keys[kind];
}

void simulation_set_limits(simulation *world, world_limits limits)
{
    world->limits = limits;
    carom_world_set_max_bodies(world->physics, (uint32_t)limits.bodies);
}

static bool refuse_missing(const simulation *world, reference target, carom_kind kind, const char *key, problem *why)
{
    const char *noun = kind == CAROM_KIND_SOFT ? "soft body" : kind_key(kind);
    if (!target.name)
        return refuse(why, PROBLEM_NOT_FOUND, key, "no %s has the id %" PRIu64, noun, target.id);
    suggestion best = {.word = target.name};
    const entity_list *all = &world->entities.all;
    for (size_t i = 0; i < all->count && i < MOST_SUGGESTIONS; i++)
        if (all->items[i].kind == kind && all->items[i].label.name)
            suggestion_offer(&best, all->items[i].label.name);
    if (!best.nearest)
        return refuse(why, PROBLEM_NOT_FOUND, key, "no %s is named \"%s\"", noun, target.name);
    return refuse(why, PROBLEM_NOT_FOUND, key, "no %s is named \"%s\"; did you mean \"%s\"?", noun, target.name,
                  best.nearest);
}

bool resolve(const simulation *world, reference target, carom_kind kind, const char *key, carom_id *id, problem *why)
{
    *id = target.name ? entities_id_of(&world->entities, target.name) : (carom_id)target.id;
    return (*id && carom_world_kind(world->physics, *id) == kind) || refuse_missing(world, target, kind, key, why);
}

static access_level access_of(const simulation *world, const entity *thing)
{
    carom_body_def def;
    if (thing->label.access != ACCESS_DEFAULT)
        return thing->label.access;
    if (carom_body_definition(world->physics, thing->label.id, &def) != CAROM_OK)
        return ACCESS_ALL;
    return def.motion == CAROM_MOTION_DYNAMIC || def.motion == CAROM_MOTION_WALKER ? ACCESS_ALL : ACCESS_ADMIN;
}

bool resolve_changeable(const simulation *world, actor sender, reference target, carom_kind kind, const char *key,
                        carom_id *id, problem *why)
{
    if (!resolve(world, target, kind, key, id, why))
        return false;
    if (sender.role == ROLE_ADMIN)
        return true;
    const entity *thing = entities_find(&world->entities, *id);
    access_level access = access_of(world, thing);
    if (access == ACCESS_ALL || (access == ACCESS_OWNER && thing->label.owner == sender.client))
        return true;
    return refuse(why, PROBLEM_FORBIDDEN, key, "only %s may change it",
                  access == ACCESS_OWNER ? "its owner or an admin" : "an admin");
}

bool check_in_bounds(const simulation *world, carom_vector position, const char *key, problem *why)
{
    carom_world_def def = carom_world_definition(world->physics);
    carom_vector low = def.bounds[0], high = def.bounds[1];
    if (position.x >= low.x && position.y >= low.y && position.z >= low.z && position.x <= high.x &&
        position.y <= high.y && position.z <= high.z)
        return true;
    return refuse(why, PROBLEM_INVALID, key, "[%g, %g, %g] is outside the world's bounds, [%g, %g, %g] to [%g, %g, %g]",
                  position.x, position.y, position.z, low.x, low.y, low.z, high.x, high.y, high.z);
}

hold *find_hold(const simulation *world, uint32_t client)
{
    list_each (hold, grip, &world->holds)
        if (grip->client == client)
            return grip;
    return NULL;
}

bool release_hold(simulation *world, uint32_t client)
{
    const hold *grip = find_hold(world, client);
    if (!grip)
        return false;
    carom_world_let_go(world->physics, client);
    list_erase(&world->holds, (size_t)(grip - world->holds.items), 1);
    return true;
}

void forget_removed(simulation *world, outcome *result)
{
    id_list gone = {0};
    entities_sweep(&world->entities, world->physics, &gone);
    for (size_t i = world->holds.count; i-- > 0;)
        if (carom_world_kind(world->physics, world->holds.items[i].id) == CAROM_KIND_NONE)
            release_hold(world, world->holds.items[i].client);
    notice_removed(world, &gone, result);
    list_free(&gone);
}

bool simulation_leave(simulation *world, uint32_t client, outcome *result)
{
    bool held = release_hold(world, client), removed = false;
    list_each (const entity, thing, &world->entities.all)
        if (thing->label.transient && thing->label.owner == client)
            removed |= carom_world_remove(world->physics, thing->label.id) == CAROM_OK;
    if (removed)
        forget_removed(world, result);
    return held || removed;
}

const carom_world *simulation_physics(const simulation *world)
{
    return world->physics;
}

const buffer *simulation_data(const simulation *world)
{
    return &world->data;
}

const hold *simulation_holds(const simulation *world, size_t *count)
{
    *count = world->holds.count;
    return world->holds.items;
}

const char *simulation_name_of(const simulation *world, carom_id id)
{
    const entity *thing = entities_find(&world->entities, id);
    return thing ? thing->label.name : NULL;
}

void simulation_report_contacts(simulation *world, bool report)
{
    world->reports_contacts = report;
}
