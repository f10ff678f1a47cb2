#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "tests/scene/scene_refusal.h"

namespace scree::test {
namespace {

// A name with characters of two, three and four bytes.
#define SCENE_TEXT(prefix, newline)                                                                  \
  prefix##"// A ball." newline "{\"version\": 1.0, \"settings\": {\"steps\": 700.0}, /* one" newline \
          "body */ \"bodies\": [{\"name\": \"\u00e9//\u77f3\U0001FAA8\"," newline                    \
          "\t\"shape\": {\"type\": \"sphere\", \"radius\": 25E-2}}]} // The end."

void expect_the_ball(const Scene& scene) {
  EXPECT_EQ(scene.settings.steps, 700);
  EXPECT_EQ(scene.bodies.at(0).name, "\xC3\xA9//\xE7\x9F\xB3\xF0\x9F\xAA\xA8");
  EXPECT_EQ(scene.shapes.at(0).radius, 0.25);
}

template <class Unit>
std::string bytes_of(const std::basic_string<Unit>& text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t i = 0; i < sizeof(Unit); ++i) {
      bytes += static_cast<char>(unit >> (8 * (big_endian ? sizeof(Unit) - 1 - i : i)));
    }
  }
  return bytes;
}

TEST(FileForms, ReadsCommentsWithAnyLineEnding) {
  expect_the_ball(parse_scene(SCENE_TEXT(, "\n")));
  expect_the_ball(parse_scene(SCENE_TEXT(, "\r\n")));
  expect_the_ball(parse_scene(SCENE_TEXT(, "\r")));
}

TEST(FileForms, ReadsEveryUnicodeEncoding) {
  expect_the_ball(parse_scene("\xEF\xBB\xBF" SCENE_TEXT(, "\n")));
  const std::u16string utf16 = SCENE_TEXT(u, "\r\n");
  const std::u32string utf32 = SCENE_TEXT(U, "\r\n");
  for (const bool big_endian : {false, true}) {
    expect_the_ball(parse_scene(bytes_of(u"\uFEFF" + utf16, big_endian)));
    expect_the_ball(parse_scene(bytes_of(U"\uFEFF" + utf32, big_endian)));
  }
}

TEST(FileForms, RefusesWideTextWithNoMarkByName) {
  for (const bool big_endian : {false, true}) {
    for (const std::string& bytes :
         {bytes_of(std::u16string(u"{}"), big_endian), bytes_of(std::u32string(U"{}"), big_endian)})
      EXPECT_CONTAINS(refusal(bytes), "a.json: this looks like UTF-16 or UTF-32 with no byte-order mark; save");
  }
}

TEST(FileForms, RefusesBrokenEncodings) {
  EXPECT_CONTAINS(refusal("{\"bodies\": [{\"name\": \"caf\xE9\"}]}"),
                  "at bodies[0].name: this text is not valid UTF-8");
  EXPECT_CONTAINS(refusal(bytes_of(std::u16string(u"\uFEFF{}"), false) + ' '), "byte 6: this is not valid UTF-16");
  EXPECT_CONTAINS(refusal(bytes_of(std::u16string{0xFEFF, u'{', 0xD800, u'}'}, false)), "not valid UTF-16");
  EXPECT_CONTAINS(refusal(bytes_of(std::u32string{0xFEFF, U'{', 0x110000}, true)), "byte 8: this is not valid UTF-32");
  EXPECT_CONTAINS(refusal(std::string("{} \0 more", 9)), "line 1, column 4: found a zero byte");
}

