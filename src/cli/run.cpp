#include "decant/pipeline/run.hpp"

#include <memory>

#include "cli/cobec_options.hpp"
#include "cli/commands.hpp"
#include "cli/experiment_options.hpp"
#include "cli/front_end_options.hpp"

namespace decant::cli {

Command run_command() {
  const auto options = std::make_shared<RunOptions>();
  Command command{
      .name = "run",
      .summary = "The main job: log-mels, COBEC, projection, training and scores",
      .example =
          "mpirun -n 8 decant run TAU-urban-acoustic-scenes-2020-mobile-development --out result",
      .run = [options](Context& context) { run(context, *options); },
  };
  add_corpus_operand(command, options->corpus);
  command.output(options->out, "DIR", "the folder for features, basis, model and scores");
  add_log_mel_options(command, options->front_end);
  command.option("blocks", text(options->basis.blocks, "LABEL"),
                 "the label whose values are COBEC's blocks, if not the target");
  command.option("per", text(options->basis.per, "LABEL"),
                 "fit a basis for each value of this label");
  add_cobec_options(command, options->basis.cobec);
  command.option("validation", number(options->validation, 0, 0.5),
                 "share of the training clips on which -k auto is checked against 0");
  add_experiment_options(command, options->experiment);
  command.resumable();
  return command;
}

}  // namespace decant::cli
