#include "decant/pipeline/features.hpp"

#include <memory>

#include "decant/audio/decode.hpp"

#include "cli/commands.hpp"
#include "cli/front_end_options.hpp"

namespace decant::cli {

void add_corpus_operand(Command& command, std::filesystem::path& corpus) {
  command.operand("corpus", path(corpus, "CORPUS"),
                  "a folder with meta.csv or with a subfolder a class, or a table of clips");
}

void add_log_mel_options(Command& command, FrontEndOptions& options) {
  LogMelOptions& log_mel = options.log_mel;
  command.option("rate", integer(log_mel.rate, min_rate, max_rate),
                 "sample rate in Hz, to which other audio is resampled");
  command.option("window", integer(log_mel.window, min_window, max_window), "samples in a frame");
  command.option("hop", integer(log_mel.hop, 1, max_window), "samples from frame to frame");
  command.option("bands", integer(log_mel.bands, 1, max_bands), "mel bands");
  command.option("duration", or_auto(options.duration, number, 0.001, 86'400.0),
                 "seconds that each clip is cut or padded to; auto is the corpus's median length");
}

Command features_command() {
  const auto options = std::make_shared<FeaturesOptions>();
  Command command{
      .name = "features",
      .summary = "Compute the log-mel spectrograms of a corpus",
      .example = "decant features corpus --rate 16000 --window 1024 --hop 512 --out log-mels.h5",
      .run = [options](Context& context) { features(context, *options); },
  };
  add_corpus_operand(command, options->corpus);
  command.output(options->out, "STORE", "the store to write");
  add_log_mel_options(command, options->front_end);
  command.resumable();
  return command;
}

}  // namespace decant::cli
