// Keys that hold a number, or a list of a fixed number of them.
#include <math.h>
#include <stdio.h>

#include "protocol/schema/key_types.h"

bool read_number(SchemaReader *in, const Value *item, double low, double high, bool whole, double *number)
{
    if (!value_is_number(item))
        return fail_type(in, item, whole ? "a whole number" : "a number");
    *number = value_number(item);
    if (!isfinite(*number))
        return fail(in->error, CAROM_ERROR_INVALID, "", "is %s, but must be a finite number",
                    isnan(*number) ? "NaN" : "infinite");
    if (whole && *number != floor(*number))
        return fail(in->error, CAROM_ERROR_INVALID, "", "is %.15g, but must be a whole number", *number);
    if (in->trusted && !whole)
        return true;
    if (*number < low)
        return fail(in->error, CAROM_ERROR_INVALID, "", "is %.15g, but must be at least %.15g", *number, low);
    return *number <= high ||
           fail(in->error, CAROM_ERROR_INVALID, "", "is %.15g, over the limit of %.15g", *number, high);
}

static bool read_numbers(SchemaReader *in, const SchemaKey *key, Value *item, void *target)
{
    bool whole = key->type != &real_key;
    if (key->count && (!value_is_list(item) || item->count != key->count)) {
        char wanted[48];
        (void)snprintf(wanted, sizeof wanted, "a list of %u %snumbers", key->count, whole ? "whole " : "");
        return fail_type(in, item, wanted);
    }
    ListCursor cursor = {.list = item};
    for (unsigned i = 0; i < (key->count ? key->count : 1); i++) {
        double number = 0;
        if (!read_number(in, key->count ? list_next(&cursor) : item, key->low, key->high, whole, &number))
            return key->count && fail(in->error, CAROM_ERROR_INVALID, "", "item %u %s", i, in->error->message);
        if (key->type == &real_key)
            ((double *)target)[i] = number;
        else if (key->type == &long_key)
            ((uint64_t *)target)[i] = (uint64_t)number;
        else
            ((uint32_t *)target)[i] = (uint32_t)(int64_t)number;
    }
    return true;
}

static void write_numbers(SchemaWriter *to, const SchemaKey *key, const void *source)
{
    if (key->count)
        write_array(to->out);
    for (unsigned i = 0; i < (key->count ? key->count : 1); i++) {
        if (key->type == &real_key)
            write_real(to->out, ((const double *)source)[i]);
        else if (key->type == &long_key)
            write_integer(to->out, (int64_t)((const uint64_t *)source)[i]);
        else if (key->low < 0)
            write_integer(to->out, ((const int32_t *)source)[i]);
        else
            write_integer(to->out, ((const uint32_t *)source)[i]);
    }
    if (key->count)
        write_end(to->out);
}

static void describe_numbers(JsonSchemaWriter *json_schema, const SchemaKey *key)
{
    Writer *out = json_schema->out;
    if (key->count) {
        write_string(write_key(out, "type"), "array");
        write_integer(write_key(out, "minItems"), key->count);
        write_integer(write_key(out, "maxItems"), key->count);
        write_map(write_key(out, "items"));
    }
    write_string(write_key(out, "type"), key->type == &real_key ? "number" : "integer");
    write_real(write_key(out, "minimum"), key->low);
    write_real(write_key(out, "maximum"), key->high);
    if (key->count)
        write_end(out);
}

const KeyType real_key = {sizeof(double), read_numbers, write_numbers, describe_numbers};
const KeyType whole_key = {sizeof(uint32_t), read_numbers, write_numbers, describe_numbers};
const KeyType long_key = {sizeof(uint64_t), read_numbers, write_numbers, describe_numbers};
