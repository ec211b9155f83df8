#include "simulation/state/player_keys.h"

#include <math.h>
#include <string.h>

#include "simulation/state/inputs.h"

_Static_assert(PLAYER_NAME_SIZE == NAME_LIMIT + 1, "a body can be named after any player");

// Names reach logs and terminals, so they may hold no control character.
bool player_name_copy(char target[PLAYER_NAME_SIZE], const char *name, carom_error *error)
{
    size_t length = strlen(name);
    if (!length)
        return fail(error, CAROM_ERROR_INVALID, "", "is empty, but must have some text");
    if (length > NAME_LIMIT)
        return fail(error, CAROM_ERROR_LIMIT, "", "has %zu bytes, over the limit of %d", length, NAME_LIMIT);
    for (size_t i = 0; i < length; i++)
        if ((uint8_t)name[i] < ' ' || name[i] == '\x7f')
            return fail(error, CAROM_ERROR_INVALID, "", "has a control character at byte %zu", i + 1);
    memcpy(target, name, length + 1);
    return true;
}

static bool read_name(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    (void)key;
    return item->type == VALUE_STRING ? player_name_copy(target, item->text, in->error)
                                      : fail_type(in, item, "a string");
}

static void write_name(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    write_string(to->out, source);
}

static void describe_name(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    text_key.describe(json_schema, &(SchemaKey){key->name, .high = NAME_LIMIT});
}

// Its size is that of the first byte, which is all that tells a name from the default of none.
const KeyType player_name_key = {1, read_name, write_name, describe_name};

static bool read_input_data(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    EncodedValue encoded = {0};
    if (!data_key.read(in, key, item, &encoded))
        return false;
    if (encoded.size > INPUT_DATA_LIMIT)
        return fail(in->error, CAROM_ERROR_LIMIT, "", "takes %zu bytes, over the limit of %d for an input; use `send`",
                    encoded.size, INPUT_DATA_LIMIT);
    InputData *data = target;
    data->size = (uint16_t)encoded.size;
    if (encoded.size)
        memcpy(data->bytes, encoded.bytes, encoded.size);
    return true;
}

static void write_input_data(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    const InputData *data = source;
    data_key.write(to, key, &(EncodedValue){data->bytes, data->size});
}

static void describe_input_data(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    data_key.describe(json_schema, key);
}

const KeyType input_data_key = {sizeof(InputData), read_input_data, write_input_data, describe_input_data};

static void start_input(void *record, int variant)
{
    (void)variant;
    *(Input *)record = NO_INPUT;
}

static const Schema input_schema = {"input", sizeof(Input), KEYS(INPUT_KEYS(0)), .start = start_input};

void input_write(Writer *out, const Input *input)
{
    schema_write(&(SchemaWriter){.out = out}, &input_schema, input);
}

// The list is [player, tick, seen, jump, move x, move z, throttle, steer, brake] and then any data.
enum { COMPACT_CONTROLS = 4, COMPACT_NUMBERS = 9 };

// A whole number takes one byte where a real one takes nine.
static void write_short(Writer *out, double number)
{
    if (number == floor(number))
        write_integer(out, (int64_t)number);
    else
        write_real(out, number);
}

void input_write_compact(Writer *out, uint32_t player, const Input *input)
{
    const carom_input *controls = &input->controls;
    const double numbers[COMPACT_NUMBERS] = {player,
                                             (double)input->tick,
                                             input->seen,
                                             controls->jump,
                                             controls->move[0],
                                             controls->move[1],
                                             controls->throttle,
                                             controls->steer,
                                             controls->brake};
    write_array(out);
    for (size_t i = 0; i < COMPACT_NUMBERS; i++)
        write_short(out, numbers[i]);
    if (input->data.size)
        write_encoded(out, input->data.bytes, input->data.size);
    write_end(out);
}

