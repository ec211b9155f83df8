// The carom program: picks a command from the table.
#include <errno.h>
#include <malloc.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

#include "protocol/base/digest.h"
#include "protocol/base/suggest.h"
#include "server/cli/commands.h"

static const Command *const commands[] = {
    &serve_command,  &run_command,     &check_command,   &replay_command,
    &schema_command, &inspect_command, &collide_command, NULL,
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
    (void)mallopt(M_MMAP_THRESHOLD, 256 << 10);
    (void)mallopt(M_TRIM_THRESHOLD, 4 << 20);
#endif
}

int main(int count, char **words)
{
    return_large_blocks();
    digest_set_sha256(SHA256);
    int status = dispatch(count - 1, words + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    (void)fprintf(stderr, "carom: cannot write to standard output: %s\n", strerror(errno));
    return STATUS_BAD_INPUT;
}
