#include "cli/command.hpp"

#include <charconv>

#include <boost/algorithm/string.hpp>

namespace decant::cli {
namespace {

template <class T>
Value bounded(T& target, T min, T max, const char* placeholder, std::string expected) {
  return {placeholder, fmt::to_string(target),
          [&target, min, max, expected = std::move(expected)](const std::string& word) {
            const char* const end = word.data() + word.size();
            const auto [stop, error] = std::from_chars(word.data(), end, target);
            // Written so that NaN fails.
            if (error != std::errc() || stop != end || !(min <= target && target <= max)) {
              throw UsageError("{}", expected);
            }
          }};
}

/// Seconds, or a scheduler's [D-]HH:MM:SS.
double seconds_in(const std::string& word) {
  const std::string expected = "a positive number of seconds, or [D-]HH:MM:SS";
  const auto field = [&](const std::string& digits, double most) {
    double value = 0;
    bounded(value, 0.0, most, "", expected).assign(digits);
    return value;
  };
  std::vector<std::string> fields;
  boost::split(fields, word, [](char letter) { return letter == ':'; });
  double seconds = 0;
  if (fields.size() == 3) {
    const auto dash = fields[0].find('-');
    const double days = dash == std::string::npos ? 0 : field(fields[0].substr(0, dash), no_limit);
    const double hours = 24 * days + field(fields[0].substr(dash + 1), no_limit);
    seconds = 3600 * hours + 60 * field(fields[1], 59) + field(fields[2], 59);
  } else {
    seconds = field(word, no_limit);
  }
  if (seconds == 0) throw UsageError("{}", expected);
  return seconds;
}

}  // namespace

Value flag(bool& target) {
  return {"", "", [&target](const std::string& word) {
            target = boost::iequals(word, "true");
            if (!target && !boost::iequals(word, "false")) throw UsageError("true or false");
          }};
}

Value text(std::string& target, std::string placeholder) {
  return {std::move(placeholder), target, [&target](const std::string& word) { target = word; }};
}

Value path(std::filesystem::path& target, std::string placeholder) {
  return {std::move(placeholder), target, [&target](const std::string& word) { target = word; }};
}

Value paths(std::vector<std::filesystem::path>& target, std::string placeholder) {
  return {std::move(placeholder) + "...", "",
          [&target](const std::string& word) { target.emplace_back(word); }, true};
}

Value integer(Index& target, Index min, Index max) {
  return bounded(target, min, max, "N", fmt::format("a whole number from {} to {}", min, max));
}

Value number(double& target, double min, double max) {
  return bounded(target, min, max, "X", fmt::format("a number from {} to {}", min, max));
}

std::vector<std::string> split_list(const std::string& list) {
  std::vector<std::string> words;
  boost::split(words, list, [](char letter) { return letter == ','; });
  for (std::string& word : words) boost::trim(word);
  return words;
}

void Command::operand(std::string key, Value value, std::string help) {
  options.push_back({std::move(key), std::move(value), std::move(help), Option::Kind::operand});
}

void Command::required(std::string key, Value value, std::string help) {
  options.push_back({std::move(key), std::move(value), std::move(help), Option::Kind::required});
}

void Command::option(std::string key, Value value, std::string help) {
  options.push_back({std::move(key), std::move(value), std::move(help), Option::Kind::optional});
}

void Command::output(Destination& target, std::string placeholder, std::string help) {
  required("out", path(target.path, std::move(placeholder)), std::move(help));
  const auto assign_force = [&target](const std::string& word) {
    bool force = false;
    flag(force).assign(word);
    target.overwrite = force ? Overwrite::always : Overwrite::never;
  };
  option("force", {"", "", assign_force}, "redo the work, and replace finished output");
}

void Command::resumable() {
  stops = std::make_shared<StopOptions>();
  const auto assign_walltime = [&walltime = stops->walltime](const std::string& word) {
    walltime = seconds_in(word);
  };
  option("walltime", {"TIME", "", assign_walltime},
         "save the work and exit with 75 within this many seconds, or [D-]HH:MM:SS");
  Value interval = number(stops->checkpoint_every, 0, no_limit);
  interval.placeholder = "SECONDS";
  option("checkpoint-every", std::move(interval), "the most work that a crash may cost");
}

}  // namespace decant::cli
