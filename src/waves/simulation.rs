//! The handle that a script holds: a scheme, its sources and receivers, and its fields.

use std::f64::consts::TAU;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use num_complex::Complex64;

use super::radiation::warn_of_outer_receivers;
use super::records::{self, Station};
use super::rig::{Monitor, Receiver, Rig, Source};
use super::scheme::{Drive, Outline, Scheme, check_memory};
use super::stepper::{Checkpoint, Place, Stepper, step_seconds_on};
use super::summary::{self, hertz};
use super::wavelets::Wavelets;
use crate::array::{self, Array, BinaryOp, DType, Operand, Scalar};
use crate::error::{Result, bail};
use crate::runtime::gpu::Gpu;
use crate::runtime::{Device, Runtime, lock, units};
use crate::traces::{SampleStore, Sampling, Traces};

/// More steps than this in one run come from a time in the wrong unit.
pub const MOST_STEPS: usize = 1_000_000_000;
/// A GPU is waited for, and asked whether the run has diverged, once it has been given so many steps.
const STEPS_BEFORE_A_CHECK: usize = 64;
const SECONDS_WORTH_A_PROGRESS_BAR: f64 = 0.05;

#[derive(Clone)]
pub struct Simulation {
    scheme: Arc<dyn Scheme>,
    run: Arc<Mutex<Run>>,
}

#[derive(Default)]
struct Run {
    rig: Rig,
    /// Made when it is first needed.
    stepper: Option<Stepper>,
    /// Whether the rig has changed since the stepper was wired.
    is_stale: bool,
    /// The time before step 0, once that has been taken.
    start: Option<f64>,
    /// The part of a step by which `run` has gone past the time asked for.
    surplus: f64,
    is_beyond_gpu: bool,
}

/// What `reset` leaves in place.
pub struct Keep {
    pub sources: bool,
    pub receivers: bool,
    pub monitors: bool,
}

/// A simulation as it was after some step, but for its sources.
#[derive(Clone)]
pub struct State(Arc<Saved>);

struct Saved {
    title: String,
    buffers: Vec<usize>,
    dt: f64,
    start: f64,
    fields: Checkpoint,
    receivers: Vec<Arc<Receiver>>,
    monitors: Vec<Monitor>,
    traces: Vec<Vec<f32>>,
}

impl Run {
    fn steps(&self) -> usize {
        self.stepper.as_ref().map_or(0, |stepper| stepper.step)
    }

    fn start(&self) -> f64 {
        self.start.unwrap_or_else(|| self.rig.start())
    }
}

impl Simulation {
    pub fn new(runtime: &Runtime, scheme: impl Scheme) -> Result<Self> {
        let simulation = Self { scheme: Arc::new(scheme), run: Arc::default() };
        check_memory(
            runtime,
            "the simulation",
            simulation.bytes(&[]),
            "use larger cells or a smaller model",
        )?;
        Ok(simulation)
    }

    pub fn scheme(&self) -> &Arc<dyn Scheme> {
        &self.scheme
    }

    pub fn outline(&self) -> &Outline {
        self.scheme.outline()
    }

    pub fn rig(&self) -> Rig {
        lock(&self.run).rig.clone()
    }

    pub fn steps(&self) -> usize {
        lock(&self.run).steps()
    }

    pub fn time(&self) -> f64 {
        let run = lock(&self.run);
        run.start() + run.steps() as f64 * self.outline().dt
    }

    fn bytes(&self, monitors: &[Monitor]) -> f64 {
        let outline = self.outline();
        let sums = monitors
            .iter()
            .map(|monitor| 8 * outline.buffers[outline.components[monitor.component].buffer] as u64);
        (outline.state_bytes() + outline.fixed_bytes + sums.sum::<u64>()) as f64
    }

    pub fn add_point_sources(
        &self,
        runtime: &Runtime,
        component: usize,
        positions: Vec<Vec<f64>>,
        wavelets: Wavelets,
    ) -> Result<()> {
        let source = Source::at_points(runtime, &*self.scheme, component, positions, wavelets)?;
        source.warn_if_silent(runtime);
        self.add_source(runtime, source);
        Ok(())
    }

