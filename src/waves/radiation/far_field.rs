//! The pattern `F` of a field that is `F exp(-j k r) / sqrt(r)` far from the origin.
//!
//! ```text
//! F = exp(-j pi / 4) / sqrt(8 pi k) * sum over links of stiffness (u_outside e_inside - u_inside e_outside)
//! ```
//!
//! where `e = exp(j k r.x)` for the direction `r`. This is Green's contour integral in the scheme's own terms, so
//! a wave that only passes through the ring adds nothing to it.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_4, PI, TAU};

use num_complex::{Complex32, Complex64};
use rayon::prelude::*;

use super::Ring;
use crate::array::{Array, Axis, elements};
use crate::error::{Result, bail};
use crate::runtime::{Runtime, units};
use crate::waves::Simulation;
use crate::waves::mesh::{Point, distance};
use crate::waves::rig::Monitor;
use crate::waves::scheme::shown;

/// A field that is left over changes a monitor's sums by about itself over `omega`. This part of them earns a warning.
const UNFINISHED: f64 = 0.01;

/// At every `step` degrees from 0, over the spectrum of the first source's wavelet.
pub fn far_field(runtime: &Runtime, sim: &Simulation, frequency: f64, step: f64) -> Result<Array> {
    let count = (360.0 / step).round();
    if !(0.001..=180.0).contains(&step) || (count * step - 360.0).abs() > 1e-6 {
        bail!("`step` must divide 360 degrees into 2 to 360,000 parts, and {step} does not");
    }
    let ring = sim.scheme().ring()?;
    let monitor = sim.find_monitor(frequency, Some(0))?;
    let (frequency, dt, centre) = (monitor.frequency, sim.outline().dt, ring.centre());
    let currents = currents(runtime, sim, &ring, monitor)?;

    let wavenumber = TAU * frequency / ring.speed;
    let scale = Complex64::cis(-FRAC_PI_4) / (8.0 * PI * wavenumber).sqrt();
    let directions = (0..count as usize).map(|number| (number as f64 * step).to_radians().sin_cos());
    let fronts: Vec<_> = directions.map(|(y, x)| ring.front(centre, [x, y], frequency, dt)).collect();
    let pattern = fronts.par_iter().map(|front| {
        runtime.check_interrupt()?;
        let terms = currents
            .iter()
            .map(|(at, current)| current * Complex64::cis(TAU * frequency * front.arrival(*at)));
        let Complex64 { re, im } = scale * terms.sum::<Complex64>();
        Ok(Complex32::new(re as f32, im as f32))
    });
    let pattern: Vec<Complex32> = runtime.parallel(|| pattern.collect())?;

    let radius = currents.iter().map(|(at, _)| distance(*at, centre)).fold(0.0, f64::max);
    if count >= 360.0 && count < 2.0 * wavenumber * radius {
        runtime.warn(format!(
            "a model so many wavelengths across may have lobes that fall between the angles: give a `step` of {} or less",
            units::rounded(90.0 / (wavenumber * radius), 1)
        ));
    }
    Array::from_vec(pattern).with_axes(vec![Axis::new("angle", "deg", 0.0, step)])
}

/// The points on the ring, and the strengths with which they radiate the field outside it.
fn currents(
    runtime: &Runtime,
    sim: &Simulation,
    ring: &Ring,
    monitor: Monitor,
) -> Result<Vec<(Point, Complex64)>> {
    let (rig, omega) = (sim.rig(), TAU * monitor.frequency);
    if let Some(position) =
        rig.sources.iter().flat_map(|source| &source.positions).find(|at| !(ring.encloses)(at))
    {
        bail!("the source at {} is too near the PML to be inside the contour of the far field", shown(position);
            hint: "leave two elements or cells between them");
    }
    let spectrum = sim.spectrum(runtime, monitor, true)?.host::<Complex32>(runtime)?;
    let unit = sim.emitted(&rig.sources[0], monitor.frequency);
    let waves = rig
        .sources
        .iter()
        .filter_map(|source| Some((source.plane_wave?, sim.emitted(source, monitor.frequency) / unit)));
    let waves: Vec<_> = waves.collect();

    let stored = |index: usize| {
        Complex64::new(elements(&spectrum)[index].re.into(), elements(&spectrum)[index].im.into())
    };
    let (mut currents, mut largest) = (BTreeMap::new(), 0.0_f64);
    for link in &ring.links {
        let incident: Complex64 =
            waves.iter().map(|(wave, size)| size * wave.phasor(link.outside.position, omega)).sum();
        let (inside, outside) = (stored(link.inside.index), stored(link.outside.index) + incident);
        largest = largest.max(inside.norm());
        for (site, value) in [(link.inside, outside), (link.outside, -inside)] {
            currents.entry(site.index).or_insert((site.position, Complex64::ZERO)).1 +=
                link.stiffness * value;
        }
    }
    let field = sim.field(runtime, 0)?.host::<f32>(runtime)?;
    let left = f64::from(field.iter().fold(0.0, |most, value| value.abs().max(most)));
    if left / omega > UNFINISHED * largest * unit.norm() {
        runtime.warn(format!(
            "the fields have not died away by {} s, so the far field is not yet right: run for longer",
            units::rounded(sim.time(), 3)
        ));
    }
    Ok(currents.into_values().collect())
}
