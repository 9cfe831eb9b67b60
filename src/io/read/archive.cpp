#include "io/read/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "core/error.hpp"

namespace krein::io {
namespace {

constexpr size_t kPiece = size_t{1} << 17U;

}  // namespace

Archive::Archive(std::string name, std::nullptr_t)
    : name_(std::move(name)), handle_(archive_read_new(), archive_read_free) {
  archive_read_support_filter_bzip2(handle_.get());
  archive_read_support_filter_xz(handle_.get());
  archive_read_support_filter_zstd(handle_.get());
  archive_read_support_format_raw(handle_.get());
  archive_read_support_format_empty(handle_.get());
}

Archive::Archive(const Path& path) : Archive(path.string(), nullptr) {
  archive_read_support_format_zip(handle_.get());
  check(archive_read_open_filename(handle_.get(), path.c_str(), kPiece) == ARCHIVE_OK);
}

Archive::Archive(std::string name, std::function<std::string_view()> next_piece) : Archive(std::move(name), nullptr) {
  next_piece_ = std::move(next_piece);
  const auto read = [](archive* /*handle*/, void* self, const void** bytes) -> la_ssize_t {
    const std::string_view piece = static_cast<Archive*>(self)->next_piece_();
    *bytes = piece.data();
    return std::ssize(piece);
  };
  check(archive_read_open(handle_.get(), this, nullptr, read, nullptr) == ARCHIVE_OK);
}

void Archive::check(bool succeeded) const {
  if (succeeded) return;
  const char* const reason = archive_error_string(handle_.get());
  fail("{} cannot be unpacked ({}); download or pack it again", name_, reason != nullptr ? reason : "it is damaged");
}

std::optional<std::string> Archive::next() {
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(handle_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    check(status >= ARCHIVE_WARN);  // which is for a name beyond the locale's characters
    const char* const path = archive_entry_pathname(entry);
    std::string name = Path(path != nullptr ? path : "").filename();
    if (archive_entry_filetype(entry) == AE_IFREG && !name.starts_with('.')) return name;
  }
}

bool Archive::is_zip() const {
  return (archive_format(handle_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
}

bool Archive::is_packed() const { return is_zip() || archive_filter_count(handle_.get()) > 1; }

bool Archive::append_to(std::string& bytes) {
  const size_t before = bytes.size();
  bytes.resize(before + kPiece);
  const la_ssize_t count = archive_read_data(handle_.get(), &bytes[before], kPiece);
  check(count >= 0);
  bytes.resize(before + count);
  return count > 0;
}

}  // namespace krein::io
