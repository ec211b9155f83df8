// Changes a world, and journals each change.
#include <assert.h>

#include "simulation/history/history_internal.h"
#include "simulation/history/mentions.h"
#include "simulation/history/savepoint.h"
#include "simulation/operations/players.h"
#include "simulation/rules/rounds.h"
#include "simulation/state/inputs.h"
#include "simulation/state/notices.h"

uint64_t history_tick(const History *history)
{
    return carom_world_definition(history->simulation->physics).tick;
}

static void add_keyframe(History *history, bool on_tick)
{
    timeline_add_keyframe(&history->timeline, history->position, snapshot_take(history->simulation), on_tick);
    timeline_prune(&history->timeline, history_tick(history));
    history->eventful = false;
}

static void restart_timeline(History *history)
{
    history_preserve_savepoints(history);
    timeline_clear(&history->timeline);
    add_keyframe(history, true);
    history->resets = history->simulation->resets;
    history->newest_tick = history_tick(history);
    history->cursor.has_past = false;
}

History *history_start(Simulation *simulation, size_t memory_cap)
{
    History *history = heap_new(History, 1);
    history->simulation = simulation;
    history->timeline = timeline_make(memory_cap, simulation->origin.item.def.rate);
    return history;
}

History *history_create(Simulation *simulation, size_t memory_cap)
{
    History *history = history_start(simulation, memory_cap);
    restart_timeline(history);
    return history;
}

void history_destroy(History *history)
{
    if (!history)
        return;
    timeline_clear(&history->timeline);
    history_drop_oldest_savepoints(history, history->savepoints.count);
    array_free(&history->savepoints);
    simulation_destroy(history->simulation);
    array_free(&history->scratch);
    array_free(&history->player.scratch);
    array_free(&history->clients);
    array_free(&history->present);
    array_free(&history->holds);
    free(history);
}

Simulation *history_simulation(const History *history)
{
    return history->simulation;
}

// Call it after adding to the journal.
static void advance(History *history, bool eventful, bool on_tick)
{
    history->position = timeline_end(&history->timeline);
    history->newest_tick = history_tick(history);
    history->timeline.rate = carom_world_definition(history->simulation->physics).rate;
    history->eventful |= eventful;
    history->cursor.eventful |= eventful;
    if (history->resets != history->simulation->resets)
        restart_timeline(history);
    else if (timeline_wants_keyframe(&history->timeline, history->newest_tick, history->eventful))
        add_keyframe(history, on_tick);
}

void history_add_record(History *history, JournalRecord record)
{
    assert(!history->unsettled && history->position == timeline_end(&history->timeline));
    journal_add(&history->timeline.journal, history->simulation, record);
    advance(history, true, false);
}

// Applies and journals the host's budget and limits, if the simulation has others.
static void record_settings(History *history)
{
    Simulation *simulation = history->simulation;
    WorldLimits limits = simulation->input_limits;
    uint64_t own = simulation->settings.budget,
             budget = history->budget && (!own || history->budget < own) ? history->budget : own;
    if (carom_world_definition(simulation->physics).budget == budget && limits_equal(&simulation->limits, &limits))
        return;
    carom_world_set_budget(simulation->physics, budget);
    simulation_set_limits(simulation, limits);
    history_add_record(history, (JournalRecord){RECORD_SETTINGS, .budget = budget, .limits = limits});
}

static void record_leave(History *history, uint32_t client, Outcome *outcome)
{
    if (simulation_leave(history->simulation, client, outcome))
        history_add_record(history, (JournalRecord){RECORD_LEAVE, .sender.client = client});
}

static carom_id next_id_of(const History *history)
{
    return carom_world_definition(history->simulation->physics).next_id;
}

// Other physics would not make the same pieces, so an operation on a new piece is stored with a checkpoint that has it.
static void note_mentions(StoreCursor *cursor, EncodedValue message)
{
    if (!cursor->new_pieces.end)
        return;
    Arena arena = {0};
    carom_error error;
    MentionList mentions = {0};
    mentions_collect(value_parse(&arena, message.bytes, message.size, ENCODING_MESSAGEPACK, &error), &mentions);
    array_each (const Mention, mention, &mentions)
        cursor->needs_checkpoint |= mention->id >= cursor->new_pieces.first && mention->id < cursor->new_pieces.end;
    array_free(&mentions);
    arena_free(&arena);
}

// Looks at the events from index `first` on.
static void note_pieces(StoreCursor *cursor, const Outcome *outcome, size_t first)
{
    for (size_t i = first; i < outcome->events.count; i++)
        array_each (const carom_id, piece, &outcome->events.items[i].pieces)
            cursor->new_pieces = (IdRange){cursor->new_pieces.end ? cursor->new_pieces.first : *piece, *piece + 1};
}

