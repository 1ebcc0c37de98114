#include "cli/experiment_options.hpp"

#include <fmt/ranges.h>

namespace decant::cli {

void add_experiment_options(Command& command, Experiment& experiment) {
  TrainingOptions& training = experiment.training;
  command.option(
      "method",
      list_of(experiment.methods, choice<TrainingMethod>, std::span(training_method_names)),
      fmt::format("any of {}", fmt::join(training_method_names, ", ")));
  command.option("target", text(experiment.target, "LABEL"), "what to predict");
  command.option("domain", or_auto(experiment.domain, text, "LABEL"),
                 "the label that names the device; auto is device, if there is one");
  command.option("source", text(training.source, "DEVICE"),
                 "the source device, if not the one with most training clips");
  command.option("width", integer(training.width, 1, 1024), "channels of the first block");
  command.option("epochs", integer(training.epochs, 1, 1'000'000), "passes over the training set");
  command.option("batch", integer(training.batch, 2, 65'536), "clips a step, over all ranks");
  command.option("learning-rate", or_auto(training.learning_rate, number, 1e-12, 1e30),
                 "the peak; auto suits the method");
  command.option("warmup", number(training.warmup, 0, 1), "share of the steps to reach the peak");
  command.option("pretrain", number(training.pretrain, 0, 1),
                 "share of the steps before the MSE term");
  command.option("alignment", number(training.alignment, 0, 1e6), "weight of the MSE term");
  command.option("pairs", choice(training.pairs, pairing_names),
                 "label, or parallel to prefer simultaneous recordings");
  command.option("mixup", or_auto(training.mixup, number, 0.0, 100.0),
                 "mixup's alpha; auto is 0.2, and 0 (off) for robust");
  command.option("spec-augment", number(training.spec_augment, 0, 1),
                 "largest share of frames or bands that a warp or mask covers");
  command.option("without",
                 list_of(training.without, choice<Ingredient>, std::span(ingredient_names)),
                 "what to leave out of robust");
  command.option("seed", integer(experiment.seed, 0), "the first seed");
  command.option("seeds", integer(experiment.seeds, 1, 1000),
                 "how many seeds to train each method with");
}

}  // namespace decant::cli
