#include "io/read/stream.hpp"

#include <iconv.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "core/error.hpp"
#include "io/file.hpp"
#include "io/read/archive.hpp"

namespace krein::io {

/// Gzip is unpacked by ISA-L, since with zlib that takes longer than all the parsing.
class Stream::Source {
 public:
  explicit Source(const Path& path)
      : name_(display_name(path)), file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"), close) {
    if (!file_) fail_with_errno("read", name_);
    read_into(pending_);
    if (pending_.starts_with("\x1F\x8B")) {
      gzip_ = std::make_unique<inflate_state>();
      isal_inflate_init(gzip_.get());
      gzip_->block_state = ISAL_BLOCK_FINISH;
    } else if (path != "-" && std::filesystem::is_regular_file(path)) {
      open_archive(path);
      plain_ = !archive_;
    } else {
      archive_ = std::make_unique<Archive>(name_, [this] { return next_piece(); });
      if (!archive_->next()) archive_.reset();
    }
  }

  std::string member_name;

  bool is_plain() const { return plain_; }

  /// Returns whether there may be more.
  bool append_to(std::string& text) {
    if (gzip_) return unpack_into(text);
    if (archive_) {
      const bool more = archive_->append_to(text);
      if (std::ferror(file_.get()) != 0) fail_with_errno("read", name_);
      return more;
    }
    if (pending_.empty()) return read_into(text);
    text += std::exchange(pending_, {});
    return true;
  }

  void seek(Index offset) {
    pending_.clear();
    if (fseeko(file_.get(), offset, SEEK_SET) != 0) fail_with_errno("read", name_);
  }

 private:
  static constexpr size_t kPiece = size_t{1} << 17U;

  static int close(std::FILE* file) { return file == stdin ? 0 : std::fclose(file); }

  /// A zip of several files stays as it is, for the format that knows it or the message that names it.
  void open_archive(const Path& path) {
    Archive probe(path);
    const std::optional<std::string> first = probe.next();
    if (!first || !probe.is_packed() || (probe.is_zip() && probe.next())) return;
    if (probe.is_zip()) member_name = *first;
    archive_ = std::make_unique<Archive>(path);
    archive_->next();
  }

  /// Called from C, so it must not throw.
  std::string_view next_piece() {
    piece_ = std::exchange(pending_, {});
    if (!piece_.empty()) return piece_;
    piece_.resize(kPiece);
    return {piece_.data(), std::fread(piece_.data(), 1, kPiece, file_.get())};
  }

  bool read_into(std::string& text) {
    const size_t before = text.size();
    text.resize(before + kPiece);
    text.resize(before + std::fread(&text[before], 1, kPiece, file_.get()));
    if (std::ferror(file_.get()) != 0) fail_with_errno("read", name_);
    return text.size() > before;
  }

  /// A file may be several gzip members, end to end. Each one's header is in `pending_` whole when it starts.
  bool unpack_into(std::string& text) {
    if (pending_.size() - used_ < kPiece && std::feof(file_.get()) == 0) {
      pending_.erase(0, std::exchange(used_, 0));
      read_into(pending_);
    }
    inflate_state& state = *gzip_;
    if (state.block_state == ISAL_BLOCK_FINISH) {
      if (used_ == pending_.size()) return false;
      isal_inflate_reset(&state);
      state.crc_flag = ISAL_GZIP;
    }
    const size_t before = text.size();
    text.resize(before + kPiece);
    state.next_in = reinterpret_cast<std::uint8_t*>(&pending_[used_]);
    state.avail_in = pending_.size() - used_;
    state.next_out = reinterpret_cast<std::uint8_t*>(&text[before]);
    state.avail_out = kPiece;
    if (isal_inflate(&state) != ISAL_DECOMP_OK) fail("{}: the gzip data is damaged; download or pack it again", name_);
    text.erase(text.size() - state.avail_out);
    used_ = pending_.size() - state.avail_in;
    if (text.size() == before && state.block_state != ISAL_BLOCK_FINISH && std::feof(file_.get()) != 0) {
      fail("{}: the gzip data is truncated; download or pack it again", name_);
    }
    return true;
  }

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<inflate_state> gzip_;
  std::string piece_;  ///< that the archive is reading
  std::unique_ptr<Archive> archive_;
  bool plain_ = false;
  std::string pending_;  ///< read from the file, and from `used_` on not yet passed on
  size_t used_ = 0;
};

