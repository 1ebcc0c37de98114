#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "decant/parallel/context.hpp"
#include "decant/parallel/state.hpp"

namespace decant {

/// A long loop that saves its state now and then, stops when asked by throwing `Stopped`, and is
/// taken up by a later job. It stops only after new work, so repeating a job always gets further.
/// In a context without checkpoints it is a plain loop. Members are collective unless noted.
///
///     Resumable loop(context, "sum");
///     loop.inherit([&](State& state) { state.carry(part); sum += part; });
///     const auto add_one = [&](Range left) { sum += term(left.begin); return left.begin + 1; };
///     loop.sweep(comm.share(count), add_one, [&](State& state) { state.carry(sum); });
class Resumable {
 public:
  /// Saves or restores this rank's state, and makes no collective call.
  using Carry = std::function<void(State&)>;

  /// Loops of one name are told apart by the order in which they begin.
  Resumable(Context& context, const std::string& name);
  Resumable(const Resumable&) = delete;
  Resumable& operator=(const Resumable&) = delete;
  ~Resumable() { vote_.wait(); }

  // For ranks that each work by themselves.

  /// Hands each state that an earlier job saved to one rank: at the same rank count, to its own.
  void inherit(const Carry& take);
  /// Calls `step(next)`, which returns how far it got, until that is `count`. A step makes no
  /// collective call, and its errors are agreed on.
  void run(Index count, const std::function<Index(Index next)>& step, const Carry& save);
  /// As `run`, over those of `mine` that no job has done. Positions mean the same on all ranks.
  void sweep(Range mine, const std::function<Index(Range left)>& step, const Carry& save);
  /// Local, and for any thread. Whether a step that could go on should return.
  bool should_pause() const;
  /// Local. The parts of `whole` that earlier jobs left to sweep, and their total size.
  std::vector<Range> gaps_in(Range whole) const;
  Index left_in(Range whole) const;
  /// Local. Begins another sweep over the same positions.
  void rewind();
  /// Local. Holds a finished loop's state in memory, for the checkpoints of later ones.
  void keep(const Carry& save);
  /// Local. Forgets the saved states of all loops.
  void start_over();

  // For ranks that work in step and all have the same state.

  void restore_shared(const Carry& restore);
  /// The ranks' wishes are summed during the next step, so that nobody waits for them.
  void end_shared_step(const Carry& save);
  void keep_shared(const Carry& save);

 private:
  void checkpoint(bool stops, const std::function<void()>& keep_state);

  Context& context_;
  /// Null if nothing is saved.
  Checkpoints* checkpoints_ = nullptr;
  std::string key_;
  /// What this rank's state covers.
  std::vector<Range> done_;
  /// What all ranks' states covered when they were inherited, in order.
  std::vector<Range> done_before_;
  double stint_;
  double stint_end_ = 0;
  /// For a stop, and for a checkpoint.
  std::array<float, 2> wishes_{};
  PendingSum vote_;
};

}  // namespace decant