    pub fn add_source(&self, runtime: &Runtime, source: Source) {
        let source = source.measured();
        summary::warn_if_coarse(runtime, &*self.scheme, source.band);
        let (now, run) = (self.time(), &mut *lock(&self.run));
        if run.start.is_some() && source.wavelets.start < now - 0.5 * self.outline().dt {
            let [start, now] = [source.wavelets.start, now].map(|time| units::rounded(time, 4));
            runtime.warn(format!(
                "the wavelet starts at {start} s, but the simulation is already at {now} s, so what comes before is \
                 lost; call reset() first to start again"
            ));
        }
        run.rig.sources.push(Arc::new(source));
        run.is_stale = true;
    }

    pub fn add_receivers(&self, runtime: &Runtime, component: usize, positions: &[Vec<f64>]) -> Result<()> {
        let receivers = Receiver::at_points(runtime, &*self.scheme, component, positions)?;
        let run = &mut *lock(&self.run);
        check_records(runtime, run.rig.receivers.len() + receivers.len(), run.steps())?;
        run.rig.receivers.extend(receivers);
        run.is_stale = true;
        Ok(())
    }

    pub fn add_monitors(&self, runtime: &Runtime, component: usize, frequencies: &[f64]) -> Result<()> {
        let run = &mut *lock(&self.run);
        if run.steps() > 0 {
            bail!("a monitor must be added before the run"; hint: "call reset() first");
        }
        let (nyquist, mut monitors) = (0.5 / self.outline().dt, run.rig.monitors.clone());
        for &frequency in frequencies {
            if !(frequency > 0.0 && frequency < nyquist) {
                bail!("a monitor's frequency must be above 0 and below {}, not {frequency}", hertz(nyquist));
            }
            if !monitors.contains(&Monitor { component, frequency }) {
                monitors.push(Monitor { component, frequency });
            }
            check_memory(
                runtime,
                "the simulation with its monitors",
                self.bytes(&monitors),
                "monitor fewer frequencies",
            )?;
        }
        (run.rig.monitors, run.stepper) = (monitors, None);
        Ok(())
    }

    /// The steps that it takes to go on for at least so long, counting what earlier runs overshot by.
    pub fn run_for(&self, runtime: &Runtime, name: &str, seconds: f64) -> Result<()> {
        let wanted = exact_steps(self.outline(), seconds)? - lock(&self.run).surplus;
        let steps = whole_steps(wanted);
        self.step(runtime, name, steps)?;
        lock(&self.run).surplus = steps as f64 - wanted;
        Ok(())
    }

    /// `name` is what the profile calls it.
    pub fn step(&self, runtime: &Runtime, name: &str, steps: usize) -> Result<()> {
        if steps > MOST_STEPS {
            bail!("{steps} steps are more than the limit of {MOST_STEPS}");
        }
        let run = &mut *lock(&self.run);
        check_records(runtime, run.rig.receivers.len(), run.steps() + steps)?;
        if steps == 0 {
            return Ok(());
        }
        self.prepare(runtime, run, steps)?;
        (run.start, run.surplus) = (Some(run.start()), 0.0);
        let stepper = run.stepper.as_mut().expect("it was prepared");
        let (gpu, began) = (stepper.place.gpu().cloned(), Instant::now());
        let is_long =
            steps as f64 * stepper.place.step_seconds(self.outline()) > SECONDS_WORTH_A_PROGRESS_BAR;
        let progress = is_long.then(|| runtime.progress("simulating", steps as u64));
        array::profiled(runtime, name, gpu.as_ref(), || {
            stepper.advance(runtime, steps, &|steps| {
                progress.iter().for_each(|progress| progress.advance(steps.len() as u64));
                Ok(())
            })?;
            if stepper.unchecked() >= STEPS_BEFORE_A_CHECK { stepper.check(runtime) } else { Ok(()) }
        })?;
        if gpu.is_none() && runtime.device() == Device::Auto && self.gains_by(runtime, None) {
            runtime.note_work_without_gpu(began.elapsed().as_secs_f64());
        }
        Ok(())
    }

    fn gains_by(&self, runtime: &Runtime, gpu: Option<&Gpu>) -> bool {
        step_seconds_on(gpu, self.outline(), 1)
            < Place::cpu(runtime, self.outline()).step_seconds(self.outline())
    }

