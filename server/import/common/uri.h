// The URIs with which a glTF or 3MF file names its other parts.
#pragma once

#include "protocol/base/arena.h"

// Decodes percent-escapes (RFC 3986, section 2.1). A % that starts none stays, as does %00.
char *uri_decode(Arena *arena, const char *uri);
