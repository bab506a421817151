//! The Direct3D 12 C ABI on douze, as Microsoft's DirectX-Headers declare it for 64-bit Linux.
//!
//! A call passes through three steps. Its slot in `generated/vtables.rs` turns pointers into
//! references and catches panics. The method of the same name converts descriptions, and calls
//! douze. A failure then becomes a message and an `HRESULT`, or spoils the command list.
//!
//! # Safety
//!
//! Everything here rests on *the caller's contract*, which is D3D12's own. A pointer is null or
//! points to as many values as its count says. A union holds the member that its tag names. An
//! object is not released during a call that names it, directly or by a handle or an address. One
//! thread at a time records a list. Shaders are valid and index only descriptors that exist,
//! indirect arguments are within limits, and saved pipelines and shared handles are not forged.

#![cfg(all(target_os = "linux", target_pointer_width = "64"))]
#![allow(clippy::too_many_arguments, reason = "the signatures are D3D12's")]

mod adapter;
mod addresses;
mod com;
mod convert;
mod debug;
mod descriptors;
mod device;
mod dxcore;
mod dxgi;
mod error;
mod event;
mod exports;
mod fence;
mod heap;
mod list;
mod pipeline;
mod queries;
mod queue;
mod raytracing;
mod resource;
mod root_signature;
mod sharing;
mod sys;
mod tiles;
mod vtables;

#[cfg(fuzzing)]
pub use root_signature::fuzz;
