//! One queue of pieces of work, prepared ahead on the CPU and drawn by every device.

mod balance;
pub mod race;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::prelude::*;

use super::{Progress, Runtime, lock};
use crate::error::{Error, Result};
use balance::Balance;

/// A device's way of doing some pieces.
pub type Worker<'a, P> = Box<dyn FnMut(&[P]) -> Result<()> + Send + 'a>;

pub struct Job<'a, P> {
    pub pieces: usize,
    /// Each piece's size, in a unit that is proportional to its time in every job of the queue.
    pub work: f64,
    /// What the whole job adds to the queue's progress.
    pub steps: u64,
    /// The most pieces to hold prepared.
    pub ahead: usize,
    pub prepare: &'a (dyn Fn(usize) -> Result<P> + Sync),
}

/// Runs jobs one after another on the same devices, remembering how fast each is.
pub struct Queue<'a> {
    runtime: &'a Runtime,
    progress: Progress,
    balance: Balance,
    work_done: Vec<f64>,
}

struct State<'a, P> {
    ready: VecDeque<P>,
    /// Pieces that no device has taken, prepared or not.
    left: usize,
    failure: Option<Error>,
    balance: &'a mut Balance,
}

struct Running<'a, P> {
    runtime: &'a Runtime,
    progress: &'a Progress,
    job: Job<'a, P>,
    start: Instant,
    state: Mutex<State<'a, P>>,
    changed: Condvar,
}

impl<'a> Queue<'a> {
    /// `on_cores` says of each device whether it runs on the CPU's cores.
    pub fn new(runtime: &'a Runtime, progress: Progress, on_cores: &[bool]) -> Self {
        Self {
            runtime,
            progress,
            balance: Balance::new(on_cores.iter().copied()),
            work_done: vec![0.0; on_cores.len()],
        }
    }

    /// Each device's fraction of the work done so far.
    pub fn shares(&self) -> Vec<f64> {
        let total = self.work_done.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        self.work_done.iter().map(|&work| work / total).collect()
    }

    /// Has each piece done once, by any of `workers`, which are in the devices' order.
    pub fn run<P: Send>(&mut self, job: Job<'_, P>, workers: Vec<Worker<'_, P>>) -> Result<()> {
        if job.pieces == 0 {
            self.progress.advance(job.steps);
            return Ok(());
        }
        self.balance.restart();
        let state =
            State { ready: VecDeque::new(), left: job.pieces, failure: None, balance: &mut self.balance };
        let running = &Running {
            runtime: self.runtime,
            progress: &self.progress,
            job,
            start: Instant::now(),
            state: Mutex::new(state),
            changed: Condvar::new(),
        };
        std::thread::scope(|scope| {
            for (device, (worker, done)) in workers.into_iter().zip(&mut self.work_done).enumerate() {
                scope.spawn(move || running.stop_all_on_failure(|| running.draw(device, worker, done)));
            }
            running.stop_all_on_failure(|| running.prepare());
        });
        lock(&running.state).failure.take().map_or(Ok(()), Err)
    }
}

