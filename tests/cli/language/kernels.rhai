// Mistakes that are found without a GPU. launches.rhai has what needs one.

// --- a kernel is a value
let k = kernel("fn main(i: i32) -> f32 { return 1; }");
print(k);
print(type_of(k));
// prints: kernel `main`, 1 line of WGSL
// prints: kernel

// --- bad syntax is refused when the kernel is made
kernel(`
    fn main(i: i32) -> f32 {
        let a = x(i)
        return a;
    }
`)
// error: kernel: line 3 of the shader: expected `;`, found `return`
// at: return

// --- a brace left open
kernel("fn main(i: i32) -> f32 { return 1.0;")
// error: found the end

// --- a shader that is put together has lines of its own
let text = "fn main(i: i32) -> f32 {" + " return 1 ) ; }";
kernel(text)
// error: line 1 of the shader
// at: )

// --- an interpolated shader is still found in the script
let n = 2;
kernel(`fn main(i: i32) -> f32 { let n = ${n};
    return é + wrong; } const é = 1;`).launch(#{}, #{ shape: 1 })
// error: line 2 of the shader: unknown name `wrong`
// at: wrong

// --- no function to run
kernel("fn mian(i: i32) -> f32 { return 1; } /* fn main */")
// error: no function `main`

// --- the script's name for a logarithm
kernel("fn main(i: i32) -> f32 { return ln(x(i)); }").launch(#{ x: ones(3) })
// error: unknown name `ln`
// hint: log(x)

// --- pi
kernel("fn main(i: i32) -> f32 { return pi * x(i); }").launch(#{ x: ones(3) })
// error: unknown name `pi`
// hint: const pi =

// --- a misspelt array
kernel("fn main(i: i32) -> f32 { return chrge(i); }").launch(#{ charge: ones(3) })
// error: unknown name `chrge`
// at: chrge
// hint: did you mean `charge`?

// --- square brackets
kernel("fn main(i: i32, j: i32) -> f32 { return u[i][j]; }").launch(#{ u: ones([2, 2]) })
// error: line 1 of the shader
// hint: read an element as u(i, j)

// --- too few indexes
kernel("fn main(i: i32, j: i32) -> f32 { return u(i); }").launch(#{ u: ones([2, 2]) })
// error: `u` takes 2 arguments, not 1
// at: u(i)

// --- a misused parameter is shown where it is misused
kernel(`fn main(x: f32) -> f32 {
    let a = x;
    return u(x) + x;
}`).launch(#{ u: ones(2) })
// error: line 3 of the shader: expected `i32`, found `f32`
// at: x
// hint: i32(x)

// --- and so is a constant
kernel(`fn main(i: i32) -> f32 {
    let next = i + 1;
    let a = u(next);
    if next { return a; }
    return u(next);
}`).launch(#{ u: ones(2) })
// error: line 4 of the shader: a condition must be bool, not i32
// at: next

// --- a power as a script writes it
kernel("fn main(x: f32) -> f32 { return x ** 2; }").launch(#{}, #{ shape: 2 })
// error: line 1 of the shader
// hint: pow(x, y)

// --- types that do not mix
kernel("fn main(i: i32) -> f32 { let a = u(i) * i; return 0; }").launch(#{ u: ones(2) })
// error: cannot take f32 and i32
// at: u(i) * i
// hint: f32(n)

// --- an integer sum of floats
kernel("fn main(i: i32) -> f32 { var sum = 0; sum = u(i); return 0; }").launch(#{ u: ones(2) })
// error: f32

// --- a result of the wrong type
kernel("fn main(i: i32) -> f32 { return i; }").launch(#{}, #{ shape: 2 })
// error: i32

// --- a path with no result
kernel("fn main(i: i32) -> f32 { if i > 0 { return 1; } }").launch(#{}, #{ shape: 2 })
// error: `main` can end without returning f32

// --- no result at all
kernel("fn main(i: i32) { }").launch(#{}, #{ shape: 2 })
// error: `main` must return a number

// --- a number that is not a parameter
kernel("fn main(i: i32) -> f32 { return gain; }").launch(#{ gain: 2 }, #{ shape: 2 })
// error: unknown name `gain`
// hint: add gain: f32

// --- a parameter with no number
kernel("fn main(i: i32, gain: f32) -> f32 { return gain; }").launch(#{ gian: 2 }, #{ shape: 2 })
// error: `gain` has no argument
// at: gain
// hint: the arguments have `gian`

// --- too few positions
kernel("fn main(i: i32, gain: f32) -> f32 { return gain; }").launch(#{ gain: 2 }, #{ shape: [2, 2] })
// error: `main` takes 1 position, but the result needs 2

// --- an argument that nothing uses
kernel("fn main(i: i32) -> f32 { return x(i); }").launch(#{ x: ones(2), extra: 1 })
// error: unknown argument `extra`

// --- options among the arguments
kernel("fn main(i: i32) -> f32 { return x(i); }").launch(#{ x: ones(2), shape: [2] })
// error: unknown argument `shape`
// hint: second map

// --- a fraction for an integer
kernel("fn main(i: i32, n: u32) -> u32 { return n; }").launch(#{ n: 2.5 }, #{ shape: 2 })
// error: `n` is u32 in the shader, which cannot hold 2.5

// --- an array for a number
kernel("fn main(i: i32, n: f32) -> f32 { return n; }").launch(#{ n: ones(3) }, #{ shape: 2 })
// error: `n` is f32 in the shader, but is given an array of shape [3]

// --- text for an array
kernel("fn main(i: i32) -> f32 { return x(i); }").launch(#{ x: "a" })
// error: `x` must be an array

// --- double precision is not rounded silently
kernel("fn main(i: i32) -> f32 { return x(i); }").launch(#{ x: ones(2).astype("float64") })
// error: `x` is float64
// hint: astype("float32")

// --- arrays of two shapes
kernel("fn main(i: i32) -> f32 { return x(i) + y(0); }").launch(#{ x: ones(2), y: ones(3) })
// error: `x` has shape [2] and `y` has [3]

// --- the cpu runs no kernel
set_device("cpu");
kernel("fn main(i: i32) -> f32 { return 1; }").launch(#{}, #{ shape: 2 })
// error: launch: a kernel runs only on a GPU, and the device is cpu
// hint: has_gpu()

// --- a whole shader is checked when it is made
kernel(`
    @group(0) @binding(0) var<storage> y: array<f32>;
    @compute @workgroup_size(1) fn main() { y[0] = 1; }
`)
// error: line 2 of the shader: this cannot be written to
// hint: read_write

// --- a variable with no binding
kernel(`
    var<storage, read_write> y: array<f32>;
    @compute @workgroup_size(1) fn main() { y[0] = 1; }
`)
// error: line 1 of the shader: `y` has no binding

// --- a binding with no argument
kernel(`
    @group(0) @binding(0) var<storage, read_write> y: array<f32>;
    @group(0) @binding(1) var<storage> data: array<f32>;
    @compute @workgroup_size(1) fn main() { y[0] = data[0]; }
`).launch(#{ date: ones(2) })
// error: line 2 of the shader: `data` has no argument
// hint: the arguments have `date`

// --- a binding of another type
kernel(`
    @group(0) @binding(0) var<storage, read_write> y: array<u32>;
    @compute @workgroup_size(1) fn main() { y[0] = 1; }
`).launch(#{ y: ones(2) })
// error: `y` holds u32 in the shader, but is given float32

// --- vectors of three are padded, which arrays are not
kernel(`
    @group(0) @binding(0) var<storage, read_write> y: array<vec3f>;
    @compute @workgroup_size(1) fn main() { y[0] = vec3f(); }
`)
// error: `y` must hold numbers, or vectors of 2 or 4