    /// Leaves the run with a stepper that is wired to its rig, on the device that suits so many steps.
    fn prepare<'a>(&self, runtime: &Runtime, run: &'a mut Run, steps: usize) -> Result<&'a mut Stepper> {
        let cpu = || Place::cpu(runtime, self.outline());
        let held = run.stepper.as_ref().and_then(|stepper| stepper.place.gpu()).cloned();
        let wanted = match runtime.device() {
            _ if run.is_beyond_gpu => None,
            Device::Cpu => None,
            Device::Gpu | Device::Both => Some(runtime.required_gpu()?),
            Device::Auto if !self.gains_by(runtime, None) => None,
            Device::Auto => {
                let gpu = runtime.gpu_if_worthwhile(steps as f64 * cpu().step_seconds(self.outline()));
                gpu.filter(|gpu| self.gains_by(runtime, Some(gpu)))
            }
        };
        if run.stepper.is_none() || run.is_stale || held.is_some() != wanted.is_some() {
            let on_gpu = |gpu: Arc<Gpu>| {
                let place =
                    || self.scheme.on_gpu(runtime, &gpu).map(|resident| Place::Gpu(gpu.clone(), resident));
                self.settle(runtime, run, true, place)
            };
            let outcome = wanted.map(on_gpu);
            if let Some(Err(error)) = outcome.clone() {
                array::excuse(runtime, "the simulation", error)?;
                run.is_beyond_gpu = true;
            }
            if outcome != Some(Ok(())) {
                self.settle(runtime, run, false, || Ok(cpu()))?;
            }
        }
        Ok(run.stepper.as_mut().expect("it was settled"))
    }

    fn settle(
        &self,
        runtime: &Runtime,
        run: &mut Run,
        on_gpu: bool,
        place: impl FnOnce() -> Result<Place>,
    ) -> Result<()> {
        let (start, rigs) = (run.start(), std::slice::from_ref(&run.rig));
        match &mut run.stepper {
            None => run.stepper = Some(Stepper::new(runtime, &self.scheme, place()?, rigs, start)?),
            Some(stepper) => {
                if stepper.place.gpu().is_some() != on_gpu {
                    stepper.relocate(runtime, place()?)?;
                }
                if run.is_stale {
                    stepper.rewire(runtime, rigs, start)?;
                }
            }
        }
        run.is_stale = false;
        Ok(())
    }

    /// The stepper, on whichever device it is, once its steps are known to be sound.
    fn settled<'a>(&self, runtime: &Runtime, run: &'a mut Run) -> Result<&'a mut Stepper> {
        if run.stepper.is_none() || run.is_stale {
            self.prepare(runtime, run, 0)?;
        }
        let stepper = run.stepper.as_mut().expect("it was prepared");
        stepper.check(runtime)?;
        Ok(stepper)
    }

    pub fn field(&self, runtime: &Runtime, component: usize) -> Result<Array> {
        let run = &mut *lock(&self.run);
        let buffer = self.settled(runtime, run)?.block(self.outline().components[component].buffer);
        self.scheme.present(runtime, component, buffer.to_array(runtime)?)
    }

    pub fn record(&self, runtime: &Runtime) -> Result<Traces> {
        let (run, outline) = (&mut *lock(&self.run), self.outline());
        if run.rig.receivers.is_empty() {
            bail!("the simulation has no receivers"; hint: "call add_receivers before the run");
        }
        if run.steps() == 0 {
            bail!("nothing has been recorded yet"; hint: "call run(seconds) first");
        }
        let (rig, sampling) = (run.rig.clone(), Sampling::time(run.steps(), outline.dt, run.start()));
        warn_of_outer_receivers(runtime, &*self.scheme, &rig)?;
        let mut store = SampleStore::new(runtime, rig.receivers.len(), sampling.count)?;
        for (row, (receiver, after)) in
            rig.receivers.iter().zip(self.settled(runtime, run)?.traces(runtime)?).enumerate()
        {
            let samples = records::on_whole_steps(&outline.components[receiver.component], after);
            store.write(row, &samples.collect::<Vec<_>>())?;
        }
        let source = rig.sources.iter().find_map(|source| source.positions.first());
        let stations = rig.receivers.iter().enumerate().map(|(channel, receiver)| Station {
            shot: 0,
            channel,
            source: records::in_space(source.unwrap_or(&receiver.position)),
            receiver: records::in_space(&receiver.position),
        });
        records::with_headers(Traces::from_store(store, sampling), outline, stations)
    }

    /// The monitor at a frequency, to rounding. Without a component, it is the first that was added.
    pub fn find_monitor(&self, frequency: f64, component: Option<usize>) -> Result<Monitor> {
        let monitors = self.rig().monitors;
        let of_component =
            || monitors.iter().filter(|monitor| component.is_none_or(|wanted| wanted == monitor.component));
        if let Some(found) =
            of_component().find(|monitor| (monitor.frequency - frequency).abs() <= 1e-6 * monitor.frequency)
        {
            return Ok(*found);
        }
        let name = component
            .map(|number| format!(" of {}", self.outline().components[number].name))
            .unwrap_or_default();
        let known: Vec<_> =
            of_component().take(8).map(|monitor| units::rounded(monitor.frequency, 7)).collect();
        let known = if known.is_empty() {
            String::new()
        } else {
            format!("there are some at {} Hz; ", known.join(", "))
        };
        bail!("there is no monitor{name} at {} Hz", units::rounded(frequency, 7); hint: "{known}add_monitor comes before the run")
    }

    /// The integral of a component's whole buffer times `exp(-j w t)`, over that of the first wavelet if `is_per_unit`.
    pub fn spectrum(&self, runtime: &Runtime, monitor: Monitor, is_per_unit: bool) -> Result<Array> {
        let (run, outline) = (&mut *lock(&self.run), self.outline());
        if run.steps() == 0 {
            bail!("the monitor has summed nothing yet"; hint: "call run(seconds) first");
        }
        let unit =
            if is_per_unit { self.source_spectrum(runtime, run, monitor.frequency)? } else { Complex64::ONE };
        let number = run.rig.monitors.iter().position(|known| *known == monitor).expect("it was found");
        let stepper = self.settled(runtime, run)?;
        let part = |part: usize, factor: Complex64| {
            let sums = stepper.block(outline.buffers.len() + 2 * number + part).to_array(runtime)?;
            let factor = Operand::from(Scalar::Complex(factor * outline.dt / unit));
            array::binary(
                runtime,
                BinaryOp::Multiply,
                &sums.astype(runtime, DType::Complex64)?.into(),
                &factor,
            )
        };
        array::binary(
            runtime,
            BinaryOp::Add,
            &part(0, Complex64::ONE)?.into(),
            &part(1, Complex64::I)?.into(),
        )
    }

    /// The spectrum of as much of a source's first wavelet as has been emitted.
    pub fn emitted(&self, source: &Source, frequency: f64) -> Complex64 {
        self.emission(&lock(&self.run), source, frequency).0
    }

    /// That, and the most that it could be at any frequency.
    fn emission(&self, run: &Run, source: &Source, frequency: f64) -> (Complex64, f64) {
        let (dt, shift) = (self.outline().dt, source.plane_wave.map_or(0.0, |wave| wave.shift));
        let first = run.start() + if source.drive == Drive::Now { 0.0 } else { 0.5 * dt };
        let emitting = ((source.wavelets.end() + 8.0 * source.wavelets.interval - first) / dt) as usize;
        let (mut sum, mut size) = (Complex64::ZERO, 0.0);
        for time in (0..run.steps().min(emitting.saturating_add(1))).map(|step| first + step as f64 * dt) {
            let mut value = [0.0];
            source.wavelets.add(time, 1.0, &mut value);
            sum += Complex64::from_polar(dt * f64::from(value[0]), -TAU * frequency * (time - shift));
            size += dt * f64::from(value[0].abs());
        }
        (sum, size)
    }

    fn source_spectrum(&self, runtime: &Runtime, run: &Run, frequency: f64) -> Result<Complex64> {
        let Some(source) = run.rig.sources.first() else { bail!("the simulation has no source") };
        let (sum, size) = self.emission(run, source, frequency);
        if sum.norm() <= 1e-6 * size {
            bail!("the first source has emitted nothing at {}", hertz(frequency); hint: "monitor a frequency within its band");
        }
        if sum.norm() <= 1e-3 * size {
            runtime.warn(format!(
                "the first source emits very little at {}, so the result is mostly noise",
                hertz(frequency)
            ));
        }
        Ok(sum)
    }

    pub fn reset(&self, runtime: &Runtime, keep: &Keep) -> Result<()> {
        let run = &mut *lock(&self.run);
        if !keep.monitors && !run.rig.monitors.is_empty() {
            (run.rig.monitors, run.stepper) = (Vec::new(), None);
        }
        run.stepper.iter_mut().try_for_each(|stepper| stepper.rewind(runtime))?;
        run.rig.sources.retain(|_| keep.sources);
        run.rig.receivers.retain(|_| keep.receivers);
        (run.start, run.surplus, run.is_stale) = (None, 0.0, true);
        Ok(())
    }

    pub fn state(&self, runtime: &Runtime) -> Result<State> {
        let (run, outline) = (&mut *lock(&self.run), self.outline());
        let (start, Rig { receivers, monitors, .. }) = (run.start(), run.rig.clone());
        let stepper = self.settled(runtime, run)?;
        let (traces, fields) = (stepper.traces(runtime)?.to_vec(), stepper.save(runtime)?);
        let (title, buffers, dt) = (outline.title.clone(), outline.buffers.clone(), outline.dt);
        Ok(State(Arc::new(Saved { title, buffers, dt, start, fields, receivers, monitors, traces })))
    }

    /// Receivers that the state did not have keep their places, with records of zeros so far.
    pub fn restore(&self, runtime: &Runtime, State(saved): &State) -> Result<()> {
        let (run, outline) = (&mut *lock(&self.run), self.outline());
        if (&saved.title, &saved.buffers, saved.dt) != (&outline.title, &outline.buffers, outline.dt) {
            bail!("the state is of a simulation with another grid, method or step");
        }
        if saved.monitors != run.rig.monitors {
            bail!("the state is of a simulation with other monitors"; hint: "add the monitors before saving a state");
        }
        run.stepper.iter_mut().try_for_each(|stepper| stepper.rewind(runtime))?;
        let start = (saved.fields.step > 0).then_some(saved.start);
        run.is_stale |= run.start != start;
        (run.start, run.surplus) = (start, 0.0);
        let receivers = run.rig.receivers.clone();
        let stepper = self.settled(runtime, run)?;
        stepper.restore(runtime, &saved.fields)?;
        let before = saved.receivers.iter().zip(&saved.traces);
        for ((receiver, trace), (old, samples)) in receivers.iter().zip(stepper.traces(runtime)?).zip(before)
        {
            if (receiver.component, &receiver.position) == (old.component, &old.position) {
                trace.clone_from(samples);
            }
        }
        Ok(())
    }
}

