#include "tests/apps/cli/program.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

namespace scree::file_testing {

Program::Program() {
  folder.write("scene.json", R"({
    "settings": {"steps": 10},
    "bodies": [
      {"type": "static", "shape": {"type": "plane", "normal": [0, 0, 1]}},
      {"name": "ball", "shape": {"type": "sphere", "radius": 0.5}, "position": [0, 0, 5], "mass": 2},
      {"name": "crate", "shape": {"type": "box", "half_extents": [0.5, 0.5, 0.5]}, "position": [3, 0, 0.5], "mass": 4}
    ]})");
}

Launch Program::launch(const std::string& arguments) const {
  Launch launch{.command = {SCREE_PROGRAM}, .folder = folder.path()};
  std::istringstream words(arguments);
  for (std::string word; words >> word;) launch.command.push_back(word);
  return launch;
}

Exit Program::succeed(const std::string& arguments) const {
  Exit exit = scree(arguments);
  EXPECT_EQ(exit.status, 0) << arguments << '\n' << exit.err;
  return exit;
}

void Program::expect_refused(const std::string& arguments, const std::string& cause) const {
  SCOPED_TRACE(arguments);
  const auto before = folder.contents();
  const Exit exit = scree(arguments);
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, testing::HasSubstr(cause));
  EXPECT_EQ(std::count(exit.err.begin(), exit.err.end(), '\n'), 1) << exit.err;
  EXPECT_EQ(exit.out, "");
  EXPECT_EQ(folder.contents(), before);
}

nlohmann::json Program::read_json(const std::string& name) const { return nlohmann::json::parse(folder.read(name)); }

std::vector<int> Program::csv_steps(const std::string& name) const {
  const std::string text = folder.read(name);
  const auto rows = csv_rows(text);
  EXPECT_TRUE(text.ends_with('\n'));
  EXPECT_EQ(rows.size() % kBodies, 0);
  std::vector<int> steps;
  for (const std::vector<float>& row : rows) {
    EXPECT_TRUE(row.size() == 15 && std::ranges::all_of(row, [](float value) { return std::isfinite(value); }));
    if (row.at(1) == 0) steps.push_back(static_cast<int>(row[0]));
  }
  return steps;
}

// NaN and infinity are not JSON, so reading fails on them.
std::vector<int> Program::dump_steps(const std::string& name) const {
  std::vector<int> steps;
  for (const nlohmann::json& frame : read_with_numpy(folder / name)) steps.push_back(frame["step"]["values"]);
  return steps;
}

}  // namespace scree::file_testing
