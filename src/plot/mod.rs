//! Pictures of arrays and traces.
