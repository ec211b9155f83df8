#include "server/runner/load_shedder.h"

#include <assert.h>
#include <math.h>

#include "simulation/state/capacity.h"
#include "simulation/world/heaviest.h"

// As shares of a tick's period. A step is slow past the first, which leaves the rest to requests and frames. Shedding
// aims at the second.
static const double SLOW_LOAD = 0.8, TARGET_LOAD = 0.5;

// Seconds of excess that are put up with, so that one crash or collapse removes nothing. A world soon makes them up.
static const double MAX_EXCESS = 0.1;

// An owner's things may always take this share of a period, so that nobody loses an avatar to a scene that is slow by
// itself. Many owners share MAX_ASSURED_LOAD instead.
static const double ASSURED_LOAD = 0.1, MAX_ASSURED_LOAD = 2;

bool load_shedder_observe(LoadShedder *shedder, double seconds, double period)
{
    assert(seconds >= 0 && period > 0);
    *shedder = (LoadShedder){fmax(0, shedder->excess + seconds - SLOW_LOAD * period), seconds, period};
    return shedder->excess > MAX_EXCESS && seconds > SLOW_LOAD * period;
}

// It fails harmlessly for hair that has already gone with its body.
static void remove_thing(History *history, carom_id id, Outcome *outcome)
{
    bool is_soft = carom_world_kind(simulation_physics(history_simulation(history)), id) == CAROM_KIND_SOFT;
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    write_string(write_key(&out, "op"), "remove");
    write_integer(write_key(&out, is_soft ? "soft" : "body"), id);
    write_end(&out);
    Operation *operation = operation_read(out.bytes.items, out.bytes.count, out.format, (Actor){.role = ROLE_ADMIN});
    history_apply(history, operation, NULL, outcome);
    operation_destroy(operation);
    array_free(&out.bytes);
}

// The share of the last step that the owner must give up. It is not positive if the owner is within its rights.
static double share_to_shed(const LoadShedder *shedder, const HeaviestOwner *heaviest)
{
    double load = shedder->seconds / shedder->period;
    double assured = fmin(ASSURED_LOAD, MAX_ASSURED_LOAD / fmax(1, (double)heaviest->owner_count));
    return fmin(1 - TARGET_LOAD / load, heaviest->share - assured / load);
}

size_t load_shedder_shed(LoadShedder *shedder, History *history, Outcome *outcome, Blame *blame)
{
    const Simulation *simulation = history_simulation(history);
    HeaviestOwner heaviest = simulation_find_heaviest_owner(simulation);
    double share = share_to_shed(shedder, &heaviest);
    if (share > 0)
        *blame = (Blame){heaviest.things.items[0].player, shedder->excess * heaviest.share};
    size_t count = 0;
    for (; spawn_cap(simulation) && share > 0 && count < heaviest.things.count; count++) {
        remove_thing(history, heaviest.things.items[count].id, outcome);
        share -= heaviest.things.items[count].share;
    }
    // If that was not enough, the very next step says so.
    shedder->excess = count ? MAX_EXCESS : 0;
    array_free(&heaviest.things);
    return count;
}
