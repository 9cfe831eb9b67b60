#pragma once

#include <filesystem>

namespace krein {

using Path = std::filesystem::path;

}  // namespace krein
