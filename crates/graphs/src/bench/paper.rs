//! The authors' distribution: edges drawn evenly, over a random tree where the task wants a connected graph.

use super::draft::GraphDraft;
use super::rng::SeededRng;
use super::{Instance, InstanceGenerator, Setting};

pub(super) fn draw(maker: &mut InstanceGenerator) -> Option<Instance> {
    let order = maker.rng.within(maker.sizes.clone())?;
    let size = maker.rng.within(maker.setting.edge_counts(order))?;
    let draft = draft(maker.setting, order, size, &mut maker.rng)?;
    maker.finish(draft.as_built())
}

pub(super) fn draft(setting: Setting, order: usize, size: usize, rng: &mut SeededRng) -> Option<GraphDraft> {
    match setting.is_connected() {
        true => GraphDraft::connected(order, size, rng, |_, _| true),
        false => GraphDraft::new(order).fill(size, rng, |_, _| true),
    }
}
