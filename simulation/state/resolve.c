#include "simulation/state/resolve.h"

#include <inttypes.h>

#include "protocol/base/suggest.h"

enum { MOST_SUGGESTIONS = 1000 };

const char *const role_names[] = {"view", "play", "admin", NULL};

static bool fail_missing(const Simulation *simulation, Reference target, carom_kind kind, const char *key,
                         carom_error *error)
{
    const char *noun = kind == CAROM_KIND_SOFT ? "soft body" : kind_key(kind);
    if (!target.name)
        return fail(error, CAROM_ERROR_NOT_FOUND, key, "no %s has the id %" PRIu64, noun, target.id);
    Suggestion suggestion = {.word = target.name};
    const EntityList *all = &simulation->entities.all;
    for (size_t i = 0; i < all->count && i < MOST_SUGGESTIONS; i++)
        if (all->items[i].kind == kind && all->items[i].label.name)
            suggestion_offer(&suggestion, all->items[i].label.name);
    if (!suggestion.nearest)
        return fail(error, CAROM_ERROR_NOT_FOUND, key, "no %s is named \"%s\"", noun, target.name);
    return fail(error, CAROM_ERROR_NOT_FOUND, key, "no %s is named \"%s\"; did you mean \"%s\"?", noun, target.name,
                suggestion.nearest);
}

bool resolve(const Simulation *simulation, Reference target, carom_kind kind, const char *key, carom_id *id,
             carom_error *error)
{
    *id = target.name ? entities_id_of(&simulation->entities, target.name) : (carom_id)target.id;
    return (*id && carom_world_kind(simulation->physics, *id) == kind) ||
           fail_missing(simulation, target, kind, key, error);
}

static AccessLevel access_of(const Simulation *simulation, const Entity *entity)
{
    carom_body_def def;
    if (entity->label.access != ACCESS_DEFAULT)
        return entity->label.access;
    if (carom_body_definition(simulation->physics, entity->label.id, &def) != CAROM_OK)
        return ACCESS_ALL;
    return def.motion == CAROM_MOTION_DYNAMIC || def.motion == CAROM_MOTION_WALKER ? ACCESS_ALL : ACCESS_ADMIN;
}

bool resolve_changeable(const Simulation *simulation, Actor sender, Reference target, carom_kind kind, const char *key,
                        carom_id *id, carom_error *error)
{
    if (!resolve(simulation, target, kind, key, id, error))
        return false;
    if (sender.role == ROLE_ADMIN)
        return true;
    const Entity *entity = entities_find(&simulation->entities, *id);
    AccessLevel access = access_of(simulation, entity);
    if (access == ACCESS_ALL || (access == ACCESS_OWNER && entity->label.owner == sender.client))
        return true;
    return fail(error, CAROM_ERROR_FORBIDDEN, key, "only %s may change it",
                access == ACCESS_OWNER ? "its owner or an admin" : "an admin");
}
