#include <optional>

#include "core/error.hpp"
#include "graph/partition.hpp"
#include "io/file.hpp"
#include "io/hdf5.hpp"
#include "io/hdf5_handle.hpp"

namespace krein::io {
namespace {

using hdf5::checked;
using hdf5::Handle;

constexpr Index kPieceBytes = Index{1} << 20U;
constexpr Index kPiecesToSync = 16;
constexpr Index kPieceStrings = Index{1} << 16U;

/// Calls `visit(rank, rows)` for every piece of every rank, in file order.
template <class Visit>
void each_piece(const Partition& partition, Index piece_rows, const Visit& visit) {
  for (int rank = 0; rank + 1 < std::ssize(partition.starts()); ++rank) {
    const Range rows = partition.of(rank);
    for (Index at = rows.begin; at < rows.end; at += piece_rows) visit(rank, rows & Range{at, at + piece_rows});
  }
}

/// Moves bytes from one rank to the root, which gives `into` their size. Other ranks pass straight through.
void to_root(const Comm& comm, int from, std::span<const std::byte> bytes, std::span<std::byte> into) {
  comm.transfer([&](int to) { return to == 0 && comm.rank() == from ? bytes : bytes.first(0); },
                [&](int sender) { return sender == from && comm.is_root() ? into : into.first(0); });
}

}  // namespace

/// The root's end. After an error it only remembers the message, so that the other ranks can finish sending.
struct Hdf5Writer::File {
  Path path;
  std::optional<AtomicFile> target;
  std::optional<Handle> handle;
  std::optional<Handle> dataset;
  std::optional<std::string> error;
  Index writes = 0;

  template <class Work>
  void attempt(const Work& work) {
    if (!handle || error) return;
    try {
      work();
    } catch (const Error& failure) {
      error = failure.what();
    }
  }

  void create(const std::string& name, hid_t type, const Handle& space) {
    attempt([&] {
      const Handle links(H5Pcreate(H5P_LINK_CREATE));
      checked(H5Pset_create_intermediate_group(links, 1));
      const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
      checked(H5Pset_obj_track_times(creation, false));
      close_dataset();
      dataset.emplace(H5Dcreate2(*handle, name.c_str(), type, space, links, creation, H5P_DEFAULT));
    });
  }

  void write(hid_t type, Range rows, Index cols, const void* data) {
    attempt([&] {
      checked(H5Dwrite(*dataset, type, hdf5::dataspace(rows.size(), cols, cols == 1 ? 1 : 2),
                       hdf5::selected_rows(*dataset, rows, cols), H5P_DEFAULT, data));
      if (++writes % kPiecesToSync == 0) target->start_sync();
    });
  }

