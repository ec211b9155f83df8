#include "protocol/operation/reply.h"

#include <stdio.h>

static void begin_reply(writer *out, const char *type, encoded_value seq)
{
    write_map(out);
    write_string(write_key(out, "type"), type);
    if (seq.size)
        write_encoded(write_key(out, "seq"), seq.bytes, seq.size);
}

void write_error(writer *out, encoded_value seq, const problem *why)
{
    char message[sizeof why->message + 48];
    if (why->line)
        (void)snprintf(message, sizeof message, "line %u, column %u: %s", why->line, why->column, why->message);
    begin_reply(out, "error", seq);
    write_string(write_key(out, "code"), problem_code_name(why->code));
    write_string(write_key(out, "message"), why->line ? message : why->message);
    write_string(write_key(out, "path"), why->path);
    write_end(out);
}

void begin_ok(writer *out, encoded_value seq)
{
    begin_reply(out, "ok", seq);
}

void end_ok(writer *out, const simulation *world)
{
    write_integer(write_key(out, "tick"), (int64_t)carom_world_definition(world->physics).tick);
    write_end(out);
}
