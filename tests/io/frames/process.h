#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace scree::file_testing {

struct Launch {
  std::vector<std::string> command{};
  std::filesystem::path folder = ".";
  rlim_t max_file_bytes = RLIM_INFINITY;
  rlim_t max_memory_bytes = RLIM_INFINITY;
  bool reader_has_gone = false;  // standard output is then a closed pipe
};

struct Exit {
  int status = 0;  // minus the signal, if one killed it
  std::string out;
  std::string err;
};

// A child process, killed if a test leaves without waiting for it.
class Process {
 public:
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  Process(Process&&) = delete;
  Process& operator=(Process&&) = delete;
  ~Process();

  // Returns once the file is there. Throws if the process ends first.
  void wait_for_file(const std::filesystem::path& file) const;
  void send(int signal) const;
  Exit wait();

 private:
  pid_t id_ = 0;
  int out_ = -1;
  int err_ = -1;
};

}  // namespace scree::file_testing
