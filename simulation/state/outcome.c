#include "simulation/state/outcome.h"

#include <assert.h>

#include "protocol/messages/error.h"
#include "simulation/state/notices.h"

const char *const event_names[] = {"contact", "separate", "enter",    "exit",           "break",
                                   "error",   "stats",    "pointers", "contact_points", NULL};

static void write_event(Writer *out, const WorldEvent *event)
{
    assert(event->details.type <= CAROM_EVENT_UNSTABLE);
    const carom_event *details = &event->details;
    write_map(out);
    write_string(write_key(out, "type"), event_names[details->type]);
    write_integer(write_key(out, "tick"), (int64_t)event->tick);
    if (details->type == CAROM_EVENT_BREAK) {
        write_integer(write_key(out, kind_key(event->broken)), details->a);
        write_ids(write_key(out, "ids"), event->pieces.items, event->pieces.count);
    } else if (details->type == CAROM_EVENT_UNSTABLE) {
        write_integer(write_key(out, "soft"), details->a);
        write_string(write_key(out, "code"), error_code_name(CAROM_ERROR_UNSTABLE));
        write_string(write_key(out, "message"), "it " UNSTABLE_ADVICE);
    } else {
        write_integer(write_key(out, "a"), details->a);
        write_integer(write_key(out, "b"), details->b);
    }
    if (details->type == CAROM_EVENT_CONTACT) {
        write_vector(write_key(out, "point"), details->point);
        write_vector(write_key(out, "normal"), details->normal);
        write_vector(write_key(out, "relative_velocity"), details->relative_velocity);
        write_real(write_key(out, "impulse"), details->impulse);
    }
    write_end(out);
}

size_t outcome_write_events(const Outcome *outcome, uint32_t subscription, Writer *out)
{
    size_t count = 0;
    write_array(out);
    array_each (const WorldEvent, event, &outcome->events)
        if (subscription & 1U << event->details.type) {
            write_event(out, event);
            count++;
        }
    write_end(out);
    return count;
}

void outcome_clear(Outcome *outcome)
{
    notices_truncate(outcome, 0);
    array_free(&outcome->notices);
    array_each (WorldEvent, event, &outcome->events)
        array_free(&event->pieces);
    array_free(&outcome->events);
    array_each (Buffer, reply, &outcome->script_replies)
        array_free(reply);
    array_free(&outcome->script_replies);
    *outcome = (Outcome){.silent = outcome->silent};
}
