#include "io/shared_file.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <fstream>

#include "core/random.hpp"
#include "io/hdf5.hpp"
#include "io/ordered_text.hpp"
#include "support/inputs.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

constexpr Index kBlock = 65536;

std::string content_of(const Path& path) { return io::read_file(path, Index{1} << 27U); }

std::string random_bytes(Random& random, Index count) {
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random.bits());
  return bytes;
}

/// As docs/storage.md defines it.
io::Checksum plain_checksum(std::string_view bytes) {
  io::Checksum sum;
  for (size_t block = 0; block * kBlock < bytes.size(); ++block) {
    const std::string_view part = bytes.substr(block * kBlock, kBlock);
    const XXH128_hash_t hash = XXH3_128bits_withSeed(part.data(), part.size(), block);
    sum = {sum.high ^ hash.high64, sum.low ^ hash.low64};
  }
  return sum;
}

/// The bytes that this process has read from files, written to them, and sent to other ranks, since it was made.
struct Meter {
  static Index count(const std::string& key) {
    std::ifstream file("/proc/self/io");
    for (std::string word; word != key && file >> word;) {
    }
    Index bytes = 0;
    REQUIRE((file >> bytes));
    return bytes;
  }
  Index read() const { return count("rchar:") - read_before; }
  Index written() const { return count("wchar:") - written_before; }
  Index sent() const { return world().traffic().bytes_sent - sent_before; }

  Index read_before = count("rchar:");
  Index written_before = count("wchar:");
  Index sent_before = world().traffic().bytes_sent;
};

TEST_CASE("bytes that any ranks write in any cuts and order make one file, with the checksum of its content") {
  for (Index seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const Index size = seed < 3 ? seed * kBlock : random.below(20 * kBlock);
    const std::string bytes = random_bytes(random, size);
    std::vector<Range> cuts;
    for (Index at = 0; at < size; at = cuts.back().end) {
      const Index end = at + random.below(random.below(2) == 0 ? 100 : 4 * kBlock);
      cuts.push_back(Range{0, size} & Range{at, random.below(4) == 0 ? round_up(end, kBlock) : end});
    }
    const Scratch scratch;
    io::SharedFile file(world(), scratch / "file");
    const Permutation shuffled(std::ssize(cuts), random);
    for (Index i = 0; i < std::ssize(cuts); ++i) {
      const Range cut = cuts[seed % 2 == 0 ? i : shuffled(i)];
      if (random.below(world().size()) == world().rank()) file.write(cut.begin, bytes.substr(cut.begin, cut.size()));
    }
    CHECK_FALSE(exists(scratch / "file"));
    CHECK(file.commit() == plain_checksum(bytes));
    CHECK((content_of(scratch / "file") == bytes));
    CHECK(io::checksum_of(world(), scratch / "file") == plain_checksum(bytes));
    CHECK(io::copy_in_shares(world(), scratch / "file", scratch / "copy") == plain_checksum(bytes));
    CHECK((content_of(scratch / "copy") == bytes));
  }
}

TEST_CASE("the checksum notices a flipped bit, a block that was never written, swapped blocks and a lost end") {
  Random random(1);
  const std::string a = random_bytes(random, kBlock);
  const std::string b = random_bytes(random, kBlock);
  const std::string zeros(kBlock, '\0');
  std::string flipped = b;
  flipped[kBlock - 1] ^= 1;
  const Scratch scratch;
  const io::Checksum whole = io::checksum_of(world(), scratch.write("file", a + b + zeros + zeros));
  const std::array damaged{a + flipped + zeros + zeros, a + zeros + zeros + zeros, b + a + zeros + zeros,
                           a + b + zeros + zeros.substr(1), a + b};
  for (const std::string& bytes : damaged) CHECK(io::checksum_of(world(), scratch.write("file", bytes)) != whole);
}

TEST_CASE("a file that is not committed leaves nothing behind") {
  const Scratch scratch;
  io::SharedFile(world(), scratch / "file").write(world().rank() * kBlock, std::string(kBlock, 'x'));
  world().barrier();
  CHECK(is_empty(scratch.path()));
}

