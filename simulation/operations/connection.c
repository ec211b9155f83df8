// The operations that concern only their connection: `subscribe`, `ping` and `pointer`.
#include "simulation/operations/operation_table.h"

static bool apply_subscribe(const OperationItem *item, Application *application)
{
    application->change->subscribes = true;
    application->change->subscription = item->subscription ? item->subscription | 1U << CAROM_EVENT_UNSTABLE : 0;
    return true;
}

const OperationType subscribe_operation = {
    {"subscribe", "Chooses the events to get, in place of those before.",
     KEYS({"events", &choices_key, OPERATION_AT(subscription), "Types of event.", .required = true,
           .choices = event_names})},
    ROLE_VIEW,
    .apply = apply_subscribe,
};

static bool apply_ping(const OperationItem *item, Application *application)
{
    (void)item;
    (void)application;
    return true;
}

const OperationType ping_operation = {{"ping", "Asks for the tick.", NULL}, ROLE_VIEW, .apply = apply_ping};

static bool apply_pointer(const OperationItem *item, Application *application)
{
    application->change->points = true;
    application->change->pointer_shown = item->given & CAROM_SET_POSITION;
    application->change->pointer = item->push.point;
    return true;
}

const OperationType pointer_operation = {
    {"pointer", "Shows the others where this client points.",
     KEYS({"position", &real_key, OPERATION_AT(push.point), "Without it, the pointer is hidden.",
           VECTOR(POSITION_LIMIT), .no_default = true})},
    ROLE_PLAY,
    .apply = apply_pointer,
};
