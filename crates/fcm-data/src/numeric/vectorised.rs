//! Plain loops, compiled for the widest vectors that the processor has.

/// Runs a closure, which must be marked `#[inline(always)]`, with those instructions. They change no bit.
///
/// A closure that is handed straight to pulp is taken for an `Fn`, and is called through a shim that lacks them.
/// Here it is known to be an `FnOnce`, and needs none.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
