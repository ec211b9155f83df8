// Changes a world, and journals each change.
#include "simulation/history/history_internal.h"

uint64_t history_tick(const History *history)
{
    return carom_world_definition(history->world->physics).tick;
}

static void add_keyframe(History *history, bool on_tick)
{
    timeline_add_keyframe(&history->timeline, history->position, snapshot_take(history->world), on_tick);
    timeline_prune(&history->timeline, history_tick(history));
    history->eventful = false;
}

static void begin_anew(History *history)
{
    timeline_clear(&history->timeline);
    add_keyframe(history, true);
    history->resets = history->world->resets;
    history->newest_tick = history_tick(history);
    history->stored.has_past = false;
}

History *history_start(Simulation *simulation, size_t memory)
{
    History *history = heap_new(History, 1);
    history->world = simulation;
    history->timeline = (Timeline){memory ? memory : 1, .rate = simulation->origin.item.def.rate};
    history->budget = simulation->origin.item.def.budget;
    return history;
}

History *history_create(Simulation *simulation, size_t memory)
{
    History *history = history_start(simulation, memory);
    begin_anew(history);
    return history;
}

void history_destroy(History *history)
{
    if (!history)
        return;
    timeline_clear(&history->timeline);
    snapshot_release(history->before_rewind);
    simulation_destroy(history->world);
    array_free(&history->scratch);
    array_free(&history->player.scratch);
    array_free(&history->clients);
    array_free(&history->holds);
    free(history);
}

Simulation *history_simulation(const History *history)
{
    return history->world;
}

// After the journal grew.
static void advance(History *history, bool eventful, bool on_tick)
{
    history->position = timeline_end(&history->timeline);
    history->newest_tick = history_tick(history);
    history->eventful |= eventful;
    history->stored.eventful |= eventful;
    if (history->resets != history->world->resets)
        begin_anew(history);
    else if (timeline_wants_keyframe(&history->timeline, history->newest_tick, history->eventful))
        add_keyframe(history, on_tick);
}

static void record(History *history, JournalRecord entry)
{
    journal_add(&history->timeline.journal, history->world, entry);
    advance(history, true, false);
}

static void record_settings(History *history)
{
    Simulation *simulation = history->world;
    WorldLimits was = simulation->limits, now = simulation->input_limits;
    if (carom_world_definition(simulation->physics).budget == history->budget && was.bodies == now.bodies &&
        was.triangles == now.triangles && was.soft_points == now.soft_points && was.spawned == now.spawned)
        return;
    carom_world_set_budget(simulation->physics, history->budget);
    simulation_set_limits(simulation, now);
    record(history, (JournalRecord){RECORD_SETTINGS, .budget = history->budget, .limits = now});
}

static void record_leave(History *history, uint32_t client, Outcome *outcome)
{
    if (simulation_leave(history->world, client, outcome))
        record(history, (JournalRecord){RECORD_LEAVE, .sender.client = client});
}

static void apply_and_record(History *history, Operation *operation, Outcome *outcome)
{
    operation_apply(operation, history->world, outcome);
    if (operation->error.code != CAROM_OK)
        return;
    array_each (const NamedMesh, entry, &operation->meshes)
        if (!entry->borrowed)
            mesh_list_include(&timeline_last(&history->timeline)->meshes, entry);
    record(history, (JournalRecord){RECORD_OPERATION, .sender = operation->sender,
                                    .message = encode_value(&operation->memory, operation->root)});
    history->stored.has_promise = true;
}

static bool is_still_held(const History *history, Hold hold)
{
    array_each (const Hold, present, &history->holds)
        if (present->client == hold.client && present->id == hold.id)
            return true;
    return hold.client == 0;
}

