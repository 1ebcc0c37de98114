#include <algorithm>
#include <array>
#include <unordered_map>

#include "decant/parallel/error.hpp"
#include "decant/store/clip_list.hpp"

#include "store/text.hpp"

namespace decant {
namespace {

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

constexpr std::array<std::string_view, 5> name_labels{"scene", "device", "city", "location",
                                                      "recording"};

/// The `name_labels` of `scene-city-location-segment[-index]-device.wav`; all empty for any other.
std::array<std::string_view, 5> parse_dcase_name(std::string_view name) {
  name.remove_prefix(name.find_last_of("/\\") + 1);
  name = name.substr(0, name.rfind('.'));
  const auto count = std::ranges::count(name, '-') + 1;
  if (count != 5 && count != 6) return {};
  std::array<std::string_view, 6> parts;
  for (std::size_t i = 0, begin = 0; i < static_cast<std::size_t>(count); ++i) {
    parts[i] = name.substr(begin, name.find('-', begin) - begin);
    if (parts[i].empty()) return {};
    begin += parts[i].size() + 1;
  }
  // Dates and ESC-50's names have as many parts, but numbers in other places.
  if (is_number(parts[0]) || is_number(parts[1]) || is_number(parts[count - 1]) ||
      !std::all_of(&parts[2], &parts[count - 1], is_number)) {
    return {};
  }
  return {parts[0], parts[count - 1], parts[1], parts[2], name.substr(0, name.rfind('-'))};
}

/// The `city` and `location` of `city-location`.
std::array<std::string_view, 2> parse_identifier(std::string_view identifier) {
  const auto dash = identifier.rfind('-');
  if (dash == std::string_view::npos) return {"", identifier};
  return {identifier.substr(0, dash), identifier.substr(dash + 1)};
}

bool knows_nothing(const Column& column) {
  return std::ranges::all_of(column.cells, &std::string::empty);
}

/// Adds those of the labels `names` that are missing, from what `parse` finds in the label `from`.
template <std::size_t Count>
void add_parsed(std::vector<Column>& labels, std::string_view from,
                const std::array<std::string_view, Count>& names,
                std::array<std::string_view, Count> (*parse)(std::string_view)) {
  const Column* source = find_column(labels, from);
  if (!source) return;
  std::array<Column, Count> parsed;
  for (std::size_t i = 0; i < Count; ++i) {
    if (!find_column(labels, names[i])) parsed[i].name = names[i];
  }
  for (const std::string& cell : source->cells) {
    const auto parts = parse(cell);
    for (std::size_t i = 0; i < Count; ++i) {
      if (!parsed[i].name.empty()) parsed[i].cells.emplace_back(parts[i]);
    }
  }
  for (Column& column : parsed) {
    if (!knows_nothing(column)) labels.push_back(std::move(column));
  }
}

bool marks_unknown(std::string_view cell) {
  constexpr std::array<std::string_view, 6> marks{"NA", "N/A", "n/a", "#N/A", "NaN", "nan"};
  return std::ranges::find(marks, cell) != marks.end();
}

/// pandas saves whole numbers as 1.0 once their column has a gap.
void restore_whole_numbers(Column& column) {
  const auto is_whole = [](std::string_view cell) {
    return cell.empty() || (cell.ends_with(".0") && is_number(cell.substr(0, cell.size() - 2)));
  };
  if (!std::ranges::all_of(column.cells, is_whole)) return;
  for (std::string& cell : column.cells) cell = cell.substr(0, cell.find('.'));
}

/// Of spellings that look alike, the shortest with the fewest leading capitals is kept, which does
/// not depend on the order of the rows.
void unify_spellings(Column& column) {
  const auto is_plainer = [](const std::string& one, const std::string& other) {
    return other.empty() || (one.size() == other.size() ? one > other : one.size() < other.size());
  };
  std::unordered_map<std::string, std::string> kept_by_fold;
  std::unordered_map<std::string, const std::string*> kept_by_cell;
  for (const std::string& cell : column.cells) {
    const auto [entry, is_new] = kept_by_cell.try_emplace(cell);
    if (!is_new) continue;
    const std::string fold = folded(trimmed(cell));
    std::string& kept = kept_by_fold[fold];
    if (const std::string spelling = canonical(trimmed(cell));
        !fold.empty() && is_plainer(spelling, kept)) {
      kept = spelling;
    }
    entry->second = &kept;
  }
  for (std::string& cell : column.cells) cell = *kept_by_cell[cell];
}

std::string label_name(std::string column) {
  if (column == "scene_label") return "scene";
  if (column == "source_label") return "device";
  return column;
}

}  // namespace

std::vector<Column> derive_labels(std::vector<Column> columns) {
  std::vector<Column> labels;
  for (Column& column : columns) {
    std::ranges::replace_if(column.cells, marks_unknown, std::string());
    if (knows_nothing(column)) continue;
    restore_whole_numbers(column);
    const std::string name = label_name(column.name);
    if (find_column(labels, name)) {
      throw Error("the column '{}' and an earlier one both give the label '{}': remove one",
                  column.name, name);
    }
    labels.push_back({name, std::move(column.cells)});
  }
  add_parsed<2>(labels, "identifier", {"city", "location"}, parse_identifier);
  std::erase_if(labels, [](const Column& label) { return label.name == "identifier"; });
  add_parsed(labels, "filename", name_labels, parse_dcase_name);
  for (Column& label : labels) {
    if (label.name != "filename") unify_spellings(label);
  }
  return labels;
}

Label respelled(const Label& label, const std::vector<std::string>& known) {
  const auto key_of = [](const std::string& value) {
    return is_utf8(value) ? folded(value) : value;
  };
  std::unordered_map<std::string, std::string_view> known_by_fold;
  for (const std::string& value : known) known_by_fold[key_of(value)] = value;
  std::vector<std::string_view> spellings;
  for (const std::string& value : label.values) {
    const auto alike = known_by_fold.find(key_of(value));
    const bool stays = alike == known_by_fold.end() || std::ranges::binary_search(known, value);
    spellings.push_back(stays ? std::string_view(value) : alike->second);
  }
  LabelEncoder encoder;
  for (const Code code : label.codes) encoder.add(code == Label::unknown ? "" : spellings[code]);
  return std::move(encoder).finish(label.name);
}

}  // namespace decant
