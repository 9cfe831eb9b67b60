#include "solve/solve.hpp"

#include <map>

#include "core/error.hpp"

namespace krein::solve {

Solution by_method(const Comm& comm, const Spec& spec, const Dataset& dataset) {
  static const std::map<std::string, decltype(&mds)> methods{
      {"eigenmaps", eigenmaps}, {"netmf", netmf}, {"lpp", lpp}, {"mds", mds}};
  return methods.at(spec.method)(comm, spec, dataset);
}

Index settle_dim(Spec& spec, Index usual, Index available, std::string_view of) {
  if (available == 0) fail("method {} finds no directions in {}", spec.method, of);
  spec.dim.otherwise(std::min(usual, available));
  if (*spec.dim > available) {
    fail("model.dim is {}; expected at most {}, as method {} finds no more directions in {}", *spec.dim, available,
         spec.method, of);
  }
  return *spec.dim;
}

}  // namespace krein::solve
