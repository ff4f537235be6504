//! Long pieces of work, for devices whose speeds are not known until it is too late to go by them.
//!
//! Each worker draws what it can do at once. When none is left, an idle worker starts on pieces that another device
//! still holds. The first to finish a piece delivers it and the other gives it up, so a slow device delays nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use crate::error::{Error, Result};
use crate::runtime::{Progress, Runtime, lock};

/// Steps of progress in a piece.
const PARTS: u64 = 1000;

/// What became of a hand of pieces: a result for each, or none if it was given up.
pub type Results<T> = Result<Option<Vec<T>>>;

type Work<'a, T> = Box<dyn FnMut(&Hand) -> Results<T> + Send + 'a>;

pub struct Runner<'a, T> {
    pub device: usize,
    /// The most pieces that it does at once.
    pub hand: usize,
    /// One that shares the others' cores gains nothing by racing them, and takes a single hand.
    pub is_guest: bool,
    pub work: Work<'a, T>,
}

#[derive(Clone, Copy, Default)]
struct Piece {
    /// The device that drew it, while no other may be said to race it.
    rival_of: Option<usize>,
    is_done: bool,
    reached: u64,
}

struct Board {
    pieces: Vec<Piece>,
    drawn: usize,
    failure: Option<Error>,
    /// The pieces that each device delivered.
    delivered: Vec<usize>,
}

/// The pieces that a runner is working on.
pub struct Hand<'a> {
    pub pieces: Vec<usize>,
    board: &'a Mutex<Board>,
    progress: &'a Progress,
}

impl Hand<'_> {
    /// Notes how far the work has come, from 0 to 1, and says whether it is still wanted.
    pub fn reach(&self, fraction: f64) -> bool {
        let board = &mut *lock(self.board);
        let (reached, mut gained) = ((fraction.min(1.0) * PARTS as f64) as u64, 0);
        for &piece in &self.pieces {
            let piece = &mut board.pieces[piece];
            gained += reached.saturating_sub(piece.reached);
            piece.reached = piece.reached.max(reached);
        }
        if gained > 0 {
            self.progress.advance(gained);
        }
        board.failure.is_none() && self.pieces.iter().any(|&piece| !board.pieces[piece].is_done)
    }
}

impl Board {
    fn draw<T>(&mut self, runner: &Runner<T>) -> Vec<usize> {
        let fresh = self.drawn..self.pieces.len().min(self.drawn + runner.hand);
        self.drawn = fresh.end;
        if !fresh.is_empty() {
            fresh
                .clone()
                .for_each(|piece| self.pieces[piece].rival_of = (!runner.is_guest).then_some(runner.device));
            return fresh.collect();
        }
        let is_open =
            |piece: &Piece| !piece.is_done && piece.rival_of.is_some_and(|device| device != runner.device);
        let open = self.pieces.iter_mut().enumerate().rev().filter(|(_, piece)| is_open(piece));
        let raced = open.take(runner.hand).map(|(number, piece)| {
            piece.rival_of = None;
            number
        });
        raced.collect()
    }
}

/// Has each piece delivered once, and gives each device's share. Runners draw their first hands in order.
pub fn race<T>(
    runtime: &Runtime,
    label: &str,
    pieces: usize,
    runners: Vec<Runner<T>>,
    deliver: impl FnMut(usize, T) -> Result<()> + Send,
) -> Result<Vec<f64>> {
    let progress = runtime.progress(label, pieces as u64 * PARTS);
    let devices = runners.iter().map(|runner| runner.device + 1).max().unwrap_or(0);
    let mut board = Board {
        pieces: vec![Piece::default(); pieces],
        drawn: 0,
        failure: None,
        delivered: vec![0; devices],
    };
    let first_hands: Vec<_> = runners
        .iter()
        .map(|runner| if board.drawn < pieces { board.draw(runner) } else { Vec::new() })
        .collect();
    let (board, deliver) = (Mutex::new(board), Mutex::new(deliver));
    let run = |mut runner: Runner<T>, pieces: Vec<usize>| {
        let mut hand = Hand { pieces, board: &board, progress: &progress };
        while !hand.pieces.is_empty() && lock(&board).failure.is_none() {
            for (&piece, result) in hand.pieces.iter().zip((runner.work)(&hand)?.unwrap_or_default()) {
                if !std::mem::replace(&mut lock(&board).pieces[piece].is_done, true) {
                    lock(&deliver)(piece, result)?;
                    lock(&board).delivered[runner.device] += 1;
                }
            }
            hand.reach(1.0);
            hand.pieces = if runner.is_guest { Vec::new() } else { lock(&board).draw(&runner) };
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        for (runner, pieces) in runners.into_iter().zip(first_hands) {
            scope.spawn(|| {
                let outcome = catch_unwind(AssertUnwindSafe(|| run(runner, pieces)));
                if let Err(error) = outcome.unwrap_or_else(|_| Err(Error::panicked())) {
                    lock(&board).failure.get_or_insert(error);
                }
            });
        }
    });
    let board = &mut *lock(&board);
    board
        .failure
        .take()
        .map_or(Ok(board.delivered.iter().map(|&count| count as f64 / pieces as f64).collect()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::bail;

    fn quick(device: usize, hand: usize) -> Runner<'static, usize> {
        Runner { device, hand, is_guest: false, work: Box::new(|hand| Ok(Some(hand.pieces.clone()))) }
    }

    /// Never finishes a piece.
    fn stuck(device: usize) -> Runner<'static, usize> {
        let work = |hand: &Hand| {
            while hand.reach(0.5) {
                std::thread::yield_now();
            }
            Ok(None)
        };
        Runner { device, hand: 3, is_guest: false, work: Box::new(work) }
    }

    fn run(runners: Vec<Runner<usize>>) -> Result<Vec<f64>> {
        let mut delivered = Vec::new();
        let shares = race(&Runtime::default(), "test", 100, runners, |piece, result| {
            assert_eq!(piece, result);
            delivered.push(piece);
            Ok(())
        })?;
        delivered.sort_unstable();
        assert_eq!(delivered, (0..100).collect::<Vec<_>>());
        Ok(shares)
    }

    #[test]
    fn every_piece_is_delivered_once_and_a_stuck_device_holds_none_back() {
        assert_eq!(run(vec![stuck(0), quick(1, 7), quick(1, 1)]).unwrap(), [0.0, 1.0]);
        assert_eq!(run(vec![Runner { is_guest: true, ..quick(0, 1) }, quick(1, 1)]).unwrap(), [0.01, 0.99]);
    }

    #[test]
    fn a_failure_stops_the_others() {
        let broken = Runner { work: Box::new(|_| bail!("broken")), ..quick(1, 1) };
        assert_eq!(run(vec![stuck(0), broken]).unwrap_err().message, "broken");
    }
}
