#include "tests/io/frames/file_testing.h"

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

#include "tests/io/frames/process.h"

namespace scree::file_testing {

namespace fs = std::filesystem;

Folder::Folder() {
  std::string pattern = (fs::temp_directory_path() / "scree-test-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Folder::write(const fs::path& name, std::string_view text) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << text;
}

std::string Folder::read(const fs::path& name) const {
  std::ifstream file(path_ / name, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + name.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::map<std::string, std::string> Folder::contents() const {
  std::map<std::string, std::string> entries;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
    const bool is_file = fs::is_regular_file(entry.symlink_status());
    entries[entry.path().lexically_relative(path_).string()] = is_file ? read(entry.path()) : "";
  }
  return entries;
}

std::vector<std::vector<float>> csv_rows(const std::string& text) {
  std::vector<std::vector<float>> rows;
  std::istringstream lines(text);
  std::string line;
  std::getline(lines, line);
  while (std::getline(lines, line)) {
    std::istringstream fields(line);
    rows.emplace_back();
    for (std::string field; std::getline(fields, field, ',');)
      rows.back().push_back(std::strtof(field.c_str(), nullptr));
  }
  return rows;
}

void run_python(const std::string& code, const fs::path& argument) {
  const Exit exit = Process({.command = {SCREE_PYTHON, "-c", code, argument.string()}}).wait();
  if (exit.status != 0) throw std::runtime_error(SCREE_PYTHON " failed: " + exit.err);
}

nlohmann::json read_with_numpy(const fs::path& path) {
  const Exit exit = Process({.command = {SCREE_PYTHON, SCREE_READ_DUMP, path.string()}}).wait();
  if (exit.status != 0) throw std::runtime_error("NumPy, through " SCREE_PYTHON ", could not read it: " + exit.err);
  return nlohmann::json::parse(exit.out);
}

}  // namespace scree::file_testing
