//! Acoustic simulations.

use rhai::Dynamic;

use crate::array::{Array, Axis};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::script::arguments::Argument;
use crate::script::catalogue::{Call, Function, Topic};
use crate::traces::Traces;
use crate::waves::Simulation;
use crate::waves::fdtd::{Acoustic, AcousticOptions, metres_in};

/// A function's own options, and then those of `acoustic`.
macro_rules! with_acoustic {
    ($($own:expr,)*) => {
        &[
            $($own,)*
            ["spacing", "from the model's axes", "between samples: one length, or one for each axis"],
            ["order", "8", "of the differences in space: 2, 4, 6 or 8"],
            ["pml", "20, or 10 in 3-D", "absorbing cells added on every side; 0 leaves reflecting walls"],
            ["free_surface", "false", "holds the pressure at zero on the model's first depth sample"],
            ["density", "uniform", "an array like the model"],
            ["dt", "stable and accurate", "the time step, s"],
        ]
    };
}
pub(super) use with_acoustic;

pub const TOPIC: Topic = Topic {
    title: "Acoustic waves",
    properties: &[],
    functions: &[Function {
        signature: "acoustic(velocity)",
        doc: "A simulation of pressure waves in a model `[x, z]` or `[x, y, z]`, whose last axis is depth. It solves \
              `p_tt / v^2 - lap p = s(t) delta(x)`. Its samples are points, so paint its [model](models.md) with \
              `samples: \"points\"`, or the shapes lie half a cell early.",
        options: with_acoustic![],
        example: r#"let sim = acoustic(full([31, 21, 21], 2000), #{ spacing: 10, pml: 8 });
                let t = sim.add_source([50, 100, 100], ricker(20)).add_receivers([250, 100, 100]).run(0.2).record();
                assert_close(max(t), 1 / (4 * PI() * 200), 0.01);"#,
        body: |call| {
            let velocity = call.next();
            simulation_of(call, velocity).map(Dynamic::from)
        },
        ..Function::PLAIN
    }],
};

pub fn simulation_of(call: &mut Call, model: Argument) -> Result<Simulation> {
    let (runtime, given) = (call.runtime, &mut call.options);
    let options = AcousticOptions {
        spacing: given.get("spacing", |steps| steps.each(Argument::number))?,
        order: given.get("order", Argument::count)?,
        pml: given.get("pml", Argument::count)?,
        density: given.get("density", |density| density.array(runtime))?,
        has_free_surface: given.get("free_surface", Argument::switch)?.unwrap_or(false),
        dt: given.get("dt", Argument::number)?,
    };
    let is_in_time = model.get::<Traces>().is_some_and(|traces| traces.sampling().unit == "s");
    // SEG-Y has no standard way to say depth, so the models that it holds read as time.
    let is_taken_as_depth = is_in_time && options.spacing.is_some();
    if is_taken_as_depth && runtime.is_news("a model of traces in time") {
        runtime
            .warn("the model's traces say that they are in time, and are taken to be in depth, at `spacing`");
    }
    let velocity = model_of(runtime, model, options.spacing.as_deref(), is_taken_as_depth)?;
    Simulation::new(runtime, Acoustic::new(runtime, &velocity, &options)?)
}

/// A simulation's model. One that is traces lies along x where their `cdpx` says, if they go along x in even steps.
pub fn model_of(
    runtime: &Runtime,
    model: Argument,
    spacing: Option<&[f64]>,
    drops_times: bool,
) -> Result<Array> {
    let Some(traces) = model.get::<Traces>() else { return model.array(runtime) };
    let (samples, places) = (traces.data(runtime)?, traces.values(runtime, "cdpx")?);
    let depth = if drops_times { Axis::default() } else { traces.sampling().axis() };
    let unit = if depth.unit.is_empty() { traces.length_unit() } else { &depth.unit };
    let scale =
        metres_in(traces.length_unit()).zip(metres_in(unit)).map_or(1.0, |(own, wanted)| own / wanted);
    let mut across = Axis::default();
    if let [first, .., last] = places[..] {
        let step = spacing.and_then(|steps| steps.first().copied());
        let even = Axis::new(
            "x",
            unit,
            scale * first,
            step.unwrap_or(scale * (last - first) / (places.len() - 1) as f64),
        );
        // Headers are often rounded to whole metres.
        let is_near =
            |(k, place): (usize, &f64)| (scale * place - even.coordinate(k)).abs() < 0.2 * even.step;
        let [south, north] = span(traces.values(runtime, "cdpy")?);
        if places.iter().enumerate().all(is_near) && north - south <= 0.01 * (last - first) {
            across = even;
        } else if first != 0.0 && step.is_some() && runtime.is_news("a model of uneven traces") {
            runtime.warn(
                "the model's `cdpx` and `cdpy` do not go along x in steps of `spacing`, so its x starts at 0",
            );
        }
    }
    samples.with_axes(vec![across, depth])
}
