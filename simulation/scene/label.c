#include "simulation/scene/label.h"

#include <stdio.h>
#include <string.h>

#include "simulation/scene/footprint.h"
#include "simulation/scene/reading.h"
#include "simulation/scene/writing.h"

const char *const access_names[] = {"all", "owner", "admin", NULL};

// Data is never binary, so in a stored state four bytes, lowest first, give the index of data that came before.
enum { INDEX_SIZE = 4 };

static bool read_label_data(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    SceneReading *reading = in->reading;
    EncodedValue *data = target;
    if (in->trusted && item->type == VALUE_BYTES && item->count == INDEX_SIZE) {
        uint32_t index = 0;
        for (int i = 0; i < INDEX_SIZE; i++)
            index |= (uint32_t)(uint8_t)item->text[i] << 8 * i;
        if (index >= reading->stored_data.count)
            return fail(in->error, CAROM_ERROR_INVALID, "", "refers to data that has not come before it");
        *data = reading->stored_data.items[index];
        return true;
    }
    if (!data_key.read(in, key, item, data))
        return false;
    if (in->trusted && data->size > FREE_TEXT)
        array_push(&reading->stored_data, *data);
    return true;
}

static void write_label_data(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    const EncodedValue *data = source;
    bool is_shared = to->writing->purpose == FOR_STORING && data->size > FREE_TEXT;
    size_t index = 0;
    if (is_shared && written_find(&to->writing->stored_data, data->bytes, &index)) {
        uint8_t bytes[INDEX_SIZE];
        for (int i = 0; i < INDEX_SIZE; i++)
            bytes[i] = (uint8_t)(index >> 8 * i);
        write_bytes(to->out, bytes, sizeof bytes);
        return;
    }
    data_key.write(to, key, data);
    if (is_shared)
        written_add(&to->writing->stored_data, data->bytes);
}

static void describe_label_data(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    data_key.describe(json_schema, key);
}

const KeyType label_data_key = {sizeof(EncodedValue), read_label_data, write_label_data, describe_label_data};

enum { MAX_NAMES_IN_SET = 256 };

static bool read_name_set(SchemaReader *in, const SchemaKey *key, Value *list, void *target)
{
    (void)key;
    if (!check_list(in, list, 0, MAX_NAMES_IN_SET))
        return false;
    Buffer set = {0};
    array_push(&set, '\n');
    bool valid = true;
    for (ListCursor cursor = {.list = list}; valid && cursor.index < list->count;) {
        const char *name = "";
        valid = (text_key.read(in, &(SchemaKey){.high = NAME_LIMIT}, list_next(&cursor), (void *)&name) &&
                 (!strchr(name, '\n') || fail(in->error, CAROM_ERROR_INVALID, "", "has a line break"))) ||
                error_within(in->error, "[%u]", cursor.index - 1);
        buffer_append(&set, name, strlen(name));
        array_push(&set, '\n');
    }
    *(const char **)target = arena_copy(in->memory, set.items, set.count);
    array_free(&set);
    return valid;
}

static void write_name_set(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    (void)key;
    write_array(to->out);
    for (const char *name = *(const char *const *)source + 1; *name; name = strchr(name, '\n') + 1) {
        char text[NAME_LIMIT + 1];
        (void)snprintf(text, sizeof text, "%.*s", (int)strcspn(name, "\n"), name);
        write_string(to->out, text);
    }
    write_end(to->out);
}

static void describe_name_set(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    (void)key;
    describe_as(json_schema, "{\"type\": \"array\", \"items\": {\"type\": \"string\", \"minLength\": 1}}");
}

const KeyType name_set_key = {sizeof(const char *), read_name_set, write_name_set, describe_name_set};

bool name_set_has(const char *set, const char *name)
{
    char line[NAME_LIMIT + sizeof "\n\n"];
    (void)snprintf(line, sizeof line, "\n%s\n", name);
    return strstr(set, line);
}

static void start_label(void *record, int variant)
{
    (void)variant;
    *(Label *)record = NO_LABEL;
}

const Schema label_schema = {"soft body's label", sizeof(Label), KEYS(LABEL_KEYS), .start = start_label};
