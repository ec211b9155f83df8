#include "protocol/state/outcome.h"

#include "protocol/state/notices.h"

const char *const event_names[] = {"contact", "separate", "enter",    "exit",           "break",
                                   "error",   "stats",    "pointers", "contact_points", NULL};

static void write_event(writer *out, const world_event *event)
{
    const carom_event *details = &event->details;
    write_map(out);
    write_string(write_key(out, "type"), event_names[details->type]);
    write_integer(write_key(out, "tick"), (int64_t)event->tick);
    if (details->type == CAROM_EVENT_BREAK) {
        write_integer(write_key(out, kind_key(event->broken)), details->a);
        write_ids(write_key(out, "ids"), event->pieces.items, event->pieces.count);
    } else if (details->type == CAROM_EVENT_UNSTABLE) {
        write_integer(write_key(out, "soft"), details->a);
        write_string(write_key(out, "code"), problem_code_name(PROBLEM_UNSTABLE));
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

size_t outcome_write_events(const outcome *result, uint32_t subscription, writer *out)
{
    size_t count = 0;
    write_array(out);
    list_each (const world_event, event, &result->events)
        if (subscription & 1U << event->details.type) {
            write_event(out, event);
            count++;
        }
    write_end(out);
    return count;
}

void outcome_clear(outcome *result)
{
    notices_truncate(result, 0);
    list_free(&result->notices);
    list_each (world_event, event, &result->events)
        list_free(&event->pieces);
    list_free(&result->events);
    list_each (buffer, reply, &result->script_replies)
        list_free(reply);
    list_free(&result->script_replies);
    *result = (outcome){.silent = result->silent};
}
