// The work that `undula bench` and primitives.py time, and how it is timed.

/// Each workload on about `values` float32 numbers. `work` takes what `inputs` makes, and `tolerance` bounds the
/// relative L2 difference between two sound results. `queued` operations share one wait on a GPU.
fn workloads(values) {
    let rows = max(1, div(values, 2048));
    let side = sqrt(values).to_int();
    let order = min(4096, 2 ** (ln(values + 1) / ln(4)).to_int());
    let spectra = |length| [max(1, div(values, 2 * length)), length];
    let all = [
        workload("x + 1", [rows, 2048], 1e-7, |shape| [randn(shape)], |x| x + 1),
        workload("sqrt(x*x + y*y) * exp(-0.5*x) + 1", [rows, 2048], 1e-6,
            |shape| [randn(shape), randn(shape)],
            |x, y| sqrt(x*x + y*y) * exp(-0.5*x) + 1),
        // As an array, the sum stays on its device.
        workload("sum(x*y)", [rows, 2048], 1e-6,
            |shape| [rand(shape), rand(shape)],
            |x, y| sum(x*y, #{ keepdims: true })),
        workload("sum(x*y) as a number", [rows, 2048], 1e-6, |shape| [rand(shape), rand(shape)], |x, y| sum(x*y)),
    ];
    for length in [1024, 4096, 1500, 1501, 1048576] {
        let tolerance = if length == 1501 { 1e-5 } else { 2e-6 };
        if 2 * length <= values {
            all.push(workload(`fft of ${length}`, spectra.call(length), tolerance, |shape| [complex_noise(shape)], |z| fft(z)));
        }
    }
    all + [
        workload("fft2", [order, order], 2e-6, |shape| [complex_noise(shape)], |z| fft2(z)),
        workload("rfft", [rows, 2048], 2e-6, |shape| [randn(shape)], |x| rfft(x)),
        workload("irfft(rfft(x) * gain)", [rows, 2048], 2e-6,
            |shape| [randn(shape), randn([1025])],
            |x, gain| irfft(rfft(x) * gain)),
        workload("convolve, 127 taps", [rows, 2048], 1e-5,
            |shape| [randn(shape), randn([127])],
            |x, taps| convolve(x, taps, #{ mode: "same" })),
        workload("convolve, 9 x 9", [side, side], 1e-5,
            |shape| [randn(shape), randn([9, 9])],
            |image, box| convolve(image, box, #{ mode: "same" })),
        workload("matmul", [order, order], 1e-5, |shape| [randn(shape), randn(shape)], |a, b| matmul(a, b)),
        workload("stencil of slices, 20 steps", [side, side], 1e-6, |shape| [randn(shape)], |u| diffuse(u, 20))
            + #{ queued: 1 },
    ]
}

fn workload(name, shape, tolerance, inputs, work) {
    #{ name: name, shape: shape, tolerance: tolerance, inputs: inputs, work: work, queued: 10, is_divisible: false }
}

/// A prestack line of 24 traces a bin, held in memory. Its shape is that of the samples.
fn migration(values) {
    let line = |shape| {
        let survey = synthetic_survey(#{ shape: div(shape[0], 24), fold: 24, samples: shape[1] });
        let headers = #{};
        for name in ["cdp", "offset", "sx", "gx"] { headers[name] = survey[name]; }
        [traces(survey.data, #{ headers: headers }), 1800 + 400 * survey[0].data.coords(1)]
    };
    let bins = max(16, div(values, 24 * 1024));
    workload("migrate", [24 * bins, 1024], 1e-3, line, |survey, velocity| migrate(survey, velocity).data)
        + #{ queued: 1, is_divisible: true }
}

fn complex_noise(shape) {
    complex(randn(shape), randn(shape))
}

fn diffuse(u, steps) {
    for step in 0..steps {
        u[[1..-1, 1..-1]] = 0.2 * (u[[1..-1, 1..-1]] + u[[..-2, 1..-1]] + u[[2.., 1..-1]] + u[[1..-1, ..-2]] + u[[1..-1, 2..]]);
    }
    u
}

fn inputs_of(job) {
    let make = job.inputs;
    compute(make.call(job.shape))
}

fn result_of(job, inputs) {
    let work = job.work;
    if inputs.len() == 1 { work.call(inputs[0]) } else { work.call(inputs[0], inputs[1]) }
}

/// The median of five times after a warm-up, in seconds an operation, with the inputs already on the device.
/// Fewer are taken once `patience` seconds have gone.
fn seconds(job, inputs, on_gpu, patience) {
    let queued = if on_gpu { job.queued } else { 1 };
    let began = timestamp();
    // An idle GPU lowers its clock, and takes a while to raise it.
    do { batch(job, inputs, queued); } while on_gpu && began.elapsed < 0.3;
    let times = [batch(job, inputs, queued)];
    while times.len() < 5 && began.elapsed < patience { times.push(batch(job, inputs, queued)); }
    median(times)
}

fn batch(job, inputs, queued) {
    let results = [];
    let start = timestamp();
    for turn in 0..queued { results.push(result_of(job, inputs)); }
    compute(results);
    start.elapsed / queued
}

/// The relative L2 difference.
fn difference(result, expected) {
    sqrt(sum(square(abs(result - expected))) / sum(square(abs(expected))))
}
