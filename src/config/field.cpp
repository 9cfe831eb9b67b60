#include "config/field.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/read/cell.hpp"
#include "io/typed_paths.hpp"

namespace krein::config {
namespace {

template <class T>
constexpr bool kIsAuto = false;
template <class T>
constexpr bool kIsAuto<Auto<T>> = true;

template <class T>
T plain(const T* /*tag*/) {
  return {};
}
template <class T>
T plain(const Auto<T>* /*tag*/) {
  return {};
}

// Each `read` returns whether the text was an allowed value.

bool read(std::string_view text, const Allowed& allowed, double& value) {
  value = io::to_number(text).value_or(NAN);
  return std::isfinite(value) && value >= allowed.least && value <= allowed.most;
}

/// Through a double, so that 1e6 is a whole number and 010 is ten.
bool read(std::string_view text, const Allowed& allowed, Index& value) {
  double number = 0;
  if (!read(text, allowed, number) || number != std::floor(number) || std::abs(number) >= 0x1p53) return false;
  value = static_cast<Index>(number);
  return true;
}

bool read(std::string_view text, const Allowed& /*allowed*/, bool& value) {
  const std::string word = io::lower_case(text);
  value = word == "true" || word == "yes" || word == "on" || word == "1";
  return value || word == "false" || word == "no" || word == "off" || word == "0";
}

bool read(std::string_view text, const Allowed& allowed, std::string& value) {
  value = allowed.names.empty() ? std::string(text) : io::lower_case(text);
  return allowed.names.empty() || std::ranges::find(allowed.names, value) != allowed.names.end();
}

bool read(std::string_view text, const Allowed& /*allowed*/, Path& value) {
  value = text;
  return true;
}

bool read(std::string_view text, const Allowed& allowed, std::vector<Index>& values) {
  const std::string bare = boost::trim_copy_if(std::string(text), boost::is_any_of("[] "));
  std::vector<std::string> items;
  if (!bare.empty()) boost::split(items, bare, boost::is_any_of(", "), boost::token_compress_on);
  return std::ranges::all_of(items,
                             [&](const std::string& item) { return read(item, allowed, values.emplace_back()); });
}

std::string written(const Path& value) { return value.string(); }
std::string written(const std::vector<Index>& values) { return fmt::format("[{}]", fmt::join(values, ", ")); }
template <class T>
std::string written(const T& value) {
  return fmt::format("{}", value);
}
template <class T>
std::string written(const Auto<T>& value) {
  return value.is_set() ? written(*value) : "auto";
}

std::string bounded(std::string_view kind, const Allowed& allowed) {
  if (std::isfinite(allowed.most)) return fmt::format("{} from {} to {}", kind, allowed.least, allowed.most);
  return std::isfinite(allowed.least) ? fmt::format("{} from {}", kind, allowed.least) : std::string(kind);
}

std::string described(bool /*tag*/, const Allowed& /*allowed*/) { return "true or false"; }
std::string described(Index /*tag*/, const Allowed& allowed) { return bounded("a whole number", allowed); }
std::string described(double /*tag*/, const Allowed& allowed) { return bounded("a number", allowed); }
std::string described(const Path& /*tag*/, const Allowed& /*allowed*/) { return "a path"; }
std::string described(const std::vector<Index>& /*tag*/, const Allowed& allowed) {
  return bounded("a list of whole numbers", allowed);
}
std::string described(const std::string& /*tag*/, const Allowed& allowed) {
  return allowed.names.empty() ? "text" : fmt::format("one of {}", fmt::join(allowed.names, ", "));
}

}  // namespace

void Field::parse(std::string_view text, const Path& folder) const {
  std::visit(
      [&]<class Stored>(Stored* stored) {
        if (kIsAuto<Stored> && text == "auto") {
          *stored = Stored();
          return;
        }
        auto parsed = plain(stored);
        if (!read(text, allowed, parsed)) {
          fail("{} is '{}', expected {}{}", key, text, expected(),
               allowed.names.empty() ? "" : fmt::format("; did you mean {}?", nearest_name(text, allowed.names)));
        }
        if constexpr (std::is_same_v<Stored, Path>) parsed = io::within(folder, parsed);
        *stored = std::move(parsed);
      },
      value);
}

std::string Field::text() const {
  return std::visit([](const auto* stored) { return written(*stored); }, value);
}

std::string Field::expected() const {
  return std::visit([&](const auto* stored) { return described(plain(stored), allowed); }, value);
}

bool Field::is_list() const {
  return std::visit([](const auto* stored) { return std::is_same_v<decltype(plain(stored)), std::vector<Index>>; },
                    value);
}

}  // namespace krein::config
