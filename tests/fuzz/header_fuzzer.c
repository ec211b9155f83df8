// The headers and query arguments that the server reads itself: three texts, parted by newlines.
#include <string.h>

#include "server/net/addresses.h"
#include "server/net/guard.h"
#include "server/stage/tree_view.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *allowed[] = {"https://a.example/", "a.example"};
    static const serve_options options = {
        .tokens = {"v", NULL, "admin"}, .allowed_origins = {allowed, 1}, .allowed_hosts = {allowed + 1, 1}};
    arena memory = {0};
    char *rest = NULL;
    const char *first = strtok_r(arena_copy(&memory, bytes, size), "\n", &rest);
    const char *second = strtok_r(NULL, "\n", &rest), *third = strtok_r(NULL, "\n", &rest);

    guard door;
    problem why;
    role granted = ROLE_VIEW;
    guard_init(&door, &options, true, &why);
    guard_check_host(&door, first, &why);
    guard_check_origin(&door, second, first, &why);
    if (guard_check_token(&door, third, ROLE_PLAY, &granted, &why) && (!third || strcmp(third, "admin") != 0))
        abort();
    address_parse(first ? first : "", &(address){0});
    tree_query_read(&(tree_query){0}, first, second, third, &why);
    arena_free(&memory);
    return 0;
}
