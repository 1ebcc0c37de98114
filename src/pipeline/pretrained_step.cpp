#include "pipeline/pretrained_step.hpp"

#include <algorithm>
#include <cmath>

#include "decant/audio/decode.hpp"
#include "decant/pipeline/pretrained.hpp"

namespace decant {
namespace {

nn::Precision precision_of(const Step& step) {
  const std::string& name = step.settings.text("precision");
  const auto found = std::ranges::find(nn::precision_names, name);
  if (found == nn::precision_names.end()) throw Error("the recorded precision {} is unknown", name);
  return static_cast<nn::Precision>(found - nn::precision_names.begin());
}

}  // namespace

std::filesystem::path weights_file(const std::filesystem::path& path) {
  std::error_code unreadable;  // Opening the file will say why.
  return std::filesystem::is_directory(path, unreadable) ? path / "model.safetensors" : path;
}

Step pretrained_step(Context& context, const std::filesystem::path& weights,
                     nn::Precision precision) {
  const auto phase = context.timer.start("prepare");
  Pretrained model{};
  std::string digest;
  context.comm.on_root([&] {
    const Safetensors file(weights);
    model = pretrained_in(file);
    digest = file.digest();
  });
  if (precision == nn::Precision::bfloat16 && !nn::has_bfloat16_instructions()) {
    context.console.say("This processor lacks AVX-512 BF16, so --precision float32 is faster.");
  }
  return {std::string(pretrained_names[static_cast<int>(context.comm.from_root(model))]),
          Settings()
              .set("weights", std::filesystem::absolute(weights).string())
              .set("digest", context.comm.from_root(digest))
              .set("precision", nn::precision_names[static_cast<int>(precision)])};
}

bool is_pretrained(const Step& step) {
  return std::ranges::count(pretrained_names, step.name) > 0;
}

FrontEnd pretrained_front_end(const Step& step, const std::filesystem::path& moved_weights) {
  const std::string& recorded = step.settings.text("weights");
  if (moved_weights.empty() && !std::filesystem::exists(recorded)) {
    throw Error("the weights {} are gone: say where they are now with --weights", recorded);
  }
  const Safetensors file(moved_weights.empty() ? recorded : weights_file(moved_weights).string());
  if (file.digest() != step.settings.text("digest")) {
    throw Error("{} does not hold the weights that made the embeddings, which were in {}",
                file.path().string(), recorded);
  }
  const Embedder embedder(file, precision_of(step));
  const auto transform = [embedder, path = file.path()](std::vector<float>& clip,
                                                        std::span<float> row) {
    embedder.embed(clip, row);
    if (!std::ranges::all_of(row, [](float value) { return std::isfinite(value); })) {
      throw Error("the weights in {} are so large that an embedding overflows", path.string());
    }
  };
  return {.step = step,
          .row_shape = {embedder.dimensions()},
          .rate = embedder.rate(),
          .samples = max_clip_samples,
          .pads = false,
          .transform = transform,
          .clips_at_once = 16};
}

}  // namespace decant
