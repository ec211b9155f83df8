#include "simulation/world/players_schema.h"

#include <string.h>

#include "simulation/operations/operation_table.h"
#include "simulation/state/player_keys.h"

enum { MAX_SEATS = 100000, MAX_TEAMS = 256 };

// Seconds. The default outlasts a reload or a server's restart, and frees a seat before the others tire of waiting.
#define DEFAULT_LINGER 10
#define LONGEST_LINGER 1e9

// Messages a second in a game: more than anyone types, and too few to drown the others.
#define DEFAULT_SEND_RATE 20

// Rooms of one game; and seconds for which an empty one waits for players.
enum { DEFAULT_ROOMS = 100, MAX_ROOMS = 1000000 };
#define DEFAULT_EMPTY 30

#define RATE RANGE(1e-6, 1e6)

// Fills a list of words for a choice, which ends with a NULL.
static void list_play_operations(const char *names[MAX_OPERATION_TYPES + 1])
{
    size_t count = 0;
    for (size_t i = 0; operation_type_at(i); i++)
        if (operation_type_at(i)->role == ROLE_PLAY)
            names[count++] = operation_type_at(i)->variant.name;
    names[count] = NULL;
}

// Anyone may watch, so an operation of the role view may be listed to no effect.
static bool read_operation_name(SchemaReader *in, const Value *name, size_t *index)
{
    const OperationType *type = operation_type_named(value_text(name));
    if (type && type->role != ROLE_ADMIN) {
        *index = operation_index(type);
        return true;
    }
    if (type)
        return fail(in->error, CAROM_ERROR_INVALID, "", "is \"%s\", which is for admins alone", type->variant.name);
    const char *names[MAX_OPERATION_TYPES + 1];
    list_play_operations(names);
    return fail_choice(in, name, names);
}

static bool read_ops(SchemaReader *in, const SchemaKey *key, Value *list, void *target)
{
    (void)key;
    if (!check_list(in, list, 0, MAX_OPERATION_TYPES))
        return false;
    for (ListCursor cursor = {.list = list}; cursor.index < list->count;) {
        size_t index = 0;
        if (!read_operation_name(in, list_next(&cursor), &index))
            return error_within(in->error, "[%u]", cursor.index - 1);
        *(uint64_t *)target |= (uint64_t)1 << index;
    }
    return true;
}

static void write_ops(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    write_array(to->out);
    for (size_t i = 0; operation_type_at(i); i++)
        if (*(const uint64_t *)source >> i & 1)
            write_string(to->out, operation_type_at(i)->variant.name);
    write_end(to->out);
}

static void describe_ops(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    const char *names[MAX_OPERATION_TYPES + 1] = {0};
    for (size_t i = 0, count = 0; operation_type_at(i); i++)
        if (operation_type_at(i)->role != ROLE_ADMIN)
            names[count++] = operation_type_at(i)->variant.name;
    choices_key.describe(json_schema, &(SchemaKey){key->name, .choices = names});
}

static const KeyType ops_key = {sizeof(uint64_t), read_ops, write_ops, describe_ops};

static bool read_rates(SchemaReader *in, const SchemaKey *key, Value *map, void *target)
{
    if (map->type != VALUE_MAP)
        return fail_type(in, map, "a map from operations to numbers, such as {\"send\": 2}");
    for (const Member *member = map->members; member < map->members + map->count; member++) {
        Value name = {VALUE_STRING, (uint32_t)strlen(member->key), .text = member->key};
        size_t index = 0;
        if (!read_operation_name(in, &name, &index) ||
            !read_number(in, &member->content, key->low, key->high, false, (double *)target + index))
            return error_within(in->error, "%s", member->key);
    }
    return true;
}

static void write_rates(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    const double *rates = source;
    write_map(to->out);
    for (size_t i = 0; operation_type_at(i); i++)
        if (rates[i] > 0)
            write_real(write_key(to->out, operation_type_at(i)->variant.name), rates[i]);
    write_end(to->out);
}