impl<'a, P: Send> Running<'a, P> {
    fn stop_all_on_failure(&self, work: impl FnOnce() -> Result<()>) {
        // Without this, a panic in one thread would leave the others waiting for ever.
        let outcome =
            catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::new("internal error")));
        if let Err(error) = outcome {
            lock(&self.state).failure.get_or_insert(error);
        }
        self.changed.notify_all();
    }

    /// The state once `wanted` holds, or None when the job has failed.
    fn wait_until(&self, wanted: impl Fn(&State<P>) -> bool) -> Option<MutexGuard<'_, State<'a, P>>> {
        let state =
            self.changed.wait_while(lock(&self.state), |state| state.failure.is_none() && !wanted(state));
        Some(state.unwrap_or_else(PoisonError::into_inner)).filter(|state| state.failure.is_none())
    }

    fn prepare(&self) -> Result<()> {
        let round = (16 * self.runtime.threads()).min(self.job.ahead / 2).max(1);
        for first in (0..self.job.pieces).step_by(round) {
            if self
                .wait_until(|state| state.ready.is_empty() || state.ready.len() + round <= self.job.ahead)
                .is_none()
            {
                break;
            }
            let prepare = |piece| self.runtime.check_interrupt().and_then(|()| (self.job.prepare)(piece));
            let pieces = first..self.job.pieces.min(first + round);
            let prepared: Vec<P> = self.runtime.parallel(|| pieces.into_par_iter().map(prepare).collect())?;
            lock(&self.state).ready.extend(prepared);
            self.changed.notify_all();
        }
        Ok(())
    }

    fn draw(&self, device: usize, mut worker: Worker<'_, P>, done: &mut f64) -> Result<()> {
        let may_take = |state: &State<P>| {
            let enough = if state.balance.yields_to_preparation(device) { self.job.ahead / 2 } else { 1 };
            state.ready.len() >= enough.max(1).min(state.left)
        };
        while let Some(mut state) = self.wait_until(may_take).filter(|state| state.left > 0) {
            let (now, left, ready) = (self.start.elapsed(), state.left, state.ready.len());
            let count = state.balance.take(device, now.as_secs_f64(), self.job.work, left, ready);
            if count == 0 {
                // The others' speeds are estimates, so ask again when they have changed.
                drop(self.changed.wait(state));
                continue;
            }
            state.left -= count;
            let pieces: Vec<P> = state.ready.drain(..count).collect();
            drop(state);
            self.changed.notify_all();

            self.runtime.check_interrupt()?;
            worker(&pieces)?;
            let (work, took) = (count as f64 * self.job.work, self.start.elapsed() - now);
            lock(&self.state).balance.finished(device, work, took.as_secs_f64());
            *done += work;
            let steps =
                |pieces: usize| (self.job.steps as f64 * pieces as f64 / self.job.pieces as f64) as u64;
            self.progress.advance(steps(left) - steps(left - count));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{ErrorKind, bail};

    fn run(
        runtime: &Runtime,
        ahead: usize,
        prepare: &(dyn Fn(usize) -> Result<usize> + Sync),
        workers: Vec<Worker<usize>>,
    ) -> Result<Vec<f64>> {
        let mut queue =
            Queue::new(runtime, runtime.progress("test", 500), &[false, false, true][..workers.len()]);
        queue.run(Job { pieces: 500, work: 1.0, steps: 500, ahead, prepare }, workers)?;
        Ok(queue.shares())
    }

    #[test]
    fn every_piece_is_done_once_however_little_is_prepared_ahead() {
        for ahead in [0, 1, 2, 3, 7, 64, 1000] {
            let done = Mutex::new(Vec::<usize>::new());
            let worker = |_| -> Worker<usize> {
                Box::new(|pieces| {
                    lock(&done).extend(pieces);
                    Ok(())
                })
            };
            let shares = run(&Runtime::default(), ahead, &Ok, (0..3).map(worker).collect()).unwrap();
            let mut done = done.into_inner().unwrap();
            done.sort_unstable();
            assert_eq!(done, (0..500).collect::<Vec<_>>());
            assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        }
    }

    #[test]
    fn a_failure_or_an_interruption_stops_every_thread() {
        let runtime = Runtime::default();
        let idle = || -> Worker<usize> { Box::new(|_| Ok(())) };
        let unreadable = |piece| if piece == 300 { bail!("unreadable") } else { Ok(piece) };
        assert_eq!(run(&runtime, 8, &unreadable, vec![idle(), idle()]).unwrap_err().message, "unreadable");
        let broken: Worker<usize> = Box::new(|_| bail!("broken"));
        assert_eq!(run(&runtime, 8, &Ok, vec![idle(), broken]).unwrap_err().message, "broken");
        let interrupting: Worker<usize> = Box::new(|_| {
            runtime.interrupt();
            Ok(())
        });
        assert_eq!(run(&runtime, 8, &Ok, vec![interrupting]).unwrap_err().kind, ErrorKind::Interrupted);
    }
}
