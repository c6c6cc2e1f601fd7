//! The authors' distribution: edges drawn evenly, over a random tree where the task wants a connected graph.

use super::dice::Dice;
use super::sketch::Sketch;
use super::{Instance, Maker, Setting};

pub(super) fn draw(maker: &mut Maker) -> Option<Instance> {
    let order = maker.dice.within(maker.sizes.clone())?;
    let size = maker.dice.within(maker.setting.edge_counts(order))?;
    let sketch = sketch(maker.setting, order, size, &mut maker.dice)?;
    maker.finish(sketch.as_built())
}

pub(super) fn sketch(setting: Setting, order: usize, size: usize, dice: &mut Dice) -> Option<Sketch> {
    match setting.is_connected() {
        true => Sketch::connected(order, size, dice, |_, _| true),
        false => Sketch::new(order).fill(size, dice, |_, _| true),
    }
}
