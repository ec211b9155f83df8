#include "protocol/messages/reply.h"

#include <stdio.h>

static void begin_reply(Writer *out, const char *type, EncodedValue seq)
{
    write_map(out);
    write_string(write_key(out, "type"), type);
    if (seq.size)
        write_encoded(write_key(out, "seq"), seq.bytes, seq.size);
}

void write_error(Writer *out, EncodedValue seq, const carom_error *error)
{
    char message[sizeof error->message + 48];
    if (error->line)
        (void)snprintf(message, sizeof message, "line %u, column %u: %s", error->line, error->column, error->message);
    begin_reply(out, "error", seq);
    write_string(write_key(out, "code"), error_code_name(error->code));
    write_string(write_key(out, "message"), error->line ? message : error->message);
    write_string(write_key(out, "path"), error->path);
    write_end(out);
}

void begin_ok(Writer *out, EncodedValue seq)
{
    begin_reply(out, "ok", seq);
}

void end_ok(Writer *out, uint64_t tick)
{
    write_integer(write_key(out, "tick"), (int64_t)tick);
    write_end(out);
}
