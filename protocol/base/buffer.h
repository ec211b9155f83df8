// The arrays that every layer passes around: bytes, and ids. A zeroed one is empty.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/array.h"
#include "carom/types.h"
#include "protocol/base/heap.h"

typedef ARRAY(uint8_t) Buffer;
typedef ARRAY(carom_id) IdList;

void buffer_append(Buffer *bytes, const void *data, size_t size);

bool id_list_has(const IdList *ids, carom_id id);
void id_list_include(IdList *ids, carom_id id);
void id_list_exclude(IdList *ids, carom_id id);
