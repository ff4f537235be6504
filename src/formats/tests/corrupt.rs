//! Files damaged at random are read or refused, and never panic or grow beyond reason.

use super::npy::npy_bytes;
use super::{Desk, Segy};
use crate::formats::{Data, ReadOptions, info};

/// Xorshift.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % limit as u64) as usize
    }
}

#[test]
fn random_damage_is_read_or_refused() {
    let desk = Desk::new();
    let even = Segy::new(5, 12).header(73, 4, |row| 100 * row as i64);
    let uneven = Segy::of_lengths(&[4, 12, 7]);
    let rev_2 = even.clone().binary(3501, 2, 0x0200).binary(3269, 4, 12).binary(3521, 8, 3600);
    // The bytes that decide a layout or an axis get most of the damage.
    let in_header = [28, 70, 71, 89, 108, 109, 114, 115, 116, 117, 214, 215];
    let in_su: Vec<usize> = in_header.into_iter().chain(in_header.map(|byte| byte + 288)).collect();
    let in_binary = (3216..3226).chain(3268..3280).chain(3296..3300).chain(3500..3532);
    let in_segy: Vec<usize> = in_binary.chain(in_su.iter().map(|byte| byte + 3600)).collect();
    let originals = [
        ("a.sgy", even.bytes(), &in_segy),
        ("b.sgy", uneven.bytes(), &in_segy),
        ("c.sgy", rev_2.bytes(), &in_segy),
        ("a.su", even.traces.concat(), &in_su),
        ("a.npy", npy_bytes("<f4", "(2, 30)", &[0; 240]), &(0..70).collect()),
        (
            "a.rsf",
            [b"n1=2 d1=0.5 n2=30 label1='a b' data_format=xdr_int\x0c\x0c\x04", &[0; 240][..]].concat(),
            &(0..53).collect(),
        ),
        ("a.csv", b"# a\r\nx;\"y\"\r\n1,5;-2e3\r\n;4\r\n5;6 # b\r\n".to_vec(), &(0..30).collect()),
    ];
    let mut random = Random(0x2545_f491_4f6c_dd1d);
    let (mut read, mut refused) = (0, 0);
    for (name, original, vital) in originals.iter().cycle().take(2100) {
        let mut bytes = original.clone();
        for _ in 0..=random.below(4) {
            let place = if random.below(5) == 0 {
                random.below(bytes.len())
            } else {
                vital[random.below(vital.len())]
            };
            bytes[place] = [0, 1, 0x7f, 0x80, 0xff, b'9', random.below(256) as u8][random.below(7)];
        }
        if random.below(4) == 0 {
            bytes.truncate(random.below(bytes.len()));
        }
        let path = desk.save(name, &bytes);
        match desk.read(&path, &ReadOptions { salvage: random.below(2) == 0, ..ReadOptions::default() }) {
            Ok(Data::Traces(traces)) => {
                // Different delays may add up to 1000 samples, or 20 times the length.
                assert!(traces.len() * traces.sampling().count <= 21 * bytes.len() + 1000 * traces.len());
                let bits = |traces| desk.samples(traces).into_iter().map(f32::to_bits).collect::<Vec<_>>();
                if desk.write(&traces, "copy.sgy").is_ok() {
                    let copy = desk.traces(&desk.path("copy.sgy"), &ReadOptions::default()).unwrap();
                    assert_eq!((copy.sampling(), bits(&copy)), (traces.sampling(), bits(&traces)));
                }
                let _ = info(&desk.runtime, &path);
                read += 1;
            }
            Ok(Data::Array(array)) => assert!(array.shape().iter().product::<usize>() <= bytes.len()),
            Err(error) => {
                assert!(error.message.contains(name), "{error}");
                refused += 1;
            }
        }
    }
    assert!(read > 250 && refused > 250, "{read} read, {refused} refused");
}
