#include "host/scene/robot/xml.h"

#include <fmt/format.h>
#include <tinyxml2.h>
#include <charconv>
#include <set>

#include "host/base/field_error.h"
#include "host/base/scene_text.h"
#include "host/base/suggest.h"
#include "scree/error.h"

namespace scree::robot {

namespace {

std::vector<std::string_view> words_of(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  std::vector<std::string_view> words;
  for (std::size_t at = text.find_first_not_of(kSpace); at != std::string_view::npos;) {
    words.push_back(text.substr(at, text.find_first_of(kSpace, at) - at));
    at = text.find_first_not_of(kSpace, at + words.back().size());
  }
  return words;
}

std::vector<double> numbers_in(const Element& element, std::string_view name) {
  constexpr double kLargest = 1e30;  // a limit may be written as infinite
  std::vector<double> numbers;
  for (const std::string_view word : words_of(element.required(name))) {
    const char* end = word.data() + word.size();
    double& number = numbers.emplace_back();
    const auto [stop, error] = std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), end, number);
    number = std::clamp(number, -kLargest, kLargest);
    if (error == std::errc() && stop == end && !std::isnan(number)) continue;
    element.fail(fmt::format("{}: {} is not a number{}", name, model::in_quotes(word),
                             word.find('$') != std::string_view::npos ? "; run xacro on the file first" : ""));
  }
  return numbers;
}

class XmlReader {
 public:
  XmlReader(std::filesystem::path folder, scene_file::SceneFiles& files) : folder_(std::move(folder)), files_(files) {}

  // NOLINTBEGIN(misc-no-recursion): bounded by kMaxXmlDepth
  Element read(const std::filesystem::path& file, int depth) {
    const Where whole{std::make_shared<const std::string>(file.string())};
    std::string storage;
    std::string_view text;
    try {
      text = scene_file::to_utf8(files_.bytes(file), storage);
    } catch (const InputError& error) {
      whole.fail(error.what());
    }
    bytes_ += text.size();
    if (bytes_ > kMaxXmlBytes) whole.fail("with what it includes, it is over the limit of 64 MiB");
    tinyxml2::XMLDocument document;
    if (document.Parse(text.data(), text.size()) == tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED)
      too_deep({whole.file, document.ErrorLineNum()});
    if (document.Error())
      Where{whole.file, document.ErrorLineNum()}.fail(
          fmt::format("this is not well-formed XML ({})", document.ErrorName()));
    for (const tinyxml2::XMLNode* node = document.FirstChild(); node != nullptr; node = node->NextSibling()) {
      if (node->ToUnknown() != nullptr && std::string_view(node->Value()).find("ENTITY") != std::string_view::npos)
        Where{whole.file, node->GetLineNum()}.fail(
            "entities are not expanded; write their text in place, as `xmllint --noent` does");
    }
    if (document.RootElement() == nullptr) whole.fail("it has no element");
    return convert(*document.RootElement(), whole, depth);
  }

 private:
  Element convert(const tinyxml2::XMLElement& given, const Where& file, int depth) {
    Element element{given.Name(), {file.file, given.GetLineNum()}, {}, {}};
    if (depth > kMaxXmlDepth) too_deep(element.where);
    if (depth == 0) has_includes_ = element.tag == "mujoco";
    for (const auto* next = given.FirstAttribute(); next != nullptr; next = next->Next())
      element.attributes[next->Name()] = next->Value();
    for (const auto* next = given.FirstChildElement(); next != nullptr; next = next->NextSiblingElement()) {
      Element child = convert(*next, file, depth + 1);
      if (has_includes_ && child.tag == "include") {
        std::ranges::move(include(child, depth).children, std::back_inserter(element.children));
      } else {
        element.children.push_back(std::move(child));
      }
    }
    return element;
  }

  Element include(const Element& element, int depth) {
    std::error_code error;
    const std::string& name = element.required("file");
    std::filesystem::path file = folder_ / name;
    if (!exists(file, error)) file = std::filesystem::path(*element.where.file).parent_path() / name;
    if (!is_regular_file(file, error))
      element.fail(fmt::format("there is no file {}", model::in_quotes(file.string())));
    if (!included_.insert(canonical(file, error)).second)
      element.fail(fmt::format("{} has been included before", model::in_quotes(name)));
    if (included_.size() > kMaxIncludes) element.fail(fmt::format("the limit is {} included files", kMaxIncludes));
    return read(file, depth + 1);
  }
  // NOLINTEND(misc-no-recursion)

  [[noreturn]] static void too_deep(const Where& where) {
    where.fail(fmt::format("elements and includes are nested over the limit of {} deep", kMaxXmlDepth));
  }

