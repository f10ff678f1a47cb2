#include "host/cli/flags.h"

namespace scree::cli {

void add_export_command(CLI::App& /*app*/) {}

}  // namespace scree::cli
