//! The authors' distribution: edges drawn evenly, over a random tree where the task wants a connected graph.

use super::Setting;
use super::draft::GraphDraft;
use super::generator::{Instance, InstanceGenerator};
use super::rng::SeededRng;

pub(super) fn draw(generator: &mut InstanceGenerator) -> Option<Instance> {
    let order = generator.rng.within(generator.sizes.clone())?;
    let size = generator.rng.within(generator.setting.edge_counts(order))?;
    let draft = draft(generator.setting, order, size, &mut generator.rng)?;
    generator.finish(draft.as_built())
}

pub(super) fn draft(setting: Setting, order: usize, size: usize, rng: &mut SeededRng) -> Option<GraphDraft> {
    if setting.is_connected() {
        GraphDraft::connected(order, size, rng, |_, _| true)
    } else {
        GraphDraft::new(order).fill(size, rng, |_, _| true)
    }
}
