#include "simulation/history/journal.h"

#include <assert.h>
#include <string.h>

#include "simulation/state/inputs.h"
#include "simulation/state/player_keys.h"
#include "simulation/state/roster.h"

#define AT(member) offsetof(JournalRecord, member)
#define CLIENT ROW("client", &whole_key, AT(sender.client), "", BITS)

static const SchemaVariant *const records[] = {
    [RECORD_OPERATION] =
        VARIANT("operation", "",
                KEYS(CLIENT, {"role", &choice_key, AT(sender.role), "", .choices = role_names},
                     {"message", &bytes_key, AT(message), "", .required = true},
                     {"next_id", &whole_key, AT(next_id), "", BITS}, {"in_tick", &boolean_key, AT(in_tick), .help = ""},
                     {"ends_tick", &boolean_key, AT(ends_tick), .help = ""})),
    [RECORD_LEAVE] = VARIANT("leave", "", KEYS(CLIENT)),
    [RECORD_SETTINGS] = VARIANT("settings", "",
                                KEYS({"budget", &long_key, AT(budget), "", RANGE(0, 1e15)},
                                     {"limits", &map_key, AT(limits), "", .required = true, .schema = &limits_schema})),
    [RECORD_JOIN] = VARIANT("join", "",
                            KEYS({"client", &whole_key, AT(sender.client), "", RANGE(1, UINT32_MAX), .required = true},
                                 {"player", &player_name_key, AT(identity.name), "", .required = true},
                                 {"team", &player_name_key, AT(identity.team), .help = ""})),
    NULL,
};

static const Schema record_schema = {
    "record",
    sizeof(JournalRecord),
    KEYS({"tick", &long_key, AT(tick), "", RANGE(0, LAST_STORED_TICK), .always = true}),
    "type",
    AT(type),
    .variants = records,
};

void journal_add(Buffer *journal, const Simulation *simulation, JournalRecord record)
{
    assert(record.type != RECORD_STEP);
    record.tick = carom_world_definition(simulation->physics).tick;
    Writer out = {ENCODING_MESSAGEPACK, .bytes = *journal};
    if (record.type == RECORD_INPUT)
        input_write_compact(&out, record.sender.client, &record.input);
    else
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

bool journal_read(EncodedValue journal, size_t *offset, Arena *arena, JournalRecord *record, carom_error *error)
{
    Value *value = value_parse_next(arena, journal.bytes, journal.size, offset, error);
    if (value && value->type == VALUE_INTEGER) {
        *record = (JournalRecord){RECORD_STEP, .motion_hash = value->integer};
        return true;
    }
    if (value_is_list(value)) {
        *record = (JournalRecord){.type = RECORD_INPUT};
        return input_read_compact(&(SchemaReader){arena, .error = error}, value, &record->sender.client,
                                  &record->input) ||
               error_within(error, "journal");
    }
    *record = (JournalRecord){0};
    return (value && schema_read(&(SchemaReader){arena, .error = error}, &record_schema, value, record)) ||
           error_within(error, "journal");
}

static bool apply_operation(const JournalRecord *record, Simulation *simulation, MeshList *archive, Outcome *outcome,
                            carom_error *error)
{
    if (record->in_tick)
        simulation_begin_tick(simulation, outcome);
    Operation *operation = operation_read_stored(record->message, record->sender);
    operation_prepare_archived(operation, simulation, archive);
    operation_apply(operation, simulation, outcome);
    *error = operation->error;
    operation_destroy(operation);
    return error->code == CAROM_OK;
}

static bool apply_input(const JournalRecord *record, Simulation *simulation, carom_error *error)
{
    Player *player = players_find_id(&simulation->players, record->sender.client);
    return player ? inputs_add(player, &record->input, error)
                  : fail(error, CAROM_ERROR_NOT_FOUND, "", "the player of an input is not in the world");
}

bool journal_apply(const JournalRecord *record, Simulation *simulation, MeshList *archive, carom_jobs *jobs,
                   Outcome *outcome, carom_error *error)
{
    switch (record->type) {
    case RECORD_OPERATION:
        return apply_operation(record, simulation, archive, outcome, error);
    case RECORD_INPUT:
        return apply_input(record, simulation, error);
    case RECORD_JOIN:
        roster_admit(simulation, record->sender.client, &record->identity, outcome);
        break;
    case RECORD_LEAVE:
        simulation_leave(simulation, record->sender.client, outcome);
        break;
    case RECORD_SETTINGS:
        carom_world_set_budget(simulation->physics, record->budget);
        simulation_set_limits(simulation, record->limits);
        break;
    case RECORD_STEP:
        if (!simulation_step(simulation, jobs, outcome))
            heap_exhausted();
        break;
    }
    return true;
}

static void note_difference(JournalPlayer *player, uint64_t tick)
{
    player->first_difference = player->first_difference ? player->first_difference : tick;
}

bool journal_play(JournalPlayer *player, Simulation *simulation, carom_jobs *jobs, Outcome *outcome, carom_error *error)
{
    assert(!journal_has_ended(player));
    Arena arena = {0};
    JournalRecord record;
    carom_error refusal;
    bool read = journal_read(player->journal, &player->offset, &arena, &record, error);
    if (read && !journal_apply(&record, simulation, player->archive, jobs, outcome, &refusal))
        note_difference(player, carom_world_definition(simulation->physics).tick + 1);
    rules_truncate_queue(simulation, 0); // what those hooks did is in the journal
    if (read && record.type == RECORD_STEP) {
        player->steps++;
        if (!motion_matches(simulation, &player->scratch, record.motion_hash))
            note_difference(player, carom_world_definition(simulation->physics).tick);
    }
    arena_free(&arena);
    return read;
}

bool journal_play_rest(JournalPlayer *player, Simulation *simulation, carom_jobs *jobs, carom_error *error)
{
    Outcome unseen = {.silent = true};
    bool played = true;
    while (played && !journal_has_ended(player)) {
        played = journal_play(player, simulation, jobs, &unseen, error);
        outcome_clear(&unseen);
    }
    return played;
}

// The next record without what it points to; at the end, a step.
static JournalRecord peek(const JournalPlayer *player)
{
    Arena arena = {0};
    JournalRecord record;
    carom_error error;
    size_t offset = player->offset;
    if (journal_has_ended(player) || !journal_read(player->journal, &offset, &arena, &record, &error))
        record = (JournalRecord){.type = RECORD_STEP};
    arena_free(&arena);
    return (JournalRecord){record.type, .in_tick = record.in_tick, .ends_tick = record.ends_tick};
}

bool journal_tick_goes_on(const JournalPlayer *player)
{
    return peek(player).ends_tick;
}

bool journal_is_between_ticks(const JournalPlayer *player)
{
    JournalRecord next = peek(player);
    return next.type != RECORD_STEP && !next.in_tick;
}

bool journal_has_ended(const JournalPlayer *player)
{
    return player->offset >= player->journal.size;
}