bool input_read_compact(SchemaReader *in, Value *list, uint32_t *player, Input *input)
{
    if (!check_list(in, list, COMPACT_NUMBERS, COMPACT_NUMBERS + 1))
        return false;
    ListCursor cursor = {.list = list};
    double id = 0, tick = 0, jump = 0;
    *input = NO_INPUT;
    carom_input *controls = &input->controls;
    double *const axes[COMPACT_NUMBERS - COMPACT_CONTROLS] = {&controls->move[0], &controls->move[1],
                                                              &controls->throttle, &controls->steer, &controls->brake};
    bool read = read_number(in, list_next(&cursor), 1, UINT32_MAX, true, &id) &&
                read_number(in, list_next(&cursor), 0, LATEST_TICK, true, &tick) &&
                read_number(in, list_next(&cursor), NOT_SEEN, LATEST_TICK, false, &input->seen) &&
                read_number(in, list_next(&cursor), 0, 1, true, &jump);
    for (size_t i = 0; read && i < count_of(axes); i++)
        read = read_number(in, list_next(&cursor), -1, 1, false, axes[i]);
    if (!read)
        return false;
    *player = (uint32_t)id;
    input->tick = (uint64_t)tick;
    controls->jump = jump != 0;
    return list->count == COMPACT_NUMBERS || read_input_data(in, NULL, list_next(&cursor), &input->data);
}

typedef struct {
    Player player; // without its waiting inputs
    Input *waiting;
    size_t waiting_count;
} PlayerItem;

typedef struct {
    PlayerItem *all;
    Ban *bans;
    size_t count, ban_count;
} PlayersItem;

#define PLAYER_AT(member) offsetof(PlayerItem, member)

static void start_player(void *record, int variant)
{
    (void)variant;
    ((PlayerItem *)record)->player.input = NO_INPUT;
}

static const Schema player_schema = {
    "player",
    sizeof(PlayerItem),
    KEYS({"id", &whole_key, PLAYER_AT(player.id), "", RANGE(1, UINT32_MAX), .required = true},
         {"name", &player_name_key, PLAYER_AT(player.identity.name), "", .required = true},
         {"team", &player_name_key, PLAYER_AT(player.identity.team), .help = ""},
         {"away", &boolean_key, PLAYER_AT(player.is_away), .help = ""},
         {"leaves_at", &long_key, PLAYER_AT(player.leaves_at), "", RANGE(0, LATEST_TICK)},
         {"input", &map_key, PLAYER_AT(player.input), "", .schema = &input_schema},
         {"waiting", &list_key, PLAYER_AT(waiting), "", RANGE(0, MAX_WAITING_INPUTS),
          LIST_OF(&map_key, .schema = &input_schema), .count_offset = PLAYER_AT(waiting_count)}),
    .start = start_player,
};

static const Schema ban_schema = {
    "ban",
    sizeof(Ban),
    .keys = KEYS({"name", &player_name_key, offsetof(Ban, name), "", .required = true},
                 {"until", &long_key, offsetof(Ban, until), "", RANGE(0, LATEST_TICK)}),
};

static const Schema players_schema = {
    "players",
    sizeof(PlayersItem),
    .keys = KEYS({"all", &list_key, offsetof(PlayersItem, all), "", BITS, LIST_OF(&map_key, .schema = &player_schema),
                  .count_offset = offsetof(PlayersItem, count)},
                 {"bans", &list_key, offsetof(PlayersItem, bans), "", BITS, LIST_OF(&map_key, .schema = &ban_schema),
                  .count_offset = offsetof(PlayersItem, ban_count)}),
};

static bool read_players(SchemaReader *in, const SchemaKey *key, Value *map, void *target)
{
    (void)key;
    PlayerTable *players = target;
    PlayersItem item;
    if (!schema_read(in, &players_schema, map, &item))
        return false;
    for (size_t i = 0; i < item.count; i++) {
        const PlayerItem *stored = &item.all[i];
        if (players_find(players, stored->player.identity.name) || players_find_id(players, stored->player.id))
            return fail(in->error, CAROM_ERROR_INVALID, "all", "has a player twice");
        Player *player = players_add(players, stored->player);
        for (size_t n = 0; n < stored->waiting_count; n++)
            if (!inputs_add(player, &stored->waiting[n], in->error))
                return false;
    }
    for (size_t i = 0; i < item.ban_count; i++)
        array_push(&players->bans, item.bans[i]);
    return true;
}

static void write_players(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    const PlayerTable *players = source;
    PlayersItem item = {heap_new(PlayerItem, players->all.count), players->bans.items, 0, players->bans.count};
    array_each (const Player, player, &players->all)
        item.all[item.count++] = (PlayerItem){*player, player->waiting.items, player->waiting.count};
    schema_write(to, &players_schema, &item);
    free(item.all);
}

const KeyType players_key = {sizeof(PlayerTable), read_players, .write = write_players};
