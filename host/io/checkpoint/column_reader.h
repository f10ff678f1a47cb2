#pragma once

#include "host/base/zip_reader.h"
#include "host/io/checkpoint/columns.h"

namespace scree::checkpoint {

// An archive of columns, and how much memory its records may still take.
struct ColumnSource {
  ZipReader archive;
  std::uint64_t bytes_allowed;
};

// Gives back, in order, the values that Columns took. Each failure is an InputError that names the column.
class ColumnReader {
 public:
  ColumnReader(ColumnSource& source, std::string path) : source_(&source), path_(std::move(path)) {}

  template <Leaf T>
  void read(T& value) {
    Stored<T> stored{};
    if (!opened_) open(npy_type<Stored<T>>());
    if (missing_) return;
    if (rest_.empty()) refuse("has too few numbers");
    std::memcpy(&stored, rest_.data(), sizeof(stored));
    if (!constant_) rest_.remove_prefix(sizeof(stored));
    value = static_cast<T>(stored);
  }

  template <List T>
  void read(T& list) {
    if (parts_.empty()) make_parts({path_ + ".count", path_ + "[]"});
    std::uint64_t count = list.size();
    parts_[0].read(count);
    allow(count, sizeof(typename T::value_type));
    list.resize(count);
    for (auto& item : list) parts_[1].read(item);
  }

  template <Optional T>
  void read(T& maybe) {
    if (parts_.empty()) make_parts({path_ + ".given", path_});
    bool given = false;
    parts_[0].read(given);
    if (given) parts_[1].read(maybe.emplace());
  }

  template <Record T>
  void read(T& record) {
    if (parts_.empty()) make_parts(field_paths(path_, Fields<T>::kNames));
    ColumnReader* part = parts_.data();
    std::apply([&part](auto&... fields) { ((part++)->read(fields), ...); }, Fields<T>::of(record));
  }

 private:
  void open(std::string_view type);
  void make_parts(std::vector<std::string> paths);
  void allow(std::uint64_t count, std::size_t width);
  [[noreturn]] void refuse(std::string_view problem) const;

  ColumnSource* source_;
  std::string path_;
  std::vector<ColumnReader> parts_;
  bool opened_ = false;
  bool missing_ = false;
  bool constant_ = false;
  std::string storage_;
  std::string_view rest_;
};

}  // namespace scree::checkpoint