  /// Closing flushes, so it can fail.
  void close_dataset() {
    if (dataset && *dataset >= 0) checked(H5Dclose(dataset->release()));
  }
};

Hdf5Writer::Hdf5Writer(const Comm& comm, const Path& path) : comm_(comm), file_(std::make_unique<File>()) {
  file_->path = path;
  const Handle access = hdf5::file_access();
  comm.on_root([&] {
    const Path& draft = file_->target.emplace(path).draft();
    try {
      // HDF5 2 would stamp the root group with the time, and equal results should be equal files.
      const Handle creation(H5Pcreate(H5P_FILE_CREATE));
      checked(H5Pset_obj_track_times(creation, false));
      file_->handle.emplace(H5Fcreate(draft.c_str(), H5F_ACC_TRUNC, creation, access));
    } catch (const Error& failure) {
      fail("cannot write {}: {}", path.string(), failure.what());
    }
  });
}

Hdf5Writer::~Hdf5Writer() = default;

template <class T>
void Hdf5Writer::write_pieces(const std::string& name, Index rows, Index cols, int dimensions,
                              const std::function<View<const T>(Range)>& piece) {
  const Partition partition(comm_, rows);
  file_->create(name, hdf5::number_type<T>(), hdf5::dataspace(partition.total(), cols, dimensions));
  if (cols == 0) return;
  Buffer<T> received;
  each_piece(partition, divide_up(kPieceBytes, cols * static_cast<Index>(sizeof(T))), [&](int rank, Range range) {
    if (rank != comm_.rank() && !comm_.is_root()) return;
    std::span<const T> numbers;
    if (rank == comm_.rank()) numbers = piece(range - partition.owned().begin).flat();
    if (rank != 0) {
      received.resize(comm_.is_root() ? range.size() * cols : 0);
      to_root(comm_, rank, std::as_bytes(numbers), std::as_writable_bytes(std::span(received)));
      numbers = received;
    }
    file_->write(hdf5::number_type<T>(), range, cols, numbers.data());
  });
}

template <class T>
void Hdf5Writer::write_rows(const std::string& name, Index rows, Index cols,
                            const std::function<void(Range, View<T>)>& produce) {
  Matrix<T> out;
  write_pieces<T>(name, rows, cols, 2, [&](Range range) -> View<const T> {
    out.resize(range.size(), cols);
    produce(range, out);
    return out;
  });
}

template <class T>
void Hdf5Writer::write_rows(const std::string& name, View<const T> rows) {
  if (rows.stride == rows.cols) {
    write_pieces<T>(name, rows.rows, rows.cols, 2, [&](Range range) { return rows.slice(range); });
  } else {
    write_rows<T>(name, rows.rows, rows.cols, [&](Range range, View<T> out) { out.copy_from(rows.slice(range)); });
  }
}

template <class T>
void Hdf5Writer::write_list(const std::string& name, std::span<const T> items) {
  write_pieces<T>(name, std::ssize(items), 1, 1, [&](Range range) { return as_column(items).slice(range); });
}

void Hdf5Writer::write_strings(const std::string& name, const Strings& strings) {
  const Partition partition(comm_, strings.size());
  const Handle type = hdf5::string_type();
  file_->create(name, type, hdf5::dataspace(partition.total(), 1, 1));
  each_piece(partition, kPieceStrings, [&](int rank, Range range) {
    if (rank != comm_.rank() && !comm_.is_root()) return;
    std::string terminated;
    if (rank == comm_.rank()) {
      for (Index i = range.begin; i < range.end; ++i)
        terminated.append(strings[i - partition.owned().begin]).push_back('\0');
    }
    if (rank != 0) {
      size_t size = terminated.size();
      const auto header = std::as_writable_bytes(std::span(&size, 1));
      to_root(comm_, rank, header, header);
      terminated.resize(size);
      const auto bytes = std::as_writable_bytes(std::span(terminated));
      to_root(comm_, rank, bytes, bytes);
    }
    std::vector<const char*> starts;
    for (size_t at = 0; at < terminated.size(); at = terminated.find('\0', at) + 1) starts.push_back(&terminated[at]);
    file_->write(type, range, 1, static_cast<const void*>(starts.data()));
  });
}

void Hdf5Writer::write_text(const std::string& name, const std::string& text) {
  const Handle type = hdf5::string_type();
  const char* start = text.c_str();
  file_->create(name, type, hdf5::dataspace(1, 1, 0));
  file_->write(type, {0, 1}, 1, static_cast<const void*>(&start));
}

void Hdf5Writer::commit() {
  comm_.on_root([&] {
    file_->attempt([&] {
      file_->close_dataset();
      checked(H5Fclose(file_->handle->release()));
    });
    if (file_->error) fail("cannot write {}: {}", file_->path.string(), *file_->error);
    file_->target->commit();
  });
}

template void Hdf5Writer::write_rows(const std::string&, Index, Index, const std::function<void(Range, View<float>)>&);
template void Hdf5Writer::write_rows(const std::string&, Index, Index, const std::function<void(Range, View<double>)>&);
template void Hdf5Writer::write_rows(const std::string&, View<const float>);
template void Hdf5Writer::write_rows(const std::string&, View<const double>);
template void Hdf5Writer::write_list(const std::string&, std::span<const float>);
template void Hdf5Writer::write_list(const std::string&, std::span<const double>);
template void Hdf5Writer::write_list(const std::string&, std::span<const Index>);
template void Hdf5Writer::write_list(const std::string&, std::span<const Node>);
template void Hdf5Writer::write_list(const std::string&, std::span<const std::uint8_t>);

}  // namespace krein::io
