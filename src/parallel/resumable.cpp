#include "decant/parallel/resumable.hpp"

#include <algorithm>
#include <exception>

namespace decant {
namespace {

/// Ranks that work by themselves meet between stints, so that a signal or an error on one reaches
/// the others. Stints grow until waiting for the last rank costs a fiftieth of the time.
constexpr double shortest_stint = 10;
constexpr double stint_per_wait = 50;

}  // namespace

Resumable::Resumable(Context& context, const std::string& name)
    : context_(context), stint_(shortest_stint) {
  if (!context.checkpoints || !context.checkpoints->write_) return;
  checkpoints_ = context.checkpoints.get();
  key_ = fmt::format("{} {}", name, checkpoints_->loops_[name]++);
}

void Resumable::inherit(const Carry& take) {
  if (checkpoints_ == nullptr) return;
  context_.comm.agree([&] {
    for (auto [saved, end] = checkpoints_->states_.equal_range(key_); saved != end; ++saved) {
      State state(saved->second);
      std::vector<Range> done;
      state.carry(done);
      done_.insert(done_.end(), done.begin(), done.end());
      take(state);
    }
  });
  done_before_ = context_.comm.all_gather(done_);
  std::ranges::sort(done_before_, {}, &Range::begin);
}

void Resumable::run(Index count, const std::function<Index(Index)>& step, const Carry& save) {
  const Communicator& comm = context_.comm;
  Index next = 0;
  const auto work_a_stint = [&] {
    std::exception_ptr failure;
    try {
      while (next < count) {
        next = step(next);
        if (should_pause()) break;
      }
    } catch (...) {
      if (comm.size() == 1) throw;
      failure = std::current_exception();
    }
    const double overrun = Checkpoints::now() - stint_end_;
    if (comm.size() == 1) return overrun;
    const auto phase = context_.timer.start("wait");
    comm.agree([&] {
      if (failure) std::rethrow_exception(failure);
    });
    return overrun;
  };
  if (checkpoints_ == nullptr) {
    work_a_stint();
    return;
  }

  const auto vote = [](bool yes) { return yes ? 1.0 : 0.0; };
  for (bool goes_on = comm.max(count) > 0; goes_on;) {
    checkpoints_->note_work();
    stint_end_ = Checkpoints::now() + stint_;
    const double own_overrun = work_a_stint();
    std::array news{own_overrun, vote(next < count), vote(checkpoints_->wants_stop()),
                    vote(checkpoints_->wants_save())};
    comm.max(news);
    const auto [overrun, is_unfinished, stops, saves] = news;
    if (stops > 0 || saves > 0) checkpoint(stops > 0, [&] { keep(save); });
    stint_ = std::max(shortest_stint, stint_per_wait * overrun);
    goes_on = is_unfinished > 0;
  }
}

void Resumable::sweep(Range mine, const std::function<Index(Range)>& step, const Carry& save) {
  std::vector<Range> gaps = gaps_in(mine);
  const auto step_in_gap = [&](Index gap) {
    Range& left = gaps[gap];
    if (done_.empty() || done_.back().end != left.begin) done_.push_back({left.begin, left.begin});
    done_.back().end = left.begin = step(left);
    return left.size() > 0 ? gap : gap + 1;
  };
  run(std::ssize(gaps), step_in_gap, save);
}

bool Resumable::should_pause() const {
  return checkpoints_ != nullptr &&
         (checkpoints_->wants_stop() || checkpoints_->wants_save() ||
          (context_.comm.size() > 1 && Checkpoints::now() >= stint_end_));
}

std::vector<Range> Resumable::gaps_in(Range whole) const {
  std::vector<Range> gaps;
  for (const Range done : done_before_) {
    const Range gap{whole.begin, std::min(done.begin, whole.end)};
    if (gap.size() > 0) gaps.push_back(gap);
    whole.begin = std::max(whole.begin, done.end);
  }
  if (whole.size() > 0) gaps.push_back(whole);
  return gaps;
}

Index Resumable::left_in(Range whole) const {
  Index left = 0;
  for (const Range gap : gaps_in(whole)) left += gap.size();
  return left;
}

void Resumable::rewind() {
  done_.clear();
  done_before_.clear();
}

void Resumable::keep(const Carry& save) {
  if (checkpoints_ == nullptr) return;
  checkpoints_->states_.erase(key_);
  State state;
  state.carry(done_);
  save(state);
  checkpoints_->states_.emplace(key_, std::move(state).bytes());
}

void Resumable::start_over() {
  rewind();
  if (checkpoints_ != nullptr) checkpoints_->states_.clear();
}

void Resumable::restore_shared(const Carry& restore) {
  if (checkpoints_ == nullptr) return;
  const auto saved = checkpoints_->states_.find(key_);
  std::string bytes =
      context_.comm.from_root(saved == checkpoints_->states_.end() ? "" : saved->second);
  if (bytes.empty()) return;
  State state(std::move(bytes));
  state.carry(done_);
  restore(state);
}

void Resumable::end_shared_step(const Carry& save) {
  if (checkpoints_ == nullptr) return;
  checkpoints_->note_work();
  vote_.wait();
  const auto [stops, saves] = wishes_;
  if (stops > 0 || saves > 0) checkpoint(stops > 0, [&] { keep_shared(save); });
  wishes_ = {checkpoints_->wants_stop() ? 1.0F : 0.0F, checkpoints_->wants_save() ? 1.0F : 0.0F};
  vote_ = context_.comm.start_sum(wishes_);
}

void Resumable::keep_shared(const Carry& save) {
  if (context_.comm.is_root()) keep(save);
}

void Resumable::checkpoint(bool stops, const std::function<void()>& keep_state) {
  const auto phase = context_.timer.start("checkpoint");
  context_.comm.agree(keep_state);
  checkpoints_->write_(checkpoints_->states_);
  checkpoints_->last_save_ = Checkpoints::now();
  if (stops) throw Stopped("stopped early, with the work saved: run the same command to go on");
}

}  // namespace decant
