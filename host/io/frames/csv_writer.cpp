#include "host/io/frames/csv_writer.h"

#include <array>
#include <charconv>
#include <cstddef>

namespace scree {
namespace {

constexpr std::size_t kMaxFieldBytes = 24;  // a 64-bit step takes 20, a float 15
constexpr std::size_t kMaxRowBytes = 15 * (kMaxFieldBytes + 1);
constexpr std::size_t kBlockBytes = std::size_t{1} << 18U;

template <class Number>
char* put(char* out, Number value) {
  out = std::to_chars(out, out + kMaxFieldBytes, value).ptr;
  *out = ',';
  return out + 1;
}

template <std::size_t N>
char* put(char* out, const std::array<float, N>& values) {
  for (const float value : values) out = put(out, value);
  return out;
}

char* put_row(char* out, const State& state, std::size_t body) {
  out = put(out, state.step);
  out = put(out, state.id[body]);
  out = put(out, state.position[body]);
  out = put(out, state.orientation[body]);
  out = put(out, state.velocity[body]);
  out = put(out, state.angular_velocity[body]);
  out[-1] = '\n';
  return out;
}

}  // namespace

CsvWriter::CsvWriter(const std::filesystem::path& path, const OutputMark& kept)
    : file_(path, kept), buffer_(kBlockBytes + kMaxRowBytes) {
  if (kept.size == 0) file_.write("step,id,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n");
}

void CsvWriter::write(const Snapshot& snapshot, OutputMark& mark) {
  file_.append_whole([&] { write_rows(snapshot.state); });
  file_.advance(mark);
}

void CsvWriter::write_rows(const State& state) {
  char* const begin = buffer_.data();
  for (std::size_t body = 0; body < state.size();) {
    char* end = begin;
    for (; body < state.size() && end < begin + kBlockBytes; ++body) end = put_row(end, state, body);
    file_.write({begin, end});
  }
}

}  // namespace scree
