// The operations that concern only their connection: `subscribe`, `ping`, `pointer` and `view`.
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

static bool check_view(SchemaReader *in, Value *map, OperationItem *item)
{
    item->view.has_position = value_get(map, "position");
    if (item->view.has_position && reference_is_given(item->body))
        return fail(in->error, CAROM_ERROR_INVALID, "position", "cannot go with \"follow\"; give one of them");
    return item->view.radius > 0 || (!item->view.has_position && !reference_is_given(item->body)) ||
           fail(in->error, CAROM_ERROR_INVALID, "radius", "is missing; give it in metres");
}

static bool apply_view(const OperationItem *item, Application *application)
{
    View view = item->view;
    Sight sight = sight_of(application->simulation, rights_of(application));
    if (reference_is_given(item->body) &&
        !resolve(&sight, item->body, CAROM_KIND_BODY, "follow", &view.follow, application->error))
        return false;
    application->change->views = true;
    application->change->view = view;
    return true;
}

const OperationType view_operation = {
    {"view", "Chooses the part of the world to be sent. With no keys, it is the whole world.",
     KEYS({"radius", &real_key, OPERATION_AT(view.radius), "What is this near is sent, in metres.", LENGTH},
          {"follow", &reference_key, OPERATION_AT(body),
           .help = "The body at its centre; by default, the one that the player controls."},
          {"position", &real_key, OPERATION_AT(view.position), "Its centre, in place of `follow`.",
           VECTOR(POSITION_LIMIT), .no_default = true})},
    ROLE_VIEW,
    .apply = apply_view,
    .check = check_view,
};
