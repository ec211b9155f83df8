#include "simulation/history/journal.h"

#include <string.h>

#define LIMIT(name)                                                                                                    \
    {                                                                                                                  \
#name, &long_key, offsetof(WorldLimits, name), "", RANGE(0, UINT32_MAX), .always = true                        \
    }

const Schema limits_schema = {"limits", sizeof(WorldLimits),
                              .keys = KEYS(LIMIT(bodies), LIMIT(triangles), LIMIT(soft_points), LIMIT(spawned))};

#define AT(member) offsetof(JournalRecord, member)
#define CLIENT ROW("client", &whole_key, AT(sender.client), "", BITS)

static const SchemaVariant *const records[] = {
    [RECORD_OPERATION] = VARIANT("operation", "",
                                 KEYS(CLIENT, {"role", &choice_key, AT(sender.role), "", .choices = role_names},
                                      {"message", &bytes_key, AT(message), "", .required = true})),
    [RECORD_LEAVE] = VARIANT("leave", "", KEYS(CLIENT)),
    [RECORD_SETTINGS] = VARIANT("settings", "",
                                KEYS({"budget", &long_key, AT(budget), "", RANGE(0, 1e15)},
                                     {"limits", &map_key, AT(limits), "", .required = true, .schema = &limits_schema})),
    NULL,
};

static const Schema record_schema = {
    "record", sizeof(JournalRecord), KEYS({"tick", &long_key, AT(tick), "", RANGE(0, 2e15), .always = true}), "type",
    AT(type), .variants = records,
};

void journal_add(Buffer *journal, const Simulation *simulation, JournalRecord record)
{
    record.tick = carom_world_definition(simulation->physics).tick;
    Writer out = {ENCODING_MESSAGEPACK, .bytes = *journal};
    schema_write(&(SchemaWriter){.out = &out}, &record_schema, &record);
    *journal = out.bytes;
}

bool journal_add_step(Buffer *journal, const Simulation *simulation, MotionScratch *scratch)
{
    int32_t hash = motion_hash(simulation, scratch);
    Writer out = {ENCODING_MESSAGEPACK, .bytes = *journal};
    write_integer(&out, hash);
    *journal = out.bytes;
    return hash != 0;
}

static void note_difference(JournalPlayer *player, uint64_t tick)
{
    player->first_difference = player->first_difference ? player->first_difference : tick;
}

static void play_record(JournalPlayer *player, Simulation *simulation, const JournalRecord *record, Outcome *outcome)
{
    if (record->type == RECORD_LEAVE) {
        simulation_leave(simulation, record->sender.client, outcome);
    } else if (record->type == RECORD_SETTINGS) {
        carom_world_set_budget(simulation->physics, record->budget);
        simulation_set_limits(simulation, record->limits);
    } else {
        Operation *operation = operation_read_stored(record->message, record->sender);
        operation_prepare_archived(operation, simulation, player->archive);
        operation_apply(operation, simulation, outcome);
        if (operation->error.code != CAROM_OK)
            note_difference(player, record->tick + 1);
        operation_destroy(operation);
    }
}

bool journal_play(JournalPlayer *player, Simulation *simulation, carom_jobs *jobs, Outcome *outcome, carom_error *error)
{
    Arena arena = {0};
    JournalRecord record;
    Value *next = value_parse_next(&arena, player->journal.bytes, player->journal.size, &player->offset, error);
    bool is_step = next && next->type == VALUE_INTEGER;
    bool read =
        is_step || (next && schema_read(&(SchemaReader){&arena, .error = error}, &record_schema, next, &record));
    if (is_step) {
        if (!simulation_step(simulation, jobs, outcome))
            heap_exhausted();
        player->steps++;
        if (!motion_matches(simulation, &player->scratch, next->integer))
            note_difference(player, carom_world_definition(simulation->physics).tick);
    } else if (read) {
        play_record(player, simulation, &record, outcome);
    }
    arena_free(&arena);
    return read || error_within(error, "journal");
}

bool journal_has_ended(const JournalPlayer *player)
{
    return player->offset >= player->journal.size;
}
