#include <criterion/criterion.h>

#include "server/net/addresses.h"

static AddressText name_of(const char *text)
{
    Address key = 0;
    cr_assert(address_parse(text, &key), "%s", text);
    return address_name(key);
}

Test(addresses, an_ipv4_address_is_itself_however_it_is_written)
{
    AddressText plain = name_of("192.0.2.1"), mapped = name_of("::ffff:192.0.2.1");
    cr_assert_str_eq(plain.text, "192.0.2.1");
    cr_assert_str_eq(mapped.text, "192.0.2.1");
}

Test(addresses, an_ipv6_address_stands_for_its_network)
{
    AddressText network = name_of("2001:db8:0:ffee:1:2:3:4");
    cr_assert_str_eq(network.text, "2001:db8:0:ffee::/64");
}
