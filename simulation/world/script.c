#include "simulation/world/script.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "simulation/operations/operation_table.h"
#include "simulation/state/schedule.h"

// The memory that a reply takes beyond its bytes.
enum { REPLY_MEMORY = 256 };

static Schedule schedule_of(const OperationItem *entry)
{
    return (Schedule){entry->time, entry->every};
}

static void report_refusal(const OperationItem *entry, size_t index, carom_error error, Outcome *outcome)
{
    error_within(&error, "script[%zu]", index);
    Writer reply = {.format = ENCODING_MESSAGEPACK};
    write_error(&reply, entry->seq, &error);
    array_push(&outcome->script_replies, reply.bytes);
    if (outcome->fault.code != CAROM_ERROR_UNSTABLE)
        outcome->fault = error;
}

static void run_entry(Simulation *simulation, size_t index, Outcome *outcome)
{
    assert(index < simulation->origin.item.script_count);
    const OperationItem *entry = &simulation->origin.item.script[index];
    Writer reply = {.format = ENCODING_MESSAGEPACK};
    ConnectionChange ignored = {0};
    carom_error error;
    Application application = {simulation, SCRIPT_ACTOR, outcome, &reply, &ignored, .error = &error};
    if (operation_item_apply(entry, &application)) {
        array_push(&outcome->script_replies, reply.bytes);
    } else {
        array_free(&reply.bytes);
        report_refusal(entry, index, error, outcome);
    }
    outcome->output += REPLY_MEMORY + outcome->script_replies.items[outcome->script_replies.count - 1].count;
}

// Returns false if an entry put the clock back. An entry with a short period runs thousands of times in a tick, so the
// rest of a tick's entries are skipped once their output passes its limit.
static bool run_due(Simulation *simulation, Outcome *outcome)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    uint64_t output_before = outcome->output, limit = byte_limit(&simulation->limits, SHARE_OUTPUT);
    for (size_t i = 0; i < simulation->origin.item.script_count; i++) {
        const OperationItem *entry = &simulation->origin.item.script[i];
        if (def.tick == 0 && type_of(entry) == &reset_operation)
            continue;
        double due = schedule_times_due(schedule_of(entry), &def);
        for (int n = 0; n < due; n++) {
            if (outcome->output - output_before > limit) {
                carom_error error;
                fail(&error, CAROM_ERROR_LIMIT, "",
                     "was skipped with the rest of this tick's entries, whose output is over the limit of %" PRIu64
                     " bytes",
                     limit);
                report_refusal(entry, i, error, outcome);
                return true;
            }
            run_entry(simulation, i, outcome);
            if (carom_world_definition(simulation->physics).tick != def.tick)
                return false;
        }
    }
    return true;
}

void script_run(Simulation *simulation, Outcome *outcome)
{
    if (!run_due(simulation, outcome))
        run_due(simulation, outcome);
}

typedef struct {
    double tick;
    size_t index;
} DueEntry;

static int compare_due_entries(const void *a, const void *b)
{
    const DueEntry *first = a, *second = b;
    if (first->tick != second->tick)
        return first->tick < second->tick ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

// A rehearsal makes no steps, so it has no pieces of broken bodies. An id that it cannot find is therefore no error.
static bool names_by_id(const OperationItem *entry)
{
    return entry->body.id || entry->joint.id || entry->soft.id;
}

bool script_rehearse(Simulation *simulation, carom_error *error)
{
    const SceneItem *origin = &simulation->origin.item;
    DueEntry *order = heap_new(DueEntry, origin->script_count);
    for (size_t i = 0; i < origin->script_count; i++)
        order[i] = (DueEntry){tick_at(&origin->def, origin->script[i].time), i};
    qsort(order, origin->script_count, sizeof *order, compare_due_entries);
    error->code = CAROM_OK;
    for (size_t i = 0; i < origin->script_count && error->code == CAROM_OK; i++) {
        Outcome outcome = {.silent = true};
        if (order[i].tick >= (double)origin->def.tick)
            run_entry(simulation, order[i].index, &outcome);
        if (outcome.fault.code != CAROM_ERROR_NOT_FOUND || !names_by_id(&origin->script[order[i].index]))
            *error = outcome.fault;
        outcome_clear(&outcome);
    }
    free(order);
    return error->code == CAROM_OK;
}

uint64_t script_next_tick(const Simulation *simulation)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    double next = INFINITY;
    for (size_t i = 0; i < simulation->origin.item.script_count; i++)
        next = fmin(next, schedule_next_tick(schedule_of(&simulation->origin.item.script[i]), &def));
    return next <= LATEST_TICK ? (uint64_t)next : UINT64_MAX;
}
