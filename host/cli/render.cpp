#include "host/cli/flags.h"

namespace scree::cli {

void add_render_command(CLI::App& /*app*/) {}

}  // namespace scree::cli
