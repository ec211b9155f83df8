// The carom program: picks a command from the table.
#include <errno.h>
#include <malloc.h>
#include <openssl/sha.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "protocol/base/digest.h"
#include "protocol/base/suggest.h"
#include "server/cli/commands.h"
#include "server/import/upload.h"

enum {
    SIGNAL_STATUS_BASE = 128,   // a shell reports death by a signal as this plus the signal's number
    MMAP_THRESHOLD = 256 << 10, // bytes from which a block is mapped on its own, and so is returned when it is freed
    TRIM_THRESHOLD = 4 << 20,   // free bytes at the top of the heap that malloc may keep
};

static const Command *const commands[] = {
    &serve_command,   &run_command,     &check_command,  &replay_command,  &schema_command,
    &inspect_command, &collide_command, &backup_command, &restore_command, NULL,
};

static void print_overview(FILE *stream)
{
    (void)fputs("Carom, an authoritative physics server.\n\nusage: carom COMMAND [ARGUMENT…]\n\nCommands:\n", stream);
    for (const Command *const *command = commands; *command; command++)
        (void)fprintf(stream, "  %-8s %s\n", (*command)->name, (*command)->summary);
    (void)fputs("\nExamples:\n"
                "  carom serve\n"
                "  carom run scene.json --seconds 5\n"
                "\n`carom COMMAND --help` explains a command, and `carom --version` prints the version.\n",
                stream);
}

static int dispatch(int count, char **words)
{
    if (count == 0) {
        print_overview(stderr);
        return STATUS_WRONG_CALL;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("carom %s\n", CAROM_VERSION);
        return STATUS_OK;
    }
    bool help = word_index((const char *const[]){"--help", "-h", "help", NULL}, words[0]) >= 0;
    if (help && count == 1) {
        print_overview(stdout);
        return STATUS_OK;
    }
    Suggestion suggestion = {.word = words[help], .nearest = "help", .distance = SIZE_MAX};
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, suggestion.word) == 0)
            return help ? command_main(*command, 1, (char *[]){"--help"})
                        : command_main(*command, count - 1, words + 1);
        suggestion_offer(&suggestion, (*command)->name);
    }
    (void)fprintf(stderr, "carom: unknown command \"%s\"; did you mean \"%s\"?\nSee `carom --help`.\n", suggestion.word,
                  suggestion.nearest);
    return STATUS_WRONG_CALL;
}

// Left alone, glibc learns to keep ever larger blocks that were freed, such as those that a scene was read into.
static void return_large_blocks(void)
{
#ifdef M_MMAP_THRESHOLD
    (void)mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
    (void)mallopt(M_TRIM_THRESHOLD, TRIM_THRESHOLD);
#endif
}

static void exit_on_signal(int number)
{
    _exit(SIGNAL_STATUS_BASE + number);
}

// The kernel drops a signal to process 1, as which a container runs the program, unless it has a handler.
static void obey_signals_as_init(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    for (size_t i = 0; getpid() == 1 && i < sizeof signals / sizeof *signals; i++)
        (void)signal(signals[i], exit_on_signal);
}

int main(int count, char **words)
{
    obey_signals_as_init();
    return_large_blocks();
    if (count == 2 && strcmp(words[1], UPLOAD_READER_ARGUMENT) == 0)
        upload_reader_main();
    digest_set_sha256(SHA256);
    int status = dispatch(count - 1, words + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    (void)fprintf(stderr, "carom: cannot write to standard output: %s\n", strerror(errno));
    return STATUS_BAD_INPUT;
}
