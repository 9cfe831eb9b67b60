#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/settings.hpp"

namespace krein::config {

/// What a setting may be: a number between two bounds, or one of some names.
struct Allowed {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  std::vector<std::string> names;
};

inline Allowed between(double least, double most) { return {least, most, {}}; }
inline Allowed at_least(double least) { return between(least, std::numeric_limits<double>::infinity()); }
inline Allowed one_of(std::vector<std::string> names) { return {.names = std::move(names)}; }

/// Whether a run may go on after the setting has changed.
enum class OnResume : std::uint8_t { kFixed, kFree };
inline constexpr OnResume kFree = OnResume::kFree;

/// The declaration of one setting, bound to its value in one `Settings`.
struct Field {
  template <class... Types>
  using PointerTo = std::variant<Types*..., Auto<Types>*...>;

  std::string_view key;
  PointerTo<bool, Index, double, std::string, Path, std::vector<Index>> value;
  std::string_view fallback;  ///< the default, as a user would write it
  Allowed allowed;
  std::string_view help;
  OnResume on_resume = OnResume::kFixed;

  /// A relative path is taken from `folder`. Fails with what was expected.
  void parse(std::string_view text, const Path& folder = {}) const;

  /// The value, in a form that `parse` reads back.
  std::string text() const;

  /// The allowed values, in words.
  std::string expected() const;

  bool is_list() const;
};

/// Every setting, in the order of the reference page.
std::vector<Field> fields(Settings& settings);
/// Those of them that begin with `data.`.
std::vector<Field> data_fields(DataSettings& settings);

}  // namespace krein::config
