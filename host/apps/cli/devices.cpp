#include "scree/devices.h"

#include <fmt/core.h>

#include "host/apps/cli/commands.h"
#include "host/apps/common/console.h"
#include "host/apps/common/text.h"

namespace scree::cli {

void list_devices() {
  std::string report;
  for (const DeviceInfo& device : devices()) {
    std::string text = device.usable ? "usable" : "not usable";
    if (!device.name.empty()) text += fmt::format(": {}", device.name);
    if (device.memory_bytes > 0) text += fmt::format(", {}", bytes_text(static_cast<double>(device.memory_bytes)));
    report += row(backend_name(device.backend), text);
    if (!device.detail.empty()) report += row("", device.detail);
  }
  print_result(report);
}

}  // namespace scree::cli
