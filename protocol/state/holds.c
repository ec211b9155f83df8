#include "protocol/state/holds.h"

#include "protocol/state/state.h"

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

hold_list holds_copy(const hold_list *holds)
{
    hold_list copy = {0};
    list_each (const hold, grip, holds)
        list_push(&copy, *grip);
    return copy;
}
