// Changes a world, and journals each change.
#include "protocol/history/inside.h"

uint64_t history_tick(const history *self)
{
    return carom_world_definition(self->world->physics).tick;
}

static void add_keyframe(history *self, bool on_tick)
{
    timeline_add_keyframe(&self->past, self->position, snapshot_take(self->world), on_tick);
    timeline_prune(&self->past, history_tick(self));
    self->eventful = false;
}

static void begin_anew(history *self)
{
    timeline_clear(&self->past);
    add_keyframe(self, true);
    self->resets = self->world->resets;
    self->newest_tick = history_tick(self);
    self->stored.has_past = false;
}

history *history_start(simulation *world, size_t memory)
{
    history *self = heap_new(history, 1);
    self->world = world;
    self->past = (timeline){memory ? memory : 1, .rate = world->origin.item.def.rate};
    self->budget = world->origin.item.def.budget;
    return self;
}

history *history_create(simulation *world, size_t memory)
{
    history *self = history_start(world, memory);
    begin_anew(self);
    return self;
}

void history_destroy(history *past)
{
    if (!past)
        return;
    timeline_clear(&past->past);
    snapshot_release(past->before_rewind);
    simulation_destroy(past->world);
    list_free(&past->scratch);
    list_free(&past->player.scratch);
    list_free(&past->clients);
    list_free(&past->holds);
    free(past);
}

simulation *history_simulation(const history *past)
{
    return past->world;
}

// After the journal grew.
static void advance(history *self, bool eventful, bool on_tick)
{
    self->position = timeline_end(&self->past);
    self->newest_tick = history_tick(self);
    self->eventful |= eventful;
    self->stored.eventful |= eventful;
    if (self->resets != self->world->resets)
        begin_anew(self);
    else if (timeline_wants_keyframe(&self->past, self->newest_tick, self->eventful))
        add_keyframe(self, on_tick);
}

static void record(history *self, journal_record entry)
{
    journal_add(&self->past.journal, self->world, entry);
    advance(self, true, false);
}

static void record_settings(history *self)
{
    simulation *world = self->world;
    world_limits was = world->limits, now = world->input_limits;
    if (carom_world_definition(world->physics).budget == self->budget && was.bodies == now.bodies &&
        was.triangles == now.triangles && was.soft_points == now.soft_points && was.spawned == now.spawned)
        return;
    carom_world_set_budget(world->physics, self->budget);
    simulation_set_limits(world, now);
    record(self, (journal_record){RECORD_SETTINGS, .budget = self->budget, .limits = now});
}

static void record_leave(history *self, uint32_t client, outcome *result)
{
    if (simulation_leave(self->world, client, result))
        record(self, (journal_record){RECORD_LEAVE, .sender.client = client});
}

static void apply_and_record(history *self, operation *request, outcome *result)
{
    operation_apply(request, self->world, result);
    if (request->why.code != PROBLEM_NONE)
        return;
    list_each (const named_mesh, entry, &request->meshes)
        if (!entry->borrowed)
            mesh_list_include(&timeline_last(&self->past)->meshes, entry);
    record(self, (journal_record){RECORD_OPERATION, .sender = request->sender,
                                  .message = encode_value(&request->memory, request->root)});
    self->stored.has_promise = true;
}

static bool is_still_held(const history *self, hold grip)
{
    list_each (const hold, present, &self->holds)
        if (present->client == grip.client && present->id == grip.id)
            return true;
    return grip.client == 0;
}

static void settle_clients(history *self, outcome *result)
{
    static const char release[] = "{\"op\": \"release\"}";
    simulation *world = self->world;
    id_list gone = {0};
    list_each (const entity, thing, &world->entities.all)
        if (thing->label.transient && thing->label.owner && !id_list_has(&self->clients, thing->label.owner))
            id_list_include(&gone, thing->label.owner);
    list_each (const carom_id, client, &gone)
        record_leave(self, *client, result);
    list_free(&gone);
    for (size_t i = world->holds.count; i-- > 0;) {
        if (is_still_held(self, world->holds.items[i]))
            continue;
        actor holder = {world->holds.items[i].client, ROLE_PLAY};
        operation *request = operation_read(release, sizeof release - 1, ENCODING_JSON, holder);
        apply_and_record(self, request, result);
        operation_destroy(request);
    }
}

void history_settle(history *self, outcome *result)
{
    if (!self->unsettled)
        return;
    self->unsettled = false;
    timeline_truncate(&self->past, self->position);
    self->newest_tick = history_tick(self);
    settle_clients(self, result);
    record_settings(self);
}

bool history_step(history *past, carom_jobs *jobs, outcome *result)
{
    history_settle(past, result);
    if (!simulation_step(past->world, jobs, result))
        return false;
    advance(past, journal_add_step(&past->past.journal, past->world, &past->scratch), true);
    return true;
}

bool history_finish(history *self, operation *request)
{
    writer reply = {.format = ENCODING_MESSAGEPACK};
    begin_ok(&reply, request->seq);
    end_ok(&reply, self->world);
    request->reply = reply.bytes;
    request->under_way = self->stepping = self->rewinding = false;
    self->stored.has_promise = true;
    return true;
}

static bool step_on(history *self, operation *request, carom_jobs *jobs, outcome *result)
{
    if (!request->under_way) {
        if (!self->world->paused)
            return !refuse(&request->why, PROBLEM_CONFLICT, "op",
                           "the world is running; pause it first, by `configure`");
        request->under_way = self->stepping = true;
        self->ticks_left = request->item.clock.ticks;
    }
    if (self->ticks_left > 0 && !history_step(self, jobs, result))
        heap_exhausted();
    self->ticks_left -= self->ticks_left > 0;
    return self->ticks_left == 0 && history_finish(self, request);
}

bool history_apply(history *past, operation *request, carom_jobs *jobs, outcome *result)
{
    operation_prepare(request, past->world);
    if (request->why.code != PROBLEM_NONE && !request->under_way)
        return true;
    const operation_type *type = type_of(&request->item);
    if (!request->under_way && (past->rewinding || (past->stepping && !type->apply)))
        return !refuse(&request->why, PROBLEM_CONFLICT, "op", "a step or a rewind is under way; wait for its end");
    if (type == &step_operation)
        return step_on(past, request, jobs, result);
    if (type == &rewind_operation)
        return history_rewind(past, request, jobs, result);
    if (!operation_item_changes_world(&request->item)) {
        operation_apply(request, past->world, result);
        return true;
    }
    uint32_t client = request->sender.client;
    id_list_include(&past->clients, client);
    past->last_client = client > past->last_client ? client : past->last_client;
    history_settle(past, result);
    apply_and_record(past, request, result);
    return true;
}

void history_interrupt(history *past)
{
    past->ticks_left = 0;
}

void history_leave(history *past, uint32_t client, outcome *result)
{
    if (!id_list_has(&past->clients, client))
        return;
    id_list_exclude(&past->clients, client);
    list_each (hold, grip, &past->holds)
        grip->id = grip->client == client ? 0 : grip->id;
    if (!past->unsettled)
        record_leave(past, client, result);
}

void history_set_budget(history *past, uint64_t budget)
{
    past->budget = budget;
    if (!past->unsettled)
        record_settings(past);
}
