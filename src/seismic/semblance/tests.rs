use super::*;
use crate::runtime::{Device, Settings};
use crate::testing::small_gpu;

#[test]
fn a_small_gpu_takes_the_traces_in_turns() {
    // Identical traces agree perfectly, and one in four reversed leaves (2 / 4)^2.
    let values = (0..80 * 100).map(|k| if k / 100 % 4 == 0 { -1.0_f32 } else { 1.0 }).collect();
    let axes = vec![Axis::new("offset", "m", 0.0, 1.0), Axis::new("time", "s", 0.0, 0.004)];
    let data = Data::Array(Array::from_shape(&[80, 100], values).unwrap().with_axes(axes).unwrap());
    let options = Options { range: Some([1500.0, 2500.0]), window: Some(0.02), mute: StretchMute::USUAL };
    let cpu = Runtime::new(Settings { device: Device::Cpu, ..Settings::default() });
    for runtime in [cpu].into_iter().chain(small_gpu(1 << 13)) {
        let panel = semblance(&runtime, &data, Some(500.0), &options).unwrap().host::<f32>(&runtime).unwrap();
        assert!((0..3).all(|row| (panel[[row, 50]] - 0.25).abs() < 1e-4), "{panel}");
    }
}
