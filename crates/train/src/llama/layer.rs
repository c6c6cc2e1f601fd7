//! One layer's weights.

use thoughtloom_local::Projection;

use super::linear::{Linear, Norm};

#[derive(Debug)]
pub(super) struct Layer {
    pub attention_norm: Norm,
    pub feed_forward_norm: Norm,
    /// In the order of [`Projection::ALL`].
    pub projections: Vec<Linear>,
}

impl std::ops::Index<Projection> for Layer {
    type Output = Linear;

    fn index(&self, projection: Projection) -> &Linear {
        &self.projections[projection as usize]
    }
}
