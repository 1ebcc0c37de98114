#pragma once

#include <filesystem>
#include <span>

#include "decant/store/output.hpp"

namespace decant {

/// Makes `staging` afresh, for a job that will write `names` beside `marker`, the file that marks
/// their folder as finished. Refuses to go on where that would replace someone else's files.
void begin_staging(const std::filesystem::path& staging, const std::filesystem::path& marker,
                   std::span<const char* const> names, Overwrite overwrite);

}  // namespace decant
