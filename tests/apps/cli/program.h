#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/io/frames/file_testing.h"
#include "tests/io/frames/process.h"

namespace scree::file_testing {

// Runs the real program in a folder that holds scene.json: a floor, a falling ball, and a crate at rest.
class Program : public testing::Test {
 public:
  static constexpr std::size_t kBodies = 3;

  Program();

  // The arguments are split at spaces.
  [[nodiscard]] Launch launch(const std::string& arguments) const;
  [[nodiscard]] Exit scree(const std::string& arguments) const { return Process(launch(arguments)).wait(); }
  // Fails the test unless the status is 0.
  Exit succeed(const std::string& arguments) const;
  // Status 2, one line that holds `cause`, and no file changed.
  void expect_refused(const std::string& arguments, const std::string& cause) const;

  [[nodiscard]] nlohmann::json read_json(const std::string& name) const;
  // The step of each frame, which must be whole and finite.
  [[nodiscard]] std::vector<int> csv_steps(const std::string& name) const;
  [[nodiscard]] std::vector<int> dump_steps(const std::string& name) const;

  Folder folder;
};

}  // namespace scree::file_testing
