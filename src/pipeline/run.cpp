#include "decant/pipeline/run.hpp"

#include "decant/pipeline/pilot.hpp"

namespace decant {

void run(Context& context, const RunOptions& options) {
  const auto beside = [&](const char* name) {
    return Destination{options.out.path / name, options.out.overwrite};
  };
  const Destination store = beside("features.h5");
  context.timer.time("features", [&] {
    features(context, {options.corpus, options.front_end, store});
  });

  TrainOptions training{.store = store.path, .experiment = options.experiment, .out = options.out};
  BasisOptions basis = options.basis;
  if (basis.blocks.empty()) basis.blocks = options.experiment.target;
  bool projects = basis.cobec.k != 0;
  if (!basis.cobec.k && options.validation > 0) {
    // Someone who stopped a job to change its options should not have to force the next.
    Destination verdict = beside("pilot.h5");
    const bool is_finished = context.comm.from_root(exists(model_file(options.out.path)));
    if (!is_finished && verdict.overwrite == Overwrite::never)
      verdict.overwrite = Overwrite::if_outdated;
    projects = projection_passes_pilot(
        context, {store.path, basis, options.experiment, options.validation, verdict});
    training.pilot = verdict.path;
  }

  if (projects) {
    const Destination common = beside("basis.h5");
    context.timer.time("fit", [&] { fit(context, {store.path, basis, common}); });
    training.basis = common.path;
  }
  train(context, training);
}

}  // namespace decant
