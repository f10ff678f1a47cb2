#include "host/base/zip_reader.h"

#include <fmt/core.h>
#include <zip.h>

#include <new>
#include <utility>

#include "scree/error.h"

namespace scree {
namespace {

[[noreturn]] void refuse_archive(int cause = ZIP_ER_INCONS) {
  if (cause == ZIP_ER_MEMORY) throw std::bad_alloc();
  throw InputError("is damaged or cut short: it is not a whole .npz archive");
}

zip_stat_t stat_of(zip_t* archive, const std::string& name) {
  zip_stat_t member{};
  if (zip_stat(archive, name.c_str(), 0, &member) != 0) refuse_archive();
  return member;
}

}  // namespace

ZipReader::ZipReader(std::string_view bytes) : archive_(nullptr, zip_discard), size_(bytes.size()) {
  if (bytes.empty()) refuse_archive();  // libzip would take it for an archive with no members
  zip_source_t* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  zip_error_t error{};
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
  if (archive_) return;
  zip_source_free(source);
  refuse_archive(zip_error_code_zip(&error));
}

bool ZipReader::has(const std::string& name) const { return zip_name_locate(archive_.get(), name.c_str(), 0) >= 0; }

std::uint64_t ZipReader::storage_for(const std::string& name) const { return stat_of(archive_.get(), name).size; }

std::string_view ZipReader::read(const std::string& name, std::string& storage) const {
  constexpr std::uint64_t kBestRatio = 1032;  // of deflate
  const zip_stat_t member = stat_of(archive_.get(), name);
  if (member.comp_method != ZIP_CM_STORE && member.comp_method != ZIP_CM_DEFLATE) {
    throw InputError(fmt::format("{} is compressed by a method other than deflate; save it with NumPy", name));
  }
  const std::uint64_t ratio = member.comp_method == ZIP_CM_STORE ? 1 : kBestRatio;
  if (member.comp_size > size_ || member.size / ratio > member.comp_size) refuse_archive();

  storage.resize(member.size);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive_.get(), member.index, 0),
                                                               zip_fclose);
  if (!file) refuse_archive(zip_error_code_zip(zip_get_error(archive_.get())));
  char excess = 0;  // libzip compares the checksum when a read finds the end
  if (std::cmp_equal(zip_fread(file.get(), storage.data(), member.size), member.size) &&
      zip_fread(file.get(), &excess, 1) == 0)
    return storage;
  const int cause = zip_error_code_zip(zip_file_get_error(file.get()));
  if (cause == ZIP_ER_CRC) throw InputError(fmt::format("is damaged: {} fails its checksum", name));
  refuse_archive(cause);
}

}  // namespace scree
