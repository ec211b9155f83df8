#include "protocol/messages/portable.h"

#include <string.h>

bool check_portable(const Value *value, carom_error *error)
{
    for (uint32_t i = 0; value->type == VALUE_ARRAY && i < value->count; i++)
        if (!check_portable(&value->items[i], error))
            return error_within(error, "[%u]", i);
    for (uint32_t i = 0; value->type == VALUE_MAP && i < value->count; i++) {
        const Member *member = &value->members[i];
        if (strcmp(member->key, "__proto__") == 0)
            return fail(error, CAROM_ERROR_INVALID, member->key,
                        "is a key that JavaScript reserves, so some clients could not read it; choose another");
        if (!check_portable(&member->content, error))
            return error_within(error, "%s", member->key);
    }
    return true;
}
