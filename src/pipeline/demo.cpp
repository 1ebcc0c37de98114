#include "decant/pipeline/demo.hpp"

#include "decant/audio/synthetic.hpp"
#include "decant/pipeline/run.hpp"

namespace decant {

void demo(Context& context, const Destination& out) {
  const std::filesystem::path corpus = out.path / "corpus";
  context.console.say(
      "The corpus in {} is synthetic, so its scores say nothing of real recordings.\n",
      corpus.string());
  synthesise_corpus(context, corpus, 0);

  const Experiment experiment{.methods = {TrainingMethod::robust, TrainingMethod::pooled},
                              .training = {.width = 16, .epochs = 10}};
  run(context, {.corpus = corpus,
                .front_end = {.log_mel = synthetic_log_mel},
                .experiment = experiment,
                .out = out});
}

}  // namespace decant
