#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/model/vectors.h"
#include "host/scene/scene_files.h"

namespace scree::robot {

// A line of a file.
struct Where {
  std::shared_ptr<const std::string> file;
  int line = 0;

  [[noreturn]] void fail(std::string_view problem) const;
};

struct Element {
  std::string tag;
  Where where;
  std::map<std::string, std::string, std::less<>> attributes;
  std::vector<Element> children;

  [[noreturn]] void fail(std::string_view problem) const;
  // For what changes the physics, and is not supported.
  [[noreturn]] void refuse(std::string_view what = "") const;
  // Refuses any attribute that is not among these words.
  void allow(std::string_view words) const;
  // For where other programs add their own: refuses only a child or an attribute that is nearly one of these.
  void check_spelling(std::string_view words) const;

  [[nodiscard]] const Element* child(std::string_view name) const;
  [[nodiscard]] const Element& required_child(std::string_view name) const;
  [[nodiscard]] const std::string& required(std::string_view name) const;
};

// Whether it is among words that have spaces between them.
bool is_among(std::string_view word, std::string_view words);

// The attributes of an element, on top of those of its defaults. A list that is short keeps the rest from those.
class Attributes {
 public:
  Attributes(const Element& element) : layers_{&element} {}  // NOLINT(google-explicit-constructor)
  explicit Attributes(std::vector<const Element*> layers) : layers_(std::move(layers)) {}

  [[nodiscard]] const Element& own() const { return *layers_.back(); }
  [[nodiscard]] const std::vector<const Element*>& layers() const { return layers_; }
  // The last that has it, or null.
  [[nodiscard]] const Element* giver(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return giver(name) != nullptr; }

  [[nodiscard]] std::string text(std::string_view name, std::string_view otherwise = "") const;
  // One of these words. The first is the default.
  [[nodiscard]] std::string choice(std::string_view name, std::string_view words) const;
  [[nodiscard]] bool flag(std::string_view name, bool otherwise = false) const;
  // From `least` numbers up to as many as there are values.
  void read(std::string_view name, std::span<double> values, std::size_t least) const;
  [[nodiscard]] std::vector<double> list(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name, double otherwise = 0) const;
  [[nodiscard]] double not_negative(std::string_view name, double otherwise = 0) const;
  [[nodiscard]] glm::dvec3 vector(std::string_view name, glm::dvec3 otherwise = {}) const;
  [[nodiscard]] glm::dvec3 direction(std::string_view name, glm::dvec3 otherwise) const;
  // Refuses it unless it is missing or all zeros.
  void require_zero(std::string_view name) const;

 private:
  std::vector<const Element*> layers_;
};

inline constexpr std::size_t kMaxXmlBytes = 1U << 26U;  // of a file, with all that it includes
inline constexpr std::size_t kMaxIncludes = 256;
inline constexpr int kMaxXmlDepth = 96;

// Its root, with MJCF's includes in place. Entities are not expanded.
Element read_xml(const std::filesystem::path& file, scene_file::SceneFiles& files);

}  // namespace scree::robot
