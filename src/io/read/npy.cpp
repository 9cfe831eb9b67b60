// NumPy's .npy: a magic string, a version, a Python dictionary that gives the type and the shape, and the bytes.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "io/read/formats.hpp"
#include "io/read/npy.hpp"

namespace krein::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr Index kBlockValues = Index{1} << 20U;

static_assert(std::endian::native == std::endian::little);

template <class T>
double decode(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

/// IEEE 754 binary16: a sign, five bits of exponent and ten of fraction.
double decode_half(const char* bytes) {
  const auto bits = static_cast<unsigned>(decode<std::uint16_t>(bytes));
  const auto exponent = static_cast<int>((bits >> 10U) & 31U);
  const auto fraction = static_cast<float>((bits & 1023U) | (exponent > 0 ? 1024U : 0U));
  const float size = exponent == 31 ? NAN : std::ldexp(fraction, std::max(exponent, 1) - 25);
  return bits >= 0x8000U ? -size : size;
}

struct Type {
  std::string_view name;
  double (*decode)(const char*);
};

constexpr auto kTypes = std::to_array<Type>({{"<f2", decode_half},
                                             {"<f4", decode<float>},
                                             {"<f8", decode<double>},
                                             {"|b1", decode<std::uint8_t>},
                                             {"|i1", decode<std::int8_t>},
                                             {"|u1", decode<std::uint8_t>},
                                             {"<i2", decode<std::int16_t>},
                                             {"<u2", decode<std::uint16_t>},
                                             {"<i4", decode<std::int32_t>},
                                             {"<u4", decode<std::uint32_t>},
                                             {"<i8", decode<std::int64_t>},
                                             {"<u8", decode<std::uint64_t>}});

/// What stands between `open` and the next `close`.
std::string_view between(std::string_view text, std::string_view open, char close) {
  const size_t at = text.find(open);
  if (at == kNotFound) return {};
  text.remove_prefix(at + open.size());
  return text.substr(0, text.find(close));
}

Matrix<float> read_rows(Stream& stream, const NpyLayout& layout, Range rows) {
  Matrix<float> matrix;
  matrix.resize(rows.size(), layout.columns);
  const Index size = layout.value_bytes();
  const auto read_run = [&](Index first, Index count, float* out, Index stride) {
    stream.seek(layout.start + (first * size));
    const std::string_view bytes = stream.take(count * size);
    for (Index i = 0; i < std::ssize(bytes) / size; ++i)
      out[i * stride] = static_cast<float>(layout.decode(&bytes[i * size]));
  };
  if (!layout.by_column) read_run(rows.begin * layout.columns, rows.size() * layout.columns, matrix.data, 1);
  for (Index column = 0; layout.by_column && column < layout.columns; ++column) {
    read_run((column * layout.rows) + rows.begin, rows.size(), matrix.data + column, layout.columns);
  }
  return matrix;
}

bool is_npy(const Input& input) { return input.head().starts_with(kMagic); }

void read_npy(FeatureFile& file) {
  const NpyLayout layout = read_npy_layout(file.input.head(), file.input.name());
  const Path& path = file.input.plain_file(".npy");
  file.description = "NumPy array";
  file.count_rows_from(0);
  const Comm& comm = file.input.comm();
  comm.agree([&] {
    const Index expected = layout.start + (layout.rows * layout.columns * layout.value_bytes());
    const auto bytes = static_cast<Index>(std::filesystem::file_size(path));
    if (bytes != expected) {
      fail("{} has {} bytes, but {} rows of {} take {}", file.input.name(), bytes, layout.rows, layout.columns,
           expected);
    }
    Stream stream(path);
    const Range mine = Partition::even(comm, layout.rows).owned();
    // Stored by column, a block takes a seek for each column, so it is made tall.
    const Index step = std::max<Index>(kBlockValues / layout.columns, layout.by_column ? Index{1} << 15U : 1);
    for (Index first = mine.begin; first < mine.end; first += step) {
      file.add_rows({layout.columns, false, read_rows(stream, layout, mine & Range{first, first + step})}, first);
    }
  });
}

}  // namespace

NpyLayout read_npy_layout(std::string_view head, std::string_view file) {
  if (!head.starts_with(kMagic) || head.size() < 12) fail("{} is not a .npy file", file);
  const size_t length_bytes = head[kMagic.size()] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &head[8], length_bytes);
  const std::string_view header = head.substr(8 + length_bytes, length);

  const std::string_view name = between(header, "'descr': '", '\'');
  const auto* const type = std::ranges::find(kTypes, name, &Type::name);
  if (type == kTypes.end())
    fail("{} holds values of type {}; save it with `array.astype('float32')`", file, quote(name));
  NpyLayout layout{type->name,
                   type->decode,
                   0,
                   1,
                   between(header, "'fortran_order': ", ',') == "True",
                   static_cast<Index>(8 + length_bytes + length)};

  const std::string_view shape = between(header, "'shape': (", ')');
  Fields sizes;
  sizes.split(shape, ',');
  sizes.trim_to(1);
  layout.rows = to_whole_number(sizes[0]).value_or(0);
  if (sizes.size() > 1) layout.columns = to_whole_number(sizes[1]).value_or(0);
  if (sizes.size() > 2 || layout.rows < 1 || layout.rows > kMaxNodes || layout.columns < 1 ||
      layout.columns > kMaxFeatures) {
    fail("{} has the shape {}, expected 1 to {} rows of 1 to {} features", file, quote(shape), kMaxNodes, kMaxFeatures);
  }
  return layout;
}

extern const FeatureFormat kNpy{"npy", read_npy, is_npy};

}  // namespace krein::io
