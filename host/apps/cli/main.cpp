#include <cstdio>
#include <exception>
#include <new>

#include "host/apps/cli/commands.h"
#include "host/apps/cli/signals.h"
#include "scree/error.h"

namespace {

constexpr int kFailedWhileRunning = 1;
constexpr int kBadInput = 2;

// Allocates nothing, as memory may be what ran out.
int fail(int status, const char* message) {
  std::fprintf(stderr, "scree: %s\n", message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  scree::cli::turn_write_signals_into_errors();
  try {
    scree::cli::execute(argc, argv);
    return 0;
  } catch (const scree::InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kFailedWhileRunning, "out of memory; use fewer bodies, or a machine with more (see `scree check`)");
  } catch (const std::exception& error) {
    return fail(kFailedWhileRunning, error.what());
  }
}
