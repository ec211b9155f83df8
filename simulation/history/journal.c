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

static uint64_t absorb(uint64_t hash, const void *reals, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof hash) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)reals + i, sizeof bits);
        hash = (hash ^ bits) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return hash;
}

// A hash of the whole state at every tick would make sleeping bodies cost time; any difference soon shows in motion.
static uint32_t hash_motion(const Simulation *simulation, MotionScratch *moved)
{
    while ((moved->count = carom_body_states(simulation->physics, CAROM_SELECT_MOVED, moved->items, moved->capacity)) >
           moved->capacity)
        array_reserve(moved, moved->count);
    uint64_t sum = 0; // the states come in no set order
    array_each (const carom_body_state, state, moved)
        sum += absorb(state->id, &state->pose, sizeof state->pose) ^
               absorb(absorb(0, &state->velocity, sizeof state->velocity), &state->angular_velocity,
                      sizeof state->angular_velocity);
    carom_soft_state soft;
    for (size_t i = 0; simulation->entities.counts[CAROM_KIND_SOFT] && i < simulation->entities.all.count; i++) {
        const Entity *entity = &simulation->entities.all.items[i];
        if (entity->kind == CAROM_KIND_SOFT &&
            carom_soft_get(simulation->physics, entity->label.id, &soft) == CAROM_OK && !soft.asleep)
            sum += absorb(soft.id, soft.surface.vertices, soft.surface.vertex_count * sizeof(carom_vector));
    }
    return (uint32_t)sum;
}

bool journal_add_step(Buffer *journal, const Simulation *simulation, MotionScratch *scratch)
{
    uint32_t hash = hash_motion(simulation, scratch);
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
        if (hash_motion(simulation, &player->scratch) != next->integer)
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
