#include "simulation/state/resolve.h"

#include <inttypes.h>

#include "protocol/base/suggest.h"

// Only so many things are searched for a similar name, so that a mistake costs the same in any world.
enum { MOST_SUGGESTIONS = 1000 };

static bool fail_missing(const Sight *sight, Reference reference, carom_kind kind, const char *key, carom_error *error)
{
    const char *noun = kind_noun(kind);
    if (!reference.name)
        return fail(error, CAROM_ERROR_NOT_FOUND, key, "no %s has the id %" PRIu64, noun, reference.id);
    Suggestion suggestion = {.word = reference.name};
    const EntityList *all = &sight->simulation->entities.all;
    for (size_t i = 0; i < all->count && i < MOST_SUGGESTIONS; i++)
        if (all->items[i].kind == kind && all->items[i].label.name && sight_sees(sight, all->items[i].label.id))
            suggestion_offer(&suggestion, all->items[i].label.name);
    if (!suggestion.nearest)
        return fail(error, CAROM_ERROR_NOT_FOUND, key, "no %s is named \"%s\"", noun, reference.name);
    return fail(error, CAROM_ERROR_NOT_FOUND, key, "no %s is named \"%s\"; did you mean \"%s\"?", noun, reference.name,
                suggestion.nearest);
}

bool resolve(const Sight *sight, Reference reference, carom_kind kind, const char *key, carom_id *id,
             carom_error *error)
{
    *id = reference.name ? entities_id_of(&sight->simulation->entities, reference.name) : (carom_id)reference.id;
    return (*id && carom_world_kind(sight->simulation->physics, *id) == kind && sight_sees(sight, *id)) ||
           fail_missing(sight, reference, kind, key, error);
}
