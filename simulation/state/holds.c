#include "simulation/state/holds.h"

#include "simulation/state/state.h"

Hold *find_hold(const Simulation *simulation, uint32_t client)
{
    array_each (Hold, hold, &simulation->holds)
        if (hold->client == client)
            return hold;
    return NULL;
}

bool release_hold(Simulation *simulation, uint32_t client)
{
    const Hold *hold = find_hold(simulation, client);
    if (!hold)
        return false;
    carom_world_let_go(simulation->physics, client);
    array_erase(&simulation->holds, (size_t)(hold - simulation->holds.items), 1);
    return true;
}

HoldList holds_copy(const HoldList *holds)
{
    HoldList copy = {0};
    array_each (const Hold, hold, holds)
        array_push(&copy, *hold);
    return copy;
}
