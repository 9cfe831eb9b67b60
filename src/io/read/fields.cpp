#include "io/read/fields.hpp"

#include <algorithm>

namespace krein::io {
namespace {

/// The first position from `at` on that is not padding.
size_t past_padding(std::string_view line, size_t at, char delimiter) {
  while (at < line.size() && (line[at] == ' ' || (line[at] == '\t' && delimiter != '\t'))) ++at;
  return at;
}

/// The start of Python's text up to a comma, a colon or a closing bracket that is not within brackets or quotes; or if
/// `to_closing`, through the bracket that closes the first.
std::string_view python_value(std::string_view text, bool to_closing) {
  int depth = 0;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote != 0) {
      at += letter == '\\' ? 1 : 0;
      if (letter == quote) quote = 0;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
    } else if (letter == '(' || letter == '[' || letter == '{') {
      ++depth;
    } else if (letter == ')' || letter == ']' || letter == '}') {
      if (--depth < (to_closing ? 1 : 0)) return text.substr(0, at + (to_closing ? 1 : 0));
    } else if (depth == 0 && (letter == ',' || letter == ':')) {
      return text.substr(0, at);
    }
  }
  return text;
}

std::string_view without_quotes(std::string_view text) {
  text = trimmed(text);
  return text.size() > 1 && (text[0] == '\'' || text[0] == '"') ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

std::string_view without_constructor(std::string_view text) {
  const size_t open = text.find('(');
  return open != kNotFound && text.ends_with(')') ? without_quotes(text.substr(open + 1, text.size() - open - 2))
                                                  : text;
}

void for_each_item(std::string_view dictionary, const std::function<void(std::string_view, std::string_view)>& visit) {
  const auto take = [&] {
    dictionary.remove_prefix(std::min<size_t>(1, dictionary.size()));
    const std::string_view text = python_value(dictionary, false);
    dictionary.remove_prefix(text.size());
    return without_quotes(text);
  };
  for (std::string_view key = take(); dictionary.starts_with(':'); key = take())
    visit(key, without_constructor(take()));
}

bool Fields::split(std::string_view line, char delimiter, Grouping grouping) {
  fields_.clear();
  unquoted_.clear();
  if (delimiter == kColons || grouping != Grouping::kQuotes) {
    split_unquoted(line, delimiter, grouping == Grouping::kBrackets);
    return true;
  }
  const char other = delimiter == kBlanks ? '\t' : delimiter;
  bool closed = true;
  for (size_t at = 0; at <= line.size(); ++at) {
    at = past_padding(line, at, delimiter);
    if (delimiter == kBlanks && at == line.size()) break;
    if (at < line.size() && line[at] == '"') {
      if (const size_t end = add_quoted(line, at, delimiter); end != kNotFound) {
        at = end;
        continue;
      }
      closed = closed && other == '\t';
    }
    const size_t begin = at;
    while (at < line.size() && line[at] != delimiter && line[at] != other) ++at;
    size_t end = at;
    while (end > begin && is_blank(line[end - 1])) --end;
    fields_.emplace_back(line.data() + begin, end - begin);
  }
  return closed;
}

void Fields::split_unquoted(std::string_view line, char delimiter, bool brackets) {
  const auto ends_field = [&](size_t at) {
    if (delimiter == kColons) return line.substr(at).starts_with("::");
    return delimiter == kBlanks ? is_blank(line[at]) : line[at] == delimiter;
  };
  for (size_t at = 0; at <= line.size(); at += delimiter == kColons ? 2 : 1) {
    const size_t begin = at = past_padding(line, at, delimiter);
    if (delimiter == kBlanks && at == line.size()) break;
    while (at < line.size() && !ends_field(at)) {
      const bool opens = brackets && (line[at] == '(' || line[at] == '{') && (at == begin || is_blank(line[at - 1]));
      at += opens ? python_value(line.substr(at), true).size() : 1;
    }
    fields_.push_back(trimmed(line.substr(begin, at - begin)));
  }
}

/// RFC 4180: a quote within quotes is doubled. Returns where the delimiter after the field is, if it is well formed.
size_t Fields::add_quoted(std::string_view line, size_t at, char delimiter) {
  unquoted_.reserve(line.size());  // once for a line, so that earlier fields stay where they are
  const size_t begin = unquoted_.size();
  for (++at; at < line.size(); ++at) {
    if (line[at] == '"' && (++at == line.size() || line[at] != '"')) {
      const size_t end = delimiter == kBlanks ? at : past_padding(line, at, delimiter);
      if (end < line.size() && line[end] != delimiter && !is_blank(line[end])) break;
      const std::string_view field = std::string_view(unquoted_).substr(begin);
      fields_.push_back(field.substr(field.starts_with('\'') && is_formula(field) ? 1 : 0));
      return end;
    }
    unquoted_ += line[at];
  }
  unquoted_.resize(begin);
  return kNotFound;
}

void Fields::trim_to(Index width) {
  if (width > 0 && size() > width && fields_[width].starts_with('#')) fields_.resize(width);
  while (size() > width && fields_.back().empty()) fields_.pop_back();
}

}  // namespace krein::io
