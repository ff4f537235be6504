//! Taking a simulation back: to its start, or to a state that was saved.

use std::fmt;
use std::sync::Arc;

use super::Simulation;
use crate::error::{Result, bail};
use crate::runtime::{Runtime, lock, units};
use crate::waves::rig::{Monitor, Receiver, Rig};
use crate::waves::stepper::Checkpoint;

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

impl Simulation {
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

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the state of a simulation after {}", units::counted(self.0.fields.step, "step"))
    }
}
