// The JSON Schema of a form, for editors to complete and check with.
#pragma once

#include "protocol/schema/schema.h"

void write_json_schema(Writer *out, const Schema *root, const char *title);
