#pragma once

#include <filesystem>

#include "decant/pipeline/front_end.hpp"

namespace decant {

/// `path`, or the weights in that folder as Hugging Face lays it out.
std::filesystem::path weights_file(const std::filesystem::path& path);

/// Records which weights are used, by their place and their content.
Step pretrained_step(Context& context, const std::filesystem::path& weights,
                     nn::Precision precision);
bool is_pretrained(const Step& step);
FrontEnd pretrained_front_end(const Step& step, const std::filesystem::path& moved_weights);

}  // namespace decant
