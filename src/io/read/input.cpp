#include "io/read/input.hpp"

#include <algorithm>

#include "comm/route.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/read/cell.hpp"
#include "io/read/copies.hpp"

namespace krein::io {
namespace {

constexpr Index kBlockBytes = Index{1} << 20U;
constexpr Index kMaxDealtBytes = Index{64} << 20U;  ///< what the root holds of a stream in one round

/// Hidden files and markers such as Spark's _SUCCESS are not parts, nor is an empty file.
std::string list_parts(const Path& path) {
  if (path == "-" || !std::filesystem::is_directory(path)) return path.string() + '\0';
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    const char first = entry.path().filename().native().front();
    if (first == '.' || first == '_') continue;
    if (!entry.is_regular_file()) fail("{} is not a file; a folder of parts holds only files", entry.path().string());
    if (entry.file_size() > 0) names.push_back(entry.path());
  }
  if (names.empty()) fail("the folder {} holds no parts to read", path.string());
  std::ranges::sort(names);
  const auto has_part = [&](std::string_view name) {
    return std::ranges::any_of(names, [&](const Path& part) { return part.filename().native().starts_with(name); });
  };
  if (has_part("train") && (has_part("valid") || has_part("test"))) {
    fail(
        "the folder {} holds a split, whose held-out files would be trained on as its parts; give the training file, "
        "and the others as split.valid_edges and split.test_edges",
        path.string());
  }
  std::string list;
  for (const std::string& name : names) list += name + '\0';
  return list;
}

/// Doubles until it has some dozens of lines that are not comments. Returns whether that was the whole stream.
bool peek_head(Stream& stream, std::string& head) {
  for (Index bytes = Index{1} << 15U;; bytes *= 2) {
    head = stream.peek(bytes);
    if (std::ssize(head) < bytes) return true;
    Index rows = 0;
    for (size_t at = head.find('\n'); at < head.size() - 1; at = head.find('\n', at + 1)) {
      rows += std::string_view("#%\r\n").find(head[at + 1]) == kNotFound ? 1 : 0;
    }
    if (rows > 32 || bytes > kMaxLineBytes) return false;
  }
}

bool has_quoted_line_break(std::string_view text) {
  const auto is_border = [&](size_t at) {
    return at >= text.size() || std::string_view(",;\t|\r\n\"").find(text[at]) != kNotFound;
  };
  bool found = false;
  for (size_t open = text.find('"'); open != kNotFound;) {
    const size_t close = text.find('"', open + 1);
    if (close == kNotFound) break;
    if (!is_border(open - 1) || !is_border(close + 1)) return false;
    found = found || text.substr(open, close - open).find('\n') != kNotFound;
    open = text.find('"', close + 1);
  }
  return found;
}

}  // namespace

class Input::Rounds {
 public:
  Rounds(Input& input, const std::function<void(const TextBlock&, int)>& parse, const std::function<void()>& gather)
      : input_(input), comm_(input.comm_), parse_(parse), gather_(gather) {}

  void read_together(Index part) {
    std::unique_ptr<Stream> stream;
    Index size = -1;
    comm_.on_root([&] {
      stream = open(part);
      if (stream->is_plain_file() && !input_.quotes_span_lines_)
        size = static_cast<Index>(std::filesystem::file_size(input_.parts_[part]));
    });
    size = comm_.is_alone() ? -1 : comm_.max(size);
    Index line = 1;
    for (Index offset = 0; size < 0 || offset < size;) {
      const Index bytes = next_size(size < 0 ? kMaxDealtBytes / comm_.size() : kMaxDealtBytes);
      std::string_view text;
      if (size < 0) {
        text = dealt(stream.get(), bytes);
        if (!comm_.any(!text.empty())) break;
      } else {
        const Index begin = offset + (comm_.rank() * bytes);
        comm_.agree([&] {
          if (!stream) stream = open(part);
          if (begin < size) text = lines_starting_in(*stream, {begin, begin + bytes});
        });
        offset += comm_.size() * bytes;
      }
      const std::vector<Index> before = comm_.offsets(cut(text));
      run({part, line + before[comm_.rank()]});
      line += before.back();
    }
  }

  void read_own_parts() {
    std::unique_ptr<Stream> stream;
    for (Place place{comm_.rank(), 1};;) {
      std::string_view text;
      const Index bytes = next_size(kMaxDealtBytes);
      comm_.agree([&] {
        for (; place.part < std::ssize(input_.parts_); place = {place.part + comm_.size(), 1}) {
          if (!stream) stream = open(place.part);
          text = stream->take_lines(bytes, input_.quotes_span_lines_);
          if (!text.empty()) break;
          stream.reset();
        }
      });
      if (!comm_.any(!text.empty())) return;
      const Index lines = cut(text);
      run(text.empty() ? Place{} : place);
      place.line += lines;
    }
  }

 private:
  std::unique_ptr<Stream> open(Index part) {
    return part == 0 && input_.first_ ? std::move(input_.first_) : std::make_unique<Stream>(input_.parts_[part]);
  }

  /// Rounds start small and grow, so that a short file too is shared among the ranks.
  Index next_size(Index limit) {
    const Index first = divide_up(std::ssize(input_.head_) + 1, comm_.size());
    bytes_ = std::min({std::max(4 * bytes_, first), limit, kBlockBytes * input_.pieces_});
    return bytes_;
  }

