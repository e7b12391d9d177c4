//! Reads Python source into one model, without running it.