static void describe_rates(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    write_string(write_key(json_schema->out, "type"), "object");
    write_map(write_key(json_schema->out, "additionalProperties"));
    real_key.describe(json_schema, key);
    write_end(json_schema->out);
}

static const KeyType rates_key = {MAX_OPERATION_TYPES * sizeof(double), read_rates, write_rates, describe_rates};

static void start_rooms(void *record, int variant)
{
    (void)variant;
    *(struct RoomSettings *)record = (struct RoomSettings){DEFAULT_ROOMS, DEFAULT_EMPTY};
}

static const Schema rooms_schema = {
    "rooms",
    sizeof(struct RoomSettings),
    KEYS({"max", &whole_key, offsetof(struct RoomSettings, max), "The most rooms at once.", RANGE(1, MAX_ROOMS)},
         {"empty", &real_key, offsetof(struct RoomSettings, empty),
          "Seconds after which a room with no players closes.", RANGE(0, LONGEST_LINGER)}),
    .start = start_rooms,
};

static bool has_rooms(const void *record)
{
    return ((const PlayerSettings *)record)->rooms.max;
}

static bool limits_ops(const void *record)
{
    return ((const PlayerSettings *)record)->limits_ops;
}

static void start_settings(void *record, int variant)
{
    (void)variant;
    PlayerSettings *settings = record;
    settings->is_game = true;
    settings->linger = DEFAULT_LINGER;
    settings->rates[operation_index(&send_operation)] = DEFAULT_SEND_RATE;
}

static bool finish_settings(SchemaReader *in, Value *map, void *record)
{
    PlayerSettings *settings = record;
    settings->limits_ops = value_get(map, "ops");
    char name[PLAYER_NAME_SIZE];
    for (size_t i = 0; i < settings->team_count; i++)
        if (!player_name_copy(name, settings->teams[i], in->error))
            return error_within(in->error, "teams[%zu]", i);
    return !settings->rooms.max || settings->seats ||
           fail(in->error, CAROM_ERROR_INVALID, "seats", "is missing; rooms need to know how many players each takes");
}

#define AT(member) offsetof(PlayerSettings, member)

const Schema players_settings_schema = {
    "players",
    sizeof(PlayerSettings),
    KEYS({"ops", &ops_key, AT(ops),
          "What the role play may do besides watching. By default all, or with rules only `input` and `send`.",
          .is_written = limits_ops, .no_default = true},
         {"rates", &rates_key, AT(rates), "For any operation, the most a second from one player.", RATE},
         {"max_owned", &whole_key, AT(max_owned), "The most things that one player may have spawned.",
          RANGE(1, UINT32_MAX)},
         {"linger", &real_key, AT(linger), "Seconds for which a player who has gone keeps their seat and things.",
          RANGE(0, LONGEST_LINGER)},
         {"view", &real_key, AT(view), "Players know only of what is about this near to the body that they control.",
          LENGTH},
         {"seats", &whole_key, AT(seats), "The most players at once.", RANGE(1, MAX_SEATS)},
         {"teams", &list_key, AT(teams), "A player whose ticket names no team gets the smallest of these.",
          RANGE(0, MAX_TEAMS), LIST_OF(&text_key, .high = NAME_LIMIT), .count_offset = AT(team_count)},
         {"rooms", &map_key, AT(rooms), "Those who ask to join get a copy of this world that has a free seat.",
          .schema = &rooms_schema, .is_written = has_rooms, .no_default = true}),
    .start = start_settings,
    .finish = finish_settings,
};

void player_settings_complete(PlayerSettings *settings, const Value *scene)
{
    if (!value_get(scene, "rules"))
        return;
    if (!settings->is_game)
        schema_set_defaults(&players_settings_schema, 0, settings);
    if (!settings->limits_ops)
        settings->ops = (uint64_t)1 << operation_index(&input_operation) | (uint64_t)1
                                                                               << operation_index(&send_operation);
    settings->limits_ops = true;
}
