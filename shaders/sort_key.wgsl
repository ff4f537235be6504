// The bits of a float32 as an integer that compares in the same order, with every NaN last.

const NAN_KEY = 0xfffffffeu;
const SIGN = 0x80000000u;

fn key_of(bits: u32) -> u32 {
    return select(bits ^ select(SIGN, ~0u, bits >= SIGN), NAN_KEY, (bits & ~SIGN) > 0x7f800000u);
}

// The two zeros compare equal.
fn tie_key_of(bits: u32) -> u32 {
    return key_of(select(bits, 0u, bits == SIGN));
}

fn bits_of(key: u32) -> u32 {
    return key ^ select(~0u, SIGN, key >= SIGN);
}
