#include <criterion/criterion.h>
#include <string.h>

#include "server/net/addresses.h"
#include "server/net/guard.h"

// -1 for a refusal.
static int role_of(const guard *door, const char *token)
{
    role granted = ROLE_VIEW;
    problem why;
    return guard_check_token(door, token, ROLE_VIEW, &granted, &why) ? (int)granted : -1;
}

static guard make_guard(const serve_options *options, bool loopback)
{
    guard door;
    problem why;
    cr_assert(guard_init(&door, options, loopback, &why));
    return door;
}

Test(guard, a_token_locks_its_role_and_those_above)
{
    const serve_options options = {.tokens[ROLE_PLAY] = "abc"};
    guard door = make_guard(&options, true);
    cr_assert_eq(role_of(&door, NULL), ROLE_VIEW);
    cr_assert_eq(role_of(&door, "abc"), ROLE_PLAY);
    cr_assert_eq(role_of(&door, "ab"), -1);
    cr_assert_eq(role_of(&door, "abcabc"), -1);
}

Test(guard, beyond_loopback_each_server_makes_up_an_admin_token_of_its_own)
{
    const serve_options options = {0};
    guard first, second;
    problem why;
    cr_assert(guard_init(&first, &options, false, &why) && guard_init(&second, &options, false, &why));
    cr_assert_eq(strlen(first.tokens[ROLE_ADMIN]), 32);
    cr_assert_eq(role_of(&first, NULL), ROLE_PLAY);
    cr_assert_eq(role_of(&first, first.tokens[ROLE_ADMIN]), ROLE_ADMIN);
    cr_assert_eq(role_of(&first, second.tokens[ROLE_ADMIN]), -1);
}

Test(guard, names_that_only_look_local_are_refused)
{
    const serve_options options = {0};
    guard door = make_guard(&options, true);
    problem why;
    const char *local[] = {"localhost", "LOCALHOST:80", "game.localhost:1", "127.0.0.2:8080", "[::1]:8080"};
    const char *foreign[] = {"localhost.example", "127.0.0.1.example:80", "mylocalhost", "192.0.2.1", "[", ""};
    for (size_t i = 0; i < length_of(local); i++)
        cr_assert(guard_check_host(&door, local[i], &why), "%s", local[i]);
    for (size_t i = 0; i < length_of(foreign); i++)
        cr_assert_not(guard_check_host(&door, foreign[i], &why), "%s", foreign[i]);
}

static address parse(const char *text)
{
    address parsed = 0;
    cr_assert(address_parse(text, &parsed));
    return parsed;
}

Test(addresses, one_household_is_one_address)
{
    cr_assert_eq(parse("2001:db8:0:1::1"), parse("2001:db8:0:1:ffff::2"));
    cr_assert_neq(parse("2001:db8:0:1::1"), parse("2001:db8:0:2::1"));
    cr_assert_eq(parse("::ffff:192.0.2.1"), parse("192.0.2.1"));
    cr_assert_neq(parse("::ffff:192.0.2.1"), parse("::ffff:192.0.2.2"));
}

Test(addresses, those_that_use_nothing_are_forgotten)
{
    address_book book = {0};
    address_book_find(&book, 5000)->streams = 1;
    for (address key = 0; key < 10000; key++)
        address_book_find(&book, key);
    cr_assert_lt(book.uses.count, 100);
    cr_assert_eq(address_book_find(&book, 5000)->streams, 1);
    list_free(&book.uses);
}
