#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

#include "krein/input.hpp"

// Text from files need not be UTF-8. Its other bytes pass through Python as surrogates, as those of file names do.
namespace krein::python {

inline nanobind::object checked(PyObject* result) {
  if (result == nullptr) throw nanobind::python_error();
  return nanobind::steal(result);
}

inline nanobind::object to_python(std::string_view text, const char* errors = "surrogateescape") {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), errors));
}

inline std::string from_python(nanobind::handle text) {
  Py_ssize_t size = 0;
  if (const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size)) return {bytes, static_cast<size_t>(size)};
  if (PyErr_ExceptionMatches(PyExc_UnicodeEncodeError) == 0) throw nanobind::value_error("expected text");
  PyErr_Clear();
  const nanobind::bytes escaped(checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
  return {escaped.c_str(), escaped.size()};
}

/// Collects ids.
class Texts {
 public:
  void add(std::string_view text) {
    bytes_ += text;
    offsets_.push_back(std::ssize(bytes_));
  }

  Ids ids() && {
    const auto kept = std::make_shared<const Texts>(std::move(*this));
    return {kept->offsets_, kept->bytes_.data(), kept};
  }

 private:
  std::vector<std::int64_t> offsets_{0};
  std::string bytes_;
};

}  // namespace krein::python
