#include "decant/parallel/distinct.hpp"

#include <array>
#include <unordered_set>

#include "decant/parallel/state.hpp"

namespace decant {
namespace {

std::string packed(std::vector<std::string> texts) {
  State state;
  state.carry(texts.size());
  for (std::string& text : texts) state.carry(text);
  return std::move(state).bytes();
}

std::vector<std::string> unpacked(std::string bytes) {
  State state(std::move(bytes));
  std::size_t count = 0;
  state.carry(count);
  std::vector<std::string> texts(count);
  for (std::string& text : texts) state.carry(text);
  return texts;
}

}  // namespace

std::vector<std::string> distinct_texts(const Communicator& comm,
                                        const std::vector<std::string>& texts) {
  std::vector<std::string> distinct;
  std::unordered_set<std::string> seen;
  const auto add = [&](const std::vector<std::string>& more) {
    for (const std::string& text : more) {
      if (seen.insert(text).second) distinct.push_back(text);
    }
  };
  add(texts);
  for (int step = 1; step < comm.size() && comm.rank() % step == 0; step *= 2) {
    if (comm.rank() % (2 * step) == step) {
      const std::string bytes = packed(distinct);
      comm.send(std::array{bytes.size()}, comm.rank() - step);
      comm.send(bytes, comm.rank() - step);
    } else if (comm.rank() + step < comm.size()) {
      std::array<std::size_t, 1> size{};
      comm.receive(size, comm.rank() + step);
      std::string bytes(size[0], 0);
      comm.receive(bytes, comm.rank() + step);
      add(unpacked(std::move(bytes)));
    }
  }
  return unpacked(comm.from_root(packed(std::move(distinct))));
}

}  // namespace decant
