#pragma once

#include <string>
#include <vector>

namespace krein::io {

/// The values of `data.format` and `data.feature_format`.
std::vector<std::string> edge_format_names();
std::vector<std::string> feature_format_names();

}  // namespace krein::io
