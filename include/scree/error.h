#pragma once

#include <stdexcept>

namespace scree {

/// The base of all that scree throws. what() names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A scene, an option or an argument is wrong. Nothing was changed.
class InputError : public Error {
 public:
  using Error::Error;
};

/// Valid input could not be run: a state went non-finite, memory or disk ran out, or the device failed.
class RunError : public Error {
 public:
  using Error::Error;
};

}  // namespace scree