  std::filesystem::path folder_;
  scene_file::SceneFiles& files_;
  std::set<std::filesystem::path> included_;
  std::size_t bytes_ = 0;
  bool has_includes_ = false;
};

}  // namespace

void Where::fail(std::string_view problem) const {
  throw InputError(line > 0 ? fmt::format("{}:{}: {}", *file, line, problem) : fmt::format("{}: {}", *file, problem));
}

void Element::fail(std::string_view problem) const { where.fail(fmt::format("<{}>: {}", tag.substr(0, 80), problem)); }

void Element::refuse(std::string_view what) const {
  fail(fmt::format("{} is not supported, and would change the physics; remove it to go on without",
                   what.empty() ? "this" : what));
}

void Element::allow(std::string_view words) const {
  for (const auto& [name, value] : attributes) {
    if (!is_among(name, words)) fail(scene_file::unknown_word("attribute", name, words_of(words)));
  }
}

void Element::check_spelling(std::string_view words) const {
  const auto check = [&](const Element& at, std::string_view kind, std::string_view name) {
    if (!is_among(name, words) && scene_file::is_near(name, words_of(words)))
      at.fail(scene_file::unknown_word(kind, name, words_of(words)));
  };
  for (const auto& [name, value] : attributes) check(*this, "attribute", name);
  for (const Element& each : children) check(each, "element", each.tag);
}

const Element* Element::child(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Element::tag);
  return found != children.end() ? &*found : nullptr;
}

const Element& Element::required_child(std::string_view name) const {
  if (const Element* found = child(name)) return *found;
  fail(fmt::format("it needs a <{}>", name));
}

const std::string& Element::required(std::string_view name) const {
  if (const auto found = attributes.find(name); found != attributes.end()) return found->second;
  fail(fmt::format("it needs the attribute {}", name));
}

bool is_among(std::string_view word, std::string_view words) { return std::ranges::count(words_of(words), word) > 0; }

const Element* Attributes::giver(std::string_view name) const {
  const auto found = std::find_if(layers_.rbegin(), layers_.rend(),
                                  [&](const Element* layer) { return layer->attributes.contains(name); });
  return found != layers_.rend() ? *found : nullptr;
}

std::string Attributes::text(std::string_view name, std::string_view otherwise) const {
  return has(name) ? giver(name)->required(name) : std::string(otherwise);
}

std::string Attributes::choice(std::string_view name, std::string_view words) const {
  std::string word = text(name, words_of(words).front());
  if (is_among(word, words)) return word;
  giver(name)->fail(fmt::format("{}={} is not supported; scree has {}", name, model::in_quotes(word),
                                fmt::join(words_of(words), ", ")));
}

bool Attributes::flag(std::string_view name, bool otherwise) const {
  return choice(name, otherwise ? "true false" : "false true") == "true";
}

void Attributes::read(std::string_view name, std::span<double> values, std::size_t least) const {
  for (const Element* layer : layers_) {
    if (!layer->attributes.contains(name)) continue;
    const std::vector<double> numbers = numbers_in(*layer, name);
    if (numbers.size() < least || numbers.size() > values.size()) {
      layer->fail(fmt::format("{}: expected {}{} numbers, not {}", name, least < values.size() ? "up to " : "",
                              values.size(), numbers.size()));
    }
    std::ranges::copy(numbers, values.begin());
  }
}

std::vector<double> Attributes::list(std::string_view name) const {
  return has(name) ? numbers_in(*giver(name), name) : std::vector<double>();
}

double Attributes::number(std::string_view name, double otherwise) const {
  read(name, {&otherwise, 1}, 1);
  return otherwise;
}

double Attributes::not_negative(std::string_view name, double otherwise) const {
  const double value = number(name, otherwise);
  if (value < 0) giver(name)->fail(fmt::format("{}: {} is negative", name, value));
  return value;
}

glm::dvec3 Attributes::vector(std::string_view name, glm::dvec3 otherwise) const {
  std::array values{otherwise.x, otherwise.y, otherwise.z};
  read(name, values, 3);
  return {values[0], values[1], values[2]};
}

glm::dvec3 Attributes::direction(std::string_view name, glm::dvec3 otherwise) const {
  const glm::dvec3 value = vector(name, otherwise);
  if (value == glm::dvec3(0)) giver(name)->fail(fmt::format("{}: it must not be zero", name));
  return model::unit(value);
}

void Attributes::require_zero(std::string_view name) const {
  if (std::ranges::any_of(list(name), [](double value) { return value != 0; })) giver(name)->refuse(name);
}

Element read_xml(const std::filesystem::path& file, scene_file::SceneFiles& files) {
  return XmlReader(file.parent_path(), files).read(file, 0);
}

}  // namespace scree::robot
