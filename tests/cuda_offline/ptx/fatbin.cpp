#include "tests/cuda_offline/ptx/fatbin.h"

#include <fatbinary_section.h>

#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace scree::ptx {
namespace {

// NVIDIA does not document these two headers. The tests hold them to what nvcc was asked to pack.
struct FatbinHeader {
  std::uint64_t signature;
  std::uint64_t size;
};

struct ImageHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint32_t compressed_size;
  std::uint32_t options;
  std::uint32_t code_version;
  std::uint32_t architecture;
};

constexpr std::string_view kSignature{"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};
constexpr std::uint16_t kPtxKind = 1;

template <class Header>
Header header_of(std::string_view bytes) {
  if (bytes.size() < sizeof(Header)) throw std::runtime_error("a fat binary is cut short");
  Header header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

void append_images(std::string_view rest, std::vector<Image>& images) {
  while (!rest.empty()) {
    const auto header = header_of<ImageHeader>(rest);
    if (header.header_size < sizeof header || header.header_size + header.size > rest.size()) {
      throw std::runtime_error("a fat binary has a layout that this reader does not know");
    }
    Image image{header.kind == kPtxKind, header.architecture, rest.substr(header.header_size, header.size)};
    if (image.is_ptx) {
      if (header.compressed_size != 0) throw std::runtime_error("PTX is compressed: compile with --no-compress");
      image.contents = image.contents.substr(0, image.contents.find('\0'));
    }
    images.push_back(image);
    rest.remove_prefix(header.header_size + header.size);
  }
}

}  // namespace

std::vector<Image> registered_images(const void* wrapper) {
  const void* fatbin = static_cast<const __fatBinC_Wrapper_t*>(wrapper)->data;
  const auto* bytes = static_cast<const char*>(fatbin);
  return images_in({bytes, sizeof(FatbinHeader) + header_of<FatbinHeader>({bytes, sizeof(FatbinHeader)}).size});
}

std::vector<Image> images_in(std::string_view file) {
  std::vector<Image> images;
  for (auto at = file.find(kSignature); at != std::string_view::npos; at = file.find(kSignature, at)) {
    const auto size = header_of<FatbinHeader>(file.substr(at)).size;
    append_images(file.substr(at + sizeof(FatbinHeader), size), images);
    at += sizeof(FatbinHeader) + size;
  }
  return images;
}

std::vector<std::string> ptx_in(std::string_view file) {
  std::vector<std::string> texts;
  for (const Image& image : images_in(file)) {
    if (image.is_ptx) texts.emplace_back(image.contents);
  }
  return texts;
}

std::string read_file(const std::string& path) {
  std::ostringstream contents;
  if (!(contents << std::ifstream(path, std::ios::binary).rdbuf())) throw std::runtime_error("cannot read " + path);
  return contents.str();
}

}  // namespace scree::ptx
