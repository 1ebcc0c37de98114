#pragma once

#include <string>
#include <string_view>

namespace decant {

/// `text` for the content or a quoted attribute of HTML or SVG. Bytes that are not UTF-8 and
/// characters that control their neighbours become U+FFFD.
std::string escaped(std::string_view text);

/// Whether all of `text` can be shown as it is.
bool is_showable(std::string_view text);

/// About how wide `text` is in a sans-serif font, in multiples of the font's size.
double ems_of(std::string_view text);

/// `text` with its middle left out if it is wider than `ems`. Labels tend to differ at either end.
std::string abridged(std::string_view text, double ems);

}  // namespace decant
