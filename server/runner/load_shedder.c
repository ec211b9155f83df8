#include "server/runner/load_shedder.h"

#include <assert.h>
#include <math.h>

#include "simulation/world/heaviest.h"

// A step is slow if it takes this many periods of processor time. A busy machine alone never makes it so.
static const double SLOW_STEP_PERIODS = 3;

// Seconds of slow steps that are put up with, so that one crash or collapse removes nothing.
static const double MAX_SLOW_SECONDS = 0.5;

// With a smaller share of the world's load, spawned things are not the cause, and removing them would not help.
static const double MIN_SPAWNED_SHARE = 0.1;

bool load_shedder_observe(LoadShedder *shedder, double seconds, double period)
{
    assert(seconds >= 0 && period > 0);
    bool slow = seconds > SLOW_STEP_PERIODS * period;
    shedder->slow_seconds = slow ? shedder->slow_seconds + seconds : fmax(0, shedder->slow_seconds - period);
    return shedder->slow_seconds > MAX_SLOW_SECONDS;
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

size_t load_shedder_shed(LoadShedder *shedder, History *history, Outcome *outcome, Blame *blame)
{
    HeaviestOwner heaviest = simulation_find_heaviest_owner(history_simulation(history));
    size_t count = heaviest.spawned_share >= MIN_SPAWNED_SHARE ? heaviest.ids.count : 0;
    for (size_t i = 0; i < count; i++)
        remove_thing(history, heaviest.ids.items[i], outcome);
    if (count)
        *blame = (Blame){heaviest.owner, shedder->slow_seconds};
    shedder->slow_seconds = 0;
    array_free(&heaviest.ids);
    return count;
}