static void settle_clients(History *history, Outcome *outcome)
{
    static const char release[] = "{\"op\": \"release\"}";
    Simulation *simulation = history->world;
    IdList gone = {0};
    array_each (const Entity, thing, &simulation->entities.all)
        if (thing->label.transient && thing->label.owner && !id_list_has(&history->clients, thing->label.owner))
            id_list_include(&gone, thing->label.owner);
    array_each (const carom_id, client, &gone)
        record_leave(history, *client, outcome);
    array_free(&gone);
    for (size_t i = simulation->holds.count; i-- > 0;) {
        if (is_still_held(history, simulation->holds.items[i]))
            continue;
        Actor holder = {simulation->holds.items[i].client, ROLE_PLAY};
        Operation *operation = operation_read(release, sizeof release - 1, ENCODING_JSON, holder);
        apply_and_record(history, operation, outcome);
        operation_destroy(operation);
    }
}

void history_settle(History *history, Outcome *outcome)
{
    if (!history->unsettled)
        return;
    history->unsettled = false;
    timeline_truncate(&history->timeline, history->position);
    history->newest_tick = history_tick(history);
    settle_clients(history, outcome);
    record_settings(history);
}

bool history_step(History *history, carom_jobs *jobs, Outcome *outcome)
{
    history_settle(history, outcome);
    if (!simulation_step(history->world, jobs, outcome))
        return false;
    advance(history, journal_add_step(&history->timeline.journal, history->world, &history->scratch), true);
    return true;
}

bool history_finish(History *history, Operation *operation)
{
    Writer reply = {.format = ENCODING_MESSAGEPACK};
    begin_ok(&reply, operation->seq);
    end_ok(&reply, carom_world_definition(history->world->physics).tick);
    operation->reply = reply.bytes;
    operation->under_way = history->stepping = history->rewinding = false;
    history->stored.has_promise = true;
    return true;
}

static bool step_on(History *history, Operation *operation, carom_jobs *jobs, Outcome *outcome)
{
    if (!operation->under_way) {
        if (!history->world->paused)
            return !fail(&operation->error, CAROM_ERROR_CONFLICT, "op",
                         "the world is running; pause it first, by `configure`");
        operation->under_way = history->stepping = true;
        history->ticks_left = operation->item.clock.ticks;
    }
    if (history->ticks_left > 0 && !history_step(history, jobs, outcome))
        heap_exhausted();
    history->ticks_left -= history->ticks_left > 0;
    return history->ticks_left == 0 && history_finish(history, operation);
}

bool history_apply(History *history, Operation *operation, carom_jobs *jobs, Outcome *outcome)
{
    operation_prepare(operation, history->world);
    if (operation->error.code != CAROM_OK && !operation->under_way)
        return true;
    const OperationType *type = type_of(&operation->item);
    if (!operation->under_way && (history->rewinding || (history->stepping && !type->apply)))
        return !fail(&operation->error, CAROM_ERROR_CONFLICT, "op",
                     "a step or a rewind is under way; wait for its end");
    if (type == &step_operation)
        return step_on(history, operation, jobs, outcome);
    if (type == &rewind_operation)
        return history_rewind(history, operation, jobs, outcome);
    if (!operation_item_changes_world(&operation->item)) {
        operation_apply(operation, history->world, outcome);
        return true;
    }
    uint32_t client = operation->sender.client;
    id_list_include(&history->clients, client);
    history->last_client = client > history->last_client ? client : history->last_client;
    history_settle(history, outcome);
    apply_and_record(history, operation, outcome);
    return true;
}

void history_interrupt(History *history)
{
    history->ticks_left = 0;
}

void history_leave(History *history, uint32_t client, Outcome *outcome)
{
    if (!id_list_has(&history->clients, client))
        return;
    id_list_exclude(&history->clients, client);
    array_each (Hold, hold, &history->holds)
        hold->id = hold->client == client ? 0 : hold->id;
    if (!history->unsettled)
        record_leave(history, client, outcome);
}

void history_set_budget(History *history, uint64_t budget)
{
    history->budget = budget;
    if (!history->unsettled)
        record_settings(history);
}
