// Features as a JSON object of index lists, {"id": [3, 17, 3]}, as MUSAE publishes them (Rozemberczki et al. 2021).
#include <nlohmann/json.hpp>

#include <algorithm>
#include <istream>

#include "io/read/formats.hpp"

namespace krein::io {
namespace {

constexpr Index kBlockEntries = Index{1} << 18U;

/// Feeds the parser, and knows which line it has reached.
class LineCountingBuffer : public std::streambuf {
 public:
  explicit LineCountingBuffer(Stream& stream) : stream_(stream) {}

  Index line() {
    line_ += count_lines({counted_, gptr()});
    counted_ = gptr();
    return line_;
  }

 private:
  int_type underflow() override {
    line();
    piece_ = stream_.take(Index{1} << 16U);
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    counted_ = piece_.data();
    return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_[0]);
  }

  Stream& stream_;
  std::string piece_;
  const char* counted_ = nullptr;
  Index line_ = 1;
};

/// Takes the parser's events, so the document is never held. Anything else is refused at once, nesting included.
class IndexListReader : public nlohmann::json_sax<nlohmann::json> {
 public:
  IndexListReader(const Input& input, LineCountingBuffer& feed, const std::function<void(FeatureBlock&)>& emit)
      : input_(input), feed_(feed), emit_(emit) {}

  bool start_object(size_t /*size*/) override { return depth_++ == 0 || refuse("an object"); }
  bool key(string_t& id) override {
    if (!is_valid_id(id)) refuse("the id " + quote(id));
    block_.ids.push_back(id);
    block_.places.push_back({0, feed_.line()});
    return true;
  }
  bool start_array(size_t /*size*/) override { return depth_++ == 1 || refuse("a list"); }
  bool number_unsigned(number_unsigned_t index) override {
    if (depth_ != 2 || index >= kMaxFeatures) refuse(std::to_string(index));
    block_.rows.sparse.add(static_cast<Node>(index));
    block_.rows.dim = std::max(block_.rows.dim, static_cast<Index>(index) + 1);
    return true;
  }
  bool end_array() override {
    Features& rows = block_.rows;
    rows.is_sparse = true;
    rows.sparse.end_row_sorted();
    rows.sparse.values.resize(rows.sparse.entries(), 1.0F);
    if (rows.sparse.entries() + rows.rows() > kBlockEntries) emit_(block_);
    --depth_;
    return true;
  }
  bool end_object() override {
    emit_(block_);
    return true;
  }

  bool null() override { return refuse("null"); }
  bool boolean(bool value) override { return refuse(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return refuse(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return refuse(quote(text)); }
  bool string(string_t& text) override { return refuse(quote(text)); }
  bool binary(binary_t& /*bytes*/) override { return refuse("bytes"); }
  bool parse_error(size_t /*position*/, const std::string& token, const nlohmann::json::exception& /*error*/) override {
    fail("{}: not valid JSON, or cut short, near {}", input_.where({0, feed_.line()}), quote(token));
  }

 private:
  bool refuse(std::string_view found) const {
    fail("{}: found {}, expected {{\"id\": [index, ...], ...}} with whole indices from 0 to {}",
         input_.where({0, feed_.line()}), found, kMaxFeatures - 1);
  }

  const Input& input_;
  LineCountingBuffer& feed_;
  const std::function<void(FeatureBlock&)>& emit_;
  FeatureBlock block_;
  int depth_ = 0;
};

bool is_json(const Input& input) {
  const std::string_view head = trimmed(input.head());
  return head.starts_with('{') && trimmed(head.substr(1)).starts_with('"');
}

void read_json_features(FeatureFile& file) {
  if (file.input.head().substr(0, 4).find('\0') != kNotFound) require_text(file.input);
  file.description = "JSON index lists";
  file.is_sparse = file.open_ended = true;
  file.deal([&](const std::function<void(FeatureBlock&)>& emit) {
    LineCountingBuffer feed(file.input.stream());
    std::istream text(&feed);
    IndexListReader lists(file.input, feed, emit);
    nlohmann::json::sax_parse(text, &lists);
  });
}

}  // namespace

extern const FeatureFormat kJsonLists{"json", read_json_features, is_json, {".json"}};

}  // namespace krein::io
