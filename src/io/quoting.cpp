#include "io/quoting.hpp"

#include <fmt/format.h>

#include <cctype>

#include "io/read/cell.hpp"

namespace krein::io {

std::string quote(std::string_view text) {
  size_t shown = std::min<size_t>(text.size(), 80);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) --shown;  // not within a UTF-8 character
  return fmt::format("'{}{}'", printable(text.substr(0, shown), ""), shown < text.size() ? "..." : "");
}

std::string as_cell(std::string_view text) {
  if (text.empty()) return {};
  const auto is_special = [](char byte) { return byte == '"' || byte == '\t' || byte == '\r' || byte == '\n'; };
  const bool starts_plainly = std::isalnum(static_cast<unsigned char>(text[0])) != 0;
  const bool has_prefix = !starts_plainly && is_formula(text);
  const bool is_marked = !starts_plainly && (std::string_view("#% ").find(text[0]) != std::string_view::npos ||
                                             text.starts_with(kByteOrderMark));
  if (!has_prefix && !is_marked && text.back() != ' ' && !(text.size() <= 4 && is_na(text)) &&
      std::ranges::none_of(text, is_special))
    return std::string(text);
  std::string cell = has_prefix ? "\"'" : "\"";
  for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
  return cell + '"';
}

std::string printable(std::string_view text, std::string_view keep) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    // U+0080 to U+009F are controls too.
    const bool is_wide = text[at] == '\xC2' && at + 1 < text.size() && (text[at + 1] & 0xE0) == 0x80;
    const auto byte = static_cast<unsigned char>(text[is_wide ? ++at : at]);
    const bool is_control = is_wide || ((byte < ' ' || byte == 0x7F) && keep.find(text[at]) == std::string_view::npos);
    is_control ? result += fmt::format("\\x{:02x}", byte) : result += text[at];
  }
  return result;
}

}  // namespace krein::io
