#include "decant/learn/classifier.hpp"

#include <algorithm>

namespace decant {

Signature signature_of(const Store& store, const Task& task) {
  Signature signature{Shape(store.shape().begin() + 1, store.shape().end()), task.target.name,
                      task.target.values_in(task.train)};
  for (const Label& label : task.domains) {
    signature.domains.push_back({label.name, label.values_in(task.train)});
  }
  return signature;
}

void write_signature(const hdf5::File& file, const Signature& signature) {
  file.set_attributes("/", {{"target", signature.target}});
  file.write("classes", signature.classes);
  const std::vector<double> extents(signature.row_shape.begin(), signature.row_shape.end());
  file.write("row_shape", extents, {std::ssize(extents)});
  std::vector<std::string> names;
  for (const Domain& domain : signature.domains) {
    names.push_back(domain.name);
    file.write(hdf5::member("seen", domain.name), domain.seen);
  }
  file.write("domain_labels", names);
}

Signature read_signature(const hdf5::File& file) {
  const std::vector<double> extents = file.dataset("row_shape").read<double>();
  Signature signature{Shape(extents.begin(), extents.end()),
                      Settings{file.attributes("/")}.text("target"),
                      file.dataset("classes").read_texts()};
  for (const std::string& name : file.dataset("domain_labels").read_texts()) {
    signature.domains.push_back({name, file.dataset(hdf5::member("seen", name)).read_texts()});
  }
  return signature;
}

void save_model(const std::filesystem::path& path, Record record, const Classifier& classifier) {
  record.steps.push_back(classifier.step());
  hdf5::File file = create_file(path, record);
  write_signature(file, classifier.signature());
  classifier.write(file);
  file.close();
}

Predictions predict_rows(Context& context, Classifier& classifier, const RowSource& source,
                         std::vector<Index> rows, const std::vector<Label>& labels) {
  const auto phase = context.timer.start("predict");
  const Signature& signature = classifier.signature();
  const Index classes = std::ssize(signature.classes);
  const Index domains = std::ssize(signature.domains);
  const Range mine = context.comm.share(std::ssize(rows));

  std::vector<Code> codes(mine.size() * domains, Label::unknown);
  for (Index i = 0; i < domains; ++i) {
    const auto label = std::ranges::find(labels, signature.domains[i].name, &Label::name);
    if (label == labels.end()) continue;
    const Label seen = label->recoded(signature.domains[i].seen);
    for (Index clip = 0; clip < mine.size(); ++clip) {
      codes[clip * domains + i] = seen.codes[rows[mine.begin + clip]];
    }
  }

  std::vector<float> probabilities(mine.size() * classes);
  Progress progress(context.console, "predict", mine.size());
  for_each_chunk(context, source, rows, [&](Range part, std::span<float> features) {
    const Index first = part.begin - mine.begin;
    classifier.predict(features, std::span(codes).subspan(first * domains, part.size() * domains),
                       std::span(probabilities).subspan(first * classes, part.size() * classes));
    progress.advance(part.size());
  });
  probabilities = context.comm.all_gather(probabilities);
  if (const auto bad = first_non_finite(probabilities)) {
    throw Error("row {} is so far from the training data that the model overflows",
                rows[*bad / classes]);
  }
  return {signature.classes, std::move(rows), std::move(probabilities)};
}

}  // namespace decant
