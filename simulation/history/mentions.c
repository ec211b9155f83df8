#include "simulation/history/mentions.h"

static const char *const reference_keys[] = {"body", "joint", "soft", "a", "b"};

// The lists whose items can refer to things, in the order in which a spawn makes them.
static const char *const list_keys[] = {"ops", "bodies", "joints", "soft", "pins"};

void mentions_collect(const Value *operation, MentionList *mentions)
{
    for (size_t i = 0; i < count_of(reference_keys); i++) {
        const Value *reference = value_get(operation, reference_keys[i]);
        if (value_text(reference))
            array_push(mentions, (Mention){.name = reference->text});
        else if (reference && value_is_number(reference) && value_number(reference) >= 1 &&
                 value_number(reference) <= UINT32_MAX)
            array_push(mentions, (Mention){.id = (carom_id)value_number(reference)});
    }
    const char *name = value_text(value_get(operation, "name"));
    if (name)
        array_push(mentions, (Mention){.name = name, .is_new = true});
    for (size_t i = 0; i < count_of(list_keys); i++) {
        const Value *list = value_get(operation, list_keys[i]);
        for (uint32_t item = 0; list && list->type == VALUE_ARRAY && item < list->count; item++)
            mentions_collect(&list->items[item], mentions);
    }
}
