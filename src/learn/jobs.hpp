#pragma once

#include <functional>
#include <string>
#include <vector>

#include "decant/parallel/context.hpp"

namespace decant {

using JobResult = std::vector<float>;

/// Runs `count` independent jobs as the phase `stage`, spread over the ranks and their threads, and
/// gives every rank all results. A job has one thread, so its result does not depend on where it
/// runs. A rank runs no more at once than its memory for them allows, given the `bytes` of each.
std::vector<JobResult> run_jobs(Context& context, const std::string& stage, Index count,
                                Index bytes, const std::function<JobResult(Index job)>& work);

}  // namespace decant
