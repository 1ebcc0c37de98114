#include "report/markup.hpp"

#include <algorithm>
#include <vector>

#include <utf8proc.h>

namespace decant {
namespace {

struct Letter {
  std::string_view bytes;
  utf8proc_int32_t point;  ///< Negative for a byte that is not UTF-8.

  bool is_showable() const {
    const bool sets_direction =
        (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
    const bool is_barred_from_xml = point == 0xFFFE || point == 0xFFFF;
    return point >= 0 && utf8proc_category(point) != UTF8PROC_CATEGORY_CC && !sets_direction &&
           !is_barred_from_xml;
  }

  double ems() const {
    if (!is_showable()) return 1;
    if (point >= 0x80) return std::min(1.05, 0.66 * utf8proc_charwidth(point));
    if (std::string_view(" !'(),-./:;Ifijlrt").find(bytes) != std::string_view::npos) return 0.32;
    if (std::string_view("%@MWmw").find(bytes) != std::string_view::npos) return 0.9;
    return point >= 'A' && point <= 'Z' ? 0.72 : 0.58;
  }
};

std::vector<Letter> letters_of(std::string_view text) {
  std::vector<Letter> letters;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &point);
    letters.push_back({text.substr(0, size > 0 ? size : 1), size > 0 ? point : -1});
    text.remove_prefix(letters.back().bytes.size());
  }
  return letters;
}

/// How many bytes the letters from `letter` on take, as far as they fit in `ems`.
std::size_t bytes_within(auto letter, auto end, double ems) {
  std::size_t bytes = 0;
  for (; letter != end && (ems -= letter->ems()) >= 0; ++letter) bytes += letter->bytes.size();
  return bytes;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string markup;
  for (const Letter& letter : letters_of(text)) {
    if (!letter.is_showable()) {
      markup += "\uFFFD";
    } else if (std::string_view("<>&\"'").find(letter.bytes) != std::string_view::npos) {
      markup += "&#" + std::to_string(letter.point) + ';';
    } else {
      markup += letter.bytes;
    }
  }
  return markup;
}

bool is_showable(std::string_view text) {
  return std::ranges::all_of(letters_of(text), &Letter::is_showable);
}

double ems_of(std::string_view text) {
  double ems = 0;
  for (const Letter& letter : letters_of(text)) ems += letter.ems();
  return ems;
}

std::string abridged(std::string_view text, double ems) {
  if (ems_of(text) <= ems) return std::string(text);
  const std::vector<Letter> letters = letters_of(text);
  const double half = (ems - 1) / 2;
  std::string ends(text.substr(0, bytes_within(letters.begin(), letters.end(), half)));
  return ends.append("…").append(
      text.substr(text.size() - bytes_within(letters.rbegin(), letters.rend(), half)));
}

}  // namespace decant
