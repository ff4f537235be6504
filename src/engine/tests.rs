//! Only what an embedding program can reach.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use crate::ndarray::{Array1, Array2, ArrayD, array, s};
use crate::num_complex::Complex32;
use crate::{Builder, Device, Engine, Error, ErrorKind, Interrupter, Message, Value};

fn cpu() -> Builder {
    Engine::builder().device(Device::Cpu)
}

fn engine() -> Engine {
    cpu().build().unwrap()
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
    outcome.unwrap_err().message().to_owned()
}

#[test]
fn arrays_of_any_layout_go_in_and_come_out_on_every_device() {
    let whole = Array2::from_shape_fn((5, 4), |(i, j)| (10 * i + j) as f32);
    let has_gpu = crate::testing::devices().len() > 1;
    for device in [Device::Cpu, Device::Gpu].into_iter().take(1 + usize::from(has_gpu)) {
        let mut engine = Engine::builder().device(device).build().unwrap();
        engine.set("view", whole.slice(s![..;-2, 1..])).unwrap();
        engine.set("lent", &whole).unwrap();
        assert_eq!(engine.get::<Array2<f32>>("lent").unwrap(), whole);
        engine.set("turned", whole.clone().reversed_axes()).unwrap();
        engine.set("cut", whole.clone().slice_move(s![1..3, ..])).unwrap();
        assert_eq!(engine.eval::<Array2<f32>>("2 * view").unwrap(), 2.0 * &whole.slice(s![..;-2, 1..]));
        assert_eq!(engine.eval::<Array2<f32>>("turned + 1").unwrap(), &whole.t() + 1.0);
        assert_eq!(engine.eval::<Array1<f32>>("cut[1]").unwrap(), whole.row(2));
        assert_eq!(engine.eval::<String>("(view + 1).device").unwrap(), device.to_string());
        let spectrum: Array1<Complex32> = engine.eval("fft([0.0, 1.0, 0.0, 0.0])").unwrap();
        assert_eq!(spectrum[1], Complex32::new(0.0, -1.0));
    }
}