static void apply_and_record(History *history, Operation *operation, Outcome *outcome)
{
    carom_id next_id = next_id_of(history);
    operation_apply(operation, history->simulation, outcome);
    if (operation->error.code != CAROM_OK)
        return;
    array_each (const NamedMesh, mesh, &operation->meshes)
        if (!mesh->borrowed)
            mesh_list_include(&timeline_last(&history->timeline)->meshes, mesh);
    EncodedValue message = encode_value(&operation->memory, operation->root);
    history_add_record(history, (JournalRecord){RECORD_OPERATION, .sender = operation->sender, .message = message,
                                                .next_id = next_id});
    note_mentions(&history->cursor, message);
}

// Journals what the hooks do. No keyframe may fall among their records, so the caller advances afterwards.
typedef struct {
    History *history;
    bool after_step;
    size_t count;
} HookRecorder;

static void record_emitted(void *context, const EmittedOperation *operation)
{
    HookRecorder *recorder = context;
    History *history = recorder->history;
    EncodedValue message = {operation->message.items, operation->message.count};
    mesh_list_include_all(&timeline_last(&history->timeline)->meshes, &operation->meshes);
    journal_add(&history->timeline.journal, history->simulation,
                (JournalRecord){RECORD_OPERATION, .sender = SCRIPT_ACTOR, .message = message,
                                .next_id = operation->next_id, .in_tick = operation->in_tick,
                                .ends_tick = recorder->after_step});
    note_mentions(&history->cursor, message);
    recorder->count++;
}

bool history_run_rules(History *history, Outcome *outcome)
{
    if (history->unsettled) { // the past stands still, so the rules do not hear a message that is sent during it
        rules_truncate_queue(history->simulation, 0);
        return false;
    }
    HookRecorder recorder = {.history = history};
    rules_run_queue(history->simulation, &(RulesJournal){record_emitted, &recorder}, outcome);
    if (recorder.count) {
        history->change_count++;
        advance(history, true, false);
    }
    return recorder.count;
}

// The script is client 0, and never leaves.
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
    Simulation *simulation = history->simulation;
    IdList absent = presence_find_absent(history);
    array_each (const uint32_t, player, &absent)
        record_leave(history, *player, outcome);
    array_free(&absent);
    IdList owners = simulation_owners(simulation);
    array_each (const uint32_t, owner, &owners)
        if (!id_list_has(&history->clients, *owner) && !players_find_id(&simulation->players, *owner))
            record_leave(history, *owner, outcome);
    array_free(&owners);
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
    if (history->position < timeline_end(&history->timeline))
        history_preserve_savepoints(history);
    timeline_truncate(&history->timeline, history->position);
    history->newest_tick = history_tick(history);
    settle_clients(history, outcome);
    record_settings(history);
    presence_seat_all(history, outcome);
}

bool history_step(History *history, carom_jobs *jobs, Outcome *outcome)
{
    assert(!history->rewinding);
    history_settle(history, outcome);
    history_run_rules(history, outcome);
    Simulation *simulation = history->simulation;
    HookRecorder recorder = {.history = history};
    RulesJournal journal = {record_emitted, &recorder};
    simulation_begin_tick(simulation, outcome);
    rules_run_tick(simulation, &journal, outcome);
    size_t event_count = outcome->events.count;
    if (!simulation_step(simulation, jobs, outcome))
        return false;
    note_pieces(&history->cursor, outcome, event_count);
    bool moved = journal_add_step(&history->timeline.journal, simulation, &history->scratch);
    recorder.after_step = true;
    rules_run_events(simulation, event_count, &journal, outcome);
    advance(history, moved || recorder.count, true);
    return true;
}

void history_write_clock_reply(Operation *operation, uint64_t tick)
{
    Writer reply = {.format = ENCODING_MESSAGEPACK};
    begin_ok(&reply, operation->seq);
    end_ok(&reply, tick);
    array_free(&operation->reply);
    operation->reply = reply.bytes;
}

void history_finish(History *history, Operation *operation)
{
    assert(operation->under_way && history_is_busy(history));
    history_write_clock_reply(operation, history_tick(history));
    operation->under_way = history->stepping = history->rewinding = false;
}

