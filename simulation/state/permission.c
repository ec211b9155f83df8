#include "simulation/state/permission.h"

#include <assert.h>
#include <string.h>

#include "carom/joint.h"
#include "simulation/state/removal.h"

const char *const role_names[] = {"view", "play", "admin", NULL};

static bool is_movable(const Simulation *simulation, carom_id body)
{
    carom_body_state state;
    return carom_body_get(simulation->physics, body, &state) == CAROM_OK && state.mass > 0;
}

// Such a body has the access `owner` by default, or any stranger could put a player's avatar elsewhere.
static bool is_in_play(const Simulation *simulation, const Entity *entity)
{
    return entity->label.controller && players_find(&simulation->players, entity->label.controller);
}

static const Entity *find_obstacle(const Simulation *simulation, Actor sender, carom_id id);

static const Entity *find_obstacle_to_tie(const Simulation *simulation, Actor sender, carom_id body)
{
    return is_movable(simulation, body) ? find_obstacle(simulation, sender, body) : NULL;
}

static const Entity *find_obstacle_at_ends(const Simulation *simulation, Actor sender, carom_id joint)
{
    carom_joint_def def;
    carom_joint_definition(simulation->physics, joint, &def);
    const Entity *obstacle = find_obstacle_to_tie(simulation, sender, def.a);
    return obstacle ? obstacle : find_obstacle_to_tie(simulation, sender, def.b);
}

static const Entity *find_obstacle_at_pins(const Simulation *simulation, Actor sender, carom_id soft)
{
    carom_soft_def def;
    if (carom_soft_definition(simulation->physics, soft, &def) != CAROM_OK)
        heap_exhausted();
    const Entity *obstacle = find_obstacle_to_tie(simulation, sender, def.body);
    for (size_t i = 0; !obstacle && i < def.pin_count; i++)
        obstacle = find_obstacle_to_tie(simulation, sender, def.pins[i].body);
    return obstacle;
}

// The entity whose access keeps a player from changing the thing: itself, or a body that it is tied to. NULL if none.
static const Entity *find_obstacle(const Simulation *simulation, Actor sender, carom_id id)
{
    const Entity *entity = entities_find(&simulation->entities, id);
    assert(entity && sender.role != ROLE_ADMIN);
    switch (entity->label.access) {
    case ACCESS_ALL:
        return NULL;
    case ACCESS_OWNER:
        return entity->label.owner == sender.client ? NULL : entity;
    case ACCESS_ADMIN:
        return entity;
    default:
        break;
    }
    if (is_in_play(simulation, entity))
        return entity->label.owner == sender.client ? NULL : entity;
    if (entity->kind == CAROM_KIND_JOINT)
        return find_obstacle_at_ends(simulation, sender, id);
    if (entity->kind == CAROM_KIND_SOFT)
        return find_obstacle_at_pins(simulation, sender, id);
    return is_movable(simulation, id) ? NULL : entity;
}

static bool check_no_obstacle(const Entity *obstacle, carom_id id, const char *key, carom_error *error)
{
    if (!obstacle)
        return true;
    const char *who =
        obstacle->label.access == ACCESS_OWNER ||
                (obstacle->label.access == ACCESS_DEFAULT && obstacle->label.controller && obstacle->label.by_player)
            ? "its owner or an admin"
            : "an admin";
    if (obstacle->label.id == id)
        return fail(error, CAROM_ERROR_FORBIDDEN, key, "only %s may change it", who);
    return fail(error, CAROM_ERROR_FORBIDDEN, key, "it is tied to the %s with the id %u, which only %s may change",
                kind_noun(obstacle->kind), obstacle->label.id, who);
}

bool check_may_change(const Simulation *simulation, Actor sender, carom_id id, const char *key, carom_error *error)
{
    return sender.role == ROLE_ADMIN || check_no_obstacle(find_obstacle(simulation, sender, id), id, key, error);
}

bool check_may_tie(const Simulation *simulation, Actor sender, carom_id body, const char *key, carom_error *error)
{
    return sender.role == ROLE_ADMIN ||
           check_no_obstacle(find_obstacle_to_tie(simulation, sender, body), body, key, error);
}

// Whoever spawned a body always may, or anyone could take it from them by tying something protected to it.
bool check_may_uproot(const Simulation *simulation, Actor sender, carom_id body, const char *key, carom_error *error)
{
    if (sender.role == ROLE_ADMIN || entities_find(&simulation->entities, body)->label.owner == sender.client)
        return true;
    IdList attachments = attachments_of(simulation, body);
    const Entity *obstacle = NULL;
    for (size_t i = 0; !obstacle && i < attachments.count; i++)
        obstacle = find_obstacle(simulation, sender, attachments.items[i]);
    array_free(&attachments);
    return check_no_obstacle(obstacle, body, key, error);
}

bool check_may_name_controller(const Simulation *simulation, Actor sender, const char *controller, carom_error *error)
{
    if (!controller || sender.role == ROLE_ADMIN)
        return true;
    const Player *player = players_find_id(&simulation->players, sender.client);
    return (player && strcmp(player->identity.name, controller) == 0) ||
           fail(error, CAROM_ERROR_FORBIDDEN, "controller", "only an admin may give a body to another player");
}
