//! The two things that hold weights: projections and norms. `d_x` is the loss's gradient with respect to `x`.

use candle_core::{Result, Tensor};
use thoughtloom_local::{LoraUpdate, Projection};

use super::updates::Updates;

/// `y = x Wᵀ + scale · x Aᵀ Bᵀ`, with a row of `x` for each token.
#[derive(Debug)]
pub(super) struct Linear {
    pub place: (usize, Projection),
    pub weight: Tensor,
    pub update: Option<LowRank>,
}

#[derive(Debug)]
pub(super) struct LowRank {
    a: Tensor,
    b: Tensor,
    scale: f64,
}

impl LowRank {
    fn narrowed(&self, x: &Tensor) -> Result<Tensor> {
        x.matmul(&self.a.t()?)? * self.scale
    }
}

impl Linear {
    pub fn set(&mut self, LoraUpdate { a, b }: &LoraUpdate, rank: usize, scale: f64) -> Result<()> {
        let device = self.weight.device();
        let a = Tensor::from_slice(a, (rank, ()), device)?;
        let b = Tensor::from_slice(b, ((), rank), device)?;
        self.update = Some(LowRank { a, b, scale });
        Ok(())
    }

    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        let frozen = x.matmul(&self.weight.t()?)?;
        let Some(update) = &self.update else { return Ok(frozen) };
        frozen + update.narrowed(x)?.matmul(&update.b.t()?)?
    }

    /// Gives `d_x`, and adds `d_A` and `d_B` to `gradient`.
    pub fn backward(&self, x: &Tensor, d_y: &Tensor, gradient: &mut Updates) -> Result<Tensor> {
        let frozen = d_y.matmul(&self.weight)?;
        let Some(update) = &self.update else { return Ok(frozen) };
        let zeros = || LoraUpdate { a: vec![0.0; update.a.elem_count()], b: vec![0.0; update.b.elem_count()] };
        let sums = gradient.entry(self.place).or_insert_with(zeros);
        let d_narrowed = (d_y.matmul(&update.b)? * update.scale)?;
        for (sum, more) in
            [(&mut sums.a, d_narrowed.t()?.matmul(x)?), (&mut sums.b, d_y.t()?.matmul(&update.narrowed(x)?)?)]
        {
            for (sum, more) in sum.iter_mut().zip(more.flatten_all()?.to_vec1::<f32>()?) {
                *sum += more;
            }
        }
        frozen + d_narrowed.matmul(&update.a)?
    }
}

/// Divides each row by its root mean square, and then weighs its columns.
#[derive(Debug)]
pub(super) struct Norm {
    pub weight: Tensor,
    pub epsilon: f32,
}

impl Norm {
    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        candle_nn::ops::rms_norm(x, &self.weight, self.epsilon)
    }

    pub fn backward(&self, x: &Tensor, d_y: &Tensor) -> Result<Tensor> {
        let mean_square = (x.sqr()?.mean_keepdim(1)? + f64::from(self.epsilon))?;
        let d_unit = d_y.broadcast_mul(&self.weight)?;
        // Lengthening a row changes nothing, so the part of the gradient along it goes.
        let along = ((&d_unit * x)?.mean_keepdim(1)? / &mean_square)?;
        (d_unit - x.broadcast_mul(&along)?)?.broadcast_mul(&mean_square.sqrt()?.recip()?)
    }
}
