#include "server/net/guard.h"

#include <arpa/inet.h>
#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <uv.h>

bool guard_can_present(const char *token, carom_error *error)
{
    size_t length = strlen(token);
    if (length > MAX_TOKEN_LENGTH)
        return fail(error, CAROM_ERROR_INVALID, "", "has %zu bytes, but may have at most %d", length, MAX_TOKEN_LENGTH);
    for (size_t i = 0; i < length; i++) {
        if (iscntrl((unsigned char)token[i]))
            return fail(error, CAROM_ERROR_INVALID, "", "has a %s at byte %zu, which no client could send in a header",
                        token[i] == '\n' || token[i] == '\r' ? "line break" : "control character", i + 1);
    }
    return (length > 0 && token[0] != ' ' && token[length - 1] != ' ') ||
           fail(error, CAROM_ERROR_INVALID, "", "begins or ends with a space, which a header would lose");
}

bool guard_init(Guard *guard, const ServeOptions *options, bool loopback, carom_error *error)
{
    *guard = (Guard){.options = options, .loopback = loopback};
    memcpy(guard->tokens, options->tokens, sizeof guard->tokens);
    if (guard->tokens[ROLE_ADMIN])
        return true;
    uint8_t secret[sizeof guard->made_up_token / 2];
    if (uv_random(NULL, NULL, secret, sizeof secret, 0, NULL) != 0)
        return fail(error, CAROM_ERROR_UNAVAILABLE, "", "cannot make up an admin token; give one with --admin-token");
    for (size_t i = 0; i < sizeof secret; i++)
        (void)snprintf(guard->made_up_token + 2 * i, 3, "%02x", secret[i]);
    guard->tokens[ROLE_ADMIN] = guard->made_up_token;
    return true;
}

// People often write an origin with a slash at its end.
static bool is_listed(WordList allowed, const char *text)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < allowed.count; i++) {
        const char *entry = allowed.items[i];
        if (strcmp(entry, "*") == 0)
            return true;
        if (strncasecmp(entry, text, length) == 0 && (!entry[length] || strcmp(entry + length, "/") == 0))
            return true;
    }
    return false;
}

static bool names_this_machine(const char *name)
{
    const char *dot = strrchr(name, '.');
    struct in_addr ip;
    return strcasecmp(dot ? dot + 1 : name, "localhost") == 0 || strcmp(name, "[::1]") == 0 ||
           (inet_pton(AF_INET, name, &ip) == 1 && ntohl(ip.s_addr) >> 24 == 127);
}

bool guard_check_host(const Guard *guard, const char *host, carom_error *error)
{
    WordList allowed = guard->options->allowed_hosts;
    if (!host || (!guard->loopback && allowed.count == 0))
        return true;
    char name[256];
    size_t length = *host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    (void)snprintf(name, sizeof name, "%.*s", (int)length, host);
    if (length < sizeof name && (names_this_machine(name) || is_listed(allowed, name) || is_listed(allowed, host)))
        return true;
    return fail(error, CAROM_ERROR_FORBIDDEN, "", "this server does not answer to the name \"%s\" (--allow-host)",
                name);
}

bool guard_check_origin(const Guard *guard, const char *origin, const char *host, carom_error *error)
{
    for (const char *letter = origin; letter && *letter; letter++) {
        if (!isgraph((unsigned char)*letter))
            return fail(error, CAROM_ERROR_FORBIDDEN, "", "the Origin header does not name one origin");
    }
    if (!origin || is_listed(guard->options->allowed_origins, origin))
        return true;
    // Behind a proxy that ends TLS, the scheme differs from the server's own.
    bool web = strncmp(origin, "http://", 7) == 0 || strncmp(origin, "https://", 8) == 0;
    if (web && host && strcasecmp(strchr(origin, '/') + 2, host) == 0)
        return true;
    return fail(error, CAROM_ERROR_FORBIDDEN, "", "pages from %.200s may not use this server (--allow-origin)", origin);
}

// The time that this takes depends only on the length of `given`, so it tells nothing of the secret.
static bool is_same_secret(const char *given, const char *secret)
{
    size_t given_length = strlen(given), length = strlen(secret);
    volatile size_t difference = given_length ^ length;
    for (size_t i = 0; i < given_length; i++)
        difference |= (unsigned char)(given[i] ^ secret[i % length]);
    return difference == 0;
}

bool guard_check_token(const Guard *guard, const char *token, Role needed, Role *granted, carom_error *error)
{
    assert(guard->tokens[ROLE_ADMIN]);
    // A token locks its role and those above it. These are the highest role that is not locked, and the token's own.
    int open = -1, unlocked = -1;
    bool locked = false;
    for (int role = ROLE_VIEW; role <= ROLE_ADMIN; role++) {
        locked |= guard->tokens[role] != NULL;
        if (!locked)
            open = role;
        if (token && guard->tokens[role] && is_same_secret(token, guard->tokens[role]))
            unlocked = role;
    }
    if (token && unlocked < 0)
        return fail(error, CAROM_ERROR_UNAUTHORIZED, "", "the token is wrong");
    int best = unlocked > open ? unlocked : open;
    if (best < (int)needed)
        return fail(error, token ? CAROM_ERROR_FORBIDDEN : CAROM_ERROR_UNAUTHORIZED, "", "this needs the %s token",
                    role_names[needed]);
    *granted = (Role)best;
    return true;
}
