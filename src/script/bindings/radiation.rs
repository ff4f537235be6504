//! Plane waves and far fields.

use std::f64::consts::TAU;

use rhai::Dynamic;

use super::simulations::{simulation, wavelets};
use crate::array::{self, BinaryOp, Operand, UnaryOp};
use crate::error::{Error, Result, bail};
use crate::script::arguments::{Argument, from_array};
use crate::script::catalogue::{Call, Function, Topic};
use crate::waves::Simulation;
use crate::waves::radiation::{add_plane_wave, far_field};

pub const TOPIC: Topic = Topic {
    title: "Radiation",
    properties: &[],
    functions: &[
        Function {
            signature: "add_plane_wave(sim, wavelet)",
            doc: "Lights a 2-D Maxwell simulation with a plane wave, and returns the simulation. The wavelet is the \
                  incident `ez` or `hz` at [0, 0]. Fields are then the sum of the incident and the scattered. \
                  See [radiation](radiation.md).",
            options: &[["angle", "0", "the direction of travel, in degrees anticlockwise from +x"]],
            example: r#"let sim = maxwell(ones([30, 30]), #{ spacing: 0.005 });
                sim.add_plane_wave(ricker(2e9), #{ angle: 90 }).add_receivers([0.075, 0.09]).run(1.5e-9);
                let ez = sim.record();
                assert(abs(times(ez)[argmax(ez)] - 0.09 / 3e8) < sim.dt && abs(max(ez) - 1) < 0.02);"#,
            body: |call| {
                let (runtime, sim) = (call.runtime, simulation(call.next())?);
                let angle = call.options.get("angle", Argument::number)?.unwrap_or(0.0);
                add_plane_wave(runtime, &sim, wavelets(runtime, &sim, call.next())?, angle)?;
                Ok(Dynamic::from(sim))
            },
            ..Function::PLAIN
        },
        Function {
            signature: "far_field(sim, frequency)",
            doc: "The complex pattern F of a 2-D Maxwell simulation at a monitor's frequency, by degrees anticlockwise \
                  from +x. Far from [0, 0], the radiated or scattered `ez` or `hz` is `F exp(-jkr) / sqrt(r)` times the \
                  spectrum of the first source's wavelet. Run until the waves have left.",
            options: &[["step", "1", "degrees between two angles"]],
            example: r#"let sim = maxwell(ones([30, 30]), #{ spacing: 0.005 });
                sim.add_source([0.075, 0.075], ricker(2e9)).add_monitor(2e9).run(3e-9);
                // A line current of 1 A gives 377 sqrt(k / (8 pi)), where k is 41.9.
                assert_close(abs(sim.far_field(2e9)), full([360], 486.5), 0.02);"#,
            body: |call| {
                let (sim, frequency) = (simulation(call.next())?, call.next().number()?);
                let step = call.options.get("step", Argument::number)?.unwrap_or(1.0);
                call.runtime
                    .timed("far_field", || far_field(call.runtime, &sim, frequency, step))
                    .map(from_array)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "scattering_width(value, [frequency])",
            doc: "The 2-D radar cross-section by angle, `2 pi |F|^2`, in metres. The value is a far field F, or a \
                  simulation whose first source is a plane wave, with a monitor's frequency.",
            options: &[["step", "1", "degrees between two angles, for a simulation"]],
            example: r#"assert_close(scattering_width([1, 0.5]), [2 * PI(), PI() / 2]);
                let air = model([30, 30], 0.005, 1);
                let sim = maxwell(air, #{ pec: (air == 0).paint_box([0.05, 0.05], [0.1, 0.1], true) });
                let width = sim.add_plane_wave(ricker(2e9)).add_monitor(2e9).run(4e-9).scattering_width(2e9);
                assert(argmax(width) == 0);"#,
            body: scattering_width,
            ..Function::PLAIN
        },
    ],
};

fn scattering_width(call: &mut Call) -> Result<Dynamic> {
    let (runtime, value) = (call.runtime, call.next());
    let step = call.options.get("step", Argument::number)?;
    let pattern = match call.optional() {
        None if step.is_some() => return Err(Error::usage("`step` is for a simulation and a frequency")),
        None if !value.value.is::<Simulation>() => value.array(runtime)?,
        None => return Err(Error::usage("a simulation needs a frequency too")),
        Some(frequency) => {
            let sim = simulation(value)?;
            if sim.rig().sources.first().is_none_or(|source| source.plane_wave.is_none()) {
                bail!("the simulation's first source is not a plane wave";
                    hint: "call add_plane_wave first; for a source's pattern, use directivity");
            }
            far_field(runtime, &sim, frequency.number()?, step.unwrap_or(1.0))?
        }
    };
    let size = Operand::from(array::unary(runtime, UnaryOp::Abs, &pattern)?);
    let power = array::binary(runtime, BinaryOp::Multiply, &size, &size)?;
    array::binary(runtime, BinaryOp::Multiply, &power.into(), &TAU.into()).map(from_array)
}
