#include "decant/report/table.hpp"

#include <algorithm>
#include <charconv>
#include <string_view>

#include <fmt/format.h>

namespace decant {
namespace {

bool looks_like_formula(const std::string& cell) {
  if (cell.size() < 2 || std::string_view("=+-@\t\r").find(cell[0]) == std::string_view::npos) {
    return false;
  }
  double number = 0;
  const char* const end = cell.data() + cell.size();
  const bool is_signed = cell[0] == '+' || cell[0] == '-';
  return !is_signed || std::from_chars(cell.data() + 1, end, number).ptr != end;
}

std::string tsv_cell(std::string cell) {
  if (looks_like_formula(cell)) cell.insert(0, "'");
  if (cell.find_first_of("\t\r\n\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

/// Control characters in a label must not reach the terminal.
std::string printable(std::string cell) {
  std::ranges::replace_if(
      cell, [](unsigned char letter) { return letter < ' '; }, ' ');
  return cell;
}

std::size_t code_points(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string tsv_line(const Cells& cells) {
  std::string line;
  for (const std::string& cell : cells) line.append(tsv_cell(cell)).push_back('\t');
  line.back() = '\n';
  return line;
}

std::string tsv(const Grid& grid) {
  std::string text;
  for (const Cells& cells : grid) text += tsv_line(cells);
  return text;
}

std::string aligned(const Grid& grid, std::size_t text_columns) {
  std::vector<std::size_t> widths(grid.front().size());
  for (const Cells& cells : grid) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      widths[i] = std::max(widths[i], code_points(cells[i]));
    }
  }
  std::vector<std::string> lines;
  for (const Cells& cells : grid) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - code_points(cells[i]), ' ');
      line +=
          "  " + (i < text_columns ? printable(cells[i]) + padding : padding + printable(cells[i]));
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace decant
