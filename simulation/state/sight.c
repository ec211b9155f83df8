#include "simulation/state/sight.h"

#include <math.h>
#include <string.h>

#include "carom/joint.h"
#include "carom/soft.h"

bool has_secrets(const Simulation *simulation)
{
    return simulation->entities.secret_count || simulation->origin.item.players.view;
}

static bool is_controlled_by(const Label *label, const Player *player)
{
    return player && label->controller && strcmp(label->controller, player->identity.name) == 0;
}

carom_id avatar_of(const Simulation *simulation, const Player *player)
{
    for (size_t i = 0; player && i < simulation->entities.controlled.count; i++) {
        carom_id id = simulation->entities.controlled.items[i];
        if (is_controlled_by(&entities_find(&simulation->entities, id)->label, player))
            return id;
    }
    return 0;
}

Sight sight_of(const Simulation *simulation, Actor actor)
{
    Sight sight = {simulation, actor.role == ROLE_ADMIN || !has_secrets(simulation),
                   players_find_id(&simulation->players, actor.client), .reach = INFINITY};
    double radius = simulation->origin.item.players.view;
    if (sight.is_full || !radius)
        return sight;
    carom_body_state avatar = {0};
    sight.reach = VIEW_LIMIT * radius;
    sight.has_eye = carom_body_get(simulation->physics, avatar_of(simulation, sight.player), &avatar) == CAROM_OK;
    sight.eye = avatar.pose.position;
    return sight;
}

static bool is_shown_to(const Label *label, const Player *player)
{
    return !label->visible_to || (player && (name_set_has(label->visible_to, player->identity.name) ||
                                             name_set_has(label->visible_to, player->identity.team) ||
                                             is_controlled_by(label, player) || label->owner == player->id));
}

typedef bool SightTest(const Sight *sight, carom_id id);

static bool passes_at_ends(const Sight *sight, carom_id joint, SightTest *test)
{
    carom_joint_def def;
    carom_joint_definition(sight->simulation->physics, joint, &def);
    return test(sight, def.a) && (!def.b || test(sight, def.b));
}

static bool allows_pins(const Sight *sight, carom_id soft)
{
    carom_soft_def def;
    if (carom_soft_definition(sight->simulation->physics, soft, &def) != CAROM_OK)
        heap_exhausted();
    bool allowed = !def.body || sight_allows(sight, def.body);
    for (size_t i = 0; allowed && i < def.pin_count; i++)
        allowed = !def.pins[i].body || sight_allows(sight, def.pins[i].body);
    return allowed;
}

bool sight_allows(const Sight *sight, carom_id id)
{
    if (sight->is_full || !sight->simulation->entities.secret_count)
        return true;
    const Entity *entity = entities_find(&sight->simulation->entities, id);
    return entity->kind == CAROM_KIND_BODY    ? is_shown_to(&entity->label, sight->player)
           : entity->kind == CAROM_KIND_JOINT ? passes_at_ends(sight, id, sight_allows)
                                              : allows_pins(sight, id);
}

bool sight_sees(const Sight *sight, carom_id id)
{
    const carom_world *physics = sight->simulation->physics;
    if (sight->reach == INFINITY)
        return sight_allows(sight, id);
    if (carom_world_kind(physics, id) == CAROM_KIND_JOINT)
        return passes_at_ends(sight, id, sight_sees);
    return sight->has_eye && carom_world_distance(physics, id, sight->eye) <= sight->reach && sight_allows(sight, id);
}

bool sight_reads_private(const Sight *sight, const Label *label)
{
    return sight->is_full || is_controlled_by(label, sight->player);
}

IdList sight_list(const Sight *sight)
{
    IdList ids = {0};
    array_each (const Entity, entity, &sight->simulation->entities.all)
        if (entity->kind != CAROM_KIND_NONE && sight_sees(sight, entity->label.id))
            array_push(&ids, entity->label.id);
    return ids;
}
