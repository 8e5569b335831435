//! Each word's signature and its line of the manual.

use super::{Action, Body, Condition, Heading, Move, Target};

/// One word of the language, as the manual gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    /// As files spell it.
    pub name: &'static str,
    /// With its arguments and their defaults.
    pub signature: &'static str,
    /// The one kind of body that may use it, if not all may.
    pub only: Option<Only>,
    pub(super) doc: &'static str,
}

/// A kind of body that a word is limited to, and what the other kinds can use instead.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Only {
    Cell { instead: &'static str },
    Bodies { instead: &'static str },
    Discs { instead: &'static str },
}

impl Word {
    /// Every word, under the name of its kind.
    pub const BY_KIND: [(&str, &[Self]); 6] = [
        ("Body", Body::WORDS),
        ("Move", Move::WORDS),
        ("Heading", Heading::WORDS),
        ("Target", Target::WORDS),
        ("Condition", Condition::WORDS),
        ("Action", Action::WORDS),
    ];

    /// Each argument as its signature gives it, such as `target` or `heading: Forward`.
    pub fn arguments(&self) -> Vec<&'static str> {
        let inside = self.signature.get(self.name.len() + 1..self.signature.len() - 1);
        let mut depth = 0;
        let separates = |c: char| {
            depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
            c == ',' && depth == 0
        };
        inside.map_or_else(Vec::new, |inside| inside.split(separates).map(str::trim).collect())
    }

    /// Its line of the manual, in Markdown.
    pub fn manual(&self) -> String {
        let limit = match self.only {
            Some(Only::Cell { .. }) => "`Cell` only. ",
            Some(Only::Bodies { .. }) => "Bodies only. ",
            Some(Only::Discs { .. }) => "`Upright` and `Ball` only. ",
            None => "",
        };
        format!("{limit}{}", self.doc.trim_start())
    }
}

/// Declares an enum of words. A variant's doc comment is its line of the manual, and its
/// `#[word(…)]` gives its signature and any [`Only`].
macro_rules! words {
    (
        $(#[$attribute:meta])*
        pub enum $kind:ident {$(
            $(#[doc = $doc:literal])+
            #[word($signature:literal $(, $only:expr)?)]
            $(#[$variant_attribute:meta])*
            $variant:ident $(($($items:tt)*))? $({$($fields:tt)*})?,
        )*}
    ) => {
        $(#[$attribute])*
        #[allow(missing_docs)]
        pub enum $kind {$(
            $(#[doc = $doc])+
            $(#[$variant_attribute])*
            $variant $(($($items)*))? $({$($fields)*})?,
        )*}

        impl $kind {
            /// Every word of this kind, in the manual's order.
            pub const WORDS: &[crate::Word] = &[$(crate::Word {
                name: stringify!($variant),
                signature: $signature,
                only: [$($only)?].first().copied(),
                doc: concat!($($doc),+),
            }),*];

            /// Which word this is.
            pub fn word(&self) -> &'static crate::Word {
                enum Index { $($variant),* }
                let index = match self { $(Self::$variant { .. } => Index::$variant),* };
                &Self::WORDS[index as usize]
            }

            /// What it reads and writes, with all that is inside it.
            pub fn effects(&self) -> crate::Effects {
                crate::Node::$kind(self).effects()
            }
        }
    };
}
pub(super) use words;
