#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct zip;

namespace scree {

// A ZIP archive in memory, with members that are stored or deflated. Each failure is an InputError with the cause.
// One thread at a time may use it.
class ZipReader {
 public:
  // `bytes` must outlive it.
  explicit ZipReader(std::string_view bytes);

  [[nodiscard]] bool has(const std::string& name) const;
  // How much storage read() takes for a member that is there.
  [[nodiscard]] std::uint64_t storage_for(const std::string& name) const;
  // A member that is there, checked against its CRC. The result is a view of `storage`.
  [[nodiscard]] std::string_view read(const std::string& name, std::string& storage) const;

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::uint64_t size_;
};

}  // namespace scree
