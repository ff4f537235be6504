// Bins for tally.wgsl, whose lower edges are the thresholds of search.wgsl.

fn bin(bits: u32) -> u32 {
    // Before the first edge, the count wraps round.
    return select(count_before(bits) - 1u, job.bins, is_beyond(bits));
}
