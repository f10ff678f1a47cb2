#pragma once

namespace scree::cli {

// A closed pipe or a limit on file size then fails the write, with a message, and does not kill the process.
void turn_write_signals_into_errors();

// SIGINT and SIGTERM then only ask for a stop. Another, a second or more later, kills the process.
void catch_stop_signals();

// "SIGINT" or "SIGTERM" once one has come, else null.
const char* stop_signal();

}  // namespace scree::cli
