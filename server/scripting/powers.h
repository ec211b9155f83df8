// Exponentials, logarithms and powers that are the same on every machine, which libm's are not. They are worked out in
// twice the precision of a double, so a result that a double holds, such as 10^3 or the logarithm of 8 to the base 2,
// comes out exactly.
#pragma once

double exact_exp(double x);
double exact_log(double x);
double exact_log_to_base(double x, double base);
double exact_power(double base, double exponent);
