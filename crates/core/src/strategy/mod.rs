//! Methods of reasoning, and building them from their names.

mod info;
mod method;
mod registry;
mod settings;
mod spec;

pub use self::info::{FileContent, NamedFile, Setting, StrategyInfo};
pub use self::method::{AnyStrategy, Strategy};
pub use self::registry::Registry;
pub use self::settings::{OpenFile, Settings};
pub use self::spec::{SpecError, StrategySpec};
