#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace scree::ptx {

// One form of a translation unit's device code, as nvcc packed it.
struct Image {
  bool is_ptx = false;  // else machine code
  std::uint32_t architecture = 0;
  std::string_view contents;
};

// The images behind the pointer that nvcc's host code hands to __cudaRegisterFatBinary.
std::vector<Image> registered_images(const void* wrapper);

// The images of every fat binary in an object, an archive or a program. They point into `file`.
std::vector<Image> images_in(std::string_view file);

// The PTX among those.
std::vector<std::string> ptx_in(std::string_view file);

std::string read_file(const std::string& path);

}  // namespace scree::ptx
