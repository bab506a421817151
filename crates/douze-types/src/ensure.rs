//! How a rule is written: a condition, and the error for when it fails.

/// Returns the error unless the condition holds, marking that path as the unlikely one.
macro_rules! ensure {
    ($condition:expr, $error:expr) => {
        let holds: bool = $condition;
        if !holds {
            $crate::ensure::unlikely();
            return Err($error);
        }
    };
}
pub(crate) use ensure;

#[cold]
#[inline]
pub(crate) const fn unlikely() {}
