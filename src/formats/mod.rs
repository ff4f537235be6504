//! Readers and writers, one file or folder a format.
