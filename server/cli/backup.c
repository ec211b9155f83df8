// `carom backup` and `carom restore`.
#include "server/storage/backup.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/cli/commands.h"
#include "server/cli/nats_flags.h"
#include "server/cluster/transfer.h"

static int report_failure(const carom_error *error)
{
    (void)fprintf(stderr, "carom: %s\n", error->message);
    return STATUS_BAD_INPUT;
}

// Its `url` is NULL if the place is a folder.
static NatsOptions nats_at(const void *options, const char *place)
{
    NatsOptions nats = *(const NatsOptions *)options;
    nats.url = strstr(place, "://") ? place : NULL;
    return nats;
}

static int back_up(const void *options, WordList arguments)
{
    (void)signal(SIGXFSZ, SIG_IGN); // a quota on file size is then a failed write, like a full disk
    carom_error error = {0};
    NatsOptions nats = nats_at(options, arguments.items[0]);
    bool written = nats.url ? cluster_back_up(&nats, arguments.items[1], &error)
                            : store_back_up(arguments.items[0], arguments.items[1], &error);
    return written ? STATUS_OK : report_failure(&error);
}

static int restore(const void *options, WordList arguments)
{
    (void)signal(SIGXFSZ, SIG_IGN);
    carom_error error = {0};
    char *set_aside = NULL;
    NatsOptions nats = nats_at(options, arguments.items[1]);
    bool restored = nats.url ? cluster_restore(&nats, arguments.items[0], &error)
                             : store_restore(arguments.items[0], arguments.items[1], &set_aside, &error);
    if (set_aside)
        printf("the previous store is kept in %s\n", set_aside);
    free(set_aside);
    return restored ? STATUS_OK : report_failure(&error);
}

static const Flag flags[] = {NATS_FLAGS(0), {0}};

const Command backup_command = {
    .name = "backup",
    .usage = "DIR|URL FILE",
    .summary = "Copies the worlds of a --data folder or a cluster into one new file.",
    .details = "The server may be running. The file has every change that was acknowledged before the call.",
    .examples = "carom backup worlds monday.sqlite\n",
    .flags = flags,
    .options_size = sizeof(NatsOptions),
    .min_arguments = 2,
    .max_arguments = 2,
    .run = back_up,
};

const Command restore_command = {
    .name = "restore",
    .usage = "FILE DIR|URL",
    .summary = "Puts a backup's worlds into a --data folder or a cluster.",
    .details = "A folder's server must be stopped, and its old store is kept in a subfolder. A cluster may be running, "
               "and must have no world of any of the same names.",
    .examples = "carom restore monday.sqlite worlds\n",
    .flags = flags,
    .options_size = sizeof(NatsOptions),
    .min_arguments = 2,
    .max_arguments = 2,
    .run = restore,
};
