//! Direct3D's own shader formats: DXIL from DXC, and the DXBC of shader models 4 and 5.
//!
//! Both come in a [`Container`], as do serialised root signatures. [`Bytecode::read`] checks a
//! container's bounds and checksum, and [`Bytecode::translate`] turns its program into SPIR-V.
//!
//! The translator is dxil-spirv, which is C++ and trusts its input, so nothing reaches it that has
//! not passed those checks. Only the `translate` feature builds it; the rest needs cargo alone.
//!
//! ```
//! use douze_dxil::{Container, ContainerError};
//!
//! let mut bytes = Container::write(&[(*b"PRIV", b"data")]);
//! assert_eq!(Container::read(&bytes)?.part(*b"PRIV"), Some(&b"data"[..]));
//!
//! *bytes.last_mut().unwrap() ^= 1;
//! assert_eq!(Container::read(&bytes).err(), Some(ContainerError::Checksum));
//! # Ok::<(), ContainerError>(())
//! ```

#![deny(unsafe_code)]

mod bytecode;
#[cfg(feature = "translate")]
#[allow(unsafe_code, reason = "this is the one module that calls the translator")]
mod compiler;
mod container;
mod error;
mod library;
mod translation;

pub use bytecode::{Bytecode, Trust};
pub use container::{Checksum, Container, PartName, words};
pub use error::{BytecodeError, ContainerError};
pub use library::{Library, LibraryShader, LibrarySubobject};
pub use translation::{SharedTranslations, Translation};
