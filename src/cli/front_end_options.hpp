#pragma once

#include "decant/pipeline/front_end.hpp"

#include "cli/command.hpp"

namespace decant::cli {

void add_corpus_operand(Command& command, std::filesystem::path& corpus);
/// `--rate --window --hop --bands --duration`.
void add_log_mel_options(Command& command, FrontEndOptions& options);

}  // namespace decant::cli
