//! The published ways to search. Each only decides what to try next.

pub(crate) mod adas;
pub(crate) mod aflow;
pub(crate) mod gepa;
pub(crate) mod maas;
mod reflection;
