#include "tests/io/frames/process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <future>
#include <stdexcept>
#include <thread>
#include <utility>

namespace scree::file_testing {
namespace {

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  return ends;
}

std::string drain(int descriptor) {
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = ::read(descriptor, block.data(), block.size())) > 0;) text.append(block.data(), size);
  return text;
}

void limit(decltype(RLIMIT_AS) resource, rlim_t most) {
  const rlimit bounds{most, most};
  if (most != RLIM_INFINITY) ::setrlimit(resource, &bounds);
}

}  // namespace

Process::Process(const Launch& launch) {
  std::vector<std::string> words = launch.command;
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  const auto [out_reader, out_writer] = make_pipe();
  const auto [err_reader, err_writer] = make_pipe();
  out_ = out_reader;
  err_ = err_reader;
  if (launch.reader_has_gone) ::close(std::exchange(out_, -1));

  id_ = ::fork();
  if (id_ < 0) throw std::runtime_error("cannot start a process");
  if (id_ == 0) {
    ::dup2(out_writer, STDOUT_FILENO);
    ::dup2(err_writer, STDERR_FILENO);
    limit(RLIMIT_FSIZE, launch.max_file_bytes);
    limit(RLIMIT_AS, launch.max_memory_bytes);
    if (::chdir(launch.folder.c_str()) == 0) ::execvp(arguments[0], arguments.data());
    ::_exit(127);
  }
  ::close(out_writer);
  ::close(err_writer);
}

Process::~Process() {
  if (id_ > 0) {
    send(SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }
  if (out_ >= 0) ::close(out_);
  ::close(err_);
}

void Process::wait_for_file(const std::filesystem::path& file) const {
  while (!std::filesystem::exists(file)) {
    siginfo_t ended{};
    ::waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid != 0) throw std::runtime_error("the process ended early: " + drain(err_));
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void Process::send(int signal) const {
  if (id_ > 0) ::kill(id_, signal);
}

Exit Process::wait() {
  std::future<std::string> err = std::async(std::launch::async, drain, err_);
  Exit exit{.out = drain(out_), .err = err.get()};
  int status = 0;
  ::waitpid(std::exchange(id_, 0), &status, 0);
  exit.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  return exit;
}

}  // namespace scree::file_testing
