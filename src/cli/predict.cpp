#include "decant/pipeline/predict.hpp"

#include <memory>

#include "cli/commands.hpp"

namespace decant::cli {

Command predict_command() {
  const auto options = std::make_shared<PredictOptions>();
  Command command{
      .name = "predict",
      .summary = "Apply a model to a store, a corpus or audio files",
      .example = "decant predict result phone/*.wav --calibrate samples/*.wav --out phone.tsv",
      .run = [options](Context& context) { predict(context, *options); },
  };
  command.operand("model", path(options->model, "MODEL"),
                  "a model.h5, or the folder that holds it");
  command.operand("input", paths(options->inputs, "INPUT"),
                  "one store, one corpus, or audio files");
  command.output(options->out, "FILE", "the table of predictions");
  command.option("clips", choice(options->clips, clip_choice_names),
                 "all, or only those of the test split");
  command.option("calibrate", paths(options->calibration, "INPUT"),
                 "adapt to a new device from these unlabelled clips of it");
  command.option("weights", path(options->weights, "WEIGHTS"),
                 "where PaSST's or AST's weights have moved to");
  return command;
}

}  // namespace decant::cli
