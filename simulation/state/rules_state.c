#include "simulation/state/rules_state.h"

#include "simulation/state/state.h"

const char *const hook_names[] = {"on_start", "on_tick", "on_join", "on_leave", "on_input", "on_message", "on_event"};

_Static_assert(count_of(hook_names) == HOOK_TIMER, "each hook has a name");

bool has_rules(const Simulation *simulation)
{
    return simulation->rules.source;
}

void rules_replace(Simulation *simulation, Rules rules)
{
    rules_release(simulation->rules);
    simulation->rules = rules;
}

static void drop_program(RulesHost *host)
{
    if (host->program)
        host->engine->destroy(host->program);
    rules_source_release(host->source);
}

bool rules_compile(Simulation *simulation, RulesSource *source, carom_error *error)
{
    RulesHost *host = &simulation->rules_host;
    if (!host->engine || source == host->source)
        return true;
    RulesProgram *program = source ? host->engine->compile(source, error) : NULL;
    if (source && !program)
        return false;
    drop_program(host);
    host->source = rules_source_retain(source);
    host->program = program;
    return true;
}

bool rules_define(const Simulation *simulation, RulesHook hook)
{
    const RulesHost *host = &simulation->rules_host;
    return host->program && host->source == simulation->rules.source && host->program->hooks & 1U << hook;
}

QueuedCall *rules_notify(Simulation *simulation, RulesHook hook, const Player *player)
{
    assert(hook >= HOOK_JOIN && hook <= HOOK_MESSAGE);
    RulesHost *host = &simulation->rules_host;
    bool is_compiled = host->source == simulation->rules.source;
    if (!host->engine || !has_rules(simulation) || (is_compiled && !rules_define(simulation, hook)))
        return NULL;
    array_push(&host->queue, (QueuedCall){hook, simulation->resets, .player = player->identity});
    return &host->queue.items[host->queue.count - 1];
}

void rules_truncate_queue(Simulation *simulation, size_t count)
{
    while (simulation->rules_host.queue.count > count) {
        QueuedCall call = array_pop(&simulation->rules_host.queue);
        array_free(&call.message);
    }
}

void rules_host_free(Simulation *simulation)
{
    rules_truncate_queue(simulation, 0);
    array_free(&simulation->rules_host.queue);
    drop_program(&simulation->rules_host);
}
