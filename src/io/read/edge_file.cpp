#include "io/read/edge_file.hpp"

#include <cmath>

namespace krein::io {
namespace {

constexpr std::string_view kNegative =
    "the weight {} is negative; only loss.kind=gaussian fits such values, and data.weighted=false ignores them";
constexpr std::string_view kNoWeight = "; if it is no weight, set data.weighted=false";

}  // namespace

float EdgeFile::weight(const Row& row, std::string_view text) const {
  const float value = row.number(text, "the weight", kNoWeight);
  if (value < 0 && !signed_weights) row.refuse(kNegative, quote(text));
  return value;
}

float EdgeFile::weight(std::string_view source, std::string_view target, std::string_view text) const {
  const auto value = static_cast<float>(to_number(trimmed(text)).value_or(NAN));
  if (std::isfinite(value) && (value >= 0 || signed_weights)) return value;
  const std::string where = fmt::format("{}, the edge from {} to {}", input.name(), quote(source), quote(target));
  if (!std::isfinite(value)) fail("{}: the weight is {}, expected a finite number{}", where, quote(text), kNoWeight);
  fail("{}: {}", where, fmt::format(kNegative, quote(text)));
}

void EdgeFile::collect(EdgeBatch& batch) {
  Entries entries{dictionary.tickets(batch.ends), batch.weights, batch.times};
  if (entries.size() > 0) blocks.push_back(std::move(entries));
  if (input.comm().any(batch.nodes.size() > 0)) dictionary.tickets(batch.nodes);
  batch.ends.clear();
  batch.weights.clear();
  batch.times.clear();
  batch.nodes.clear();
}

void EdgeFile::read_text(const std::function<void(const Block&, EdgeBatch&)>& parse) {
  std::vector<EdgeBatch> batches(input.pieces());
  input.read_text([&](const Block& block, int piece) { parse(block, batches[piece]); },
                  [&] {
                    for (EdgeBatch& batch : batches) collect(batch);
                  });
}

void EdgeFile::read_whole(const std::function<void(const std::string&, EdgeBatch&)>& parse) {
  constexpr Index kLimit = Index{4} << 30U;
  EdgeBatch batch;
  input.comm().on_root([&] {
    std::string text(input.stream().take(kLimit));
    if (std::ssize(text) == kLimit) fail("{} is larger than the limit of 4 GiB for its format", input.name());
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    parse(text, batch);
  });
  says_directed = input.comm().any(says_directed);
  collect(batch);
}

}  // namespace krein::io
