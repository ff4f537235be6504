//! What scripts cannot set up. The rest is in tests/cli/language/kernels.rhai.

use super::{Grid, Input, Kernel, Launch, Results};
use crate::array::Array;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::testing;

fn launch(runtime: &Runtime, text: &str, x: usize, result: usize) -> Result<Vec<f32>> {
    let array = Array::from_vec((0..x).map(|k| k as f32).collect());
    let inputs = vec![Input { name: "x".to_owned(), array, is_literal: false }];
    let launch = Launch { inputs, grid: Some(Grid::new(vec![result])), threads: None };
    let Results::One(array) = Kernel::new(text, None, None)?.launch(runtime, &launch)? else {
        panic!("several results")
    };
    Ok(array.host::<f32>(runtime)?.iter().copied().collect())
}

#[test]
fn an_array_past_the_binding_limit_is_named() {
    let Some(runtime) = testing::small_gpu(4096) else { return };
    let text = "fn main(i: i32) -> f32 { return x(i % 4); }";
    let message = |x, result| launch(&runtime, text, x, result).unwrap_err().message;
    assert!(message(2048, 4).starts_with("`x` takes 8 KiB, but a shader sees at most 4 KiB"));
    assert!(message(4, 2048).starts_with("a result of shape [2048] takes 8 KiB"));
    assert_eq!(launch(&runtime, text, 1024, 1024).unwrap()[1022..], [2.0, 3.0]);
}

#[test]
fn a_launch_that_is_cut_fills_every_element_and_compiles_once() {
    let Some(runtime) = testing::small_gpu(1 << 20) else { return };
    let text = "fn main(i: i32) -> f32 { return f32(i) + x(1); }";
    // The second is not timed, as the first has shown the pace.
    for count in [200_003, 200_003, 50_001] {
        let expected: Vec<f32> = (1..=count).map(|k| k as f32).collect();
        assert!(launch(&runtime, text, 2, count).unwrap() == expected);
    }
    assert_eq!(runtime.required_gpu().unwrap().shaders.len(), 1);
}

#[test]
fn a_long_loop_is_right_or_refused() {
    let Some(runtime) = testing::small_gpu(1 << 20) else { return };
    let text = "fn main(i: i32) -> f32 {
        var sum = 0.0;
        for (var n = 0; n < x_shape[0]; n++) { sum += min(x(n), 1.0); }
        return sum;
    }";
    match launch(&runtime, text, 200_001, 1) {
        Ok(sum) => assert_eq!(sum, [200_000.0]),
        Err(error) => assert!(error.message.contains("ended a loop early"), "{error}"),
    }
    assert_eq!(launch(&runtime, text, 20_001, 1).unwrap(), [20_000.0]);
}
