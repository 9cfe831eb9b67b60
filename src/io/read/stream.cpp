#include "io/read/stream.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>

#include "core/error.hpp"
#include "io/file.hpp"

namespace krein::io {

/// zlib passes bytes that are not gzip through. A gzip file is unpacked ahead by a thread of its own, since that is
/// slower than parsing it. A pipe is not: the thread could wait for ever on one whose reader has failed.
class Stream::Source {
 public:
  explicit Source(const Path& path) : name_(display_name(path)), file_(nullptr, gzclose) {
    const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
    struct stat status {};
    if (descriptor < 0 || fstat(descriptor, &status) != 0) fail_with_errno("read", name_);
    file_.reset(gzdopen(descriptor, "rb"));
    if (!file_) throw std::bad_alloc();
    gzbuffer(file_.get(), kPiece / 4);
    const bool regular = S_ISREG(status.st_mode) && path != "-";
    plain_ = regular && gzdirect(file_.get()) != 0;
    if (regular && !plain_) unpacking_ = std::async(std::launch::async, [this] { unpack_ahead(); });
  }
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() { finish(); }

  bool is_plain() const { return plain_; }

  /// Returns whether there was any more.
  bool append_to(std::string& text) {
    if (!unpacking_.valid()) return read_piece(text);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return finished_ || !ready_.empty(); });
    if (ready_.empty()) {
      unpacking_.get();
      return false;
    }
    text += ready_.front();
    ready_.pop_front();
    changed_.notify_all();
    return true;
  }

  void seek(Index offset) {
    if (gzseek(file_.get(), offset, SEEK_SET) < 0) fail_with_errno("read", name_);
  }

 private:
  static constexpr unsigned kPiece = 1U << 17U;
  static constexpr size_t kPiecesAhead = 128;

  bool read_piece(std::string& text) {
    const size_t before = text.size();
    text.resize(before + kPiece);
    const int count = gzread(file_.get(), text.data() + before, kPiece);
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail_with_errno("read", name_);
    if (status == Z_BUF_ERROR) fail("{}: the gzip data is truncated; download or pack it again", name_);
    if (status != Z_OK) fail("{}: the gzip data is damaged; download or pack it again", name_);
    text.resize(before + count);
    return count > 0;
  }

  void unpack_ahead() {
    try {
      for (std::string piece; read_piece(piece);) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return finished_ || ready_.size() < kPiecesAhead; });
        if (finished_) break;
        ready_.push_back(std::exchange(piece, {}));
        changed_.notify_all();
      }
    } catch (...) {
      finish();
      throw;
    }
    finish();
  }

  void finish() {
    const std::lock_guard lock(mutex_);
    finished_ = true;
    changed_.notify_all();
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  bool plain_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> ready_;
  bool finished_ = false;
  std::future<void> unpacking_;  ///< last, so that it is joined first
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
