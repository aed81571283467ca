//! Passes declared in a file.
