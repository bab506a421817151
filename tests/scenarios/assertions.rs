//! The standard assertions, which a driver that executes nothing cannot meet and so passes over.
//!
//! They still evaluate their arguments, so a scenario makes all its calls for the validation layer
//! to see. On every other driver they are the standard library's.

macro_rules! assert {
    ($condition:expr $(,)?) => {
        assert!($condition, "assertion failed: {}", stringify!($condition))
    };
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        std::assert!(holds || douze_tests::no_op_kernel().is_some(), $($message)+)
    }};
}

macro_rules! assert_eq {
    ($left:expr, $right:expr $(, $($message:tt)*)?) => {
        match (&$left, &$right) {
            _ if douze_tests::no_op_kernel().is_some() => {}
            (left, right) => std::assert_eq!(*left, *right $(, $($message)*)?),
        }
    };
}
