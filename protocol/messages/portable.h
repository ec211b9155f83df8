// Whether every client could decode a value if the server passed it on.
#pragma once

#include "protocol/encoding/value.h"

// The parsers already refuse what no client should meet: extension types, keys that are not strings, and text that is
// not UTF-8. This also fails on the key "__proto__", at which MessagePack libraries for JavaScript give up on the whole
// message. It is for new input only, since stored worlds may hold that key.
bool check_portable(const Value *value, carom_error *error);
