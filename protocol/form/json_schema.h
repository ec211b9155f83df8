// The JSON Schema of a form, for editors to complete and check with.
#pragma once

#include "protocol/form/form.h"

void write_json_schema(writer *out, const form *root, const char *title);