  /// A line belongs to the range that holds its first byte.
  static std::string_view lines_starting_in(Stream& stream, Range range) {
    if (range.begin == 0) return stream.take_lines(range.size());
    stream.seek(range.begin - 1);
    const size_t end = stream.peek(range.size()).find('\n');
    if (end == kNotFound) return {};
    stream.take(static_cast<Index>(end) + 1);
    return stream.take_lines(range.size() - static_cast<Index>(end));
  }

  std::string_view dealt(Stream* stream, Index bytes) {
    if (comm_.is_alone()) return stream->take_lines(bytes, input_.quotes_span_lines_);
    Strings shares;
    comm_.on_root([&] {
      for (int rank = 0; rank < comm_.size(); ++rank)
        shares.push_back(stream->take_lines(bytes, input_.quotes_span_lines_));
    });
    Route route(comm_);
    route.plan(shares.size(), [](Index rank) { return rank; });
    route.send_rows(shares, share_);
    return share_[0];
  }

  /// Cuts this rank's text into blocks, and returns its number of lines.
  Index cut(std::string_view text) {
    for (int piece = 0; piece < input_.pieces_; ++piece) {
      const size_t end = std::min(end_of_line(text, text.size() / (input_.pieces_ - piece), input_.quotes_span_lines_),
                                  text.size() - 1) +
                         1;
      blocks_[piece].text = text.substr(0, end);
      text.remove_prefix(blocks_[piece].text.size());
    }
    parallel_for(input_.pieces_, [&](Index piece, int) { lines_[piece] = count_lines(blocks_[piece].text); });
    return std::reduce(lines_.begin(), lines_.end());
  }

  void run(Place place) {
    const std::string file = display_name(input_.parts_[place.part]);
    for (int piece = 0; piece < input_.pieces_; place.line += lines_[piece++]) {
      blocks_[piece].start = place;
      blocks_[piece].file = file;
    }
    comm_.agree([&] {
      parallel_for(input_.pieces_, [&](Index piece, int) { parse_(blocks_[piece], static_cast<int>(piece)); });
    });
    gather_();
  }

  Input& input_;
  const Comm& comm_;
  const std::function<void(const TextBlock&, int)>& parse_;
  const std::function<void()>& gather_;
  std::vector<TextBlock> blocks_ = std::vector<TextBlock>(input_.pieces_);
  std::vector<Index> lines_ = std::vector<Index>(input_.pieces_);
  Strings share_;
  Index bytes_ = 0;
};

Input::Input(const Comm& comm, const Path& path)
    : comm_(comm), name_(display_name(path)), pieces_(static_cast<int>(comm.max<Index>(thread_count()))) {
  std::string list;
  comm.on_root([&] {
    list = list_parts(path);
    first_ = std::make_unique<Stream>(list.c_str());
    head_is_all_ = peek_head(*first_, head_);
    member_name_ = first_->member_name();
  });
  comm.broadcast(list);
  comm.broadcast(head_);
  comm.broadcast(member_name_);
  quotes_span_lines_ = has_quoted_line_break(head());
  head_is_all_ = comm.any(head_is_all_);
  plain_ = comm.any(first_ && first_->is_plain_file());
  for (size_t at = 0; at < list.size(); at = list.find('\0', at) + 1) parts_.emplace_back(&list[at]);
  require_same_copies(comm, parts_);
}

std::string Input::where(Place place) const {
  const std::string file = display_name(parts_[place.part]);
  return place.line == 0 ? file : fmt::format("{}:{}", file, place.line);
}

std::string Input::extension() const {
  const Path name = lower_case(member_name_.empty() ? parts_.front().filename().native() : member_name_);
  const Path last = name.extension();
  return last == ".gz" || last == ".bz2" || last == ".xz" || last == ".zst" ? name.stem().extension() : last;
}

std::string_view Input::head() const {
  return std::string_view(head_).substr(head_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

void Input::read_text(const std::function<void(const TextBlock&, int)>& parse, const std::function<void()>& gather,
                      ReadOrder order) {
  Rounds rounds(*this, parse, gather);
  if (order == ReadOrder::kAny && std::ssize(parts_) >= comm_.size()) {
    rounds.read_own_parts();
  } else {
    for (Index part = 0; part < std::ssize(parts_); ++part) rounds.read_together(part);
  }
}

const Path& Input::plain_file(std::string_view format) const {
  if (!plain_ || parts_.size() > 1) fail("{}: {} is read only from one plain file; unpack it", name_, format);
  return parts_.front();
}

Stream& Input::stream() {
  if (parts_.size() > 1) fail("{}: only text made of rows can be read from a folder of parts", name_);
  return *first_;
}

Index count_lines(std::string_view text) {
  // Counting in bytes, a fixed number at a time, is what compilers turn into vector code.
  constexpr size_t kStride = 128;
  Index count = 0;
  for (; text.size() >= kStride; text.remove_prefix(kStride)) {
    std::uint8_t some = 0;
    for (size_t i = 0; i < kStride; ++i) some += text[i] == '\n' ? 1 : 0;
    count += some;
  }
  return count + std::ranges::count(text, '\n');
}

}  // namespace krein::io