#[test]
fn slices_carry_more_samples_than_a_list_may_hold() {
    let mut engine = engine();
    engine.set("lent", &[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0][..]).unwrap();
    let turned: Box<[f32]> = engine.eval("lent.reshape([2, 3]).transpose().flatten()").unwrap();
    assert_eq!(*turned, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    assert!(refusal(engine.eval::<Box<[f32]>>("lent.reshape([2, 3])")).contains("with 1 axis"));
    engine.set("given", vec![true; 5_000_000].into_boxed_slice()).unwrap();
    assert_eq!(engine.eval::<Vec<usize>>("given.shape").unwrap(), [5_000_000]);
    assert_eq!(engine.get::<Box<[bool]>>("given").unwrap().len(), 5_000_000);
}

#[test]
fn a_conversion_that_would_lose_something_is_an_error() {
    let mut engine = engine();
    assert_eq!(engine.eval::<Array1<f64>>("[0.1, 2]").unwrap(), array![0.1, 2.0]);
    assert!(engine.eval::<Array1<i64>>("[]").unwrap().is_empty());
    assert_eq!(engine.eval::<Array1<i64>>("[3, 4] > 3").unwrap(), array![0, 1]);
    assert_eq!(
        refusal(engine.eval::<Array1<i64>>("ones(2)")),
        "`result` must be an array of int64 with 1 axis, not float32 array [2]"
    );
    assert!(refusal(engine.eval::<ArrayD<f64>>("fft(ones(2))")).contains("not complex64 array [2]"));
    assert!(refusal(engine.eval::<Array2<f32>>("ones(2)")).contains("with 2 axes"));
    assert_eq!(refusal(engine.eval::<i64>("2.5")), "`result` must be an integer, not 2.5");
    assert!(refusal(engine.eval::<i32>("2**40")).contains("32 bits"));
    assert!(refusal(engine.eval::<Vec<f64>>("3")).contains("a list"));
    assert!(refusal(engine.eval::<ArrayD<f32>>("\"text\"")).contains("not a string"));
}

#[test]
fn lists_maps_and_opaque_values_make_the_round_trip() {
    let mut engine = engine();
    engine.set("picks", BTreeMap::from([("times".to_owned(), vec![Some(0.5), None])])).unwrap();
    assert_eq!(engine.eval::<Vec<Option<f64>>>("picks.times + [2]").unwrap(), [Some(0.5), None, Some(2.0)]);
    let traces: Value = engine.eval("traces(ones([3, 4]), #{ dt: 0.002 })").unwrap();
    let mut other = self::engine();
    other.set("t", traces).unwrap();
    assert_eq!(other.eval::<f64>("t.dt").unwrap(), 0.002);
    assert_eq!(other.get::<Array2<f32>>("t").unwrap(), Array2::<f32>::ones((3, 4)));
    assert_eq!(other.get::<f64>("tt").unwrap_err().hint(), Some("did you mean `t`?"));
    for name in ["", "2x", "a b", "let", "a.b"] {
        assert!(refusal(other.set(name, 1)).contains("as a name"), "{name}");
    }
}

#[test]
fn a_registered_function_wins_over_built_ins_but_not_inside_them() {
    let mut engine = engine();
    engine.run("fn early(x) { x.twice() }").unwrap();
    engine.register("twice", |x: f64| 2.0 * x).unwrap();
    engine.register("sqrt", |_: Value| "mine").unwrap();
    engine.run(r#"assert(early(2) == 4 && sqrt(4) == "mine" && 4.sqrt() == "mine");"#).unwrap();
    assert_eq!(engine.eval::<f64>("rms([2, 2])").unwrap(), 2.0);
    assert_eq!(engine.eval::<Vec<i64>>(r#"[1, 2].map(Fn("twice"))"#).unwrap(), [2, 4]);
    assert_eq!(engine.eval::<i64>(r#"Fn("tw" + "ice").call(#{ twice: || 3 }.twice())"#).unwrap(), 6);
    assert_eq!(refusal(engine.run("twice(\"a\")")), "twice: `argument1` must be a number, not a string");
    assert_eq!(engine.run("twice(1, 2)").unwrap_err().hint(), Some("call it as twice(argument1)"));
    assert_eq!(engine.eval::<i64>("fn twice(x) { 7 } 1.twice()").unwrap(), 7);
}

#[test]
fn another_thread_stops_a_run_and_nothing_is_lost() {
    fn is_sendable<T: Send + std::fmt::Debug + 'static>() {}
    fn is_shareable<T: Send + Sync + std::fmt::Debug + 'static>() {}
    is_sendable::<Engine>();
    is_shareable::<(Interrupter, Error, Value, Builder)>();
    let (sender, started) = mpsc::channel();
    let mut engine = cpu().on_message(move |_| sender.send(()).unwrap()).build().unwrap();
    let interrupter = engine.interrupter();
    let stopper = std::thread::spawn(move || started.recv().map(|()| interrupter.interrupt()));
    let error = engine.run("let a = ones(3); print(1); try { loop { a.sum(); } } catch {}").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
    stopper.join().unwrap().unwrap();
    assert_eq!(engine.eval::<f64>("a.sum()").unwrap(), 3.0);
}

#[test]
fn an_interrupter_does_not_keep_its_engine_alive() {
    let (sender, heard) = mpsc::channel();
    let interrupter = cpu().on_message(move |_| sender.send(()).unwrap()).build().unwrap().interrupter();
    interrupter.interrupt();
    assert_eq!(heard.try_recv(), Err(mpsc::TryRecvError::Disconnected));
}

#[test]
fn each_limit_ends_a_script_and_leaves_the_engine_usable() {
    let cases = [
        (cpu().time_limit(Duration::from_secs(1)), "sleep(1e9)", "ran for more than 1s"),
        (cpu().operation_limit(1000), "fn f(x) { x } loop { 1.f(); }", "more than 1000 operations"),
        (cpu().call_depth_limit(10), "fn f(n) { if n > 0 { f(n - 1) } } f(20)", "more than 10 deep"),
        (cpu().array_limit(1 << 20), "randn(1e6).sort()", "limited to 1 MiB"),
        (cpu().array_limit(1 << 20), "(ones(1e6) + 1).compute()", "limited to 1 MiB"),
        (cpu(), "fn f() { f() } f()", "more than 500 deep"),
        (cpu(), "let list = []; loop { list = [list]; }", "nested 200 deep"),
        (cpu(), "let f = || 1; loop { let g = f; f = || g.call(); }", "nested 200 deep"),
        (cpu(), "fn grow(n) { while n > 0 { this += this; } } \"a\".grow(1)", "128 MiB of text"),
    ];
    for (builder, code, cause) in cases {
        let mut engine = builder.build().unwrap();
        let message = refusal(engine.run(code));
        assert!(message.contains(cause), "{code}: {message}");
        assert_eq!(engine.eval::<i64>("let x = 1; x + 1").unwrap(), 2);
    }
    assert!(cpu().threads(0).build().is_err() && cpu().memory(512).build().is_err());
    assert!(cpu().call_depth_limit(500).build().is_ok() && cpu().call_depth_limit(501).build().is_err());
}

#[test]
fn a_sandbox_keeps_scripts_to_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let inside = folder.path().join("inside");
    assert!(cpu().sandbox(&inside).build().is_err());
    std::fs::create_dir(&inside).unwrap();
    let mut engine = cpu().sandbox(&inside).build().unwrap();
    engine.set("folder", inside.to_str().unwrap()).unwrap();
    engine.run("ones(2).write(`${folder}/a.npy`)").unwrap();
    assert!(refusal(engine.run("ones(2).write(`${folder}/../a.npy`)")).contains("sandbox"));
}

#[test]
fn prints_and_warnings_go_to_the_listener() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let listener = move |message: Message<'_>| match message {
        Message::Print(text) | Message::Warning(text) => log.lock().unwrap().push(text.to_owned()),
        _ => {}
    };
    let mut engine = cpu().on_message(listener).build().unwrap();
    engine.run("print(1); debug(2); let text = \"a\"; loop { text += text; }").unwrap_err();
    assert_eq!(*heard.lock().unwrap(), ["1", "2", "`text` grew past a limit, and has been dropped"]);
}

#[test]
fn a_file_takes_parameters_and_an_error_names_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let main = folder.path().join("main.rhai");
    std::fs::write(
        &main,
        "import \"lib\" as lib; param(\"name\", \"Who\"); lib::share(param(\"n\", 1, \"\"))",
    )
    .unwrap();
    std::fs::write(folder.path().join("lib.rhai"), "\nfn share(n) { 12 / n }").unwrap();
    let run = |parameters: &[(&str, &str)]| engine().eval_file::<i64>(&main, parameters);
    assert_eq!(run(&[("name", "a"), ("n", "4")]).unwrap(), 3);
    assert_eq!(refusal(run(&[])), "the parameter `name` is missing");
    assert_eq!(refusal(run(&[("n", "1.5")])), "`n` is `1.5`: expected an integer");
    assert_eq!(refusal(run(&[("nme", "a")])), "unknown parameter `nme`");
    let error = run(&[("name", "a"), ("n", "0")]).unwrap_err();
    assert!(error.file().unwrap().ends_with("lib.rhai"));
    assert_eq!((error.line(), error.column()), (Some(2), Some(18)));
}

#[test]
fn a_panic_in_a_registered_function_is_an_error() {
    let mut engine = engine();
    engine.register("first", |list: Vec<f64>| list[0]).unwrap();
    assert!(refusal(engine.run("let kept = 1; first([])")).starts_with("first: it panicked"));
    assert_eq!(engine.get::<i64>("kept").unwrap(), 1);
}
