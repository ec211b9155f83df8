// The two ends that the benchmarks of viewers need besides the server. Both stay on loopback.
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
    following views = count == 9 ? (following){number(words[6]), number(words[7]), number(words[8])} : (following){0};
    if ((count == 6 || count == 9) && strcmp(words[1], "watch") == 0)
        return watch(number(words[2]), number(words[3]), number(words[4]), number(words[5]), views);
    if (count == 3 && strcmp(words[1], "send") == 0)
        return send_bare(number(words[2]));
    (void)fputs("usage: fanout_bench watch PORT WORLDS VIEWERS SECONDS [RADIUS FIRST_ID IDS]\n"
                "       fanout_bench send BYTES\n",
                stderr);
    return 2;
}
