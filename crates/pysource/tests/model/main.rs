//! The model of Python source, on small cases and against Python itself.

mod against_python;
mod costs;
mod names;
mod package;
mod source;
