//! Named choices. Flags, keys, the panel, `list` and the tests all iterate these tables.

use anyhow::{Result, anyhow};

/// One row of a table that users choose from by name.
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// What a row is called in messages.
    const KIND: &'static str;

    fn all() -> impl Iterator<Item = Self>;
    fn name(self) -> &'static str;
    fn summary(self) -> &'static str;

    fn first() -> Self {
        Self::all().next().expect("no table is empty")
    }

    fn named(name: &str) -> Result<Self> {
        Self::all().find(|row| row.name() == name).ok_or_else(|| {
            let (kind, known) = (Self::KIND, names(Self::all()));
            anyhow!("there is no {kind} '{name}'; choose from: {known}")
        })
    }

    fn others(self, cycle: Cycle) -> impl Iterator<Item = Self> {
        others_of(Self::all().collect(), &self, cycle)
    }

    fn cycled(self, cycle: Cycle) -> Self {
        self.others(cycle).next().unwrap_or(self)
    }
}

/// Which way a key walks a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cycle {
    Next,
    Previous,
}

/// Every row but `current`, nearest first, wrapping round.
pub fn others_of<T: PartialEq>(
    mut rows: Vec<T>,
    current: &T,
    cycle: Cycle,
) -> std::vec::IntoIter<T> {
    if let Some(at) = rows.iter().position(|row| row == current) {
        rows.rotate_left(at);
        rows.remove(0);
    }
    if cycle == Cycle::Previous {
        rows.reverse();
    }
    rows.into_iter()
}

pub fn names<T: Choice>(rows: impl IntoIterator<Item = T>) -> String {
    let names: Vec<_> = rows.into_iter().map(T::name).collect();
    names.join(", ")
}

/// Makes a static table of structs with `name` and `summary` fields a [`Choice`].
#[doc(hidden)]
#[macro_export]
macro_rules! table {
    ($row:ty, $kind:literal, $table:expr) => {
        impl $crate::registry::Choice for &'static $row {
            const KIND: &'static str = $kind;
            fn all() -> impl Iterator<Item = Self> {
                $table.into_iter()
            }
            fn name(self) -> &'static str {
                self.name
            }
            fn summary(self) -> &'static str {
                self.summary
            }
        }
        impl PartialEq for $row {
            fn eq(&self, other: &Self) -> bool {
                self.name == other.name
            }
        }
        impl std::fmt::Debug for $row {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.name)
            }
        }
        impl std::fmt::Display for $row {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.name)
            }
        }
    };
}

/// Declares an enum that is a [`Choice`], for rows that hold only a name and a summary.
#[doc(hidden)]
#[macro_export]
macro_rules! choices {
    ($(#[$doc:meta])* $enum:ident, $kind:literal { $($variant:ident = $name:literal: $summary:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $enum {
            $(#[doc = $summary] $variant,)+
        }
        impl $crate::registry::Choice for $enum {
            const KIND: &'static str = $kind;
            fn all() -> impl Iterator<Item = Self> {
                [$(Self::$variant),+].into_iter()
            }
            fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }
            fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)+ }
            }
        }
        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad($crate::registry::Choice::name(*self))
            }
        }
    };
}

pub use {choices, table};
