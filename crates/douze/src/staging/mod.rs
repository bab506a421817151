//! Moves bytes between the caller's memory and resources that the CPU cannot map.
//!
//! Everything travels in [batches](batch) of bounded size, so a texture of any size needs only a
//! few megabytes of staging memory.

mod batch;
mod cpu_access;
mod one_call;
mod reader;
mod texels;
mod threads;
mod typed;
mod uploader;

pub use uploader::Uploader;
