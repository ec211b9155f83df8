// The headers and query arguments that the server reads itself: three texts, parted by newlines.
#include <string.h>

#include "server/net/addresses.h"
#include "server/net/guard.h"
#include "server/runner/tree_view.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *allowed[] = {"https://a.example/", "a.example"};
    static const ServeOptions options = {
        .tokens = {"v", NULL, "admin"}, .allowed_origins = {allowed, 1}, .allowed_hosts = {allowed + 1, 1}};
    Arena arena = {0};
    char *rest = NULL;
    const char *first = strtok_r(arena_copy(&arena, bytes, size), "\n", &rest);
    const char *second = strtok_r(NULL, "\n", &rest), *third = strtok_r(NULL, "\n", &rest);

    Guard guard;
    carom_error error;
    Role granted = ROLE_VIEW;
    guard_init(&guard, &options, true, &error);
    guard_check_host(&guard, first, &error);
    guard_check_origin(&guard, second, first, &error);
    if (guard_check_token(&guard, third, ROLE_PLAY, &granted, &error) && (!third || strcmp(third, "admin") != 0))
        abort();
    address_parse(first ? first : "", &(Address){0});
    tree_query_read(&(TreeQuery){0}, first, second, third, &error);
    arena_free(&arena);
    return 0;
}