/// From UTF-16, whose byte-order mark iconv reads.
class Stream::Decoder {
 public:
  Decoder(std::string name, std::string start) : name_(std::move(name)), pending_(std::move(start)) {}

  bool append_to(std::string& text, Source& source) {
    const bool more = source.append_to(pending_);
    const size_t before = text.size();
    size_t unread = pending_.size();
    size_t room = 2 * unread;
    text.resize(before + room);
    char* in = pending_.data();
    char* out = &text[before];
    if (iconv(state_.get(), &in, &unread, &out, &room) == static_cast<size_t>(-1) && (errno != EINVAL || !more)) {
      fail("{} starts as UTF-16, but is not valid UTF-16 throughout", name_);
    }
    text.resize(text.size() - room);
    pending_.erase(0, pending_.size() - unread);
    return more || text.size() > before;
  }

 private:
  std::string name_;
  std::string pending_;
  std::unique_ptr<void, int (*)(iconv_t)> state_{iconv_open("UTF-8", "UTF-16"), iconv_close};
};

Stream::Stream(const Path& path) : source_(std::make_unique<Source>(path)) {
  if (peek(2) == "\xFF\xFE" || peek(2) == "\xFE\xFF")
    decoder_ = std::make_unique<Decoder>(display_name(path), std::exchange(buffer_, {}));
  // The first line break tells, in what is text.
  const std::string_view start = peek(Index{1} << 16U);
  const size_t first = start.find_first_of("\r\n");
  const size_t after = start.find_first_not_of('\r', first);
  has_cr_lines_ = after != std::string_view::npos && start[after] != '\n' && start.find('\0') == std::string_view::npos;
  if (has_cr_lines_) std::ranges::replace(buffer_, '\r', '\n');
}

Stream::~Stream() = default;

bool Stream::is_plain_file() const { return source_->is_plain() && !decoder_ && !has_cr_lines_; }

const std::string& Stream::member_name() const { return source_->member_name; }

std::string_view Stream::peek(Index bytes) {
  if (static_cast<Index>(buffer_.size() - taken_) < bytes) {
    buffer_.erase(0, std::exchange(taken_, 0));
    const Index before = std::ssize(buffer_);
    while (std::ssize(buffer_) < bytes &&
           (decoder_ ? decoder_->append_to(buffer_, *source_) : source_->append_to(buffer_))) {
    }
    if (has_cr_lines_) std::replace(buffer_.begin() + before, buffer_.end(), '\r', '\n');
  }
  return std::string_view(buffer_).substr(taken_, bytes);
}

std::string_view Stream::take(Index bytes) {
  const std::string_view text = peek(bytes);
  taken_ += text.size();
  return text;
}

std::string_view Stream::take_lines(Index bytes, bool quotes_span_lines) {
  for (Index extra = 256;; extra *= 4) {
    const std::string_view text = peek(bytes + extra);
    const size_t end = end_of_line(text, bytes - 1, quotes_span_lines);
    if (end != std::string_view::npos) return take(static_cast<Index>(end) + 1);
    if (std::ssize(text) < bytes + extra || extra >= kMaxLineBytes) return take(std::ssize(text));
  }
}

void Stream::seek(Index offset) {
  source_->seek(offset);
  buffer_.clear();
  taken_ = 0;
}

size_t end_of_line(std::string_view text, size_t from, bool quotes_span_lines) {
  size_t end = text.find('\n', from);
  Index quotes = 0;
  for (size_t counted = 0; quotes_span_lines && end != std::string_view::npos; end = text.find('\n', end + 1)) {
    quotes += std::ranges::count(text.substr(counted, end - counted), '"');
    counted = end;
    if (quotes % 2 == 0) break;
  }
  return end;
}

std::string_view take_line(std::string_view& text, bool quotes_span_lines) {
  const std::string_view line = text.substr(0, end_of_line(text, 0, quotes_span_lines));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string display_name(const Path& path) { return path == "-" ? "standard input" : path.string(); }

}  // namespace krein::io
