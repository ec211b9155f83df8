// Cells of a CSV file (RFC 4180) that a spreadsheet opens as they are meant.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/encoding/value.h"

// Text that a spreadsheet could take for a formula, a number or a date gets an apostrophe before it, which marks it as
// text. So nothing that a scene holds is ever run.
void csv_write_text(Buffer *out, const char *text);

// A number, a boolean as 1 or 0 so that it plots, or a string. Anything else, or NULL, makes an empty cell.
void csv_write_value(Buffer *out, const Value *value);
