#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "scree/render.h"

namespace scree::render {

// An ffmpeg that turns pictures into an MP4 file. Unless finish() succeeds, it is killed and leaves nothing behind.
// Each failure is a RunError.
class Encoder {
 public:
  Encoder(std::filesystem::path file, std::uint32_t width, std::uint32_t height, double rate);
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder();

  void add(const Picture& picture);
  void finish();

 private:
  struct Descriptor {
    int number = -1;

    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(); }
    void close();
  };

  void start(const std::vector<std::string>& command, int input);
  int wait();
  [[noreturn]] void fail(int status) const;

  std::filesystem::path file_;
  std::filesystem::path partial_;
  Descriptor pictures_;
  Descriptor log_;
  pid_t child_ = 0;
};

}  // namespace scree::render
