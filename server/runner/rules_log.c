#include "server/runner/rules_log.h"

#include "base/hash.h"
#include "server/base/log.h"

static const double PERIOD = 10; // seconds

enum { PRINTED_LINES_A_PERIOD = 1000 };

static bool admit(RulesLog *log, const RulesReport *report)
{
    if (!report->code)
        return log->printed_count++ < PRINTED_LINES_A_PERIOD;
    uint64_t hash = hash_of(0, report->text, strlen(report->text));
    for (unsigned i = 0; i < log->error_count; i++)
        if (log->errors[i] == hash)
            return false;
    if (log->error_count == REMEMBERED_ERRORS)
        return false;
    log->errors[log->error_count++] = hash;
    return true;
}

void rules_log_write(RulesLog *log, const char *world, const Outcome *outcome, double now)
{
    if (now >= log->period_end && (log->left_out || outcome->reports.count)) {
        if (log->left_out)
            log_line(LOG_WARN, "world %s: left out %llu more errors and lines of its rules", world,
                     (unsigned long long)log->left_out);
        *log = (RulesLog){.period_end = now + PERIOD};
    }
    array_each (const RulesReport, report, &outcome->reports) {
        if (!admit(log, report)) {
            log->left_out++;
            continue;
        }
        char line[REPORT_LINE_SIZE];
        report_describe(report, line, sizeof line);
        log_line(report->code ? LOG_ERROR : LOG_INFO, "world %s: %s", world, line);
    }
}
