#include "protocol/state/resolve.h"

#include <inttypes.h>

#include "protocol/base/suggest.h"

enum { MOST_SUGGESTIONS = 1000 };

const char *const role_names[] = {"view", "play", "admin", NULL};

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
