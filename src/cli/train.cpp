#include <memory>

#include "cli/commands.hpp"
#include "cli/experiment_options.hpp"

namespace decant::cli {

Command train_command() {
  const auto options = std::make_shared<TrainOptions>();
  Command command{
      .name = "train",
      .summary = "Train and score the CNN, by one method or several",
      .example =
          "mpirun -n 4 decant train log-mels.h5 --method pooled,sda,robust --seeds 3 --out result",
      .run = [options](Context& context) { train(context, *options); },
  };
  command.operand("store", path(options->store, "STORE"), "log-mels, projected or not");
  command.output(options->out, "DIR", "the folder for models, predictions and scores");
  command.option("basis", path(options->basis, "BASIS"),
                 "project this out of each clip as it is read");
  add_experiment_options(command, options->experiment);
  command.option("validation", number(options->validation, 0, 0.5),
                 "also train without this share of the training clips, and score on it");
  command.resumable();
  return command;
}

}  // namespace decant::cli
