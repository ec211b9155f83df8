#include <criterion/criterion.h>

#include "protocol/base/problem.h"

Test(problem, paths_grow_from_the_inside_out)
{
    problem why;
    refuse(&why, PROBLEM_INVALID, "radius", "is wrong");
    refuse_within(&why, "shape");
    refuse_within(&why, "[%d]", 3);
    refuse_within(&why, "bodies");
    cr_assert_str_eq(why.path, "bodies[3].shape.radius");
}

Test(problem, quoted_text_loses_its_control_characters_and_cut_sequences)
{
    problem why;
    refuse(&why, PROBLEM_INVALID, "a\nb", "%.5s", "\033[2球");
    cr_assert_str_eq(why.path, "a?b");
    cr_assert_str_eq(why.message, "?[2");
}