TEST(FileForms, SyntaxErrorsGiveThePlaceAndTheRemedy) {
  EXPECT_CONTAINS(refusal("{\r\n \"bodies\": [\r\n  {\"mass\": 1"),
                  "a.json: line 3, column 13, at bodies[0]: the JSON ends");
  EXPECT_CONTAINS(refusal("{\"bodies\": [],\n}"),
                  "line 2, column 1: a value is missing before '}'; remove the trailing");
  EXPECT_CONTAINS(refusal(R"({"a": [1, 2,]})"), "remove the trailing comma");
  EXPECT_CONTAINS(refusal(R"({"a": 1 "b": 2})"), "missing comma");
  EXPECT_CONTAINS(refusal(R"({"é": NaN})"), R"(line 1, column 7, at ["é"]: "NaN" is not JSON; write a finite number)");
  for (const std::string word : {"-Infinity", "nan", "True", "None", ".5", "1.", "+1", "01", "rock"}) {
    EXPECT_CONTAINS(refusal("{\"a\": " + word + "}"), '"' + word + "\" is not JSON");
  }
  EXPECT_CONTAINS(refusal(R"({"a": 1/60})"), "column 8: JSON has no fractions");
  EXPECT_CONTAINS(refusal(R"({"a": [1.0 / 60]})"), "JSON has no fractions");
  EXPECT_CONTAINS(refusal("/ ball\n{}"), "// like this");
  EXPECT_CONTAINS(refusal("{'a': 1}"), "use double quotes");
  EXPECT_CONTAINS(refusal("{“a”: 1}"), "curly quotes");
  EXPECT_CONTAINS(refusal("# ball\n{}"), "// like this");
  EXPECT_CONTAINS(refusal("{\"a\": \"b,\n}"), "add the closing quote");
  EXPECT_CONTAINS(refusal(R"({"a": "C:\scenes"})"), "write a backslash as");
  EXPECT_CONTAINS(refusal("```json\n{}\n```"), "Markdown code fence");
  EXPECT_CONTAINS(refusal(R"({"a": (1, 2)})"), "\"(\" has no meaning in JSON");
  EXPECT_CONTAINS(refusal("{} {}"), "more after the end");
}

TEST(FileForms, EveryTruncationIsRefused) {
  const std::string text = R"({"bodies": [{"name": "é\n", /* c */ "shape": {"type": "sphere", "radius": 1.5e0}}]})";
  for (std::size_t size = 1; size < text.size(); ++size)
    EXPECT_CONTAINS(refusal(text.substr(0, size)), "ends too soon");
}

TEST(FileForms, RefusesDeepNesting) {
  EXPECT_CONTAINS(refusal("{\"bodies\": " + std::string(100'000, '[')),
                  "bodies[0]: the JSON is nested deeper than the limit of 64");
  std::string objects;
  for (int i = 0; i < 100'000; ++i) objects += "{\"a\":";
  EXPECT_CONTAINS(refusal(objects + "1" + std::string(100'000, '}')), "limit of 64");
}

struct SceneOnDisk : testing::Test {
  SceneOnDisk() { std::filesystem::create_directories(folder); }
  ~SceneOnDisk() override { std::filesystem::remove_all(folder); }

  static std::string load_refusal(const std::filesystem::path& path) {
    return refusal_of([&] { load_scene(path); });
  }

  const std::filesystem::path folder = testing::TempDir() + "scree scene " + std::to_string(getpid());
  const std::filesystem::path file = folder / "a.json";
};

TEST_F(SceneOnDisk, IsReadWhole) {
  std::ofstream(file) << std::string(200'000, ' ') << SCENE_TEXT(, "\n");
  expect_the_ball(load_scene(file));
  EXPECT_EQ(load_scene(file).source, file.string());
  EXPECT_EQ(load_scene(file, {"settings.steps=5"}).settings.steps, 5);
}

TEST_F(SceneOnDisk, MustBeAFileOfSensibleSize) {
  EXPECT_CONTAINS(load_refusal(folder), folder.string() + ": this is a directory");
  EXPECT_CONTAINS(load_refusal(file), file.string() + ": cannot read the file: No such file");
  std::ofstream(file).close();
  EXPECT_CONTAINS(load_refusal(file), "a.json: the file is empty");
  std::filesystem::resize_file(file, (1U << 30U) + 1);
  EXPECT_CONTAINS(load_refusal(file), "limit of 1 GiB");
}

}  // namespace
}  // namespace scree::test
