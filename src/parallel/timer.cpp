#include "decant/parallel/timer.hpp"

#include <algorithm>

#include "decant/parallel/distinct.hpp"

namespace decant {
namespace {

/// The position of `name`, which is appended if it is new.
Index position_of(std::vector<std::string>& names, const std::string& name) {
  const Index position = std::ranges::find(names, name) - names.begin();
  if (position == std::ssize(names)) names.push_back(name);
  return position;
}

}  // namespace

PhaseTimer::Scope PhaseTimer::start(std::string_view phase) {
  charge_current_phase();
  std::string name = open_.empty() ? "" : names_[open_.back()] + '/';
  open_.push_back(position_of(names_, name.append(phase)));
  seconds_.resize(names_.size());
  return Scope(*this);
}

void PhaseTimer::stop() {
  charge_current_phase();
  open_.pop_back();
}

void PhaseTimer::charge_current_phase() {
  const Clock::time_point now = Clock::now();
  if (!open_.empty()) seconds_[open_.back()] += std::chrono::duration<double>(now - since_).count();
  since_ = now;
}

std::vector<PhaseTime> PhaseTimer::summarise(const Communicator& comm) {
  charge_current_phase();
  std::vector<std::string> phases = distinct_texts(comm, names_);

  std::vector<double> total(phases.size());
  for (Index i = 0; i < std::ssize(names_); ++i)
    total[position_of(phases, names_[i])] = seconds_[i];
  std::vector<double> longest = total;
  std::vector<double> negated(total.size());
  std::ranges::transform(total, negated.begin(), std::negate());
  comm.sum(total);
  comm.max(longest);
  comm.max(negated);

  std::vector<PhaseTime> times;
  for (Index i = 0; i < std::ssize(phases); ++i) {
    times.push_back({phases[i], -negated[i], total[i] / comm.size(), longest[i]});
  }
  return times;
}

}  // namespace decant
