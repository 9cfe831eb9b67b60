// word2vec's binary format: a line with the numbers of rows and of features, then each id, a space and its floats.
#include <algorithm>
#include <cstring>

#include "io/read/formats.hpp"

namespace krein::io {
namespace {

constexpr Index kBlockValues = Index{1} << 18U;

struct Sizes {
  Index rows;
  Index dim;
  Index line_bytes;
};

std::optional<Sizes> sizes_of(std::string_view head) {
  const size_t end = head.substr(0, 64).find('\n');
  if (end == kNotFound) return std::nullopt;
  Fields words;
  words.split(trimmed(head.substr(0, end)), kBlanks);
  if (words.size() != 2 || !to_whole_number(words[0]) || !to_whole_number(words[1])) return std::nullopt;
  return Sizes{*to_whole_number(words[0]), *to_whole_number(words[1]), static_cast<Index>(end) + 1};
}

/// The bytes up to the next space, which is taken too. The original tool ends each row with a newline; gensim does not.
std::string_view take_id(Stream& stream) {
  if (stream.peek(1) == "\n") stream.take(1);
  for (Index bytes = 256; bytes <= kMaxLineBytes; bytes *= 16) {
    const size_t space = stream.peek(bytes).find(' ');
    if (space != kNotFound) return stream.take(static_cast<Index>(space) + 1).substr(0, space);
  }
  return {};
}

/// Its text twin has the same first line. Floats have control characters among their bytes, and text has none.
bool is_word2vec_binary(const Input& input) {
  return sizes_of(input.head()) && std::ranges::any_of(input.head(), [](unsigned char byte) {
           return byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t' && byte != '\x1A';
         });
}

void read_word2vec_binary(FeatureFile& file) {
  const std::string& name = file.input.name();
  const std::optional<Sizes> sizes = sizes_of(file.input.head());
  if (!sizes || sizes->rows < 1 || sizes->rows > kMaxNodes || sizes->dim < 1 || sizes->dim > kMaxFeatures) {
    fail("{}:1: expected word2vec's numbers of rows (1 to {}) and of features (1 to {})", name, kMaxNodes,
         kMaxFeatures);
  }
  file.description = "word2vec binary";
  file.deal([&, rows = sizes->rows, dim = sizes->dim](const std::function<void(FeatureBlock&)>& emit) {
    Stream& stream = file.input.stream();
    stream.take(sizes->line_bytes);
    const Index step = divide_up(kBlockValues, dim);
    for (Index first = 0; first < rows; first += step) {
      FeatureBlock block{.rows = {dim}};
      for (Index row = first; row < std::min(rows, first + step); ++row) {
        const std::string id(take_id(stream));
        const std::string_view bytes = stream.take(dim * Index{sizeof(float)});
        if (!is_valid_id(id) || id.find('\n') != kNotFound || bytes.size() != dim * sizeof(float)) {
          fail("{} is cut short or damaged in row {} of the {} that its first line promises", name, row + 1, rows);
        }
        block.ids.push_back(id);
        block.rows.dense.resize(std::min(step, rows - first), dim);
        std::memcpy(block.rows.dense.row(row - first).data(), bytes.data(), bytes.size());
      }
      block.places.assign(block.ids.size(), {});
      require_finite(name, block.rows.dense, first);
      emit(block);
    }
    if (!trimmed(stream.take(4)).empty()) fail("{} has more than the {} rows that its first line promises", name, rows);
  });
}

}  // namespace

extern const FeatureFormat kWord2vecBinary{"word2vec-binary", read_word2vec_binary, is_word2vec_binary, {".bin"}};

}  // namespace krein::io
