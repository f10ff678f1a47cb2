#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "host/model/ranges.h"

// What a table of fields is, and how to go through one. The tables are in scene_tables.h.
namespace scree::model {

// How a file writes a field, where its C++ type does not say.
enum class Form : std::uint8_t {
  kPlain,
  kOneOrEach,  // one number, or one for each axis
  kNotZero,
  kShape,     // a name, or a shape in place
  kMaterial,  // a name, or a material in place
  kBody,      // a name or an id
  kJoint,     // the same, of an earlier joint
  kInline,    // a struct whose keys stand among those of its owner
  kByHand,    // the reader has code of its own for it
  kNoKey,     // it is not written as a key
};

// Some of a struct's types, with a bit for each value of type_of().
struct Types {
  static constexpr std::uint32_t kAll = 0xFFFFFFFF;
  std::uint32_t bits = kAll;

  static constexpr Types of(auto... types) { return {((1U << static_cast<unsigned>(types)) | ...)}; }
  [[nodiscard]] constexpr bool has(unsigned type) const {
    return type < 32 ? ((bits >> type) & 1U) != 0 : bits == kAll;
  }
};

template <class T>
unsigned type_of(const T& item) {
  if constexpr (requires { item.type; }) return static_cast<unsigned>(item.type);
  if constexpr (requires { item.law; }) return static_cast<unsigned>(item.law);
  if constexpr (requires { item.mode; }) return static_cast<unsigned>(item.mode);
  return 0;
}

inline constexpr Range kUnbounded{0, std::numeric_limits<double>::infinity(), ""};

// All that is known of a field but its member. Its default is that member's initializer.
struct Key {
  std::string_view name;
  Range range = kUnbounded;        // of each number in it
  std::string_view help{};         // Markdown, with links relative to docs/
  std::string_view column = name;  // in checkpoints
  std::string_view default_text{};
  Form form = Form::kPlain;
  Types types{};  // that have it
  Types required_by{0};
  Range items = kUnbounded;  // of a list, for the schema. Validation has words of its own for each.
  bool added = false;        // since the first release. At its default it then leaves a scene's hash as it was.
  bool passed_on = true;     // to a struct that has this one inline

  [[nodiscard]] constexpr bool bounded() const { return range.most < kUnbounded.most; }
};

template <class Member>
struct Field {
  Key key;
  Member member;

  constexpr Field(std::string_view name, Member place, Range range, std::string_view help = "")
      : key{name, range, help}, member(place) {}
  constexpr Field(std::string_view name, Member place, std::string_view help = "")
      : Field(name, place, kUnbounded, help) {}

  constexpr Field as(Form form) const { return with(&Key::form, form); }
  constexpr Field only(auto... types) const { return with(&Key::types, Types::of(types...)); }
  constexpr Field required() const { return with(&Key::required_by, Types{}); }
  constexpr Field required_by(auto... types) const { return with(&Key::required_by, Types::of(types...)); }
  // In words, where leaving the key out is not the same as giving the member's initial value.
  constexpr Field by_default(std::string_view text) const { return with(&Key::default_text, text); }
  constexpr Field items(double least, double most = kUnbounded.most) const {
    return with(&Key::items, Range{least, most, ""});
  }
  constexpr Field stored_as(std::string_view column) const { return with(&Key::column, column); }
  constexpr Field added() const { return with(&Key::added, true); }
  constexpr Field not_passed_on() const { return with(&Key::passed_on, false); }

 private:
  template <class T>
  constexpr Field with(T Key::*property, T value) const {
    Field changed = *this;
    changed.key.*property = value;
    return changed;
  }
};

// A member of a member, for a Field.
template <class Outer, class Inner>
constexpr auto nested(Outer outer, Inner inner) {
  return [=](auto& item) -> auto& { return item.*outer.*inner; };
}

template <class... Fields>
struct FieldTable {
  std::string_view name;
  std::tuple<Fields...> fields;

  constexpr explicit FieldTable(std::string_view title, Fields... rows) : name(title), fields(rows...) {}
};

// A field for each member of T.
template <class T>
inline constexpr std::nullptr_t kTable{};
// Further keys for those members, which some of T's types have.
template <class T>
inline constexpr std::tuple<> kAliases{};

template <class T>
concept HasTable = requires {
  kTable<T>.fields;
};

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;
template <class T>
inline constexpr bool kIsVector = false;
template <class T>
inline constexpr bool kIsVector<std::vector<T>> = true;

// Calls visit(key, value) for each of `fields`.
template <class Fields, class T, class Visit>
void visit_fields(const Fields& fields, T& item, const Visit& visit) {
  std::apply([&](const auto&... field) { (visit(field.key, std::invoke(field.member, item)), ...); }, fields);
}

// Each member once.
template <class T, class Visit>
void each_member(T& item, const Visit& visit) {
  visit_fields(kTable<std::remove_const_t<T>>.fields, item, visit);
}

// As a file has them: with the aliases, and with an inline struct's keys in place of it.
template <class T, class Visit>
void each_key(T& item, const Visit& visit) {
  each_member(item, [&]<class Value>(const Key& key, Value& value) {
    if constexpr (HasTable<std::remove_const_t<Value>>) {
      if (key.form == Form::kInline) {
        each_member(value, [&](const Key& inner, auto& part) {
          if (inner.passed_on) visit(inner, part);
        });
        return;
      }
    }
    visit(key, value);
  });
  visit_fields(kAliases<std::remove_const_t<T>>, item, visit);
}

}  // namespace scree::model
