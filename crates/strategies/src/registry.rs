//! The built-in strategies. A new one is a module and a line here.

use thoughtloom_core::{AnyStrategy, Registry};

use crate::entry::Entry;
use crate::workflow::Workflow;
use crate::{
    aggregate, agot, auto, cot, debate, got, graphteam, graphwiz, gta, io, iot, program, react, self_consistency,
    self_refine, tot,
};

const ENTRIES: &[Entry] = &[
    agot::ENTRY,
    agot::LEAN_ENTRY,
    auto::ENTRY,
    io::ENTRY,
    cot::ENTRY,
    self_consistency::ENTRY,
    aggregate::ENTRY,
    program::ENTRY,
    react::ENTRY,
    self_refine::ENTRY,
    debate::ENTRY,
    iot::AUTONOMOUS,
    iot::GUIDED,
    tot::ENTRY,
    got::ENTRY,
    gta::ENTRY,
    graphteam::ENTRY,
    graphwiz::ENTRY,
];

/// A registry of every built-in strategy.
pub fn built_in() -> Registry {
    let mut registry =
        Registry::with_workflows(|path, text, known| Workflow::new(path, text.parse()?, known).map(AnyStrategy::new));
    for entry in ENTRIES {
        registry.register(entry.name, entry.build).expect("the names are plain and differ");
    }
    registry
}

#[cfg(test)]
mod tests {
    use thoughtloom_core::Strategy;

    use super::*;

    #[track_caller]
    fn check(spec: &str, expected: Result<&str, &str>) {
        let outcome = spec
            .parse()
            .and_then(|spec| built_in().build(&spec))
            .map(|strategy| strategy.name())
            .map_err(|error| error.to_string());
        assert_eq!(outcome.as_deref().map_err(String::as_str), expected);
    }

    #[test]
    fn a_strategy_names_itself_by_the_settings_that_differ() {
        check("AGoT", Ok("agot"));
        check("agot: max-nodes = 2, max_depth=0,max_layers=3,", Ok("agot:max_depth=0,max_nodes=2"));
        check("cot:temperature=0", Ok("cot:temperature=0"));
    }

    #[test]
    fn a_bad_setting_is_refused_with_its_cure() {
        check(
            "agot:depth=2",
            Err("agot has no setting \"depth\"; it has max_depth, max_layers, max_nodes, tools, temperature"),
        );
        check("agot:max_nodes=0", Err("agot's max_nodes must be a whole number from 1 to 32, not \"0\""));
        check("io:temperature=NaN", Err("io's temperature must be a number from 0 to 2, not \"NaN\""));
        check("agot:2", Err("\"2\" is not a setting; write agot:key=value,key=value"));
        check("agot:max_depth=1,max_depth=2", Err("agot's max_depth is set twice; keep one"));
    }
}
