"""The exceptions, which the native layer raises too."""


class Error(Exception):
    """The base of scree's exceptions. The message names the cause and, where there is one, the remedy."""


class InputError(Error, ValueError):
    """A scene, a file, an option or an argument is wrong."""


class RunError(Error, RuntimeError):
    """Valid input could not be run: a state went non-finite, memory or disk ran out, or the device failed."""
