#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace scree {

// A ZIP archive in memory, with members that are stored or deflated. Each failure is an InputError with the cause.
class ZipReader {
 public:
  // `bytes` must outlive it.
  explicit ZipReader(std::string_view bytes);

  [[nodiscard]] bool has(std::string_view name) const { return members_.contains(name); }
  // How much storage read() takes for a member that is there.
  [[nodiscard]] std::uint64_t storage_for(std::string_view name) const;
  // A member that is there, checked against its CRC. The result may be a view of `storage`.
  [[nodiscard]] std::string_view read(std::string_view name, std::string& storage) const;

 private:
  struct Member {
    std::uint16_t method = 0;
    std::uint32_t crc = 0;
    std::uint64_t size = 0;
    std::string_view packed;
  };

  std::map<std::string_view, Member, std::less<>> members_;
};

}  // namespace scree
