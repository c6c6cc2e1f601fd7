//! Graphs from files: solvers for many tasks, and questions in words.
//!
//! ```
//! use thoughtloom::graph::{Graph, Query, Task};
//!
//! let roads = Graph::reader().parse("Lyon,Dijon,196\nDijon,Paris,315\nLyon,Paris,600")?;
//! let route = roads.solve(&Query::new(Task::ShortestPath).between("Lyon", "Paris"))?;
//! assert_eq!(route.answer(), "511");
//! # Ok::<(), thoughtloom::Error>(())
//! ```

mod answer;
mod file;
mod method;
mod question;
mod solving;

pub use thoughtloom_graphs::bench::Profile;
pub use thoughtloom_graphs::{FileFormat, NamedQuery, Repeats, Representation, Task};
pub use thoughtloom_strategies::Interpretation;

pub use self::answer::GraphAnswer;
pub use self::file::{Graph, GraphReader};
pub use self::question::GraphQuestion;
pub use self::solving::{Query, Solution};
