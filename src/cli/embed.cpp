#include <memory>

#include "decant/pipeline/features.hpp"

#include "cli/commands.hpp"
#include "cli/front_end_options.hpp"

namespace decant::cli {

Command embed_command() {
  const auto options = std::make_shared<FeaturesOptions>();
  Command command{
      .name = "embed",
      .summary = "Compute an embedding of each clip of a corpus",
      .example = "decant embed corpus --model stats --out embeddings.h5",
      .run = [options](Context& context) { features(context, *options); },
  };
  add_corpus_operand(command, options->corpus);
  command.required("model", text(options->front_end.model, "stats|WEIGHTS"),
                   "four statistics of each log-mel band, or PaSST or AST from a safetensors file");
  command.output(options->out, "STORE", "the store to write");
  command.option("precision", choice(options->front_end.precision, nn::precision_names),
                 "of PaSST's and AST's products; bfloat16 is faster on some processors");
  add_log_mel_options(command, options->front_end);
  command.resumable();
  return command;
}

}  // namespace decant::cli
