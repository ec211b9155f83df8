// A schema is a table that ties the keys of a map to the members of a struct. Checking, reading, writing, the errors
// and the JSON Schema all follow from it.
#pragma once

#include "protocol/encoding/writer.h"

typedef struct Schema Schema;
typedef struct SchemaKey SchemaKey;

typedef struct {
    Arena *memory; // holds what the record points to, so the record may outlive the tree of values
    carom_error *error;
    bool trusted;                 // the input is a saved state, whose numbers may have drifted out of their ranges
    struct SceneReading *reading; // for the key types of scenes
    bool partial; // the input only patches a record: a key may be missing or null, and `finish` does not run
} SchemaReader;

typedef struct {
    Writer *out;
    struct SceneWriting *writing;
    bool with_defaults; // of numbers and switches, which are otherwise left out
} SchemaWriter;

typedef struct {
    Writer *out;
    ARRAY(const Schema *) schemas; // those that a "$ref" has named so far
} JsonSchemaWriter;

// How one type of key is read, written, and described in a JSON Schema.
typedef struct {
    size_t size; // of the member, or of each of its `count` items; 0 for the size of the key's schema
    bool (*read)(SchemaReader *in, const SchemaKey *key, Value *item, void *target);
    void (*write)(SchemaWriter *to, const SchemaKey *key, const void *source); // NULL if the key is only read
    void (*describe)(JsonSchemaWriter *json_schema, const SchemaKey *key);     // writes into an open map
} KeyType;

struct SchemaKey {
    const char *name;
    const KeyType *type;
    size_t offset; // of its member in the record
    const char *help;
    double low, high; // the range of a number, or of a list's length
    unsigned count;   // the length of a fixed list of numbers, such as 3 for a vector
    bool required;
    bool no_default;                        // leaving the key out differs from giving any value
    bool is_fixed;                          // no patch may change it
    bool always;                            // it is written even at its default
    bool (*is_written)(const void *record); // if set, it alone decides whether the key is written
    const char *const *choices;             // up to a NULL
    const Schema *schema;                   // of a nested map
    const SchemaKey *item;                  // of a list
    size_t count_offset;                    // where the record has a list's length, a size_t
};

// A table of keys, in the order in which they are read.
#define KEYS(...) ((const SchemaKey[]){__VA_ARGS__, {0}})

// clang-format off
#define ROW(...) {__VA_ARGS__} // for a macro that stands for a key
#define VARIANT(...) (&(const SchemaVariant){__VA_ARGS__})
// A row that lets every key of another schema pass too, for the record's `finish` to deal with.
#define PATCHES(other) {"", .schema = &(other)}
// clang-format on

// One of the kinds of a record, with keys of its own.
typedef struct {
    const char *name, *help;
    const SchemaKey *keys;
} SchemaVariant;

struct Schema {
    const char *name;
    size_t size;
    const SchemaKey *keys;
    const char *tag;                                            // the key that names the variant, such as "type"
    size_t tag_offset;                                          // of the int that holds its index
    const SchemaVariant *const *variants;                       // up to a NULL
    void (*start)(void *record, int variant);                   // sets the defaults that are not zero
    bool (*finish)(SchemaReader *in, Value *map, void *record); // checks what concerns several keys
};

// Sets the record to its defaults and fills it from the map. An unknown or repeated key is an error.
bool schema_read(SchemaReader *in, const Schema *schema, Value *map, void *record);

// Each leaves out the keys that are at their defaults. The second writes into an open map.
void schema_write(SchemaWriter *to, const Schema *schema, const void *record);
void schema_write_keys(SchemaWriter *to, const Schema *schema, const void *record);

void schema_set_defaults(const Schema *schema, int variant, void *record);

// The variant's keys and then the schema's own, by index; NULL after the last.
const SchemaKey *schema_key_at(const Schema *schema, int variant, size_t index);

// The key of that name in the first variant that has one, or NULL. The tag is no key.
const SchemaKey *schema_key_named(const Schema *schema, const char *name);

// The schemas of its PATCHES rows, by index; NULL after the last.
const Schema *schema_patched_at(const Schema *schema, int variant, size_t index);

bool schema_has_key(const Schema *schema, const char *name); // or a tag of that name

// 1 for a schema with no tag.
int schema_variant_count(const Schema *schema);

// Checks a value for a key on its own, as partial input.
bool schema_check_value(SchemaReader in, const Schema *schema, const SchemaKey *key, Value *item);

size_t key_size(const SchemaKey *key);

// Fails with "is a string, but must be `wanted`".
bool fail_type(SchemaReader *in, const Value *item, const char *wanted);

// Fails for a word that is none of the choices. The message suggests the nearest, and lists them all.
bool fail_choice(SchemaReader *in, const Value *item, const char *const *choices);

// Checks that the map has exactly one of the keys, which end with a NULL.
bool require_one_of(SchemaReader *in, const Value *map, const char *const *keys);
