#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace scree::file_testing {

// An empty folder of its own, removed with all that it holds.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  Folder(Folder&&) = delete;
  Folder& operator=(Folder&&) = delete;
  ~Folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  // Makes the folders on the way too.
  void write(const std::filesystem::path& name, std::string_view text) const;
  [[nodiscard]] std::string read(const std::filesystem::path& name) const;
  // Every entry at any depth by its relative path, with the bytes of those that are files.
  [[nodiscard]] std::map<std::string, std::string> contents() const;

 private:
  std::filesystem::path path_;
};

// The fields of each row after the header.
std::vector<std::vector<float>> csv_rows(const std::string& text);

// Runs Python code, which may import NumPy, with a path as its argument. Throws if it fails.
void run_python(const std::string& code, const std::filesystem::path& argument);

// What read_dump.py prints for an .npz file or a dump's folder. Throws if NumPy cannot read it.
nlohmann::json read_with_numpy(const std::filesystem::path& path);

}  // namespace scree::file_testing
