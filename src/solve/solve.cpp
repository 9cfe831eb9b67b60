#include "solve/solve.hpp"

#include <map>

#include "core/error.hpp"

namespace krein::solve {

Solution by_method(const Comm& comm, Settings& settings, const Dataset& dataset) {
  static const std::map<std::string, decltype(&mds)> methods{
      {"eigenmaps", eigenmaps}, {"netmf", netmf}, {"lpp", lpp}, {"mds", mds}};
  return methods.at(settings.method)(comm, settings, dataset);
}

Index settle_dim(Settings& settings, Index usual, Index available, std::string_view of) {
  if (available == 0) fail("method {} finds no directions in {}", settings.method, of);
  settings.model.dim.otherwise(std::min(usual, available));
  if (*settings.model.dim > available) {
    fail("model.dim is {}; expected at most {}, as method {} finds no more directions in {}", *settings.model.dim,
         available, settings.method, of);
  }
  return *settings.model.dim;
}

}  // namespace krein::solve
