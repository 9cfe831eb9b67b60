#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/portable.hpp"

// Functions of one number, without branches or library calls, so that loops over them vectorise. A NaN stays one.
namespace krein::formula {

template <class T>
KREIN_PORTABLE T at_least(T x, T floor) {
  return x < floor ? floor : x;
}

template <class T>
KREIN_PORTABLE T at_most(T x, T ceiling) {
  return x > ceiling ? ceiling : x;
}

template <class To, class From>
KREIN_PORTABLE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

/// e^x to two units in the last place, for x up to 88. Below e^-60 it is 0: such a gradient is nothing, and its
/// products would be denormal, which is slow.
KREIN_PORTABLE inline float exp(float x) {
  // x = n log 2 + r. Adding 1.5 * 2^23 rounds to an integer, which then stands in the low bits.
  const float shifted = (x * 1.44269504F) + 0x1.8p23F;
  const float n = shifted - 0x1.8p23F;
  const float r = (x - (n * 0.693359375F)) + (n * 2.12194440e-4F);
  const float tail = (1.0F / 24) + (r * ((1.0F / 120) + (r * ((1.0F / 720) + (r * (1.0F / 5040))))));
  const float series = 1 + (r * (1 + (r * (0.5F + (r * ((1.0F / 6) + (r * tail)))))));
  const auto power = same_bits<float>((same_bits<std::uint32_t>(shifted) + 127U) << 23U);
  return x < -60 ? 0 : series * power;
}

/// log(1 + x), for x from 0 to 1e37.
KREIN_PORTABLE inline float log1p(float x) {
  // 1 + x = 2^n (1 + f) with 1 + f between the roots of 1/2 and 2, and log(1 + f) = 2 artanh(f / (2 + f)).
  const std::int32_t n = static_cast<std::int32_t>(same_bits<std::uint32_t>(1 + x) - 0x3F3504F3U) >> 23;
  const auto inverse_power = same_bits<float>(static_cast<std::uint32_t>(127 - n) << 23U);
  const float f = (x * inverse_power) + (inverse_power - 1);
  const float z = f / (2 + f);
  const float s = z * z;
  return (static_cast<float>(n) * 0.693147181F) +
         (z * (2 + (s * ((2.0F / 3) + (s * ((2.0F / 5) + (s * ((2.0F / 7) + (s * (2.0F / 9))))))))));
}

struct Logistic {
  float softplus;  ///< log(1 + e^x)
  float sigmoid;   ///< its derivative
};

KREIN_PORTABLE inline Logistic logistic(float x) {
  const float small = exp(-std::abs(x));
  return {at_least(x, 0.0F) + log1p(small), (x < 0 ? small : 1) / (1 + small)};
}

}  // namespace krein::formula
