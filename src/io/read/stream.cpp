#include "io/read/stream.hpp"

#include <isa-l/igzip_lib.h>

#include <cstdio>
#include <utility>

#include "core/error.hpp"
#include "io/file.hpp"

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
    }
    plain_ = !gzip_ && path != "-" && std::filesystem::is_regular_file(path);
  }

  bool is_plain() const { return plain_; }

  /// Returns whether there may be more.
  bool append_to(std::string& text) {
    if (gzip_) return unpack_into(text);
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
  bool plain_ = false;
  std::string pending_;  ///< read from the file, and from `used_` on not yet passed on
  size_t used_ = 0;
};

Stream::Stream(const Path& path) : source_(std::make_unique<Source>(path)) {}
Stream::~Stream() = default;

bool Stream::is_plain_file() const { return source_->is_plain(); }

std::string_view Stream::peek(Index bytes) {
  if (static_cast<Index>(buffer_.size() - taken_) < bytes) {
    buffer_.erase(0, std::exchange(taken_, 0));
    while (std::ssize(buffer_) < bytes && source_->append_to(buffer_)) {
    }
  }
  return std::string_view(buffer_).substr(taken_, bytes);
}

std::string_view Stream::take(Index bytes) {
  const std::string_view text = peek(bytes);
  taken_ += text.size();
  return text;
}

std::string_view Stream::take_lines(Index bytes) {
  for (Index extra = 256;; extra *= 4) {
    const std::string_view text = peek(bytes + extra);
    const size_t end = text.find('\n', bytes - 1);
    if (end != std::string_view::npos) return take(static_cast<Index>(end) + 1);
    if (std::ssize(text) < bytes + extra || extra >= kMaxLineBytes) return take(std::ssize(text));
  }
}

void Stream::seek(Index offset) {
  source_->seek(offset);
  buffer_.clear();
  taken_ = 0;
}

std::string display_name(const Path& path) { return path == "-" ? "standard input" : path.string(); }

}  // namespace krein::io
