#include "protocol/simulation/script.h"

#include <math.h>

#include "protocol/operation/operation_form.h"

// In ticks: a time such as 0.1 s must not miss its tick by the rounding of its digits.
static const double SLACK = 1e-6;

// How often an entry has come due, up to and including the start of that tick.
static double times_due(const operation_item *entry, double tick, double rate)
{
    double elapsed = (tick + SLACK) / rate - entry->time;
    if (elapsed < 0)
        return 0;
    return entry->every > 0 ? floor(elapsed / entry->every) + 1 : 1;
}

static void run_entry(simulation *world, size_t index, outcome *result)
{
    const operation_item *entry = &world->origin.item.script[index];
    writer reply = {.format = ENCODING_MESSAGEPACK};
    connection_change ignored = {0};
    problem why;
    application call = {world, {0, ROLE_ADMIN}, result, &reply, &ignored, .why = &why};
    if (!operation_item_apply(entry, &call)) {
        refuse_within(&why, "script[%zu]", index);
        list_free(&reply.bytes);
        reply = (writer){.format = ENCODING_MESSAGEPACK};
        write_error(&reply, entry->seq, &why);
        if (result->fault.code != PROBLEM_UNSTABLE)
            result->fault = why;
    }
    list_push(&result->script_replies, reply.bytes);
}

// Returns false if an entry put the clock back.
static bool run_due(simulation *world, outcome *result)
{
    carom_world_def def = carom_world_definition(world->physics);
    for (size_t i = 0; i < world->origin.item.script_count; i++) {
        const operation_item *entry = &world->origin.item.script[i];
        if (def.tick == 0 && type_of(entry) == &reset_operation)
            continue;
        double due = times_due(entry, (double)def.tick, def.rate) - times_due(entry, (double)def.tick - 1, def.rate);
        for (int n = 0; n < due; n++) {
            run_entry(world, i, result);
            if (carom_world_definition(world->physics).tick != def.tick)
                return false;
        }
    }
    return true;
}

void script_run(simulation *world, outcome *result)
{
    if (!run_due(world, result))
        run_due(world, result);
}

typedef struct {
    double tick;
    size_t index;
} appointment;

static int compare_appointments(const void *a, const void *b)
{
    const appointment *first = a, *second = b;
    if (first->tick != second->tick)
        return first->tick < second->tick ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

// Only the steps can tell which ids the pieces of broken bodies take, so an id that is not found passes.
static bool names_by_id(const operation_item *entry)
{
    return entry->body.id || entry->joint.id || entry->soft.id;
}

bool script_rehearse(simulation *world, problem *why)
{
    const scene_item *origin = &world->origin.item;
    appointment *order = heap_new(appointment, origin->script_count);
    for (size_t i = 0; i < origin->script_count; i++)
        order[i] = (appointment){ceil(origin->script[i].time * origin->def.rate - SLACK), i};
    qsort(order, origin->script_count, sizeof *order, compare_appointments);
    why->code = PROBLEM_NONE;
    for (size_t i = 0; i < origin->script_count && why->code == PROBLEM_NONE; i++) {
        outcome result = {.silent = true};
        if (order[i].tick >= (double)origin->def.tick)
            run_entry(world, order[i].index, &result);
        if (result.fault.code != PROBLEM_NOT_FOUND || !names_by_id(&origin->script[order[i].index]))
            *why = result.fault;
        outcome_clear(&result);
    }
    free(order);
    return why->code == PROBLEM_NONE;
}

uint64_t script_next_tick(const simulation *world)
{
    carom_world_def def = carom_world_definition(world->physics);
    uint64_t next = UINT64_MAX;
    for (size_t i = 0; i < world->origin.item.script_count; i++) {
        const operation_item *entry = &world->origin.item.script[i];
        double past = times_due(entry, (double)def.tick - 1, def.rate);
        if (past > 0 && entry->every == 0)
            continue;
        uint64_t tick = (uint64_t)fmax(ceil((entry->time + past * entry->every) * def.rate - SLACK), (double)def.tick);
        next = tick < next ? tick : next;
    }
    return next;
}
