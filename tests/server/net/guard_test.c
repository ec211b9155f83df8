#include <criterion/criterion.h>
#include <string.h>

#include "server/net/addresses.h"
#include "server/net/guard.h"

// -1 for a refusal.
static int role_of(const Guard *guard, const char *token)
{
    Role granted = ROLE_VIEW;
    carom_error error;
    return guard_check_token(guard, token, ROLE_VIEW, &granted, &error) ? (int)granted : -1;
}

Test(guard, a_token_locks_its_role_and_those_above)
{
    const ServeOptions options = {.tokens[ROLE_PLAY] = "abc"};
    Guard guard;
    cr_assert(guard_init(&guard, &options, true, NULL));
    cr_assert_eq(role_of(&guard, NULL), ROLE_VIEW);
    cr_assert_eq(role_of(&guard, "abc"), ROLE_PLAY);
    cr_assert_eq(role_of(&guard, "ab"), -1);
    cr_assert_eq(role_of(&guard, "abcabc"), -1);
}

Test(guard, even_on_loopback_each_server_makes_up_an_admin_token_of_its_own)
{
    const ServeOptions options = {0};
    Guard first, second;
    carom_error error;
    cr_assert(guard_init(&first, &options, true, &error) && guard_init(&second, &options, false, &error));
    cr_assert_eq(strlen(first.tokens[ROLE_ADMIN]), 32);
    cr_assert_eq(role_of(&first, NULL), ROLE_PLAY);
    cr_assert_eq(role_of(&first, first.tokens[ROLE_ADMIN]), ROLE_ADMIN);
    cr_assert_eq(role_of(&first, second.tokens[ROLE_ADMIN]), -1);
}

Test(guard, names_that_only_look_local_are_refused)
{
    const ServeOptions options = {0};
    Guard guard;
    cr_assert(guard_init(&guard, &options, true, NULL));
    carom_error error;
    const char *local[] = {"localhost", "LOCALHOST:80", "game.localhost:1", "127.0.0.2:8080", "[::1]:8080"};
    const char *foreign[] = {"localhost.example", "127.0.0.1.example:80", "mylocalhost", "192.0.2.1", "[", ""};
    for (size_t i = 0; i < count_of(local); i++)
        cr_assert(guard_check_host(&guard, local[i], &error), "%s", local[i]);
    for (size_t i = 0; i < count_of(foreign); i++)
        cr_assert_not(guard_check_host(&guard, foreign[i], &error), "%s", foreign[i]);
}

static Address parse(const char *text)
{
    Address parsed = 0;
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
    AddressBook book = {0};
    address_book_find(&book, 5000)->streams = 1;
    for (Address key = 0; key < 10000; key++)
        address_book_find(&book, key);
    cr_assert_lt(book.uses.count, 100);
    cr_assert_eq(address_book_find(&book, 5000)->streams, 1);
    array_free(&book.uses);
}
