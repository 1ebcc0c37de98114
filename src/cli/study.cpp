#include "decant/pipeline/study.hpp"

#include <memory>

#include <fmt/ranges.h>

#include "cli/commands.hpp"

namespace decant::cli {

Command study_command() {
  const auto options = std::make_shared<StudyOptions>();
  Command command{
      .name = "study",
      .summary = "Compare ways to take a domain out of embeddings, and keep the best",
      .example = "decant study embeddings.h5 --target scene --domain device,city --out study",
      .run = [options](Context& context) { study(context, *options); },
  };
  Sweep& sweep = options->sweep;
  const auto rank = [](std::optional<Index>& item) { return or_auto(item, integer, 1, no_limit); };
  command.operand("store", path(options->store, "STORE"), "embeddings, from embed or import");
  command.option("target", text(options->target, "LABEL"), "the label to predict");
  command.required("domain", list_of(options->domains, text, "LABEL"),
                   "one or two labels that should not matter");
  command.output(options->out, "DIR", "the folder of results");
  command.option("method", list_of(sweep.methods, choice<StudyMethod>, study_method_names),
                 fmt::format("some of {} (default: all)", fmt::join(study_method_names, ", ")));
  command.option("k", list_of(sweep.ks, integer, 0, no_limit),
                 fmt::format("how many directions to try removing (default: {})",
                             fmt::join(Sweep::default_ks, ",")));
  command.option("block-rank", list_of(sweep.block_ranks, rank),
                 fmt::format("the directions to keep of each block (default: auto,{})",
                             Sweep::default_block_rank));
  command.option("center", choice(sweep.center, centering_names),
                 "whether to take each block's mean off first: no, yes or both");
  command.option("validation", number(options->validation, 0, 0.9),
                 "the share of the training rows to choose on");
  command.option("epochs", or_auto(sweep.epochs, integer, 1, 100'000),
                 "passes of the MLP; auto is 30 for most stores");
  command.option("average", integer(sweep.average, 1, 100),
                 "how many MLPs each method's final model averages");
  command.option("seed", integer(options->seed, 0), "the first seed");
  command.option("seeds", integer(options->seeds, 1, 100), "how often to repeat each final fit");
  command.resumable();
  return command;
}

}  // namespace decant::cli
