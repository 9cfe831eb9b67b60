#pragma once

#include <nanobind/nanobind.h>

#include "krein/requests.hpp"

// A request as Python passes it: a dict of its fields, which keeps their arrays alive. A field that is absent or None
// keeps its default, and those of a graph stand beside the request's own.
//
//     a path    bytes
//     ids       an array of int64, a list of str, or (offsets, bytes) as in Arrow
//     a source  a path, or a dict of its arrays, each contiguous and of the type that the library takes
namespace krein::python {

void read(nanobind::handle from, Ids& ids);
void read(nanobind::handle from, GraphInput& graph);
void read(nanobind::handle from, NeighborsRequest& request);
void read(nanobind::handle from, ScoreRequest& request);
void read(nanobind::handle from, EvaluateRequest& request);
void read(nanobind::handle from, EmbedRequest& request);
void read(nanobind::handle from, ExportRequest& request);

template <class Request>
Request request_from(nanobind::handle from) {
  Request request;
  read(from, request);
  return request;
}

/// Empty if the field is absent.
std::filesystem::path path_in(nanobind::handle dict, const char* name);

}  // namespace krein::python
