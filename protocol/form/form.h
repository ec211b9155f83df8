// A form is a table that ties the keys of a map to the members of a struct. Checking, reading, writing, the errors and
// the JSON Schema all follow from it.
#pragma once

#include "protocol/value/writer.h"

typedef struct form form;
typedef struct form_key form_key;

typedef struct {
    arena *memory; // for what the record points to; the values that were read may go first
    problem *why;
    bool trusted;                  // our own saved state, which may have drifted out of the ranges
    struct scene_reading *reading; // for the key types of scenes
} form_reader;

typedef struct {
    writer *out;
    struct scene_writing *writing;
} form_writer;

typedef struct {
    writer *out;
    LIST(const form *) forms; // those referred to so far
} form_schema;

typedef struct {
    size_t size; // of the member, or of each of its `count` items; 0 for the size of the key's form
    bool (*read)(form_reader *in, const form_key *key, value *item, void *target);
    void (*write)(form_writer *to, const form_key *key, const void *source); // NULL if the key is only read
    void (*describe)(form_schema *schema, const form_key *key);              // writes into an open map
} key_type;

struct form_key {
    const char *name;
    const key_type *type;
    size_t offset; // of its member in the record
    const char *help;
    double low, high; // of a number, or of a list's length
    unsigned count;   // of numbers in a short list of fixed length, such as a vector
    bool required;
    bool no_default;                        // to leave it out is not the same as to give any one value
    bool always;                            // written even at its default
    bool (*is_written)(const void *record); // overrides both that and the default
    const char *const *choices;             // up to a NULL
    const form *form;                       // of a nested map
    const form_key *item;                   // of a list
    size_t count_offset;                    // of a list's size_t length in the record
};

// A table of keys, in the order in which they are read.
#define KEYS(...) ((const form_key[]){__VA_ARGS__, {0}})

// clang-format off
#define ROW(...) {__VA_ARGS__} // for a macro that stands for a key
#define VARIANT(...) (&(const form_variant){__VA_ARGS__})
// clang-format on

// One of the kinds of a form, with keys of its own.
typedef struct {
    const char *name, *help;
    const form_key *keys;
} form_variant;

struct form {
    const char *name;
    size_t size;
    const form_key *keys;
    const char *tag;                                           // the key that names the variant, such as "type"
    size_t tag_offset;                                         // of the int that holds its index
    const form_variant *const *variants;                       // up to a NULL
    void (*start)(void *record, int variant);                  // sets the defaults that are not zero
    bool (*finish)(form_reader *in, value *map, void *record); // checks what concerns several keys
};

bool form_read(form_reader *in, const form *layout, value *map, void *record);

// Each leaves out the keys that are at their defaults. The second writes into an open map.
void form_write(form_writer *to, const form *layout, const void *record);
void form_write_keys(form_writer *to, const form *layout, const void *record);

void form_set_defaults(const form *layout, int variant, void *record);

// The variant's keys and then the form's own, by index; NULL after the last.
const form_key *form_key_at(const form *layout, int variant, size_t index);

size_t key_size(const form_key *key);

// Refuses `item` as "is a string, but must be `wanted`".
bool refuse_type(form_reader *in, const value *item, const char *wanted);

// Refuses a word that is none of the choices, with the nearest and all of them.
bool refuse_choice(form_reader *in, const value *item, const char *const *choices);

// Checks that the map has exactly one of the keys, which end with a NULL.
bool require_one_of(form_reader *in, const value *map, const char *const *keys);
