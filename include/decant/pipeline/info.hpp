#pragma once

#include <filesystem>

#include "decant/parallel/context.hpp"

namespace decant {

/// Says what a corpus, store, basis or model holds, and how it was made.
void info(Context& context, const std::filesystem::path& path);

}  // namespace decant