static bool continue_step(History *history, Operation *operation, carom_jobs *jobs, Outcome *outcome)
{
    if (!operation->under_way) {
        if (!history->simulation->paused)
            return !fail(&operation->error, CAROM_ERROR_CONFLICT, "op",
                         "the world is running; pause it first, by `configure`");
        operation->under_way = history->stepping = true;
        history->ticks_left = operation->item.clock.ticks;
    }
    if (history->ticks_left > 0 && !history_step(history, jobs, outcome))
        heap_exhausted();
    history->ticks_left -= history->ticks_left > 0;
    history->change_count++;
    if (history->ticks_left == 0)
        history_finish(history, operation);
    return history->ticks_left == 0;
}

// Settling drops the ticks ahead, which a refused operation must not do.
static void settle_and_apply(History *history, Operation *operation, Outcome *outcome)
{
    History before = *history;
    before.timeline = timeline_copy(&history->timeline);
    Snapshot *snapshot = snapshot_take(history->simulation);
    size_t notice_count = outcome->notices.count;
    history_settle(history, outcome);
    apply_and_record(history, operation, outcome);
    if (operation->error.code == CAROM_OK) {
        timeline_clear(&before.timeline);
    } else {
        snapshot_restore(history->simulation, snapshot);
        notices_truncate(outcome, notice_count);
        before.timeline.pinned_position = history->timeline.pinned_position;
        timeline_clear(&history->timeline);
        history->timeline = before.timeline;
        history->position = before.position;
        history->newest_tick = before.newest_tick;
        history->cursor = before.cursor;
        history->unsettled = true;
    }
    snapshot_release(snapshot);
}

// Inputs are like steps: they come all the time, are stored in due course, and are no change for a reply to wait for.
// So one must not drop the ticks ahead of someone who is scrubbing.
static void apply_input(History *history, Operation *operation, Outcome *outcome)
{
    Simulation *simulation = history->simulation;
    if (history->unsettled) {
        fail(&operation->error, CAROM_ERROR_CONFLICT, "op", "the world is showing its past, and takes no input");
        return;
    }
    operation_apply(operation, simulation, outcome);
    if (operation->error.code != CAROM_OK)
        return;
    const Player *player = acting_player(&operation->item, simulation, operation->sender);
    history_add_record(history, (JournalRecord){RECORD_INPUT, .sender.client = player->id,
                                                .input = input_as_applied(simulation, &operation->item.player.input)});
}

void history_note_client(History *history, uint32_t client)
{
    id_list_include(&history->clients, client);
    history->last_client = client > history->last_client ? client : history->last_client;
}

static void apply_change(History *history, Operation *operation, Outcome *outcome)
{
    history_note_client(history, operation->sender.client);
    if (history->unsettled)
        settle_and_apply(history, operation, outcome);
    else
        apply_and_record(history, operation, outcome);
    history->change_count += operation->error.code == CAROM_OK;
}

bool history_apply(History *history, Operation *operation, carom_jobs *jobs, Outcome *outcome)
{
    operation_prepare(operation, history->simulation);
    if (operation->error.code != CAROM_OK && !operation->under_way)
        return true;
    const OperationType *type = type_of(&operation->item);
    if (!operation->under_way && (history->rewinding || (history->stepping && !type->apply)))
        return !fail(&operation->error, CAROM_ERROR_CONFLICT, "op",
                     "a step or a rewind is under way; wait for its end");
    if (type == &step_operation)
        return continue_step(history, operation, jobs, outcome);
    if (type == &rewind_operation)
        return history_rewind(history, operation, jobs, outcome);
    if (!presence_identify(history, operation, outcome))
        return true;
    history_run_rules(history, outcome); // the sender may just have joined
    if (type == &input_operation)
        apply_input(history, operation, outcome);
    else if (operation_item_changes_world(&operation->item))
        apply_change(history, operation, outcome);
    else
        operation_apply(operation, history->simulation, outcome);
    history_run_rules(history, outcome);
    return true;
}

uint64_t history_change_count(const History *history)
{
    return history->change_count;
}

bool history_is_busy(const History *history)
{
    return history->stepping || history->rewinding;
}

void history_interrupt(History *history)
{
    history->ticks_left = 0;
}

void history_leave(History *history, uint32_t connection, Outcome *outcome)
{
    uint32_t client = presence_end(history, connection);
    if (!id_list_has(&history->clients, client))
        return;
    id_list_exclude(&history->clients, client);
    array_each (Hold, hold, &history->holds)
        hold->id = hold->client == client ? 0 : hold->id;
    if (!history->unsettled)
        record_leave(history, client, outcome);
    history_run_rules(history, outcome);
}

void history_set_budget(History *history, uint64_t budget)
{
    history->budget = budget;
    if (!history->unsettled)
        record_settings(history);
}
