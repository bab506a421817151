//! The three shapes that D3D12's vocabulary takes: enums, flag sets and broken rules.

/// Declares a D3D12 enum with its header values and names, so that it prints and parses as the
/// header spells it. `prefix` is what the header puts before each name.
macro_rules! d3d12_enum {
    (
        $(#[$meta:meta])*
        pub enum $name:ident, prefix $prefix:literal {
            $($(#[$variant_meta:meta])* $variant:ident = $value:literal => $text:literal,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $(
                $(#[$variant_meta])*
                #[doc = ""]
                #[doc = concat!("`", $prefix, $text, "`")]
                $variant = $value,
            )+
        }

        impl $name {
            /// Every value, in declaration order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The value with this number in the D3D12 headers, if there is one.
            #[inline]
            pub const fn from_raw(raw: u32) -> Option<Self> {
                // Most values count up from zero, and looking one up beats a jump.
                if (raw as usize) < Self::ALL.len() && Self::ALL[raw as usize] as u32 == raw {
                    return Some(Self::ALL[raw as usize]);
                }
                Self::search(raw)
            }

            const fn search(raw: u32) -> Option<Self> {
                match raw {
                    $($value => Some(Self::$variant),)+
                    _ => None,
                }
            }

            /// The header's name for this value, without its prefix.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::ParseError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let vocabulary = $crate::names::Vocabulary {
                    prefix: $prefix,
                    names: &[$(($text, $value)),+],
                    variants: &[$((stringify!($variant), $value)),+],
                };
                Self::from_raw(vocabulary.parse_one(text)?).ok_or_else(|| vocabulary.unknown(text))
            }
        }
    };
}

/// Declares a set of D3D12 flags that prints and parses as `A|B`. `empty` is the header's name
/// for no bits. Undefined bits are kept, so that a rule can name them.
macro_rules! d3d12_flags {
    (
        $(#[$meta:meta])*
        pub struct $name:ident, prefix $prefix:literal, empty $empty:ident {
            $($(#[$($flag_meta:tt)*])* const $flag:ident = $value:expr;)+
        }
    ) => {
        ::bitflags::bitflags! {
            $(#[$meta])*
            #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
            pub struct $name: u32 {
                $($(#[$($flag_meta)*])* const $flag = $value;)+
            }
        }

        impl $name {
            /// No bits.
            pub const $empty: Self = Self::empty();

            pub(crate) const VOCABULARY: $crate::names::Vocabulary = $crate::names::Vocabulary {
                prefix: $prefix,
                names: &[(stringify!($empty), 0), $((stringify!($flag), Self::$flag.bits())),+],
                variants: &[],
            };
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(&Self::VOCABULARY.spell_set(self.bits()))
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::ParseError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::VOCABULARY.parse_set(text).map(Self::from_bits_retain)
            }
        }
    };
}

/// Declares an error enum with one variant per broken rule. Each row gives the offending values,
/// the rule id and the message; a field that the message leaves out is a compiler warning.
#[doc(hidden)]
#[macro_export]
macro_rules! rule_errors {
    (
        $(#[$meta:meta])*
        pub enum $name:ident {
            $(
                $variant:ident $({ $($field:ident: $type:ty),+ $(,)? })?
                    => $rule:literal, $message:literal;
            )+
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq)]
        #[non_exhaustive]
        pub enum $name {
            $(
                #[doc = concat!($rule, ": ", $message, ".")]
                $variant $({
                    $(#[doc = concat!("The message's `", stringify!($field), "`.")] $field: $type),+
                })?,
            )+
        }

        impl $name {
            /// The id of the rule that was broken, such as `DESC-7`.
            pub const fn rule(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $rule,)+
                }
            }

            /// The names of the enum and the variant. Several variants can share a rule, but each
            /// has a kind of its own.
            pub const fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => concat!(stringify!($name), "::", stringify!($variant)),)+
                }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                match self {
                    $(Self::$variant $({ $($field),+ })? => write!(f, $message)?,)+
                }
                write!(f, " [{}]", self.rule())
            }
        }

        impl ::std::error::Error for $name {}
    };
}
