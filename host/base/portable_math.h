#pragma once

#include <cmath>
#include <numbers>

// Good to about 1e-14, and the same bits everywhere, which libm's are not. frexp, ldexp and floor are exact.
namespace scree::model {

// For |x| below 700.
inline double portable_exp(double x) {
  const double doublings = std::floor(x / std::numbers::ln2 + 0.5);
  const double rest = x - doublings * std::numbers::ln2;
  double sum = 1;
  for (int n = 14; n > 0; --n) sum = 1 + sum * rest / n;
  return std::ldexp(sum, static_cast<int>(doublings));
}

// For positive, finite x.
inline double portable_log(double x) {
  int exponent = 0;
  const double mantissa = 2 * std::frexp(x, &exponent);
  const double t = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int n = 35; n > 0; n -= 2) sum = 1.0 / n + sum * t * t;
  return 2 * t * sum + (exponent - 1) * std::numbers::ln2;
}

// sin(x + quarters·π/2)
inline double portable_sin(double x, int quarters = 0) {
  const double whole = std::floor(x / (std::numbers::pi / 2) + 0.5);
  const double rest = x - whole * (std::numbers::pi / 2);
  const auto quarter = static_cast<int>(std::fmod(whole, 4)) + quarters + 4;
  double sum = 1;
  for (int n = 18 - quarter % 2; n > 0; n -= 2) sum = 1 - sum * rest * rest / (n * (n + 1));
  return (quarter % 4 < 2 ? sum : -sum) * (quarter % 2 == 0 ? rest : 1);
}

inline double portable_cos(double x) { return portable_sin(x, 1); }

}  // namespace scree::model