/// The steps in so many seconds, with their fraction.
pub fn exact_steps(outline: &Outline, seconds: f64) -> Result<f64> {
    if !(seconds.is_finite() && seconds >= 0.0) {
        bail!("the time must be a number of seconds that is not negative, not {seconds}");
    }
    let steps = seconds / outline.dt;
    if steps > MOST_STEPS as f64 {
        bail!("{} s is {} steps of {} s, more than the limit of {MOST_STEPS}",
            units::rounded(seconds, 4), units::rounded(steps, 3), units::rounded(outline.dt, 4);
            hint: "times are in seconds: 5 ns is 5e-9");
    }
    Ok(steps)
}

/// Rounded up, unless only rounding has left it past a whole number.
pub fn whole_steps(steps: f64) -> usize {
    (steps - 1e-4).ceil() as usize
}

pub fn check_records(runtime: &Runtime, receivers: usize, steps: usize) -> Result<()> {
    let bytes = 4.0 * receivers as f64 * steps as f64;
    if bytes <= runtime.memory() as f64 {
        return Ok(());
    }
    let what = format!("recording {steps} steps at {}", units::counted(receivers, "receiver"));
    check_memory(runtime, &what, bytes, "record for less time")
}

impl fmt::Display for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (time, run) = (units::rounded(self.time(), 6), lock(&self.run));
        let device = run
            .stepper
            .as_ref()
            .filter(|stepper| stepper.step > 0)
            .map(|stepper| format!(" on {}", stepper.place.gpu().map_or("the CPU", |gpu| &gpu.name)));
        let progress =
            format!("{time} s, after {}{}", units::counted(run.steps(), "step"), device.unwrap_or_default());
        f.write_str(&summary::summary(&*self.scheme, &run.rig, self.bytes(&run.rig.monitors), &progress))
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the state of a simulation after {}", units::counted(self.0.fields.step, "step"))
    }
}
