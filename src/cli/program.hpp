#pragma once

#include <functional>
#include <string>

#include "cli/command.hpp"

namespace krein::cli {

/// Parses the arguments against the verbs that `declare` adds, and runs the one that they name.
void run_program(const Context& context, int argc, const char* const* argv,
                 const std::function<void(const Command&)>& declare);

}  // namespace krein::cli
