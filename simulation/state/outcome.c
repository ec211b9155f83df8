#include "simulation/state/outcome.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "protocol/messages/error.h"
#include "simulation/state/notices.h"

enum { MAX_RULES_ERRORS = 16, MAX_PRINTED_LINES = 256 };

const char *const event_names[] = {"contact", "separate", "enter",    "exit",           "break",
                                   "error",   "stats",    "pointers", "contact_points", NULL};

void write_event(Writer *out, const WorldEvent *event)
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

void outcome_report(Outcome *outcome, uint64_t tick, carom_status code, const char *function, const char *text)
{
    size_t alike = 0;
    array_each (const RulesReport, report, &outcome->reports)
        alike += !report->code == !code;
    if (alike < (code ? MAX_RULES_ERRORS : MAX_PRINTED_LINES))
        array_push(&outcome->reports, (RulesReport){tick, code, heap_copy_text(function), heap_copy_text(text)});
}

void report_describe(const RulesReport *report, char *line, size_t size)
{
    (void)snprintf(line, size, "%s (%s%sat tick %" PRIu64 ")", report->text, report->function,
                   report->function[0] ? " " : "", report->tick);
    for (; *line; line++) // a player's text must not start a line, or steer a terminal
        *line = (unsigned char)*line < ' ' || *line == '\x7f' ? ' ' : *line;
}

void write_report(Writer *out, const RulesReport *report)
{
    assert(report->code != CAROM_OK);
    write_map(out);
    write_string(write_key(out, "type"), "error");
    write_integer(write_key(out, "tick"), (int64_t)report->tick);
    write_string(write_key(out, "code"), error_code_name(report->code));
    write_string(write_key(out, "message"), report->text);
    write_string(write_key(out, "hook"), report->function);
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

void outcome_clear_reports(Outcome *outcome)
{
    array_each (RulesReport, report, &outcome->reports) {
        free(report->function);
        free(report->text);
    }
    array_free(&outcome->reports);
}

void outcome_clear(Outcome *outcome)
{
    notices_truncate(outcome, 0);
    array_free(&outcome->notices);
    array_free(&outcome->teleported);
    array_each (WorldEvent, event, &outcome->events)
        array_free(&event->pieces);
    array_free(&outcome->events);
    array_each (Buffer, reply, &outcome->script_replies)
        array_free(reply);
    array_free(&outcome->script_replies);
    outcome_clear_reports(outcome);
    *outcome = (Outcome){.silent = outcome->silent};
}
