#pragma once

namespace scree::cli {

// A closed pipe or a limit on file size then fails the write, with a message, and does not kill the process.
void turn_write_signals_into_errors();

// SIGINT, SIGTERM and SIGHUP then only ask for a stop, though a SIGHUP that is ignored, as under nohup, stays so.
// A further SIGINT or SIGTERM, a second or more later, kills the process.
void catch_stop_signals();

// The name of the first such signal once one has come, else null.
const char* stop_signal();

}  // namespace scree::cli
