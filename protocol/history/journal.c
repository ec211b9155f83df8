#include "protocol/history/journal.h"

#include <string.h>

#define LIMIT(name)                                                                                                    \
    {                                                                                                                  \
#name, &long_key, offsetof(world_limits, name), "", RANGE(0, UINT32_MAX), .always = true                       \
    }

const form limits_form = {"limits", sizeof(world_limits),
                          .keys = KEYS(LIMIT(bodies), LIMIT(triangles), LIMIT(soft_points), LIMIT(spawned))};

#define AT(member) offsetof(journal_record, member)
#define CLIENT ROW("client", &whole_key, AT(sender.client), "", BITS)

static const form_variant *const records[] = {
    [RECORD_OPERATION] = VARIANT("operation", "",
                                 KEYS(CLIENT, {"role", &choice_key, AT(sender.role), "", .choices = role_names},
                                      {"message", &bytes_key, AT(message), "", .required = true})),
    [RECORD_LEAVE] = VARIANT("leave", "", KEYS(CLIENT)),
    [RECORD_SETTINGS] = VARIANT("settings", "",
                                KEYS({"budget", &long_key, AT(budget), "", RANGE(0, 1e15)},
                                     {"limits", &map_key, AT(limits), "", .required = true, .form = &limits_form})),
    NULL,
};

static const form record_form = {
    "record", sizeof(journal_record), KEYS({"tick", &long_key, AT(tick), "", RANGE(0, 2e15), .always = true}), "type",
    AT(type), .variants = records,
};

void journal_add(buffer *journal, const simulation *world, journal_record record)
{
    record.tick = carom_world_definition(world->physics).tick;
    writer out = {ENCODING_MESSAGEPACK, .bytes = *journal};
    form_write(&(form_writer){.out = &out}, &record_form, &record);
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
static uint32_t hash_motion(const simulation *world, motion_scratch *moved)
{
    while ((moved->count = carom_body_states(world->physics, CAROM_SELECT_MOVED, moved->items, moved->capacity)) >
           moved->capacity)
        list_reserve(moved, moved->count);
    uint64_t sum = 0; // the states come in no set order
    list_each (const carom_body_state, state, moved)
        sum += absorb(state->id, &state->pose, sizeof state->pose) ^
               absorb(absorb(0, &state->velocity, sizeof state->velocity), &state->angular_velocity,
                      sizeof state->angular_velocity);
    carom_soft_state soft;
    for (size_t i = 0; world->entities.counts[CAROM_KIND_SOFT] && i < world->entities.all.count; i++) {
        const entity *thing = &world->entities.all.items[i];
        if (thing->kind == CAROM_KIND_SOFT && carom_soft_get(world->physics, thing->label.id, &soft) == CAROM_OK &&
            !soft.asleep)
            sum += absorb(soft.id, soft.surface.vertices, soft.surface.vertex_count * sizeof(carom_vector));
    }
    return (uint32_t)sum;
}

bool journal_add_step(buffer *journal, const simulation *world, motion_scratch *scratch)
{
    uint32_t hash = hash_motion(world, scratch);
    writer out = {ENCODING_MESSAGEPACK, .bytes = *journal};
    write_integer(&out, hash);
    *journal = out.bytes;
    return hash != 0;
}

static void note_difference(journal_player *player, uint64_t tick)
{
    player->first_difference = player->first_difference ? player->first_difference : tick;
}

static void play_record(journal_player *player, simulation *world, const journal_record *record, outcome *result)
{
    if (record->type == RECORD_LEAVE) {
        simulation_leave(world, record->sender.client, result);
    } else if (record->type == RECORD_SETTINGS) {
        carom_world_set_budget(world->physics, record->budget);
        simulation_set_limits(world, record->limits);
    } else {
        operation *request =
            operation_read(record->message.bytes, record->message.size, ENCODING_MESSAGEPACK, record->sender);
        operation_prepare_archived(request, world, player->archive);
        operation_apply(request, world, result);
        if (request->why.code != PROBLEM_NONE)
            note_difference(player, record->tick + 1);
        operation_destroy(request);
    }
}

bool journal_play(journal_player *player, simulation *world, carom_jobs *jobs, outcome *result, problem *why)
{
    arena memory = {0};
    journal_record record;
    value *next = value_parse_next(&memory, player->journal.bytes, player->journal.size, &player->offset, why);
    bool is_step = next && next->type == VALUE_INTEGER;
    bool read = is_step || (next && form_read(&(form_reader){&memory, .why = why}, &record_form, next, &record));
    if (is_step) {
        if (!simulation_step(world, jobs, result))
            heap_exhausted();
        player->steps++;
        if (hash_motion(world, &player->scratch) != next->integer)
            note_difference(player, carom_world_definition(world->physics).tick);
    } else if (read) {
        play_record(player, world, &record, result);
    }
    arena_free(&memory);
    return read || refuse_within(why, "journal");
}

bool journal_has_ended(const journal_player *player)
{
    return player->offset >= player->journal.size;
}
