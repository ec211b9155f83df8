#include "simulation/scene/label.h"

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
