#include "simulation/rules/timers.h"

#include "simulation/state/schedule.h"

static StateTree *timers_of(const Simulation *simulation)
{
    return state_as_tree(state_get(simulation->rules.runtime, TIMERS_KEY));
}

static double period_of(const StateTree *timer)
{
    return state_as_number(state_get(timer, TIMER_PERIOD), 0);
}

// One that runs once stays due until it has run. One that repeats follows from the time alone, and so never changes.
static double due_tick(const StateTree *timer, const carom_world_def *def)
{
    Schedule schedule = {state_as_number(state_get(timer, TIMER_TIME), 0), period_of(timer)};
    return schedule.every > 0 ? schedule_next_tick(schedule, def)
                              : fmax(tick_at(def, schedule.time), (double)def->tick);
}

static void remove_timer(HookRound *round, StateKey id)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    write_string(write_key(&out, "op"), "set_state");
    write_map(write_key(&out, "runtime"));
    write_map(write_key(&out, TIMERS_KEY));
    state_write_key(&out, id);
    write_null(&out);
    while (out.depth)
        write_end(&out);
    hook_round_apply(round, &out);
    array_free(&out.bytes);
}

void timers_run(HookRound *round)
{
    Simulation *simulation = round->simulation;
    StateTree *timers = state_retain(timers_of(simulation));
    carom_world_def def = carom_world_definition(simulation->physics);
    uint32_t resets = simulation->resets;
    for (uint32_t i = 0; timers && i < timers->count && simulation->resets == resets; i++) {
        const StateMember *entry = &timers->entries[i];
        const StateTree *timer = state_as_tree(entry->value);
        if (due_tick(timer, &def) > (double)def.tick || !state_find(timers_of(simulation), entry->key))
            continue;
        StateValue function = state_get(timer, TIMER_FUNCTION);
        if (!hook_round_has_work_left(round))
            break;
        if (period_of(timer) <= 0) // first, so that it does not come again if it fails
            remove_timer(round, entry->key);
        if (function.type == VALUE_STRING)
            hook_run(round, &(HookCall){HOOK_TIMER, function.text, .data = state_get(timer, TIMER_DATA)});
    }
    state_release(timers);
}

uint64_t timers_next_tick(const Simulation *simulation)
{
    const StateTree *timers = timers_of(simulation);
    carom_world_def def = carom_world_definition(simulation->physics);
    double next = INFINITY;
    for (uint32_t i = 0; timers && i < timers->count; i++)
        next = fmin(next, due_tick(state_as_tree(timers->entries[i].value), &def));
    return next <= LATEST_TICK ? (uint64_t)next : UINT64_MAX;
}
