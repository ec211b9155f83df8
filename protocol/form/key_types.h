// The types of key that any form can use, each with the C type of its member.
#pragma once

#include "protocol/form/form.h"

extern const key_type real_key;    // double, or `count` of them
extern const key_type whole_key;   // int32_t or uint32_t, or `count` of them
extern const key_type long_key;    // uint64_t
extern const key_type boolean_key; // bool
extern const key_type choice_key;  // int: an index into `choices`
extern const key_type choices_key; // uint32_t: a bit for each of the `choices` that is listed
extern const key_type text_key;    // const char *, of 1 to `high` bytes
extern const key_type map_key;     // the record of `form`, in place
extern const key_type list_key;    // a pointer to records of `item`, and their number at `count_offset`

bool read_number(form_reader *in, const value *item, double low, double high, bool whole, double *number);
bool check_list(form_reader *in, const value *item, double shortest, double longest);

// Writes the "$ref" of a form into an open map.
void describe_form(form_schema *schema, const form *layout);

// Writes the members of a JSON object into the open map.
void describe_as(form_schema *schema, const char *json);
