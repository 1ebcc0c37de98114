#include "store/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <utf8proc.h>

#include "decant/parallel/error.hpp"

namespace decant {
namespace {

const utf8proc_uint8_t* code_units(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

utf8proc_int32_t lower_letter(utf8proc_int32_t letter, void* /*unused*/) {
  return utf8proc_tolower(letter);
}

std::string map_text(std::string_view text, utf8proc_custom_func each_letter, int options = 0) {
  options |= UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_STRIPCC;
  utf8proc_uint8_t* mapped = nullptr;
  const auto size =
      utf8proc_map_custom(code_units(text), std::ssize(text), &mapped,
                          static_cast<utf8proc_option_t>(options), each_letter, nullptr);
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  if (size < 0) throw Error("'{}' is not UTF-8 text", text);
  return {mapped, mapped + size};
}

}  // namespace

bool is_utf8(std::string_view text) {
  return utf8proc_decompose(code_units(text), std::ssize(text), nullptr, 0, {}) >= 0;
}

std::string_view trimmed(std::string_view text) {
  using namespace std::string_view_literals;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const auto blank : {" "sv, "\t"sv, "\r"sv, "\n"sv, "\0"sv, "\u00a0"sv}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string canonical(std::string_view text) {
  return map_text(text, nullptr);
}

std::string lower_case(std::string_view text) {
  return map_text(text, lower_letter);
}

std::string folded(std::string_view text) {
  return map_text(text, lower_letter, UTF8PROC_COMPAT | UTF8PROC_IGNORE);
}

}  // namespace decant
