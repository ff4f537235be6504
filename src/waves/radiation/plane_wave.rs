//! An incident plane wave, fed in along the ring: inside it the field is the total, and outside what was scattered.

use num_complex::Complex64;

use super::{Front, dot};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::waves::mesh::Point;
use crate::waves::rig::{Feed, Rig, Source};
use crate::waves::scheme::{Drive, Scheme, Tap, shown};
use crate::waves::{Simulation, Wavelets};

#[derive(Clone, Copy)]
pub struct PlaneWave {
    front: Front,
    /// How much later its source's wavelets are than the one that the user gave.
    pub shift: f64,
}

impl PlaneWave {
    /// Its value at a point, over the wavelet's spectrum.
    pub(super) fn phasor(&self, point: Point, omega: f64) -> Complex64 {
        Complex64::cis(-omega * self.front.arrival(point))
    }
}

/// The wavelet is the field at the origin, and the wave travels towards `degrees` anticlockwise from +x.
pub fn add_plane_wave(
    runtime: &Runtime,
    sim: &Simulation,
    mut wavelets: Wavelets,
    degrees: f64,
) -> Result<()> {
    if wavelets.rows() != 1 {
        bail!("a plane wave takes one wavelet, not {}", wavelets.rows());
    }
    if !degrees.is_finite() {
        bail!("`angle` must be a number of degrees, not {degrees}");
    }
    let (ring, dt) = (sim.scheme().ring()?, sim.outline().dt);
    let direction = [degrees.to_radians().cos(), degrees.to_radians().sin()];
    let front = ring.front(ring.centre(), direction, wavelets.band().map_or(0.0, |band| band.peak), dt);
    // A feed can only lag, and the first of the four lags around a delay is one step less.
    let arrivals = ring.inlets.iter().map(|inlet| front.arrival(inlet.sampled_at));
    let shift = arrivals.fold(f64::MAX, f64::min) - 2.0 * dt;
    wavelets.start += shift;

    let mut feeds = Vec::new();
    for inlet in &ring.inlets {
        let [constant, x, y] = inlet.weights;
        let weight = constant + dot([x, y], direction);
        let steps =
            (front.arrival(inlet.sampled_at) - shift) / dt - if inlet.is_half_step_on { 0.5 } else { 0.0 };
        for (lag, share) in (steps as usize - 1..).zip(cubic(steps.fract())) {
            let tap = Tap { index: inlet.index, weight: weight * share };
            feeds.push(Feed { component: inlet.component, tap, row: 0, lag });
        }
    }
    let plane_wave = Some(PlaneWave { front, shift });
    sim.add_source(
        runtime,
        Source { wavelets, band: None, drive: Drive::Now, positions: Vec::new(), feeds, plane_wave },
    );
    Ok(())
}

/// A receiver on the ring, or outside it, misses some or all of a plane wave.
pub fn warn_of_outer_receivers(runtime: &Runtime, scheme: &dyn Scheme, rig: &Rig) -> Result<()> {
    if rig.sources.iter().all(|source| source.plane_wave.is_none()) {
        return Ok(());
    }
    let ring = scheme.ring()?;
    if let Some(outer) = rig.receivers.iter().find(|receiver| !(ring.encloses)(&receiver.position)) {
        runtime.warn(format!(
            "the receiver at {} is too near the PML to hear the plane wave: leave two elements or cells between them",
            shown(&outer.position)
        ));
    }
    Ok(())
}

/// The weights of samples -1, 0, 1 and 2 for a value at `x`.
fn cubic(x: f64) -> [f64; 4] {
    let [a, b, c, d] = [x + 1.0, x, x - 1.0, x - 2.0];
    [-b * c * d / 6.0, a * c * d / 2.0, -a * b * d / 2.0, a * b * c / 6.0]
}
