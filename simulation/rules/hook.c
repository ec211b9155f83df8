#include "simulation/rules/hook.h"

#include "simulation/state/notices.h"

static void apply_and_keep(HookRound *round, Operation *operation)
{
    Simulation *simulation = round->simulation;
    EmittedOperation emitted = {.next_id = carom_world_definition(simulation->physics).next_id,
                                .in_tick = simulation->tick_begun};
    operation_apply(operation, simulation, round->outcome);
    if (operation->error.code != CAROM_OK || !operation_item_changes_world(&operation->item))
        return;
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_value(&out, operation->root);
    emitted.message = out.bytes;
    array_each (const NamedMesh, mesh, &operation->meshes)
        if (!mesh->borrowed)
            mesh_list_include(&emitted.meshes, mesh);
    array_push(&round->emitted, emitted);
}

static void truncate_emitted(HookRound *round, size_t count)
{
    while (round->emitted.count > count) {
        EmittedOperation emitted = array_pop(&round->emitted);
        array_free(&emitted.message);
        mesh_list_free(&emitted.meshes);
    }
}

static void drop_postponed(HookRound *round)
{
    array_each (Operation *, operation, &round->postponed)
        operation_destroy(*operation);
    round->postponed.count = 0;
}

static void apply_postponed(HookRound *round)
{
    array_each (Operation *, operation, &round->postponed) {
        array_free(&(*operation)->reply);
        apply_and_keep(round, *operation);
        assert((*operation)->error.code == CAROM_OK);
    }
    drop_postponed(round);
}

static bool cannot_fail(HookRound *round, const Operation *operation)
{
    const OperationType *type = type_of(&operation->item);
    Application trial = {round->simulation, SCRIPT_ACTOR, round->outcome, .error = &(carom_error){0}};
    return type->changes_world && type->cannot_fail && round->postponed.count < BATCH_LIMIT &&
           type->cannot_fail(&operation->item, &trial);
}

static void postpone(HookRound *round, Operation *operation)
{
    Writer reply = {.format = ENCODING_MESSAGEPACK};
    begin_ok(&reply, operation->seq);
    end_ok(&reply, carom_world_definition(round->simulation->physics).tick);
    operation->reply = reply.bytes;
    array_push(&round->postponed, operation);
}

const Operation *hook_perform(HookCall *call, Value *message)
{
    HookRound *round = call->round;
    operation_destroy(round->last);
    Operation *operation = round->last = operation_from_value(message, SCRIPT_ACTOR);
    operation_prepare(operation, round->simulation);
    if (operation->error.code != CAROM_OK)
        return operation;
    if (cannot_fail(round, operation)) {
        postpone(round, operation);
        round->last = NULL;
        return operation;
    }
    if (!round->snapshot && (round->postponed.count || operation_item_changes_world(&operation->item))) {
        assert(!round->emitted.count);
        round->snapshot = snapshot_take(round->simulation);
    }
    apply_postponed(round);
    apply_and_keep(round, operation);
    return operation;
}

bool hook_commit(HookCall *call, Value *message, carom_error *error)
{
    if (message) {
        Operation *operation = operation_from_value(message, SCRIPT_ACTOR);
        apply_and_keep(call->round, operation);
        *error = operation->error;
        operation_destroy(operation);
        if (error->code != CAROM_OK)
            return false;
    }
    apply_postponed(call->round);
    return true;
}

// Hands the operations from index `first` on to the journal.
static void publish(HookRound *round, size_t first)
{
    for (size_t i = first; round->journal && i < round->emitted.count; i++)
        round->journal->record(round->journal->context, &round->emitted.items[i]);
    if (!round->snapshot)
        truncate_emitted(round, 0);
}

static void drop_snapshot(HookRound *round)
{
    truncate_emitted(round, 0);
    snapshot_release(round->snapshot);
    round->snapshot = NULL;
}

// Goes back to the state after the first `count` operations.
static void roll_back(HookRound *round, size_t count)
{
    Outcome unseen = {.silent = true};
    snapshot_restore(round->simulation, round->snapshot);
    for (size_t i = 0; i < count; i++) {
        EmittedOperation *emitted = &round->emitted.items[i];
        Operation *operation =
            operation_read_stored((EncodedValue){emitted->message.items, emitted->message.count}, SCRIPT_ACTOR);
        operation_prepare_archived(operation, round->simulation, &emitted->meshes);
        operation_apply(operation, round->simulation, &unseen);
        assert(operation->error.code == CAROM_OK);
        operation_destroy(operation);
    }
    outcome_clear(&unseen);
    drop_snapshot(round);
}

bool hook_run(HookRound *round, HookCall *call)
{
    Simulation *simulation = round->simulation;
    RulesHost *host = &simulation->rules_host;
    assert(host->program && !round->postponed.count);
    size_t emitted = round->emitted.count, notices = round->outcome->notices.count, queued = host->queue.count;
    uint32_t resets = simulation->resets;
    carom_error error = {0};
    call->round = round;
    call->function = call->function ? call->function : hook_names[call->hook];
    bool succeeded = host->engine->call(host->program, call, &error);
    round->work += call->work;
    operation_destroy(round->last);
    round->last = NULL;
    if (succeeded) {
        publish(round, emitted);
        return true;
    }
    drop_postponed(round);
    if (round->emitted.count > emitted)
        roll_back(round, emitted);
    notices_truncate(round->outcome, notices);
    rules_truncate_queue(simulation, queued);
    simulation->resets = resets;
    outcome_report(round->outcome, carom_world_definition(simulation->physics).tick, error.code, call->function,
                   error.message);
    return false;
}

void hook_round_apply(HookRound *round, const Writer *message)
{
    size_t emitted = round->emitted.count;
    Operation *operation =
        operation_read_stored((EncodedValue){message->bytes.items, message->bytes.count}, SCRIPT_ACTOR);
    apply_and_keep(round, operation);
    if (operation->error.code != CAROM_OK)
        outcome_report(round->outcome, carom_world_definition(round->simulation->physics).tick, operation->error.code,
                       "set_state", operation->error.message);
    operation_destroy(operation);
    publish(round, emitted);
}

bool hook_round_has_work_left(HookRound *round)
{
    if (round->work > ROUND_WORK && !round->is_exhausted) {
        carom_error error;
        fail(&error, CAROM_ERROR_LIMIT, "", "%s: the hooks of this tick ran over %d instructions, so some were skipped",
             round->simulation->rules_host.source->name, ROUND_WORK);
        outcome_report(round->outcome, carom_world_definition(round->simulation->physics).tick, error.code, "",
                       error.message);
        round->is_exhausted = true;
    }
    return !round->is_exhausted;
}

void hook_round_end(HookRound *round)
{
    assert(!round->last && !round->postponed.count);
    drop_snapshot(round);
    array_free(&round->emitted);
    array_free(&round->postponed);
}
