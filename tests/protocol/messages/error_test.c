#include <criterion/criterion.h>

#include "protocol/messages/error.h"

Test(carom_error, paths_grow_from_the_inside_out)
{
    carom_error error;
    fail(&error, CAROM_ERROR_INVALID, "radius", "is wrong");
    error_within(&error, "shape");
    error_within(&error, "[%d]", 3);
    error_within(&error, "bodies");
    cr_assert_str_eq(error.path, "bodies[3].shape.radius");
}

Test(carom_error, quoted_text_loses_its_control_characters_and_cut_sequences)
{
    carom_error error;
    fail(&error, CAROM_ERROR_INVALID, "a\nb", "%.5s", "\033[2球");
    cr_assert_str_eq(error.path, "a?b");
    cr_assert_str_eq(error.message, "?[2");
}
