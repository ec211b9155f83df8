// The types of key that any schema can use, each with the C type of its member.
#pragma once

#include "protocol/schema/schema.h"

extern const KeyType real_key;    // double, or `count` of them
extern const KeyType whole_key;   // int32_t or uint32_t, or `count` of them
extern const KeyType long_key;    // uint64_t
extern const KeyType boolean_key; // bool
extern const KeyType choice_key;  // int: an index into `choices`
extern const KeyType choices_key; // uint32_t: a bit for each of the `choices` that is listed
extern const KeyType text_key;    // const char *, of 1 to `high` bytes
extern const KeyType map_key;     // the record of `schema`, in place
extern const KeyType list_key;    // a pointer to records of `item`, and their number at `count_offset`

bool read_number(SchemaReader *in, const Value *item, double low, double high, bool whole, double *number);
bool check_list(SchemaReader *in, const Value *item, double shortest, double longest);

// Writes the "$ref" of a schema into an open map.
void describe_schema(JsonSchemaWriter *json_schema, const Schema *schema);

// Writes the members of a JSON object into the open map.
void describe_as(JsonSchemaWriter *json_schema, const char *json);
