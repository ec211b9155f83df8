// `carom backup` and `carom restore`.
#include "server/storage/backup.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/cli/commands.h"

static int report_failure(const carom_error *error)
{
    (void)fprintf(stderr, "carom: %s\n", error->message);
    return STATUS_BAD_INPUT;
}

static int back_up(const void *options, WordList arguments)
{
    (void)options;
    (void)signal(SIGXFSZ, SIG_IGN); // a quota on file size is then a failed write, like a full disk
    carom_error error = {0};
    return store_back_up(arguments.items[0], arguments.items[1], &error) ? STATUS_OK : report_failure(&error);
}

static int restore(const void *options, WordList arguments)
{
    (void)options;
    (void)signal(SIGXFSZ, SIG_IGN);
    carom_error error = {0};
    char *set_aside = NULL;
    bool restored = store_restore(arguments.items[0], arguments.items[1], &set_aside, &error);
    if (set_aside)
        printf("the previous store is kept in %s\n", set_aside);
    free(set_aside);
    return restored ? STATUS_OK : report_failure(&error);
}

static const Flag no_flags[] = {{0}};

const Command backup_command = {
    .name = "backup",
    .usage = "DIR FILE",
    .summary = "Copies the worlds of a --data folder into one new file.",
    .details = "The server may be running. The file has every change that was acknowledged before the call.",
    .examples = "carom backup worlds monday.sqlite\n",
    .flags = no_flags,
    .min_arguments = 2,
    .max_arguments = 2,
    .run = back_up,
};

const Command restore_command = {
    .name = "restore",
    .usage = "FILE DIR",
    .summary = "Puts a backup's worlds into a --data folder.",
    .details = "The server must be stopped. The store that was in the folder is kept, in a subfolder.",
    .examples = "carom restore monday.sqlite worlds\n",
    .flags = no_flags,
    .min_arguments = 2,
    .max_arguments = 2,
    .run = restore,
};
