#include "decant/pipeline/demo.hpp"

#include <memory>

#include "cli/commands.hpp"

namespace decant::cli {

Command demo_command() {
  const auto out = std::make_shared<Destination>();
  Command command{
      .name = "demo",
      .summary = "Synthesise a small corpus, and run the main job and a study on it",
      .example = "mpirun -n 2 decant demo --out demo",
      .run = [out](Context& context) { demo(context, *out); },
  };
  command.output(*out, "DIR", "the folder for the corpus and the results");
  return command;
}

}  // namespace decant::cli
