#include "decant/pipeline/fit.hpp"

#include <memory>

#include "cli/cobec_options.hpp"
#include "cli/commands.hpp"

namespace decant::cli {

void add_cobec_options(Command& command, CobecOptions& options) {
  const CobecOptions at_64_bands = with_log_mel_defaults({}, 64);
  command.option(
      "k", or_auto(options.k, integer, 0, no_limit),
      fmt::format(
          "common directions; auto is those shared beyond chance, or for log-mels {} in 64 bands",
          at_64_bands.k.value_or(0)));
  command.option(
      "block-rank", or_auto(options.block_rank, integer, 1, no_limit),
      fmt::format(
          "directions kept of each block; auto is its signal rank, or for log-mels {} in 64 bands",
          at_64_bands.block_rank.value_or(0)));
  command.option("center", flag(options.center), "take each block's mean off its rows first");
  command.option("solver", choice(options.solver, solver_names),
                 "accelerated, or plain for the paper's Algorithm 1");
  command.option("factor", choice(options.factor, factor_names),
                 "cholesky (from Gram matrices, fast), householder (QR), or auto for whichever is "
                 "accurate enough");
  command.option("max-rounds", integer(options.max_rounds, 1),
                 "rounds after which the solver gives up");
}

Command fit_command() {
  const auto options = std::make_shared<FitOptions>();
  Command command{
      .name = "fit",
      .summary = "Find the subspace that blocks of training rows have in common (COBEC)",
      .example = "decant fit embeddings.h5 --blocks scene --per city -k 5 --out basis.h5",
      .run = [options](Context& context) { fit(context, *options); },
  };
  command.operand("store", path(options->store, "STORE"), "embeddings or log-mels");
  command.required("blocks", text(options->basis.blocks, "LABEL"),
                   "the label whose values are the blocks");
  command.output(options->out, "BASIS", "the basis to write");
  command.option("per", text(options->basis.per, "LABEL"),
                 "also fit a basis within each value of this label");
  add_cobec_options(command, options->basis.cobec);
  command.resumable();
  return command;
}

}  // namespace decant::cli