std::string id_of(Index row, Index longest) { return row == 7 ? std::string(longest, 'x') : fmt::format("né{}", row); }

/// This rank has the rows `mine`.
io::Checksum write_model(const Comm& comm, const Path& path, Range mine, Index longest_id) {
  Strings ids;
  Matrix<float> vectors(mine.size(), 32);
  for (Index row = mine.begin; row < mine.end; ++row) {
    ids.push_back(id_of(row, longest_id));
    std::ranges::fill(vectors.row(row - mine.begin), static_cast<float>(row));
  }
  io::Hdf5Writer file(comm, path);
  file.write_text("config", "seed: 1");
  file.write_strings("ids", ids);
  file.write_rows<float>("tensors/vectors", vectors);
  file.write_rows<float>("narrow", vectors.columns({0, 3}));
  file.write_rows<float>("none", vectors.columns({0, 0}));
  file.write_root_list<Index>("number", std::array<Index, 1>{5});
  file.write_names("no names", {});
  return file.commit();
}

TEST_CASE("an HDF5 file has the same bytes however its rows lie on the ranks") {
  constexpr Index kRows = 70000;
  for (const Index longest_id : {20, 5000}) {
    const Scratch scratch;
    world().on_root([&] { write_model(Comm(), scratch / "alone.h5", {0, kRows}, longest_id); });
    const std::string alone = content_of(scratch / "alone.h5");
    CHECK(std::ssize(alone) < 200 * kRows);
    const bool is_last = world().rank() == world().size() - 1;
    for (const Range mine : {Partition::even(world(), kRows).owned(), Range{0, is_last ? kRows : 0}}) {
      CHECK(write_model(world(), scratch / "shared.h5", mine, longest_id) == plain_checksum(alone));
      CHECK((content_of(scratch / "shared.h5") == alone));
    }
    const io::Hdf5Reader file(scratch / "shared.h5");
    const std::vector<std::string> ids = file.read_names("ids");
    const Matrix<float> vectors = file.read_rows<float>("tensors/vectors");
    Index right = 0;
    for (Index row = 0; row < kRows; ++row)
      right += ids.at(row) == id_of(row, longest_id) && vectors(row, 31) == static_cast<float>(row) ? 1 : 0;
    CHECK(right == kRows);
    CHECK(file.read_text("config") == "seed: 1");
    CHECK(file.read_list<Index>("number").at(0) == 5);
    CHECK(file.rows("none") == kRows);
    CHECK(file.read_names("no names").empty());
  }
}

TEST_CASE("each rank writes and checks its own share, and nothing is read back or passed on") {
  constexpr Index kRows = 100000;
  constexpr Index kSlack = 10 * kBlock;
  const Scratch scratch;
  const Meter saving;
  write_model(world(), scratch / "model.h5", Partition(world(), kRows).owned(), 10);
  const auto share = static_cast<Index>(file_size(scratch / "model.h5")) / world().size();
  CHECK(std::abs(saving.written() - share) < kSlack);
  CHECK(saving.read() < kSlack);
  CHECK(saving.sent() < kSlack);
  const Meter checking;
  io::checksum_of(world(), scratch / "model.h5");
  CHECK(std::abs(checking.read() - share) < kSlack);
}

TEST_CASE("each rank writes its own text, also where that is more than it keeps") {
  const Scratch scratch;
  const Partition rows(world(), world().rank() == world().size() - 1 ? 36000 : (world().rank() == 1 ? 0 : 300));
  const auto line = [](Index row) { return fmt::format("{}{}\n", row, std::string(row * 7919 % 2000, '.')); };
  const Meter meter;
  io::RowFile(world(), scratch / "rows", "header\n", rows, 200, [&](Index row, std::string& text) {
    text += line(rows.owned().begin + row);
  }).commit();
  CHECK(meter.sent() < 3 * kBlock);
  std::string expected = "header\n";
  for (Index row = 0; row < rows.total(); ++row) expected += line(row);
  CHECK((content_of(scratch / "rows") == expected));
}

}  // namespace
}  // namespace krein::test
