#include "simulation/rules/rounds.h"

#include "simulation/rules/timers.h"
#include "simulation/state/past.h"

static uint64_t tick_of(const Simulation *simulation)
{
    return carom_world_definition(simulation->physics).tick;
}

// Rules come uncompiled from a store or a rewind. If this release refuses them, that is reported once.
static bool rules_can_run(Simulation *simulation, Outcome *outcome)
{
    RulesHost *host = &simulation->rules_host;
    carom_error error;
    if (!rules_compile(simulation, simulation->rules.source, &error)) {
        outcome_report(outcome, tick_of(simulation), error.code, "", error.message);
        rules_compile(simulation, NULL, &error);
        host->source = rules_source_retain(simulation->rules.source);
    }
    if (!host->program)
        rules_truncate_queue(simulation, 0);
    return host->program;
}

static bool runtime_has(const Simulation *simulation, const char *key)
{
    return state_get(simulation->rules.runtime, key).type != VALUE_NULL;
}

// Gives the state those of the source's defaults that it lacks.
static void adopt_source(HookRound *round)
{
    const Simulation *simulation = round->simulation;
    const StateTree *defaults = simulation->rules_host.program->defaults;
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    write_string(write_key(&out, "op"), "set_state");
    write_map(write_key(&out, "state"));
    for (uint32_t i = 0; defaults && i < defaults->count; i++)
        if (!state_find(simulation->rules.state, defaults->entries[i].key)) {
            state_write_key(&out, defaults->entries[i].key);
            state_write_value(&out, defaults->entries[i].value);
        }
    write_end(&out);
    write_map(write_key(&out, "runtime"));
    write_boolean(write_key(&out, "started"), true);
    write_null(write_key(&out, "reloaded"));
    write_end(&out);
    write_end(&out);
    hook_round_apply(round, &out);
    array_free(&out.bytes);
}

static void start_if_new(HookRound *round)
{
    Simulation *simulation = round->simulation;
    bool is_new = !runtime_has(simulation, "started");
    if (is_new || runtime_has(simulation, "reloaded"))
        adopt_source(round);
    if (!is_new || !runtime_has(simulation, "started") || !rules_define(simulation, HOOK_START))
        return;
    uint64_t work = round->work;
    hook_run(round, &(HookCall){.hook = HOOK_START});
    round->work = work;
}

static void run_with_argument(HookRound *round, HookCall *call, EncodedValue argument)
{
    Arena arena = {0};
    carom_error error;
    if (argument.size)
        call->argument = value_parse(&arena, argument.bytes, argument.size, ENCODING_MESSAGEPACK, &error);
    hook_run(round, call);
    arena_free(&arena);
}

// A player may claim to have seen any tick, and the rules get one that a query accepts.
static void run_input(HookRound *round, QueuedCall *queued)
{
    Input *input = &queued->input;
    double now = (double)tick_of(round->simulation);
    input->seen =
        input->seen == NOT_SEEN ? now : fmax(fmin(input->seen, now), (double)past_earliest_tick(round->simulation));
    run_with_argument(round, &(HookCall){HOOK_INPUT, .player = &queued->player, .input = input},
                      (EncodedValue){input->data.bytes, input->data.size});
}

// If the hook returns false, the message goes to nobody.
static void run_message(HookRound *round, const QueuedCall *queued)
{
    HookCall call = {HOOK_MESSAGE, .player = &queued->player};
    run_with_argument(round, &call, (EncodedValue){queued->message.items, queued->message.count});
    if (!call.said_no || queued->notice >= round->outcome->notices.count)
        return;
    Notice *notice = &round->outcome->notices.items[queued->notice];
    assert(notice->type == NOTICE_MESSAGE || notice->type == NOTICE_PRIVATE_MESSAGE);
    notice->type = NOTICE_PRIVATE_MESSAGE;
    notice->ids.count = 0;
}

// A hook may queue more calls, or reset the world. Joins and leaves that were queued before the round are never
// skipped, since the rules could not learn of them later.
static void run_queue(HookRound *round)
{
    Simulation *simulation = round->simulation;
    uint32_t queued_before = simulation->rules_host.queue.count;
    start_if_new(round);
    for (uint32_t i = 0; i < simulation->rules_host.queue.count; i++) {
        QueuedCall queued = simulation->rules_host.queue.items[i];
        bool is_owed = i < queued_before && (queued.hook == HOOK_JOIN || queued.hook == HOOK_LEAVE);
        if (queued.resets != simulation->resets || !rules_define(simulation, queued.hook) ||
            !(is_owed || hook_round_has_work_left(round)))
            continue;
        if (queued.hook == HOOK_INPUT)
            run_input(round, &queued);
        else if (queued.hook == HOOK_MESSAGE)
            run_message(round, &queued);
        else
            hook_run(round, &(HookCall){queued.hook, .player = &queued.player});
        start_if_new(round);
    }
    rules_truncate_queue(simulation, 0);
}

void rules_run_queue(Simulation *simulation, const RulesJournal *journal, Outcome *outcome)
{
    if (!rules_can_run(simulation, outcome))
        return;
    HookRound round = {simulation, journal, .outcome = outcome};
    run_queue(&round);
    hook_round_end(&round);
}

void rules_run_tick(Simulation *simulation, const RulesJournal *journal, Outcome *outcome)
{
    assert(simulation->tick_begun);
    if (!rules_can_run(simulation, outcome))
        return;
    HookRound round = {simulation, journal, .outcome = outcome};
    run_queue(&round);
    timers_run(&round);
    start_if_new(&round);
    if (rules_define(simulation, HOOK_TICK))
        hook_run(&round,
                 &(HookCall){HOOK_TICK, .argument = &(Value){VALUE_INTEGER, .integer = (int64_t)tick_of(simulation)}});
    run_queue(&round);
    hook_round_end(&round);
}

void rules_run_events(Simulation *simulation, size_t first, const RulesJournal *journal, Outcome *outcome)
{
    if (!rules_can_run(simulation, outcome))
        return;
    HookRound round = {simulation, journal, .outcome = outcome};
    uint32_t resets = simulation->resets;
    size_t end = rules_define(simulation, HOOK_EVENT) ? outcome->events.count : 0;
    for (size_t i = first; i < end && simulation->resets == resets && hook_round_has_work_left(&round); i++) {
        Writer out = {.format = ENCODING_MESSAGEPACK};
        write_event(&out, &outcome->events.items[i]);
        run_with_argument(&round, &(HookCall){.hook = HOOK_EVENT}, (EncodedValue){out.bytes.items, out.bytes.count});
        array_free(&out.bytes);
    }
    run_queue(&round);
    hook_round_end(&round);
}

uint64_t rules_next_tick(const Simulation *simulation)
{
    const RulesHost *host = &simulation->rules_host;
    if (!host->engine || !has_rules(simulation))
        return UINT64_MAX;
    if (host->source != simulation->rules.source)
        return tick_of(simulation);
    if (!host->program)
        return UINT64_MAX;
    return !runtime_has(simulation, "started") || rules_define(simulation, HOOK_TICK) ? tick_of(simulation)
                                                                                      : timers_next_tick(simulation);
}
