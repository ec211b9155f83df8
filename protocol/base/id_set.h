// Sets of ids, as lists in rising order.
#pragma once

#include "protocol/base/buffer.h"

// Makes any list a set.
void id_set_sort(IdList *ids);

bool id_set_has(const IdList *set, carom_id id);

// Each changes `set`, in time linear in the sizes of both.
void id_set_unite(IdList *set, const IdList *other);
void id_set_subtract(IdList *set, const IdList *other);

// The ids of the first that the second lacks. The caller frees them.
IdList id_set_difference(const IdList *set, const IdList *other);
