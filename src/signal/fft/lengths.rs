//! Which lengths are quick to transform.

/// A length with a larger prime factor is transformed as a convolution of about twice its length.
const LARGEST_PRIME: usize = 19;

/// In rising order.
pub fn prime_factors(mut n: usize) -> Vec<usize> {
    let mut factors = Vec::new();
    let mut prime = 2;
    while prime * prime <= n {
        if n.is_multiple_of(prime) {
            factors.push(prime);
            n /= prime;
        } else {
            prime += 1;
        }
    }
    factors.extend((n > 1).then_some(n));
    factors
}

pub fn is_smooth(n: usize) -> bool {
    prime_factors(n).iter().all(|&prime| prime <= LARGEST_PRIME)
}

/// The first product of `primes` from `least` up. Twos are always allowed.
pub fn next_product(least: usize, primes: &[usize]) -> usize {
    let Some((&prime, others)) = primes.split_first() else {
        return least.next_power_of_two();
    };
    let powers = std::iter::successors(Some(1), |&power| (power < least).then(|| power * prime));
    powers.map(|power| power * next_product(least.div_ceil(power), others)).min().unwrap_or(least)
}

/// The first length from `least` up that both devices transform quickly, whether real or complex.
pub fn next_fast_len(least: usize) -> usize {
    2 * next_product(least.div_ceil(2), &[3, 5])
}

/// A length for the convolution that stands in for a circular one of length `n`.
pub fn convolution_length(n: usize) -> usize {
    roomy_length(2 * n - 1)
}

/// A length from `least` up that is rich in twos, which pays for being a little longer.
pub fn roomy_length(least: usize) -> usize {
    let grain = (least.next_power_of_two() / 16).max(2);
    grain * next_product(least.div_ceil(grain), &[3, 5])
}
