#include "host/io/checkpoint/column_reader.h"

#include <fmt/core.h>

#include "scree/error.h"

namespace scree::checkpoint {

void ColumnReader::open(std::string_view type) {
  const std::string member = path_ + ".npy";
  opened_ = true;
  missing_ = !source_->archive.has(member);
  if (missing_) return;
  // Every column is held at once, and all of them could inflate the same few bytes of the file.
  allow(source_->archive.storage_for(member), 1);
  const NpyArray array(path_, source_->archive.read(member, storage_));
  if (array.type != type) refuse(fmt::format("is not of the type {}", type));
  constant_ = array.shape.empty();
  rest_ = array.data;
}

void ColumnReader::make_parts(std::vector<std::string> paths) {
  for (std::string& path : paths) parts_.emplace_back(*source_, std::move(path));
}

void ColumnReader::allow(std::uint64_t count, std::size_t width) {
  if (count > source_->bytes_allowed / width) refuse("is longer than a file of this size can hold");
  source_->bytes_allowed -= count * width;
}

void ColumnReader::refuse(std::string_view problem) const {
  throw InputError(fmt::format("is damaged: {} {}", path_, problem));
}

}  // namespace scree::checkpoint
