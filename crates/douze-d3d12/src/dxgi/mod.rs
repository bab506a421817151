//! DXGI, as `include/dxgi.h` declares it: the factory, adapters, outputs and swap chains.
//!
//! The window belongs to the program and its window system. So whatever DXGI does *to* a window on
//! Windows, such as making it fill the screen, is answered as not available at present.

#![allow(non_snake_case)]

mod adapter;
mod factory;
mod output;
mod swap_chain;
mod window;

pub use self::adapter::DxgiAdapter;
pub use self::factory::DxgiFactory;
pub use self::output::DxgiOutput;
pub use self::swap_chain::DxgiSwapChain;
use crate::com::{Body, Class, Interface, Object, Out, export};
use crate::error::{Failure, Result};
use crate::sys::*;

#[unsafe(no_mangle)]
extern "C" fn CreateDXGIFactory(iid: Option<&GUID>, factory: Option<&mut Interface>) -> HRESULT {
    CreateDXGIFactory2(0, iid, factory)
}

#[unsafe(no_mangle)]
extern "C" fn CreateDXGIFactory1(iid: Option<&GUID>, factory: Option<&mut Interface>) -> HRESULT {
    CreateDXGIFactory2(0, iid, factory)
}

#[unsafe(no_mangle)]
extern "C" fn CreateDXGIFactory2(
    flags: u32,
    iid: Option<&GUID>,
    factory: Option<&mut Interface>,
) -> HRESULT {
    export("CreateDXGIFactory", || DxgiFactory::open(flags, Out::of(iid, factory)))
}

/// Programs ask for DXGI's debug layer and go on without it.
#[unsafe(no_mangle)]
extern "C" fn DXGIGetDebugInterface1(
    _flags: u32,
    iid: Option<&GUID>,
    debug: Option<&mut Interface>,
) -> HRESULT {
    Out::of(iid, debug);
    E_NOINTERFACE
}

/// Runs a call, and gives a bad argument the code that DXGI has for one.
fn as_dxgi<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    call().map_err(|failure: Failure| match failure.code() {
        E_INVALIDARG => failure.with_code(DXGI_ERROR_INVALID_CALL),
        _ => failure,
    })
}

/// Gives the item that an enumeration asked for. Its end is no error to log.
fn enumerate<T: Body>(item: Option<T>, out: Out<'_>) -> Result<HRESULT>
where
    Object<T>: Class,
{
    item.map_or(Ok(DXGI_ERROR_NOT_FOUND), |item| out.create_in(None, item))
}

/// For a method whose signature names the interface that it gives.
fn typed(pointer: &mut Interface) -> Out<'_> {
    Out::of(Some(&IID_IUnknown), Some(pointer))
}

/// As much of `text` as fits before a final zero.
fn wide<const N: usize>(text: &str) -> [u32; N] {
    let mut units = [0; N];
    units[..N - 1].iter_mut().zip(text.chars()).for_each(|(unit, letter)| *unit = letter.into());
    units
}
