//! Finding the part of a reply that is its answer.

pub(crate) mod candidates;
pub(crate) mod mention;
pub(crate) mod options;
pub(crate) mod sentences;
mod spans;
pub(crate) mod stated;
pub(crate) mod thinking;
pub(crate) mod truth;
