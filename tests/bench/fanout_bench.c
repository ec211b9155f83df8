// The two ends that fanout_bench.mjs needs besides the server. Both stay on loopback.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/fanout/fanout.h"
#include "server/net/listener.h"

static unsigned number(const char *text)
{
    return (unsigned)strtoul(text, NULL, 10);
}

int main(int count, char **words)
{
    reserve_open_files(1 << 16);
    if (count == 6 && strcmp(words[1], "watch") == 0)
        return watch(number(words[2]), number(words[3]), number(words[4]), number(words[5]));
    if (count == 3 && strcmp(words[1], "send") == 0)
        return send_bare(number(words[2]));
    (void)fputs("usage: fanout_bench watch PORT WORLDS VIEWERS SECONDS\n       fanout_bench send BYTES\n", stderr);
    return 2;
}
